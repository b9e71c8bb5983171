package tally_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// add counts a run of TestA and TestB in which all pass but the failures' tests.
func add(t *tally.Tally, c vary.Conditions, failures ...failure.Failure) {
	result := &runner.Result{Outcomes: map[string]runner.Outcome{"TestA": runner.Passed, "TestB": runner.Passed}}
	for _, f := range failures {
		result.Outcomes[f.Test], result.Failures = runner.Failed, append(result.Failures, runner.Failure{Failure: f})
	}
	t.Add(tally.Run{Index: len(t.Runs), Conditions: c, Plain: c.Plain()}, nil, result)
}

func TestDiscountedFailuresCountAsNeither(t *testing.T) {
	counts, failed := tally.New(), failure.Failure{Test: "TestA", Key: "k"}
	add(counts, vary.Conditions{})
	add(counts, vary.Conditions{}, failed)
	add(counts, vary.Conditions{CPU: 1}, failed)
	require.Equal(t, 1, counts.Suspects[0].Discount(func(o tally.Occurrence) bool { return o.Run.Conditions.CPU == 1 }))

	require.Equal(t, report.Test{Test: "TestA", Passed: 1, Failed: 1, Induced: 1}, counts.Tests()[0])
	f := counts.Finding(counts.Suspects[0], "p", "TestA")
	require.Equal(t, [4]int{1, 2, 1, 2}, [4]int{f.Failed, f.Runs, f.PlainFailed, f.PlainRuns}, "1 of the 2 runs that count, both plain")
}

func TestSubtestsNamedAfterValuesCountAsTheirParent(t *testing.T) {
	counts := tally.New()
	for _, name := range []string{"TestA/at_1", "TestA/at_2", "TestA/at_3/deeper"} {
		add(counts, vary.Conditions{}, failure.Failure{Test: name, Key: "k"})
	}
	add(counts, vary.Conditions{})
	counts.Reassign()
	require.Len(t, counts.Suspects, 1)
	require.Equal(t, []report.Test{{Test: "TestA", Passed: 1, Failed: 3}, {Test: "TestB", Passed: 4}}, counts.Tests())
}

func TestOnlyWhatFollowsAnInducedFailureInItsProcessIsAfterIt(t *testing.T) {
	counts := tally.New()
	in := func(test string, process int) runner.Failure {
		return runner.Failure{Failure: failure.Failure{Test: test}, Process: process}
	}
	counts.Add(tally.Run{}, nil, &runner.Result{Failures: []runner.Failure{in("TestBefore", 0), in("TestInduced", 0), in("TestAfter", 0), in("TestElsewhere", 1)}})
	counts.Suspects[1].Discount(func(tally.Occurrence) bool { return true })
	earlier := counts.EarlierInduced()
	require.Empty(t, earlier(counts.Suspects[0].Samples[0].Occurrence))
	require.Equal(t, []string{"TestInduced"}, earlier(counts.Suspects[2].Samples[0].Occurrence))
	require.Empty(t, earlier(counts.Suspects[3].Samples[0].Occurrence))
}

func TestAFailureThatStillCountsKeepsASample(t *testing.T) {
	counts := tally.New()
	for seed := range uint64(5) {
		add(counts, vary.Conditions{Rand: seed + 1}, failure.Failure{Test: "TestA", Key: "k"})
	}
	s := counts.Suspects[0]
	require.Equal(t, 4, s.Discount(func(o tally.Occurrence) bool { return o.Run.Index < 4 }))
	require.Len(t, s.Samples, 1)
	require.Equal(t, "rand=5", s.Samples[0].Conditions.String())
}

func TestAGuessGoesToTheProvenCulprit(t *testing.T) {
	counts := tally.New()
	add(counts, vary.Conditions{}, failure.Failure{Test: "TestB", Key: "panic work", Symptom: report.Panic, Guessed: true})
	add(counts, vary.Conditions{Rand: 1}, failure.Failure{Test: "TestA", Key: "panic work", Symptom: report.Panic})
	counts.Reassign()
	require.Len(t, counts.Suspects, 1)
	require.Equal(t, []report.Test{
		{Test: "TestA", Failed: 2}, {Test: "TestB", Passed: 1, Interrupted: 1},
	}, counts.Tests())
}
