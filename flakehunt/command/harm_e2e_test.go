//go:build e2e && unix

package command

import (
	"bufio"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

// moduleCalling is a module whose one test has this body, after it has connected to the listener as conn.
func moduleCalling(t *testing.T, body string) (dir string, listener net.Listener) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/m\n\ngo 1.26\n"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a_test.go"), []byte(`package m

import ("net"; "os/exec"; "testing")

var _ exec.Cmd

func TestCalls(t *testing.T) {
	conn, err := net.Dial("tcp", "`+listener.Addr().String()+`")
	if err != nil { t.Fatal(err) }
	`+body+`
}
`), 0o644))
	return dir, listener
}

func TestAServiceMakesRunsSerialAndKeepsTheClock(t *testing.T) {
	dir, listener := moduleCalling(t, "conn.Close()")
	r, out := huntIn(t, dir, "-count", "6")
	require.Equal(t, cli.Clean, out.Status, out.Stdout)
	require.Contains(t, out.Stdout, "a service that they did not start ("+listener.Addr().String())
	for _, run := range r.Packages[0].Conditions {
		require.NotContains(t, run.With, "clock=")
	}
}

func TestInterruptLeavesNothingAndReports(t *testing.T) {
	// The connection is held by a child of the test, so its closing shows that descendants were stopped.
	dir, listener := moduleCalling(t, `t.TempDir()
	file, _ := conn.(*net.TCPConn).File()
	child := exec.Command("sh", "-c", "echo started; exec sleep 1000")
	child.Stdout = file
	child.Run()`)
	temp, path := t.TempDir(), filepath.Join(t.TempDir(), "report.json")
	cmd := command(t, dir, "flakehunt", "-json", path)
	var stdout strings.Builder
	cmd.Env, cmd.Stdout = append(cmd.Env, "TMPDIR="+temp), &stdout
	require.NoError(t, cmd.Start())
	conn, err := listener.Accept()
	require.NoError(t, err)
	_, err = bufio.NewReader(conn).ReadString('\n')
	require.NoError(t, err)

	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	require.Equal(t, int(cli.Interrupted), cmd.ProcessState.ExitCode())
	_, err = io.ReadAll(conn)
	require.NoError(t, err)
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	require.Empty(t, left)
	r, err := report.Read(path)
	require.NoError(t, err)
	require.True(t, r.Interrupted)
	require.Contains(t, stdout.String(), "this report is partial")
}
