// Package summary writes a report for the terminal: findings first, and briefly.
package summary

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

// maxListed bounds each list of names; the JSON report has them all.
const maxListed = 10

type printer struct {
	out    io.Writer
	colour cli.Palette
	report *report.Report
}

// Write prints the summary of a settled report.
func Write(out io.Writer, r *report.Report) {
	p := printer{out: out, colour: cli.PaletteFor(out), report: r}
	p.findings()
	p.brokenPackages()
	p.notes()
	for _, gone := range r.Gone {
		p.heading(p.colour.Good("GONE?"), gone.Package, gone.Test+" (in the baseline; did not fail that way here)")
	}
	p.tests(report.Skipped, "always skipped")
	p.tests(report.Unknown, "never ran to a verdict")
	p.confidence()
}

func (p printer) heading(label, pkg, test string) {
	fmt.Fprintln(p.out, strings.TrimSpace(fmt.Sprintf("%s  %s  %s", label, cli.Printable(pkg), cli.Printable(test))))
}

func (p printer) field(label, text string) {
	if text != "" {
		fmt.Fprintf(p.out, "  %s %s\n", p.colour.Faint(fmt.Sprintf("%-7s", label)), cli.Printable(text))
	}
}

func (p printer) brokenPackages() {
	for _, pkg := range p.report.Packages {
		if pkg.Status != report.BuildFailed {
			continue
		}
		p.heading(p.colour.Bad("BUILD FAILED"), pkg.Package, "")
		for line := range strings.Lines(pkg.Output) {
			fmt.Fprintln(p.out, "  "+cli.Printable(strings.TrimRight(line, "\r\n")))
		}
		fmt.Fprintln(p.out)
	}
}

// notes prints each text once for a package, with the tests that it is about.
func (p printer) notes() {
	for _, group := range groupBy(p.report.Notes, func(n report.Note) string { return n.Package + "\x00" + n.Text }) {
		var tests []string
		for _, note := range group {
			tests = append(tests, note.Test)
		}
		p.heading(p.colour.Warn("NOTE"), group[0].Package, list(tests))
		fmt.Fprintln(p.out, "  "+cli.Printable(group[0].Text))
	}
}

func (p printer) tests(verdict report.Verdict, what string) {
	var names []string
	for _, test := range p.report.Tests {
		if test.Verdict == verdict && test.SubtestFailed == 0 {
			names = append(names, test.Test)
		}
	}
	if len(names) > 0 {
		fmt.Fprintf(p.out, "%s %s: %s\n", report.Plural(len(names), "test"), what, cli.Printable(list(names)))
	}
}

// confidence says what the passes prove, which is less for tests that got fewer.
func (p printer) confidence() {
	var passes []int
	for _, test := range p.report.Tests {
		if test.Verdict == report.Stable && test.SubtestFailed == 0 {
			passes = append(passes, test.Passed)
		}
	}
	if len(passes) > 0 {
		slices.Sort(passes)
		most := passes[len(passes)-1]
		fewer := slices.Index(passes, most)
		fmt.Fprintln(p.out, p.colour.Good(fmt.Sprintf(
			"%s passed all %s: each fails less than %s of the time under these conditions (95%% confidence)",
			report.Plural(len(passes)-fewer, "test"), report.Plural(most, "run"), report.Ceiling(most))))
		if fewer > 0 {
			fmt.Fprintf(p.out, "%s never failed in fewer runs (at least %d): each fails less than %s of the time\n",
				report.Plural(fewer, "test"), passes[0], report.Ceiling(passes[0]))
		}
	}
	if p.report.Unaffected {
		fmt.Fprintln(p.out, "the change affects no package's tests")
	}
	if p.report.Interrupted {
		fmt.Fprintln(p.out, p.colour.Warn("interrupted: this report is partial"))
	}
	if p.report.Logs != "" {
		fmt.Fprintf(p.out, "logs of the failing runs: %s\n", p.report.Logs)
	}
	if p.report.Date != "" && len(p.report.Tests) > 0 {
		fmt.Fprintln(p.out, p.colour.Faint(fmt.Sprintf("%.1fs; -seed %s -date %s gives the same conditions again",
			p.report.Seconds, cli.Printable(p.report.Seed), p.report.Date)))
	}
}

func list(names []string) string {
	if len(names) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	}
	return strings.Join(names, ", ")
}

// groupBy gathers items with equal keys, keeping the order of first appearance.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	index := map[string]int{}
	for _, item := range items {
		i, seen := index[key(item)]
		if !seen {
			i, index[key(item)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// findings gives each test one heading. Tests that fail for one cause at one
// line follow each other and share the explanation.
func (p printer) findings() {
	failing := map[string]bool{}
	for _, test := range p.report.Tests {
		if test.Verdict == report.Failing {
			failing[test.Package+" "+test.Test] = true
		}
	}
	byTest := groupBy(p.report.Findings, func(f report.Finding) string { return f.Package + " " + f.Test })
	together := groupBy(byTest, func(findings []report.Finding) string {
		f := findings[0]
		if len(findings) > 1 || f.At == "" || f.Cause == report.UnknownCause {
			return f.ID
		}
		return fmt.Sprint(f.Package, f.Cause, f.At, f.Known)
	})
	for _, tests := range together {
		for i, findings := range tests {
			f := findings[0]
			label := p.colour.Bad("FLAKY")
			if failing[f.Package+" "+f.Test] {
				label = p.colour.Bad("FAILING")
			}
			p.heading(label, f.Package, f.Test)
			if i < len(tests)-1 {
				p.field("failed", rate(f))
			}
		}
		last := tests[len(tests)-1]
		for i, f := range last {
			if i > 0 {
				fmt.Fprintln(p.out, p.colour.Faint("  and in another way:"))
			}
			p.finding(f, len(tests))
		}
		fmt.Fprintln(p.out)
	}
}

func (p printer) finding(f report.Finding, sharedBy int) {
	p.field("spec", f.Spec)
	p.field("failed", rate(f))
	cause := string(f.Cause)
	if sharedBy > 1 {
		cause += fmt.Sprintf(", for these %d tests", sharedBy)
	}
	if f.Detail != "" {
		cause += ": " + f.Detail
	}
	p.field("cause", cause)
	p.field("at", strings.TrimSpace(f.At+"  "+f.Line()))
	for _, place := range f.Related {
		p.field("", place.At+"  ("+place.Role+")")
	}
	p.field("says", f.Says)
	p.field("fix", f.Cause.Fix())
	p.field("replay", f.Replay.Command)
	if f.Replay.Tried > 0 {
		reproduced := fmt.Sprintf("reproduced %d of %d", f.Replay.Reproduced, f.Replay.Tried)
		if f.Cause != report.UnknownCause && f.Replay.Control != "" {
			reproduced += "; passes " + f.Replay.Control
		}
		p.field("", reproduced)
	}
	if f.Logged != nil {
		p.field("log", map[bool]string{true: "this is the failure in the log", false: "not the failure in the log"}[*f.Logged])
	}
}

func rate(f report.Finding) string {
	text := fmt.Sprintf("%d of %s", f.Failed, report.Plural(f.Runs, "run"))
	if f.PlainRuns > 0 && f.PlainRuns < f.Runs {
		text += fmt.Sprintf(" (plain runs: %d of %d)", f.PlainFailed, f.PlainRuns)
	}
	if symptom := cmp.Or(f.Symptom, report.Failure); symptom != report.Failure {
		text += "; symptom: " + string(symptom)
	}
	if f.Known {
		text += "; known from the baseline"
	}
	return text
}
