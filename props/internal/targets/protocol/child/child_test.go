//go:build e2e && unix

package child

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const patient = 5 * time.Minute

// stubborn returns a program that ignores signals and the end of its input, and
// whose own child holds the FIFO open for as long as it lives.
func stubborn(fifo string) []string {
	return []string{"/bin/sh", "-c", `trap '' HUP INT TERM; exec 3>"$0"; sleep 3600 & echo ready; wait`, fifo}
}

// TestMain lets this binary be a parent that starts the stubborn program and waits to be killed.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "be-a-parent" {
		os.Exit(m.Run())
	}
	p, err := Start(stubborn(os.Args[2]))
	if err != nil {
		panic(err)
	}
	line, _ := p.Ask([]byte("\n"), patient)
	_, _ = os.Stdout.Write(append(line, '\n'))
	_, _ = p.Ask([]byte("\n"), patient)
}

// requireNoSurvivor calls start, which returns what ends the program, and waits for all that hold the FIFO to die.
func requireNoSurvivor(t *testing.T, start func(fifo string) (end func())) {
	fifo := filepath.Join(t.TempDir(), "alive")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	gone := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(fifo)
		gone <- err
	}()
	start(fifo)()
	select {
	case err := <-gone:
		require.NoError(t, err)
	case <-time.After(patient):
		t.Fatal("the program's child is still alive")
	}
}

func TestCloseEndsTheProgramsChildren(t *testing.T) {
	requireNoSurvivor(t, func(fifo string) func() {
		p, err := Start(stubborn(fifo))
		require.NoError(t, err)
		line, err := p.Ask([]byte("\n"), patient)
		require.NoError(t, err)
		require.Equal(t, "ready", string(line))
		return p.Close
	})
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	requireNoSurvivor(t, func(fifo string) func() {
		parent := exec.Command(os.Args[0], "be-a-parent", fifo)
		out, err := parent.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, parent.Start())
		line, err := bufio.NewReader(out).ReadString('\n')
		require.NoError(t, err)
		require.Equal(t, "ready\n", line)
		return func() {
			require.NoError(t, parent.Process.Kill())
			require.Error(t, parent.Wait())
		}
	})
}

func TestACrashIsNoHangWhileAChildHoldsStdout(t *testing.T) {
	p, err := Start([]string{"/bin/sh", "-c", "sleep 3600 & echo why >&2; exit 7"})
	require.NoError(t, err)
	_, err = p.Ask([]byte("\n"), patient)
	require.ErrorIs(t, err, ErrEnded)
	require.ErrorContains(t, err, "exit status 7")
	require.Equal(t, "why", p.TakeStderr())
}

func TestAProgramThatDoesNotReadCannotBlockUs(t *testing.T) {
	p, err := Start([]string{"sleep", "3600"})
	require.NoError(t, err)
	_, err = p.Ask(make([]byte, MaxLine), time.Millisecond)
	require.ErrorIs(t, err, ErrSilent)
}
