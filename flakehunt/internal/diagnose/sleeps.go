package diagnose

import (
	"context"
	"time"

	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Experiments on tests that sleep would take minutes. So they are first done in virtual time and in
// the default order, where sleeps take no time and a run repeats exactly.

const (
	// longSleep is the virtual time from which a replay keeps it. A shorter one keeps it only if it is not reliable without.
	longSleep = 200 * time.Millisecond
	// leastRealTime is what the experiments in real time get afterward, if a run takes longer than that.
	leastRealTime = 15 * time.Second
)

// virtualTimeRunner gives every job one interleaving.
type virtualTimeRunner struct {
	runner.Runner
	interleaving vary.Interleaving
}

func (r virtualTimeRunner) Run(ctx context.Context, job runner.Job) (*runner.Result, error) {
	job.Conditions.Interleaving, job.Exclusive = r.interleaving, false // load does not move virtual time
	return r.Runner.Run(ctx, job)
}

// diagnoseInVirtualTime looks for a cause among the sources that have nothing to do with the order of goroutines.
func (e *experiments) diagnoseInVirtualTime() (Diagnosis, bool) {
	if e.SleepingRun == 0 || !e.mayVary(vary.Interleave) || e.Plan.RealTime || e.needsScheduler() {
		return Diagnosis{}, false
	}
	defer e.limitRealTime()
	defaultOrder := vary.Interleaving{Seed: 1, Leaks: vary.NoLeaks}.Following()
	virtual := *e
	virtual.Runner, virtual.records = virtualTimeRunner{e.Runner, defaultOrder}, map[string]*record{}
	virtual.spent, virtual.total = 0, 0
	d, found := virtual.explainFirstReproduction()
	e.total, e.spent = e.total+virtual.total, e.spent+virtual.spent
	if !found {
		return Diagnosis{}, false
	}
	virtual.try(d.Replay)
	if virtual.last.Trace.Interleaving.Elapsed < longSleep {
		inRealTime := e.measure(d)
		if inRealTime.reliable() {
			return inRealTime, true
		}
	}
	if e.allSamples(isInterleaved) && !e.failsWithin(d.Replay, 2) {
		return Diagnosis{}, false // virtual time may have made the failure
	}
	d.Replay = d.Replay.interleaved(defaultOrder)
	if d.Control != nil {
		d.Control = new(d.Control.interleaved(defaultOrder))
	}
	return d, true
}

// limitRealTime ends the diagnosis of a very slow package early, since little fits into its time anyway.
// The finding then gives the command that goes on with no limit.
func (e *experiments) limitRealTime() {
	limit := e.Clock.Now().Sub(e.began) + max(leastRealTime, e.SleepingRun/2)
	if e.SleepingRun > leastRealTime && limit < e.TimeLimit {
		e.TimeLimit = limit
	}
}

// explainFirstReproduction leaves lateness to the interleaving's own diagnosis, which gives it a story.
func (e *experiments) explainFirstReproduction() (Diagnosis, bool) {
	for trial := range e.reproductions() {
		d, shown := e.explain(trial)
		if !shown || d.tentative {
			continue
		}
		if d.Induced != nil || d.Cause == vary.UnknownCause || d.Cause == vary.Schedule.Cause {
			break
		}
		d = e.measure(d)
		return d, d.reliable()
	}
	return Diagnosis{}, false
}
