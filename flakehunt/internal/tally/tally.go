// Package tally counts one package's outcomes per test, and gathers equal failures into suspects.
package tally

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Run is one finished run of the hunt.
type Run struct {
	Index      int
	Conditions vary.Conditions
	// Plain is set if `go test` would have run it the same way.
	Plain bool
	// Empty is set if no test ran in it.
	Empty bool
	// LeftOut are the tests that it did without.
	LeftOut []string
	// Instrumented is as in the run's result.
	Instrumented bool
}

// Tally is one package's runs so far. It is not safe for concurrent use.
type Tally struct {
	Runs     []*Run
	Suspects []*Suspect

	outcomes   map[string][]outcome  // of the runs in which the test started, in the order of Runs
	durations  map[string]mean       // by test, and of whole runs under ""
	leftOut    map[string]int        // how many runs did without each test
	byTest     map[string][]*Suspect // the same as Suspects
	foldedInto []string              // the tests that have subtests without a stable name
}

type outcome struct {
	position int32 // in Runs
	runner.Outcome
}

// mean is a sum of durations, and their number.
type mean struct {
	sum time.Duration
	n   int
}

func (m mean) with(d time.Duration) mean { return mean{m.sum + d, m.n + 1} }

func (m mean) seconds() float64 {
	return (m.sum / time.Duration(max(1, m.n))).Round(time.Microsecond).Seconds()
}

// Seconds is the mean time of a run.
func (t *Tally) Seconds() float64 { return t.durations[""].seconds() }

// New returns an empty tally.
func New() *Tally {
	return &Tally{leftOut: map[string]int{}, durations: map[string]mean{}, outcomes: map[string][]outcome{}, byTest: map[string][]*Suspect{}}
}

// Add counts a run whose round of the sweep stood for the given delays.
// It returns the suspects that the run failed as.
func (t *Tally) Add(r Run, delays []vary.Delay, result *runner.Result) []*Suspect {
	position := len(t.Runs)
	r.Instrumented, r.Empty = result.Instrumented, len(result.Outcomes) == 0
	for _, test := range r.LeftOut {
		t.leftOut[test]++
	}
	t.Runs = append(t.Runs, &r)
	t.set(failure.OutsideTests, position, runner.Passed)
	for test, outcome := range result.Outcomes {
		t.set(test, position, outcome)
	}
	t.durations[""] = t.durations[""].with(result.Wall)
	for test, d := range result.Durations {
		t.durations[test] = t.durations[test].with(d)
	}
	var failed []*Suspect
	for rank, f := range result.Failures {
		s := t.suspect(f.Test, f.Key)
		s.add(newSample(Occurrence{Run: &r, position: position, process: f.Process, rank: rank}, delays, f, result))
		failed = append(failed, s)
	}
	return failed
}

// Has reports whether a run has failed in that test with that key.
func (t *Tally) Has(test, key string) bool {
	return slices.ContainsFunc(t.byTest[test], func(s *Suspect) bool { return s.Key == key })
}

// suspect returns the one with that test and key, which it adds if there is none.
func (t *Tally) suspect(test, key string) *Suspect {
	for _, s := range t.byTest[test] {
		if s.Key == key {
			return s
		}
	}
	s := &Suspect{Test: test, Key: key}
	t.Suspects, t.byTest[test] = append(t.Suspects, s), append(t.byTest[test], s)
	return s
}

func (t *Tally) set(test string, position int, to runner.Outcome) {
	outcomes := t.outcomes[test]
	i, found := slices.BinarySearchFunc(outcomes, position, func(o outcome, position int) int { return int(o.position) - position })
	if !found {
		outcomes = slices.Insert(outcomes, i, outcome{position: int32(position)})
	}
	outcomes[i].Outcome = to
	t.outcomes[test] = outcomes
}

// HasRun reports whether the test has passed or failed in any run. A subtest
// that was folded into an ancestor, as one named after a value is, counts as that ancestor.
func (t *Tally) HasRun(test string) bool {
	return slices.ContainsFunc(t.outcomes[test], func(o outcome) bool { return o.Outcome >= runner.Passed }) ||
		slices.ContainsFunc(t.foldedInto, func(ancestor string) bool { return strings.HasPrefix(test, ancestor+"/") })
}

// Passing lists the runs in which the test passed.
func (t *Tally) Passing(test string) []*Run {
	var passing []*Run
	for _, o := range t.outcomes[test] {
		if o.Outcome == runner.Passed {
			passing = append(passing, t.Runs[o.position])
		}
	}
	return passing
}

// countedFailures gives the positions of the runs in which the test failed in a way that was not discounted.
func (t *Tally) countedFailures(test string) map[int]bool {
	positions := map[int]bool{}
	for _, s := range t.byTest[test] {
		for _, o := range s.occurrences {
			positions[o.position] = true
		}
	}
	return positions
}

// Tests returns every test's counts, with the runner's name for it and no package.
func (t *Tally) Tests() []report.Test {
	var tests []report.Test
	for _, name := range slices.Sorted(maps.Keys(t.outcomes)) {
		var counts [runner.Failed + 1]int
		for _, o := range t.outcomes[name] {
			counts[o.Outcome]++
		}
		failed := len(t.countedFailures(name))
		if name == failure.OutsideTests && failed == 0 {
			continue
		}
		tests = append(tests, report.Test{
			Test: name, Passed: counts[runner.Passed], Skipped: counts[runner.Skipped],
			Failed: failed, Induced: counts[runner.Failed] - failed,
			SubtestFailed: counts[runner.SubtestFailed], Interrupted: counts[runner.Interrupted],
			Seconds: t.durations[name].seconds(), Unreached: len(t.Runs) - len(t.outcomes[name]),
		})
	}
	return tests
}

// Finding returns the suspect's rates and messages, under the package and name that a report gives its test.
// Its cause and replay are diagnosis's to add.
func (t *Tally) Finding(s *Suspect, pkg, name string) report.Finding {
	first := s.Samples[0].Failure
	f := report.Finding{
		ID: report.ID(pkg, name, s.Key), Package: pkg, Test: name, Spec: first.Spec,
		Symptom: first.Symptom, Says: first.Says, Messages: report.DifferentlyWorded(s.messages()), Outputs: s.commonOutputs(),
	}
	if first.FormerKey != "" {
		f.FormerID = report.ID(pkg, name, first.FormerKey)
	}
	for _, o := range s.occurrences {
		f.Failed++
		f.FailedRuns = append(f.FailedRuns, o.Run.Index)
		if o.Run.Plain {
			f.PlainFailed++
		}
	}
	failedSomehow := t.countedFailures(s.Test)
	for _, o := range t.outcomes[s.Test] {
		if o.Outcome != runner.Passed && o.Outcome != runner.SubtestFailed && !failedSomehow[int(o.position)] {
			continue
		}
		f.Runs++
		if t.Runs[o.position].Plain {
			f.PlainRuns++
		}
	}
	slices.Sort(f.FailedRuns)
	return f
}
