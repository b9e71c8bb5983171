package hunt

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/snag/snag/flakehunt/internal/runner"
)

func firstRunOf(wall time.Duration, durations map[string]time.Duration) *runner.Result {
	return &runner.Result{Wall: wall, Durations: durations, Order: slices.Sorted(maps.Keys(durations))}
}

func TestASlowTestLeavesTheQuickOnesTheirRuns(t *testing.T) {
	first := firstRunOf(5*time.Second, map[string]time.Duration{"TestQuick": 10 * time.Millisecond, "TestSlow": 4990 * time.Millisecond})
	slow := findSlowTests(first, 100, 10, 101*time.Second)
	assert.InDelta(t, 0.2, slow["TestSlow"], 0.001, "TestQuick's 100 runs take 1 s, and the other 100 s are 20 runs of TestSlow")
	assert.NotContains(t, slow, "TestQuick")

	slots := map[int]bool{}
	for i := range 100 {
		if slow.leftOutOf(i) == nil {
			slots[i%10] = true
		}
	}
	assert.GreaterOrEqual(t, len(slots), 8, "slots of the rotation that its 20 runs fall in")
}

func TestNoTestIsLeftOutWithoutGain(t *testing.T) {
	both := map[string]time.Duration{"TestA": time.Second, "TestB": time.Second}
	assert.Empty(t, findSlowTests(firstRunOf(2*time.Second, both), 100, 10, 200*time.Second), "all runs fit")
	assert.Empty(t, findSlowTests(firstRunOf(2*time.Second, both), 100, 10, 20*time.Second), "both are equally slow")
}
