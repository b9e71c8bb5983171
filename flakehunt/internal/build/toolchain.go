// Package build turns package patterns into test binaries, with the user's own go command.
package build

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Toolchain is the go command as it behaves in one directory.
type Toolchain struct {
	Dir string `json:"-"`

	GOROOT, GOVERSION, GOFLAGS, GOMODCACHE string
	GOOS, GOARCH, GOHOSTOS, GOHOSTARCH     string
	CC                                     string
	CGO                                    string `json:"CGO_ENABLED"`
}

// Open asks the go command about itself.
func Open(ctx context.Context, dir string) (Toolchain, error) {
	t := Toolchain{Dir: dir}
	out, err := t.output(ctx, "env", "-json", "GOROOT", "GOVERSION", "GOFLAGS", "GOMODCACHE",
		"GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH", "CC", "CGO_ENABLED")
	if err != nil {
		return t, err
	}
	return t, json.Unmarshal(out, &t)
}

// CanRace reports whether the race detector can be built. Only on macOS does it need no C compiler.
func (t Toolchain) CanRace() bool {
	if !slices.Contains([]string{"amd64", "arm64", "ppc64le", "s390x", "loong64", "riscv64"}, t.GOARCH) {
		return false
	}
	compiler, _, _ := strings.Cut(t.CC, " ")
	_, err := exec.LookPath(compiler)
	return t.GOOS == "darwin" || t.CGO == "1" && err == nil
}

// DefaultExec is the program that `go test` starts cross-compiled tests with, if there is one.
func (t Toolchain) DefaultExec() []string {
	if t.GOOS == t.GOHOSTOS && t.GOARCH == t.GOHOSTARCH {
		return nil
	}
	if path, err := exec.LookPath(fmt.Sprintf("go_%s_%s_exec", t.GOOS, t.GOARCH)); err == nil {
		return []string{path}
	}
	return nil
}

// patchableRoot is GOROOT, or a link to it if it is in the module cache, where the go command refuses overlays.
// The link stays, because cached builds hold its path.
func (t Toolchain) patchableRoot() (string, error) {
	if relative, err := filepath.Rel(t.GOMODCACHE, t.GOROOT); err != nil || !filepath.IsLocal(relative) {
		return t.GOROOT, nil //nolint:nilerr // Rel fails for a path on another volume, which is outside too.
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	link := filepath.Join(cache, "flakehunt", "toolchains", fmt.Sprintf("%.8x", sha256.Sum256([]byte(t.GOROOT))))
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return "", err
	}
	if err := os.Symlink(t.GOROOT, link); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return link, nil
}

func (t Toolchain) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = t.Dir
	cmd.Env = append(os.Environ(), "PWD="+t.Dir)
	cmd.WaitDelay = time.Second
	return cmd
}

func (t Toolchain) output(ctx context.Context, args ...string) ([]byte, error) {
	out, err := t.command(ctx, "go", args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("go %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}
