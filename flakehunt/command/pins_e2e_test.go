//go:build e2e

package command

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/cli"
)

// yarnCopy is a scratch copy of the repository's pins and the module that they point to.
func yarnCopy(t *testing.T) (root string) {
	t.Helper()
	root = t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(root, "regressions"), os.DirFS("../../regressions")))
	require.NoError(t, os.CopyFS(filepath.Join(root, "flakehunt/testdata/yarn"), os.DirFS("../testdata/yarn")))
	return root
}

func edit(t *testing.T, path, old, fixed string) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(text), old)
	require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(text), old, fixed, 1)), 0o644))
}

func TestEachPinFailsUntilItsFlawIsMended(t *testing.T) {
	for pin, fix := range map[string]struct{ file, old, fixed string }{
		"yarn-7548-lost-lap.pin": {"quota_test.go", "range duration/period - 1", "range end/period - 1"},
		"yarn-7548-overflow.pin": {"quota.go", "to = math.MaxInt64", "to = math.MaxInt64 - Day"},
	} {
		root := yarnCopy(t)
		path := filepath.Join(root, "flakehunt/testdata/yarn/quota", fix.file)
		edit(t, path, "package quota\n", "package quota\n\n// A comment mends nothing.\n")
		flawed := flakehunt(t, root, "replay", "regressions/"+pin)
		require.Equal(t, cli.Findings, flawed.Status, "%s on the flawed code: %v", pin, flawed)

		edit(t, path, fix.old, fix.fixed)
		fixed := flakehunt(t, root, "replay", "regressions/"+pin)
		require.Equal(t, cli.Clean, fixed.Status, "%s on the fixed code: %v", pin, fixed)
		require.Contains(t, fixed.Stdout, "passed 100 runs")
	}
}

func TestASeedOutlivesAComment(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, os.DirFS(causesModule)))
	r, _ := huntIn(t, root, "-vary", "rand", "-count", "30", "-run", "TestJitter", "./draws")
	require.Len(t, r.Findings, 1)
	edit(t, filepath.Join(root, "draws/draws_test.go"), "\twait := 100", "\t// one line more\n\twait := 100")
	out := finish(t, command(t, root, "sh", "-c", r.Findings[0].Replay.Command+" -count 1"))
	require.Equal(t, cli.Findings, out.Status, "the exact conditions must still fail: %v", out)
}

// The pinned package is outside the test's own, so go test's cache must learn of its files from ReplayPins.
func TestReplayPinsFromAUsersTest(t *testing.T) {
	snag, err := filepath.Abs("../..")
	require.NoError(t, err)
	module := t.TempDir()
	require.NoError(t, os.CopyFS(module, os.DirFS("../testdata/yarn")))
	require.Equal(t, cli.Clean, flakehunt(t, module, "pin", "-with", "clock=2026-03-01T23:30:00Z", "-run", "^TestQuota$", "./quota").Status)
	require.NoError(t, os.WriteFile(filepath.Join(module, "go.work"), []byte("go 1.26.0\nuse (\n.\n"+strconv.Quote(snag)+"\n)\n"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(module, "regressions/pins_test.go"), []byte(`package regressions

import ("testing"; "github.com/snag/snag/flakehunt")

func TestPins(t *testing.T) { flakehunt.ReplayPins(t, ".") }
`), 0o644))
	goTest := func() result { return finish(t, command(t, module, "go", "test", "-short", "./regressions")) }
	require.Contains(t, goTest().Stdout, "--- FAIL: TestPins/quota-TestQuota-25h-daily")

	path := filepath.Join(module, "quota/quota_test.go")
	edit(t, path, "range duration/period - 1", "range end/period - 1")
	require.Contains(t, goTest().Stdout, "ok ")
	edit(t, path, "range end/period - 1", "range duration/period - 1")
	require.Contains(t, goTest().Stdout, "--- FAIL: TestPins")
}
