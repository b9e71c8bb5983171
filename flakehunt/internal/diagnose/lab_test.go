package diagnose

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestMinimalTakesLogarithmicallyManyTries(t *testing.T) {
	items := make([]int, 1024)
	for i := range items {
		items[i] = i
	}
	for _, culprits := range [][]int{{0}, {1023}, {5, 900}, {1, 2, 700}} {
		tries := 0
		got := minimal(items, func(some []int) bool {
			tries++
			return !slices.ContainsFunc(culprits, func(c int) bool { return !slices.Contains(some, c) })
		})
		require.Equal(t, culprits, got)
		require.LessOrEqual(t, tries, 2*10*len(culprits), "two tries for each of 10 halvings, for each culprit")
	}
}

func TestWindowsInWords(t *testing.T) {
	from := time.Date(2026, 3, 1, 23, 0, 0, 0, time.UTC)
	hour := window{from, from.Add(time.Hour - time.Second)}
	require.Equal(t, "fails from 23:00:00 to 23:59:59 UTC, every day", hour.describe(recurrence{day, "every day", time.TimeOnly}))
	require.Equal(t, from.Add(30*time.Minute), hour.inside(from))
	require.Equal(t, "fails from 2026-03-01 23:00:00 UTC on", window{from: from}.describe(recurrence{}))
}

func TestFisher(t *testing.T) {
	require.InDelta(t, 1.0/252, fisher(5, 5, 0, 5), 1e-9, "one of the 252 ways to pick 5 failures from 10 runs")
	require.InDelta(t, 1, fisher(0, 5, 3, 5), 1e-9, "no failures is never more than its share")
}
