package diagnose

import (
	"fmt"
	"slices"
	"sync"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Induced says how the hunt itself caused a failure.
type Induced struct {
	Note string
	// In picks the failures that it caused.
	In func(tally.Occurrence) bool
	// Predictable is set if In can tell those from others in runs that are still to come.
	Predictable bool
}

func inducedInAllRuns(note string) Diagnosis {
	return Diagnosis{Induced: &Induced{Note: note, In: func(tally.Occurrence) bool { return true }}}
}

// inducedBy describes a failure that the trial shows and its control does not, in the runs that pick chooses.
func inducedBy(t, control Trial, note string, pick func(*tally.Run) bool) Diagnosis {
	in := func(o tally.Occurrence) bool { return pick(o.Run) }
	return Diagnosis{Replay: t, Control: &control, Induced: &Induced{Note: note + "; those runs do not count", In: in, Predictable: true}}
}

func inducedByShift(t Trial) Diagnosis {
	return inducedBy(t, t.without(vary.Clock),
		"fails whenever the clock is shifted far enough, as a test does that compares it with file times or another process's clock",
		func(r *tally.Run) bool { return !r.Conditions.Clock.IsZero() && r.Conditions.FileLag <= t.FileLag }) // a lag puts file times on the shifted clock
}

func inducedByStep(t Trial) Diagnosis {
	return inducedBy(t, t.without(vary.Clock), "fails from the way that flakehunt steps the clock, and not from crossing a boundary",
		func(r *tally.Run) bool { return r.Conditions.Step.Read != 0 && r.Conditions.FileLag <= t.FileLag })
}

// causedByInstrument reports a failure that needs no condition, only what the runner adds in order to set them.
func (e *experiments) causedByInstrument() (Diagnosis, bool) {
	if e.sample.InHooks {
		return inducedInAllRuns("crashed inside flakehunt's hooks, which is flakehunt's bug: " + e.sample.Says), true
	}
	i := slices.IndexFunc(e.Suspect.Samples, func(s tally.Sample) bool { return s.Run.Instrumented })
	if i < 0 || slices.ContainsFunc(e.Passing, func(r *tally.Run) bool { return r.Instrumented }) ||
		len(e.Passing) == 0 && !e.Suspect.Always(func(o tally.Occurrence) bool { return o.Run.Instrumented }) {
		return Diagnosis{}, false
	}
	for _, tests := range [][]string{e.widest(), e.company(e.Suspect.Samples[i])} {
		stock, instrumented := Trial{Tests: tests}, Trial{Tests: tests, instrumented: true}
		// A test that fails at random follows this pattern less than once in 250 times, and it has never passed with the instrument.
		const pairs = 4
		matching := 0
		for matching < pairs && e.try(instrumented) == recurs && e.try(stock) == passes {
			matching++
		}
		if matching == pairs {
			note := fmt.Sprintf("fails with %s even when nothing is varied, and passes without it, so what needs that was not tried on it", e.abilities.Instrument)
			return inducedBy(instrumented, stock, note, func(r *tally.Run) bool { return r.Instrumented }), true
		}
	}
	return Diagnosis{}, false
}

// causedByOwnClocks reports a failure that comes back when each test has a clock of its own, and not on one clock.
func (e *experiments) causedByOwnClocks() (Diagnosis, bool) {
	for _, sample := range e.Suspect.Samples {
		one := e.asSampled(sample, e.company(sample))
		each := one
		each.Step = sample.Conditions.Step
		if each.Step.Each && e.count(each.job(), 4, recurs) >= 2 && e.every(one.job(), 2*e.repeats(), passes) {
			return inducedByStep(each), true
		}
	}
	return Diagnosis{}, false
}

func (e *experiments) allSamples(are func(tally.Sample) bool) bool {
	return !slices.ContainsFunc(e.Suspect.Samples, func(s tally.Sample) bool { return !are(s) })
}

func (e *experiments) failedOnlyWhenDelayed() bool {
	return e.allSamples(func(s tally.Sample) bool { return len(s.Conditions.Delays) > 0 })
}

// causedByHunt looks for the hunt's part in a failure that did not come back when run alone.
// wideMargin is the lateness above -delay that gives the failure, if one was found.
func (e *experiments) causedByHunt(recheck Diagnosis, wideMargin *Diagnosis) (Diagnosis, bool) {
	crowded := e.allSamples(func(s tally.Sample) bool { return s.Crowded })
	// At the hunt's rate, that many passes in a row would come about less than once in a hundred times.
	surelyGone := recheck.Tried*e.Suspect.Count() >= 5*e.Runs && e.Suspect.Count() >= 5
	runs := report.Plural(recheck.Tried, "run")
	switch {
	case wideMargin != nil && (crowded || e.failedOnlyWhenDelayed()):
		late := wideMargin.Evidence.Delays[0]
		return inducedInAllRuns(fmt.Sprintf("failed only under the hunt's own load, and not in %s alone; at %s it fails when %s, which is more than -delay",
			runs, late.At, describeDelay(late, late.At))), true
	case crowded && (e.sample.Collided || e.copiesCollide(recheck.Replay)):
		return inducedInAllRuns("fails only beside another copy of itself, as with a fixed port or file; those runs do not count, and -p 1 avoids them"), true
	case crowded && surelyGone:
		return inducedInAllRuns(fmt.Sprintf("failed only beside flakehunt's other runs, and not in %s alone; those runs do not count, and -p 1 avoids them", runs)), true
	case e.failedOnlyWhenDelayed() && e.sample.Key == failure.HangKey && e.sample.At.File == "":
		return inducedInAllRuns("hung outside its own code in a delayed run, and never again; that run does not count"), true
	}
	return Diagnosis{}, false
}

// copiesCollide reports whether copies of a trial that run at once fail each other.
func (e *experiments) copiesCollide(t Trial) bool {
	const rounds, enough = 20, 3
	results := make([]*runner.Result, min(4, e.Runner.Parallelism()))
	failed := 0
	for round := 0; round < rounds && len(results) > 1 && failed < enough && !e.outOfTime(); round++ {
		var copies sync.WaitGroup
		for i := range results {
			copies.Go(func() { results[i], _ = e.runWithinLimit(t.job()) })
		}
		copies.Wait()
		for _, result := range results {
			if result != nil && e.judge(result) == recurs {
				failed++
			}
		}
	}
	return failed >= enough
}
