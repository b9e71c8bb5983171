package render

import (
	"cmp"
	"fmt"
	"io"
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
	findings := map[testKey][]finding{}
	for _, f := range findingsOf(r) {
		findings[testKey{f.Package, f.Test}] = append(findings[testKey{f.Package, f.Test}], f)
	}
	cases := map[string][]junit.Case{}
	add := func(c junit.Case, test string) {
		addFindings(&c, findings[testKey{c.Class, test}])
		delete(findings, testKey{c.Class, test})
		cases[c.Class] = append(cases[c.Class], c)
	}
	for _, t := range r.Tests {
		c := junit.Case{Class: t.Package, Name: t.Test}
		if t.Passed+t.Failed+t.SubtestFailed == 0 {
			c.Skipped = &junit.Problem{Message: fmt.Sprintf("never passed or failed; skipped in %s", report.Plural(t.Skipped, "run"))}
		}
		add(c, t.Test)
	}
	for _, f := range r.Findings {
		if len(findings[testKey{f.Package, f.Test}]) > 0 {
			add(junit.Case{Class: f.Package, Name: f.Test}, f.Test)
		}
	}
	var suites []junit.Suite
	for _, p := range r.Packages {
		if p.Status == report.BuildFailed {
			add(errorCase(p.Package, "(build)", "the package did not build", p.Output), "")
		}
		if len(cases[p.Package]) > 0 {
			suites = append(suites, junit.Suite{Name: p.Package, Cases: cases[p.Package]})
		}
	}
	// A report without errors reads as a pass, and Jenkins refuses one without cases.
	status, _ := r.Status()
	if status > cli.Findings {
		suites = append(suites, junit.Suite{Name: "flakehunt", Cases: []junit.Case{errorCase("flakehunt", "(hunt)", headline(r), "")}})
	} else if len(suites) == 0 {
		suites = append(suites, junit.Suite{Name: "flakehunt", Cases: []junit.Case{{Class: "flakehunt", Name: "(hunt)"}}})
	}
	for _, suite := range suites {
		for i := range suite.Cases {
			c := &suite.Cases[i]
			c.Name, c.Seconds = cli.Printable(cmp.Or(c.Name, wholePackage)), "0"
		}
	}
	return junit.Write(w, "flakehunt", suites)
}

func errorCase(class, name, message, output string) junit.Case {
	return junit.Case{Class: class, Name: name, Errors: []junit.Problem{{Type: "trouble", Message: message, Text: printableLines(output)}}}
}

// addFindings makes one failure of them all, since most readers show only a case's first.
// Known findings go into the case's output instead.
func addFindings(c *junit.Case, findings []finding) {
	for _, f := range findings {
		text := f.Describe()
		if len(f.Outputs) > 0 {
			text += "\n" + printableLines(f.Outputs[0].Text) + "\n"
		}
		switch {
		case f.Known:
			c.Output += "known from the baseline:\n" + text
		case len(c.Failures) == 0:
			message := strings.TrimSuffix(fmt.Sprintf("%s: failed %s; cause %s; %s", f.Label, f.Rate(), f.Cause, f.Says), "; ")
			c.Skipped, c.Failures = nil, []junit.Problem{{Type: string(f.Cause), Message: cli.Printable(message), Text: text}}
		default:
			c.Failures[0].Text += "\nand in another way:\n" + text
		}
	}
}
