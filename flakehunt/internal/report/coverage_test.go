package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

// hunted is a clean hunt of one package, in which one test passed each of its runs.
func hunted(runs int, adjust func(*report.Report)) *report.Report {
	r := &report.Report{
		Count: 100, MinRuns: 10, Vary: []string{"map", "race"}, DelayMicros: 10_000,
		Packages: []report.Package{{Package: "p", Status: report.OK, Runs: runs, Varied: map[string]int{"map": runs, "race": runs / 10}}},
		Tests:    []report.Test{{Package: "p", Test: "TestA", Passed: runs}},
	}
	adjust(r)
	r.Derive()
	return r
}

func TestCoverageDecidesTheStatus(t *testing.T) {
	found := func(r *report.Report) { r.Findings = []report.Finding{{Package: "p"}} }
	for name, row := range map[string]struct {
		report *report.Report
		want   cli.Status
		reason string
	}{
		"enough runs":               {hunted(10, func(*report.Report) {}), cli.Clean, ""},
		"too few runs":              {hunted(9, func(*report.Report) {}), cli.Trouble, "p: had 9 runs, and a verdict needs 10 (-min-runs)"},
		"a finding":                 {hunted(10, found), cli.Findings, ""},
		"a finding in too few runs": {hunted(9, found), cli.Trouble, "had 9 runs"},
		"all of a small -count":     {hunted(3, func(r *report.Report) { r.Count = 3 }), cli.Clean, ""},
		"a budget without a count":  {hunted(3, func(r *report.Report) { r.Count = 0 }), cli.Trouble, "had 3 runs"},
		"a shard's part":            {hunted(3, func(r *report.Report) { r.Shard = cli.Shard{Index: 1, Of: 4} }), cli.Clean, ""},
		"less than a shard's part":  {hunted(2, func(r *report.Report) { r.Shard = cli.Shard{Index: 1, Of: 4} }), cli.Trouble, "needs 3"},
		"-failfast":                 {hunted(1, func(r *report.Report) { found(r); r.Stopped = true }), cli.Findings, ""},
		"a named source in no run": {
			hunted(10, func(r *report.Report) { r.Required, r.Packages[0].Varied["race"] = []string{"race"}, 0 }), cli.Trouble, "not varied: race",
		},
		"another source in no run": {hunted(10, func(r *report.Report) { r.Packages[0].Varied["race"] = 0 }), cli.Clean, ""},
		"a test that may be hung": {
			hunted(10, func(r *report.Report) {
				found(r)
				r.Packages[0].Unfinished = []report.Unfinished{{Test: "TestB", Why: "may be hung"}}
			}),
			cli.Trouble, "p TestB: may be hung",
		},
	} {
		status, err := row.report.Status()
		assert.Equal(t, row.want, status, name)
		if row.reason == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, row.reason, name)
		}
	}
}

func TestAPackageWithTooFewRunsHasNoStableTest(t *testing.T) {
	r := hunted(1, func(*report.Report) {})
	assert.Equal(t, report.Unknown, r.Tests[0].Verdict)
	assert.Equal(t, report.NotRun, r.Packages[0].Status)
	assert.Empty(t, r.Coverage.Summary)
}

func TestTheSummarySaysWhatItRulesOut(t *testing.T) {
	assert.Equal(t, "1 test passed all 100 runs, which rules out a flake that strikes 3% of such runs or more; timing margins above 10ms (-delay) were not tried",
		hunted(100, func(*report.Report) {}).Coverage.Summary)
	assert.Equal(t, "1 test passed all 2 runs, which is too few to rule out a flake; timing margins were not tried",
		hunted(2, func(r *report.Report) { r.Count, r.DelayMicros = 2, 0 }).Coverage.Summary)
}

func TestWordingLeavesOutValues(t *testing.T) {
	for _, row := range []struct {
		a, b string
		same bool
	}{
		{`got "a", want "b"`, `got "c d", want "b"`, true},
		{"got alpha, want beta", "got gamma, want beta", true},
		{"dial 127.0.0.1:4012: EOF", "dial 127.0.0.1:5: EOF", true},
		{"keys b c a", "keys c a b", true},
		{"lookup: timed out", "lookup: permission denied", false},
	} {
		assert.Equal(t, row.same, report.DifferentlyWorded([]string{row.a, row.b}) == nil, "%q and %q", row.a, row.b)
	}
	assert.Empty(t, report.DistinctWording(`Error: Not equal: expected: 1 actual: 2`))
}
