// Package hunt runs every suite's tests many times, and has their failures diagnosed.
package hunt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/snag/snag/flakehunt/internal/baseline"
	"github.com/snag/snag/flakehunt/internal/cilog"
	"github.com/snag/snag/flakehunt/internal/diagnose"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// Options say how hard to hunt.
type Options struct {
	// Count is the runs of each suite. With 0, they go on until Budget is used.
	Count, MinRuns int
	Budget         time.Duration // from Began; 0 is none
	Began          time.Time
	FailFast       bool
	Shard          cli.Shard
	// Cores is how many busy processes can run at once.
	Cores int

	// Plan holds the seed, the sources and their settings. Each suite gets a copy that fits it.
	Plan vary.Plan
	// Named are the sources that the user named, and so expects. InEveryRun are those that a flag of go test sets.
	Named, InEveryRun vary.Sources
	// Shuffle is go test's flag.
	Shuffle string
	// Fixed, if not nil, gives every run these conditions and turns diagnosis off.
	Fixed *vary.Conditions

	// Baseline has the findings that need no diagnosis, and that FailFast passes over.
	Baseline *baseline.Baseline
	// Quarantine has tests whose findings FailFast passes over too.
	Quarantine []report.Quarantine
	// IsUngated, if not nil, picks further tests that FailFast passes over.
	IsUngated  func(pkg, test string) bool
	Exemptions []Exemption
	// Done has, by package, the indexes of the runs that an earlier part of this hunt made.
	Done map[string]map[int]bool
	// DiagnoseOnly names the one test to diagnose, for as long as that takes.
	DiagnoseOnly string
	// Flags are those that another hunt needs, besides the count, seed and date, to have the same conditions.
	Flags []string

	// Logged are the failures of a CI log to go after, if any. Narrowed says that -run or -skip may leave some out.
	Logged   []cilog.Failure
	Narrowed bool

	// Clock is diagnosis's. It is the real one unless a test gives another.
	Clock diagnose.Clock
}

// hunter is the state that the hunts of all packages share.
type hunter struct {
	options  Options
	progress *cli.Progress
	logs     logs
	budget   budget

	estimated atomic.Bool
	// With FailFast, diagnosing is held while the first failure is diagnosed, and stopRuns ends the runs.
	diagnosing sync.RWMutex
	stopRuns   context.CancelFunc

	mu     sync.Mutex
	report report.Report
	noted  map[report.Note]bool
}

// Run hunts. If ctx ends, it returns what it has, marked as interrupted.
func Run(ctx context.Context, options Options, suites []runner.Suite, progress *cli.Progress) (*report.Report, error) {
	h := &hunter{options: options, progress: progress, noted: map[report.Note]bool{}}
	h.budget = budget{total: options.Budget, began: options.Began, end: options.Began.Add(options.Budget), atOnce: options.Cores + min(1, options.Cores-1)}
	limited := ctx
	if options.Budget > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithDeadline(ctx, options.Began.Add(options.Budget))
		defer cancel()
	}
	if err := h.huntSuites(limited, suites); err != nil {
		return nil, err
	}
	r := h.completeReport()
	r.Interrupted = ctx.Err() != nil
	isChosen := func(test report.Test) bool { return test.Test == options.DiagnoseOnly }
	if options.DiagnoseOnly != "" && !r.Interrupted && !slices.ContainsFunc(r.Tests, isChosen) {
		for i := range r.Packages {
			r.Packages[i].Unfinished = append(r.Packages[i].Unfinished, report.Unfinished{Test: options.DiagnoseOnly, Why: "-diagnose names it, but no such test ran"})
		}
		r.Derive()
	}
	return r, nil
}

// completeReport adds the settings, which shards of one hunt must share.
func (h *hunter) completeReport() *report.Report {
	r, o := &h.report, h.options
	r.Seed, r.Date, r.Count, r.Shard = o.Plan.Seed, o.Plan.Date.Format(time.DateOnly), o.Count, o.Shard
	r.Vary, r.Required, r.MinRuns = o.Plan.Vary.Strings(), o.Named.Strings(), o.MinRuns
	if slices.ContainsFunc(r.Packages, func(p report.Package) bool { return p.Varied[vary.Schedule.Name]+p.Varied[vary.Interleave.Name] > 0 }) {
		r.DelayMicros = o.Plan.Delay.Microseconds()
	}
	r.Began, r.Quarantine = o.Began.UTC().Truncate(time.Millisecond), o.Quarantine
	r.Tool, r.Seconds, r.Logs = cli.Version(), time.Since(o.Began).Round(time.Millisecond).Seconds(), h.logs.dir
	r.Derive()
	return r
}

// huntSuites runs and diagnoses, and puts every package into the report. The time that diagnosis
// leaves of a budget goes to the packages that still lack runs.
func (h *hunter) huntSuites(ctx context.Context, suites []runner.Suite) error {
	running, stopRuns := context.WithCancel(ctx)
	defer stopRuns()
	h.stopRuns = stopRuns
	packages := make([]*packageHunt, len(suites))
	for i, suite := range suites {
		packages[i] = h.newPackageHunt(suite)
		if packages[i].info.HasTests {
			h.budget.waiting.Add(1)
			h.progress.Grow(int64(h.plannedRuns()))
		}
	}
	err := h.forEach(running, packages, func(ctx context.Context, p *packageHunt) error { return p.start(ctx) })
	for again := true; again && err == nil; again = running.Err() == nil && h.budget.restart() && slices.ContainsFunc(packages, (*packageHunt).lacksRuns) {
		// What the quick packages left of the budget goes to those that used up their part.
		lacking := slices.DeleteFunc(slices.Clone(packages), func(p *packageHunt) bool { return !p.lacksRuns() })
		h.budget.waiting.Store(int64(len(lacking)))
		err = h.forEach(running, lacking, func(ctx context.Context, p *packageHunt) error { return p.runRest(ctx, h.budget.startPart()) })
		packages = slices.DeleteFunc(packages, func(p *packageHunt) bool { return p.finished })
		h.diagnoseAll(ctx, packages)
	}
	for _, p := range packages {
		if !p.finished {
			p.finish()
		}
	}
	return err
}

// forEach keeps enough packages under way to fill the cores while one builds or runs alone.
// The end of ctx is no error.
func (h *hunter) forEach(ctx context.Context, packages []*packageHunt, do func(context.Context, *packageHunt) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(h.budget.atOnce)
	for _, p := range packages {
		group.Go(func() error {
			defer p.pauseRuns()
			if err := do(ctx, p); err != nil && !errors.Is(err, ctx.Err()) {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}

// plannedRuns is this shard's part of Count.
func (h *hunter) plannedRuns() int { return h.options.Shard.Share(h.options.Count) }

// once reports whether the note is new, so that it is kept or said only one time.
func (h *hunter) once(note report.Note) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	seen := h.noted[note]
	h.noted[note] = true
	return !seen
}

func (h *hunter) note(note report.Note) {
	if h.once(note) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.report.Notes = append(h.report.Notes, note)
	}
}

func (h *hunter) say(format string, args ...any) {
	h.progress.Say(cli.Printable(fmt.Sprintf(format, args...)))
}
