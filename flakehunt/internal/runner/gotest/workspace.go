// Package gotest starts test binaries as `go test` does, under given conditions,
// and says how each test fared.
package gotest

import (
	"cmp"
	"context"
	"fmt"
	"go/version"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/process"
)

// Options are the settings that hold for every run.
type Options struct {
	Toolchain build.Toolchain
	Flags     *goflags.Flags
	Processes int           // 0 is as many as keep the cores busy
	Hang      time.Duration // 0 judges each test by its other runs
	// FirstHangLimit is the least silence that counts as a test's first hang; 0 is DefaultFirstHangLimit.
	FirstHangLimit time.Duration
	// Overlay asks for the patched standard library.
	Overlay bool
	// Debuggable builds binaries for a debugger.
	Debuggable bool
	// Say gets a line about anything slow, and Warn about anything lost.
	Say, Warn func(line string)
}

// Workspace is what the runs of all packages share: the builder, the cores and a scratch directory.
type Workspace struct {
	Options
	builder *build.Builder
	pool    *pool
	// outside is held by a run that uses a fixed port or an outside service.
	outside  *semaphore.Weighted
	exec     []string
	escapes  bool
	coverage coverage
	temps    tempDirs

	unavailable map[*vary.Source]string
	overlaid    bool
	announced   sync.Map // of the variants whose slow first build has been announced
}

// NewWorkspace prepares for runs. Close it.
func NewWorkspace(options Options) (*Workspace, error) {
	scratch, err := os.MkdirTemp("", "fh") // short, because a socket's path under it may have only about 100 bytes
	if err != nil {
		return nil, err
	}
	t := options.Toolchain
	options.FirstHangLimit = cmp.Or(options.FirstHangLimit, DefaultFirstHangLimit).Truncate(tick)
	release, _, _ := strings.Cut(t.GOVERSION, " ")
	w := &Workspace{
		Options: options, pool: newPool(options.Processes), outside: semaphore.NewWeighted(1), temps: tempDirs{root: scratch},
		builder:     &build.Builder{Toolchain: t, Flags: options.Flags.Build(), Vet: options.Flags.Vet, Scratch: scratch, Debuggable: options.Debuggable},
		escapes:     !version.IsValid(release) || version.Compare(version.Lang(release), "go1.27") >= 0,
		unavailable: map[*vary.Source]string{},
	}
	w.exec = options.Flags.ExecWords()
	if len(w.exec) == 0 {
		w.exec = t.DefaultExec()
	}
	if !t.CanRace() {
		w.unavailable[vary.Race] = "the race detector needs cgo and a C compiler"
	}
	if t.GOOS == "windows" {
		w.unavailable[vary.Zone] = "Go ignores TZ on Windows"
	}
	if options.Overlay {
		w.prepareOverlay()
	}
	return w, nil
}

func (w *Workspace) prepareOverlay() {
	overlay, err := w.builder.PrepareOverlay(w.Flags.Overlay)
	if err != nil {
		w.loseOverlay(err.Error())
		return
	}
	w.overlaid = true
	for _, source := range overlay.Off {
		w.unavailable[source] = "its patch does not fit " + w.Toolchain.GOVERSION
	}
	for _, warning := range overlay.Warnings {
		w.Warn(warning)
	}
}

func (w *Workspace) loseOverlay(why string) {
	for _, source := range overlaidSources() {
		w.unavailable[source] = fmt.Sprintf("the overlay does not fit %s: %s", w.Toolchain.GOVERSION, why)
	}
}

func overlaidSources() vary.Sources {
	return vary.All().Where(func(source *vary.Source) bool { return source.NeedsOverlay })
}

// Workers is the most processes that can run at once.
func (w *Workspace) Workers() int { return cap(w.pool.numbers) }

// Cores is how many busy processes can run at once.
func (w *Workspace) Cores() int { return int(w.pool.total / sharesPerCore) }

// Close removes every process and file that the runs left.
func (w *Workspace) Close() {
	process.KillMarked("TMPDIR=" + w.builder.Scratch + "/")
	removeAll(w.builder.Scratch)
}

// A build is announced after slowBuild, and again after each stillBuilding.
const slowBuild, stillBuilding = 3 * time.Second, 15 * time.Second

func (w *Workspace) build(ctx context.Context, pkg build.Package, variant build.Variant) (string, error) {
	_, release, err := w.pool.acquire(ctx, sharesPerCore)
	if err != nil {
		return "", err
	}
	defer release()
	building, done := context.WithCancel(ctx)
	defer done()
	go w.announceBuild(building, pkg, variant)
	return w.builder.Build(ctx, pkg, variant)
}

// announceBuild says what a slow build is doing, until ctx ends. Only the first build of each variant is announced.
func (w *Workspace) announceBuild(ctx context.Context, pkg build.Package, variant build.Variant) {
	what := "building " + pkg.ImportPath
	switch {
	case variant.Overlay:
		what += " against the patched standard library"
	case variant.Race:
		what += " with the race detector"
	}
	for waited, wait := time.Duration(0), slowBuild; ; wait = stillBuilding {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		waited += wait
		if waited > slowBuild {
			w.Say(fmt.Sprintf("still %s (%v)", what, waited))
			continue
		}
		if _, announced := w.announced.LoadOrStore(variant, true); announced {
			return
		}
		w.Say(what + "; Go caches it, so only the first time is slow")
	}
}
