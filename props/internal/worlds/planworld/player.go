package planworld

import (
	"errors"
	"fmt"

	"github.com/snag/snag/core/follower"
	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A Plan is the part of Reference that scenarios drive, so that a fault can stand in for it.
// It must not keep a request's intervals.
type Plan interface {
	Add(plan.Reservation) error
	Update(plan.Reservation) error
	Delete(id int64) error
	SetCapacity(resource.Vector) error
	LoadAt(instant int64) resource.Vector

	Submit(id int64, user string, d plan.Definition) error
	Revise(id int64, user string, d plan.Definition) error
	Get(id int64) (plan.Reservation, bool)
	HeldAt(id, instant int64) resource.Vector
	List(user string, first, last int64) ([]plan.Reservation, error)
	Advance(now int64) error
	Archive(now int64) []int64
	Replan(window int64) []int64
	Follow(now, window int64) (follower.Round, error)
}

// Start returns the function that starts a scenario on a plan made by newPlan.
func Start(newPlan func(plan.Config) (Plan, error)) func(scenario.Setup) (target.Player, error) {
	return func(setup scenario.Setup) (target.Player, error) {
		if setup.Plan == nil {
			return nil, fmt.Errorf("the %s world: %w", setup.World(), errors.ErrUnsupported)
		}
		p, err := newPlan(Config(*setup.Plan))
		return &player{plan: p}, err
	}
}

var startReference = Start(func(config plan.Config) (Plan, error) { return NewReference(config) })

// Config translates a scenario's plan.
func Config(p scenario.Plan) plan.Config {
	config := plan.Config{Capacity: vector(p.Capacity), Step: p.Step, MaxPeriod: p.MaxPeriod, Policy: policyOf(p.Policy), Agent: agentOf(p.Agent)}
	if p.Calculator == resource.Dominant.String() {
		config.Calculator = resource.Dominant
	}
	if p.MaxAllocation != nil {
		config.MaxAllocation = vector(*p.MaxAllocation)
	}
	return config
}

func policyOf(p scenario.Policy) plan.Policy {
	if p.Name == scenario.NoOverCommit {
		return policy.NoOverCommit{}
	}
	return policy.CapacityOverTime{Window: p.Window, Instantaneous: policy.Percent(p.Instantaneous), Average: policy.Percent(p.Average)}
}

type player struct {
	plan Plan
	room [3]timeline.Interval // for a request's intervals
}

func (p *player) Do(step scenario.Step) (target.Reply, error) {
	switch {
	case step.Add != nil:
		return replyTo(p.plan.Add(reservation(p.room[:0], step.Add))), nil
	case step.Update != nil:
		return replyTo(p.plan.Update(reservation(p.room[:0], step.Update))), nil
	case step.Delete != nil:
		return replyTo(p.plan.Delete(step.Delete.ID)), nil
	case step.SetCapacity != nil:
		return replyTo(p.plan.SetCapacity(vector(*step.SetCapacity))), nil
	case step.Load != nil:
		return target.Reply{Resource: new(scenario.Resource(p.plan.LoadAt(step.Load.At)))}, nil
	}
	return p.doPlanning(&step)
}

func replyTo(err error) target.Reply {
	switch {
	case err == nil:
		return target.Reply{Verdict: scenario.Accepted}
	case errors.Is(err, plan.ErrInvalid):
		return target.Reply{Verdict: scenario.Invalid, Why: err}
	}
	return target.Reply{Verdict: scenario.Rejected, Why: err}
}

func vector(r scenario.Resource) resource.Vector { return resource.Vector(r) }

// reservation translates a request, appending its intervals to room.
func reservation(room []timeline.Interval, r *scenario.Reservation) plan.Reservation {
	start, end := r.Span()
	return plan.Reservation{ID: r.ID, User: r.User, Period: r.Period, Start: start, End: end, Intervals: appendIntervals(room, r)}
}

func appendIntervals(all []timeline.Interval, r *scenario.Reservation) []timeline.Interval {
	for _, in := range r.Intervals {
		all = append(all, timeline.Interval{From: in.From, To: in.To, Amount: resource.Vector{Memory: in.Memory, Vcores: in.Vcores}})
	}
	return all
}

func intervals(r *scenario.Reservation) []timeline.Interval {
	return appendIntervals(make([]timeline.Interval, 0, len(r.Intervals)), r)
}
