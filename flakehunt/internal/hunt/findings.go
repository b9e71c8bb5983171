package hunt

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/snag/snag/flakehunt/internal/diagnose"
	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// finish puts the package into the report, and frees what it holds.
func (p *packageHunt) finish() {
	p.suite.Close()
	if p.info.HasTests && p.hunt.plannedRuns() > 0 {
		p.hunt.progress.Grow(int64(len(p.tally.Runs) - p.hunt.plannedRuns()))
	}
	for _, test := range p.suite.AlwaysHung() {
		p.note(test, "hung every time, so it was left out of later runs")
	}
	tests, findings := p.tally.Tests(), p.findings()
	packages := []report.Package{p.packageReport(len(tests))}
	listed := map[string]bool{p.info.Name: true}
	for i := range tests {
		test := &tests[i]
		test.Slow = p.slow[vary.TopLevel(test.Test)] > 0
		covered := p.coverageOf(test.Test)
		test.FurtherSeeds, test.Interleavings = covered.seeds, covered.interleavings
		test.Package, test.Test = p.suite.Identify(test.Test)
		if !listed[test.Package] { // another runner's classes share the runs of its command
			class := packages[0]
			class.Package, class.Unfinished, listed[test.Package] = test.Package, nil, true
			packages = append(packages, class)
		}
	}
	p.finished, p.tally, p.progressOf, p.recording, p.paths, p.quickest, p.candidates = true, nil, nil, nil, nil, nil, nil
	p.hunt.mu.Lock()
	defer p.hunt.mu.Unlock()
	r := &p.hunt.report
	r.Packages, r.Tests, r.Findings = append(r.Packages, packages...), append(r.Tests, tests...), append(r.Findings, findings...)
}

func (p *packageHunt) packageReport(tests int) report.Package {
	pkg := report.Package{Package: p.info.Name, Status: report.OK, Unfinished: p.unfinished}
	switch {
	case p.buildError != nil:
		pkg.Status, pkg.Output = report.BuildFailed, p.buildError.Output
		return pkg
	case p.info.HasTests && p.order == nil:
		pkg.Status = report.NotRun
		return pkg
	case tests == 0 && len(p.order) == 0:
		pkg.Status = report.NoTests
		return pkg
	}
	pkg.Runs, pkg.Seconds, pkg.Lost, pkg.Varied = len(p.tally.Runs), p.tally.Seconds(), p.lost, map[string]int{}
	for _, r := range p.tally.Runs {
		if r.Plain {
			pkg.PlainRuns++
		}
		pkg.Conditions = append(pkg.Conditions, report.Run{Index: r.Index, With: r.Conditions.String(), LeftOut: r.LeftOut})
		for _, source := range append(r.Conditions.Sources().Without(p.hunt.options.InEveryRun...), p.hunt.options.InEveryRun...) {
			if !r.Empty {
				pkg.Varied[source.Name]++
			}
		}
	}
	slices.SortFunc(pkg.Conditions, func(a, b report.Run) int { return cmp.Compare(a.Index, b.Index) })
	return pkg
}

// countsOf is a suspect as a finding without a diagnosis. The lock must be held while runs are under way.
func (p *packageHunt) countsOf(s *tally.Suspect) report.Finding {
	pkg, name := p.suite.Identify(s.Test)
	return p.tally.Finding(s, pkg, name)
}

func (p *packageHunt) isKnown(s *tally.Suspect) bool {
	return p.hunt.options.Baseline != nil && p.hunt.options.Baseline.Excuses(p.countsOf(s))
}

// mayBeExcused reports a suspect that a quarantine or -gate is likely to let pass, so that -failfast must not stop at it.
func (p *packageHunt) mayBeExcused(s *tally.Suspect) bool {
	options := p.hunt.options
	return slices.ContainsFunc(options.Quarantine, func(q report.Quarantine) bool { return !q.Expired && q.Covers(p.info.Name, s.Test) }) ||
		options.IsUngated != nil && options.IsUngated(p.info.Name, s.Test)
}

func (p *packageHunt) findings() []report.Finding {
	var findings []report.Finding
	for _, s := range p.tally.Suspects {
		if s.Count() == 0 {
			continue
		}
		if s.Guessed() && s.Test != failure.OutsideTests {
			p.note(s.Test, "was running when the failure came, but nothing shows that it is to blame")
		}
		findings = append(findings, p.finding(s))
	}
	p.noteUnseen(findings)
	return findings
}

func (p *packageHunt) finding(s *tally.Suspect) report.Finding {
	d := p.progress(s).diagnosis
	if d == nil {
		d = new(diagnose.Undiagnosed(p.caseOf(s, p.recording, 0)))
	}
	f := p.countsOf(s)
	d.Fill(&f, p.info.Tree)
	f.Module, f.Logged = p.info.Module, p.isLogged(f, s.Samples[0].Failure.At)
	chance := float64(f.Failed) / float64(f.Runs)
	if d.Cause != vary.UnknownCause && d.Reproduced > 0 {
		chance = float64(d.Reproduced) / float64(d.Tried)
	}
	f.Replay.Command = p.suite.ReplayCommand(runner.Replay{Conditions: d.Replay.Conditions, Tests: d.Replay.Tests, Test: s.Test, Symptom: f.Symptom, Chance: chance})
	f.Replay.With, f.Replay.Tests = d.Replay.String(), d.Replay.Tests
	f.Next = p.nextStep(s, f, *d)
	if p.progress(s).diagnosis == nil && p.isKnown(s) {
		return p.hunt.options.Baseline.WithRecordedDiagnosis(f, p.info.Tree)
	}
	return f
}

// nextStep is empty if the finding has a cause and its diagnosis ended by itself.
func (p *packageHunt) nextStep(s *tally.Suspect, f report.Finding, d diagnose.Diagnosis) report.Next {
	// Other tests can be left out only if the failure has come back without them.
	var alone []string
	if len(d.Replay.Tests) == 1 && d.Reproduced > 0 {
		alone = d.Replay.Tests
	}
	switch {
	case d.Evidence.CutShort:
		return report.Next{Text: p.whyCutShort(s) + " This command goes on with it alone:", Command: p.commandToDiagnose(f, alone)}
	case d.Cause != vary.UnknownCause:
		return report.Next{}
	case d.Evidence.Pattern == report.AlwaysFails:
		return report.Next{Text: "It looks broken, not flaky: run the replay, and fix it as an ordinary failure."}
	case len(p.plan.Vary) == 0:
		return report.Next{Text: "Nothing was varied. Hunt it with every source:", Command: p.suite.HuntCommand(nil, alone)}
	case d.Reproduced > 0:
		return report.Next{Text: "Something that flakehunt does not control decides, such as the timing of I/O or of another process. " +
			"Run the replay until it fails, and compare its output with a pass."}
	}
	flags := append([]string{"-count=" + strconv.Itoa(10*max(usualCount, f.Runs))}, p.hunt.options.Flags...)
	return report.Next{Text: "Read the log of the failing run. A longer hunt may give failures to experiment on:", Command: p.suite.HuntCommand(flags, alone)}
}

func (p *packageHunt) whyCutShort(s *tally.Suspect) string {
	switch {
	case p.progress(s).diagnosis == nil && !p.wantsDiagnosis(s):
		return "Its diagnosis was not asked for."
	case p.hunt.options.Budget > 0:
		return "Diagnosis ran out of time: -budget was used."
	}
	return "Diagnosis ran out of time."
}

// commandToDiagnose repeats the hunt's runs as far as the finding's last failure, or all that there were.
func (p *packageHunt) commandToDiagnose(f report.Finding, tests []string) string {
	count := max(len(p.tally.Runs), slices.Max(f.FailedRuns)+1)
	flags := []string{"-diagnose", f.Test, "-count=" + strconv.Itoa(count), "-seed", p.plan.Seed, "-date", p.plan.Date.Format(time.DateOnly)}
	return p.suite.HuntCommand(append(flags, p.hunt.options.Flags...), tests)
}
