// Package render draws a report for people and CI systems: a page, JUnit XML,
// and GitHub's annotations and job summary. In each, what tests print stays text.
package render

import (
	"cmp"
	"fmt"
	"html/template"
	"strconv"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

type testKey struct{ pkg, test string }

// A finding is a report's finding with the words that every format uses for it.
type finding struct {
	report.Finding
	Label string // "flaky" or "failing"
}

func findingsOf(r *report.Report) []finding {
	failing := map[testKey]bool{}
	for _, t := range r.Tests {
		failing[testKey{t.Package, t.Test}] = t.Verdict == report.Failing
	}
	findings := make([]finding, len(r.Findings))
	for i, f := range r.Findings {
		findings[i] = finding{f, "flaky"}
		if failing[testKey{f.Package, f.Test}] || f.Test == "" && f.Failed == f.Runs {
			findings[i].Label = "failing"
		}
	}
	return findings
}

// wholePackage stands for the test in a finding that blames none.
const wholePackage = "(package)"

func (f finding) Name() string { return strings.TrimSpace(cmp.Or(f.Test, wholePackage) + " " + f.Spec) }

func (f finding) Why() string {
	if f.Detail == "" {
		return string(f.Cause)
	}
	return string(f.Cause) + ": " + f.Detail
}

func (f finding) Rate() string {
	return fmt.Sprintf("%d of %s", f.Failed, report.Plural(f.Runs, "run"))
}

// Interval is empty if the counts, which may come from a file, make no sense.
func (f finding) Interval() string {
	if f.Runs <= 0 || f.Failed < 0 || f.Failed > f.Runs {
		return ""
	}
	low, high := report.Interval(f.Failed, f.Runs)
	return fmt.Sprintf("%s (95%% interval %s to %s)", percent(float64(f.Failed)/float64(f.Runs)), percent(low), percent(high))
}

func percent(share float64) string { return strconv.FormatFloat(100*share, 'g', 3, 64) + "%" }

// FromLog says whether this is the failure in the log of -from.
func (f finding) FromLog() string {
	switch {
	case f.Logged == nil:
		return ""
	case *f.Logged:
		return "the failure in the log"
	}
	return "not the failure in the log"
}

// place splits At; the line is 0 if there is none.
func (f finding) place() (file string, line int) {
	colon := strings.LastIndexByte(f.At, ':')
	line, err := strconv.Atoi(f.At[colon+1:])
	if colon < 0 || err != nil {
		return f.At, 0
	}
	return f.At[:colon], line
}

// Describe is the finding as plain lines.
func (f finding) Describe() string {
	var text strings.Builder
	for _, field := range [][2]string{
		{"failed", f.Rate() + ", " + f.Interval()},
		{"cause", f.Why()},
		{"at", strings.TrimSpace(f.At + "  " + f.Line())},
		{"with", strings.Join(f.Partners, ", ")},
		{"says", f.Says},
		{"fix", f.Cause.Fix()},
		{"replay", f.Replay.Command},
		{"log", f.FromLog()},
	} {
		if field[1] != "" {
			fmt.Fprintf(&text, "%-7s %s\n", field[0], cli.Printable(field[1]))
		}
	}
	return text.String()
}

// headline is the result in a few words. It never calls clean a hunt that is not.
func headline(r *report.Report) string {
	known := 0
	for _, f := range r.Findings {
		if f.Known {
			known++
		}
	}
	var parts []string
	status, trouble := r.Status()
	fresh := len(r.Findings) - known
	switch {
	case known > 0:
		parts = append(parts, fmt.Sprintf("%s, %d known", report.Plural(fresh, "new finding"), known))
	case fresh > 0:
		parts = append(parts, report.Plural(fresh, "finding"))
	case status == cli.Clean:
		parts = append(parts, "no findings")
	}
	if trouble != nil {
		parts = append(parts, trouble.Error())
	}
	if r.Interrupted {
		parts = append(parts, "interrupted, so this report is partial")
	}
	return strings.Join(parts, "; ")
}

// confidence says what the tests that never failed have proved, going by the one with the fewest runs.
func confidence(r *report.Report) string {
	stable, fewest := 0, 0
	for _, t := range r.Tests {
		if t.Verdict == report.Stable && t.SubtestFailed == 0 && t.Passed > 0 {
			stable++
			fewest = min(cmp.Or(fewest, t.Passed), t.Passed)
		}
	}
	if stable == 0 {
		return ""
	}
	return fmt.Sprintf("%s never failed in at least %s: each fails less than %s of the time under these conditions (95%% confidence).",
		report.Plural(stable, "test"), report.Plural(fewest, "run"), report.Ceiling(fewest))
}

// printableLines is cli.Printable for text of several lines.
func printableLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = cli.Printable(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

func parse(name, text string) *template.Template {
	return template.Must(template.New(name).Funcs(template.FuncMap{
		"line": cli.Printable, "lines": printableLines, "plural": report.Plural, "join": strings.Join,
	}).Parse(text))
}
