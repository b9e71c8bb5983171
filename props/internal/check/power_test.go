//go:build e2e

package check_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/fault"
	"github.com/snag/snag/props/internal/worlds/planworld"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

func TestThePlanReferenceIsCleanAndEverySituationIsReached(t *testing.T) {
	search := check.Search{World: planworld.World, Subject: world.Subject{Target: catalog.Reference()}, Seed: "clean", Parallel: 2}
	result, err := search.Run(t.Context())
	require.NoError(t, err)
	assert.Empty(t, titles(result))
	assert.Zero(t, result.Skipped, result.WhySkipped)
	assert.Len(t, result.Situations, len(planworld.World.Situations), "a situation is reached but not declared")
	for name, cases := range result.Situations {
		assert.Positive(t, cases, "none of %d cases reached %q", result.Cases, name)
	}
}

// fewestSteps holds the lengths of the smallest scenarios known for Hadoop's own defects.
var fewestSteps = map[string]int{
	"yarn-7548-overflow": 2, "yarn-7548-lost-lap": 1, "update-loses-reservation": 3, "update-double-count": 2,
	"average-sampling": 1, "average-rounding": 1, "float-percent": 1, "vector-min": 3, "negative-time-phase": 1,
	"periodic-capacity-horizon": 2, "periodic-average-horizon": 2,
}

func judgeOf(t *testing.T, tgt target.Target) *check.Judge {
	judge, err := check.NewJudge(t.Context(), catalog.Worlds, world.Subject{Target: tgt}, check.Selection{})
	require.NoError(t, err)
	return judge
}

func firstFailure(t *testing.T, judge *check.Judge, c target.Capabilities, seed string) (cases int, failure check.Outcome) {
	for ; !failure.Failed(); cases++ {
		require.Less(t, cases, check.DefaultCases, "seed %s found nothing", seed)
		var err error
		failure, err = judge.Screen(planworld.World.Generate(gen.New(gen.Seeded(seed, cases)), world.Options{Capabilities: c}), cases)
		require.NoError(t, err)
	}
	return cases, failure
}

func TestEveryPlanFaultIsFoundSoonAndShrunkToAFileThatOnlyItFails(t *testing.T) {
	const seeds = 5
	reference := judgeOf(t, catalog.Reference())
	for _, f := range fault.All() {
		if f.World != "plan" {
			continue
		}
		t.Run(f.Name, func(t *testing.T) {
			tgt := fault.Target(f)
			judge := judgeOf(t, tgt)
			var cases, steps []int
			for seed := range seeds {
				count, failure := firstFailure(t, judge, tgt.Capabilities, strconv.Itoa(seed))
				finding, err := judge.Minimize(t.Context(), failure)
				require.NoError(t, err)
				file, err := scenario.Parse("finding", strings.NewReader(finding.Scenario().String()))
				require.NoError(t, err)
				cases, steps = append(cases, count), append(steps, len(file.Steps))

				onFault, err := judge.Examine(file)
				require.NoError(t, err)
				assert.True(t, onFault.Failed(), "the fault passes\n%s", file)
				onReference, err := reference.Examine(file)
				require.NoError(t, err)
				assert.Empty(t, onReference.Violations, "\n%s", file)
				assert.NotPanics(t, func() { planworld.World.Draw(onFault.Run, &onFault.Violations[0]) })
			}
			assert.Less(t, slices.Sorted(slices.Values(cases))[seeds/2], 1000, "cases up to the first failure, by seed: %v", cases)
			if fewest, known := fewestSteps[f.Name]; known {
				assert.LessOrEqual(t, slices.Min(steps), fewest, "steps once shrunk, by seed: %v", steps)
			}
		})
	}
}
