// Package capacity is a deterministic model of YARN's capacity scheduler.
package capacity

import (
	"fmt"
	"math"
	"slices"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/internal/ledger"
	"github.com/snag/snag/core/preempt"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/internal/sched/seam"
)

// Config holds the scheduler's settings.
type Config struct {
	Calculator                   resource.Calculator
	MinAllocation, MaxAllocation resource.Vector
	// ContinueLooking lets an app at a limit trade a reservation for a container.
	ContinueLooking bool
	// MaxAssignments and MaxOffSwitch cap one heartbeat; −1 lifts a cap.
	MaxAssignments, MaxOffSwitch int64
	// Preemption is nil to switch preemption off.
	Preemption *preempt.Config
	// Queues lists root first, and parents before their children.
	Queues []Queue
}

// Queue holds one queue's settings. Nothing is inherited.
type Queue struct {
	Name          string  // a path, such as root.a
	Capacity, Max float64 // percent of the parent's

	// The rest applies to leaves.
	UserLimit       float64 // percent of the queue that a user may always have
	UserLimitFactor float64 // times the guarantee that a user may have; −1 for any
	AMLimit         float64 // percent of the queue that AMs may use
	FairOrder       bool    // serve the app that uses least, not the oldest
	Protected       bool    // from preemption
}

// DefaultConfig returns YARN's defaults, with root and these queues below it.
func DefaultConfig(queues ...Queue) Config {
	return Config{
		MinAllocation: resource.Vector{Memory: 1024, Vcores: 1}, MaxAllocation: resource.Vector{Memory: 8192, Vcores: 4},
		ContinueLooking: true, MaxAssignments: 100, MaxOffSwitch: 1,
		Queues: append([]Queue{DefaultQueue("root", 100)}, queues...),
	}
}

// DefaultQueue returns a queue with YARN's defaults.
func DefaultQueue(name string, capacity float64) Queue {
	return Queue{Name: name, Capacity: capacity, Max: 100, UserLimit: 100, UserLimitFactor: 1, AMLimit: 10}
}

type (
	queue     = ledger.Queue[queueState, struct{}]
	app       = ledger.App[queueState, struct{}]
	node      = ledger.Node[queueState, struct{}]
	container = ledger.Container[queueState, struct{}]
)

type queueState struct {
	Queue
	capacityPercent, maxPercent float64 // of the cluster
	guaranteed, max             resource.Vector
	load                        float64 // usage over guarantee, while sorting

	// Buffers for the order in which one proposal visits them.
	children []*queue
	apps     []*app
}

// Scheduler implements cluster.Scheduler.
type Scheduler struct {
	cluster.Events
	state  *ledger.Ledger[queueState, struct{}]
	config Config
	policy *preempt.Policy
	with   seam.Capacity
	users  []*ledger.Account // a buffer
}

// New returns a scheduler with no nodes. The options are for this module's faults.
func New(config Config, options ...func(*seam.Capacity)) (*Scheduler, error) {
	names := make([]string, len(config.Queues))
	for i, q := range config.Queues {
		names[i] = q.Name
	}
	state, err := ledger.New[queueState, struct{}](names, scale.Sizes{Min: config.MinAllocation, Step: config.MinAllocation, Max: config.MaxAllocation})
	if err != nil {
		return nil, err
	}
	s := &Scheduler{Events: state, state: state, config: config, with: seam.Capacity{
		Rank:   config.Calculator.Compare,
		Covers: func(_, headroom, size resource.Vector) bool { return config.Calculator.Fits(size, headroom) },
		Again:  func(accepted bool) bool { return accepted },
	}}
	for _, option := range options {
		option(&s.with)
	}
	if config.Preemption != nil {
		if s.policy, err = preempt.New(config.Calculator, *config.Preemption, s.with.Preempt...); err != nil {
			return nil, err
		}
	}
	for i, q := range state.Queues {
		q.Own = queueState{Queue: config.Queues[i], capacityPercent: 100, maxPercent: 100}
		if q.Parent != nil {
			q.Own.capacityPercent = q.Parent.Own.capacityPercent * q.Own.Capacity / 100
			q.Own.maxPercent = q.Parent.Own.maxPercent * q.Own.Max / 100
		}
	}
	for _, q := range state.Queues {
		if err := validate(q); err != nil {
			return nil, &queuetree.QueueError{Queue: q.Name, Err: err}
		}
	}
	state.Reporting = &s.with.Reporting
	state.Resized = s.resize
	state.AppsChanged = func(leaf *queue, _ *app) { s.activate(leaf) }
	return s, nil
}

// Reconfigure replaces the settings of the queues, which must have the same names in the same order.
// Nothing that runs is stopped. After an error nothing has changed.
func (s *Scheduler) Reconfigure(queues []Queue) error {
	if !slices.EqualFunc(queues, s.config.Queues, func(a, b Queue) bool { return a.Name == b.Name }) {
		return ledger.ErrOtherQueues
	}
	config := s.config
	config.Queues = queues
	checked, err := New(config)
	if err != nil {
		return err
	}
	s.config = config
	for i, q := range s.state.Queues {
		q.Own = checked.state.Queues[i].Own
	}
	s.resize()
	return nil
}

// tolerance is how far from 100 the capacities of siblings may total.
const tolerance = 0.05 + 1e-9

func validate(q *queue) error {
	c := q.Own
	for _, percent := range []float64{c.Capacity, c.Max, c.UserLimit, c.AMLimit} {
		if !(percent >= 0 && percent <= 100) {
			return fmt.Errorf("it has a setting of %g%%; percentages run from 0 to 100", percent)
		}
	}
	sum := 0.0
	for _, child := range q.Children {
		sum += child.Own.Capacity
	}
	switch {
	case q.Parent == nil && (c.Capacity != 100 || c.Max != 100):
		return fmt.Errorf("it must have a capacity and maximum of 100%%, not %g%% and %g%%", c.Capacity, c.Max)
	case c.maxPercent < c.capacityPercent-1e-9:
		return fmt.Errorf("it has a maximum below its guarantee in memory and vcores: %.6g%% < %.6g%% of the cluster", c.maxPercent, c.capacityPercent)
	case !(c.UserLimitFactor >= 0 && c.UserLimitFactor <= 1e6) && c.UserLimitFactor != -1:
		return fmt.Errorf("it has a user limit factor of %g; it runs from 0 to a million, or is -1", c.UserLimitFactor)
	case len(q.Children) > 0 && math.Abs(sum-100) > tolerance && (sum > 0 || c.Capacity > 0):
		return fmt.Errorf("it has children whose capacities total %.6g%%, not 100%%", sum)
	}
	return nil
}

func (s *Scheduler) resize() {
	for _, q := range s.state.Queues {
		q.Own.max = scale.Down(s.state.Total, q.Own.maxPercent)
		q.Own.guaranteed = scale.Down(s.state.Total, q.Own.capacityPercent).Min(q.Own.max)
	}
	for _, q := range s.state.Queues {
		s.activate(q)
	}
}

// State implements cluster.Scheduler.
func (s *Scheduler) State() cluster.State {
	reported := s.state.ReadState()
	for i, q := range s.state.Queues {
		reported.Queues[i].Used, reported.Queues[i].Guaranteed, reported.Queues[i].Max = q.Held(), q.Own.guaranteed, q.Own.max
	}
	return *reported
}
