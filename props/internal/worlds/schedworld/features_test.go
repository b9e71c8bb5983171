package schedworld_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/schedworld"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A scenario for a target without a feature has that feature's settings at values that have no effect, so the reference passes as such a target.
func TestTheReferencePassesWithAnyFeatures(t *testing.T) {
	for _, w := range []*world.World{schedworld.Capacity, schedworld.Fair} {
		for i := range 200 {
			r := gen.New(gen.Seeded("features", i))
			features := slices.DeleteFunc(target.AllFeatures(), func(target.Feature) bool { return r.OneIn(1 + i%4) })
			c := target.Capabilities{Name: "narrow", Supports: []string{w.Name}, Features: features}
			s := w.Generate(r, world.Options{Capabilities: c})
			require.NoError(t, s.Check())
			outcome, err := judgeOf(t, target.New(c, w.Reference)).Examine(s)
			require.NoError(t, err)
			require.NoError(t, outcome.Skipped, "with the features %v:\n%s", features, s)
			assert.Empty(t, outcome.Violations, "case %d, with the features %v:\n%s", i, features, s)
		}
	}
}

func TestASettingOfAMissingFeatureIsRefusedByName(t *testing.T) {
	s := parse(t, examples["capacity"])
	without := func(missing target.Feature) target.Capabilities {
		features := slices.DeleteFunc(target.AllFeatures(), func(f target.Feature) bool { return f == missing })
		return target.Capabilities{Name: "mine", Supports: []string{"capacity"}, Features: features}
	}
	assert.NoError(t, schedworld.Capacity.Suits(without(target.Gangs), s))
	assert.EqualError(t, schedworld.Capacity.Suits(without(target.DeadZone), s), "mine does not have the feature dead-zone, so it takes only dead_zone 0")
	assert.EqualError(t, schedworld.Capacity.Suits(without(target.Heartbeats), s), "mine does not take the heartbeat step")
	s.Steps = append(s.Steps, scenario.Step{Schedule: &struct{}{}})
	assert.EqualError(t, schedworld.Capacity.Suits(target.Capabilities{Name: "old", Supports: []string{"capacity"}}, s), "old does not take the schedule step")
}

func TestAnOldNameCoversBothPartsOfItsRule(t *testing.T) {
	s := parse(t, examples["capacity"])
	s.Capacity.Preemption.PerRound = 25 * scenario.One
	overBudget := target.New(world.Everything("over budget", "capacity"), func(scenario.Setup) (target.Player, error) {
		return schedworld.Capacity.Reference(parse(t, examples["capacity"]).Setup)
	})
	const label = "victims-keep-share: round over budget"
	for _, c := range []struct {
		check.Selection
		breaks bool
	}{
		{check.Selection{}, true},
		{check.Selection{Only: []string{"victims-keep-share"}}, true},
		{check.Selection{Only: []string{"round-budget"}}, true},
		{check.Selection{Skip: []string{"victims-keep-share"}}, false},
		{check.Selection{Skip: []string{"round-budget"}}, false},
	} {
		judge, err := check.NewJudge(t.Context(), catalog.Worlds, world.Subject{Target: overBudget}, c.Selection)
		require.NoError(t, err)
		outcome, err := judge.Examine(s)
		require.NoError(t, err)
		var labels []string
		for _, v := range outcome.Violations {
			labels = append(labels, v.Label())
		}
		assert.Equal(t, c.breaks, slices.Contains(labels, label), "with %+v the violations are %q", c.Selection, labels)
	}
}
