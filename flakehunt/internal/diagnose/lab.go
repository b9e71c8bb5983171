package diagnose

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// A diagnosis may take leastTime, or as long as allowedRuns of its test, up to mostTime.
const (
	leastTime   = 20 * time.Second
	allowedRuns = 100
	mostTime    = 5 * time.Minute
)

type answer int

const (
	neither answer = iota // another failure, a skip, or no time left
	recurs
	passes
)

// lab runs one case's experiments.
type lab struct {
	Case
	ctx    context.Context
	sample gotest.Failure

	spent     time.Duration // in the test's own processes; waiting for a core does not count
	searching time.Duration // the part of spent that went on trying seeds
	runs      int
	seedsFed  int // keeps fresh seeds fresh across searches
	stacks    [][]failure.Frame
	last      *gotest.Result
	// constant is a trial that always failed, though nothing was found to make it pass.
	constant *Trial
}

func newLab(ctx context.Context, c Case) *lab {
	// Seeds of their own: the hunt's have been tried.
	c.Plan.Seed += " diagnosis"
	return &lab{Case: c, ctx: ctx, sample: c.Suspect.Samples[0].Failure, stacks: slices.Clone(c.Suspect.Stacks)}
}

// cost is the mean time of an experiment so far.
func (l *lab) cost() time.Duration { return l.spent / time.Duration(max(1, l.runs)) }

func (l *lab) allowance() time.Duration { return min(max(leastTime, allowedRuns*l.cost()), mostTime) }

func (l *lab) pastDeadline() bool {
	return l.ctx.Err() != nil || !l.Deadline.IsZero() && time.Now().After(l.Deadline)
}

func (l *lab) outOfTime() bool { return l.spent-l.searching > l.allowance() || l.pastDeadline() }

// repeats is how many equal answers in a row are believed.
func (l *lab) repeats() int {
	switch cost := l.cost(); {
	case cost < 100*time.Millisecond:
		return 5
	case cost < 2*time.Second:
		return 3
	}
	return 2
}

func (l *lab) job(t Trial) gotest.Job {
	return gotest.Job{Conditions: t.Conditions, Tests: t.Tests, Hasty: true}
}

// do runs a job whether or not the allowance is spent.
func (l *lab) do(job gotest.Job) answer {
	result, err := l.Suite.Run(l.ctx, job)
	if err != nil {
		l.last = &gotest.Result{}
		l.spent += time.Second // a job that cannot run must not be tried without end
		return neither
	}
	l.last, l.spent, l.runs = result, l.spent+result.Wall, l.runs+1
	return l.judge(result)
}

func (l *lab) judge(result *gotest.Result) answer {
	test := l.Suspect.Test
	for _, f := range result.Failures {
		if l.isSuspects(f) {
			if len(f.Stack) > 0 {
				l.stacks = append(l.stacks, f.Stack)
			}
			return recurs
		}
	}
	switch {
	case result.Outcomes[test] == gotest.Passed, test == failure.OutsideTests && len(result.Failures) == 0:
		return passes
	case result.Outcomes[test] == 0 && result.Outcomes[vary.TopLevel(test)] == gotest.Passed && len(result.Outcomes) > 1:
		return passes // the subtest is named after a value that did not come up
	}
	return neither
}

// isSuspects reports whether a failure is the one under study. A race goes to whichever subtest happens to be running.
func (l *lab) isSuspects(f gotest.Failure) bool {
	s := l.Suspect
	return f.Key == s.Key && (f.Test == s.Test || f.Guessed || s.Guessed() || s.Folded && strings.HasPrefix(f.Test, s.Test+"/") ||
		f.Symptom == report.Race && vary.TopLevel(f.Test) == vary.TopLevel(s.Test))
}

func (l *lab) attempt(job gotest.Job) answer {
	if l.outOfTime() {
		l.last = &gotest.Result{}
		return neither
	}
	return l.do(job)
}

func (l *lab) try(t Trial) answer { return l.attempt(l.job(t)) }

func (l *lab) every(job gotest.Job, n int, want answer) bool {
	for range n {
		if l.attempt(job) != want {
			return false
		}
	}
	return true
}

func (l *lab) always(t Trial, n int) bool { return l.every(l.job(t), n, recurs) }

func (l *lab) fails(t Trial) bool { return l.always(t, l.repeats()) }

func (l *lab) holds(t Trial) bool { return l.every(l.job(t), l.repeats(), passes) }

// differs reports whether a trial that has just failed every time fails more often than its control.
func (l *lab) differs(t, control Trial) bool {
	n := l.repeats()
	passed := l.count(l.job(control), n, passes)
	if passed == 0 || passed == n {
		return passed == n && l.fails(t)
	}
	// The control fails now and then by itself, so it takes more runs to tell them apart.
	// At these counts chance would do as well about once in a hundred times (Fisher's test).
	const runs, leastPassed = 20, 6
	return l.always(t, runs) && passed+l.count(l.job(control), runs-n, passes) >= leastPassed
}

func (l *lab) count(job gotest.Job, n int, want answer) int {
	count := 0
	for range n {
		if l.attempt(job) == want {
			count++
		}
	}
	return count
}

// trace runs a trial once with the hooks reporting, if there are hooks.
func (l *lab) trace(t Trial) *overlay.Trace {
	if !l.Traced {
		return &overlay.Trace{}
	}
	job := l.job(t)
	job.Trace = true
	l.attempt(job)
	return &l.last.Trace
}

// measure runs a diagnosis's replay exactly as it will be offered.
func (l *lab) measure(d Diagnosis) Diagnosis {
	d.Replay = offered(d.Replay)
	runs := 10
	if l.cost() > 2*time.Second {
		runs = 3
	}
	for d.Reproduced, d.Tried = 0, 0; d.Tried < runs && !l.pastDeadline(); d.Tried++ {
		if l.do(l.job(d.Replay)) == recurs {
			d.Reproduced++
		}
	}
	return d
}

// offered is a trial as -with can spell it: its delays belong to no one test.
func offered(t Trial) Trial {
	t.Delays = slices.Clone(t.Delays)
	for i := range t.Delays {
		t.Delays[i].Test = ""
	}
	return t
}

func (l *lab) may(source vary.Source) bool { return l.Plan.Vary.Has(source) }

func (l *lab) freshSeeds() vary.Conditions {
	l.seedsFed++
	return l.Plan.Seeds(l.seedsFed)
}

var seeded = vary.Sources{vary.Rand, vary.Map, vary.Select}

func (t Trial) with(source vary.Source, from vary.Conditions) Trial {
	t.Conditions = t.With(source, from)
	return t
}

// without keeps Ginkgo's seed, which is as much a seed as an order: left out, it comes from the clock.
func (t Trial) without(sources ...vary.Source) Trial {
	ginkgo := t.GinkgoSeed
	t.Conditions = t.Without(sources...)
	t.GinkgoSeed = ginkgo
	return t
}

func (t Trial) reseeded(from vary.Conditions) Trial {
	for _, source := range seeded {
		t = t.with(source, from)
	}
	t.GinkgoSeed = from.GinkgoSeed
	return t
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
