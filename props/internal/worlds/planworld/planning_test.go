package planworld

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

func TestWhatSatisfiesADefinition(t *testing.T) {
	// Two gangs of two for 4 ms, then one container for 1 ms, which the step of 2 rounds up.
	stages := []scenario.Stage{{Memory: 1, Duration: 4, Containers: 4, Gang: 2}, {Memory: 3, Duration: 1, Containers: 1, Gang: 1}}
	for _, c := range []struct {
		interpreter string
		placed      [][3]int64
		problem     string
	}{
		{"order", [][3]int64{{10, 14, 2}, {11, 15, 2}, {17, 19, 3}}, ""},
		{"order-no-gap", [][3]int64{{10, 18, 2}, {18, 20, 3}}, ""},
		{"all", [][3]int64{{10, 14, 4}, {10, 12, 3}}, ""},
		{"any", [][3]int64{{13, 15, 3}}, ""},
		{"any", [][3]int64{{13, 14, 3}}, "none of its stages"},
		{"any", [][3]int64{{10, 14, 4}, {14, 16, 3}}, "none of its stages"},
		{"all", [][3]int64{{9, 13, 4}, {14, 16, 3}}, "outside [10, 20)"},
		{"all", [][3]int64{{10, 14, 4}}, "area is 16 MB × ms where the stages need 22"},
		{"order-no-gap", [][3]int64{{10, 14, 4}, {15, 17, 3}}, "nothing runs in [14, 15)"},
		{"order", [][3]int64{{10, 12, 3}, {12, 16, 4}}, "at time 10 it holds 3 MB"},
		{"order", [][3]int64{{10, 14, 4}, {13, 15, 3}}, "at time 13 it holds 7 MB"},
		{"order", [][3]int64{{10, 12, 4}, {13, 15, 4}, {15, 17, 3}}, "stage 1 is unfinished at time 12"},
		{"order", [][3]int64{{10, 14, 3}, {14, 18, 1}, {18, 20, 3}}, "at time 10 it holds 3 MB"},
		{"all", [][3]int64{{14, 10, 4}}, "malformed"},
	} {
		var placed []timeline.Interval
		for _, in := range c.placed {
			placed = append(placed, timeline.Interval{From: in[0], To: in[1], Amount: resource.Vector{Memory: in[2]}})
		}
		got := unsatisfied(&scenario.Definition{Arrival: 10, Deadline: 20, Interpreter: c.interpreter, Stages: stages}, 2, placed)
		assert.Contains(t, got, c.problem, "%+v", c)
		assert.Equal(t, c.problem == "", got == "", "%+v: %s", c, got)
	}
}

func TestPlanningRulesJudgeTheTargetsOwnAnswers(t *testing.T) {
	s, err := scenario.Parse("test", strings.NewReader(`
plan: {capacity: {memory: 4, vcores: 0}, step: 1, policy: no-overcommit}
steps:
  - reserve: {id: 1, user: a, arrival: 0, deadline: 9, stages: [{memory: 2, vcores: 0, duration: 2}]}
  - add: {id: 2, user: a, intervals: [{from: 5, to: 6, memory: 2, vcores: 0}]}
  - set_capacity: {memory: 2, vcores: 0}
  - follow: {at: 5}`))
	require.NoError(t, err)
	entitled := func(id, memory int64) []target.Entitlement {
		return []target.Entitlement{{ID: id, Resource: scenario.Resource{Memory: memory}}}
	}
	for broken, answer := range map[string]target.Planning{
		"":                                {Evicted: []int64{2}, Entitlements: entitled(1, 2)},
		replanEndsWithinCapacity.Name:     {},
		replanEvictsNoMoreThanItMust.Name: {Evicted: []int64{1, 2}},
		entitlementsFitCapacity.Name:      {Evicted: []int64{2}, Entitlements: entitled(1, 3)},
	} {
		// The target places the definition later than the reference would, which is its right.
		accepted := target.Reply{Verdict: scenario.Accepted}
		run := &rule.Run{Scenario: s, Replies: []target.Reply{accepted, accepted, accepted, accepted}}
		run.Replies[0].Planning = &target.Planning{Intervals: []scenario.Interval{{From: 4, To: 6, Memory: 2}}}
		run.Replies[3].Planning = &answer
		for _, r := range []rule.Rule{placementSatisfiesDefinition, placesWhatFits, replanEndsWithinCapacity, replanEvictsNoMoreThanItMust, entitlementsFitCapacity} {
			violation := r.Check(run)
			assert.Equal(t, r.Name == broken, violation != nil, "%s on %+v: %+v", r.Name, answer, violation)
		}
	}
}
