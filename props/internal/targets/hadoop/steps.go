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
		if reservationOf(step) != nil {
			all = append(all, reservationOf(step))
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

func nonZero(load timeline.Timeline) (intervals []scenario.Interval) {
	for _, in := range load.Intervals() {
		intervals = append(intervals, scenario.Interval{From: in.From, To: in.To, Memory: in.Amount.Memory, Vcores: in.Amount.Vcores})
	}
	return intervals
}

func shift(r *scenario.Reservation, by int64) {
	start, end := r.Span()
	r.Start, r.End = new(start+by), new(end+by)
	for i := range r.Intervals {
		r.Intervals[i].From += by
		r.Intervals[i].To += by
	}
}

// copyResource gives both resources the amounts of one.
func copyResource(s *scenario.Scenario, kind resource.Kind) {
	eachAmount(s, func(memory, vcores *int64) {
		amount := resource.Vector{Memory: *memory, Vcores: *vcores}.Of(kind)
		*memory, *vcores = amount, amount
	})
}

// eachAmount visits the limits of a plan, and what its steps ask for.
func eachAmount(s *scenario.Scenario, visit func(memory, vcores *int64)) {
	visit(&s.Plan.Capacity.Memory, &s.Plan.Capacity.Vcores)
	if s.Plan.MaxAllocation != nil {
		visit(&s.Plan.MaxAllocation.Memory, &s.Plan.MaxAllocation.Vcores)
	}
	for _, step := range s.Steps {
		if step.SetCapacity != nil {
			visit(&step.SetCapacity.Memory, &step.SetCapacity.Vcores)
		}
		if definitionOf(step) != nil {
			stages := definitionOf(step).Stages
			for i := range stages {
				visit(&stages[i].Memory, &stages[i].Vcores)
			}
		}
	}
	for _, r := range reservations(*s) {
		for i := range r.Intervals {
			visit(&r.Intervals[i].Memory, &r.Intervals[i].Vcores)
		}
	}
}
