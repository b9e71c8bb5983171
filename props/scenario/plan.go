package scenario

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/snag/snag/props/internal/schema"
)

// A Plan is the setup of the plan world: an empty reservation plan.
type Plan struct {
	Capacity Resource `json:"capacity"`
	// Step is what agents round durations up to. Admission ignores it.
	Step int64 `json:"step" snag:"duration,min=1,default=1s"`
	// MaxPeriod is what every period must divide.
	MaxPeriod int64  `json:"max_period" snag:"duration,min=1,default=24h"`
	Policy    Policy `json:"policy" snag:"keep"`

	// Calculator counts gangs and tells the replanner what is over. Empty means memory.
	Calculator string `json:"calculator,omitempty" snag:"oneof=memory|dominant,optional"`
	// Agent is nil for aligned-then-greedy, favouring early times.
	Agent *Agent `json:"agent,omitempty"`
	// MaxAllocation is the largest container that a definition may ask for. Nil means any.
	MaxAllocation *Resource `json:"max_allocation,omitempty"`
}

// Validate refuses a negative capacity, and a maximum allocation of nothing.
func (p Plan) Validate() error {
	least := min(p.Capacity.Memory, p.Capacity.Vcores)
	if least < 0 {
		return &schema.FieldError{Key: "capacity", Err: fmt.Errorf("%d is out of range; expected at least 0", least)}
	}
	m := p.MaxAllocation
	if m != nil && (min(m.Memory, m.Vcores) < 0 || *m == Resource{}) {
		return &schema.FieldError{Key: "max_allocation", Err: errors.New("out of range; expected at least 0 of each resource, and more of one")}
	}
	return nil
}

// The names of the policies.
const (
	NoOverCommit     = "no-overcommit"
	CapacityOverTime = "capacity-over-time"
)

// A Policy decides what a plan admits. NoOverCommit uses only the name.
type Policy struct {
	Name string `json:"name" snag:"oneof=no-overcommit|capacity-over-time,short"`
	// Window is the length of time over which a user's load is averaged.
	Window int64 `json:"window" snag:"duration,min=1,default=24h,keep,when=capacity-over-time"`
	// Instantaneous is the percentage of capacity that one user may hold at any instant.
	Instantaneous Decimal `json:"instantaneous" snag:"percent,default=100,keep,when=capacity-over-time"`
	// Average is the percentage of capacity that one user may average over any window.
	Average Decimal `json:"average" snag:"percent,default=100,keep,when=capacity-over-time"`
}

// MarshalJSON leaves out the fields that the policy does not use.
func (p Policy) MarshalJSON() ([]byte, error) {
	if p.Name == NoOverCommit {
		return json.Marshal(map[string]string{"name": p.Name})
	}
	type plain Policy
	return json.Marshal(plain(p))
}

// A Reservation is what add and update ask for.
type Reservation struct {
	ID   int64  `json:"id" snag:"id"`
	User string `json:"user" snag:"optional"`
	// Period is 0 for a one-off. Otherwise the intervals are folded onto it,
	// laps adding, and the pattern repeats in both directions from time 0.
	Period int64 `json:"period" snag:"duration,optional"`
	// Start and End never affect a verdict. See Span.
	Start *int64 `json:"start" snag:"instant"`
	End   *int64 `json:"end" snag:"instant"`
	// Intervals add up where they overlap.
	Intervals []Interval `json:"intervals" snag:"keep"`
}

// An Interval holds resources from From up to, but not including, To.
type Interval struct {
	From   int64 `json:"from" snag:"instant"`
	To     int64 `json:"to" snag:"instant"`
	Memory int64 `json:"memory" snag:"memory"`
	Vcores int64 `json:"vcores" snag:"vcores"`
}

// Span returns Start and End, which default to the hull of the intervals.
func (r Reservation) Span() (start, end int64) {
	for i, interval := range r.Intervals {
		if i == 0 {
			start, end = interval.From, interval.To
		}
		start, end = min(start, interval.From), max(end, interval.To)
	}
	if r.Start != nil {
		start = *r.Start
	}
	if r.End != nil {
		end = *r.End
	}
	return start, end
}

// MarshalJSON fills in the defaults.
func (r Reservation) MarshalJSON() ([]byte, error) {
	start, end := r.Span()
	r.Start, r.End = &start, &end
	if r.Intervals == nil {
		r.Intervals = []Interval{}
	}
	type plain Reservation
	return json.Marshal(plain(r))
}

// A Ref names a reservation.
type Ref struct {
	ID int64 `json:"id" snag:"id"`
}

// An Instant is the time that a query asks about.
type Instant struct {
	At int64 `json:"at" snag:"instant"`
}
