package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/core/capacity"
	"github.com/snag/snag/core/preempt"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/schema"
)

// A Capacity is the setup of the capacity world: a capacity scheduler with no nodes.
type Capacity struct {
	Calculator string `json:"calculator" snag:"oneof=memory|dominant,default=memory"`
	Allocation
	ContinueLooking bool `json:"continue_looking" snag:"default=true"`
	// MaxAssignments and MaxOffSwitch cap one heartbeat; −1 lifts a cap.
	MaxAssignments int64 `json:"max_assignments" snag:"min=-1,default=100"`
	MaxOffSwitch   int64 `json:"max_offswitch" snag:"min=-1,default=1"`
	// Preemption is nil to leave it off.
	Preemption *CapacityPreemption `json:"preemption"`
	// Queues lists parents before their children. Root may be left out.
	Queues []CapacityQueue `json:"queues"`
}

// An Allocation holds the settings that both schedulers have.
type Allocation struct {
	// MinAllocation is 1024 MB and 1 vcore if nil, and MaxAllocation 8192 MB and 4.
	MinAllocation *Resource `json:"min_allocation"`
	MaxAllocation *Resource `json:"max_allocation"`
	// UnusedResource declares a third resource type that no node has and no app wants.
	UnusedResource bool `json:"unused_resource"`
}

// CapacityPreemption holds the settings of proportional preemption. All but
// Enabled also apply to round steps.
type CapacityPreemption struct {
	Enabled     bool    `json:"enabled" snag:"default=true"`
	Wait        int64   `json:"wait" snag:"duration,min=0,max=8760h,default=15s"`
	PerRound    Decimal `json:"per_round" snag:"percent,default=10"`
	DeadZone    Decimal `json:"dead_zone" snag:"decimal,min=0,max=1000000,default=10"`
	Termination Decimal `json:"termination" snag:"percent,default=20"`
	ObserveOnly bool    `json:"observe_only"`
	Balance     bool    `json:"balance"`
}

// A CapacityQueue is described by capacity.Queue, except that Protected also
// protects the queues below.
type CapacityQueue struct {
	Name            string  `json:"name"`
	Capacity        Decimal `json:"capacity" snag:"percent,default=100,keep"`
	Max             Decimal `json:"max" snag:"percent,default=100"`
	UserLimit       Decimal `json:"user_limit" snag:"percent,default=100"`
	UserLimitFactor Decimal `json:"user_limit_factor" snag:"decimal,min=-1,default=1"`
	AMLimit         Decimal `json:"am_limit" snag:"percent,default=10"`
	Ordering        string  `json:"ordering" snag:"oneof=fifo|fair,default=fifo"`
	Protected       bool    `json:"protected"`
}

// NewCapacityQueue returns a queue with the defaults that a file would give it.
func NewCapacityQueue(name string, percent Decimal) CapacityQueue {
	return CapacityQueue{Name: name, Capacity: percent, Max: 100 * One, UserLimit: 100 * One, UserLimitFactor: One, AMLimit: 10 * One, Ordering: "fifo"}
}

func (d Decimal) float() float64 { return float64(d) / float64(One) }

func orDefault(r *Resource, memory, vcores int64) *Resource {
	if r == nil {
		return &Resource{memory, vcores}
	}
	return r
}

func (a Allocation) filled() Allocation {
	a.MinAllocation, a.MaxAllocation = orDefault(a.MinAllocation, 1024, 1), orDefault(a.MaxAllocation, 8192, 4)
	return a
}

func isBelow(queue, ancestor string) bool {
	return len(queue) > len(ancestor) && queue[len(ancestor)] == '.' && strings.HasPrefix(queue, ancestor)
}

// filled returns the setup as the protocol sends it: nothing left out or inherited.
func (c Capacity) filled() Capacity {
	c.Allocation = c.Allocation.filled()
	if c.Preemption == nil {
		c.Preemption = &CapacityPreemption{Wait: 15000, PerRound: 10 * One, DeadZone: 10 * One, Termination: 20 * One}
	}
	c.Queues = slices.Clone(c.Queues)
	if len(c.Queues) == 0 {
		c.Queues = []CapacityQueue{NewCapacityQueue("root.default", 100*One)}
	}
	if c.Queues[0].Name != "root" {
		c.Queues = slices.Insert(c.Queues, 0, NewCapacityQueue("root", 100*One))
	}
	protected := map[string]bool{}
	for i := range c.Queues {
		q := &c.Queues[i]
		q.Protected = q.Protected || protected[queuetree.ParentOf(q.Name)]
		if q.Protected {
			protected[q.Name] = true
		}
	}
	return c
}

// MarshalJSON fills in the defaults.
func (c Capacity) MarshalJSON() ([]byte, error) {
	type plain Capacity
	return json.Marshal(plain(c.filled()))
}

// Config returns the settings of the reference scheduler.
func (c Capacity) Config() capacity.Config {
	c = c.filled()
	config := capacity.Config{
		MinAllocation: resource.Vector(*c.MinAllocation), MaxAllocation: resource.Vector(*c.MaxAllocation),
		ContinueLooking: c.ContinueLooking, MaxAssignments: c.MaxAssignments, MaxOffSwitch: c.MaxOffSwitch,
	}
	if c.Calculator == "dominant" {
		config.Calculator = resource.Dominant
	}
	if c.Preemption.Enabled {
		config.Preemption = new(c.PreemptConfig())
	}
	for _, q := range c.Queues {
		config.Queues = append(config.Queues, capacity.Queue{
			Name: q.Name, Capacity: q.Capacity.float(), Max: q.Max.float(), UserLimit: q.UserLimit.float(),
			UserLimitFactor: q.UserLimitFactor.float(), AMLimit: q.AMLimit.float(), FairOrder: q.Ordering == "fair", Protected: q.Protected,
		})
	}
	return config
}

// PreemptConfig returns the settings of preemption, enabled or not.
func (c Capacity) PreemptConfig() preempt.Config {
	p := c.Preemption
	if p == nil {
		return preempt.DefaultConfig()
	}
	return preempt.Config{
		Wait: p.Wait, PerRound: p.PerRound.float(), DeadZone: p.DeadZone.float(), Termination: p.Termination.float(),
		ObserveOnly: p.ObserveOnly, Balance: p.Balance,
	}
}

// Validate refuses what the reference scheduler would, and a leaf's setting on a parent.
func (c Capacity) Validate() error {
	names := make([]string, len(c.Queues))
	for i, q := range c.Queues {
		names[i] = q.Name
	}
	if _, err := capacity.New(c.Config()); err != nil {
		return blameQueue(names, err)
	}
	for i, q := range c.Queues {
		plain := NewCapacityQueue(q.Name, q.Capacity)
		plain.Max, plain.Protected = q.Max, q.Protected
		if q != plain && hasChildren(names, q.Name) {
			return &schema.FieldError{Key: "queues", Item: i, Err: fmt.Errorf("%s has children, and user limits, am_limit and ordering are for leaves", q.Name)}
		}
	}
	return nil
}

func hasChildren(names []string, queue string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return isBelow(name, queue) })
}

// blameQueue gives an error about one queue the line of that queue.
func blameQueue(names []string, err error) error {
	if bad, ok := errors.AsType[*queuetree.QueueError](err); ok {
		return &schema.FieldError{Key: "queues", Item: max(0, slices.Index(names, bad.Queue)), Err: err}
	}
	return err
}
