// Package plantest sets the reference plan against the oracle, for the tests
// of several packages.
package plantest

import (
	"errors"
	"fmt"
	"math"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/internal/oracle"
)

// Case is an empty plan and some steps, small enough for the oracle.
type Case struct {
	Name  string
	Plan  oracle.Plan
	Steps []Step
}

// Step is an "add", "update", "delete" or "set_capacity".
type Step struct {
	Op string
	oracle.Reservation
	Start, End int64
	Capacity   oracle.Amount
	// Want and Hadoop are recorded answers, if the step has any.
	Want   oracle.Outcome
	Hadoop string
}

// Scale maps a case onto larger numbers. Neither scaling nor a shift by whole
// maximum periods changes a verdict.
type Scale struct{ Time, Shift, Amount int64 }

// Unscaled leaves a case as it is.
var Unscaled = Scale{Time: 1, Amount: 1}

// Scales returns ways to take the case to the edge of int64, and Unscaled.
func (c Case) Scales() []Scale {
	last, longest, most := int64(1), max(c.Plan.MaxPeriod, c.Plan.Window), max(1, c.Plan.Capacity[0], c.Plan.Capacity[1])
	resized := false
	for _, s := range c.Steps {
		last, most, resized = max(last, s.End), max(most, s.Capacity[0], s.Capacity[1]), resized || s.Op == "set_capacity"
		for _, in := range s.Intervals {
			last, most = max(last, in.To), max(most, in.Amount[0], in.Amount[1])
		}
	}
	toEdge := func(time int64) int64 {
		return (math.MaxInt64 - last*time) / (c.Plan.MaxPeriod * time) * (c.Plan.MaxPeriod * time)
	}
	amount, time := math.MaxInt64/most, math.MaxInt64/max(last, longest)
	scales := []Scale{Unscaled, {1, toEdge(1), 1}, {1, toEdge(1), amount}}
	// Finer time adds windows that barely touch a request, which matters once a plan is over quota.
	if !resized {
		scales = append(scales, Scale{time, 0, 1}, Scale{time, toEdge(time), amount}, Scale{1009, toEdge(1009), 1 << 20})
	}
	return scales
}

func (s Scale) vector(a oracle.Amount) resource.Vector {
	return resource.Vector{Memory: a[0], Vcores: a[1]}.Times(s.Amount)
}

func (s Scale) instant(t int64) int64 {
	if t < 0 {
		return t // it stays invalid
	}
	return t*s.Time + s.Shift
}

// Config returns the reference's settings for the case.
func (c Case) Config(s Scale) plan.Config {
	config := plan.Config{Capacity: s.vector(c.Plan.Capacity), Step: 1, MaxPeriod: c.Plan.MaxPeriod * s.Time, Policy: policy.NoOverCommit{}}
	if c.Plan.Window > 0 {
		config.Policy = policy.CapacityOverTime{
			Window: c.Plan.Window * s.Time, Instantaneous: policy.Percent(c.Plan.Instantaneous), Average: policy.Percent(c.Plan.Average),
		}
	}
	return config
}

// Plan is what a step can be played on.
type Plan interface {
	Add(plan.Reservation) error
	Update(plan.Reservation) error
	Delete(id int64) error
	SetCapacity(resource.Vector) error
}

// Play plays the step on the reference, or something like it.
func (step Step) Play(p Plan, s Scale) error {
	r := plan.Reservation{ID: step.ID, User: step.User, Period: step.Period * s.Time}
	if step.End > 0 {
		r.Start, r.End = s.instant(step.Start), s.instant(step.End)
	}
	for _, in := range step.Intervals {
		r.Intervals = append(r.Intervals, timeline.Interval{From: s.instant(in.From), To: s.instant(in.To), Amount: s.vector(in.Amount)})
	}
	switch step.Op {
	case "add":
		return p.Add(r)
	case "update":
		return p.Update(r)
	case "delete":
		return p.Delete(step.ID)
	}
	return p.SetCapacity(s.vector(step.Capacity))
}

// Ask plays the step on the oracle.
func (step Step) Ask(o *oracle.Plan) oracle.Outcome {
	switch step.Op {
	case "add":
		return o.Add(step.Reservation)
	case "update":
		return o.Update(step.Reservation)
	case "delete":
		return o.Delete(step.ID)
	}
	return o.SetCapacity(step.Capacity)
}

// OutcomeOf puts the reference's answer in the oracle's terms.
func OutcomeOf(err error) oracle.Outcome {
	if refusal, ok := errors.AsType[*policy.Refusal](err); ok {
		return oracle.Outcome(refusal.Limit.String())
	}
	switch {
	case err == nil:
		return oracle.Accepted
	case errors.Is(err, plan.ErrInvalid):
		return oracle.Invalid
	}
	return oracle.Capacity // a sum beyond int64
}

// Answered returns the case with the oracle's answer to each step, and the oracle's final state.
func (c Case) Answered() (Case, *oracle.Plan) {
	final := c.Plan
	c.Steps = append([]Step(nil), c.Steps...)
	for i := range c.Steps {
		c.Steps[i].Want = c.Steps[i].Ask(&final)
	}
	return c, &final
}

// Replay plays the case on the reference, and reports the first answer that is not the one wanted.
func (c Case) Replay(s Scale) (*plan.Plan, error) {
	p, err := plan.New(c.Config(s))
	if err != nil {
		return nil, err
	}
	for i, step := range c.Steps {
		err := step.Play(p, s)
		got := OutcomeOf(err)
		if got != step.Want {
			return nil, fmt.Errorf("step %d at scale %+v: want %s, got %s (%w) %s%v", i+1, s, step.Want, got, err, c.Name, Failure{Case: Case{Plan: c.Plan, Steps: c.Steps[:i+1]}, Scale: s})
		}
	}
	return p, nil
}

// Compare reports any difference between the reference and the oracle, in
// verdicts or in the final load, at every scale.
func (c Case) Compare() error {
	c, final := c.Answered()
	for _, s := range c.Scales() {
		p, err := c.Replay(s)
		if err != nil {
			return err
		}
		for t := int64(0); t < horizon && t <= (math.MaxInt64-s.Shift)/s.Time; t++ {
			got, want := p.LoadAt(s.instant(t)), s.vector(final.Load("", t))
			if got != want {
				return fmt.Errorf("load at %d at scale %+v: want %v, got %v%v", t, s, want, got, Failure{c, s, &t})
			}
		}
	}
	return nil
}
