//go:build e2e

package command

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts types commands as a user would. `status N COMMAND…` is exec with an exact exit status.
func TestScripts(t *testing.T) {
	env := []string{"GOCACHE=" + goEnv(t, "GOCACHE"), "GOMODCACHE=" + goEnv(t, "GOMODCACHE"), "GOFLAGS=-buildvcs=false"}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, append(env, "HOME="+filepath.Join(e.WorkDir, ".home"))...)
			return os.WriteFile(filepath.Join(e.WorkDir, "go.mod"), []byte("module example.com/m\n\ngo 1.26\n"), 0o644)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": func(ts *testscript.TestScript, _ bool, args []string) {
			got, err := 0, ts.Exec(args[1], args[2:]...)
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				got, err = exit.ExitCode(), nil
			}
			ts.Check(err)
			if strconv.Itoa(got) != args[0] {
				ts.Fatalf("exit status %d, want %s", got, args[0])
			}
		}},
	})
}
