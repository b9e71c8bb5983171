package diagnose

import (
	"iter"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// This file makes the trials with delays that diagnosis searches through.

func (t Trial) delayedBy(delays ...vary.Delay) Trial {
	t.Delays = delays
	return t
}

func (t Trial) totalDelay() (total time.Duration) {
	for _, delay := range t.Delays {
		total += delay.By
	}
	return total
}

func (t Trial) scaled(factor float64) Trial {
	t.Delays = slices.Clone(t.Delays)
	for i, delay := range t.Delays {
		t.Delays[i].By = max(time.Microsecond, time.Duration(float64(delay.By)*factor).Round(time.Microsecond))
	}
	return t
}

// amongLateNeighbours yields the samples with the other tests' delays too: what is late may be a parallel test, or a goroutine that one left.
func (e *experiments) amongLateNeighbours(scale float64) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		for _, sample := range e.Suspect.Samples {
			t := e.asSampled(sample, e.company(sample))
			if len(sample.Neighbours) > 0 && !yield(t.delayedBy(slices.Concat(t.Delays, sample.Neighbours)...).scaled(scale)) {
				return
			}
		}
	}
}

// withLongerDelays yields the samples with their delays doubled: one near its margin fails only now and then.
func (e *experiments) withLongerDelays(tests []string) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		for _, sample := range e.Suspect.Samples {
			t := e.asSampled(sample, tests)
			if len(t.Delays) > 0 && !yield(t.scaled(2)) {
				return
			}
		}
	}
}

// withEachSiteLate yields t with each of its sites delayed in turn, then with later passes and mixes.
func (e *experiments) withEachSiteLate(t Trial) iter.Seq[Trial] {
	const laterRounds = 40
	return func(yield func(Trial) bool) {
		if !e.mayVary(vary.Schedule) {
			return
		}
		catalog := vary.NewCatalog(e.trace(t).Visits)
		firsts, goOn := catalog.Firsts(e.Plan.Delay), e.within(3)
		for _, delay := range firsts {
			if !goOn() || !yield(t.delayedBy(delay)) {
				return
			}
		}
		e.sweptAllSites = !e.cutShort
		for round := len(firsts) + 1; round <= len(firsts)+laterRounds && len(firsts) > 0 && goOn(); round++ {
			later := t.without(vary.Schedule)
			later.Round, later.RoundDelay = round, e.Plan.Delay
			later.Conditions = catalog.Resolve(later.Conditions)
			if len(later.Delays) > 0 && !yield(later) {
				return
			}
		}
	}
}
