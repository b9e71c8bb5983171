package shrink

import (
	"reflect"
	"slices"

	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/scenario"
)

// A Goal says what to keep while shrinking, and for how long to try.
type Goal struct {
	// Fails reports whether a candidate still fails in the same way.
	Fails func(scenario.Scenario) bool
	// Stop ends the work early once it is true.
	Stop func() bool
	// KeepSetup leaves the setup as it is, because it is the user's own.
	KeepSetup bool
}

func (space Space) start(s scenario.Scenario, goal Goal) *State {
	state := &State{space: space, best: s, fails: goal.Fails, stop: goal.Stop, tried: map[uint64]bool{}}
	if goal.KeepSetup {
		state.fails = func(candidate scenario.Scenario) bool {
			return reflect.DeepEqual(candidate.Setup, s.Setup) && goal.Fails(candidate)
		}
	}
	state.size = space.measure(&s)
	return state
}

// Prune only removes parts, which takes few tries and already shows what a failure is about.
func (space Space) Prune(s scenario.Scenario, goal Goal) scenario.Scenario {
	state := space.start(s, goal)
	for _, pass := range []Pass{dropSteps, dropItems, resetParts} {
		pass(state)
	}
	return state.best
}

// Minimize returns a scenario that no pass can shrink further, the last resorts aside.
func (space Space) Minimize(s scenario.Scenario, goal Goal) scenario.Scenario {
	space.LastResorts = nil
	return space.Polish(s, goal)
}

// Polish is Minimize with the last resorts.
func (space Space) Polish(s scenario.Scenario, goal Goal) scenario.Scenario {
	state := space.start(s, goal)
	// A slower group of passes runs only once the cheaper ones are stuck.
	groups := [][]Pass{
		{dropSteps, dropItems, resetParts, shiftInstants, divideTogether, rankTogether},
		space.Passes,
		{lowerEqual, closeGaps, lowerEach, roundDecimals, renumber},
		{dropStepPairs, lowerPairs},
		space.LastResorts,
	}
	// Two numbers that keep a ratio can be lowered by turns almost for ever, so rounds that save less than one bit are limited.
	const patience = 6
	creeping := 0
	for at := 0; at < len(groups) && !state.stop(); at++ {
		before := state.size
		for _, pass := range groups[at] {
			pass(state)
		}
		if state.size.ranks != before.ranks {
			at, creeping = -1, 0
		} else if state.size.hash != before.hash && creeping < patience {
			at, creeping = -1, creeping+1
		}
	}
	return state.best
}

// dropSteps removes ever shorter runs of steps, from the end first.
func dropSteps(s *State) {
	for length := (len(s.best.Steps) + 1) / 2; length > 0; length /= 2 {
		for end := len(s.best.Steps); end > 0; end -= length {
			s.Try(func(c *scenario.Scenario) { c.Steps = slices.Delete(c.Steps, max(0, end-length), end) })
		}
	}
}

// pairLimit keeps the passes that try every pair to small scenarios.
const pairLimit = 24

// dropStepPairs removes steps that only cancel each other, such as an add and its delete.
func dropStepPairs(s *State) {
	for j := len(s.best.Steps) - 1; j > 0 && len(s.best.Steps) <= pairLimit; j-- {
		for i := range j {
			if s.Try(func(c *scenario.Scenario) { c.Steps = slices.Delete(slices.Delete(c.Steps, j, j+1), i, i+1) }) {
				return
			}
		}
	}
}

// partsOf lists the parts that a filter keeps. An index into the list
// names the same part in a copy, which is how passes address their edits.
func partsOf(s *scenario.Scenario, keep func(schema.Part) bool) (parts []schema.Part) {
	schema.Walk(s, func(part schema.Part) {
		if keep(part) {
			parts = append(parts, part)
		}
	})
	return parts
}

// eachPart visits the parts of the best scenario from the last, so that removing one moves none that is yet to come.
func (s *State) eachPart(keep func(schema.Part) bool, visit func(part schema.Part, try func(edit func(schema.Part)) bool)) {
	parts := partsOf(&s.best, keep)
	for i := len(parts) - 1; i >= 0 && !s.stop(); i-- {
		visit(parts[i], func(edit func(schema.Part)) bool {
			return s.Try(func(c *scenario.Scenario) {
				copies := partsOf(c, keep)
				if i < len(copies) {
					edit(copies[i])
					schema.ClearUnused(c)
				}
			})
		})
	}
}

// dropItems removes the items of lists other than the steps.
func dropItems(s *State) {
	isList := func(part schema.Part) bool { return part.Value.Kind() == reflect.Slice && part.Key != "steps" }
	s.eachPart(isList, func(part schema.Part, try func(func(schema.Part)) bool) {
		for i := part.Value.Len() - 1; i >= 0; i-- {
			try(func(list schema.Part) {
				v := list.Value
				if i < v.Len() {
					v.Set(reflect.AppendSlice(v.Slice(0, i), v.Slice(i+1, v.Len())))
				}
			})
		}
	})
}

// resetParts gives optional parts their defaults, and words their simpler choices.
func resetParts(s *State) {
	canReset := func(part schema.Part) bool {
		return part.Value.Kind() != reflect.Slice && part.Key != "want" && (part.Default().IsValid() || part.Words() != nil)
	}
	s.eachPart(canReset, func(part schema.Part, try func(func(schema.Part)) bool) {
		fallback := part.Default()
		if fallback.IsValid() && !part.Value.IsZero() {
			if try(func(p schema.Part) { p.Value.Set(fallback) }) {
				return
			}
		}
		for _, word := range part.Words() {
			if part.Value.Kind() != reflect.String || word == part.Value.String() || try(func(p schema.Part) { p.Value.SetString(word) }) {
				return
			}
		}
	})
}
