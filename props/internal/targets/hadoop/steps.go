package hadoop

import (
	"cmp"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/scenario"
)

// reservationOf returns what an add or an update asks for, and nil for any other step.
func reservationOf(step scenario.Step) *scenario.Reservation { return cmp.Or(step.Add, step.Update) }

// definitionOf returns what a reserve or a revise asks for, and nil for any other step.
func definitionOf(step scenario.Step) *scenario.Definition { return cmp.Or(step.Reserve, step.Revise) }

func lastRequest(s *scenario.Scenario) *scenario.Reservation {
	return reservationOf(s.Steps[len(s.Steps)-1])
}

func reservations(s scenario.Scenario) (all []*scenario.Reservation) {
	for _, step := range s.Steps {
		if r := reservationOf(step); r != nil {
			all = append(all, r)
		}
	}
	return all
}

// folded returns the load that a well-formed reservation stands for.
func folded(r *scenario.Reservation) timeline.Timeline {
	intervals := make([]timeline.Interval, len(r.Intervals))
	for i, in := range r.Intervals {
		intervals[i] = timeline.Interval{From: in.From, To: in.To, Amount: resource.Vector{Memory: in.Memory, Vcores: in.Vcores}}
	}
	load, _ := timeline.Fold(r.Period, intervals...)
	return load
}

func shift(r *scenario.Reservation, by int64) {
	start, end := r.Span()
	r.Start, r.End = new(start+by), new(end+by)
	for i := range r.Intervals {
		r.Intervals[i].From += by
		r.Intervals[i].To += by
	}
}

// eachAmount visits the capacities, and the intervals of the adds and updates.
func eachAmount(s *scenario.Scenario, visit func(memory, vcores *int64)) {
	visit(&s.Plan.Capacity.Memory, &s.Plan.Capacity.Vcores)
	for _, step := range s.Steps {
		if c := step.SetCapacity; c != nil {
			visit(&c.Memory, &c.Vcores)
		}
	}
	for _, r := range reservations(*s) {
		for i := range r.Intervals {
			visit(&r.Intervals[i].Memory, &r.Intervals[i].Vcores)
		}
	}
}
