package plan_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/internal/plantest"
)

const (
	hour = 3_600_000
	day  = 24 * hour
	most = math.MaxInt64
	full = 100 * policy.OnePercent
)

func both(n int64) resource.Vector { return resource.Vector{Memory: n, Vcores: n} }

func holding(id, from, to, amount int64) plan.Reservation {
	return plan.Reservation{ID: id, User: "a", Intervals: []timeline.Interval{{From: from, To: to, Amount: both(amount)}}}
}

func every(period int64, r plan.Reservation) plan.Reservation {
	r.Period = period
	return r
}

func newPlan(t *testing.T, capacity, maxPeriod int64, rules plan.Policy) *plan.Plan {
	t.Helper()
	p, err := plan.New(plan.Config{Capacity: both(capacity), Step: 1, MaxPeriod: maxPeriod, Policy: rules})
	require.NoError(t, err)
	return p
}

func ids(reservations []plan.Reservation) (out []int64) {
	for _, r := range reservations {
		out = append(out, r.ID)
	}
	return out
}

func TestBadSettings(t *testing.T) {
	for want, edit := range map[string]func(*plan.Config){
		"capacity":       func(c *plan.Config) { c.Capacity.Vcores = -1 },
		"allocation":     func(c *plan.Config) { c.MaxAllocation.Memory = -1 },
		"step":           func(c *plan.Config) { c.Step = 0 },
		"maximum period": func(c *plan.Config) { c.MaxPeriod = 0 },
		"policy":         func(c *plan.Config) { c.Policy = nil },
		"window":         func(c *plan.Config) { c.Policy = policy.CapacityOverTime{} },
		"instantaneous":  func(c *plan.Config) { c.Policy = policy.CapacityOverTime{Window: 1, Instantaneous: full + 1} },
		"average":        func(c *plan.Config) { c.Policy = policy.CapacityOverTime{Window: 1, Average: -1} },
	} {
		config := plan.Config{Step: 1, MaxPeriod: 1, Policy: policy.NoOverCommit{}}
		edit(&config)
		_, err := plan.New(config)
		assert.ErrorContains(t, err, want)
	}
}

func TestInvalidRequestsChangeNothing(t *testing.T) {
	p := newPlan(t, 10, 12, policy.NoOverCommit{})
	require.NoError(t, p.Add(holding(1, 0, 5, 1)))
	before := p.All()
	for want, edit := range map[string]func(*plan.Reservation){
		"no user":               func(r *plan.Reservation) { r.User = "" },
		"no intervals":          func(r *plan.Reservation) { r.Intervals = nil },
		"start before it ends":  func(r *plan.Reservation) { r.Intervals[0].To = 0 },
		"before time 0":         func(r *plan.Reservation) { r.Intervals[0].From = -1 },
		"amount is negative":    func(r *plan.Reservation) { r.Intervals[0].Amount.Vcores = -1 },
		"period -1":             func(r *plan.Reservation) { r.Period = -1 },
		"does not divide":       func(r *plan.Reservation) { r.Period = 5 },
		"negative start or end": func(r *plan.Reservation) { r.Start = -1 },
	} {
		for id, change := range map[int64]func(plan.Reservation) error{1: p.Update, 2: p.Add} {
			r := holding(id, 0, 5, 1)
			edit(&r)
			err := change(r)
			assert.ErrorIs(t, err, plan.ErrInvalid, want)
			assert.NotErrorIs(t, err, plan.ErrRejected, want)
			assert.ErrorContains(t, err, want)
		}
	}
	for _, err := range []error{
		p.Add(holding(1, 0, 1, 1)), p.Restore(holding(1, 0, 1, 1)), p.Update(holding(2, 0, 1, 1)), p.Delete(2),
		p.SetCapacity(both(-1)), p.Advance(-1),
	} {
		assert.ErrorIs(t, err, plan.ErrInvalid)
	}
	assert.Equal(t, before, p.All())
}

func TestTheEdgeOfInt64(t *testing.T) {
	p := newPlan(t, most, most, policy.CapacityOverTime{Window: most, Instantaneous: full, Average: full})
	require.NoError(t, p.Add(holding(1, 0, most, most-1)))
	require.NoError(t, p.Add(every(most, holding(2, 0, most-1, 1))))
	assert.ErrorIs(t, p.Add(holding(3, most-2, most, 1)), plan.ErrRejected, "the sum is one beyond int64")
	assert.NoError(t, p.Add(holding(3, most-1, most, 1)))
	assert.ErrorIs(t, p.Restore(holding(4, 5, 6, 1)), timeline.ErrOverflow)
	assert.ErrorIs(t, p.Add(every(7, holding(4, 0, most, most))), plan.ErrRejected, "the laps are beyond int64")

	// Half of the largest area is odd, so one unit for one millisecond decides.
	p = newPlan(t, most, 1, policy.CapacityOverTime{Window: most, Instantaneous: full, Average: full / 2})
	require.NoError(t, p.Add(holding(1, 0, most, most/2)))
	require.NoError(t, p.Add(holding(2, 0, most/2, 1)))
	assert.ErrorContains(t, p.Add(holding(3, most-1, most, 1)), "would average 50.000000000000000000000000000000000001%")
}

func TestCostIgnoresTheTimeSpanned(t *testing.T) {
	p := newPlan(t, 10, 6, policy.CapacityOverTime{Window: 1<<40 + 1, Instantaneous: full, Average: full * 9 / 10})
	require.NoError(t, p.Add(every(2, holding(1, 0, 1, 6))))
	require.NoError(t, p.Add(every(6, holding(2, 1, 2, 6))))
	require.NoError(t, p.Add(holding(3, 1, most, 4)))
	require.NoError(t, p.Add(every(6, holding(4, 3, 4, 5))))
	assert.ErrorContains(t, p.Add(every(6, holding(5, 5, 6, 1))), "would average")
}

func TestLimitOnPeriodicChangePoints(t *testing.T) {
	p := newPlan(t, 100, 999_998*500_000, policy.NoOverCommit{})
	require.NoError(t, p.Add(every(2, holding(1, 0, 1, 1))))
	require.NoError(t, p.Add(every(2, holding(2, 1, 2, 1))), "shared offsets count once")
	require.NoError(t, p.Add(every(999_998, holding(3, 0, 1, 1))), "999,998 + 2 points")
	err := p.Add(every(999_998, holding(4, 0, 2, 1)))
	assert.ErrorIs(t, err, plan.ErrLimit)
	assert.ErrorIs(t, err, plan.ErrInvalid)
	assert.ErrorContains(t, err, "1,000,000")
	assert.NoError(t, p.Update(every(999_998, holding(3, 0, 2, 1))), "the old version does not count")
	assert.ErrorIs(t, p.Update(every(500_000, holding(1, 0, 1, 1))), plan.ErrLimit)
	require.NoError(t, p.Delete(3))
	assert.NoError(t, p.Add(every(500_000, holding(4, 0, 2, 1))))
	_, err = p.Load(0, most)
	assert.ErrorIs(t, err, plan.ErrLimit)
}

func TestAcceptanceTimeOrdersReservations(t *testing.T) {
	p := newPlan(t, 3, 1, policy.NoOverCommit{})
	for _, id := range []int64{2, 1, 3} {
		require.NoError(t, p.Add(holding(id, 0, 1, 1)))
	}
	require.NoError(t, p.Advance(10))
	require.NoError(t, p.Update(holding(1, 0, 2, 1)))
	require.ErrorIs(t, p.Update(holding(2, 0, 1, 2)), plan.ErrRejected)
	recovered := holding(0, 0, 1, 50)
	recovered.AcceptedAt = 5
	require.NoError(t, p.Restore(recovered), "recovery skips the policy")
	assert.Equal(t, []int64{1, 0, 3, 2}, ids(p.All()))
	assert.Equal(t, 4, p.Len())
}

func TestArchiveKeepsAWindowAndPeriodicReservations(t *testing.T) {
	p := newPlan(t, 9, 10, policy.CapacityOverTime{Window: 5, Instantaneous: full, Average: full})
	start, end := p.Span()
	assert.Equal(t, [2]int64{-1, -1}, [2]int64{start, end})
	for _, r := range []plan.Reservation{holding(1, 3, 10, 1), holding(2, 9, 11, 1), every(10, holding(3, 0, 2, 1))} {
		require.NoError(t, p.Add(r))
	}
	start, end = p.Span()
	assert.Equal(t, [2]int64{3, 11}, [2]int64{start, end})
	assert.Equal(t, []plan.Count{{0, 1}, {3, 2}, {9, 3}, {10, 2}}, p.UserCount("a", 0, 11))
	assert.Empty(t, p.Archive(math.MinInt64))
	assert.Empty(t, p.Archive(14))
	assert.Equal(t, []int64{1}, p.Archive(15))
	assert.Equal(t, []int64{2}, p.Archive(most))
	assert.Equal(t, both(1), p.HeldAt(3, 1001))
}

func TestQueriesAgreeWithTheOracle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		c, final := plantest.Draw(random.Int64N).Answered()
		p, err := c.Replay(plantest.Unscaled)
		require.NoError(t, err)
		from := random.Int64N(40)
		q := plan.Query{User: "a", From: from, To: from + 1 + random.Int64N(30), Enough: both(random.Int64N(4))}
		if random.IntN(2) == 0 {
			q.Period = c.Plan.MaxPeriod / []int64{1, 2 - c.Plan.MaxPeriod%2}[random.IntN(2)]
			q.To = from + 1 + random.Int64N(q.Period)
		}
		if random.IntN(2) == 0 {
			q.Replacing = new(int64(1))
			final.Delete(1)
		}
		before := p.All()
		available, err := p.Available(q)
		require.NoError(t, err)
		require.Equal(t, before, p.All())
		for at := q.From; at < q.To; at++ {
			want := both(most)
			if !q.Enough.IsZero() {
				want = q.Enough
			}
			for u := at % max(q.Period, 1); u < 100; u += max(q.Period, 1) {
				total, own := final.Load("", u), final.Load("a", u)
				if q.Period > 0 || u == at {
					want = want.Min(p.Capacity().Sub(resource.Vector{Memory: total[0], Vcores: total[1]}))
					want = want.Min(p.Config().Policy.UserLimit(p.Capacity()).Sub(resource.Vector{Memory: own[0], Vcores: own[1]}))
				}
			}
			require.Equal(t, want, available.At(at), "at %d for %+v in %+v", at, q, c)
		}
		checkListing(t, p, q.From, q.To-1)
	}
}

func checkListing(t *testing.T, p *plan.Plan, first, last int64) {
	t.Helper()
	var spanning, holders []int64
	for _, r := range p.All() {
		spans := r.Start <= last && r.End > first
		for shift := -120 * r.Period; shift < 120*r.Period; shift += r.Period {
			spans = spans || r.Start+shift <= last && r.End+shift > first
		}
		if spans && r.User == "a" {
			spanning = append(spanning, r.ID)
		}
		if !p.HeldAt(r.ID, first).IsZero() {
			holders = append(holders, r.ID)
		}
	}
	listed, err := p.List("a", first, last)
	require.NoError(t, err)
	require.Equal(t, spanning, ids(listed))
	require.Equal(t, holders, p.Holders(first))
}
