package summary_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/summary"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func TestEachFlakyTestGetsOneHeadingAndEachCauseOneExplanation(t *testing.T) {
	shared := report.Finding{Package: "p", Cause: vary.Map.Cause, At: "a.go:3", Failed: 9, Runs: 100, PlainRuns: 20}
	a, b := shared, shared
	a.ID, a.Test, b.ID, b.Test = "1", "TestA", "2", "TestB"
	r := &report.Report{
		Findings: []report.Finding{a, b, {ID: "3", Package: "p", Test: "TestC", Says: "\x1b[2J"}, {ID: "4", Package: "p", Test: "TestC"}},
		Tests:    []report.Test{{Test: "TestD", Passed: 100}, {Test: "TestE", Passed: 10}, {Test: "TestF", Skipped: 100}},
	}
	r.Derive()
	var out strings.Builder
	summary.Write(&out, r)
	require.Equal(t, 3, strings.Count(out.String(), "FLAKY"), out.String())
	require.Equal(t, 1, strings.Count(out.String(), "a.go:3"), out.String())
	for _, want := range []string{
		"9 of 100 runs (plain runs: 0 of 20)", `\x1b[2J`, "1 test always skipped: TestF",
		"2 tests passed all their runs (10 to 100 each), which for those with 100 rules out a flake that strikes 3%",
	} {
		require.Contains(t, out.String(), want)
	}
}
