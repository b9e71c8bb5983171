package shrink

import (
	"math"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/scenario"
)

// Matters names the numbers that a failure depends on, such as "steps.2.add.intervals.1.memory":
// those for which no larger value was found to fail too.
// Numbers that are as simple as can be count as absent, and are left out.
func Matters(s scenario.Scenario, goal Goal) (paths []string) {
	isNumber := func(part schema.Part) bool { return part.Number() != nil }
	index := -1
	schema.WalkPaths(&s, func(part schema.Part, path []string) {
		if !isNumber(part) {
			return
		}
		index++
		n := *part.Number()
		if part.Unit == schema.ID || n == simplest(part) || goal.KeepSetup && path[0] != "steps" || goal.Stop() {
			return
		}
		others := []int64{n - 1}
		if n < math.MaxInt64/2 {
			others = []int64{n + 1, 2*n + 1}
		}
		free := slices.ContainsFunc(others, func(other int64) bool {
			candidate := s.Clone()
			*partsOf(&candidate, isNumber)[index].Number() = other
			return candidate.Check() == nil && goal.Fails(candidate)
		})
		if !free {
			paths = append(paths, strings.Join(path, "."))
		}
	})
	return paths
}
