// Package tally counts one package's outcomes per test, and gathers equal failures into suspects.
package tally

import (
	"maps"
	"slices"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Run is one finished run of the hunt.
type Run struct {
	Index      int
	Conditions vary.Conditions
	// Plain is set if `go test` would have run it the same way.
	Plain bool
}

// Tally is one package's runs so far. It is not safe for concurrent use.
type Tally struct {
	Runs     []Run
	Suspects []*Suspect

	outcomes map[string][]outcome // of the runs in which the test started, in the order of Runs
}

type outcome struct {
	position int32 // in Runs
	gotest.Outcome
}

// New returns an empty tally.
func New() *Tally { return &Tally{outcomes: map[string][]outcome{}} }

// Add counts a run whose round of the sweep stood for the given delays.
// It returns the suspects that the run failed as.
func (t *Tally) Add(r Run, delays []vary.Delay, result *gotest.Result) []*Suspect {
	position := len(t.Runs)
	t.Runs = append(t.Runs, r)
	t.set(failure.OutsideTests, position, gotest.Passed)
	for test, outcome := range result.Outcomes {
		t.set(test, position, outcome)
	}
	var failed []*Suspect
	for _, f := range result.Failures {
		i := slices.IndexFunc(t.Suspects, func(s *Suspect) bool { return s.Test == f.Test && s.Key == f.Key })
		if i < 0 {
			i, t.Suspects = len(t.Suspects), append(t.Suspects, &Suspect{Test: f.Test, Key: f.Key})
		}
		t.Suspects[i].add(position, newSample(r, delays, f, result))
		failed = append(failed, t.Suspects[i])
	}
	return failed
}

func (t *Tally) set(test string, position int, to gotest.Outcome) {
	outcomes := t.outcomes[test]
	i, found := slices.BinarySearchFunc(outcomes, position, func(o outcome, position int) int { return int(o.position) - position })
	if !found {
		outcomes = slices.Insert(outcomes, i, outcome{position: int32(position)})
	}
	outcomes[i].Outcome = to
	t.outcomes[test] = outcomes
}

// Acquit marks as the hunt's own doing the suspect's failures in the runs that induced picks.
// It reports whether any failure is left.
func (t *Tally) Acquit(s *Suspect, induced func(Run) bool) (left bool) {
	s.positions = slices.DeleteFunc(s.positions, func(position int) bool { return induced(t.Runs[position]) })
	s.Samples = slices.DeleteFunc(s.Samples, func(sample Sample) bool { return induced(sample.Run) })
	return len(s.positions) > 0
}

// Passing lists the runs in which the test passed.
func (t *Tally) Passing(test string) []Run {
	var passing []Run
	for _, o := range t.outcomes[test] {
		if o.Outcome == gotest.Passed {
			passing = append(passing, t.Runs[o.position])
		}
	}
	return passing
}

// realFailures gives, by test, the runs in which it failed and was not acquitted.
func (t *Tally) realFailures() map[string]map[int]bool {
	failures := map[string]map[int]bool{}
	for _, s := range t.Suspects {
		for _, position := range s.positions {
			if failures[s.Test] == nil {
				failures[s.Test] = map[int]bool{}
			}
			failures[s.Test][position] = true
		}
	}
	return failures
}

// Tests returns every test's counts.
func (t *Tally) Tests(pkg string) []report.Test {
	failures := t.realFailures()
	var tests []report.Test
	for _, name := range slices.Sorted(maps.Keys(t.outcomes)) {
		var counts [gotest.Failed + 1]int
		for _, o := range t.outcomes[name] {
			counts[o.Outcome]++
		}
		if name == failure.OutsideTests && len(failures[name]) == 0 {
			continue
		}
		tests = append(tests, report.Test{
			Package: pkg, Test: name,
			Passed: counts[gotest.Passed], Skipped: counts[gotest.Skipped],
			Failed: len(failures[name]), Induced: counts[gotest.Failed] - len(failures[name]),
			SubtestFailed: counts[gotest.SubtestFailed], Interrupted: counts[gotest.Interrupted],
			Unreached: len(t.Runs) - len(t.outcomes[name]),
		})
	}
	return tests
}

// Finding returns the suspect's rates and words; its cause and replay are diagnosis's to add.
func (t *Tally) Finding(pkg string, s *Suspect) report.Finding {
	first := s.Samples[0].Failure
	f := report.Finding{
		ID: report.ID(pkg, s.Test, s.Key), Package: pkg, Test: s.Test, Spec: first.Spec,
		Symptom: first.Symptom, Says: first.Says, Outputs: s.commonOutputs(),
	}
	failed := map[int]bool{}
	for _, position := range s.positions {
		failed[position] = true
	}
	failedSomehow := t.realFailures()[s.Test]
	for _, o := range t.outcomes[s.Test] {
		position := int(o.position)
		if o.Outcome != gotest.Passed && o.Outcome != gotest.SubtestFailed && !failedSomehow[position] {
			continue
		}
		r := t.Runs[position]
		f.Runs++
		if r.Plain {
			f.PlainRuns++
		}
		if failed[position] {
			f.Failed++
			f.FailedRuns = append(f.FailedRuns, r.Index)
			if r.Plain {
				f.PlainFailed++
			}
		}
	}
	slices.Sort(f.FailedRuns)
	return f
}
