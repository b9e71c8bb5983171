package gotest

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/process"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Job says what one run does.
type Job struct {
	// Conditions must have any round of the sweep turned into delays.
	Conditions vary.Conditions
	// Tests narrows the user's selection; nil is all of it.
	Tests []string
	Split overlay.Split
	Trace bool
	// Exclusive waits until no other process of ours runs, and keeps it so.
	Exclusive bool
	// Complete goes on in new processes to the tests that a crash or hang hid.
	Complete bool
	// Groups is the most processes that Conditions.Alone may spread the tests over.
	Groups int
	// Hasty gives up sooner on a test that is known to hang.
	Hasty bool
	// Echo gets the output as it comes.
	Echo io.Writer
	// Stuck is told, every so often, of a long silence in a test whose pace is not known yet.
	Stuck func(test string, usesOutside bool)

	untimed bool
}

// Suite is one package's tests, ready to run. It is safe for concurrent use.
type Suite struct {
	Rig     *Rig
	Package build.Package
	Tree    *srcfile.Tree

	pace   *pace
	shares atomic.Int64
	// usersTemp is set once a run's own temporary directory has made a socket's path too long.
	usersTemp atomic.Bool
	// turn is nil while runs may overlap.
	turn atomic.Pointer[semaphore.Weighted]

	binaries map[build.Variant]*lazy[string]
	names    lazy[[]string]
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

// Suite prepares to run a package. Close it to free the binaries' space before the rig closes.
func (r *Rig) Suite(pkg build.Package) *Suite {
	s := &Suite{
		Rig: r, Package: pkg, pace: newPace(r.Patience),
		Tree:     &srcfile.Tree{Dir: pkg.Dir, Module: pkg.Module, ModulePath: pkg.ModulePath},
		binaries: map[build.Variant]*lazy[string]{{}: {}, {Race: true}: {}, {Overlay: true}: {}, {Overlay: true, Race: true}: {}},
	}
	s.shares.Store(sharesPerCore)
	return s
}

// Close removes the binaries.
func (s *Suite) Close() {
	for _, binary := range s.binaries {
		binary.mu.Lock()
		if binary.value != "" {
			process.RemoveAll(filepath.Dir(binary.value))
		}
		binary.value, binary.done = "", false
		binary.mu.Unlock()
	}
}

// Binary builds a variant once.
func (s *Suite) Binary(ctx context.Context, variant build.Variant) (string, error) {
	variant.Race = variant.Race && !s.Rig.Flags.Race // the user's -race is among the flags of every build
	return s.binaries[variant].get(ctx, func() (string, error) { return s.Rig.build(ctx, s.Package, variant) })
}

func (job Job) variant() build.Variant {
	return build.Variant{Overlay: job.Conditions.NeedsOverlay() || job.Trace || job.Split.Kind != "", Race: job.Conditions.Race}
}

// Serialize stops the package's runs from overlapping. With outside, they also
// take turns with other packages that use ports or services.
func (s *Suite) Serialize(outside bool) {
	if outside {
		s.turn.Store(s.Rig.outside)
	} else {
		s.turn.CompareAndSwap(nil, semaphore.NewWeighted(1))
	}
}

// Serial reports whether the runs take turns.
func (s *Suite) Serial() bool { return s.turn.Load() != nil }

// Parallelism is how many of the package's runs can be under way at once.
func (s *Suite) Parallelism() int {
	if s.Serial() {
		return 1
	}
	return min(s.Rig.Workers(), int(s.Rig.pool.total/s.shares.Load()))
}

// Run does one job. An error means that it could not be judged.
func (s *Suite) Run(ctx context.Context, job Job) (*Result, error) {
	binary, err := s.Binary(ctx, job.variant())
	if err != nil {
		return nil, err
	}
	if job.Conditions, err = s.resolveOrder(ctx, job.Conditions); err != nil {
		return nil, err
	}
	if turn := s.turn.Load(); turn != nil {
		if err := turn.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer turn.Release(1)
	}
	shares := s.shares.Load()
	if job.Exclusive {
		shares = s.Rig.pool.total
	}
	worker, release, err := s.Rig.pool.acquire(ctx, shares)
	if err != nil {
		return nil, err
	}
	defer release()
	return s.runOn(ctx, launch{job: job, binary: binary, worker: worker})
}

func (s *Suite) runOn(ctx context.Context, l launch) (*Result, error) {
	result := &Result{Outcomes: map[string]Outcome{}, Began: time.Now(), Crowded: !l.job.Exclusive && s.Rig.Workers() > 1}
	ownTemp := !s.usersTemp.Load()
	if err := s.runAll(ctx, l, result); err != nil {
		return nil, err
	}
	if ownTemp && slices.ContainsFunc(result.Failures, func(f Failure) bool { return socketPathTooLong.MatchString(f.Output) }) {
		s.usersTemp.Store(true)
		return s.runOn(ctx, l)
	}
	if l.job.Tests == nil && len(result.Failures) == 0 {
		s.weigh(result)
	}
	return result, nil
}

var socketPathTooLong = regexp.MustCompile(`unix\w* .*: (bind|connect): invalid argument`)

// weigh lets runs that mostly sleep share a core. The margin keeps the machine
// far from busy, since load is itself a cause of failures.
func (s *Suite) weigh(result *Result) {
	const margin, tooShortToTell = 3, 30 * time.Millisecond
	shares := int64(sharesPerCore)
	if result.Wall > tooShortToTell {
		shares = min(shares, 1+int64(margin*sharesPerCore*result.CPU/result.Wall))
	}
	s.shares.Store(shares)
}

// Witness runs one test by itself, only to learn its pace. With no timeout
// pending, the runtime also reports a deadlock at once.
func (s *Suite) Witness(ctx context.Context, test string, c vary.Conditions) {
	_, _ = s.Run(ctx, Job{Conditions: c, Tests: []string{test}, untimed: true})
}

// Hopeless lists the tests that get no more runs because they only ever hang.
func (s *Suite) Hopeless() []string { return s.pace.hopeless() }

// HangLimit is a value for -hang that lets a replay catch the test's hang, or 0 if only -timeout did.
func (s *Suite) HangLimit(test string) time.Duration {
	if s.Rig.Hang > 0 || !s.pace.hasHung(test) {
		return s.Rig.Hang
	}
	return (2*s.pace.limit(test, 1, false) + time.Second/2).Truncate(time.Second)
}

// Plan is the rotation of conditions that suits the package and the user's flags.
func (s *Suite) Plan(seed string, date time.Time, sources vary.Sources) vary.Plan {
	flags := s.Rig.Flags
	if s.Package.Ginkgo {
		sources = sources.Without(vary.Repeat) // it refuses a second run in one process
	}
	return vary.Plan{
		Seed: seed, Package: s.Package.ImportPath, Vary: sources, Date: date,
		Rapid:  s.Package.Rapid && !flags.HasArg("rapid.seed") && os.Getenv("RAPID_SEED") == "",
		Ginkgo: s.Package.Ginkgo && !flags.HasArg("ginkgo.seed"),
	}
}
