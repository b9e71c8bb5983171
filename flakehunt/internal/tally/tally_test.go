package tally_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// add counts a run of TestA and TestB in which all pass but the failures' tests.
func add(t *tally.Tally, c vary.Conditions, failures ...failure.Failure) {
	result := &gotest.Result{Outcomes: map[string]gotest.Outcome{"TestA": gotest.Passed, "TestB": gotest.Passed}}
	for _, f := range failures {
		result.Outcomes[f.Test], result.Failures = gotest.Failed, append(result.Failures, gotest.Failure{Failure: f})
	}
	t.Add(tally.Run{Index: len(t.Runs), Conditions: c, Plain: c.Plain()}, nil, result)
}

func TestAcquittedFailuresCountAsNeither(t *testing.T) {
	counts, failed := tally.New(), failure.Failure{Test: "TestA", Key: "k"}
	add(counts, vary.Conditions{})
	add(counts, vary.Conditions{}, failed)
	add(counts, vary.Conditions{CPU: 1}, failed)
	require.True(t, counts.Acquit(counts.Suspects[0], func(r tally.Run) bool { return r.Conditions.CPU == 1 }))

	require.Equal(t, report.Test{Package: "p", Test: "TestA", Passed: 1, Failed: 1, Induced: 1}, counts.Tests("p")[0])
	f := counts.Finding("p", counts.Suspects[0])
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
	require.Equal(t, []report.Test{{Package: "p", Test: "TestA", Passed: 1, Failed: 3}, {Package: "p", Test: "TestB", Passed: 4}}, counts.Tests("p"))
}

func TestOnlyRowsOfOneTableShareADiagnosis(t *testing.T) {
	counts := tally.New()
	row := func(test string, line int) failure.Failure {
		return failure.Failure{Test: test, Key: "k", At: srcfile.Line{File: "a_test.go", Number: line}}
	}
	add(counts, vary.Conditions{}, row("TestA/x", 1), row("TestA/y", 1), row("TestA/z", 2), row("TestB", 1))
	first := counts.Suspects[0]
	require.True(t, first.FailsWith(counts.Suspects[1]))
	require.False(t, first.FailsWith(counts.Suspects[2]), "it fails on another line")
	require.False(t, first.FailsWith(counts.Suspects[3]), "it is another test")
}

func TestAGuessGoesToTheProvenCulprit(t *testing.T) {
	counts := tally.New()
	add(counts, vary.Conditions{}, failure.Failure{Test: "TestB", Key: "panic work", Symptom: report.Panic, Guessed: true})
	add(counts, vary.Conditions{Rand: 1}, failure.Failure{Test: "TestA", Key: "panic work", Symptom: report.Panic})
	counts.Reassign()
	require.Len(t, counts.Suspects, 1)
	require.Equal(t, []report.Test{
		{Package: "p", Test: "TestA", Failed: 2}, {Package: "p", Test: "TestB", Passed: 1, Interrupted: 1},
	}, counts.Tests("p"))
}
