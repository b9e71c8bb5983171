package render_test

import (
	"fmt"
	"html"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/junit"
	"github.com/snag/snag/flakehunt/internal/render"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// sample has a test that fails in the last hour of the day, among so many stable ones.
func sample(stable int) *report.Report {
	p := report.Package{Package: "example.com/plan", Status: report.OK, Runs: 30}
	for i := range p.Runs {
		p.Conditions = append(p.Conditions, report.Run{Index: i})
		if i < 24 {
			p.Conditions[i].With = fmt.Sprintf("clock=2026-03-01T%02d:30:00Z", i)
		}
	}
	r := &report.Report{Seed: "s", Count: 30, Packages: []report.Package{p},
		Tests: []report.Test{{Package: p.Package, Test: "TestQuota", Passed: 29, Failed: 1}},
		Findings: []report.Finding{{
			ID: "3fa9c1d2", Package: p.Package, Test: "TestQuota", Symptom: report.Failure,
			Failed: 1, Runs: 30, PlainRuns: 6, FailedRuns: []int{23}, Cause: vary.Clock.Cause, Detail: "fails from 23:00",
			At: "plan/quota_test.go:41", Module: "sched", Excerpt: report.Excerpt{FirstLine: 40, Lines: []string{"before", "time.Now()"}},
			Says: "100% wrong", Outputs: []report.Output{{Text: "the output", Count: 1}},
			Replay: report.Replay{Command: "flakehunt replay -run '^TestQuota$' ./plan", Reproduced: 10, Tried: 10},
		}}}
	for i := range stable {
		r.Tests = append(r.Tests, report.Test{Package: p.Package, Test: fmt.Sprintf("TestStable/%05d", i), Passed: 30})
	}
	r.Derive()
	return r
}

const nasty = "</pre></td><script>alert(1)</script><img src=x onerror=alert(1)>]]>\x00\x1b[2J\xff\r\n\n::error::forged\n```\n# [a](b)"

// nastyReport has that text in every place that a test can fill.
func nastyReport() *report.Report {
	f := report.Finding{ID: "1", Package: nasty, Test: nasty, Spec: nasty, Failed: 1, Runs: 2, Detail: nasty, At: nasty + ":1",
		Excerpt: report.Excerpt{FirstLine: 1, Lines: []string{nasty}}, Related: []report.Place{{At: nasty, Role: nasty}},
		Partners: []string{nasty}, FailsAt: nasty, Says: nasty, Outputs: []report.Output{{Text: nasty}},
		Replay: report.Replay{Command: nasty, Tried: 1, Control: nasty}, Next: report.Next{Text: nasty, Command: nasty}, Changed: nasty}
	r := &report.Report{Seed: nasty, Findings: []report.Finding{f, f}, Gone: []report.Finding{f},
		Packages: []report.Package{{Package: nasty, Unfinished: []report.Unfinished{{Test: nasty, Why: nasty}}}, {Package: "broken", Status: report.BuildFailed, Output: nasty}},
		Tests:    []report.Test{{Package: nasty, Test: nasty, Passed: 1, Failed: 1}},
		Notes:    []report.Note{{Package: nasty, Test: nasty, Text: nasty}}}
	r.Derive()
	return r
}

func draw(t *testing.T, write func(io.Writer, *report.Report) error, r *report.Report) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out, r))
	return out.String()
}

func annotate(w io.Writer, r *report.Report) error {
	render.Annotations(w, r, "go")
	return nil
}

func TestPageExplainsTheFinding(t *testing.T) {
	page := html.UnescapeString(draw(t, render.HTML, sample(2)))
	for _, want := range []string{
		"<title>flakehunt: 1 finding</title>", "<b>clock</b>: fails from 23:00", `class="blamed" data-line="41">time.Now()`,
		"<b>1 of 30 runs</b>, 3.33% (95% interval 0.0844% to 17.2%); plain runs: 0 of 6",
		">1 of 24<", ">0 of 6<", `class="failed" d="M1410 0v.85"`, // 23:30 is minute 1410
		"the output", "flakehunt replay -run '^TestQuota$' ./plan", "2 tests passed all 30 runs, which rules out",
	} {
		require.Contains(t, page, want)
	}
}

func TestAnnotationIsAtTheLineInTheRepository(t *testing.T) {
	r := sample(0)
	line := draw(t, annotate, r)
	require.True(t, strings.HasPrefix(line, "::error file=go/sched/plan/quota_test.go,line=41,title=TestQuota is flaky (example.com/plan)::"), line)
	require.Contains(t, line, "%0Asays    100%25 wrong%0A")
	r.Findings[0].Known = true
	require.True(t, strings.HasPrefix(draw(t, annotate, r), "::warning "))
}

func failedCases(t *testing.T, r *report.Report) (names []string) {
	t.Helper()
	results, err := junit.Read(strings.NewReader(draw(t, render.JUnit, r)))
	require.NoError(t, err)
	require.NotEmpty(t, results)
	for _, result := range results {
		if result.Outcome == junit.Failed {
			names = append(names, result.Name)
		}
	}
	return names
}

func TestJUnitFailsWhenTheHuntDoes(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*report.Report)
		want   []string
	}{
		"finding":      {func(*report.Report) {}, []string{"TestQuota"}},
		"known":        {func(r *report.Report) { r.Findings[0].Known = true }, nil},
		"no test":      {func(r *report.Report) { r.Findings[0].Test = "" }, []string{"(package)"}},
		"interrupted":  {func(r *report.Report) { r.Findings, r.Interrupted = nil, true }, []string{"(hunt)"}},
		"nothing ran":  {func(r *report.Report) { r.Findings, r.Tests = nil, nil }, []string{"(hunt)"}},
		"too few runs": {func(r *report.Report) { r.Findings, r.MinRuns, r.Packages[0].Runs = nil, 10, 3 }, []string{"(not tested)", "(hunt)"}},
		"build":        {func(r *report.Report) { r.Findings, r.Packages[0].Status = nil, report.BuildFailed }, []string{"(build)", "(hunt)"}},
	} {
		r := sample(1)
		c.change(r)
		r.Derive()
		require.Equal(t, c.want, failedCases(t, r), name)
	}
}

func TestEveryFormatShowsWhatWasNotTested(t *testing.T) {
	r := sample(1)
	r.Findings, r.MinRuns, r.Vary = nil, 10, []string{"clock", "map"}
	r.Packages[0].Varied, r.Packages[0].Lost = map[string]int{"clock": 24}, []report.Loss{{Source: "map", Why: "no overlay"}}
	r.Packages = append(r.Packages, report.Package{Package: "example.com/slow", Status: report.OK, Runs: 1})
	r.Notes = []report.Note{{Text: "an old toolchain"}}
	r.Derive()
	for _, write := range []func(io.Writer, *report.Report) error{render.HTML, render.JUnit, render.JobSummary} {
		doc := draw(t, write, r)
		for _, want := range []string{
			"not tested", "had 1 run, and a verdict needs 10", "not tried", "not varied: map (no overlay)",
			"each source: clock 24", "1 test passed all 30 runs", "an old toolchain",
		} {
			require.Contains(t, doc, want)
		}
	}
	require.Equal(t, "::error title=Not tested::example.com/slow: had 1 run, and a verdict needs 10 (-min-runs)\n", draw(t, annotate, r))
}

func TestAGroupIsShownOnceWithItsTests(t *testing.T) {
	r := sample(0)
	for i := range 12 {
		f := r.Findings[0]
		f.ID, f.Test = fmt.Sprint(i), fmt.Sprintf("TestRow%02d", i)
		r.Findings = append(r.Findings, f)
	}
	r.Derive()
	page, summary := draw(t, render.HTML, r), draw(t, render.JobSummary, r)
	for _, doc := range []string{page, summary, draw(t, annotate, r)} {
		require.Equal(t, 1, strings.Count(doc, "fails from 23:00"), "the cause is given once")
		require.Contains(t, doc, "TestRow09")
	}
	require.Contains(t, summary, "13 findings in 1 group")
	require.Contains(t, page, "TestQuota and 12 other tests")
	require.Contains(t, page, "TestRow11")
	require.Len(t, failedCases(t, r), 13, "JUnit keeps a case for each test")
	require.Equal(t, 13, strings.Count(draw(t, render.JUnit, r), "one of 13 findings that are most likely one bug"))
}

func TestTroubleIsNeverCalledClean(t *testing.T) {
	r := sample(1)
	r.Findings = nil
	require.Contains(t, draw(t, render.JobSummary, r), "no findings")
	r.Packages[0].Status = report.BuildFailed
	r.Derive()
	require.Contains(t, draw(t, render.JobSummary, r), "<h2>flakehunt: not everything was tested</h2>\n<ul>\n<li><b>not tested</b>: example.com/plan: did not build</li>")
}

func TestWhatTestsPrintStaysText(t *testing.T) {
	r := nastyReport()
	page, summary, annotations := draw(t, render.HTML, r), draw(t, render.JobSummary, r), draw(t, annotate, r)
	for _, doc := range []string{page, summary} {
		require.Contains(t, doc, "&lt;script&gt;alert(1)")
		require.NotContains(t, doc, "<script>alert")
		require.NotContains(t, doc, "<img")
	}
	require.NotContains(t, strings.TrimSpace(summary), "\n\n", "a blank line would switch to Markdown")
	require.False(t, strings.ContainsAny(page+summary+annotations, "\x00\x1b"))
	require.Equal(t, 3, strings.Count(annotations, "\n"), "one line each for the finding, the build and the gap")
	require.NotContains(t, annotations, "\r")
	require.Len(t, failedCases(t, r), 4, "the test, the gap, the build and the hunt")
}

func TestJobSummaryFitsGitHubsLimit(t *testing.T) {
	r := sample(0)
	r.Findings[0].Says, r.Findings[0].Test = strings.Repeat(`"`, 3000), strings.Repeat(`"`, 3000)
	for i := range 99 {
		r.Findings = append(r.Findings, r.Findings[0])
		r.Findings[i].Group = fmt.Sprint(i)
		r.Notes = append(r.Notes, report.Note{Text: r.Findings[0].Says})
	}
	summary := draw(t, render.JobSummary, r)
	require.Less(t, len(summary), 1<<20)
	require.Contains(t, summary, "and 70 more")
}
