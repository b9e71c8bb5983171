package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// packageHunt is the hunt of one suite.
type packageHunt struct {
	hunt  *hunter
	suite runner.Suite
	info  runner.Info

	// These are set before and by the first run.
	plan       vary.Plan
	catalog    vary.Catalog
	order      []string // the top-level tests as that run started them; nil until then
	buildError *build.Failure
	// uncountedFirst is the first run, if it failed and another shard or an earlier hunt counts run 0.
	uncountedFirst *finishedRun
	slow           slowTests
	eachRun        time.Duration // an estimate of the time from one run's start to the next
	affectsOutside bool          // the tests change files, listen on fixed ports or use services
	sleepingRun    time.Duration // as in diagnose.Case
	candidates     []*candidate
	repeater       repeater

	// outOfTime is set if its part of the budget ended before its runs did.
	outOfTime atomic.Bool
	finished  bool

	mu         sync.Mutex
	tally      *tally.Tally
	progressOf map[*tally.Suspect]*suspectProgress
	nextIndex  int                      // above that of every counted run
	busy       time.Duration            // the processor time of the counted runs
	quickest   map[string]time.Duration // each test's least time in a run in virtual time
	paths      map[string]*paths
	lost       []report.Loss
	unfinished []report.Unfinished
	// recording lets diagnoses share their runs, if each run has all the tests anyway.
	recording *runner.Recording
}

func (h *hunter) newPackageHunt(suite runner.Suite) *packageHunt {
	return &packageHunt{
		hunt: h, suite: suite, info: suite.Info(), tally: tally.New(),
		progressOf: map[*tally.Suspect]*suspectProgress{}, recording: runner.Record(suite),
		quickest: map[string]time.Duration{}, paths: map[string]*paths{},
	}
}

// start builds the package, and runs it until its first part of the budget is spent.
func (p *packageHunt) start(ctx context.Context) error {
	if !p.info.HasTests {
		return p.prepare(ctx)
	}
	spent := p.hunt.budget.startPart()
	if err := p.prepare(ctx); err != nil || p.buildError != nil {
		return err
	}
	p.makePlan()
	if err := p.firstRun(ctx); err != nil || len(p.order) == 0 && len(p.tally.Suspects) == 0 && p.uncountedFirst == nil {
		return err
	}
	defer p.countFirstRunIfNeeded(ctx)
	began := time.Now()
	// With no count the runs would use all the time, so the searches come after the usual number.
	if err := p.runUpTo(ctx, cmp.Or(p.hunt.options.Count, usualCount*max(1, p.hunt.options.Shard.Of)), spent); err != nil || len(p.unfinished) > 0 {
		return err
	}
	p.searchMargins(ctx, time.Since(began), spent)
	p.searchSeeds(ctx, spent)
	if p.hunt.options.Count > 0 {
		return ctx.Err()
	}
	return p.runRest(ctx, spent)
}

func (p *packageHunt) prepare(ctx context.Context) error {
	err := p.suite.Prepare(ctx)
	if errors.As(err, &p.buildError) {
		p.hunt.say("%s does not build", p.info.Name)
		return nil
	}
	return err
}

func (p *packageHunt) makePlan() {
	options := p.hunt.options
	plan := options.Plan
	plan.Package, plan.Vary = p.info.Name, plan.Vary.Without(options.InEveryRun...)
	p.plan, p.lost = p.suite.Adapt(plan)
	unavailable := p.suite.Abilities().Unavailable
	lost := p.plan.Vary.Where(func(source *vary.Source) bool { return unavailable[source] != "" })
	for _, alike := range report.Partition(lost, func(source *vary.Source) []string { return []string{unavailable[source]} }) {
		p.lose(alike, unavailable[alike[0]])
	}
	p.plan.Vary = p.plan.Vary.Without(lost...)
	p.plan.First = p.loggedConditions()
	if options.Count > 0 {
		p.plan = p.plan.Reaching(options.Named, options.Count)
	}
}

// lose records that sources cannot be varied, and says so at once.
func (p *packageHunt) lose(sources vary.Sources, why string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, source := range sources {
		loss := report.Loss{Source: source.Name, Why: why}
		if !slices.Contains(p.lost, loss) {
			p.lost = append(p.lost, loss)
		}
	}
	warning := fmt.Sprintf("not varied: %v (%s)", sources, why)
	if p.hunt.once(report.Note{Text: warning}) {
		p.hunt.say("warning: %s: %s", p.info.Name, warning)
	}
}

// leaveUnfinished records why a test, or with no test the package, has no verdict. That makes the exit status 2.
func (p *packageHunt) leaveUnfinished(test, why string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	unfinished := report.Unfinished{Test: test, Why: why}
	if !slices.Contains(p.unfinished, unfinished) {
		p.unfinished = append(p.unfinished, unfinished)
	}
}

// note is about a test, or with no test about the package.
func (p *packageHunt) note(test, text string) {
	note := report.Note{Package: p.info.Name, Text: text}
	if test != "" {
		note.Package, note.Test = p.suite.Identify(test)
	}
	p.hunt.note(note)
}

func (p *packageHunt) runRest(ctx context.Context, spent func() bool) error {
	return p.runUpTo(ctx, cmp.Or(p.hunt.options.Count, math.MaxInt), spent)
}

// runUpTo does those of the first count runs that have not been counted yet, until the package's time is spent.
// A run that cannot be judged ends them, and what they showed so far stands.
func (p *packageHunt) runUpTo(ctx context.Context, count int, spent func() bool) error {
	p.outOfTime.Store(spent())
	if p.lacksRuns() {
		return nil
	}
	queue := p.newQueue(ctx, count)
	defer queue.close()
	workers, workersCtx := errgroup.WithContext(ctx)
	for range p.suite.Parallelism() {
		workers.Go(func() error {
			var indexes []int
			for !spent() {
				if len(indexes) == 0 {
					indexes = queue.take(p.repeater.isWorthwhile())
				}
				if len(indexes) == 0 {
					return nil
				}
				if p.plan.Run(indexes[0]).Race && !queue.awaitRaceBuild(spent) {
					break
				}
				var err error
				if indexes, err = p.runFirstOf(workersCtx, indexes); err != nil {
					return err
				}
			}
			p.outOfTime.Store(true)
			return nil
		})
	}
	err := workers.Wait()
	if err != nil && ctx.Err() == nil {
		p.outOfTime.Store(false)
		p.leaveUnfinished("", fmt.Sprintf("its runs ended after %d: %v", len(p.tally.Runs), err))
	}
	return ctx.Err()
}

// plannedRun gives run i its conditions, on top of the user's own -shuffle.
func (p *packageHunt) plannedRun(i int) tally.Run {
	options := p.hunt.options
	r := tally.Run{Index: i, Conditions: p.plan.Run(i)}
	if options.Fixed != nil {
		r.Conditions = *options.Fixed
	}
	r.LeftOut = append(p.slow.leftOutOf(i), p.exemptFrom(r.Conditions)...)
	r.Plain = r.Conditions.Plain() && len(r.LeftOut) == 0
	if options.Shuffle == "on" && r.Conditions.Shuffle == 0 {
		seed := fnv.New32a()
		fmt.Fprint(seed, p.plan.Seed, i)
		r.Conditions.Shuffle = 1 + int64(seed.Sum32())
	} else if seed, err := strconv.ParseInt(options.Shuffle, 10, 64); err == nil {
		r.Conditions.Shuffle = cmp.Or(r.Conditions.Shuffle, seed)
	}
	return r
}

// usualCount stands for Count where there is none.
const usualCount = 100

func (p *packageHunt) jobFor(r tally.Run) runner.Job {
	// A process for each test would at most double the hunt's start-up costs.
	job := runner.Job{Conditions: p.catalog.Resolve(r.Conditions), Skip: r.LeftOut, Complete: true, Groups: cmp.Or(p.hunt.options.Count, usualCount)}
	job.Repeat.Report = r.Conditions.InVirtualTime() && p.canRepeat()
	return job
}

// run does run i, again if the first attempt shows that the package cannot have its conditions or its neighbours.
func (p *packageHunt) run(ctx context.Context, i int) (*runner.Result, error) {
	r := p.plannedRun(i)
	for {
		job, serial := p.jobFor(r), p.suite.Parallelism() == 1
		result, err := p.execute(ctx, job)
		refused, notBuilt := errors.AsType[*build.Failure](err)
		switch {
		case notBuilt && r.Conditions.Race:
			p.lose(vary.Sources{vary.Race}, "the package does not build with the race detector: "+refused.Output)
			r.Conditions = r.Conditions.Without(vary.Race)
		case err != nil:
			return nil, err
		case !serial && result.Crowded && !r.Conditions.TakenPorts && slices.ContainsFunc(result.Failures, func(f runner.Failure) bool { return f.Collided }):
			p.suite.Serialize(true)
			p.note("", "its runs are serial: two at once compete for a port or a lock")
		case r.Conditions.Memory != 0 && len(result.Order) == 0:
			p.lose(vary.Sources{vary.Memory}, "the test binary cannot even start within "+r.Conditions.Memory.String())
			r.Conditions = r.Conditions.Without(vary.Memory)
		default:
			p.count(ctx, r, job, result)
			return result, nil
		}
	}
}

// execute runs a job, unless -failfast is diagnosing. A run that the budget ends while it may be hung is no all clear.
func (p *packageHunt) execute(ctx context.Context, job runner.Job) (*runner.Result, error) {
	p.hunt.diagnosing.RLock()
	defer p.hunt.diagnosing.RUnlock()
	result, err := p.suite.Run(ctx, job)
	if stalled, ok := errors.AsType[*runner.Stalled](err); ok && errors.Is(err, context.DeadlineExceeded) {
		p.leaveUnfinished(stalled.Test, "was still running when the budget ended, and may be hung: give a larger -budget, or -hang (for exec, -timeout)")
	}
	if err != nil {
		return nil, err
	}
	for _, remark := range result.Remarks {
		p.note("", remark)
	}
	return result, nil
}

func (p *packageHunt) count(ctx context.Context, r tally.Run, job runner.Job, result *runner.Result) {
	const mostAnnounced = 20
	var fresh []*tally.Suspect
	worthKeeping := false
	p.mu.Lock()
	p.learnFrom(r, result)
	announced := len(p.tally.Suspects)
	for _, s := range p.tally.Add(r, job.Conditions.Delays, result) {
		worthKeeping = worthKeeping || s.Count() <= logsPerSuspect
		if s.Count() > 1 {
			continue
		}
		announced++
		if announced <= mostAnnounced {
			pkg, name := p.suite.Identify(s.Test)
			p.hunt.say("run %d: %s %s failed: %s", r.Index, pkg, name, s.Samples[0].Failure.Says)
		}
		if !p.isKnown(s) {
			fresh = append(fresh, s)
		}
	}
	p.mu.Unlock()
	p.hunt.progress.Add(1)
	if worthKeeping {
		if err := p.hunt.logs.write(p.info.Name, r, result.Log); err != nil {
			p.hunt.note(report.Note{Text: "the logs of failing runs could not be kept: " + err.Error()})
		}
	}
	if len(fresh) > 0 {
		p.hunt.budget.needsDiagnosis.Store(true)
	}
	if len(fresh) > 0 && p.hunt.options.FailFast {
		p.failFast(ctx, fresh)
	}
}

// learnFrom keeps what the searches need to know of a counted run. The lock must be held.
func (p *packageHunt) learnFrom(r tally.Run, result *runner.Result) {
	p.nextIndex, p.busy = max(p.nextIndex, r.Index+1), p.busy+result.Busy
	if r.Conditions.Repeat <= 1 { // a second run's goroutines have other ids
		p.notePaths(result, false)
	}
	for _, repetition := range result.Trace.Repetitions {
		for _, test := range repetition.Tests {
			if test.Busy > 0 {
				p.quickest[test.Test] = min(test.Busy, cmp.Or(p.quickest[test.Test], test.Busy))
			}
		}
	}
}

func (p *packageHunt) lacksRuns() bool { return p.outOfTime.Load() }

// pauseRuns is called whenever the package's runs stop. One that has all its runs, and no failure, needs nothing else.
func (p *packageHunt) pauseRuns() {
	p.tally.Reassign()
	if !p.lacksRuns() && len(p.tally.Suspects) == 0 {
		p.finish()
	}
}
