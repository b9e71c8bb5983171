//go:build e2e && unix

package ci_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

// TestScripts uses the built flakehunt as a team's CI would. Each file in testdata is one story.
func TestScripts(t *testing.T) {
	bin := t.TempDir()
	out, err := exec.Command("go", "build", "-o", bin, "../cmd/flakehunt").CombinedOutput()
	require.NoError(t, err, "%s", out)
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	userCache, err := os.UserCacheDir()
	require.NoError(t, err)
	here, err := filepath.Abs(".")
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "CI_DIR="+here, "HOME="+env.WorkDir+"/.home",
				"GOCACHE="+strings.TrimSpace(string(goCache)), "XDG_CACHE_HOME="+userCache, "GOTOOLCHAIN=local")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "outline": outline},
	})
}

// status N PROGRAM ARGUMENT... runs a program that must exit with status N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("%s, want %s", got, args[0])
	}
}

// outline REPORT FILE saves what must not depend on how a hunt was split: conditions, counts and ids.
func outline(ts *testscript.TestScript, _ bool, args []string) {
	var report struct {
		Packages, Tests []json.RawMessage
		Findings        []struct {
			ID, Test     string
			Failed, Runs int
			PlainRuns    int   `json:"plain_runs"`
			FailedRuns   []int `json:"failed_runs"`
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &report))
	text := fmt.Appendf(nil, "%s\n%s\n%+v\n", report.Packages, report.Tests, report.Findings)
	text = regexp.MustCompile(`,\s*"seconds": [\d.e-]+`).ReplaceAll(text, nil) // measured times differ
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), text, 0o644))
}
