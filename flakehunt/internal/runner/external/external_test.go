package external

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func TestLocate(t *testing.T) {
	home, err := os.Getwd()
	require.NoError(t, err)
	locate := func(class, output string) (string, report.Excerpt) {
		s, err := New(Options{})
		require.NoError(t, err)
		line := locate(s.tree, class, output)
		return s.tree.At(line), s.tree.Excerpt(line)
	}
	t.Chdir(home + "/testdata/maven")
	at, source := locate("example.DeliveryTest", "at org.junit.Assert.fail(Assert.java:89)\n\tat app//example.DeliveryTest.arrivesTheSameDay(DeliveryTest.java:14)")
	require.Equal(t, "src/test/java/example/DeliveryTest.java:14", at)
	require.Contains(t, report.Finding{At: at, Excerpt: source}.Line(), "assertEquals(")

	t.Chdir(home + "/testdata/pytest")
	at, _ = locate("test_raffle", "test_raffle.py:10: in test\n../lib/random.py:3: ValueError")
	require.Equal(t, "test_raffle.py:10", at)
	at, _ = locate("test_raffle", "test_raffle.py:999: AssertionError")
	require.Empty(t, at)
}

func TestATestKeepsItsClassAndName(t *testing.T) {
	s := &Suite{Options: Options{Command: []string{"mvn", "test"}, Results: []string{"out/*.xml"}}}
	id := testID("a b.C", "reads[x/y z]")
	require.NotContains(t, id, "/", "a slash would make it a subtest")
	class, name := s.Identify(id)
	require.Equal(t, [2]string{"a b.C", "reads[x/y z]"}, [2]string{class, name})

	require.Equal(t, `flakehunt exec -count=1 -with tz=UTC -run '^T\.a$' -results 'out/*.xml' -- mvn test`,
		s.ReplayCommand(runner.Replay{Conditions: vary.Conditions{Zone: "UTC"}, Test: testID("T", "a"), Chance: 1}))
	require.Contains(t, s.ReplayCommand(runner.Replay{Test: testID("T", "a"), Chance: 0.5}), "-count=7 -failfast -with '' ", "0.5^7 is below 1%")
}

func TestACancelledRunMayBeHungIfOthersWereFarQuicker(t *testing.T) {
	var s Suite
	stalled := func(took time.Duration) bool {
		return errors.As(s.cutShort(context.DeadlineExceeded, took), new(*runner.Stalled))
	}
	require.False(t, stalled(time.Hour), "there is no other run to judge by")
	s.longest.Store(int64(time.Minute))
	require.False(t, stalled(2*time.Minute))
	require.True(t, stalled(6*time.Minute))
}
