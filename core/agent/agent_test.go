package agent

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

const most = math.MaxInt64

func both(n int64) resource.Vector { return resource.Vector{Memory: n, Vcores: n} }

func held(from, to int64) timeline.Interval {
	return timeline.Interval{From: from, To: to, Amount: both(1)}
}

func newPlan(t *testing.T, a plan.Agent, capacity, step int64) *plan.Plan {
	t.Helper()
	p, err := plan.New(plan.Config{
		Capacity: both(capacity), Step: step, MaxPeriod: 10, Policy: policy.NoOverCommit{}, Agent: a, MaxAllocation: both(4096),
	})
	require.NoError(t, err)
	return p
}

// oneStage is a definition of containers that take one unit each.
func oneStage(arrival, deadline, containers, duration int64) plan.Definition {
	return plan.Definition{Arrival: arrival, Deadline: deadline, Stages: []plan.Stage{{Size: both(1), Containers: containers, Gang: 1, Duration: duration}}}
}

func placed(t *testing.T, p *plan.Plan, d plan.Definition) []timeline.Interval {
	t.Helper()
	require.NoError(t, p.Submit(100, "a", d))
	r, _ := p.Get(100)
	assert.Equal(t, [2]int64{d.Arrival, d.Deadline}, [2]int64{r.Start, r.End})
	return r.Intervals
}

func TestDurationsRoundUpAndStartsDoNot(t *testing.T) {
	assert.Equal(t, []timeline.Interval{held(103, 113)}, placed(t, newPlan(t, Default(), 1, 10), oneStage(103, 200, 1, 5)))
	assert.EqualError(t, newPlan(t, Default(), 1, 10).Submit(1, "a", oneStage(103, 110, 1, 5)),
		"stage 1 lasts 5 ms, in steps of 10 ms, which does not fit [103, 110)")
}

func TestAPlacementMayWrapItsPeriod(t *testing.T) {
	d := oneStage(109, 111, 1, 2)
	d.Period = 10
	assert.Equal(t, []timeline.Interval{held(0, 1), held(9, 10)}, placed(t, newPlan(t, Default(), 1, 1), d))
}

func TestLatestTakesASlotThatTouchesABusyOne(t *testing.T) {
	p := newPlan(t, Greedy{Latest: true}, 1, 1)
	require.NoError(t, p.Add(plan.Reservation{User: "a", Intervals: []timeline.Interval{held(100, 101)}}))
	assert.Equal(t, []timeline.Interval{held(101, 102)}, placed(t, p, oneStage(100, 102, 1, 1)))
}

// YARN-4954: four containers that must overlap, on a cluster whose second node may not have registered.
func TestARefusalGivesTheShortfall(t *testing.T) {
	d := oneStage(0, 63_000, 4, 60_000)
	d.Stages[0].Size.Memory = 1024
	for capacity, short := range map[int64]int64{3276: 820, 4095: 1, 4096: 0, 6553: 0} {
		err := newPlan(t, Default(), capacity, 1000).Submit(1, "a", d)
		if short == 0 {
			assert.NoError(t, err)
			continue
		}
		require.ErrorIs(t, err, plan.ErrRejected)
		refusal, ok := errors.AsType[*NoRoom](err)
		require.True(t, ok)
		assert.Equal(t, resource.Vector{Memory: short}, refusal.Shortfall())
	}
	assert.EqualError(t, newPlan(t, Default(), 3276, 1000).Submit(1, "a", d), "only 3 of stage 1's 4 gangs, each 1 × 1024 MB/1 vcores "+
		"for 60,000 ms, fit within [0s, 63s); what is available is 820 MB short")
}

func TestCostIgnoresTheTimeSpanned(t *testing.T) {
	for _, c := range []struct {
		agent plan.Agent
		from  int64
	}{{Greedy{}, 1 << 62}, {Aligned{}, 1 << 62}, {Greedy{Latest: true}, most - 1000}, {Aligned{Latest: true}, most - 1000}} {
		p := newPlan(t, c.agent, 1, 1)
		require.NoError(t, p.Add(plan.Reservation{User: "a", Intervals: []timeline.Interval{held(0, 1<<62)}}))
		assert.Equal(t, []timeline.Interval{held(c.from, c.from+1000)}, placed(t, p, oneStage(0, most, 1000, 1)), "%#v", c.agent)
	}
	assert.ErrorIs(t, newPlan(t, Default(), 1, 2).Submit(1, "a", oneStage(0, most, 1, most)), plan.ErrRejected, "it rounds up beyond int64")

	p := newPlan(t, Default(), 2, 1)
	require.NoError(t, p.Add(plan.Reservation{User: "a", Period: 2, Intervals: []timeline.Interval{held(0, 1)}}))
	assert.ErrorIs(t, p.Submit(1, "a", oneStage(0, most, 2, 1)), plan.ErrLimit)
	assert.Equal(t, []timeline.Interval{held(0, 1)}, placed(t, p, oneStage(0, most, 1, 1)), "there is room everywhere")
}

func TestInvalidDefinitions(t *testing.T) {
	p := newPlan(t, Default(), 5000, 1)
	require.NoError(t, p.Advance(5))
	for want, edit := range map[string]func(*plan.Definition, *plan.Stage){
		"no stages":          func(d *plan.Definition, _ *plan.Stage) { d.Stages = nil },
		"interpreter(9)":     func(d *plan.Definition, _ *plan.Stage) { d.Interpreter = 9 },
		"arrival -1":         func(d *plan.Definition, _ *plan.Stage) { d.Arrival = -1 },
		"has passed":         func(d *plan.Definition, _ *plan.Stage) { d.Deadline = 5 },
		"is negative":        func(d *plan.Definition, _ *plan.Stage) { d.Period = -1 },
		"shorter than":       func(d *plan.Definition, _ *plan.Stage) { d.Period = 5 },
		"does not divide":    func(d *plan.Definition, _ *plan.Stage) { d.Period = 11 },
		"only 10 ms":         func(_ *plan.Definition, s *plan.Stage) { s.Duration = 11 },
		"only 4 ms":          func(d *plan.Definition, s *plan.Stage) { d.Interpreter, d.Stages = plan.Order, append(d.Stages, *s) },
		"hold something":     func(_ *plan.Definition, s *plan.Stage) { s.Size = both(0) },
		"duration is 0":      func(_ *plan.Definition, s *plan.Stage) { s.Duration = 0 },
		"gangs of 0":         func(_ *plan.Definition, s *plan.Stage) { s.Gang = 0 },
		"gangs of 3":         func(_ *plan.Definition, s *plan.Stage) { s.Gang = 3 },
		"maximum allocation": func(_ *plan.Definition, s *plan.Stage) { s.Size = both(4097) },
		"above the capacity": func(_ *plan.Definition, s *plan.Stage) { s.Containers, s.Gang = most, most },
		"100000 gangs":       func(_ *plan.Definition, s *plan.Stage) { s.Containers = most },
		"limit is 1000":      func(d *plan.Definition, _ *plan.Stage) { d.Stages = make([]plan.Stage, 1001) },
	} {
		d := oneStage(0, 10, 2, 6)
		edit(&d, &d.Stages[0])
		err := p.Submit(1, "a", d)
		assert.ErrorIs(t, err, plan.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
	d := oneStage(0, 10, 1, 11)
	d.Interpreter, d.Stages = plan.Any, append(d.Stages, oneStage(0, 0, 1, 2).Stages...)
	assert.Equal(t, []timeline.Interval{held(0, 2)}, placed(t, p, d), "any skips a stage that is too long")
}

func TestResubmitAndRevise(t *testing.T) {
	p, d := newPlan(t, Default(), 1, 1), oneStage(0, 4, 1, 4)
	require.NoError(t, p.Submit(1, "a", d))
	before := p.All()
	require.NoError(t, p.Advance(1))
	assert.NoError(t, p.Submit(1, "a", d))
	assert.ErrorIs(t, p.Submit(1, "a", oneStage(0, 4, 1, 3)), plan.ErrInvalid)
	assert.ErrorIs(t, p.Revise(2, "a", d), plan.ErrInvalid)
	assert.ErrorIs(t, p.Revise(1, "a", oneStage(0, 4, 2, 4)), plan.ErrRejected)
	assert.Equal(t, before, p.All())
	assert.NoError(t, p.Revise(1, "b", oneStage(0, 4, 2, 2)), "the old version makes way")
}

func TestAgentsAgreeWithNaivePlacement(t *testing.T) {
	random, outcomes := rand.New(rand.NewPCG(7, 8)), map[bool]int{}
	for range 1500 {
		p, n := drawCase(t, random)
		err := p.Submit(100, "a", n.Definition)
		if errors.Is(err, plan.ErrInvalid) {
			continue
		}
		want := n.place()
		outcomes[want != nil]++
		_, overruled := errors.AsType[*policy.Refusal](err)
		if overruled && want != nil && n.config.Calculator == resource.MemoryOnly {
			continue // short of vcores
		}
		if (err == nil) != (want != nil) {
			t.Fatalf("want %v, got error %v, for %+v", want, err, n)
		}
		for at := n.Arrival; at < n.Deadline; at++ {
			got := p.HeldAt(100, at)
			if got != want[at] {
				t.Fatalf("at %d: want %v, got %v, for %+v", at, want[at], got, n)
			}
		}
	}
	assert.Greater(t, min(outcomes[true], outcomes[false]), 250, "placed and refused: %v", outcomes)
}

func drawCase(t *testing.T, random *rand.Rand) (*plan.Plan, *naive) {
	t.Helper()
	n := &naive{aligned: random.IntN(2) == 0, latest: random.IntN(2) == 0, smoothness: 1 + random.Int64N(2)}
	n.config = plan.Config{
		Capacity: resource.Vector{Memory: 6 + random.Int64N(6), Vcores: 6 + random.Int64N(9)}, Step: 1 + random.Int64N(4)/3, MaxPeriod: 24,
		Policy: policy.NoOverCommit{}, Agent: Greedy{n.latest}, Calculator: resource.Calculator(random.IntN(2)),
	}
	if n.aligned {
		n.config.Agent = Aligned{n.latest, n.smoothness}
	}
	p, err := plan.New(n.config)
	require.NoError(t, err)
	for id := range random.Int64N(9) {
		from, amount := random.Int64N(30), resource.Vector{Memory: random.Int64N(6), Vcores: random.Int64N(6)}
		_ = p.Add(plan.Reservation{ // a refusal does no harm
			ID: id, User: "b", Period: []int64{0, 0, 0, 8}[random.IntN(4)],
			Intervals: []timeline.Interval{{From: from, To: from + 1 + random.Int64N(6), Amount: amount}},
		})
	}
	n.Arrival, n.Period, n.Interpreter = random.Int64N(12), 24*random.Int64N(2)*random.Int64N(2), plan.Interpreter(random.IntN(4))
	n.Deadline = n.Arrival + 2 + random.Int64N(22)
	for range 1 + random.IntN(3) {
		s := plan.Stage{Size: resource.Vector{Memory: 1 + random.Int64N(2), Vcores: random.Int64N(3)}, Gang: 1 + random.Int64N(2), Duration: 1 + random.Int64N(5)}
		s.Containers = s.Gang * (1 + random.Int64N(9))
		n.Stages = append(n.Stages, s)
	}
	free, err := p.Available(plan.Query{User: "a", From: n.Arrival, To: n.Deadline, Period: n.Period})
	require.NoError(t, err)
	n.free, n.load = map[int64]resource.Vector{}, map[int64]resource.Vector{}
	for at := n.Arrival; at < n.Deadline; at++ {
		n.free[at], n.load[at] = free.At(at), p.LoadAt(at)
	}
	return p, n
}
