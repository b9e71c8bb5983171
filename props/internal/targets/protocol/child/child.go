// Package child runs a program that answers each line with a line. The program,
// and whatever it starts, ends when this process does, however that happens.
package child

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/snag/snag/internal/process"
)

// MaxLine is the longest line that either side may send, in bytes.
const MaxLine = 1 << 20

const (
	// exitGrace is how long a program may take to exit once its input or output has closed.
	exitGrace = time.Second
	// stderrKept is how many of the last bytes of stderr are kept.
	stderrKept = 4 << 10
)

// The ways in which Ask fails. After any of them the program has been ended.
var (
	ErrSilent  = errors.New("no reply in time")
	ErrEnded   = errors.New("ended without replying")
	ErrTooLong = errors.New("reply longer than 1 MiB")
)

// Process is a running program. Only Kill may be called concurrently with other methods.
type Process struct {
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	stdout  *os.File
	replies *bufio.Scanner
	stderr  tail
	exited  chan struct{}

	group *process.Group
	alarm *time.Timer
	late  atomic.Bool
}

// Start runs command, which is a program and its arguments.
func Start(command []string) (*Process, error) {
	p := &Process{cmd: exec.Command(command[0], command[1:]...), exited: make(chan struct{})}
	// Unlike StdoutPipe, a pipe of our own can still be read after the program exits.
	stdout, programEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer programEnd.Close() //nolint:errcheck // The program has its own copy.
	p.stdout, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = stdout, programEnd, &p.stderr, exitGrace
	if p.stdin, err = p.cmd.StdinPipe(); err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	if p.group, err = process.StartGuarded(p.cmd); err != nil {
		_ = p.stdin.Close()
		return nil, errors.Join(err, stdout.Close())
	}
	p.replies = bufio.NewScanner(stdout)
	p.replies.Buffer(nil, MaxLine+len("\r\n"))
	p.alarm = time.AfterFunc(time.Hour, func() {
		p.late.Store(true)
		p.Kill()
	})
	p.alarm.Stop()
	go func() {
		_ = p.cmd.Wait() // Ask reports the exit status.
		// A child process that inherited stdout would otherwise make a crash look like a hang.
		p.group.Kill()
		close(p.exited)
	}()
	return p, nil
}

// Send starts to write requests, whose replies are then read by calls of Ask without a request.
func (p *Process) Send(requests []byte) {
	// The program may stop reading until its first replies have been read.
	go p.stdin.Write(requests) //nolint:errcheck // Ask finds out.
}

// Ask sends request, which is empty or ends in a newline, and returns the next
// line of output. The line is valid until the next call.
func (p *Process) Ask(request []byte, timeout time.Duration) ([]byte, error) {
	p.alarm.Reset(timeout)
	if len(request) > 0 {
		// A program that refuses the write has ended, perhaps after writing to stdout.
		_, _ = p.stdin.Write(request)
	}
	answered := p.replies.Scan()
	inTime := p.alarm.Stop()
	if answered && inTime {
		return p.replies.Bytes(), nil
	} else if !inTime {
		p.late.Store(true)
	}
	tooLong := errors.Is(p.replies.Err(), bufio.ErrTooLong)
	if tooLong {
		p.Kill()
	}
	p.Close()
	switch {
	case p.late.Load():
		return nil, ErrSilent
	case tooLong:
		return nil, ErrTooLong
	}
	return nil, fmt.Errorf("%w (%v)", ErrEnded, p.cmd.ProcessState)
}

// Kill ends the program and all that it started, without waiting.
func (p *Process) Kill() {
	p.group.Kill()
	_ = p.stdin.Close()
	_ = p.stdout.Close()
}

// Close closes the program's input, lets it exit, and kills what remains.
func (p *Process) Close() {
	_ = p.stdin.Close()
	select {
	case <-p.exited:
	case <-time.After(exitGrace):
	}
	p.Kill()
	<-p.exited
}

// TakeStderr returns the end of what the program wrote to stderr since the last call.
func (p *Process) TakeStderr() string { return p.stderr.take() }

// tail keeps the last bytes written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	excess := len(t.text) - stderrKept
	if excess > 0 {
		t.text = append(t.text[:0], t.text[excess:]...)
	}
	return len(data), nil
}

func (t *tail) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.ToValidUTF8(string(t.text), "")
	t.text = t.text[:0]
	return strings.TrimSpace(text)
}
