package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/diagnose"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// quarry is the hunt of one package.
type quarry struct {
	*hunter
	pkg     build.Package
	suite   *gotest.Suite
	plan    vary.Plan
	catalog vary.Catalog
	order   []string // its top-level tests, as the first run started them
	traced  bool     // the overlay builds
	broken  *build.Failure
	// unfinished is set if the budget ended a run that may have been hung, or a test of the CI log never ran.
	unfinished atomic.Bool
	// outOfTime is set if its part of the budget ended before its runs did.
	outOfTime atomic.Bool

	counting              sync.Mutex
	tally                 *tally.Tally
	diagnoses, acquittals map[*tally.Suspect]diagnose.Diagnosis
}

func (h *hunter) newQuarry(pkg build.Package) *quarry {
	q := &quarry{
		hunter: h, pkg: pkg, suite: h.rig.Suite(pkg), traced: h.rig.Overlaid(),
		tally: tally.New(), diagnoses: map[*tally.Suspect]diagnose.Diagnosis{}, acquittals: map[*tally.Suspect]diagnose.Diagnosis{},
	}
	q.plan = q.suite.Plan(h.Seed, h.Date, h.Vary)
	q.plan.Memory, q.plan.Zones, q.plan.First = h.Memory, h.zones, q.loggedConditions()
	return q
}

func (q *quarry) hunt(ctx context.Context) error {
	if !q.pkg.HasTests {
		return q.build(ctx)
	}
	spent := q.share()
	if err := q.build(ctx); err != nil || q.broken != nil {
		return err
	}
	if err := q.firstRun(ctx); err != nil || len(q.order) == 0 && len(q.tally.Suspects) == 0 {
		return err
	}
	return q.runRest(ctx, spent)
}

// runRest does the runs that have not been counted yet, until the package's time is spent.
func (q *quarry) runRest(ctx context.Context, spent func() bool) error {
	if spent() {
		q.outOfTime.Store(true)
		return nil
	}
	queue := q.newQueue(ctx)
	defer queue.close()
	group, ctx := errgroup.WithContext(ctx)
	for range q.suite.Parallelism() {
		group.Go(func() error {
			for !spent() {
				i, more := queue.next()
				if !more {
					return nil
				}
				if q.plan.Run(i).Race && !queue.awaitRaceBuild(spent) {
					break
				}
				if err := q.run(ctx, i); err != nil {
					return err
				}
			}
			q.outOfTime.Store(true)
			return nil
		})
	}
	return group.Wait()
}

// build makes the stock binary, whose failure is the package's, and the overlay's, whose failure is ours.
func (q *quarry) build(ctx context.Context) error {
	var overlay sync.WaitGroup
	var overlayErr error
	if q.traced && q.pkg.HasTests {
		overlay.Go(func() { _, overlayErr = q.suite.Binary(ctx, build.Variant{Overlay: true}) })
	}
	_, err := q.suite.Binary(ctx, build.Variant{})
	overlay.Wait()
	if errors.As(err, &q.broken) {
		q.progress.Say(q.pkg.ImportPath + " does not build")
		return nil
	}
	if refused, ok := errors.AsType[*build.Failure](overlayErr); ok && err == nil {
		q.traced, q.plan.Vary = false, q.plan.Vary.Without(vary.Overlaid()...)
		q.warn(q.pkg.ImportPath, fmt.Sprintf("not varied: %v (the package does not build with the overlay: %s)", vary.Overlaid(), refused.Output))
	}
	return err
}

// conditions are run i's, on top of the user's own -shuffle.
func (q *quarry) conditions(i int) tally.Run {
	r := tally.Run{Index: i, Conditions: q.plan.Run(i)}
	r.Plain = r.Conditions.Plain()
	if q.Flags.Shuffle == "on" && r.Conditions.Shuffle == 0 {
		seed := fnv.New32a()
		fmt.Fprint(seed, q.Seed, i)
		r.Conditions.Shuffle = 1 + int64(seed.Sum32())
	} else if seed, err := strconv.ParseInt(q.Flags.Shuffle, 10, 64); err == nil {
		r.Conditions.Shuffle = cmp.Or(r.Conditions.Shuffle, seed)
	}
	return r
}

func (q *quarry) job(c vary.Conditions) gotest.Job {
	// A process for each test would at most double the hunt's start-up costs.
	return gotest.Job{Conditions: q.catalog.Resolve(c, q.Delay), Complete: true, Groups: q.Count}
}

func (q *quarry) run(ctx context.Context, i int) error {
	r := q.conditions(i)
	job := q.job(r.Conditions)
	for {
		serial := q.suite.Serial()
		result, err := q.do(ctx, job)
		if refused, ok := errors.AsType[*build.Failure](err); ok && job.Conditions.Race {
			q.note(q.pkg.ImportPath, "", "not varied: race (the package does not build with the race detector: "+refused.Output+")")
			r.Conditions.Race, job.Conditions.Race = false, false
			continue
		}
		if err != nil {
			return err
		}
		if !serial && result.Crowded && slices.ContainsFunc(result.Failures, func(f gotest.Failure) bool { return f.Collided }) {
			q.suite.Serialize(true)
			q.note(q.pkg.ImportPath, "", "its runs are serial: two at once compete for a port or a lock")
			continue
		}
		if job.Conditions.Memory != 0 && len(result.Order) == 0 {
			q.note(q.pkg.ImportPath, "", "not varied: memory (the test binary cannot even start within "+q.Memory.String()+")")
			r.Conditions.Memory, job.Conditions.Memory = 0, 0
			continue
		}
		q.count(ctx, r, job, result)
		return nil
	}
}

// do runs a job, unless -failfast is diagnosing. A run that the budget ends while it may be hung is no all clear.
func (q *quarry) do(ctx context.Context, job gotest.Job) (*gotest.Result, error) {
	q.diagnosing.RLock()
	defer q.diagnosing.RUnlock()
	result, err := q.suite.Run(ctx, job)
	if stalled, ok := errors.AsType[*gotest.Stalled](err); ok && errors.Is(err, context.DeadlineExceeded) {
		q.unfinished.Store(true)
		q.note(q.pkg.ImportPath, stalled.Test, "was still running when the budget ended, and may be hung: give a larger -budget, or -hang")
	}
	return result, err
}

func (q *quarry) count(ctx context.Context, r tally.Run, job gotest.Job, result *gotest.Result) {
	q.counting.Lock()
	suspects := q.tally.Add(r, job.Conditions.Delays, result)
	var fresh []*tally.Suspect
	worthKeeping := false
	for _, s := range suspects {
		worthKeeping = worthKeeping || s.Count() <= logsPerSuspect
		if s.Count() == 1 {
			q.announce(r, s)
			if !q.Known[report.ID(q.pkg.ImportPath, s.Test, s.Key)] {
				fresh = append(fresh, s)
			}
		}
	}
	q.counting.Unlock()
	q.progress.Add(1)
	for _, remark := range result.Remarks {
		q.note(q.pkg.ImportPath, "", remark)
	}
	if worthKeeping {
		q.suspected.Store(true)
		if err := q.logs.write(q.pkg.ImportPath, r, result.Log); err != nil {
			q.note("", "", "the logs of failing runs could not be kept: "+err.Error())
		}
	}
	if q.FailFast && len(fresh) > 0 {
		q.failFast(ctx, fresh)
	}
}

func (q *quarry) announce(r tally.Run, s *tally.Suspect) {
	const most = 20
	if len(q.tally.Suspects) > most {
		return
	}
	q.progress.Say(cli.Printable(fmt.Sprintf("run %d: %s %s failed: %s", r.Index, q.pkg.ImportPath, s.Test, s.Samples[0].Failure.Says)))
}

// finish puts the package into the report, and frees what it holds.
func (q *quarry) finish() {
	q.suite.Close()
	for _, test := range q.suite.Hopeless() {
		q.note(q.pkg.ImportPath, test, "hung every time, so it was left out of later runs")
	}
	pkg := report.Package{Package: q.pkg.ImportPath, Status: report.OK, Runs: len(q.tally.Runs)}
	for _, r := range q.tally.Runs {
		pkg.Conditions = append(pkg.Conditions, report.Run{Index: r.Index, With: r.Conditions.String()})
	}
	slices.SortFunc(pkg.Conditions, func(a, b report.Run) int { return cmp.Compare(a.Index, b.Index) })
	tests, findings := q.tally.Tests(q.pkg.ImportPath), q.findings()
	switch {
	case q.broken != nil:
		pkg.Status, pkg.Output = report.BuildFailed, q.broken.Output
	case q.pkg.HasTests && q.order == nil && pkg.Runs == 0, q.unfinished.Load():
		pkg.Status = report.NotRun
	case len(tests) == 0 && len(q.order) == 0:
		pkg.Status, pkg.Runs, pkg.Conditions = report.NoTests, 0, nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.report.Packages = append(q.report.Packages, pkg)
	q.report.Tests = append(q.report.Tests, tests...)
	q.report.Findings = append(q.report.Findings, findings...)
}

// estimate says how long the runs will take: for the first package, and for any slow one.
func (q *quarry) estimate(first time.Duration) {
	const slow = 30 * time.Second
	total := first * time.Duration(q.ownRuns()) / time.Duration(q.suite.Parallelism())
	if q.estimated.Swap(true) && total < slow {
		return
	}
	q.progress.Say(fmt.Sprintf("%s: the first run took %v; %s will take about %v, %d at a time",
		q.pkg.ImportPath, first.Round(time.Millisecond), report.Plural(q.ownRuns(), "run"), max(time.Second, total.Round(time.Second)), q.suite.Parallelism()))
}
