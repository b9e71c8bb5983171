package follower

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/agent"
	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

func both(n int64) resource.Vector { return resource.Vector{Memory: n, Vcores: n} }

func holding(from, to int64, amount resource.Vector) plan.Reservation {
	return plan.Reservation{User: "a", Intervals: []timeline.Interval{{From: from, To: to, Amount: amount}}}
}

// newPlan numbers the reservations from 1, so the last is the newest.
func newPlan(t *testing.T, calculator resource.Calculator, reservations ...plan.Reservation) *plan.Plan {
	t.Helper()
	p, err := plan.New(plan.Config{
		Capacity: both(100), Step: 10, MaxPeriod: 1000, Policy: policy.NoOverCommit{}, Agent: agent.Default(), Calculator: calculator,
	})
	require.NoError(t, err)
	for i, r := range reservations {
		r.ID = int64(i + 1)
		require.NoError(t, p.Add(r))
	}
	return p
}

func TestReplan(t *testing.T) {
	idle, periodic := holding(102, 103, both(1)), holding(5, 6, both(2))
	idle.Start, idle.End, periodic.Period = 100, 103, 10
	vcoresOnly := holding(100, 102, resource.Vector{Vcores: 2})
	for name, c := range map[string]struct {
		calculator resource.Calculator
		held       []plan.Reservation
		evicted    []int64
	}{
		"newest first, and no more": {held: []plan.Reservation{holding(100, 102, both(1)), holding(100, 102, both(1)), holding(101, 102, both(1))}, evicted: []int64{2, 3}},
		"not one that is idle then": {held: []plan.Reservation{holding(100, 102, both(2)), idle}, evicted: []int64{1}},
		"periodic overload":         {held: []plan.Reservation{periodic}, evicted: []int64{1}},
		"only within the window":    {held: []plan.Reservation{holding(0, 100, both(2)), holding(120, math.MaxInt64, both(2))}},
		"memory ignores vcores":     {held: []plan.Reservation{holding(100, 102, both(2)), vcoresOnly}, evicted: []int64{1}},
		"dominant counts them":      {resource.Dominant, []plan.Reservation{holding(100, 102, both(1)), vcoresOnly}, []int64{2}},
	} {
		p := newPlan(t, c.calculator, c.held...)
		require.NoError(t, p.SetCapacity(both(1)))
		assert.Equal(t, c.evicted, Replan(p, 100, 20), name)
		assert.Equal(t, len(c.held)-len(c.evicted), p.Len(), name)
	}
}

func TestQueuesFollowThePlan(t *testing.T) {
	shrinking, growing := holding(0, 10, both(30)), holding(0, 30, both(5))
	shrinking.Intervals = append(shrinking.Intervals, timeline.Interval{From: 0, To: 20, Amount: both(10)})
	growing.Intervals, growing.Gang = append(growing.Intervals, timeline.Interval{From: 10, To: 30, Amount: both(40)}), true
	f, err := New(newPlan(t, resource.MemoryOnly, growing, shrinking), Config{Share: 80 * policy.OnePercent, EnforcementWindow: 100})
	require.NoError(t, err)
	run := func(now, cluster int64) Round {
		round, err := f.Run(now, both(cluster))
		require.NoError(t, err)
		return round
	}
	assert.Equal(t, Round{Queues: []Queue{{1, both(5), both(5)}, {2, both(40), both(80)}}, Default: both(35)}, run(0, 100))
	require.NoError(t, f.Launch(7, 2))
	require.NoError(t, f.Launch(8, 2))
	require.ErrorIs(t, f.Launch(9, 3), plan.ErrInvalid)
	f.Finish(8)
	assert.Equal(t, Round{At: 10, Queues: []Queue{{2, both(10), both(80)}, {1, both(45), both(45)}}, Default: both(25)}, run(1, 100),
		"time rounds up, and queues shrink before others grow")
	assert.Equal(t, Round{At: 10, Evicted: []int64{2}, Retired: []int64{2}, Moved: []int64{7}, Queues: []Queue{{1, both(45), both(45)}}, Default: both(3)}, run(10, 60))
	assert.Equal(t, Round{At: 30, Retired: []int64{1}, Default: both(48), Archived: []int64{1}}, run(30, 60))
	_, err = f.Run(29, both(60))
	assert.ErrorIs(t, err, plan.ErrInvalid)
}

func TestWithoutReplanningEntitlementsAreScaled(t *testing.T) {
	f, err := New(newPlan(t, resource.Dominant, holding(0, 10, both(60)), holding(0, 10, resource.Vector{Memory: 30})), Config{Share: 100 * policy.OnePercent, KillOnExpiry: true})
	require.NoError(t, err)
	round, err := f.Run(0, both(60))
	require.NoError(t, err)
	assert.Equal(t, Round{Queues: []Queue{{2, resource.Vector{Memory: 20}, both(60)}, {1, resource.Vector{Memory: 40, Vcores: 60}, both(60)}}}, round)
	require.NoError(t, f.Launch(7, 1))
	round, err = f.Run(math.MaxInt64, both(60))
	require.NoError(t, err)
	assert.Equal(t, []int64{7}, round.Killed)
}

func TestASubmissionThatIsDueGetsItsQueueAtOnce(t *testing.T) {
	f, err := New(newPlan(t, resource.MemoryOnly), Config{Share: 100 * policy.OnePercent})
	require.NoError(t, err)
	stages := []plan.Stage{{Size: both(1), Containers: 2, Gang: 2, Duration: 10}}
	round, err := f.Submit(1, "a", plan.Definition{Arrival: 10, Deadline: 20, Stages: stages})
	require.NoError(t, err)
	assert.Nil(t, round)
	round, err = f.Submit(2, "a", plan.Definition{Deadline: 10, Stages: stages})
	require.NoError(t, err)
	assert.Equal(t, []Queue{{2, both(2), both(2)}}, round.Queues)
}
