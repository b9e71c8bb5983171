package external

import (
	"context"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/junit"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func newHunt(count int, command ...string) *Hunt {
	return &Hunt{Command: command, Results: []string{"out/*.xml"}, Only: regexp.MustCompile(""), Count: count, Parallel: 1,
		Seed: "1", Date: noon, Vary: Sources(), Progress: cli.NewProgress(io.Discard, "runs", 0)}
}

// simulate hunts a runner with one stable test and one that fails as told, on a machine whose clock shows now.
func simulate(t *testing.T, now time.Time, fails func(clock time.Time, zone string) bool) report.Finding {
	t.Helper()
	r, err := newHunt(30, "mvn", "test").run(t.Context(), func(_ context.Context, c vary.Conditions, _ int) (*run, error) {
		one := &run{with: c, began: now, results: []junit.Result{
			{Class: "T", Name: "stable", Outcome: junit.Passed}, {Class: "T", Name: "flaky", Outcome: junit.Passed}}}
		if c.Clock.IsZero() {
			c.Clock = now
		}
		if fails(c.Clock, c.Zone) {
			one.results[1].Outcome, one.symptom = junit.Failed, report.Exit
		}
		return one, nil
	})
	require.NoError(t, err)
	require.Len(t, r.Findings, 1)
	require.Equal(t, report.Test{Package: "T", Test: "stable", Passed: 30, Verdict: report.Stable}, r.Tests[1])
	return r.Findings[0]
}

func TestNamesTheTimeOfDay(t *testing.T) {
	for _, now := range []time.Time{noon, noon.Add(11*time.Hour + time.Minute)} {
		f := simulate(t, now, func(clock time.Time, _ string) bool { return clock.Hour() == 23 })
		require.Equal(t, report.Clock, f.Cause, "hunting at %s", now)
		require.Equal(t, "fails from 23:00 until 00:00 UTC, to within 5 minutes", f.Detail)
		require.Regexp(t, `^flakehunt exec -count=1 -with clock=\S+T23:\S+Z -run \S+flaky\S+ -results \S+ -- mvn test$`, f.Replay.Command)
	}
}

func TestADateIsNotCalledATimeOfDay(t *testing.T) {
	f := simulate(t, noon, func(clock time.Time, _ string) bool { return clock.Year() > 2026 })
	require.Equal(t, report.Clock, f.Cause)
	require.Contains(t, f.Detail, "fails when started at 2027-")
}

func TestNamesTheZone(t *testing.T) {
	f := simulate(t, noon, func(_ time.Time, zone string) bool { return zone == "Asia/Kathmandu" })
	require.Equal(t, report.Timezone, f.Cause)
	require.Contains(t, f.Replay.Command, "-with tz=Asia/Kathmandu -run")

	f = simulate(t, noon, func(_ time.Time, zone string) bool { return zone == "" })
	require.Equal(t, "timezone: fails in this machine's zone", string(f.Cause)+": "+f.Detail)
}

func TestChanceIsGivenNoCause(t *testing.T) {
	for seed := range uint64(10) {
		coin := rand.New(rand.NewPCG(seed, 0))
		f := simulate(t, noon, func(time.Time, string) bool { return coin.IntN(2) == 0 })
		require.Equal(t, report.UnknownCause, f.Cause, "seed %d", seed)
		require.Contains(t, f.Replay.Command, "-failfast -with '' ")
	}
}

func TestWhatLibfaketimeBreaksIsANote(t *testing.T) {
	r, err := newHunt(10, "pytest").run(t.Context(), func(_ context.Context, c vary.Conditions, _ int) (*run, error) {
		one := &run{with: c, began: noon, results: []junit.Result{{Class: "T", Name: "sleeps", Outcome: junit.Passed}}}
		if !c.Clock.IsZero() {
			one.results[0].Outcome, one.symptom = junit.Failed, report.Exit
		}
		return one, nil
	})
	require.NoError(t, err)
	require.Empty(t, r.Findings)
	require.Equal(t, report.Test{Package: "T", Test: "sleeps", Passed: 4, Induced: 6, Verdict: report.Stable}, r.Tests[0], "6 of the first 10 runs have a clock")
	require.Contains(t, r.Notes[0].Text, "even at the real time")
}

func TestLocate(t *testing.T) {
	home, err := os.Getwd()
	require.NoError(t, err)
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
