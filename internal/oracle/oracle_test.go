package oracle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/snag/snag/internal/oracle"
	"github.com/snag/snag/internal/plantest"
)

func TestLapsAddInBothDirections(t *testing.T) {
	r := oracle.Reservation{Period: 2, Intervals: []oracle.Interval{{From: 1, To: 4, Amount: oracle.Amount{2, 1}}}}
	for at, want := range map[int64]oracle.Amount{-2: {2, 1}, -1: {4, 2}, 0: {2, 1}, 101: {4, 2}} {
		assert.Equal(t, want, r.At(at), "at %d", at)
	}
}

func TestAgreesWithTheRecordedOracle(t *testing.T) {
	for _, c := range plantest.Minimal(t) {
		answered, _ := c.Answered()
		assert.Equal(t, c.Steps, answered.Steps, c.Name)
	}
}

func TestEachLimitIsMetExactlyAndPassedByOne(t *testing.T) {
	holding := func(id int64, user string, from, to, amount int64) oracle.Reservation {
		return oracle.Reservation{ID: id, User: user, Intervals: []oracle.Interval{{From: from, To: to, Amount: oracle.Amount{amount, 1}}}}
	}
	// A user may hold 6 of the 8 at once, and an area of 8 in any window of 4 ms.
	p := oracle.Plan{Capacity: oracle.Amount{8, 8}, MaxPeriod: 4, Window: 4, Instantaneous: 750_000, Average: 250_000}
	assert.Equal(t, oracle.Instantaneous, p.Add(holding(1, "a", 0, 1, 7)))
	assert.Equal(t, oracle.Accepted, p.Add(holding(1, "a", 0, 1, 6)))
	assert.Equal(t, oracle.Invalid, p.Add(holding(1, "b", 0, 1, 1)), "the id is in use")
	assert.Equal(t, oracle.Capacity, p.Add(holding(2, "b", 0, 1, 3)))
	assert.Equal(t, oracle.Accepted, p.Add(holding(2, "b", 0, 1, 2)))
	assert.Equal(t, oracle.Average, p.Add(holding(3, "a", 3, 4, 3)), "the window from 0 would hold 6 + 3")
	assert.Equal(t, oracle.Accepted, p.Add(holding(3, "a", 4, 5, 3)), "no window holds both")
}
