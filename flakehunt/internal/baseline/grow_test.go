package baseline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/baseline"
	"github.com/snag/snag/flakehunt/internal/report"
)

// hunt has 100 runs of TestA and TestB on a day of March, in which the given tests failed so many times.
func hunt(day int, failures map[string]int) *report.Report {
	r := &report.Report{Began: time.Date(2027, 3, day, 12, 0, 0, 0, time.UTC)}
	for _, test := range []string{"TestA", "TestB"} {
		r.Tests = append(r.Tests, report.Test{Package: "p", Test: test, Failed: failures[test], Passed: 100 - failures[test]})
		if failures[test] > 0 {
			r.Findings = append(r.Findings, report.Finding{ID: test, Package: "p", Test: test, Failed: failures[test], Runs: 100})
		}
	}
	r.Derive()
	return r
}

func TestABaselineKeepsEachFindingsDaysAndRate(t *testing.T) {
	var grown *report.Report
	for _, later := range []*report.Report{hunt(1, map[string]int{"TestA": 2}), hunt(2, map[string]int{"TestB": 1}), hunt(3, map[string]int{"TestA": 3})} {
		var err error
		grown, err = baseline.Grow(grown, later, time.Time{})
		require.NoError(t, err)
	}
	histories := map[string]report.History{}
	for _, f := range grown.Findings {
		histories[f.Test] = f.History
	}
	require.Equal(t, map[string]report.History{
		"TestA": {FirstSeen: "2027-03-01", LastSeen: "2027-03-03", Failed: 5, Runs: 300},
		"TestB": {FirstSeen: "2027-03-02", LastSeen: "2027-03-02", Failed: 1, Runs: 200},
	}, histories, "100 runs in each hunt since the first failure")

	_, err := baseline.Grow(grown, hunt(2, map[string]int{"TestB": 1}), time.Time{})
	require.ErrorIs(t, err, baseline.ErrJoined)
}

func TestATestThatNowAlwaysFailsInRecordedWaysIsNew(t *testing.T) {
	twoWays := func(first, second int) *report.Report {
		r := &report.Report{Tests: []report.Test{{Package: "p", Test: "TestA", Failed: first + second, Passed: 20 - first - second}}}
		for id, failed := range map[string]int{"first": first, "second": second} {
			r.Findings = append(r.Findings, report.Finding{ID: id, Package: "p", Test: "TestA", Failed: failed, Runs: 20})
		}
		r.Derive()
		return r
	}
	for known, r := range map[bool]*report.Report{true: twoWays(3, 4), false: twoWays(2, 18)} {
		baseline.Of(twoWays(2, 2)).Mark(r)
		require.Equal(t, known, r.Findings[0].Known, "with %d passes", r.Tests[0].Passed)
	}
}
