package shrink

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/scenario"
)

func big(t *testing.T) scenario.Scenario {
	t.Helper()
	s, err := scenario.Parse("big", strings.NewReader(`
plan: {capacity: {memory: 100GB, vcores: 100}, policy: {name: capacity-over-time, average: 33.3333}}
steps:
  - add: {id: 7, user: a, period: 2h, intervals: [{from: 0, to: 1h, memory: 1GB, vcores: 1}]}
  - delete: {id: 7}
  - add: {id: 9, user: a, intervals: [{from: 2026-03-01T09:00:00Z, to: 2026-03-01T11:00:00Z, memory: 100GB, vcores: 3}, {from: 5, to: 9, memory: 7, vcores: 7}]}
  - load: {at: 2026-03-01T11:00:00Z}`))
	require.NoError(t, err)
	return s
}

func never() bool { return false }

// fillsUpToTheQuery needs two pairs of numbers to stay equal, so no number can be lowered alone.
func fillsUpToTheQuery(s scenario.Scenario) bool {
	last := len(s.Steps) - 1
	return last > 0 && s.Steps[last].Load != nil && slices.ContainsFunc(s.Steps, func(step scenario.Step) bool {
		return step.Add != nil && slices.ContainsFunc(step.Add.Intervals, func(in scenario.Interval) bool {
			return in.From < in.To && in.To == s.Steps[last].Load.At && in.Memory > 2 && in.Memory == s.Plan.Capacity.Memory
		})
	})
}

func TestMinimizeMovesNumbersTogether(t *testing.T) {
	s, goal := big(t), Goal{Fails: fillsUpToTheQuery, Stop: never}
	small := Space{}.Minimize(s, goal)
	assert.Equal(t, "{plan: {capacity: {memory: 3, vcores: 0}, step: 1, max_period: 1, policy: {name: no-overcommit}}, "+
		"steps: [{add: {id: 1, intervals: [{from: 0, to: 1, memory: 3, vcores: 0}]}}, {load: {at: 1}}]}", schema.Inline(&small))
	assert.Equal(t, big(t), s, "the original must not change")
	assert.Equal(t, []string{"plan.capacity.memory", "steps.1.add.intervals.1.to", "steps.1.add.intervals.1.memory", "steps.2.load.at"}, Matters(small, goal))
}

func TestMattersLeavesOutANumberThatMayGrow(t *testing.T) {
	goal := Goal{Fails: func(s scenario.Scenario) bool { return s.Plan.Capacity.Memory >= 900 && s.Plan.Capacity.Vcores == 100 }, Stop: never}
	small := Space{}.Minimize(big(t), goal)
	assert.Equal(t, scenario.Resource{Memory: 900, Vcores: 100}, small.Plan.Capacity)
	assert.Equal(t, []string{"plan.capacity.vcores"}, Matters(small, goal))
}

func TestAUsersOwnSetupIsKept(t *testing.T) {
	small := Space{}.Minimize(big(t), Goal{Fails: fillsUpToTheQuery, Stop: never, KeepSetup: true})
	assert.Equal(t, big(t).Setup, small.Setup)
	assert.Len(t, small.Steps, 2)
}

func TestOnlyGoodFilesAreTriedAndStopIsHeeded(t *testing.T) {
	tries := 0
	Space{}.Minimize(big(t), Goal{Stop: func() bool { return tries >= 25 }, Fails: func(s scenario.Scenario) bool {
		tries++
		assert.NoError(t, s.Check())
		return fillsUpToTheQuery(s)
	}})
	assert.Equal(t, 25, tries)
}

func TestDescendFindsAThreshold(t *testing.T) {
	for _, threshold := range []int64{0, 3, 4, 5, 1 << 31, 1<<62 + 1, 1<<63 - 2, 1<<63 - 1} {
		assert.Equal(t, threshold, Descend(1<<63-1, 0, func(n int64) bool { return n >= threshold }))
	}
}
