package report_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

func TestRates(t *testing.T) {
	low, high := report.Interval(3, 100)
	require.InDelta(t, 0.00623, low, 1e-5, "Clopper–Pearson for 3 of 100")
	require.InDelta(t, 0.08518, high, 1e-5, "Clopper–Pearson for 3 of 100")
	for passes, want := range map[int]string{1: "95%", 10: "26%", 100: "3%", 1000: "0.3%"} {
		require.Equal(t, want, report.Ceiling(passes), "1 − 0.05^(1/%d), rounded up", passes)
	}
}

func TestOnlyRealPassesAreClean(t *testing.T) {
	passed, finding := []report.Test{{Passed: 1}}, []report.Finding{{}}
	for name, row := range map[string]struct {
		report report.Report
		want   cli.Status
	}{
		"passed":       {report.Report{Tests: passed}, cli.Clean},
		"known":        {report.Report{Tests: passed, Findings: []report.Finding{{Known: true}}}, cli.Clean},
		"found":        {report.Report{Tests: passed, Findings: finding}, cli.Findings},
		"nothing":      {report.Report{}, cli.Trouble},
		"all skipped":  {report.Report{Tests: []report.Test{{Skipped: 9}}}, cli.Trouble},
		"one not run":  {report.Report{Tests: passed, Packages: []report.Package{{Status: report.NotRun}}}, cli.Trouble},
		"build failed": {report.Report{Findings: finding, Packages: []report.Package{{Status: report.BuildFailed}}}, cli.Trouble},
		"interrupted":  {report.Report{Findings: finding, Interrupted: true}, cli.Interrupted},
	} {
		got, err := row.report.Status()
		require.Equal(t, row.want, got, name)
		require.Equal(t, row.want == cli.Trouble, err != nil, "%s: trouble comes with its reason", name)
	}
}
