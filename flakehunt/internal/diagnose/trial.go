package diagnose

import (
	"iter"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Trial is one experiment: some tests under some conditions.
type Trial struct {
	vary.Conditions
	// Tests is nil for the user's whole selection.
	Tests []string

	instrumented bool // as in runner.Job
}

func (t Trial) job() runner.Job {
	return runner.Job{Conditions: t.Conditions, Tests: t.Tests, Instrumented: t.instrumented, ShortHangLimit: true}
}

// exclusiveJob runs the trial with no other process of ours beside it.
func (t Trial) exclusiveJob() runner.Job {
	job := t.job()
	job.Exclusive = true
	return job
}

func (t Trial) with(source *vary.Source, from vary.Conditions) Trial {
	t.Conditions = t.With(source, from)
	return t
}

// without keeps Ginkgo's seed, which is as much a seed as an order: left out, it comes from the clock.
func (t Trial) without(sources ...*vary.Source) Trial {
	ginkgo := t.GinkgoSeed
	t.Conditions = t.Without(sources...)
	t.GinkgoSeed = ginkgo
	return t
}

func (t Trial) reseeded(from vary.Conditions) Trial {
	for _, source := range vary.All().Seeded() {
		t = t.with(source, from)
	}
	t.GinkgoSeed = from.GinkgoSeed
	return t
}

func (t Trial) hasCoarseClock() bool { return t.Resolution > time.Microsecond }

// dependsOnLoad reports a trial whose delay can miss, or whose clock can tick while the process waits for a core.
func (t Trial) dependsOnLoad() bool { return len(t.Delays) > 0 || t.hasCoarseClock() }

func (t Trial) sameConditions(other Trial) bool { return t.String() == other.String() }

// spellable is the trial as -with can spell it: its delays belong to no one test.
func (t Trial) spellable() Trial {
	t.Delays = slices.Clone(t.Delays)
	for i := range t.Delays {
		t.Delays[i].Test = ""
	}
	return t
}

func first(trials iter.Seq[Trial], wanted func(Trial) bool) (Trial, bool) {
	for t := range trials {
		if wanted(t) {
			return t, true
		}
	}
	return Trial{}, false
}

// minimal returns a small subset of items that still satisfies enough, which all of them do.
// One item among n is found in about log n tries, and k that work together in about k log n.
func minimal[T any](items []T, enough func([]T) bool) []T {
	var search func(items, kept []T) []T
	search = func(items, kept []T) []T {
		if len(items) <= 1 {
			return items
		}
		first, second := items[:len(items)/2], items[len(items)/2:]
		if enough(slices.Concat(kept, first)) {
			return search(first, kept)
		}
		if enough(slices.Concat(kept, second)) {
			return search(second, kept)
		}
		first = search(first, slices.Concat(kept, second))
		return slices.Concat(first, search(second, slices.Concat(kept, first)))
	}
	return search(items, nil)
}
