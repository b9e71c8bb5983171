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

	"github.com/kballard/go-shellquote"
	"golang.org/x/sync/semaphore"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/process"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Options are the settings that hold for every run.
type Options struct {
	Toolchain build.Toolchain
	Flags     *goflags.Flags
	Processes int           // 0 is as many as keep the cores busy
	Hang      time.Duration // 0 judges each test by its other runs
	// Patience is the least silence that counts as a test's first hang; 0 is DefaultPatience.
	Patience time.Duration
	// Overlay asks for the patched standard library.
	Overlay bool
	// Debuggable builds binaries for a debugger.
	Debuggable bool
	// Say gets a line about anything slow, and Warn about anything lost.
	Say, Warn func(line string)
}

// Rig is what the runs of all packages share: the builder, the cores and a scratch directory.
type Rig struct {
	Options
	builder *build.Builder
	pool    *pool
	// outside is held by a run that uses a fixed port or an outside service.
	outside *semaphore.Weighted
	exec    []string
	escapes bool
	temps   tempDirs

	unavailable map[vary.Source]string
	overlaid    bool
	explained   sync.Map // of the variants whose slow first build has been explained
}

// NewRig prepares for runs. Close it.
func NewRig(options Options) (*Rig, error) {
	scratch, err := os.MkdirTemp("", "fh") // short, because a socket's path under it may have only about 100 bytes
	if err != nil {
		return nil, err
	}
	t := options.Toolchain
	options.Patience = cmp.Or(options.Patience, DefaultPatience).Truncate(tick)
	release, _, _ := strings.Cut(t.GOVERSION, " ")
	r := &Rig{
		Options: options, pool: newPool(options.Processes), outside: semaphore.NewWeighted(1), temps: tempDirs{root: scratch},
		builder:     &build.Builder{Toolchain: t, Flags: options.Flags.Build(), Vet: options.Flags.Vet, Scratch: scratch, Debuggable: options.Debuggable},
		escapes:     !version.IsValid(release) || version.Compare(version.Lang(release), "go1.27") >= 0,
		unavailable: map[vary.Source]string{},
	}
	if r.exec, _ = shellquote.Split(options.Flags.Exec); len(r.exec) == 0 {
		r.exec = t.DefaultExec()
	}
	if !t.CanRace() {
		r.unavailable[vary.Race] = "the race detector needs cgo and a C compiler"
	}
	if t.GOOS == "windows" {
		r.unavailable[vary.Zone] = "Go ignores TZ on Windows"
	}
	if options.Overlay {
		r.prepareOverlay()
	}
	return r, nil
}

func (r *Rig) prepareOverlay() {
	overlay, err := r.builder.PrepareOverlay(r.Flags.Overlay)
	if err != nil {
		r.loseOverlay(err.Error())
		return
	}
	r.overlaid = true
	for _, source := range overlay.Off {
		r.unavailable[source] = "its patch does not fit " + r.Toolchain.GOVERSION
	}
	for _, warning := range overlay.Warnings {
		r.Warn(warning)
	}
}

func (r *Rig) loseOverlay(why string) {
	for _, source := range vary.Overlaid() {
		r.unavailable[source] = fmt.Sprintf("the overlay does not fit %s: %s", r.Toolchain.GOVERSION, why)
	}
}

// Unavailable says why a source cannot be varied here, or "" if it can.
func (r *Rig) Unavailable(source vary.Source) string { return r.unavailable[source] }

// Overlaid reports whether runs can be traced and controlled.
func (r *Rig) Overlaid() bool { return r.overlaid }

// Workers is the most processes that can run at once.
func (r *Rig) Workers() int { return cap(r.pool.numbers) }

// Cores is how many busy processes can run at once.
func (r *Rig) Cores() int { return int(r.pool.total / sharesPerCore) }

// Close removes every process and file that the runs left.
func (r *Rig) Close() {
	process.KillStrays(r.builder.Scratch)
	process.RemoveAll(r.builder.Scratch)
}

// A build gets a word after slowBuild, and another after each stillBuilding.
const slowBuild, stillBuilding = 3 * time.Second, 15 * time.Second

func (r *Rig) build(ctx context.Context, pkg build.Package, variant build.Variant) (string, error) {
	_, release, err := r.pool.acquire(ctx, sharesPerCore)
	if err != nil {
		return "", err
	}
	defer release()
	building, done := context.WithCancel(ctx)
	defer done()
	go r.explain(building, pkg, variant)
	return r.builder.Build(ctx, pkg, variant)
}

// explain says what a slow build is doing, until ctx ends. Only the first of each variant speaks.
func (r *Rig) explain(ctx context.Context, pkg build.Package, variant build.Variant) {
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
		if waited += wait; waited > slowBuild {
			r.Say(fmt.Sprintf("still %s (%v)", what, waited))
		} else if _, spoken := r.explained.LoadOrStore(variant, true); spoken {
			return
		} else {
			r.Say(what + "; Go caches it, so only the first time is slow")
		}
	}
}
