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
