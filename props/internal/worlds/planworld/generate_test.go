package planworld

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

func TestGeneratorsStayInsideCapabilities(t *testing.T) {
	all := world.Everything("all", "plan").Steps
	for name, c := range map[string]target.Capabilities{
		"basic":       {},
		"only adds":   {Steps: []string{"add"}, Policies: []string{scenario.CapacityOverTime}},
		"only loads":  {Steps: []string{"load"}},
		"one-offs":    {Steps: all, OneOffOnly: true, WellFormedOnly: true, Policies: []string{scenario.NoOverCommit}},
		"32 bits":     {Steps: all, MaxTime: 1<<31 - 1, MaxMemory: 1<<31 - 1, MaxVcores: 1<<15 - 1, MaxLaps: 20},
		"tiny ranges": {MaxTime: 5, MaxMemory: 3, MaxVcores: 1},
	} {
		c.Name, c.Supports = name, []string{"plan"}
		for i := range 200 {
			s := generate(gen.New(gen.Seeded(name, i)), world.Options{Capabilities: c})
			require.NoError(t, s.Check(), "%s:\n%s", name, s)
			require.NoError(t, World.Suits(c, s), "\n%s", s)
		}
	}
}

// A search takes these replies for the reference's, so trying out requests must leave no trace in them.
func TestRehearsedRepliesAreTheReferences(t *testing.T) {
	var drawn world.Case
	for i := range 500 {
		drawn = generateWithReplies(gen.New(gen.Seeded("rehearsed", i)), world.Options{Capabilities: world.Everything("all", "plan")}, drawn)
		s, rehearsed := drawn.Scenario, drawn.Replies
		fresh := rule.PlayLocally(s, startReference)
		require.NoError(t, fresh.Err)
		require.Equal(t, fresh.Replies, rehearsed, "\n%s", s)
	}
}

func TestAFixedSetupIsKept(t *testing.T) {
	setup := scenario.Setup{Plan: &scenario.Plan{
		Capacity: scenario.Resource{Memory: 7000, Vcores: 3}, Step: 1000, MaxPeriod: 7 * day, Policy: scenario.Policy{Name: scenario.NoOverCommit},
	}}
	want := *setup.Plan
	for i := range 50 {
		s := generate(gen.New(gen.Seeded("fixed", i)), world.Options{Capabilities: world.Everything("all", "plan"), Setup: &setup})
		assert.Equal(t, want, *s.Plan)
		assert.NotEmpty(t, s.Steps)
	}
}
