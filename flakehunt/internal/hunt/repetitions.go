package hunt

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Planned runs that differ only in their seed are done as repetitions in one process, which costs far less. The
// last repetition of each process is then run in a fresh one. The others count only if the two went the same way.

const (
	// processTime is about how long one process repeats, so that progress shows and a budget is kept.
	processTime = 500 * time.Millisecond
	// spareProcesses is how many more processes than runs the repetitions may cost before they are given up.
	spareProcesses = 20
)

// repeater is what a package's workers share about its repetitions.
type repeater struct {
	// saved is the processes that repetitions have saved, plus spareProcesses. At 0 or less, every run gets its own.
	saved atomic.Int64
}

func (r *repeater) isWorthwhile() bool { return r.saved.Load() > 0 }

// canRepeat reports whether the package's processes can be given several seeds.
func (p *packageHunt) canRepeat() bool {
	return p.suite.Abilities().Repeats && p.plan.Vary.Has(vary.Interleave) && !p.plan.RealTime && p.hunt.options.Fixed == nil
}

// allowRepetitions decides from the first run whether planned runs may share a process.
func (p *packageHunt) allowRepetitions(first *runner.Result) {
	options := p.hunt.options
	exempts := slices.ContainsFunc(options.Exemptions, func(e Exemption) bool { return e.Package == p.info.Name })
	shuffles := options.Shuffle != "" && options.Shuffle != "off"
	// With no count, the runs that the tally keeps would grow without a limit.
	if p.canRepeat() && options.Count > 0 && !exempts && !shuffles && first.Busy < processTime && !p.drawsOutsideTests(&first.Trace) {
		p.repeater.saved.Store(spareProcesses)
	}
}

// drawsOutsideTests reports chance in init or TestMain, which all the repetitions of a process would share.
// Dependencies often range over maps to fill other maps, so only their random numbers count.
func (p *packageHunt) drawsOutsideTests(trace *overlay.Trace) bool {
	return slices.Contains(trace.CryptoUsers(), "") || slices.ContainsFunc(trace.Visits, func(v vary.Visit) bool {
		picks := v.Kind == vary.MapRange || v.Kind == vary.SelectPick
		return v.Test == "" && (v.Kind == vary.RandDraw || picks && p.info.Tree.Owns(v.File))
	})
}

// runFirstOf does at least the first of the runs, which must be searched ones if they are several. It returns the others.
func (p *packageHunt) runFirstOf(ctx context.Context, indexes []int) (rest []int, err error) {
	if len(indexes) == 1 || !p.repeater.isWorthwhile() {
		_, err := p.run(ctx, indexes[0])
		return indexes[1:], err
	}
	runs, conditions := make([]tally.Run, len(indexes)), make([]vary.Conditions, len(indexes))
	for n, i := range indexes {
		runs[n] = p.plannedRun(i)
		conditions[n] = runs[n].Conditions
	}
	repeated, err := p.execute(ctx, repeatingJob(conditions, nil, processTime))
	if err != nil {
		return nil, err
	}
	repetitions := repeated.Trace.Repetitions
	last := min(max(len(repetitions), 1), len(indexes)) - 1
	fresh, err := p.run(ctx, indexes[last])
	if err != nil {
		return nil, err
	}
	if len(repetitions) == 0 || !standsForFreshRuns(repeated, fresh) {
		p.repeater.saved.Add(-spareProcesses / 4)
		return slices.Delete(indexes, last, last+1), nil
	}
	p.repeater.saved.Add(int64(last - 1))
	for n, repetition := range repetitions[:last] {
		p.count(ctx, runs[n], runner.Job{}, passedResult(repetition, repeated.Wall/time.Duration(len(repetitions))))
	}
	return indexes[last+1:], nil
}

// repeatingJob runs the tests under each of the conditions, which must come from one search.
func repeatingJob(conditions []vary.Conditions, tests []string, limit time.Duration) runner.Job {
	job := runner.Job{Conditions: conditions[0], Tests: tests, Repeat: overlay.Repeat{TimeLimit: limit}}
	for _, c := range conditions[1:] {
		job.Repeat.Further = append(job.Repeat.Further, c.Interleaving)
	}
	return job
}

// standsForFreshRuns reports whether the last repetition of a process did just what a fresh process did with its seed.
func standsForFreshRuns(repeated, fresh *runner.Result) bool {
	last := repeated.Trace.Repetitions[len(repeated.Trace.Repetitions)-1]
	// A check in TestMain may have failed for any of the repetitions.
	if last.Clean && repeated.Outcomes[failure.OutsideTests] == runner.Failed || len(fresh.Trace.Repetitions) == 0 {
		return false
	}
	sameWay := func(a, b overlay.TestTrace) bool {
		a.Busy, b.Busy = 0, 0
		return a == b
	}
	// A process that crashed is followed by others, for the tests that it hid.
	freshTests := fresh.Trace.Repetitions[0].Tests
	if len(fresh.Failures) > 0 {
		freshTests = freshTests[:min(len(freshTests), len(last.Tests))]
	}
	return slices.EqualFunc(last.Tests, freshTests, sameWay)
}

// passedResult is a clean repetition as a run.
func passedResult(repetition overlay.Repetition, wall time.Duration) *runner.Result {
	result := &runner.Result{Outcomes: make(map[string]runner.Outcome, len(repetition.Tests)), Wall: wall, Instrumented: true}
	result.Trace.Repetitions = []overlay.Repetition{repetition}
	for _, test := range repetition.Tests {
		if test.Skipped {
			result.Count(test.Test, runner.Skipped)
		} else {
			result.Count(test.Test, runner.Passed)
		}
	}
	return result
}
