// Package summary writes a report for the terminal: findings first, and briefly.
package summary

import (
	"fmt"
	"io"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

type printer struct {
	out    io.Writer
	colour cli.Palette
	report *report.Report
}

// Write prints the summary of a derived report.
func Write(out io.Writer, r *report.Report) {
	p := printer{out: out, colour: cli.PaletteFor(out), report: r}
	p.groups()
	p.brokenPackages()
	p.margins()
	p.notes()
	for _, gone := range r.Gone {
		p.heading(p.colour.Good("GONE?"), gone.Package, gone.Test+" (in the baseline; did not fail that way here)")
	}
	for _, q := range r.Quarantine {
		if q.StoppedFlaking() {
			p.heading(p.colour.Good("FIXED?"), q.Package, q.Test)
			p.paragraph(q.Recovery())
		}
	}
	p.gaps()
	p.searched()
	p.tests("always skipped", func(test report.Test) bool { return test.Verdict == report.Skipped })
	p.tests("never ran to a verdict", func(test report.Test) bool { return test.Verdict == report.Unknown && test.Passed == 0 })
	p.conclusion()
}

func (p printer) heading(label, pkg, test string) {
	fmt.Fprintln(p.out, strings.TrimSpace(fmt.Sprintf("%s  %s  %s", label, cli.Printable(pkg), cli.Printable(test))))
}

// field indents the further lines of a text below its first.
func (p printer) field(label, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintf(p.out, "  %s %s\n", p.colour.Faint(fmt.Sprintf("%-7s", label)), cli.Printable(strings.TrimSuffix(line, "\n")))
		label = ""
	}
}

func (p printer) paragraph(text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(p.out, "  "+cli.Printable(strings.TrimRight(line, "\r\n")))
	}
}

func (p printer) brokenPackages() {
	for _, pkg := range p.report.Packages {
		if pkg.Status == report.BuildFailed {
			p.heading(p.colour.Bad("BUILD FAILED"), pkg.Package, "")
			p.paragraph(pkg.Output)
			fmt.Fprintln(p.out)
		}
	}
}

// notes prints each text once for a package, with the tests that it is about.
func (p printer) notes() {
	for _, alike := range report.Partition(p.report.Notes, func(n report.Note) []string { return []string{n.Package + "\x00" + n.Text} }) {
		var tests []string
		for _, note := range alike {
			tests = append(tests, note.Test)
		}
		p.heading(p.colour.Warn("NOTE"), alike[0].Package, report.List(tests))
		p.paragraph(alike[0].Text)
	}
}

// gaps prints what was not tested in the packages. The reason for a gap of the whole hunt comes with the exit status.
func (p printer) gaps() {
	for _, gap := range p.report.Coverage.Gaps {
		label := p.colour.Warn("NOT TRIED")
		if gap.Blocking {
			label = p.colour.Bad("NOT TESTED")
		}
		if len(gap.Packages) > 0 {
			p.heading(label, report.List(gap.Packages), gap.Test)
			p.paragraph(gap.Text)
		}
	}
}

func (p printer) tests(what string, are func(report.Test) bool) {
	var names []string
	for _, test := range p.report.Tests {
		if are(test) && test.SubtestFailed == 0 {
			names = append(names, test.Test)
		}
	}
	if len(names) > 0 {
		fmt.Fprintf(p.out, "%s %s: %s\n", report.Plural(len(names), "test"), what, cli.Printable(report.List(names)))
	}
}

func (p printer) conclusion() {
	coverage := p.report.Coverage
	if coverage.Summary != "" {
		fmt.Fprintln(p.out, p.colour.Good(coverage.Summary))
	}
	var varied []string
	for _, source := range coverage.Sources {
		varied = append(varied, fmt.Sprintf("%s %d", cli.Printable(source.Source), source.Runs))
	}
	if len(varied) > 0 {
		fmt.Fprintln(p.out, p.colour.Faint(fmt.Sprintf("%s of %s; those that varied each source: %s",
			report.Plural(coverage.Runs, "run"), report.Plural(coverage.Packages, "package"), strings.Join(varied, ", "))))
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
			p.report.Seconds, cli.Printable(p.report.Seed), cli.Printable(p.report.Date))))
	}
}
