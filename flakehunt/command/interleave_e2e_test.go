//go:build e2e

package command

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

const interleavedModule = "../internal/overlay/testdata/interleaved"

func markedLine(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(interleavedModule + "/flaky_test.go")
	require.NoError(t, err)
	i := slices.IndexFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.HasSuffix(line, "// at: "+name) })
	require.GreaterOrEqual(t, i, 0, "no line is marked %q", name)
	return fmt.Sprintf("flaky_test.go:%d", i+1)
}

func TestInterleavingsAreShrunkAndTold(t *testing.T) {
	r, out := huntIn(t, interleavedModule, "-vary", "interleave", "-count", "40", "-vet=off", "-hang", "5s", "-budget", "10m",
		"-run", "TestLostUpdate|TestLockOrder|Deadline|TestLeaves|TestFileTime|TestRepeatableFiles")
	found := map[string]report.Finding{}
	for _, f := range r.Findings {
		found[f.Test] = f
		require.Equal(t, f.Replay.Tried, f.Replay.Reproduced, "%s: runs of its replay, and those that failed\n%s", f.Test, out.Stdout)
		require.NotNil(t, f.Story, f.Test)
		require.True(t, f.Story.Exact, "%s: %s", f.Test, f.Story.Diverged)
	}
	require.Len(t, found, 4, out.Stdout)
	require.Equal(t, 1, strings.Count(out.Stderr, "diagnosing interleaved TestLeavesASender"), "a test that always leaks is diagnosed once")

	lost := found["TestLostUpdate"]
	require.Equal(t, vary.Interleave.Cause, lost.Cause)
	require.Equal(t, markedLine(t, "reads the balance"), lost.At)
	require.Equal(t, 1, lost.Story.Switches)
	require.Regexp(t, `is paused before flaky_test.go:\d+:  balance.Store\(old \+ 1\)`, out.Stdout)

	deadlock := found["TestLockOrder"]
	require.Equal(t, report.Deadlock, deadlock.Symptom)
	require.Equal(t, 1, deadlock.Story.Switches)
	require.Contains(t, out.Stdout, "took at "+markedLine(t, "takes a"))
	require.Contains(t, out.Stdout, "took at "+markedLine(t, "takes b"))

	deadline := found["TestDeadline"]
	require.Equal(t, vary.Schedule.Cause, deadline.Cause)
	require.Equal(t, markedLine(t, "sets the deadline"), deadline.At)
	require.InEpsilon(t, 5000, deadline.MarginMicros, 0.04)

	leak := found["TestLeavesASender"]
	require.Equal(t, report.Leak, leak.Symptom)
	require.Equal(t, markedLine(t, "sends"), leak.At)
	require.Contains(t, leak.Says, "started at "+markedLine(t, "starts the sender"))

	require.Len(t, r.Margins, 1)
	require.Equal(t, "TestRoomyDeadline", r.Margins[0].Test)
	require.Equal(t, markedLine(t, "starts the slow worker"), r.Margins[0].At)
	require.Equal(t, markedLine(t, "sets the roomy deadline"), r.Margins[0].Deadline)
	require.InEpsilon(t, 399_000, r.Margins[0].Micros, 0.04)

	require.Contains(t, out.Stdout, "fails only in virtual time, which file times do not follow")
	require.Contains(t, out.Stdout, "TestLeavesAReceiver leaves a goroutine that nothing can wake")

	t.Run("a replay outlives edits, and proves a fix", func(t *testing.T) { replayThroughEdits(t, lost.Replay.Command) })
}

func replayThroughEdits(t *testing.T, command string) {
	words, err := shellquote.Split(command)
	require.NoError(t, err)
	text, err := os.ReadFile(interleavedModule + "/flaky_test.go")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module interleaved\n\ngo 1.24\n"), 0o644))
	replay := func(update string) result {
		edited := strings.Replace(string(text), "balance.Store(old + 1)", update, 1)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "flaky_test.go"), []byte("// A new line.\n\n"+edited), 0o644))
		return flakehunt(t, dir, append(words[1:], "-vet=off", "-count", "40")...)
	}
	// The retry moves the window to another turn, so only fresh interleavings find it.
	moved := replay("if balance.Load() != old { old = balance.Load() }; balance.Store(old + 1)")
	require.Equal(t, cli.Findings, moved.Status, moved.Stdout)
	require.Contains(t, moved.Stdout, "failed in run")
	fixed := replay("_ = old; balance.Add(1)")
	require.Equal(t, cli.Clean, fixed.Status, fixed.Stdout)
	require.Contains(t, fixed.Stdout, "other values of interleave")
}

func TestLeaksFlagChoosesWhatFails(t *testing.T) {
	for leaks, want := range map[string]int{"all": 2, "off": 0} {
		r, out := huntIn(t, interleavedModule, "-vary", "interleave", "-count", "10", "-vet=off", "-run", "TestLeaves", "-leaks", leaks)
		require.Len(t, r.Findings, want, out.Stdout)
	}
	out := flakehunt(t, interleavedModule, "-vary", "map", "-leaks", "all")
	require.Equal(t, cli.Trouble, out.Status)
	require.Contains(t, out.Stderr, "-leaks needs interleave")
}
