package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/internal/process"
)

// Variant is one way to build a package's tests. The zero Variant is what `go test` builds.
type Variant struct{ Overlay, Race bool }

// Failure is the go command's complaint about a package.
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

	overlay string // the file for -overlay
	goroot  string // the library that it patches
	built   atomic.Int64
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
		text, err := os.ReadFile(users)
		if err == nil {
			err = json.Unmarshal(text, &manifest)
		}
		if err != nil {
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
	b.overlay = filepath.Join(b.Scratch, "overlay.json")
	return overlay, os.WriteFile(b.overlay, text, 0o600)
}

// Build returns the path of a new test binary, alone in its directory. For a package without
// tests it only checks that the package compiles. The go command's refusal is a *Failure.
func (b *Builder) Build(ctx context.Context, pkg Package, variant Variant) (string, error) {
	dir := filepath.Join(b.Scratch, "b"+strconv.FormatInt(b.built.Add(1), 10))
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	// Tests look at their own name, which under `go test` ends in ".test".
	binary := filepath.Join(dir, filepath.Base(pkg.Dir)+".test")
	if b.Toolchain.GOOS == "windows" {
		binary += ".exe"
	}
	cmd := b.command(ctx, variant, binary, pkg)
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
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		return "", &Failure{Output: strings.TrimSpace(out.String())}
	}
	return binary, err
}

func (b *Builder) command(ctx context.Context, variant Variant, binary string, pkg Package) *exec.Cmd {
	program, args, env := "go", []string{"test", "-c", "-o", binary}, []string(nil)
	// The last -ldflags counts, so the user's come after ours; those in GOFLAGS would come before.
	if !b.Debuggable && !strings.Contains(b.Toolchain.GOFLAGS, "-ldflags") {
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
	}
	if variant.Overlay {
		// The hooks tell the standard library from the user's code by path.
		args = append(args, "-overlay", b.overlay, "-trimpath=false")
		if b.goroot != b.Toolchain.GOROOT {
			program, env = filepath.Join(b.goroot, "bin", "go"), []string{"GOROOT=" + b.goroot, "GOTOOLCHAIN=local"}
		}
	}
	cmd := b.Toolchain.command(ctx, program, append(args, pkg.operands()...)...)
	cmd.Env = append(cmd.Env, env...)
	return cmd
}
