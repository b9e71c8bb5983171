//go:build e2e || tools

package command

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

// TestMain puts this binary on the PATH as flakehunt.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"flakehunt": Main}) }

type result struct {
	Status         cli.Status
	Stdout, Stderr string
}

// command prepares a program to run in dir. FLAKEHUNT_TEST_TOOLCHAIN chooses the Go release that it hunts with.
func command(t testing.TB, dir, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GITHUB_ACTIONS=", "XDG_CACHE_HOME="+t.TempDir(), "GOCACHE="+goEnv(t, "GOCACHE"))
	toolchain := os.Getenv("FLAKEHUNT_TEST_TOOLCHAIN")
	if toolchain != "" {
		cmd.Env = append(cmd.Env, "GOTOOLCHAIN="+toolchain)
	}
	return cmd
}

var goSettings = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "env", "-json").Output() })

func goEnv(t testing.TB, name string) string {
	t.Helper()
	out, err := goSettings()
	require.NoError(t, err)
	var settings map[string]string
	require.NoError(t, json.Unmarshal(out, &settings))
	return settings[name]
}

func finish(t testing.TB, cmd *exec.Cmd) result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(t, err)
	}
	return result{cli.Status(cmd.ProcessState.ExitCode()), stdout.String(), stderr.String()}
}

func flakehunt(t testing.TB, dir string, args ...string) result {
	t.Helper()
	return finish(t, command(t, dir, "flakehunt", args...))
}

// huntIn runs a hunt with fixed conditions, unless args say otherwise, and reads its report.
func huntIn(t testing.TB, dir string, args ...string) (*report.Report, result) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.json")
	out := flakehunt(t, dir, append([]string{"-json", path, "-seed", "1", "-date", "2026-03-04"}, args...)...)
	r, err := report.Read(path)
	require.NoError(t, err, "exit %d\n%s%s", out.Status, out.Stdout, out.Stderr)
	return r, out
}
