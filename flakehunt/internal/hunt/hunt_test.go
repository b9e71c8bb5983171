package hunt

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/snag/snag/flakehunt/internal/tally"
)

func TestAPackageLeavesTimeOnlyForThoseStillWaiting(t *testing.T) {
	for waiting, want := range map[int]time.Duration{0: time.Minute, 1: 30 * time.Second, 3: 30 * time.Second, 4: 20 * time.Second} {
		assert.Equal(t, want, partOf(time.Minute, waiting, 3), "of a minute, with %d packages waiting to run three at a time", waiting)
	}
}

func TestADiagnosisLeavesTimeForThoseAfterIt(t *testing.T) {
	for turns, want := range map[int]time.Duration{1: time.Minute, 2: 36 * time.Second, 12: 15 * time.Second, 100: leastTimeLimit} {
		assert.Equal(t, want, shareOfTime(time.Minute, turns), "of a minute, for the first of %d diagnoses", turns)
	}
}

func TestTheEstimateRespectsTheBudget(t *testing.T) {
	for want, planned := range map[string]int{"5 runs will take about 10s": 5, "-budget leaves it 20s, for about 11 runs": 100} {
		text, _ := describeEstimate(2*time.Second, planned, 20*time.Second, true)
		assert.Equal(t, want, text)
	}
}

func TestAResumedPackageGetsEachMissingRunOnce(t *testing.T) {
	q := &packageHunt{hunt: &hunter{options: Options{Count: 6}}, tally: tally.New()}
	q.tally.Runs = []*tally.Run{{Index: 0}, {Index: 3}, {Index: 1}}
	queue := q.newQueue(t.Context(), 6)
	defer queue.close()
	var got []int
	for i, more := queue.next(); more; i, more = queue.next() {
		got = append(got, i)
	}
	assert.Equal(t, []int{2, 4, 5}, got, "of six runs, 0, 1 and 3 were counted")
}
