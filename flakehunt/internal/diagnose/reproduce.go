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

// maxSeedSearch finds a failure as rare as 1% nineteen times in twenty.
const maxSeedSearch = 300

// reproductions yields trials that fail every time, the simplest first.
func (l *lab) reproductions() iter.Seq[Trial] {
	var stages []iter.Seq[Trial]
	selections := l.selections()
	for _, tests := range selections {
		stages = append(stages, l.sampled(func(tally.Sample) []string { return tests }))
	}
	stages = append(stages, l.sampled(l.company), l.amongLateNeighbours())
	// A race report explains itself, and the searches would need the overlay built a second time.
	if l.sample.Symptom != report.Race {
		widest := selections[len(selections)-1]
		stages = append(stages, l.restepped(widest))
		for _, tests := range selections {
			stages = append(stages, l.lengthened(tests))
		}
		stages = append(stages, l.swept(Trial{Conditions: l.freshSeeds(), Tests: widest}, l.Delay), l.searched(l.calmest(widest)))
	}
	return func(yield func(Trial) bool) {
		for _, stage := range stages {
			for trial := range stage {
				if l.outOfTime() {
					return
				}
				if !l.reliable(trial) {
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

// reliable also rules out that flakehunt's other processes are the cause.
func (l *lab) reliable(t Trial) bool {
	return l.always(t, l.repeats()-1) && l.attempt(l.alone(t)) == recurs
}

// selections are the ways to run the test without other top-level tests: a subtest may need its siblings.
func (l *lab) selections() [][]string {
	switch test := l.Suspect.Test; {
	case test == failure.OutsideTests:
		return [][]string{nil}
	case test != vary.TopLevel(test):
		return [][]string{{test}, {vary.TopLevel(test)}}
	default:
		return [][]string{{test}}
	}
}

// company is the tests that ran in the sample's process, or nil if that was all of them.
func (l *lab) company(sample tally.Sample) []string {
	if len(sample.Failure.Company) == 0 || l.Suspect.Test == failure.OutsideTests {
		return nil
	}
	return sample.Failure.Company
}

func (l *lab) asSampled(sample tally.Sample, tests []string) Trial {
	t := Trial{Conditions: sample.Conditions, Tests: tests}
	t.Alone, t.Step.Each = false, false
	return t
}

// calmest is the sample with the fewest conditions.
func (l *lab) calmest(tests []string) Trial { return l.asSampled(l.Suspect.Samples[0], tests) }

// sampled yields the samples' own conditions. Those of stock runs come last, and first
// with seeds, because a seeded failure can be taken apart and an unseeded one only repeated.
func (l *lab) sampled(tests func(tally.Sample) []string) iter.Seq[Trial] {
	var controlled, stock []Trial
	for _, sample := range l.Suspect.Samples {
		t := l.asSampled(sample, tests(sample))
		switch {
		case t.NeedsOverlay():
			controlled = append(controlled, t)
		case t.Race:
			stock = append(stock, t)
		default:
			withSeeds := t.reseeded(l.freshSeeds())
			withSeeds.RapidSeed, withSeeds.GinkgoSeed = t.RapidSeed, t.GinkgoSeed
			stock = append(stock, withSeeds, t)
			if l.may(vary.Clock) { // its time of day may have passed
				withSeeds.Clock = sample.Began.UTC().Truncate(time.Second)
				stock = append(stock, withSeeds)
			}
		}
	}
	return slices.Values(slices.Concat(controlled, stock))
}

// amongLateNeighbours yields the samples with the other tests' delays too: what is late may be a parallel test, or a goroutine that one left.
func (l *lab) amongLateNeighbours() iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		for _, sample := range l.Suspect.Samples {
			t := l.asSampled(sample, l.company(sample))
			if t.Delays = slices.Concat(t.Delays, sample.Neighbours); len(sample.Neighbours) > 0 && !yield(t) {
				return
			}
		}
	}
}

// restepped yields a stepped sample with the step at each read in turn: on one clock, siblings' reads count too.
func (l *lab) restepped(tests []string) iter.Seq[Trial] {
	const mostReads = 40
	return func(yield func(Trial) bool) {
		i := slices.IndexFunc(l.Suspect.Samples, func(s tally.Sample) bool { return s.Conditions.Step.Each })
		if i < 0 {
			return
		}
		t := l.asSampled(l.Suspect.Samples[i], tests)
		t.Step.Read = mostReads
		for t.Step.Read = len(l.trace(t).Reads); t.Step.Read > 1; t.Step.Read-- {
			if !yield(t) {
				return
			}
		}
	}
}

// lengthened yields the samples with their delays doubled: one near its margin fails only now and then.
func (l *lab) lengthened(tests []string) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		for _, sample := range l.Suspect.Samples {
			if t := l.asSampled(sample, tests); len(t.Delays) > 0 && !yield(t.scaled(2)) {
				return
			}
		}
	}
}

// swept yields t with each of its sites delayed in turn, then with later passes and mixes.
func (l *lab) swept(t Trial, by time.Duration) iter.Seq[Trial] {
	const laterRounds = 40
	return func(yield func(Trial) bool) {
		if !l.may(vary.Schedule) {
			return
		}
		catalog := vary.NewCatalog(l.trace(t).Visits)
		firsts := catalog.Firsts(by)
		stop := l.spent + l.allowance()/3
		for i := 0; i < len(firsts)+laterRounds && len(firsts) > 0 && l.spent < stop; i++ {
			if i < len(firsts) {
				t.Delays = firsts[i : i+1]
			} else {
				t.Round = i + 1
				t.Conditions = catalog.Resolve(t.Conditions, by)
			}
			if len(t.Delays) > 0 && !yield(t) {
				return
			}
		}
	}
}

// searched yields t under fresh seeds that have failed once, if the test draws anything.
func (l *lab) searched(t Trial) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		t = t.without(vary.Race)
		if len(l.drawnSources(t.reseeded(l.freshSeeds()))) == 0 {
			return
		}
		// The rarer the failure, the longer the search, and its time is not taken from the experiments that follow.
		tries := min(maxSeedSearch, max(otherSeedTries, 10*l.Runs/l.Suspect.Count()))
		for i := 0; i < tries && l.searching < mostTime/2; i++ {
			t = t.reseeded(l.freshSeeds())
			t.SharedDraws = t.Rand != 0 && i%2 == 1
			before := l.spent
			failed := l.try(t) == recurs
			if l.searching += l.spent - before; failed && !yield(t) {
				return
			}
		}
	}
}

func first(trials iter.Seq[Trial], wanted func(Trial) bool) (Trial, bool) {
	for t := range trials {
		if wanted(t) {
			return t, true
		}
	}
	return Trial{}, false
}
