// Package render draws a report for people and CI systems: a page, JUnit XML,
// and GitHub's annotations and job summary. In each, what tests print stays text.
package render

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

// A finding is a report's finding with the words that every format uses for it.
type finding struct {
	report.Finding
	Label string // "flaky" or "failing"
}

// A group is the findings that are most likely one bug. It is shown as the first of them, which has the best diagnosis.
type group struct {
	finding
	Others []finding
}

// groupsOf keeps the report's order: new before known, and likely before unlikely.
func groupsOf(r *report.Report) []group {
	failing := map[report.TestID]bool{}
	for _, t := range r.Tests {
		failing[report.TestID{Package: t.Package, Test: t.Test}] = t.Verdict == report.Failing
	}
	var groups []group
	for _, members := range r.Groups() {
		findings := make([]finding, len(members))
		for i, f := range members {
			findings[i] = finding{f, "flaky"}
			if failing[findings[i].testID()] || f.Test == "" && f.Failed == f.Runs {
				findings[i].Label = "failing"
			}
		}
		groups = append(groups, group{findings[0], findings[1:]})
	}
	return groups
}

func (f finding) testID() report.TestID { return report.TestID{Package: f.Package, Test: f.Test} }

// OtherTests names the group's tests besides that of its first finding.
func (g group) OtherTests() (names []string) {
	listed := map[report.TestID]bool{g.testID(): true}
	for _, f := range g.Others {
		if !listed[f.testID()] {
			listed[f.testID()], names = true, append(names, g.NameOf(f))
		}
	}
	return names
}

// NameOf names a member, with its package if that is not the first finding's.
func (g group) NameOf(f finding) string {
	if f.Package != g.Package {
		return f.Package + " " + f.Name()
	}
	return f.Name()
}

// SaysOf is a member's message, or "" if the first finding's has the same words.
func (g group) SaysOf(f finding) string {
	if slices.Equal(report.Wording(f.Says), report.Wording(g.Says)) {
		return ""
	}
	return f.Says
}

// FromLog says whether any of the group's findings is the failure in the log of -from.
func (g group) FromLog() string {
	g.Logged = g.logged()
	return g.finding.FromLog()
}

func (g group) logged() *bool {
	for _, f := range g.Others {
		if f.Logged != nil && *f.Logged {
			return f.Logged
		}
	}
	return g.Logged
}

// Describe is the group as plain lines.
func (g group) Describe() string {
	g.Logged = g.logged()
	return g.finding.Describe() + describe([][2]string{{"also in", report.List(g.OtherTests())}})
}

// wholePackage stands for the test in a finding that has none.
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
	replayed := ""
	if f.Replay.Command != "" {
		replayed = f.Replayed()
	}
	return describe([][2]string{
		{"failed", f.Rate() + ", " + f.Interval()},
		{"status", strings.Join(f.Standing(), "; ")},
		{"cause", f.Why()},
		{"at", strings.TrimSpace(f.At + "  " + f.Line())},
		{"with", strings.Join(f.Partners, ", ")},
		{"says", f.Says},
		{"fix", f.Advice.Fix},
		{"hint", f.Advice.Hint},
		{"replay", f.Replay.Command},
		{"", replayed},
		{"next", f.Next.Text},
		{"", f.Next.Command},
		{"log", f.FromLog()},
	})
}

// describe writes a line for each label and text, unless the text is empty.
func describe(fields [][2]string) string {
	var text strings.Builder
	for _, field := range fields {
		if field[1] != "" {
			fmt.Fprintf(&text, "%-7s %s\n", field[0], cli.Printable(field[1]))
		}
	}
	return text.String()
}

// headline is the result in a few words. It never calls clean a hunt that is not.
func headline(r *report.Report) string {
	excused, excuses := 0, map[string]int{}
	for _, f := range r.Findings {
		if f.Excused() {
			excused++
			excuses[f.Excuse()]++
		}
	}
	var parts []string
	status, trouble := r.Status()
	fresh := len(r.Findings) - excused
	switch {
	case excused > 0:
		counts := report.Plural(fresh, "new finding")
		for _, excuse := range slices.Sorted(maps.Keys(excuses)) {
			counts += fmt.Sprintf(", %d %s", excuses[excuse], excuse)
		}
		parts = append(parts, counts)
	case fresh > 0:
		parts = append(parts, report.Plural(fresh, "finding"))
	case status == cli.Clean:
		parts = append(parts, "no findings")
	}
	groups := len(r.Groups())
	if groups < len(r.Findings) {
		parts[0] += " in " + report.Plural(groups, "group")
	}
	if trouble != nil {
		parts = append(parts, "not everything was tested")
	}
	if r.Interrupted {
		parts = append(parts, "interrupted, so this report is partial")
	}
	return strings.Join(parts, "; ")
}

// tested says in sentences how much the hunt ran, and what its passes rule out.
func tested(r *report.Report) (sentences []string) {
	coverage := r.Coverage
	if coverage.Summary != "" {
		sentences = append(sentences, coverage.Summary+".")
	}
	if coverage.Runs > 0 {
		runs := fmt.Sprintf("%s of %s", report.Plural(coverage.Runs, "run"), report.Plural(coverage.Packages, "package"))
		sentences = append(sentences, runs+"; "+describeSources(coverage.Sources)+".")
	}
	for _, q := range r.Quarantine {
		if q.StoppedFlaking() {
			sentences = append(sentences, fmt.Sprintf("%s %s %s.", q.Package, q.Test, q.Recovery()))
		}
	}
	return sentences
}

func describeSources(sources []report.SourceRuns) string {
	if len(sources) == 0 {
		return "none is recorded as varying a source"
	}
	counts := make([]string, len(sources))
	for i, source := range sources {
		counts[i] = fmt.Sprintf("%s %d", source.Source, source.Runs)
	}
	return "those that varied each source: " + strings.Join(counts, ", ")
}

// gapLabel is the terminal's heading for a gap.
func gapLabel(gap report.Gap) string {
	if gap.Blocking {
		return "not tested"
	}
	return "not tried"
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
		"line": cli.Printable, "lines": printableLines, "plural": report.Plural, "join": strings.Join, "gapLabel": gapLabel,
	}).Parse(text))
}
