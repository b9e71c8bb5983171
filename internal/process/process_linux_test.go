package process_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/process"
)

// startScript waits for the script's first line. The reader ends when the last process that holds its stdout does.
func startScript(t *testing.T, start func(*exec.Cmd) (*process.Group, error), script string, env ...string) (*process.Group, io.Reader) {
	t.Helper()
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, reader.Close()) })
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Stdout, cmd.Env = writer, append(os.Environ(), env...)
	group, err := start(cmd)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	output := bufio.NewReader(reader)
	_, err = output.ReadString('\n')
	require.NoError(t, err)
	require.NoError(t, cmd.Wait())
	return group, output
}

func requireKilled(t *testing.T, output io.Reader) {
	t.Helper()
	rest, err := io.ReadAll(output)
	require.NoError(t, err)
	require.Empty(t, string(rest))
}

const leavesChild = `(echo ready; sleep 60; echo survived) &`

func TestKillEndsDescendants(t *testing.T) {
	group, output := startScript(t, process.Start, leavesChild)
	require.True(t, group.Kill(), "the child was still in the group")
	requireKilled(t, output)

	group, output = startScript(t, process.StartGuarded, leavesChild)
	group.Kill()
	requireKilled(t, output)

	group, _ = startScript(t, process.Start, "echo ready")
	require.False(t, group.Kill(), "nothing was left in the group")
}

func TestKillMarkedEndsADescendantThatLeftItsGroup(t *testing.T) {
	mark := "MARK=" + t.TempDir()
	group, output := startScript(t, process.Start, `setsid sh -c 'echo ready; i=0; while [ $i -lt 60 ]; do sleep 1 >&-; i=$((i+1)); done; echo survived' &`, mark)
	require.False(t, group.Kill(), "the child is in another group")
	process.KillMarked(mark)
	requireKilled(t, output)
}
