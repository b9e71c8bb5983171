package fault_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/fault"
	"github.com/snag/snag/props/scenario"
)

// A regression that passed with its bug put back would guard nothing.
func TestScenariosCatchTheFaultsTheyAreNamedAfter(t *testing.T) {
	files, err := check.LoadAll("../../../../regressions")
	require.NoError(t, err)
	var guarded []string
	for _, file := range files {
		if filepath.Base(filepath.Dir(file.Path)) != "regressions" {
			continue // the folders below hold other targets' findings
		}
		name := strings.TrimSuffix(filepath.Base(file.Path), filepath.Ext(file.Path))
		f, err := fault.Named(name)
		if err != nil {
			continue
		}
		guarded = append(guarded, name)
		t.Run(f.Name, func(t *testing.T) {
			judge, err := check.NewJudge(t.Context(), catalog.Worlds, world.Subject{Target: fault.Target(f)}, check.Selection{})
			require.NoError(t, err)
			outcome, err := judge.Examine(file.Scenario)
			require.NoError(t, err)
			assert.True(t, outcome.Failed(), "%s passes with the fault planted", file.Path)
		})
	}
	assert.Subset(t, guarded, []string{
		"drf-neediness", "min-share-credit", "offer-rounds-to-zero", "yarn-10033",
		"yarn-6210", "yarn-7548-lost-lap", "yarn-7548-overflow", "yarn-8513", "zero-guarantee-pool",
	}, "a fault and its regression must be renamed together")
}

// The pins were found on Hadoop itself, so this holds each fault to the defect that it copies.
func TestPlanFaultsFailThePinsOfTheirDefects(t *testing.T) {
	for _, name := range []string{
		"average-rounding", "average-sampling", "float-percent", "periodic-average-horizon", "periodic-capacity-horizon",
		"periodic-expires", "update-double-count", "update-loses-reservation", "vector-min", "yarn-7548-overflow",
	} {
		f, err := fault.Named(name)
		require.NoError(t, err)
		pin, err := scenario.Load("../../../../regressions/hadoop/" + name + ".yaml")
		require.NoError(t, err)
		judge, err := check.NewJudge(t.Context(), catalog.Worlds, world.Subject{Target: fault.Target(f)}, check.Selection{})
		require.NoError(t, err)
		outcome, err := judge.Examine(pin)
		require.NoError(t, err)
		assert.True(t, outcome.Failed(), "the fault %s passes Hadoop's pin of that name", name)
	}
}
