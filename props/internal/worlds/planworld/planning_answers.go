package planworld

import (
	"cmp"
	"slices"

	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// planningOf returns the further parts of a reply, its lists in order.
func planningOf(reply target.Reply) (p target.Planning) {
	if reply.Planning == nil {
		return p
	}
	sorted := func(ids []int64) []int64 { return slices.Sorted(slices.Values(ids)) }
	p = *reply.Planning
	p.Listed, p.Evicted, p.Archived = sorted(p.Listed), sorted(p.Evicted), sorted(p.Archived)
	p.Entitlements = slices.SortedFunc(slices.Values(p.Entitlements), func(a, b target.Entitlement) int { return cmp.Compare(a.ID, b.ID) })
	return p
}

// placementOf returns the reservation that a target says it made of a definition.
func placementOf(d *scenario.Definition, reply target.Reply) *scenario.Reservation {
	r := &scenario.Reservation{ID: d.ID, User: d.User, Period: d.Period, Start: &d.Arrival, End: &d.Deadline}
	if reply.Planning != nil {
		r.Intervals = reply.Intervals
	}
	return r
}

// placedLoad is zero for intervals that make no sense.
func placedLoad(d *scenario.Definition, reply target.Reply) timeline.Timeline {
	load, _ := timeline.Fold(d.Period, intervals(placementOf(d, reply))...)
	return load
}

// placing fills in the event of a reserve or revise step, and reports whether its effect is known.
func (e *event) placing(p *scenario.Plan, live map[int64]holding, reply target.Reply) bool {
	d := definitionOf(e.Step)
	held := live[d.ID]
	if e.Reserve != nil && held.Reservation != nil {
		return true // a resubmission changes nothing
	}
	e.held = held
	if !e.accepted {
		return true
	}
	e.asked = holdingOf(p, placementOf(d, reply))
	live[d.ID] = e.asked
	return e.asked.Reservation != nil && (held.Reservation == nil) == (e.Reserve != nil)
}

// removesNothing reports whether a planning step other than a definition left every reservation in place.
func removesNothing(reply target.Reply) bool {
	return reply.Planning == nil || len(reply.Evicted)+len(reply.Archived) == 0
}

func wantPlanning(step *scenario.Step, reply target.Reply) scenario.Want {
	want, found := scenario.Want{Verdict: reply.Verdict}, planningOf(reply)
	switch d := definitionOf(step); {
	case step.Held != nil && reply.Resource != nil:
		return scenario.Want{Memory: new(reply.Memory), Vcores: new(reply.Vcores)}
	case reply.Verdict != scenario.Accepted:
	case d != nil:
		want.Intervals = scenarioIntervals(placedLoad(d, reply).Intervals())
	case step.List != nil:
		want.Listed = &found.Listed
	case step.Replan != nil:
		want.Evicted = &found.Evicted
	case step.Archive != nil:
		want.Archived = &found.Archived
	case step.Follow != nil:
		want.Evicted, want.Archived = &found.Evicted, &found.Archived
	}
	return want
}

// comparePlanning says how a planning step's answer is wrong, if it is. Placing
// a definition elsewhere than the reference does, or where it finds no room, is
// not wrong in itself; the two plans then differ, and cannot be compared further.
func comparePlanning(i int, step *scenario.Step, got, right target.Reply) (v *rule.Violation, diverged bool) {
	d := definitionOf(step)
	switch {
	case step.Held != nil && *got.Resource != *right.Resource:
		v = rule.Broken(i, "wrong amount held", "reservation %d is said to hold %s at %s, but it holds %s",
			step.Held.ID, amount(*got.Resource), instant(step.Held.At), amount(*right.Resource))
		v.Spot = rule.Spot{From: step.Held.At, To: sum(max(0, step.Held.At), 1)}
		return v, false
	case step.Held != nil:
		return nil, false
	case d != nil && got.Verdict == scenario.Accepted && right.Verdict != scenario.Invalid:
		return nil, right.Verdict == scenario.Rejected || !placedLoad(d, got).Equal(placedLoad(d, right))
	case got.Verdict != right.Verdict:
		kind := string(got.Verdict) + " instead of " + string(right.Verdict)
		return rule.Broken(i, kind, "%s: want %s, got %s", describe(*step), because(right), because(got)), false
	}
	found, wanted := planningOf(got), planningOf(right)
	for _, list := range []struct {
		name      string
		got, want []int64
	}{{"listed", found.Listed, wanted.Listed}, {"evicted", found.Evicted, wanted.Evicted}, {"archived", found.Archived, wanted.Archived}} {
		if !slices.Equal(list.got, list.want) {
			return rule.Broken(i, "wrong reservations "+list.name, "%s: want reservations %v %s, got %v", step.Kind(), list.want, list.name, list.got), false
		}
	}
	if !slices.Equal(found.Entitlements, wanted.Entitlements) {
		return rule.Broken(i, "wrong entitlements", "follow: want %+v, got %+v", wanted.Entitlements, found.Entitlements), false
	}
	return nil, false
}

// unsuitablePlanning names what puts a planning step outside a target's capabilities, or returns "".
func unsuitablePlanning(c *target.Capabilities, p *scenario.Plan, step *scenario.Step) string {
	r := cmp.Or(step.Replan, step.Follow)
	if r != nil && c.MaxLaps > 0 && r.Window/p.Step > c.MaxLaps {
		return "too many steps in its window"
	}
	if c.WellFormedOnly && (step.Held != nil && step.Held.At < 0 || step.List != nil && (step.List.From < 0 || step.List.To < step.List.From)) {
		return "a negative time or range"
	}
	d := definitionOf(step)
	if d == nil {
		return ""
	}
	whole := scenario.Reservation{User: d.User, Period: d.Period, Intervals: []scenario.Interval{{From: d.Arrival, To: d.Deadline}}}
	problem := unsuitable(c, p, &whole)
	if problem != "" {
		return problem
	}
	if c.WellFormedOnly && len(d.Stages) == 0 {
		return "a malformed definition"
	}
	for _, s := range d.Stages {
		switch {
		case c.WellFormedOnly && (min(s.Memory, s.Vcores) < 0 || max(s.Memory, s.Vcores) == 0 ||
			min(s.Duration, s.Containers, s.Gang) < 1 || s.Containers%s.Gang != 0):
			return "a malformed definition"
		case c.MaxLaps > 0 && s.Duration > 0 && (d.Deadline-d.Arrival)/s.Duration > c.MaxLaps:
			return "too many laps"
		case c.MaxMemory > 0 && product(max(0, s.Memory), max(0, s.Containers)) > c.MaxMemory,
			c.MaxVcores > 0 && product(max(0, s.Vcores), max(0, s.Containers)) > c.MaxVcores:
			return "too large a stage"
		}
	}
	return ""
}
