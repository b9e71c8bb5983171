package shrink

import (
	"slices"

	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/scenario"
)

// A class is a set of units whose numbers are compared with each other, and so often must move together.
type class []schema.Unit

var (
	instants = class{schema.Instant}
	times    = class{schema.Instant, schema.Duration}
	amounts  = class{schema.Memory, schema.Vcores}
	classes  = []class{times, amounts, {schema.Memory}, {schema.Vcores}, {schema.Count}}
)

func (c class) holds(part schema.Part) bool {
	return part.Number() != nil && slices.Contains(c, part.Unit)
}

// values lists the distinct positive numbers of a class, in ascending order.
func (s *State) values(c class) (values []int64) {
	for _, part := range partsOf(&s.best, c.holds) {
		n := *part.Number()
		if n > 0 {
			values = append(values, n)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// remap tries a function on all the positive numbers of a class at once.
func (s *State) remap(c class, f func(int64) int64) bool {
	return s.Try(func(candidate *scenario.Scenario) {
		schema.Walk(candidate, func(part schema.Part) {
			n := part.Number()
			if c.holds(part) && *n > 0 {
				*n = max(f(*n), part.Min())
			}
		})
	})
}

// Descend looks for the least number from least up to, but not including, from
// that try accepts, and returns it or else from. Failures are seldom monotonic,
// so it tries the smallest numbers outright, and bisects only where from−1 or half of from works.
func Descend(from, least int64, try func(int64) bool) int64 {
	for n := least; n < from && n < least+4; n++ {
		if try(n) {
			return n
		}
	}
	low := least + 3
	if from-1 <= low {
		return from
	}
	half := low + (from-low)/2
	switch {
	case try(half):
		from = half
	case try(from - 1):
		low, from = half, from-1
	default:
		return from
	}
	for from-low > 1 {
		middle := low + (from-low)/2
		if try(middle) {
			from = middle
		} else {
			low = middle
		}
	}
	return from
}

// shiftInstants moves everything earlier, keeping its phase in each duration if need be.
func shiftInstants(s *State) {
	for _, unit := range append([]int64{1}, s.values(class{schema.Duration})...) {
		values := s.values(instants)
		if len(values) > 0 && values[0] >= unit {
			s.remap(instants, func(n int64) int64 { return n - values[0]/unit*unit })
		}
	}
}

// divideTogether divides a class exactly where it can, and otherwise rounds.
func divideTogether(s *State) {
	for _, c := range classes {
		var common int64
		for _, n := range s.values(c) {
			for n != 0 {
				common, n = n, common%n
			}
		}
		if common > 1 {
			s.remap(c, func(n int64) int64 { return n / common })
		}
		values := s.values(c)
		if len(values) == 0 {
			continue
		}
		for _, divisor := range []int64{values[0], 1 << 32, 1 << 16, 1024, 1000, 16, 10, 3, 2} {
			for largest := values[len(values)-1]; divisor > 1 && largest >= divisor; largest /= divisor {
				if !s.remap(c, func(n int64) int64 { return n / divisor }) && !s.remap(c, func(n int64) int64 { return (n-1)/divisor + 1 }) {
					break
				}
			}
		}
	}
}

// rankTogether keeps only the order of a class's numbers.
func rankTogether(s *State) {
	for _, c := range classes {
		values := s.values(c)
		s.remap(c, func(n int64) int64 { return int64(slices.Index(values, n)) + 1 })
	}
}

// lowerEqual lowers equal numbers as one.
func lowerEqual(s *State) {
	for _, c := range classes {
		for _, value := range slices.Backward(s.values(c)) {
			// The parts are fixed now, so that numbers which are passed on the way down stay behind.
			var group []int
			for i, part := range partsOf(&s.best, c.holds) {
				if *part.Number() == value {
					group = append(group, i)
				}
			}
			if len(group) > 1 {
				s.lowerGroup(c, group, value)
			}
		}
	}
}

// lowerGroup takes the same amount off each of some numbers, of which the smallest is given.
func (s *State) lowerGroup(c class, group []int, smallest int64) {
	Descend(smallest, 0, func(to int64) bool {
		lowered := s.Try(func(candidate *scenario.Scenario) {
			parts := partsOf(candidate, c.holds)
			for _, i := range group {
				*parts[i].Number() -= smallest - to
			}
		})
		if lowered {
			smallest = to
		}
		return lowered
	})
}

// closeGaps lowers all the numbers above a gap, keeping their differences.
func closeGaps(s *State) {
	for _, c := range []class{instants, times, {schema.Memory}, {schema.Vcores}} {
		for _, value := range slices.Backward(s.values(c)) {
			var group []int
			for i, part := range partsOf(&s.best, c.holds) {
				if *part.Number() >= value {
					group = append(group, i)
				}
			}
			if len(group) > 1 {
				s.lowerGroup(c, group, value)
			}
		}
	}
}

// lowerEach lowers numbers one at a time.
func lowerEach(s *State) {
	isPlain := func(part schema.Part) bool { return part.Number() != nil && !isDecimal(part) && part.Unit != schema.ID }
	s.eachPart(isPlain, func(part schema.Part, try func(func(schema.Part)) bool) {
		set := func(to int64) bool { return try(func(p schema.Part) { *p.Number() = to }) }
		n := *part.Number()
		if n < 0 {
			_ = set(0) || set(-1)
			return
		}
		// A number is often stuck just above another of its class.
		for _, c := range classes {
			for _, other := range s.values(c) {
				if c.holds(part) && other < n-1 && (set(other) || set(other+1)) {
					n = other + 1
					break
				}
			}
		}
		Descend(n, simplest(part), set)
	})
}

// lowerPairs takes the same amount off two numbers, such as a limit and what fills it.
func lowerPairs(s *State) {
	for _, c := range []class{times, {schema.Memory}, {schema.Vcores}, {schema.Count}} {
		parts := partsOf(&s.best, c.holds)
		for j := 1; j < len(parts) && len(parts) <= pairLimit; j++ {
			for i := range j {
				before := s.size.hash
				s.lowerGroup(c, []int{i, j}, min(*parts[i].Number(), *parts[j].Number()))
				if s.size.hash != before {
					parts = partsOf(&s.best, c.holds)
				}
			}
		}
	}
}

// roundDecimals moves decimals to rounder ones nearby.
func roundDecimals(s *State) {
	isNumber := func(part schema.Part) bool { return part.Number() != nil && isDecimal(part) }
	s.eachPart(isNumber, func(part schema.Part, try func(func(schema.Part)) bool) {
		n := *part.Number()
		choices := []int64{simplest(part), 0, schema.DecimalOne}
		for _, step := range roundness {
			choices = append(choices, n/step*step, n/step*step+step)
		}
		for _, to := range choices {
			if to != n && try(func(p schema.Part) { *p.Number() = to }) {
				return
			}
		}
	})
}

// renumber gives the ids the numbers 1, 2, 3… in order of appearance, or else in their own order.
func renumber(s *State) {
	ids := class{schema.ID}
	s.Try(func(c *scenario.Scenario) {
		var seen []int64
		for _, part := range partsOf(c, ids.holds) {
			if !slices.Contains(seen, *part.Number()) {
				seen = append(seen, *part.Number())
			}
			*part.Number() = int64(slices.Index(seen, *part.Number())) + 1
		}
	})
	values := s.values(ids)
	s.remap(ids, func(n int64) int64 { return int64(slices.Index(values, n)) + 1 })
}
