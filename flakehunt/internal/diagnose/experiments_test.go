package diagnose

import (
	"slices"
	"testing"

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

func TestFisher(t *testing.T) {
	require.InDelta(t, 1.0/252, fisher(5, 5, 0, 5), 1e-9, "one of the 252 ways to pick 5 failures from 10 runs")
	require.InDelta(t, 1, fisher(0, 5, 3, 5), 1e-9, "no failures is never more than its share")
}
