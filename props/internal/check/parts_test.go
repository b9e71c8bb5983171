//go:build e2e

package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/fault"
	"github.com/snag/snag/props/internal/worlds/planworld"
	"github.com/snag/snag/props/internal/worlds/planworld/planfault"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// crashesOnLoads crashes at the fifth load step, which mostly only a rule's replay reaches.
type crashesOnLoads struct {
	target.Player
	loads int
}

func (c *crashesOnLoads) Do(step scenario.Step) (target.Reply, error) {
	if step.Load != nil {
		c.loads++
	}
	if c.loads == 5 {
		return target.Reply{}, &target.Failure{Kind: target.Crash, Detail: "too many loads"}
	}
	return c.Player.Do(step)
}

func TestReplayingInPartsFindsWhatReplayingWholeDoes(t *testing.T) {
	defer func(usual int) { rule.PartSize = usual }(rule.PartSize)
	crashing := world.Fault{Name: "crashing", World: "plan", Start: func(setup scenario.Setup) (target.Player, error) {
		player, err := planworld.World.Reference(setup)
		return &crashesOnLoads{Player: player}, err
	}}
	starts := 0
	shrinking := world.Fault{Name: "shrinking", World: "plan", Start: func(setup scenario.Setup) (target.Player, error) {
		starts++
		if starts > 1 {
			setup.Plan = new(*setup.Plan)
			setup.Plan.Capacity.Memory /= 2
		}
		return planworld.World.Reference(setup)
	}}
	broken := map[string]bool{}
	for _, f := range append(planfault.All(), crashing, shrinking) {
		subject := world.Subject{Target: fault.Target(f)}
		judge, err := check.NewJudge(t.Context(), catalog.Worlds, subject, check.Selection{})
		require.NoError(t, err)
		for i := range 60 {
			s := planworld.World.Generate(gen.New(gen.Seeded(f.Name, i)), world.Options{Capabilities: subject.Capabilities})
			violations := func(partSize int) []rule.Violation {
				rule.PartSize, starts = partSize, 0
				outcome, err := judge.Examine(s)
				require.NoError(t, err)
				return outcome.Violations
			}
			whole := violations(10_000)
			require.Equal(t, whole, violations(1+i%4), "%s on\n%s", f.Name, s)
			for _, v := range whole {
				broken[v.Rule] = true
			}
		}
	}
	for _, name := range []string{"responds", "deterministic", "agrees-with-reference", "refusal-changes-nothing", "holds-what-it-accepts", "unchanged-update-accepted", "shift-changes-nothing", "scaling-changes-nothing"} {
		assert.True(t, broken[name], "no case broke %s, so it was not compared", name)
	}
}
