package gotest

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

// Suite is one package's tests, ready to run. It is a runner.Suite.
type Suite struct {
	Package build.Package
	Tree    *srcfile.Tree

	workspace *Workspace
	// abilities change only in Prepare.
	abilities runner.Abilities
	pace      *pace
	shares    atomic.Int64
	// usersTemp is set once a run's own temporary directory has made a socket's path too long.
	usersTemp atomic.Bool
	// hasRun is set by the first run, which sets unframed if a test fails only with -test.v=test2json.
	hasRun, unframed atomic.Bool
	// silent is set once silenceProbe has shown that the package hides its output.
	silent atomic.Bool
	// turn is nil while runs may overlap.
	turn atomic.Pointer[semaphore.Weighted]

	binaries                 map[build.Variant]*lazy[string]
	names                    lazy[[]string]
	silenceProbe, noFailFile lazy[bool]
}

// lazy is a value that is worked out on first need. An interrupted attempt does not count.
type lazy[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
	err   error
}

func (l *lazy[T]) get(ctx context.Context, work func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.done {
		l.value, l.err = work()
		l.done = ctx.Err() == nil
	}
	return l.value, l.err
}

// Suite prepares to run a package. Close it to free the binaries' space before the workspace closes.
func (w *Workspace) Suite(pkg build.Package) *Suite {
	s := &Suite{
		workspace: w, Package: pkg, pace: newPace(w.FirstHangLimit),
		abilities: runner.Abilities{
			Unavailable: maps.Clone(w.unavailable), Traces: w.overlaid, SelectsTests: true, ClockResolution: time.Second, Instrument: "the overlay build",
		},
		Tree:     &srcfile.Tree{Dir: pkg.Dir, Module: pkg.Module, ModulePath: pkg.ModulePath},
		binaries: map[build.Variant]*lazy[string]{{}: {}, {Race: true}: {}, {Overlay: true}: {}, {Overlay: true, Race: true}: {}, {Overlay: true, Probe: true}: {}},
	}
	s.shares.Store(sharesPerCore)
	return s
}

// Close removes the binaries.
func (s *Suite) Close() {
	for _, binary := range s.binaries {
		binary.mu.Lock()
		if binary.value != "" {
			removeAll(filepath.Dir(binary.value))
		}
		binary.value, binary.done = "", false
		binary.mu.Unlock()
	}
}

// Binary builds a variant once.
func (s *Suite) Binary(ctx context.Context, variant build.Variant) (string, error) {
	variant.Race = variant.Race && !s.workspace.Flags.Race // the user's -race is among the flags of every build
	return s.binaries[variant].get(ctx, func() (string, error) { return s.workspace.build(ctx, s.Package, variant) })
}

func variantOf(job runner.Job) build.Variant {
	if job.Marks.On() {
		return build.Variant{Overlay: true, Probe: true}
	}
	return build.Variant{Overlay: job.Conditions.NeedsOverlay() || job.Instrumented || job.Trace || job.Split.Kind != "", Race: job.Conditions.Race}
}

// Serialize stops the package's runs from overlapping. With outside, they also
// take turns with other packages that use ports or services.
func (s *Suite) Serialize(outside bool) {
	if outside {
		s.turn.Store(s.workspace.outside)
	} else {
		s.turn.CompareAndSwap(nil, semaphore.NewWeighted(1))
	}
}

// Parallelism is how many of the package's runs can be under way at once.
func (s *Suite) Parallelism() int {
	if s.turn.Load() != nil {
		return 1
	}
	return min(s.workspace.Workers(), int(s.workspace.pool.total/s.shares.Load()))
}

// Run does one job. An error means that it could not be judged.
func (s *Suite) Run(ctx context.Context, job runner.Job) (*runner.Result, error) {
	binary, err := s.Binary(ctx, variantOf(job))
	if err != nil {
		return nil, err
	}
	if job.Conditions, err = s.resolveOrder(ctx, job.Conditions); err != nil {
		return nil, err
	}
	turn := s.turn.Load()
	if turn != nil {
		if err := turn.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer turn.Release(1)
	}
	worker, release, err := s.workspace.pool.acquire(ctx, s.sharesFor(job))
	if err != nil {
		return nil, err
	}
	defer release()
	job.Tests = withoutWholePackage(job.Tests)
	return s.runOn(ctx, launch{job: job, binary: binary, worker: worker, noFailFile: s.hasNoFailFileFlag(ctx, binary)})
}

func (s *Suite) runOn(ctx context.Context, l launch) (*runner.Result, error) {
	result := &runner.Result{Outcomes: map[string]runner.Outcome{}, Began: time.Now(), Crowded: !l.job.Exclusive && s.workspace.Workers() > 1}
	result.Instrumented = variantOf(l.job).Overlay
	ownTemp := !s.usersTemp.Load()
	l.unframed = s.unframed.Load()
	if err := s.runAll(ctx, l, result); err != nil {
		return nil, err
	}
	if l.job.Repeat.InOneProcess() {
		return result, nil
	}
	if ownTemp && slices.ContainsFunc(result.Failures, func(f runner.Failure) bool { return socketPathTooLong.MatchString(f.Output) }) {
		s.usersTemp.Store(true)
		return s.runOn(ctx, l)
	}
	if !s.hasRun.Swap(true) && !s.silent.Load() && s.failsOnlyFramed(ctx, l, result.Failures) {
		s.unframed.Store(true)
		return s.runOn(ctx, l)
	}
	// A crash or a hang says nothing of how much the tests sleep.
	if l.job.Tests == nil && !slices.ContainsFunc(result.Failures, func(f runner.Failure) bool { return f.Symptom != report.Failure }) {
		s.adjustShares(l.job, result)
	}
	if l.job.Tests == nil && len(result.Failures) == 0 {
		s.remarkIfNoTestRan(result)
	}
	return result, nil
}

var socketPathTooLong = regexp.MustCompile(`unix\w* .*: (bind|connect): invalid argument`)

// adjustShares lets runs that mostly sleep share a core. The margin keeps the machine
// far from busy, since load is itself a cause of failures.
func (s *Suite) adjustShares(job runner.Job, result *runner.Result) {
	if job.Conditions.InVirtualTime() {
		return
	}
	const margin, tooShortToTell, long = 3, 30 * time.Millisecond, 5 * time.Second
	shares := int64(sharesPerCore)
	if result.Wall > tooShortToTell {
		shares = min(shares, 1+int64(margin*sharesPerCore*result.Busy/result.Wall))
	}
	if result.Wall < long {
		shares = (shares + usualLeastShares - 1) / usualLeastShares * usualLeastShares
	}
	s.shares.Store(shares)
}

// sharesFor gives a run in virtual time a core, since it never sleeps. Among long sleepers it gets less, or it would wait for them.
func (s *Suite) sharesFor(job runner.Job) int64 {
	shares := s.shares.Load()
	switch {
	case job.Probe:
		return 0
	case job.Exclusive:
		return s.workspace.pool.total
	case !job.Conditions.InVirtualTime():
		return shares
	case shares < usualLeastShares:
		return usualLeastShares
	}
	return sharesPerCore
}

func (s *Suite) remarkIfNoTestRan(result *runner.Result) {
	flags := s.workspace.Flags
	if len(result.Order) == 0 && flags.Run == "" && flags.Skip == "" && !strings.Contains(result.Log, "no tests to run") {
		result.Remarks = append(result.Remarks, "has test files, but its TestMain ran no test")
	}
}

// AlwaysHung lists the tests that get no more runs because they only ever hang.
func (s *Suite) AlwaysHung() []string { return s.pace.alwaysHung() }
