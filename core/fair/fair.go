// Package fair is a deterministic model of YARN's fair scheduler and its preemption.
package fair

import (
	"errors"
	"fmt"
	"slices"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/internal/ledger"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/internal/sched/seam"
	"github.com/snag/snag/internal/sched/share"
)

// Policy is how a queue orders its children or apps and divides its share.
type Policy uint8

// The policies.
const (
	Fair = Policy(share.Fair) // by memory
	DRF  = Policy(share.DRF)  // by dominant resource; not below Fair
	FIFO = Policy(share.FIFO) // everything to the oldest app; for leaves only
)

// Config holds the scheduler's settings. Percentages run from 0 to 100.
type Config struct {
	MinAllocation, MaxAllocation, Increment resource.Vector
	// AssignMultiple lets a heartbeat place more than one container: with
	// DynamicAssign until over half the free space is used, otherwise up to
	// MaxAssign, where −1 is any number.
	AssignMultiple, DynamicAssign bool
	MaxAssign                     int64
	// ReservableNodes is the percentage of nodes that one app may reserve.
	ReservableNodes float64
	// Preemption is nil to switch preemption off.
	Preemption *Preemption
	// Queues lists root first, and parents before their children.
	Queues []Queue
}

// Preemption holds the settings of preemption.
type Preemption struct {
	Utilization float64 // percent of the cluster in use above which it starts
	Wait        int64   // ms from warning a container to killing it
	Recheck     int64   // further ms before a claimant is looked at again
}

// Queue holds one queue's settings. Nothing is inherited. A limit or timeout of
// −1 is none.
type Queue struct {
	Name    string // a path, such as root.a
	Policy  Policy
	Weight  float64
	Min     resource.Vector
	Max     *resource.Vector // nil for no maximum
	MaxApps int64

	// The rest applies to leaves.
	AMShare                 float64 // percent of the fair share that AMs may use
	MinTimeout, FairTimeout int64   // ms of starvation before preempting
	Threshold               float64 // percent of its fair share below which an app starves
	Protected               bool    // from preemption
}

// DefaultConfig returns YARN's defaults, with root and these queues below it.
func DefaultConfig(queues ...Queue) Config {
	least := resource.Vector{Memory: 1024, Vcores: 1}
	return Config{
		MinAllocation: least, Increment: least, MaxAllocation: resource.Vector{Memory: 8192, Vcores: 4},
		DynamicAssign: true, MaxAssign: -1, ReservableNodes: 5,
		Queues: append([]Queue{DefaultQueue("root")}, queues...),
	}
}

// DefaultPreemption returns YARN's defaults.
func DefaultPreemption() Preemption { return Preemption{Utilization: 80, Wait: 15000, Recheck: 10000} }

// DefaultQueue returns a queue with YARN's defaults.
func DefaultQueue(name string) Queue {
	return Queue{Name: name, Weight: 1, MaxApps: -1, AMShare: 50, MinTimeout: -1, FairTimeout: -1, Threshold: 50}
}

type (
	queue     = ledger.Queue[queueState, appState]
	app       = ledger.App[queueState, appState]
	node      = ledger.Node[queueState, appState]
	container = ledger.Container[queueState, appState]
)

type queueState struct {
	Queue
	entry     share.Entry
	running   int64 // active apps here and below
	lastAtMin int64

	// Buffers for the order in which one descent visits them.
	children []*queue
	apps     []*app
}

type appState struct {
	entry                  share.Entry
	lastAtShare, nextCheck int64
	fairOwed, minOwed      resource.Vector
	marked                 resource.Vector // its warned containers, as of this round
}

var unbounded = resource.Vector{Memory: 1 << 60, Vcores: 1 << 60}

// Scheduler implements cluster.Scheduler. Shares change only in Monitor.
type Scheduler struct {
	cluster.Events
	state    *ledger.Ledger[queueState, appState]
	config   Config
	with     seam.Fair
	claims   map[*node][]*claim
	warnings []warning // oldest first

	lastSearched int // index of the node where victims were last found
}

// New returns a scheduler with no nodes. The options are for this module's faults.
func New(config Config, options ...func(*seam.Fair)) (*Scheduler, error) {
	names := make([]string, len(config.Queues))
	for i, q := range config.Queues {
		names[i] = q.Name
	}
	state, err := ledger.New[queueState, appState](names, scale.Sizes{Min: config.MinAllocation, Step: config.Increment, Max: config.MaxAllocation})
	if err != nil {
		return nil, err
	}
	p := config.Preemption
	if p != nil && (!isPercent(p.Utilization) || p.Wait < 0 || p.Recheck < 0) {
		return nil, fmt.Errorf("preemption starts at %g%% and waits %d and %d ms; it takes a percentage from 0 to 100 and no negative time", p.Utilization, p.Wait, p.Recheck)
	}
	if !isPercent(config.ReservableNodes) {
		return nil, fmt.Errorf("%g%% of the nodes are reservable; percentages run from 0 to 100", config.ReservableNodes)
	}
	for i, q := range state.Queues {
		c := config.Queues[i]
		q.Own = queueState{Queue: c, entry: share.Entry{Min: c.Min, Max: unbounded, Weight: c.Weight, Age: int64(i)}}
		if c.Max != nil {
			q.Own.entry.Max = *c.Max
		}
		if err := validate(q); err != nil {
			return nil, &queuetree.QueueError{Queue: q.Name, Err: err}
		}
	}
	s := &Scheduler{Events: state, state: state, config: config, claims: map[*node][]*claim{}, with: seam.Fair{
		Order:      share.Order,
		Divide:     share.Divide,
		MayReserve: func(starved bool) bool { return starved },
		MaySearch:  func(bool) bool { return true },
		Credit:     resource.Vector.Min,
		Kept:       func(used, marked, size resource.Vector) resource.Vector { return used.Sub(marked).Sub(size) },
	}}
	for _, option := range options {
		option(&s.with)
	}
	state.Reporting = &s.with.Reporting
	state.Resized, state.AppsChanged = s.forgetLostNodes, s.admit
	return s, nil
}

// Reconfigure replaces the settings of the queues, which must have the same names in the same order.
// Nothing that runs is stopped, and shares change at the next Monitor. After an error nothing has changed.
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
		fresh := checked.state.Queues[i].Own
		fresh.entry.Share = q.Own.entry.Share
		q.Own.Queue, q.Own.entry = fresh.Queue, fresh.entry
	}
	activate(s.state.Apps)
	return nil
}

func isPercent(x float64) bool { return x >= 0 && x <= 100 }

func validate(q *queue) error {
	c := q.Own
	if err := scale.CheckAmount("the minimum", c.Min); err != nil {
		return err
	}
	switch most := c.entry.Max; {
	case most.Memory < c.Min.Memory:
		return fmt.Errorf("the maximum is below the guarantee in memory: %d < %d MB", most.Memory, c.Min.Memory)
	case most.Vcores < c.Min.Vcores:
		return fmt.Errorf("the maximum is below the guarantee in vcores: %d < %d vcores", most.Vcores, c.Min.Vcores)
	case c.Weight != 0 && !(c.Weight >= 1e-6 && c.Weight <= 1e9):
		return fmt.Errorf("the weight is %g; it is 0, or from 0.000001 to a billion", c.Weight)
	case !isPercent(c.Threshold) || !isPercent(c.AMShare) && c.AMShare != -1:
		return fmt.Errorf("the threshold is %g%% and the AM share %g%%; percentages run from 0 to 100", c.Threshold, c.AMShare)
	case min(c.MaxApps, c.MinTimeout, c.FairTimeout) < -1:
		return errors.New("a limit or timeout is below -1, which stands for none")
	case c.Policy > FIFO:
		return fmt.Errorf("there is no policy %d", c.Policy)
	case c.Policy == FIFO && len(q.Children) > 0:
		return errors.New("fifo is only for leaves")
	case c.Policy == DRF && q.Parent != nil && q.Parent.Own.Policy == Fair:
		return errors.New("drf cannot sit under fair, which shares out no vcores")
	case c.Max != nil:
		return scale.CheckAmount("the maximum", most)
	}
	return nil
}

// admit follows an app's arrival or end.
func (s *Scheduler) admit(leaf *queue, changed *app) {
	switch {
	case !changed.Ended:
		changed.Own.entry = share.Entry{Max: unbounded, Weight: 1, Age: changed.Age}
		changed.Own.lastAtShare = s.state.Now
		activate([]*app{changed})
	case changed.Active:
		for q := leaf; q != nil; q = q.Parent {
			q.Own.running--
		}
		activate(s.state.Apps)
	}
}

// activate lets waiting apps run, oldest first, within each queue's limit on apps.
func activate(candidates []*app) {
	for _, a := range candidates {
		if a.Active || !hasRoomForApp(a.Leaf) {
			continue
		}
		a.Active = true
		for q := a.Leaf; q != nil; q = q.Parent {
			q.Own.running++
		}
	}
}

func hasRoomForApp(q *queue) bool {
	return q == nil || (q.Own.MaxApps < 0 || q.Own.running < q.Own.MaxApps) && hasRoomForApp(q.Parent)
}

func policyOf(q *queue) share.Policy { return share.Policy(q.Own.Policy) }

// divide hands a queue's share down to the queues and apps that are running.
func (s *Scheduler) divide(q *queue) {
	var entries []*share.Entry
	for _, child := range q.Children {
		child.Own.entry.Share = resource.Vector{}
		if child.Own.running > 0 {
			entries = append(entries, &child.Own.entry)
		}
	}
	for _, a := range q.Apps {
		if a.Active {
			entries = append(entries, &a.Own.entry)
		}
	}
	s.with.Divide(policyOf(q), q.Own.entry.Share, entries)
	for _, child := range q.Children {
		s.divide(child)
	}
}

// State implements cluster.Scheduler.
func (s *Scheduler) State() cluster.State {
	reported := s.state.ReadState()
	for i, q := range s.state.Queues {
		reported.Queues[i].Share = q.Own.entry.Share
	}
	for i, a := range s.state.Apps {
		reported.Apps[i].Share = a.Own.entry.Share
	}
	return *reported
}
