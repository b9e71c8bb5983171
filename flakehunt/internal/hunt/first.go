package hunt

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// firstRun runs the package once, alone and traced, to learn what it touches and
// where it can be delayed. Every shard does, and the shard that owns run 0 counts it.
func (p *packageHunt) firstRun(ctx context.Context) error {
	r := p.plannedRun(0)
	job := p.jobFor(r)
	job.Trace = p.suite.Abilities().Traces
	probe := hangProbe{p: p, before: snapshot(p.info.WatchedDir)}
	job.Stuck = func(test string, usesOutside bool) { probe.start(ctx, test, usesOutside) }
	result, err := p.execute(ctx, job)
	probe.stop()
	if err != nil {
		return err
	}
	p.order = []string{}
	if result.Unmatched {
		return nil
	}
	p.order, p.catalog = append(p.order, result.Order...), vary.NewCatalog(p.delayable(result.Trace.Visits))
	p.plan.Seen = result.Trace.Seen(func(test string) bool { return result.Outcomes[test] == runner.Skipped })
	p.doNoHarm(probe.changedFiles(), result)
	p.candidates = findCandidates(p.order, &result.Trace)
	if result.Wall > 100*time.Millisecond && result.Busy < result.Wall/4 {
		p.sleepingRun = result.Wall
	}
	p.allowRepetitions(result)
	if len(p.order) > 0 && !slices.ContainsFunc(result.Failures, func(f runner.Failure) bool { return f.Key == failure.HangKey }) {
		p.shareTime(result)
		p.estimate(result)
	}
	r.Plain = r.Plain && !result.Instrumented
	switch {
	case p.hunt.options.Shard.Owns(0) && !p.hunt.options.Done[p.info.Name][0]:
		p.count(ctx, r, job, result)
	case len(result.Failures) > 0:
		p.uncountedFirst = &finishedRun{r, job, result}
	}
	return nil
}

// A finishedRun is what it takes to count a run later.
type finishedRun struct {
	run    tally.Run
	job    runner.Job
	result *runner.Result
}

// countFirstRunIfNeeded counts a first run that belongs to another part of the hunt, if it
// has a failure that no counted run has. That failure would otherwise be lost.
func (p *packageHunt) countFirstRunIfNeeded(ctx context.Context) {
	first := p.uncountedFirst
	if first != nil && slices.ContainsFunc(first.result.Failures, func(f runner.Failure) bool { return !p.tally.Has(f.Test, f.Key) }) {
		p.count(ctx, first.run, first.job, first.result)
	}
}

// doNoHarm keeps copies of a package from meeting in files, ports or services.
func (p *packageHunt) doNoHarm(changed []string, first *runner.Result) {
	ports, services := first.Trace.FixedPorts(), first.Trace.Services()
	p.affectsOutside = len(changed)+len(ports)+len(services) > 0
	if len(changed) > 0 {
		p.suite.Serialize(false)
		p.note("", "its runs are serial: the tests change files in their directory ("+report.List(changed)+")")
	}
	if len(ports) > 0 {
		p.suite.Serialize(true)
		p.note("", "its runs are serial: the tests listen on a fixed port ("+report.List(ports)+")")
	}
	if len(services) == 0 {
		return
	}
	p.suite.Serialize(true)
	p.plan.RealTime = p.plan.RealTime || !p.hunt.options.Named.Has(vary.Clock) // virtual time runs ahead of the service's clock
	reason := "the tests connect to a service that they did not start (" + report.List(services) + ")"
	if p.hunt.options.Named.Has(vary.Clock) || !p.plan.Vary.Has(vary.Clock) {
		p.note("", "its runs are serial: "+reason)
		return
	}
	p.note("", "its runs are serial, and its clock stays put unless -vary names clock: "+reason)
	p.lose(vary.Sources{vary.Clock}, "the tests connect to a service that they did not start")
	p.plan.Vary = p.plan.Vary.Without(vary.Clock)
}

// estimate says how long the runs will take: for the first package, and for any slow one.
func (p *packageHunt) estimate(first *runner.Result) {
	const slow = 30 * time.Second
	b, atOnce := &p.hunt.budget, p.suite.Parallelism()
	p.eachRun = first.Wall
	for test, share := range p.slow {
		p.eachRun -= time.Duration(float64(first.Durations[test]) * (1 - share))
	}
	p.eachRun = max(p.eachRun, 0) / time.Duration(atOnce)
	text, total := describeEstimate(p.eachRun, p.hunt.plannedRuns(), b.partLeft(), b.total > 0)
	if !p.hunt.estimated.Swap(true) || total >= slow {
		p.hunt.say("%s: the first run took %v; %s, %d at a time", p.info.Name, first.Wall.Round(time.Millisecond), text, atOnce)
	}
}

// describeEstimate says how long the planned runs take or, if they are more than the time left allows, how many fit.
func describeEstimate(each time.Duration, planned int, left time.Duration, limited bool) (text string, total time.Duration) {
	each, left = max(each, time.Microsecond), max(left, 0)
	total = each * time.Duration(planned)
	if limited && (planned == 0 || total > left) {
		return fmt.Sprintf("-budget leaves it %v, for about %s", left.Round(time.Second), report.Plural(1+int(left/each), "run")), left
	}
	return fmt.Sprintf("%s will take about %v", report.Plural(planned, "run"), max(time.Second, total.Round(time.Second))), total
}

// A hangProbe tells a hang in the very first run from a slow test. With no other
// run to judge by, the stuck test is run by itself a few times until it finishes once.
type hangProbe struct {
	p      *packageHunt
	before files

	started   int
	announced string
	cancel    context.CancelFunc
	running   sync.WaitGroup
}

func (h *hangProbe) changedFiles() []string { return h.before.changes(snapshot(h.p.info.WatchedDir)) }

// start replaces any copy of the test that is still running by one with other seeds.
func (h *hangProbe) start(ctx context.Context, test string, usesOutside bool) {
	const most = 3
	if h.announced != test {
		h.announced = test
		h.p.hunt.say("%s %s is slow or hung; with no other run to judge by, it gets until -timeout unless -hang says less", h.p.info.Name, test)
	}
	h.stop()
	if h.started == most || usesOutside || test == failure.OutsideTests || h.p.hunt.options.Cores == 1 || len(h.changedFiles()) > 0 {
		return
	}
	h.started++
	job := runner.Job{Conditions: h.p.plan.Seeds(-h.started), Tests: []string{test}, NoTimeout: true, Probe: true}
	if h.started == 1 && h.p.plan.Vary.Has(vary.Interleave) && !h.p.plan.RealTime {
		// In virtual time it ends or times out at once, even beside a ticker.
		job.Conditions.Interleaving, job.NoTimeout = vary.Interleaving{Seed: 1, Leaks: vary.NoLeaks}, false
	}
	ctx, h.cancel = context.WithCancel(ctx)
	h.running.Go(func() { _, _ = h.p.suite.Run(ctx, job) }) // the runner learns the test's duration from it
}

func (h *hangProbe) stop() {
	if h.cancel != nil {
		h.cancel()
	}
	h.running.Wait()
}
