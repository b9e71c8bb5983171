//go:build e2e && unix

package external

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/baseline"
	"github.com/snag/snag/flakehunt/internal/junit"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// shellHunt repeats a script that sees the run's number, from 1, as $n, and can write results with `result FILE BODY`.
func shellHunt(t *testing.T, script string) *testHunt {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("out/deep", 0o755))
	require.NoError(t, os.WriteFile("out/stale.xml", []byte(`<testsuite><testcase name="old"><failure/></testcase></testsuite>`), 0o644))
	h := newHunt(6, "sh", "-c", `echo >> runs; n=$(($(wc -l < runs)))
		result() { echo "<testsuite><testcase classname='T' name='a'>$2</testcase></testsuite>" > "out/$1"; }
		`+script)
	return h
}

func outline(t *testing.T, h *testHunt) (lines []string) {
	t.Helper()
	r, err := h.Run(t.Context())
	require.NoError(t, err)
	for _, test := range r.Tests {
		lines = append(lines, fmt.Sprintf("%s passed %d failed %d", test.Test, test.Passed, test.Failed))
	}
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprintf("%s: %s %s", f.Test, f.Symptom, f.Says))
	}
	status, _ := r.Status()
	return append(lines, fmt.Sprint("status ", status))
}

func TestScripts(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		adjust func(*testHunt)
		want   []string
	}{
		"stale files are ignored": {script: `result a.xml; echo '<failsafe-summary/>' > out/summary.xml`, want: []string{"a passed 6 failed 0", "status 0"}},
		"a rerun hides nothing": {
			script: `if [ $n = 2 ]; then result a.xml '<flakyFailure message="no"/>'; else result a.xml; fi`,
			want:   []string{"a passed 5 failed 1", "a: failure no", "status 1"}},
		"a crash is not the last run's pass": {
			script: `[ $n = 2 ] && exit 3; result a.xml`,
			want:   []string{"a passed 5 failed 0", "(command) passed 5 failed 1", "(command): exit exit status 3", "status 1"}},
		"a failed test does not account for a signal": {
			script: `result a.xml '<failure message="no"/>'; [ $n = 2 ] && exit 139; exit 1`,
			want:   []string{"a passed 0 failed 6", "(command) passed 5 failed 1", "a: failure no", "(command): exit exit status 139", "status 1"}},
		"a known failure does not stop -failfast": {
			script: `[ $n != 2 ]`,
			adjust: func(h *testHunt) {
				known := report.Finding{ID: report.ID(runner.CommandLine(h.Command...), commandTest, "exit"), Failed: 1, Runs: 6}
				h.Results, h.hunt.FailFast, h.hunt.Baseline = nil, true, baseline.Of(&report.Report{Findings: []report.Finding{known}})
			},
			want: []string{"(command) passed 5 failed 1", "(command): exit exit status 1", "status 1"}},
		"pytest is asked to name its reruns": {
			script: `result a.xml; case $n$PYTEST_ADDOPTS in 2-rfER*) echo 'RERUN T.py::a'; esac`,
			want:   []string{"a passed 5 failed 1", "a: failure " + junit.PytestRerun, "status 1"}},
		"a repeated name that failed the command is no rerun": {
			script: `result a.xml "<failure message='no'/></testcase><testcase classname='T' name='a'>"; exit 1`,
			want:   []string{"a passed 0 failed 6", "a: failure no", "status 1"}},
		"a class's setup fails": {
			script: `result a.xml; [ $n != 2 ] || echo '<testsuite name="U"><error message="no"/></testsuite>' > out/b.xml`,
			want:   []string{"a passed 6 failed 0", "(command) passed 5 failed 1", "(command): failure U: no", "status 1"}},
		"results that stop coming": {script: `[ $n -gt 2 ] || result a.xml`, want: []string{"a passed 2 failed 0", "status 2"}},
		"all skipped":              {script: `result a.xml '<skipped/>'`, want: []string{"a passed 0 failed 0", "status 2"}},
		"exit status alone": {
			script: `[ $n != 4 ]`, adjust: func(h *testHunt) { h.Results = nil },
			want: []string{"(command) passed 5 failed 1", "(command): exit exit status 1", "status 1"}},
		"failfast": {
			script: `[ $n != 2 ]`, adjust: func(h *testHunt) { h.Results, h.hunt.FailFast = nil, true },
			want: []string{"(command) passed 1 failed 1", "(command): exit exit status 1", "status 1"}},
		"a hang": {
			script: `sleep 600 & wait`, adjust: func(h *testHunt) { h.Results, h.hunt.Count, h.Timeout = nil, 1, 50*time.Millisecond },
			want: []string{"(command) passed 0 failed 1", "(command): timeout still running after 50ms", "status 1"}},
		"workers and shards": {
			script: `result deep/$FLAKEHUNT_WORKER.xml`,
			adjust: func(h *testHunt) {
				h.Results, h.Parallel, h.hunt.Shard = []string{"**/$FLAKEHUNT_WORKER.xml"}, 2, cli.Shard{Index: 1, Of: 2}
			},
			want: []string{"a passed 3 failed 0", "status 0"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := shellHunt(t, c.script)
			if c.adjust != nil {
				c.adjust(h)
			}
			require.Equal(t, c.want, outline(t, h))
		})
	}
}

func TestUnusableCommands(t *testing.T) {
	for script, want := range map[string]string{
		`true`:                           "wrote no test results to out/*.xml",
		`echo cannot compile; exit 1`:    "cannot compile",
		`echo '<testsuite>' > out/a.xml`: "out/a.xml: not JUnit XML",
	} {
		_, err := shellHunt(t, script).Run(t.Context())
		require.ErrorContains(t, err, want)
	}
	_, err := newHunt(1, "./no such command").Run(t.Context())
	require.ErrorContains(t, err, "cannot run ./no such command")

	h := shellHunt(t, "result a.xml")
	h.Parallel = 2
	_, err = h.Run(t.Context())
	require.ErrorContains(t, err, "overwrite each other's results")
}

func TestADaemonEndsWithTheHunt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows which processes a command started")
	}
	// The daemon holds a FIFO open, and tells the command through another that it has left the group.
	h := shellHunt(t, `setsid sh -c 'echo > left; exec sleep 600' 3>alive >/dev/null 2>&1 & read _ < left`)
	h.Results, h.hunt.Count = nil, 1
	require.NoError(t, syscall.Mkfifo("left", 0o600))
	require.NoError(t, syscall.Mkfifo("alive", 0o600))
	alive, err := os.OpenFile("alive", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	require.NoError(t, err)
	require.Equal(t, []string{"(command) passed 1 failed 0", "status 0"}, outline(t, h))
	require.NoError(t, alive.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = io.ReadAll(alive)
	require.NoError(t, err, "the FIFO ends when the daemon does")
	require.NoError(t, alive.Close())
}

func TestZoneReachesTheCommand(t *testing.T) {
	h := shellHunt(t, `[ "$TZ" != Asia/Kathmandu ]`)
	t.Setenv("TZ", "UTC")
	h.Results, h.hunt.Count, h.hunt.Plan.Vary = nil, 10, Sources()[1:]
	r, err := h.Run(t.Context())
	require.NoError(t, err)
	require.Len(t, r.Findings, 1)
	require.Equal(t, vary.Zone.Cause, r.Findings[0].Cause)
}
