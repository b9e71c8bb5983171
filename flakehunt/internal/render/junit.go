package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/snag/snag/flakehunt/internal/junit"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

// JUnitKind recognises what JUnit wrote.
var JUnitKind = cli.MarkedReport("a JUnit report that flakehunt wrote", `<testsuites name="flakehunt"`)

// JUnit writes one suite for each package and one case for each test. It has a
// failure or an error exactly when the hunt's exit status is not 0.
func JUnit(w io.Writer, r *report.Report) error {
	cases := casesOf(r)
	coverage := coverageByPackage(r)
	var suites []junit.Suite
	for _, p := range r.Packages {
		if len(cases[p.Package]) > 0 {
			suites = append(suites, junit.Suite{Name: p.Package, Cases: cases[p.Package], Output: coverage[p.Package] + coverage[""]})
		}
	}
	// A report without errors reads as a pass, and Jenkins refuses one without cases.
	status, trouble := r.Status()
	if status > cli.Findings {
		message := headline(r)
		if trouble != nil {
			message = cli.Printable(clip(trouble.Error(), maxShort))
		}
		suites = append(suites, junit.Suite{Name: "flakehunt", Cases: []junit.Case{errorCase("flakehunt", "(hunt)", message, coverage[""])}})
	} else if len(suites) == 0 {
		suites = append(suites, junit.Suite{Name: "flakehunt", Cases: []junit.Case{{Class: "flakehunt", Name: "(hunt)"}}})
	}
	for _, suite := range suites {
		for i := range suite.Cases {
			c := &suite.Cases[i]
			c.Name, c.Seconds = cli.Printable(cmp.Or(c.Name, wholePackage)), cmp.Or(c.Seconds, "0")
		}
	}
	return junit.Write(w, "flakehunt", suites)
}

// A groupedFinding says in a line which other findings are most likely the same bug.
type groupedFinding struct {
	finding
	group string
}

func casesOf(r *report.Report) map[string][]junit.Case {
	findings := map[report.TestID][]groupedFinding{}
	for _, g := range groupsOf(r) {
		description := describeGroup(g)
		for _, f := range append([]finding{g.finding}, g.Others...) {
			findings[f.testID()] = append(findings[f.testID()], groupedFinding{f, description})
		}
	}
	cases := map[string][]junit.Case{}
	add := func(c junit.Case) {
		id := report.TestID{Package: c.Class, Test: c.Name}
		addFindings(&c, findings[id])
		delete(findings, id)
		cases[c.Class] = append(cases[c.Class], c)
	}
	for _, t := range r.Tests {
		c := junit.Case{Class: t.Package, Name: t.Test, Seconds: strconv.FormatFloat(t.Seconds, 'f', 3, 64)}
		if t.Passed+t.Failed+t.SubtestFailed == 0 || t.Verdict == report.Skipped {
			c.Skipped = &junit.Problem{Message: fmt.Sprintf("never passed or failed; skipped in %s", report.Plural(t.Skipped, "run"))}
		}
		add(c)
	}
	for _, f := range r.Findings {
		if len(findings[report.TestID{Package: f.Package, Test: f.Test}]) > 0 {
			add(junit.Case{Class: f.Package, Name: f.Test})
		}
	}
	for _, p := range r.Packages {
		if p.Status == report.BuildFailed {
			add(errorCase(p.Package, "(build)", "the package did not build", p.Output))
		}
	}
	untested := map[string][]string{}
	for _, gap := range gapsBesidesBuilds(r) {
		for _, pkg := range gap.Packages {
			if gap.Blocking {
				untested[pkg] = append(untested[pkg], describeNote(report.Note{Test: gap.Test, Text: gap.Text}))
			}
		}
	}
	for pkg, reasons := range untested {
		firstLine, _, _ := strings.Cut(reasons[0], "\n")
		add(errorCase(pkg, "(not tested)", cli.Printable(firstLine), strings.Join(reasons, "\n")))
	}
	return cases
}

func describeGroup(g group) string {
	if len(g.Others) == 0 {
		return ""
	}
	return fmt.Sprintf("%s: one of %d findings that are most likely one bug, first %s %s", g.Group, 1+len(g.Others), g.Package, g.Name())
}

// coverageByPackage has lines on what ran in each package, what did not, and its notes. Under "" are those on the whole hunt.
func coverageByPackage(r *report.Report) map[string]string {
	lines := map[string][]string{}
	for _, p := range r.Packages {
		var sources []report.SourceRuns
		for _, source := range r.Vary {
			if p.Varied[source] > 0 {
				sources = append(sources, report.SourceRuns{Source: source, Runs: p.Varied[source]})
			}
		}
		lines[p.Package] = []string{report.Plural(p.Runs, "run") + "; " + describeSources(sources)}
	}
	for _, gap := range r.Coverage.Gaps {
		packages := gap.Packages
		if len(packages) == 0 {
			packages = []string{""}
		}
		for _, pkg := range packages {
			lines[pkg] = append(lines[pkg], gapLabel(gap)+": "+describeNote(report.Note{Test: gap.Test, Text: gap.Text}))
		}
	}
	for _, note := range r.Notes {
		lines[note.Package] = append(lines[note.Package], "note: "+describeNote(report.Note{Test: note.Test, Text: note.Text}))
	}
	if r.Coverage.Summary != "" {
		lines[""] = append(lines[""], "in the whole hunt, "+r.Coverage.Summary)
	}
	texts := map[string]string{}
	for pkg := range lines {
		texts[pkg] = printableLines(strings.Join(lines[pkg], "\n")) + "\n"
	}
	return texts
}

func errorCase(class, name, message, output string) junit.Case {
	return junit.Case{Class: class, Name: name, Errors: []junit.Problem{{Type: "trouble", Message: message, Text: printableLines(output)}}}
}

// addFindings makes one failure of them all, since most readers show only a case's first.
// Excused findings go into the case's output instead.
func addFindings(c *junit.Case, findings []groupedFinding) {
	for _, f := range findings {
		text := f.Describe() + describe([][2]string{{"group", f.group}})
		if len(f.Outputs) > 0 {
			text += "\n" + printableLines(f.Outputs[0].Text) + "\n"
		}
		switch {
		case f.Excused():
			c.Output += "does not fail the hunt:\n" + text
		case len(c.Failures) == 0:
			message := strings.TrimSuffix(fmt.Sprintf("%s: failed %s; cause %s; %s", f.Label, f.Rate(), f.Cause, f.Says), "; ")
			c.Skipped, c.Failures = nil, []junit.Problem{{Type: string(f.Cause), Message: cli.Printable(message), Text: text}}
		default:
			c.Failures[0].Text += "\nand in another way:\n" + text
		}
	}
}
