package gotest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/internal/process"
)

const (
	// tick is how often a process is looked at. Silence is counted in ticks, so a suspended machine causes no hang.
	tick = 100 * time.Millisecond
	// dumpGrace is how long a hung process gets to print its goroutines, and
	// pipeGrace how long a descendant that left the group may hold the output open.
	dumpGrace, pipeGrace = 5 * time.Second, 2 * time.Second
)

var readBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// execute runs one process to its end and adds its verdicts to result.
func (s *Suite) execute(ctx context.Context, l launch, result *runner.Result) (t *transcript, stoppedBy string, err error) {
	temp, err := s.workspace.temps.take()
	if err != nil {
		return nil, "", err
	}
	defer s.workspace.temps.giveBack(temp)
	if s.workspace.builder.Covers() {
		// A covered binary that a test starts warns unless it has somewhere to write.
		coverage, err := s.workspace.temps.take()
		if err != nil {
			return nil, "", err
		}
		defer s.workspace.temps.giveBack(coverage)
		l.coverage = *coverage
		if s.workspace.Flags.CoverProfile != "" && l.job.Complete && l.query == nil { // the hunt's own runs, and not experiments
			l.profile = filepath.Join(*coverage, "profile")
			defer s.workspace.coverage.add(l.profile)
		}
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, "", err
	}
	defer reader.Close() //nolint:errcheck // read only
	began := time.Now()
	cmd, group, err := s.start(l, *temp, writer)
	if err = errors.Join(err, writer.Close()); err != nil {
		return nil, "", err
	}
	result.Trace.Crashed = ""
	t = newTranscript(&result.Trace, s.workspace.escapes, l.job.Echo)
	t.unframed, t.raceBuild = l.unframed, l.job.Conditions.Race || s.workspace.Flags.Race
	t.leaks = l.job.Conditions.Interleaving.Leaks
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		buffer := readBuffers.Get().(*[32 << 10]byte)
		defer readBuffers.Put(buffer)
		_, _ = io.CopyBuffer(t, struct{ io.Reader }{reader}, buffer[:])
	}()

	end := s.watch(ctx, cmd, group, l.job, t)
	if group.Kill() && end.code == 0 {
		result.Remarks = append(result.Remarks, "the tests leave processes running; flakehunt stops them after each run")
	}
	select {
	case <-drained:
	case <-time.After(pipeGrace):
		_ = reader.Close()
		<-drained
	}
	t.close()
	if ctx.Err() != nil {
		return nil, "", s.cutShort(ctx.Err(), t, l.job, end.silent)
	}
	message := flagError(t, end)
	if message != "" {
		return nil, "", fmt.Errorf("the tests of %s refuse their arguments: %s", s.Package.ImportPath, message)
	}
	if l.query != nil {
		return t, "", nil
	}
	busy := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	result.Wall, result.Busy = result.Wall+time.Since(began), result.Busy+busy
	if l.job.Repeat.InOneProcess() {
		if end.code != 0 {
			result.Count(failure.OutsideTests, runner.Failed)
		}
		return t, "", nil
	}
	end.busy = busy > end.silent/10
	if s.isSilent(ctx, l, t, end) {
		stoppedBy = judgeSilent(t, s.Tree, end, result)
		result.Unmatched = len(result.Failures) == 0 && !s.selectsDeclaredTest()
	} else {
		stoppedBy = judge(t, s.Tree, end, result)
		result.Unmatched = len(result.Failures) == 0 && s.matchedNothing(l, t)
	}
	s.learn(t, l.job, end, stoppedBy, result)
	return t, stoppedBy, nil
}

func (s *Suite) start(l launch, temp string, output *os.File) (*exec.Cmd, *process.Group, error) {
	line := s.commandLine(l)
	// A binary is busy while a process forked during its writing has yet to exec.
	for tries := 0; ; tries++ {
		cmd := exec.Command(line[0], line[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.Package.Dir, s.environment(l, temp), output, output
		group, err := process.Start(cmd)
		if !errors.Is(err, syscall.ETXTBSY) || tries == 100 {
			return cmd, group, err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// watch waits for the process, and stops it if it hangs or ctx ends.
func (s *Suite) watch(ctx context.Context, cmd *exec.Cmd, group *process.Group, job runner.Job, t *transcript) ending {
	exited := make(chan struct{})
	go func() { _ = cmd.Wait(); close(exited) }()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var end ending
	var age, quitAt time.Duration
	events, cancelled := 0, ctx.Done()
	for {
		select {
		case <-exited:
			end.code, end.status = cmd.ProcessState.ExitCode(), cmd.ProcessState.String()
			return end
		case <-cancelled:
			group.Kill()
			cancelled = nil
		case <-ticker.C:
			t.mu.Lock()
			age, end.silent = age+tick, end.silent+tick
			progress := t.events + len(t.trace.Repetitions)
			if progress != events {
				events, end.silent = progress, 0
			}
			t.mu.Unlock()
			if end.hung && age > quitAt+dumpGrace {
				group.Kill()
			} else if !end.hung && s.overdue(job, t, age, end.silent) {
				end.hung, quitAt = true, age
				group.Quit()
			}
		}
	}
}

func (s *Suite) overdue(job runner.Job, t *transcript, age, silent time.Duration) bool {
	// The binary's own alarm does not cover init and TestMain.
	timeout := s.timeout(job)
	if timeout > 0 && age > timeout+max(dumpGrace, timeout/10) {
		return true
	}
	if s.workspace.Hang > 0 {
		return silent >= s.workspace.Hang*time.Duration(s.slowdown(job)) || job.ShortHangLimit && s.overPace(job, t, silent)
	}
	return s.overPace(job, t, silent)
}

// overPace reports whether the silence is too long for every test that is running.
func (s *Suite) overPace(job runner.Job, t *transcript, silent time.Duration) bool {
	if silent < shortHangFloor {
		return false
	}
	t.mu.Lock()
	var tests []string
	for _, test := range t.leaves() {
		tests = append(tests, test.name)
	}
	usesOutside := len(t.trace.Services())+len(t.trace.FixedPorts()) > 0
	t.mu.Unlock()
	if len(tests) == 0 {
		tests = []string{failure.OutsideTests}
	}
	for _, test := range tests {
		limit := s.pace.limit(test, s.slowdown(job), job.ShortHangLimit)
		if limit == 0 && job.Stuck != nil && silent%s.workspace.FirstHangLimit == 0 {
			job.Stuck(test, usesOutside)
		}
		if limit == 0 || silent < limit {
			return false
		}
	}
	return true
}

func (s *Suite) cutShort(cause error, t *transcript, job runner.Job, silent time.Duration) error {
	for _, test := range t.leaves() {
		if silent >= max(laterHangFloor, s.pace.usual(test.name, s.slowdown(job))) {
			return &runner.Stalled{Test: test.name, Cause: cause}
		}
	}
	return cause
}

func (s *Suite) learn(t *transcript, job runner.Job, end ending, stoppedBy string, result *runner.Result) {
	if job.Conditions.InVirtualTime() {
		s.learnFromVirtualTime(t, job, stoppedBy, result)
		return
	}
	s.pace.learn(t, s.slowdown(job), stoppedBy == "")
	for _, f := range result.Failures {
		// A test that the package's -timeout merely caught running has not shown that it hangs.
		if f.Test == stoppedBy && f.Key == failure.HangKey && (end.hung || job.NoTimeout || end.silent > s.timeout(job)/2) {
			s.pace.hung(stoppedBy)
		}
	}
}

// matchedNothing trusts the testing package's warning only for the user's own selection, in one process.
func (s *Suite) matchedNothing(l launch, t *transcript) bool {
	return l.job.Tests == nil && s.workspace.Flags.Run+s.workspace.Flags.Skip != "" && strings.Contains(t.outside.String(), "testing: warning: no tests to run\n")
}

// flagError is the flag package's error, if that is why the binary stopped.
func flagError(t *transcript, end ending) string {
	if end.code != 2 || len(t.attempts) > 0 {
		return ""
	}
	before, _, found := strings.Cut(t.log.String(), "\nUsage of ")
	if !found {
		return ""
	}
	return before[strings.LastIndexByte(before, '\n')+1:]
}
