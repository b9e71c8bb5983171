package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

// maxHeadings bounds the tests that a group lists; the JSON report has them all.
const maxHeadings = 10

func testOf(f report.Finding) report.TestID { return report.TestID{Package: f.Package, Test: f.Test} }

// groups explains each group once, below its tests. Groups that have only one test, and the same one, share its heading.
func (p printer) groups() {
	alwaysFails := map[report.TestID]bool{}
	for _, test := range p.report.Tests {
		alwaysFails[report.TestID{Package: test.Package, Test: test.Test}] = test.Verdict == report.Failing
	}
	heading := func(f report.Finding) {
		label := "FLAKY"
		if alwaysFails[testOf(f)] {
			label = "FAILING"
		}
		p.heading(p.colour.Bad(label), f.Package, f.Test)
	}
	for _, groups := range report.Partition(p.report.Groups(), onlyTest) {
		others := otherTests(groups[0])
		for _, f := range others[:min(len(others), maxHeadings-1)] {
			heading(f)
			p.otherTest(f, groups[0][0])
		}
		if len(others) >= maxHeadings {
			fmt.Fprintln(p.out, p.colour.Faint(fmt.Sprintf("… %d more tests, which the JSON and HTML reports list, and:", len(others)-maxHeadings+1)))
		}
		heading(groups[0][0])
		for i, group := range groups {
			if i > 0 {
				fmt.Fprintln(p.out, p.colour.Faint("  and in another way:"))
			}
			p.group(group, 1+len(others))
		}
		fmt.Fprintln(p.out)
	}
}

// onlyTest names a group's test, if all its findings are of one.
func onlyTest(group []report.Finding) []string {
	if len(otherTests(group)) > 0 {
		return nil
	}
	return []string{fmt.Sprintf("%q", testOf(group[0]))}
}

// otherTests has one finding for each of the group's tests but that of its first finding.
func otherTests(group []report.Finding) []report.Finding {
	seen := map[report.TestID]bool{testOf(group[0]): true}
	return slices.DeleteFunc(slices.Clone(group), func(f report.Finding) bool {
		listed := seen[testOf(f)]
		seen[testOf(f)] = true
		return listed
	})
}

// otherTest prints what the explanation of the group's first finding does not say about f.
func (p printer) otherTest(f, first report.Finding) {
	p.field("failed", rate(f))
	if f.QuarantineNote != first.QuarantineNote || f.Changed != first.Changed {
		p.field("status", strings.Join(f.Standing(), "\n"))
	}
	if f.FailsAt != first.FailsAt {
		p.field("in", f.FailsAt)
	}
	if !slices.Equal(report.Wording(f.Says), report.Wording(first.Says)) {
		p.field("says", f.Says)
	}
}

func (p printer) group(group []report.Finding, tests int) {
	f := group[0]
	p.field("spec", f.Spec)
	p.field("failed", rate(f))
	p.field("status", strings.Join(f.Standing(), "\n"))
	cause := string(f.Cause)
	if tests > 1 {
		cause += fmt.Sprintf(", for these %d tests", tests)
	}
	if f.Detail != "" {
		cause += ": " + f.Detail
	}
	p.field("cause", cause)
	p.field("at", strings.TrimSpace(f.At+"  "+f.Line()))
	for _, place := range relatedLines(group) {
		p.field("", place.At+"  ("+place.Role+")")
	}
	p.field("says", f.Says)
	p.story(f.Story)
	p.field("fix", f.Advice.Fix)
	p.field("hint", f.Advice.Hint)
	p.command("replay", f.Replay.Command)
	if f.Replay.Command != "" {
		p.field("", f.Replayed())
	}
	p.field("next", f.Next.Text)
	p.command("", f.Next.Command)
	switch {
	case f.Logged == nil:
	case slices.ContainsFunc(group, func(f report.Finding) bool { return f.Logged != nil && *f.Logged }):
		p.field("log", "this is the failure in the log")
	default:
		p.field("log", "not the failure in the log")
	}
}

// command keeps a command on one line, whatever its arguments hold.
func (p printer) command(label, line string) { p.field(label, cli.Printable(line)) }

// relatedLines are those of the group's first finding, and the lines at which its test fails in the group's other findings.
func relatedLines(group []report.Finding) []report.Place {
	first := group[0]
	places := slices.Clone(first.Related)
	for _, f := range group {
		listed := slices.ContainsFunc(places, func(place report.Place) bool { return place.At == f.FailsAt })
		if testOf(f) == testOf(first) && f.FailsAt != "" && f.FailsAt != first.At && !listed && len(places) < maxHeadings {
			places = append(places, report.Place{At: f.FailsAt, Role: "fails here too"})
		}
	}
	return places
}

func rate(f report.Finding) string {
	text := fmt.Sprintf("%d of %s", f.Failed, report.Plural(f.Runs, "run"))
	if f.PlainRuns > 0 && f.PlainRuns < f.Runs {
		text += fmt.Sprintf(" (plain runs: %d of %d)", f.PlainFailed, f.PlainRuns)
	}
	if cmp.Or(f.Symptom, report.Failure) != report.Failure {
		text += "; symptom: " + string(f.Symptom)
	}
	return text
}
