// Package hunt runs every package's tests many times, and has their failures diagnosed.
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

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/cilog"
	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// Options say what to hunt, and how hard.
type Options struct {
	Toolchain build.Toolchain
	Flags     *goflags.Flags
	Packages  []build.Package

	Count     int
	Budget    time.Duration // from Began; 0 is none
	Began     time.Time
	FailFast  bool
	Known     map[string]bool // the ids of findings that FailFast passes over
	Processes int
	Hang      time.Duration
	Shard     cli.Shard

	Vary vary.Sources
	// VaryGiven says that the user named the sources, and so expects every one.
	VaryGiven bool
	Delay     time.Duration
	Memory    vary.Size
	Seed      string
	Date      time.Time

	// Logged are the failures of a CI log to go after, if any.
	Logged []cilog.Failure
}

type hunter struct {
	Options
	rig      *gotest.Rig
	progress *cli.Progress
	zones    []string
	logs     logs

	waiting   atomic.Int64 // packages that have not started
	suspected atomic.Bool  // something needs diagnosis
	estimated atomic.Bool
	// With FailFast, diagnosing is held while the first failure is diagnosed, and stop ends the runs.
	diagnosing sync.RWMutex
	stop       context.CancelFunc

	mu     sync.Mutex
	report report.Report
}

// Run hunts. If ctx ends, it returns what it has, marked as interrupted.
func Run(ctx context.Context, options Options, progress *cli.Progress) (*report.Report, error) {
	h := &hunter{Options: options, progress: progress, zones: vary.ZonesIn(options.Toolchain.GOROOT)}
	var err error
	h.rig, err = gotest.NewRig(gotest.Options{
		Toolchain: h.Toolchain, Flags: h.Flags, Processes: h.Processes, Hang: h.Hang, Patience: h.patience(), Overlay: len(h.Vary) > 0,
		Say: progress.Say, Warn: func(text string) { h.warn("", text) },
	})
	if err != nil {
		return nil, err
	}
	defer h.rig.Close()
	h.describe()
	h.dropUnavailable()

	limited := ctx
	if h.Budget > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithDeadline(ctx, h.Began.Add(h.Budget))
		defer cancel()
	}
	suspicious, err := h.runPackages(limited)
	if err != nil {
		return nil, err
	}
	h.diagnoseAll(limited, suspicious)

	r := &h.report
	r.Interrupted, r.Seconds, r.Logs = ctx.Err() != nil, time.Since(h.Began).Round(time.Millisecond).Seconds(), h.logs.dir
	r.Settle()
	return r, nil
}

// patience leaves a short budget the time to establish a hang.
func (h *hunter) patience() time.Duration {
	if h.Budget == 0 {
		return gotest.DefaultPatience
	}
	return min(max(2*time.Second, h.Budget/5), gotest.DefaultPatience)
}

// describe records the settings that shards of one hunt must share.
func (h *hunter) describe() {
	r := &h.report
	r.Seed, r.Date, r.Count, r.Shard, r.Vary = h.Seed, h.Date.Format(time.DateOnly), h.Count, h.Shard, h.Vary.Strings()
	r.Tool, r.Go = cli.Version(), h.Toolchain.GOVERSION
	r.Flags = append(h.Flags.Words(), "-delay="+h.Delay.String())
	for _, flag := range [][2]string{{"-run=", h.Flags.Run}, {"-memory=", h.Memory.String()}} {
		if flag[1] != "" {
			r.Flags = append(r.Flags, flag[0]+flag[1])
		}
	}
}

// dropUnavailable stops varying what cannot be varied here, and says so.
func (h *hunter) dropUnavailable() {
	if h.Flags.Race {
		h.Vary = h.Vary.Without(vary.Race) // it is in every run
	}
	if h.Flags.CPU != "" {
		h.Vary = h.Vary.Without(vary.CPU)
	}
	for len(h.Vary) > 0 {
		i := slices.IndexFunc(h.Vary, func(s vary.Source) bool { return h.rig.Unavailable(s) != "" })
		if i < 0 {
			return
		}
		why := h.rig.Unavailable(h.Vary[i])
		kept := slices.DeleteFunc(slices.Clone(h.Vary), func(s vary.Source) bool { return h.rig.Unavailable(s) == why })
		h.warn("", fmt.Sprintf("not varied: %v (%s)", h.Vary.Without(kept...), why))
		h.Vary = kept
	}
}

// runPackages returns the packages that have failures; the others are in the report already.
func (h *hunter) runPackages(ctx context.Context) (suspicious []*quarry, err error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	h.stop = stop
	for _, pkg := range h.Packages {
		if pkg.HasTests {
			h.waiting.Add(1)
			h.progress.Grow(int64(h.ownRuns()))
		}
	}
	cut, failed := make([]*quarry, len(h.Packages)), make([]*quarry, len(h.Packages))
	conclude := func(i int, q *quarry) {
		if q.pkg.HasTests {
			h.progress.Grow(int64(len(q.tally.Runs) - h.ownRuns()))
		}
		if q.tally.Reassign(); len(q.tally.Suspects) > 0 {
			failed[i] = q
		} else {
			q.finish()
		}
	}
	err = h.eachPackage(running, func(ctx context.Context, i int) error {
		q := h.newQuarry(h.Packages[i])
		err := q.hunt(ctx)
		if q.outOfTime.Load() {
			cut[i] = q
		} else {
			conclude(i, q)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	// What the quick packages left of the budget goes to those that used up their part.
	h.waiting.Store(int64(len(withoutNil(cut))))
	err = h.eachPackage(running, func(ctx context.Context, i int) error {
		if cut[i] == nil {
			return nil
		}
		defer conclude(i, cut[i])
		return cut[i].runRest(ctx, h.share())
	})
	return withoutNil(failed), err
}

// eachPackage keeps enough packages under way to fill the cores while one builds or runs alone.
// The end of ctx is no error.
func (h *hunter) eachPackage(ctx context.Context, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(h.underWay())
	for i := range h.Packages {
		group.Go(func() error {
			if err := do(ctx, i); err != nil && !errors.Is(err, ctx.Err()) {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}

func withoutNil(quarries []*quarry) []*quarry {
	return slices.DeleteFunc(slices.Clone(quarries), func(q *quarry) bool { return q == nil })
}

func (h *hunter) underWay() int { return h.rig.Cores() + min(1, h.rig.Cores()-1) }

func (h *hunter) ownRuns() int {
	if h.Shard.Of == 0 {
		return h.Count
	}
	return (h.Count - h.Shard.Index + h.Shard.Of - 1) / h.Shard.Of
}

// share returns a check on whether a package that starts now has used its part of the budget.
// The part grows as other packages finish early.
func (h *hunter) share() (spent func() bool) {
	began := time.Now()
	h.waiting.Add(-1)
	return func() bool {
		if h.Budget == 0 {
			return false
		}
		// A late first failure still needs a little time.
		end := h.Began.Add(h.Budget * 9 / 10)
		if h.suspected.Load() {
			end = h.Began.Add(h.Budget * 2 / 3)
		}
		return time.Since(began) > partOf(end.Sub(began), int(h.waiting.Load()), h.underWay())
	}
}

// partOf leaves an equal time for each turn that the waiting packages need.
func partOf(left time.Duration, waiting, atOnce int) time.Duration {
	return left / time.Duration(1+(waiting+atOnce-1)/atOnce)
}

func (h *hunter) note(pkg, test, text string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if note := (report.Note{Package: pkg, Test: test, Text: text}); !slices.Contains(h.report.Notes, note) {
		h.report.Notes = append(h.report.Notes, note)
	}
}

// warn is a note that the user should not have to wait for.
func (h *hunter) warn(pkg, text string) {
	h.note(pkg, "", text)
	if pkg != "" {
		text = pkg + ": " + text
	}
	h.progress.Say("warning: " + cli.Printable(text))
}
