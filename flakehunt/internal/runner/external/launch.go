package external

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/junit"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/process"
)

const (
	workerVariable = "FLAKEHUNT_WORKER"
	maxOutput      = 16 << 10
	// pipeGrace is how long a daemon that the command left behind may hold its output open.
	pipeGrace = time.Second
)

// A run is one execution of the command.
type run struct {
	began time.Time // by the real clock
	took  time.Duration

	results []junit.Result
	remarks []string // on input that was not read
	// A command that failed has a symptom, and says how it ended.
	symptom report.Symptom
	ending  string
	killed  bool   // by a signal, which no failed test accounts for
	output  string // its last part
}

// FindFaketime returns the path of libfaketime, as its own command reports it.
func FindFaketime(ctx context.Context) (string, error) {
	if runtime.GOOS != "linux" {
		return "", errors.New("libfaketime is used only on Linux")
	}
	out, err := exec.CommandContext(ctx, "faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD").Output()
	if err != nil {
		return "", fmt.Errorf("libfaketime is not installed (its package is usually called faketime): %w", err)
	}
	libraries := strings.Split(strings.TrimSpace(string(out)), ":")
	return libraries[len(libraries)-1], nil
}

// releaseFaketime removes the shared memory that libfaketime names after the first process it enters.
// It leaks that whenever the process execs, as scripts do, and then fails in the next one with that pid.
func releaseFaketime(pid int) {
	_ = os.Remove(fmt.Sprintf("/dev/shm/faketime_shm_%d", pid))
	_ = os.Remove(fmt.Sprintf("/dev/shm/sem.faketime_sem_%d", pid))
}

func (s *Suite) environment(c vary.Conditions, worker int) []string {
	env := append(os.Environ(), workerVariable+"="+strconv.Itoa(worker), s.mark, pytestListsReruns())
	env = append(env, c.Launch().Env...)
	if !c.Clock.IsZero() {
		env = append(env,
			"LD_PRELOAD="+strings.TrimPrefix(os.Getenv("LD_PRELOAD")+":"+s.Faketime, ":"),
			// An offset keeps the clock running, and the same in every child process.
			fmt.Sprintf("FAKETIME=%+d", c.Clock.Unix()-time.Now().Unix()),
			// Without these two a JVM's timed waits hang or spin.
			"FAKETIME_DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0")
	}
	return env
}

func (s *Suite) launch(ctx context.Context, c vary.Conditions, worker int) (*run, error) {
	stale, err := s.resultFiles(worker)
	if err != nil {
		return nil, err
	}
	stale.waitForClockTick()

	limited, cancel := context.WithCancel(ctx)
	if s.Timeout > 0 {
		defer time.AfterFunc(s.Timeout, cancel).Stop()
	}
	defer cancel()
	var output tail
	cmd := exec.CommandContext(limited, s.Command[0], s.Command[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.environment(c, worker), &output, &output, pipeGrace
	r := &run{began: time.Now()}
	group, err := process.Start(cmd)
	if err == nil {
		err = cmd.Wait()
		group.Kill() // what it left behind
		if !c.Clock.IsZero() {
			releaseFaketime(cmd.Process.Pid)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, s.cutShort(ctx.Err(), time.Since(r.began))
	case cmd.ProcessState == nil:
		return nil, fmt.Errorf("cannot run %s: %w", s.Command[0], err)
	case cmd.ProcessState.Success():
	case limited.Err() != nil:
		r.symptom, r.ending = report.Timeout, fmt.Sprintf("still running after %s", s.Timeout)
	default:
		r.symptom, r.ending = report.Exit, cmd.ProcessState.String()
		// A shell reports a child's signal as 128 more than its number.
		code := cmd.ProcessState.ExitCode()
		r.killed = code < 0 || 128 < code && code < 160
	}
	r.output, r.took = output.String(), time.Since(r.began)
	if r.symptom != report.Timeout {
		s.longest.Store(max(s.longest.Load(), int64(r.took)))
	}

	written, err := s.resultFiles(worker)
	if err != nil {
		return nil, err
	}
	// A command that died may leave half a file; its death is the finding.
	var otherXML []string
	r.results, otherXML, err = written.readNewerThan(stale)
	for _, path := range otherXML {
		r.remarks = append(r.remarks, "not read: "+path+" is not JUnit XML")
	}
	for _, pattern := range s.unmatchedPatterns(worker) {
		if r.symptom == "" { // a command that failed may not have come that far
			r.remarks = append(r.remarks, "-results "+pattern+" matches no file")
		}
	}
	if err != nil && r.symptom == "" {
		return nil, err
	}
	if err != nil {
		r.output += "\n" + err.Error()
	}
	r.results = markPytestReruns(r.results, r.output)
	if r.symptom != "" {
		ruleOutReruns(r.results)
	}
	return r, nil
}

// cutShort is the error of a cancelled run. One that had taken far longer than any other may have been hung.
func (s *Suite) cutShort(cause error, took time.Duration) error {
	const factor, least = 5, 2 * time.Second
	longest := time.Duration(s.longest.Load())
	if longest > 0 && took > max(least, factor*longest) {
		return &runner.Stalled{Cause: cause}
	}
	return cause
}

// A tail keeps the last maxOutput bytes written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	if len(t.text) > 4*maxOutput {
		t.text = append(t.text[:0], t.text[len(t.text)-maxOutput:]...)
	}
	return len(p), nil
}

func (t *tail) String() string { return string(t.text[max(0, len(t.text)-maxOutput):]) }
