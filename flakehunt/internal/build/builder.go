package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/probe"
	"github.com/snag/snag/internal/process"
)

// Variant is one way to build a package's tests. The zero Variant is what `go test` builds.
type Variant struct {
	Overlay, Race bool
	// Probe goes with Overlay, and marks the package's statements as package probe describes.
	Probe bool
}

// Failure is the go command's output for a package that does not build.
type Failure struct{ Output string }

func (f *Failure) Error() string { return f.Output }

// Builder builds test binaries into a scratch directory.
type Builder struct {
	Toolchain Toolchain
	Flags     []string // the user's build flags
	Vet       string   // the value of -vet, which only the stock build runs
	Scratch   string
	// Debuggable keeps symbols and DWARF. go test leaves them out, which saves a third of a warm build.
	Debuggable bool

	overlay  string            // the file for -overlay
	replaced map[string]string // what that file says
	goroot   string            // the library that it patches
	built    atomic.Int64
}

// PrepareOverlay patches the standard library, on top of the user's own -overlay file if there is one.
func (b *Builder) PrepareOverlay(users string) (overlay.Overlay, error) {
	t := b.Toolchain
	if !overlay.Supported(t.GOOS, t.GOARCH) {
		return overlay.Overlay{}, fmt.Errorf("it does not support %s/%s", t.GOOS, t.GOARCH)
	}
	var err error
	if b.goroot, err = t.patchableRoot(); err != nil {
		return overlay.Overlay{}, err
	}
	overlay, err := overlay.Patch(b.goroot)
	if err != nil {
		return overlay, err
	}
	manifest := struct{ Replace map[string]string }{map[string]string{}}
	if users != "" {
		if err := t.readOverlay(users, manifest.Replace); err != nil {
			return overlay, err
		}
	}
	for name, text := range overlay.Files {
		patched := filepath.Join(b.Scratch, strings.ReplaceAll(name, "/", "_"))
		manifest.Replace[filepath.Join(b.goroot, "src", name)] = patched
		if err := os.WriteFile(patched, []byte(text), 0o600); err != nil {
			return overlay, err
		}
	}
	text, err := json.Marshal(manifest)
	if err != nil {
		return overlay, err
	}
	b.overlay, b.replaced = filepath.Join(b.Scratch, "overlay.json"), manifest.Replace
	return overlay, os.WriteFile(b.overlay, text, 0o600)
}

// readOverlay adds the replacements in the user's -overlay file. Like the paths in it, its own is relative to -C.
func (t Toolchain) readOverlay(path string, into map[string]string) error {
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.Dir, path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, &struct{ Replace map[string]string }{into})
}

// Build returns the path of a new test binary, alone in its directory. For a package without
// tests it only checks that the package compiles. A package that does not build gives a *Failure.
func (b *Builder) Build(ctx context.Context, pkg Package, variant Variant) (string, error) {
	dir := filepath.Join(b.Scratch, "b"+strconv.FormatInt(b.built.Add(1), 10))
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	binary := filepath.Join(dir, pkg.binaryName())
	if b.Toolchain.GOOS == "windows" {
		binary += ".exe"
	}
	manifest := b.overlay
	if variant.Probe {
		var err error
		if manifest, err = b.probeOverlay(pkg, dir); err != nil {
			return "", err
		}
	}
	cmd := b.command(ctx, variant, manifest, binary, pkg)
	cmd.Env = append(cmd.Env, "GOTMPDIR="+dir) // an interrupted build leaves nothing outside the scratch directory
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	group, err := process.Start(cmd)
	if err == nil {
		err = cmd.Wait()
		group.Kill() // the compilers of an interrupted build
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if _, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", &Failure{Output: strings.TrimSpace(out.String())}
	}
	if variant.Probe && err == nil {
		_ = probe.WriteSymbols(binary, pkg.ModulePath) // without them, a probe names every kind of state but variables
	}
	return binary, err
}

func (b *Builder) command(ctx context.Context, variant Variant, manifest, binary string, pkg Package) *exec.Cmd {
	program, args, env := "go", []string{"test", "-c", "-o", binary}, []string(nil)
	// The last -ldflags counts, so the user's come after ours; those in GOFLAGS would come before.
	switch {
	case b.Debuggable || strings.Contains(b.Toolchain.GOFLAGS, "-ldflags"):
	case variant.Probe:
		args = append(args, "-ldflags=-w") // it needs the symbols
	default:
		args = append(args, "-ldflags=-s -w")
	}
	args = append(args, b.Flags...)
	if variant != (Variant{}) {
		args = append(args, "-vet=off")
	} else if b.Vet != "" {
		args = append(args, "-vet="+b.Vet)
	}
	if variant.Race {
		args = append(args, "-race")
		if b.hasFlag("-covermode=") {
			args = append(args, "-covermode=atomic") // the only mode that the go command allows with -race
		}
	}
	if variant.Overlay {
		if b.hasFlag("-coverpkg=") {
			// The cover tool ignores overlays, so it must not get the patched packages. This covers only the tested one.
			args = append(args, "-coverpkg=")
		}
		// The hooks tell the standard library from the user's code by path.
		args = append(args, "-overlay", manifest, "-trimpath=false")
		if variant.Probe && b.Covers() {
			args = append(args, "-cover=false")
		}
		if b.goroot != b.Toolchain.GOROOT {
			program, env = filepath.Join(b.goroot, "bin", "go"), []string{"GOROOT=" + b.goroot, "GOTOOLCHAIN=local"}
		}
	}
	cmd := b.Toolchain.command(ctx, program, append(args, pkg.operands()...)...)
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// hasFlag reports whether a build flag, from the command line or GOFLAGS, starts with prefix.
func (b *Builder) hasFlag(prefix string) bool {
	return strings.Contains(b.Toolchain.GOFLAGS, prefix) ||
		slices.ContainsFunc(b.Flags, func(flag string) bool { return strings.HasPrefix(flag, prefix) })
}

// Covers reports whether the binaries are built with coverage.
func (b *Builder) Covers() bool { return b.hasFlag("-cover") }
