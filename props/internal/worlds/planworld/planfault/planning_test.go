package planfault

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/planworld"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

func TestPlanningFaultsOnHadoopsMinimalInputs(t *testing.T) {
	reserve := func(times, duration string) string {
		return "{reserve: {id: 1, user: a, " + times + ", stages: [{memory: 1, vcores: 1, duration: " + duration + "}]}}"
	}
	const shrink, replan = ", {set_capacity: {memory: 1, vcores: 1}}", ", {replan: {at: 100, window: 20}}"
	for _, c := range []struct{ fault, agent, steps, right, wrong string }{
		{"periodic-expires", "greedy", reserve("period: 10, arrival: 100, deadline: 102", "2") + ", {held: {id: 1, at: 110}}",
			"{memory: 1, vcores: 1}", "{memory: 0, vcores: 0}"},
		{"periodic-expires", "greedy", reserve("period: 10, arrival: 100, deadline: 102", "2") + ", {archive: {at: 110}}", "archived: []", "archived: [1]"},
		{"agent-drops-wrap", "greedy", reserve("period: 10, arrival: 109, deadline: 111", "2"), "intervals: [{from: 0, to: 1,", "intervals: [{from: 9, to: 10,"},
		{"full-period-unlisted", "greedy", reserve("period: 10, arrival: 100, deadline: 110", "2") + ", {list: {from: 105, to: 105}}", "listed: [1]", "listed: []"},
		{"greedy-latest-misses", "{name: greedy, latest: true}",
			"{add: {id: 2, user: a, intervals: [{from: 100, to: 101, memory: 2, vcores: 2}]}}, " + reserve("arrival: 100, deadline: 102", "1"), "accepted", "rejected"},
		{"replan-ignores-periodic", "greedy",
			"{add: {id: 1, user: a, period: 10, intervals: [{from: 0, to: 1, memory: 2, vcores: 2}]}}" + shrink + replan, "evicted: [1]", "evicted: []"},
		{"replan-evicts-idle", "greedy", "{add: {id: 0, user: a, intervals: [{from: 100, to: 102, memory: 2, vcores: 2}]}}, " +
			reserve("arrival: 100, deadline: 103", "1") + shrink + replan, "evicted: [0]", "evicted: [0, 1]"},
	} {
		s, err := scenario.Parse(c.fault, strings.NewReader("{plan: {capacity: {memory: 2, vcores: 2}, step: 1, max_period: 10, "+
			"policy: no-overcommit, agent: "+c.agent+"}, steps: ["+c.steps+"]}"))
		require.NoError(t, err)
		all := All()
		fault := all[slices.IndexFunc(all, func(f world.Fault) bool { return f.Name == c.fault })]
		assert.Contains(t, lastAnswer(t, planworld.World.Reference, s), c.right, "the reference, on the input for %s", c.fault)
		assert.Contains(t, lastAnswer(t, fault.Start, s), c.wrong, c.fault)
	}
}

func lastAnswer(t *testing.T, start func(scenario.Setup) (target.Player, error), s scenario.Scenario) string {
	t.Helper()
	run := rule.PlayLocally(s, start)
	require.NoError(t, run.Err)
	answer := planworld.World.Want(run, len(s.Steps)-1)
	return schema.Inline(&answer)
}
