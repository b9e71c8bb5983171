package overlay

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// installedLibrary is the standard library of the go command, or of the release in FLAKEHUNT_TEST_TOOLCHAIN.
func installedLibrary(t *testing.T) fs.FS {
	t.Helper()
	cmd := exec.Command("go", "env", "GOROOT")
	cmd.Dir = t.TempDir() // outside this module, which an older release refuses
	toolchain := os.Getenv("FLAKEHUNT_TEST_TOOLCHAIN")
	if toolchain != "" {
		cmd.Env = append(os.Environ(), "GOTOOLCHAIN="+toolchain)
	}
	goroot, err := cmd.Output()
	require.NoError(t, err)
	return os.DirFS(filepath.Join(strings.TrimSpace(string(goroot)), "src"))
}

// without is a library that lacks one file.
type without struct {
	fs.FS
	file string
}

func (w without) Open(name string) (fs.File, error) {
	if name == w.file {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return w.FS.Open(name)
}

func TestEveryPatchFitsTheInstalledLibrary(t *testing.T) {
	stock := installedLibrary(t)
	overlay, err := patchLibrary(stock)
	require.NoError(t, err)
	require.Empty(t, overlay.Warnings)
	for name, text := range overlay.Files {
		if strings.Contains(name, "/flakehunt_") {
			_, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
			require.NoError(t, err)
			require.NotContains(t, text, "go:build ignore", "%s would be left out of the build", name)
			continue
		}
		original, err := fs.ReadFile(stock, name)
		require.NoError(t, err)
		require.Equal(t, strings.Count(string(original), "\n"), strings.Count(text, "\n"), "lines in %s before and after patching", name)
	}
}

func TestAnAnchorMustOccurOnce(t *testing.T) {
	p := in("a.go", "x()", "@; y()")
	patched, err := p.apply("{ x() }")
	require.NoError(t, err)
	require.Equal(t, "{ x(); y() }", patched)
	_, err = p.apply("{ z() }")
	require.EqualError(t, err, `a.go holds "x()" 0 times, not once`)
	_, err = p.apply("{ x(); x() }")
	require.EqualError(t, err, `a.go holds "x()" 2 times, not once`)
}

func TestAPatchThatDoesNotFitTurnsOffOnlyItsSource(t *testing.T) {
	stock := installedLibrary(t)
	overlay, err := patchLibrary(without{stock, "math/rand/v2/pcg.go"})
	require.NoError(t, err)
	require.Equal(t, vary.Sources{vary.Rand}, overlay.Off)
	require.Len(t, overlay.Warnings, 1)
	require.Contains(t, overlay.Warnings[0], "math/rand/v2/pcg.go")
	require.NotContains(t, overlay.Files, "math/rand/rng.go", "none of the source's patches goes in")
	require.Contains(t, overlay.Files["runtime/select.go"], "fhPickCase")

	_, err = patchLibrary(without{stock, "runtime/proc.go"})
	require.ErrorContains(t, err, "runtime/proc.go")
}

func TestTraceTellsServicesFromOwnServers(t *testing.T) {
	var trace Trace
	for _, record := range []string{
		"bind\tTestA\t127.0.0.1:0", "listen\tTestA\t127.0.0.1:40001", "dial\tTestA\t[::1]:40001",
		"bind\tTestA\t:40001", "bind\tTestB\t:8080", "listen\tTestB\t[::]:8080",
		"dial\tTestC\t127.0.0.1:5432", "visit\tgarbled",
	} {
		trace.Add(record)
	}
	require.Equal(t, []string{"127.0.0.1:5432"}, trace.Services())
	require.Equal(t, []string{":8080"}, trace.FixedPorts(), "40001 came from the system")
}

func TestAVariableThatMaySwitchTestsIsNotVaried(t *testing.T) {
	var trace Trace
	for _, record := range []string{
		"uses\tTestA\tvariable\tTERM\ta.go\t1", "uses\tTestA\tvariable\tCI\ta_test.go\t2", "uses\tTestSkipped\tvariable\tLANG\ta.go\t3",
		"uses\tTestA\tcrypto\t\ta.go\t4",
	} {
		trace.Add(record)
	}
	skipped := func(test string) bool { return test == "TestSkipped" }
	require.Equal(t, vary.Seen{Crypto: true, Variables: []string{"TERM"}}, trace.Seen(skipped))
	trace.Add("dial\tTestA\t127.0.0.1:5432")
	require.False(t, trace.Seen(skipped).Crypto, "a database may hold the ids of an earlier run")
}
