package diagnose

import (
	"iter"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// reproductions yields trials that fail every time: at most one from each stage, the simplest stage first.
func (e *experiments) reproductions() iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		for _, stage := range e.stages() {
			for trial := range stage {
				if e.past(searchUntil) {
					return
				}
				if !e.failsReliably(trial) {
					continue
				}
				if !yield(trial) {
					return
				}
				break
			}
		}
	}
}

// stages lists the ways to look for a trial that fails every time. None runs anything until it is iterated.
func (e *experiments) stages() []iter.Seq[Trial] {
	var stages []iter.Seq[Trial]
	for _, tests := range e.selections() {
		stages = append(stages, e.sampled(func(tally.Sample) []string { return tests }))
	}
	if !e.abilities.SelectsTests {
		return stages
	}
	stages = append(stages, slices.Values(e.simplified), e.sampled(e.company), e.amongLateNeighbours(1))
	// A race report explains itself, and the searches would need the overlay built a second time.
	if e.sample.Symptom == report.Race {
		return stages
	}
	stages = append(stages, e.withStepAtEachRead(e.widest()))
	for _, tests := range e.selections() {
		stages = append(stages, e.withLongerDelays(tests))
	}
	return append(stages, e.amongLateNeighbours(2),
		e.withEachSiteLate(Trial{Conditions: e.freshSeeds(), Tests: e.widest()}), e.withFailingSeeds(e.leastVaried(e.widest())))
}

// failsReliably also rules out that flakehunt's other processes are the cause.
// The first run comes by itself, because its cost decides how many more are needed.
func (e *experiments) failsReliably(t Trial) bool {
	return (e.failsTimes(t, 1) || t.hasCoarseClock() && e.failsTimes(t, 1)) && e.failsTimes(t, e.repeats()-2) &&
		(e.every(t.exclusiveJob(), 1, recurs) || t.dependsOnLoad() && e.run(t.exclusiveJob()) == recurs)
}

// selections are the ways to run the test without other top-level tests: a subtest may need its siblings.
func (e *experiments) selections() [][]string {
	switch test := e.Suspect.Test; {
	case test == failure.OutsideTests:
		return [][]string{nil}
	case test != vary.TopLevel(test):
		return [][]string{{test}, {vary.TopLevel(test)}}
	default:
		return [][]string{{test}}
	}
}

// narrowest selects only the test.
func (e *experiments) narrowest() []string { return e.selections()[0] }

// widest selects the test's top-level test.
func (e *experiments) widest() []string { return e.selections()[len(e.selections())-1] }

// company is the tests that ran in the sample's process, or nil for the user's whole selection.
func (e *experiments) company(sample tally.Sample) []string {
	if len(sample.Failure.Company) == 0 || e.Suspect.Test == failure.OutsideTests {
		return nil
	}
	return sample.Failure.Company
}

func (e *experiments) asSampled(sample tally.Sample, tests []string) Trial {
	t := Trial{Conditions: sample.Conditions, Tests: tests}
	t.Alone, t.Step.Each, t.Interleaving = false, false, vary.Interleaving{}
	return t
}

// leastVaried is the sample with the fewest conditions.
func (e *experiments) leastVaried(tests []string) Trial {
	return e.asSampled(e.Suspect.Samples[0], tests)
}

// sampled yields the samples' own conditions. Those of stock runs come later, and first with seeds, because a
// seeded failure can be taken apart and an unseeded one only repeated. The slow race build comes last.
func (e *experiments) sampled(tests func(tally.Sample) []string) iter.Seq[Trial] {
	var controlled, stock, raceBuild []Trial
	for _, sample := range e.Suspect.Samples {
		t := e.asSampled(sample, tests(sample))
		if t.Race {
			raceBuild, t = append(raceBuild, t), t.without(vary.Race)
		}
		switch {
		case e.sample.Symptom == report.Race && sample.Conditions.Race:
		case t.NeedsOverlay():
			controlled = append(controlled, t)
		default:
			withSeeds := t.reseeded(e.freshSeeds())
			withSeeds.RapidSeed, withSeeds.GinkgoSeed = t.RapidSeed, t.GinkgoSeed
			stock = append(stock, withSeeds, t)
			if e.mayVary(vary.Clock) { // its time of day may have passed
				stock = append(stock, withSeeds.at(sample.Began.Truncate(time.Second)))
			}
		}
	}
	return slices.Values(slices.Concat(controlled, stock, raceBuild))
}
