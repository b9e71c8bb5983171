package planfault

import (
	"errors"
	"slices"

	"github.com/snag/snag/core/agent"
	"github.com/snag/snag/core/follower"
	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/internal/worlds/planworld"
)

// wrapping plants a fault that overrides some of the reference's methods.
func wrapping[P interface {
	~struct{ planworld.Reference }
	planworld.Plan
}](config plan.Config) (planworld.Plan, error) {
	reference, err := planworld.NewReference(config)
	return P{reference}, err
}

// expiring takes a periodic reservation's first deadline for its last.
type expiring struct{ planworld.Reference }

func (e expiring) HeldAt(id, instant int64) resource.Vector {
	r, _ := e.Get(id)
	if r.Period > 0 && instant >= r.End {
		return resource.Vector{}
	}
	return e.Plan.HeldAt(id, instant)
}

func (e expiring) Archive(now int64) []int64 {
	archived := e.Plan.Archive(now)
	for _, r := range e.All() {
		if r.End <= now-e.Config().Policy.Retention() && e.Delete(r.ID) == nil {
			archived = append(archived, r.ID)
		}
	}
	return archived
}

// phaseListing compares phases, by which a whole period is no time at all.
type phaseListing struct{ planworld.Reference }

func (u phaseListing) List(user string, first, last int64) ([]plan.Reservation, error) {
	listed, err := u.Plan.List(user, first, last)
	return slices.DeleteFunc(listed, func(r plan.Reservation) bool {
		return first == last && r.Period > 0 && r.End-r.Start == r.Period
	}), err
}

// oneOffReplanner stops replanning where the last one-off ends.
type oneOffReplanner struct{ planworld.Reference }

func (s oneOffReplanner) Replan(window int64) []int64 {
	_, end := s.Span()
	return s.Reference.Replan(max(0, min(window, end-s.Now())))
}

// overEvicting also evicts newer reservations that span an overload and hold nothing in it.
type overEvicting struct{ planworld.Reference }

func (r overEvicting) Replan(window int64) (evicted []int64) {
	limit := r.Capacity()
	if r.Config().Calculator == resource.MemoryOnly {
		limit.Vcores = unbounded.Vcores
	}
	to := r.Now() + min(window, unbounded.Memory-r.Now())
	for at, over := r.Committed().FirstAbove(limit, r.Now(), to); over; at, over = r.Committed().FirstAbove(limit, at+1, to) {
		spanning, _ := r.List("", at, at)
		for _, newest := range spanning {
			if !r.LoadAt(at).Fits(limit) && r.Delete(newest.ID) == nil {
				evicted = append(evicted, newest.ID)
			}
		}
		evicted = append(evicted, follower.Replan(r.Plan, at, 1)...)
	}
	return evicted
}

// placedBy plants a fault in the agent.
func placedBy(swap func(plan.Agent) plan.Agent) constructor {
	return func(config plan.Config) (planworld.Plan, error) {
		config.Agent = swap(config.Agent)
		return planworld.NewReference(config)
	}
}

// truncating forgets what it placed past the next period boundary.
type truncating struct{ plan.Agent }

func dropWrap(exact plan.Agent) plan.Agent { return truncating{exact} }

func (t truncating) Place(r plan.Request) error {
	d := r.Definition
	if err := t.Agent.Place(r); err != nil || d.Period == 0 {
		return err
	}
	placed, _ := r.Plan.Get(r.ID)
	kept, err := timeline.Add(pattern(placed), timeline.Timeline{}, d.Arrival%d.Period, d.Period)
	if err != nil || kept.IsZero() {
		return err
	}
	placed.Intervals = kept.Intervals()
	return errors.Join(r.Plan.Delete(r.ID), r.Plan.Restore(placed))
}

// overreading is greedy-latest, but takes the instant before a slot for part of it.
type overreading struct{}

func missLatest(exact plan.Agent) plan.Agent {
	if agents, ok := exact.(agent.FirstOf); ok {
		swapped := slices.Clone(agents)
		for i, a := range agents {
			swapped[i] = missLatest(a)
		}
		return swapped
	}
	if greedy, ok := exact.(agent.Greedy); ok && greedy.Latest {
		return overreading{}
	}
	return exact
}

func (overreading) Place(r plan.Request) error {
	d := r.Definition
	free, err := r.Plan.Available(plan.Query{User: r.User, From: d.Arrival, To: d.Deadline, Period: d.Period})
	exact := (agent.Greedy{Latest: true}).Place(r)
	if err != nil || exact != nil {
		return exact
	}
	placed, _ := r.Plan.Get(r.ID)
	within, _ := timeline.Add(pattern(placed), timeline.Timeline{}, d.Arrival, d.Deadline)
	first := within.Intervals()[0]
	if first.From > d.Arrival && !r.Plan.Config().Calculator.Fits(first.Amount, free.At(first.From-1)) {
		return errors.Join(errors.New("the request cannot be satisfied"), r.Plan.Delete(r.ID))
	}
	return nil
}
