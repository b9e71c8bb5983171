package hunt

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// firstRun runs the package once, alone and traced, to learn what it touches and
// where it can be delayed. Every shard does, and the shard that owns run 0 counts it.
func (q *quarry) firstRun(ctx context.Context) error {
	r := q.conditions(0)
	job := q.job(r.Conditions)
	job.Trace = q.traced
	before := snapshot(q.pkg.Dir)
	witnesses := witnesses{quarry: q, before: before}
	job.Stuck = func(test string, usesOutside bool) { witnesses.call(ctx, test, usesOutside) }
	result, err := q.do(ctx, job)
	witnesses.dismiss()
	if err != nil {
		return err
	}
	if result.Unmatched {
		q.order = []string{}
		return nil
	}
	q.order, q.catalog = append([]string{}, result.Order...), vary.NewCatalog(result.Trace.Visits)
	q.doNoHarm(before.changes(snapshot(q.pkg.Dir)), result)
	if len(q.order) > 0 && !slices.ContainsFunc(result.Failures, func(f gotest.Failure) bool { return f.Key == failure.HangKey }) {
		q.estimate(result.Wall)
	} else if len(result.Failures) == 0 && q.Flags.Run == "" && q.Flags.Skip == "" && !strings.Contains(result.Log, "no tests to run") {
		q.note(q.pkg.ImportPath, "", "has test files, but its TestMain ran no test")
	}
	if q.Shard.Owns(0) {
		q.count(ctx, r, job, result)
	}
	return nil
}

// doNoHarm keeps copies of a package from meeting in files, ports or services.
func (q *quarry) doNoHarm(changed []string, first *gotest.Result) {
	note := func(format string, list []string) {
		const most = 8
		if len(list) > most {
			list = append(list[:most:most], fmt.Sprintf("and %d more", len(list)-most))
		}
		q.note(q.pkg.ImportPath, "", fmt.Sprintf(format, strings.Join(list, ", ")))
	}
	if len(changed) > 0 {
		q.suite.Serialize(false)
		note("its runs are serial: the tests change files in their directory (%s)", changed)
	}
	if ports := first.Trace.FixedPorts(); len(ports) > 0 {
		q.suite.Serialize(true)
		note("its runs are serial: the tests listen on a fixed port (%s)", ports)
	}
	if services := first.Trace.Services(); len(services) > 0 {
		q.suite.Serialize(true)
		if q.VaryGiven && q.Vary.Has(vary.Clock) {
			note("its runs are serial: the tests connect to a service that they did not start (%s)", services)
			return
		}
		q.plan.Vary = q.plan.Vary.Without(vary.Clock)
		note("its runs are serial, and its clock stays put unless -vary names clock: the tests connect to a service that they did not start (%s)", services)
	}
}

// witnesses tell a hang in the very first run from a slow test. With no other
// run to judge by, the stuck test is run by itself a few times until it finishes once.
type witnesses struct {
	*quarry
	before files

	called  int
	told    string
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (w *witnesses) call(ctx context.Context, test string, usesOutside bool) {
	const most = 3
	if w.told != test {
		w.told = test
		w.progress.Say(fmt.Sprintf("%s %s is slow or hung; with no other run to judge by, it gets until -timeout (%v) unless -hang says less",
			w.pkg.ImportPath, test, w.Flags.Timeout))
	}
	w.dismiss()
	if w.called == most || usesOutside || test == failure.OutsideTests || w.rig.Cores() == 1 || len(w.before.changes(snapshot(w.pkg.Dir))) > 0 {
		return
	}
	w.called++
	seeds := w.plan.Seeds(-w.called)
	ctx, w.cancel = context.WithTimeout(ctx, w.rig.Patience*9/10)
	w.running.Go(func() { w.suite.Witness(ctx, test, seeds) })
}

func (w *witnesses) dismiss() {
	if w.cancel != nil {
		w.cancel()
	}
	w.running.Wait()
}
