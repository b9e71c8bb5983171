package planworld

import (
	"slices"

	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/scenario"
)

// reservationsOf lists what the adds and updates ask for.
func reservationsOf(s *scenario.Scenario) (all []*scenario.Reservation) {
	for _, step := range s.Steps {
		r := reservationOf(&step)
		if r != nil {
			all = append(all, r)
		}
	}
	return all
}

func usesVcores(r *scenario.Reservation) bool {
	return slices.ContainsFunc(r.Intervals, func(in scenario.Interval) bool { return in.Vcores != 0 })
}

// weight counts the features that traits tell apart, so that shrinking removes every one that it can.
// It also counts reservations of nothing, which puzzle a reader more than one of 1 MB.
func weight(s scenario.Scenario) (total int) {
	count := func(present bool) {
		if present {
			total++
		}
	}
	for _, step := range s.Steps {
		count(step.Add == nil)
	}
	all := reservationsOf(&s)
	for _, r := range all {
		count(r.Period != 0)
		if !slices.ContainsFunc(r.Intervals, func(in scenario.Interval) bool { return in.Memory != 0 || in.Vcores != 0 }) {
			total += 2
		}
	}
	count(slices.ContainsFunc(all, usesVcores))
	count(s.Plan.Policy.Name != scenario.NoOverCommit)
	return total
}

// plausible rules out a one-off that lies outside its own start and end. No verdict may depend on those, but such a scenario confuses its reader.
func plausible(s scenario.Scenario) bool {
	return !slices.ContainsFunc(reservationsOf(&s), func(r *scenario.Reservation) bool {
		start, end := r.Span()
		first, last := scenario.Reservation{Intervals: r.Intervals}.Span()
		return r.Period == 0 && (first < start || end < last)
	})
}

// simplifySteps folds later steps into what they change.
func simplifySteps(s *shrink.State) {
	for i := len(s.Best().Steps) - 1; i >= 0; i-- {
		if i >= len(s.Best().Steps) {
			continue
		}
		switch step := s.Best().Steps[i]; {
		case step.Update != nil:
			// The update becomes the only version, or else a reservation of its own.
			_ = s.Try(func(c *scenario.Scenario) {
				c.Steps[i] = scenario.Step{Add: c.Steps[i].Update}
				earlier := slices.DeleteFunc(slices.Clone(c.Steps[:i]), func(other scenario.Step) bool {
					return reservationOf(&other) != nil && reservationOf(&other).ID == step.Update.ID
				})
				c.Steps = append(earlier, c.Steps[i:]...)
			}) || s.Try(func(c *scenario.Scenario) {
				c.Steps[i] = scenario.Step{Add: c.Steps[i].Update}
				c.Steps[i].Add.ID = int64(len(c.Steps)) + slices.MaxFunc(reservationsOf(c), func(a, b *scenario.Reservation) int { return int(a.ID - b.ID) }).ID
			})
		case step.SetCapacity != nil:
			s.Try(func(c *scenario.Scenario) {
				c.Plan.Capacity, c.Steps = *step.SetCapacity, slices.Delete(c.Steps, i, i+1)
			})
		case step.Add != nil:
			mergeIntoLater(s, i)
		}
	}
}

// mergeIntoLater moves the intervals of the add at i into a later request.
func mergeIntoLater(s *shrink.State, i int) {
	const reach = 4
	for j := i + 1; j < min(len(s.Best().Steps), i+reach); j++ {
		if reservationOf(&s.Best().Steps[j]) != nil && s.Try(func(c *scenario.Scenario) {
			later := reservationOf(&c.Steps[j])
			later.Intervals = append(c.Steps[i].Add.Intervals, later.Intervals...)
			c.Steps = slices.Delete(c.Steps, i, i+1)
		}) {
			return
		}
	}
}

// simplifyReservations merges users, and tries each reservation in plainer forms.
func simplifyReservations(s *shrink.State) {
	rename := func(name func(seen int) string) {
		s.Try(func(c *scenario.Scenario) {
			var seen []string
			for _, r := range reservationsOf(c) {
				if r.User != "" && !slices.Contains(seen, r.User) {
					seen = append(seen, r.User)
				}
				if r.User != "" {
					r.User = name(slices.Index(seen, r.User))
				}
			}
		})
	}
	rename(func(int) string { return users[0] })
	rename(func(seen int) string { return string(rune('a' + seen%26)) })
	best := s.Best()
	for i := range reservationsOf(&best) {
		for _, edit := range plainerForms {
			s.Try(func(c *scenario.Scenario) { edit(c.Plan, reservationsOf(c)[i]) })
		}
	}
}

var plainerForms = []func(*scenario.Plan, *scenario.Reservation){
	func(_ *scenario.Plan, r *scenario.Reservation) { r.Start, r.End = nil, nil },
	func(_ *scenario.Plan, r *scenario.Reservation) { r.User = users[0] },
	// Each interval starts in the first lap.
	func(_ *scenario.Plan, r *scenario.Reservation) {
		for i := range r.Intervals {
			in := &r.Intervals[i]
			if r.Period > 0 {
				laps := in.From / r.Period * r.Period
				in.From, in.To = in.From-laps, in.To-laps
			}
		}
	},
	// Laps and overlaps are added up.
	func(p *scenario.Plan, r *scenario.Reservation) {
		h := holdingOf(p, r)
		if h.Reservation != nil {
			r.Intervals = scenarioIntervals(h.load().Intervals())
		}
	},
	// One interval covers them all.
	func(_ *scenario.Plan, r *scenario.Reservation) {
		for _, in := range r.Intervals {
			first := r.Intervals[0]
			r.Intervals = append(r.Intervals[:0:0], scenario.Interval{
				From: min(first.From, in.From), To: max(first.To, in.To), Memory: max(first.Memory, in.Memory), Vcores: max(first.Vcores, in.Vcores),
			})
		}
	},
}

// simplifyResources does without vcores, if need be by letting memory take their part.
func simplifyResources(s *shrink.State) {
	for _, fromVcores := range []bool{false, true} {
		s.Try(func(c *scenario.Scenario) {
			var memory *int64
			schema.Walk(c, func(part schema.Part) {
				switch n := part.Number(); {
				case n != nil && part.Unit == schema.Memory:
					memory = n
				case n != nil && part.Unit == schema.Vcores && fromVcores && memory != nil:
					*memory, *n = *n, 0
				case n != nil && part.Unit == schema.Vcores:
					*n = 0
				}
			})
		})
	}
}

// simplifyPlan lowers the longest period, and trades a percentage for capacity.
func simplifyPlan(s *shrink.State) {
	s.Try(func(c *scenario.Scenario) { c.Plan.Step = 1 })
	s.Try(func(c *scenario.Scenario) {
		c.Plan.MaxPeriod = 1
		for _, r := range reservationsOf(c) {
			c.Plan.MaxPeriod = max(c.Plan.MaxPeriod, r.Period)
		}
	})
	for _, percent := range []scenario.Decimal{100 * scenario.One, 50 * scenario.One} {
		for _, quota := range []func(*scenario.Policy) *scenario.Decimal{
			func(p *scenario.Policy) *scenario.Decimal { return &p.Average },
			func(p *scenario.Policy) *scenario.Decimal { return &p.Instantaneous },
		} {
			s.Try(func(c *scenario.Scenario) {
				share := quota(&c.Plan.Policy)
				c.Plan.Capacity.Memory = product(c.Plan.Capacity.Memory, int64(*share)) / int64(percent)
				c.Plan.Capacity.Vcores = product(c.Plan.Capacity.Vcores, int64(*share)) / int64(percent)
				*share = percent
			})
		}
	}
}

// redraw keeps the steps and tries small random numbers in them. That gets past
// failures which need several numbers to change at once, as those at a limit do.
func redraw(s *shrink.State) {
	const tries, mostSteps = 300, 4
	for try := range tries {
		if len(s.Best().Steps) > mostSteps {
			return
		}
		r := gen.New(gen.Seeded("redraw", try))
		if s.Try(func(c *scenario.Scenario) { redrawNumbers(r, c) }) {
			return
		}
	}
}

func redrawNumbers(r *gen.Rand, c *scenario.Scenario) {
	which := r.Index(3)
	if which != 0 {
		redrawTimes(r, c.Plan, reservationsOf(c))
	}
	if which != 1 {
		redrawAmounts(r, c.Plan, reservationsOf(c))
	}
}

func redrawTimes(r *gen.Rand, p *scenario.Plan, all []*scenario.Reservation) {
	horizon := gen.Pick[int64](r, 2, 3, 4, 6)
	p.MaxPeriod, p.Policy.Window = 1, min(p.Policy.Window, r.Between(1, horizon))
	for _, each := range all {
		each.Start, each.End = nil, nil
		if each.Period > 0 {
			each.Period = gen.Pick(r, horizon, 1, max(1, horizon/2))
			p.MaxPeriod = max(p.MaxPeriod, each.Period)
		}
		for i := range each.Intervals {
			from := r.Between(0, horizon-1)
			each.Intervals[i].From, each.Intervals[i].To = from, from+gen.Pick(r, 1, 1, 2, r.Between(1, horizon))
		}
	}
}

func redrawAmounts(r *gen.Rand, p *scenario.Plan, all []*scenario.Reservation) {
	capacity, memoryOnly := gen.Pick[int64](r, 1, 2, 3, 4, 5, 10), r.OneIn(3)
	// Amounts that are zero stay so, unless memory is to do all the work.
	redraw := func(memory, vcores *int64, least, most int64) {
		if *memory > 0 || memoryOnly {
			*memory = r.Between(least, most)
		}
		if memoryOnly {
			*vcores = 0
		} else if *vcores > 0 {
			*vcores = r.Between(least, most)
		}
	}
	redraw(&p.Capacity.Memory, &p.Capacity.Vcores, capacity, capacity)
	for _, each := range all {
		for i := range each.Intervals {
			redraw(&each.Intervals[i].Memory, &each.Intervals[i].Vcores, 1, capacity+1)
		}
	}
	for _, percent := range []*scenario.Decimal{&p.Policy.Instantaneous, &p.Policy.Average} {
		if *percent%(100*scenario.One) != 0 {
			*percent = gen.Pick(r, 50, scenario.Decimal(r.Between(1, 10))*10) * scenario.One
		}
	}
}
