package planworld

import (
	"math"
	"slices"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
)

// A transformation multiplies a scenario's times and amounts, and then shifts its instants.
// Negative numbers are kept, so that invalid requests stay invalid.
type transformation struct{ time, amount, shift int64 }

func scaled(s scenario.Scenario, time, amount int64) (_ scenario.Scenario, fits bool) {
	script, fits := transformation{time: time, amount: amount}.script(s)
	return script.Scenario(script.Groups), fits
}

// script gives the transformed steps, up to the first of a kind that history does not follow.
// It reports whether all their numbers fit int64.
func (t transformation) script(s scenario.Scenario) (_ rule.Script, fits bool) {
	p, steps := *s.Plan, s.Steps
	most := largest{duration: max(p.Step, p.MaxPeriod, p.Policy.Window), amount: max(p.Capacity.Memory, p.Capacity.Vcores)}
	followed := 0
	for followed < len(steps) && most.include(&steps[followed]) {
		followed++
	}
	p.Capacity, p.Step, p.MaxPeriod, p.Policy.Window = t.resource(p.Capacity), times(p.Step, t.time), times(p.MaxPeriod, t.time), times(p.Policy.Window, t.time)
	appendStep := func(list []scenario.Step, i int) []scenario.Step { return append(list, t.step(&steps[i])) }
	return rule.Script{Setup: scenario.Setup{Plan: &p}, Groups: followed, Append: appendStep},
		most.instant <= (math.MaxInt64-t.shift)/t.time && most.duration <= math.MaxInt64/t.time && most.amount <= math.MaxInt64/t.amount
}

// largest holds a scenario's largest number of each kind.
type largest struct{ instant, duration, amount int64 }

// include reports whether the step is of a kind that can be transformed.
func (l *largest) include(step *scenario.Step) bool {
	switch r := reservationOf(step); {
	case r != nil:
		start, end := r.Span()
		l.instant, l.duration = max(l.instant, start, end), max(l.duration, r.Period)
		for _, in := range r.Intervals {
			l.instant, l.amount = max(l.instant, in.From, in.To), max(l.amount, in.Memory, in.Vcores)
		}
	case step.Load != nil:
		l.instant = max(l.instant, step.Load.At)
	case step.SetCapacity != nil:
		l.amount = max(l.amount, step.SetCapacity.Memory, step.SetCapacity.Vcores)
	case step.Delete == nil:
		return false
	}
	return true
}

func (t transformation) step(old *scenario.Step) (step scenario.Step) {
	switch {
	case old.Add != nil:
		step.Add = t.reservation(*old.Add)
	case old.Update != nil:
		step.Update = t.reservation(*old.Update)
	case old.Load != nil:
		step.Load = &scenario.Instant{At: t.instant(old.Load.At)}
	case old.SetCapacity != nil:
		step.SetCapacity = new(t.resource(*old.SetCapacity))
	default:
		step.Delete = old.Delete
	}
	return step
}

func (t transformation) reservation(r scenario.Reservation) *scenario.Reservation {
	r.Period, r.Intervals = times(r.Period, t.time), slices.Clone(r.Intervals)
	if r.Start != nil {
		r.Start = new(t.instant(*r.Start))
	}
	if r.End != nil {
		r.End = new(t.instant(*r.End))
	}
	for i, in := range r.Intervals {
		r.Intervals[i] = scenario.Interval{From: t.instant(in.From), To: t.instant(in.To), Memory: times(in.Memory, t.amount), Vcores: times(in.Vcores, t.amount)}
	}
	return &r
}

func (t transformation) instant(n int64) int64 {
	if n < 0 {
		return n
	}
	return n*t.time + t.shift
}

func (t transformation) resource(r scenario.Resource) scenario.Resource {
	return scenario.Resource{Memory: times(r.Memory, t.amount), Vcores: times(r.Vcores, t.amount)}
}

func times(n, factor int64) int64 {
	if n < 0 {
		return n
	}
	return n * factor
}
