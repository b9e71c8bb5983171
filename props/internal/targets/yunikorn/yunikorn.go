// Package yunikorn runs the core of Apache YuniKorn as a target, through the adapter embedded here.
// The adapter is built in YuniKorn's own module, so that Snag's does not depend on it.
package yunikorn

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/snag/snag/props/internal/targets/protocol"
	"github.com/snag/snag/props/internal/world"
)

// The releases that the adapter is tested with.
const (
	Newest = "v1.9.0"
	Oldest = "v1.6.0"
)

// Options say which YuniKorn to run, and how.
type Options struct {
	// Source is a release, or the directory of a checkout of yunikorn-core. Empty means Newest.
	Source string
	// Timeout bounds the wait for one reply.
	Timeout time.Duration
	// Progress hears of builds.
	Progress io.Writer
}

// Connect builds the adapter if need be, and starts it.
func Connect(ctx context.Context, o Options) (world.Subject, error) {
	source, err := parseSource(cmp.Or(o.Source, Newest))
	if err != nil {
		return world.Subject{}, err
	}
	subject, err := connect(ctx, source, o)
	if err != nil || source.dir == "" {
		return subject, err
	}
	return compareWithRelease(ctx, subject, o)
}

func connect(ctx context.Context, source source, o Options) (world.Subject, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return world.Subject{}, fmt.Errorf("finding where to keep YuniKorn: %w", err)
	}
	binary, err := builder{source, filepath.Join(cache, "snag", "yunikorn"), o.Progress}.build(ctx)
	if err != nil {
		return world.Subject{}, err
	}
	// Each worker has a process to itself, so each should use one core.
	program := protocol.Program{Command: []string{binary, "-test.run=^TestServe$", "-test.cpu=1"}, Timeout: o.Timeout, Startup: 10 * time.Second, Pipelined: true}
	subject, err := program.Connect(ctx, o.Progress)
	subject.Name, subject.Attach = "yunikorn "+source.String(), attachTest
	return subject, err
}
