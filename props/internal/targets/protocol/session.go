package protocol

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/snag/snag/props/internal/targets/protocol/child"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A session plays scenarios on one process at a time.
type session struct {
	Program
	ctx context.Context

	process *child.Process // nil until the first scenario, and after a failure
	unwatch func() bool
	started map[string]bool // the worlds that this process has played
	world   *world.World
	timeout time.Duration

	foreseen []scenario.Step
	ahead    int // requests sent whose replies have not been read
}

// Foresee says which steps will follow the next Start, unless one of them fails.
func (s *session) Foresee(steps []scenario.Step) {
	if s.Pipelined {
		s.foreseen = steps
	}
}

// sendAhead sends the setup and the foreseen steps at once.
func (s *session) sendAhead(setup scenario.Setup, steps []scenario.Step) error {
	requests, err := encode(setup)
	for i := 0; i < len(steps) && err == nil; i++ {
		var request []byte
		request, err = encode(steps[i])
		requests = append(requests, request...)
	}
	if err == nil {
		s.process.Send(requests)
		s.ahead = 1 + len(steps)
	}
	return err
}

func encode[Part scenario.Setup | scenario.Step](part Part) ([]byte, error) {
	request, err := json.Marshal(part)
	if len(request) > child.MaxLine {
		return nil, unsupported(fmt.Sprintf("a request of %d bytes, when a line may have 1 MiB", len(request)))
	}
	return append(request, '\n'), err
}

// launch starts a process and returns its greeting.
func (s *session) launch() ([]byte, error) {
	process, err := child.Start(s.Command)
	if err != nil {
		return nil, fmt.Errorf("the target cannot start: %w", err)
	}
	s.process, s.unwatch, s.started = process, context.AfterFunc(s.ctx, process.Kill), map[string]bool{}
	s.timeout = s.Timeout + s.Startup
	line, err := s.ask(fmt.Appendf(nil, `{"hello":{"protocol":%d}}`+"\n", version))
	if failure, ok := errors.AsType[*target.Failure](err); ok {
		hint := ""
		if failure.Kind == target.Hang {
			hint = "\nIt must answer the line {\"hello\":…} and flush its output; see docs/protocol.md."
		}
		// Not wrapped: this is no finding, since no scenario caused it.
		return nil, fmt.Errorf("the target %s did not greet: %s%s", s.name(), failure.Detail, hint)
	}
	return line, err
}

func (s *session) Start(setup scenario.Setup) (err error) {
	steps := s.foreseen
	s.foreseen = nil
	if s.world, err = catalog.World(setup.World()); err != nil {
		return err
	}
	for s.ahead > 0 {
		_, _ = s.ask(nil) // These follow a failed step. If they end the process, a new one starts.
	}
	if s.process == nil {
		if _, err := s.launch(); err != nil {
			return err
		}
	}
	s.process.TakeStderr() // What earlier scenarios printed explains nothing in this one.
	used := len(s.started) > 0
	s.timeout = s.Timeout
	if s.LoadsLazily || !s.started[s.world.Name] {
		s.started[s.world.Name] = true
		s.timeout += s.Startup
	}
	if len(steps) > 0 {
		if err := s.sendAhead(setup, steps); err != nil {
			return err
		}
	}
	answer, err := exchange(s, setup)
	s.timeout = s.Timeout
	if err != nil || answer.OK {
		return err
	}
	err = s.malformed(answer.line, `expected {"ok":true}`)
	if !used {
		return err
	}
	s.foreseen = steps // The line may be left from an earlier scenario, so a new process gets to answer.
	return s.Start(setup)
}

// Confirm sends the setup again, whose reply must be the next line. Only our own programs are pipelined.
func (s *session) Confirm(setup scenario.Setup) error {
	if s.Pipelined {
		return nil
	}
	answer, err := exchange(s, setup)
	if err == nil && !answer.OK {
		return s.malformed(answer.line, `expected {"ok":true} for the next setup; if this answers a step, one of the steps got two lines`)
	}
	return err
}

func (s *session) Do(step scenario.Step) (target.Reply, error) {
	if s.process == nil {
		return target.Reply{}, errors.New("no scenario has been started")
	}
	answer, err := exchange(s, step)
	if err != nil {
		return target.Reply{}, err
	}
	if err := answer.check(s.world, step); err != nil {
		return target.Reply{}, s.malformed(answer.line, err.Error())
	}
	return answer.Reply, nil
}

// exchange sends a request, unless it was sent ahead, and reads the parts that any reply may have.
func exchange[Part scenario.Setup | scenario.Step](s *session, part Part) (_ answer, err error) {
	var request []byte
	if s.ahead == 0 {
		if request, err = encode(part); err != nil {
			return answer{}, err
		}
	}
	line, err := s.ask(request)
	if err != nil {
		return answer{}, err
	}
	a := answer{line: line}
	switch err := json.Unmarshal(line, &a); {
	case err != nil:
		return a, s.malformed(line, likelyMistake(line, err))
	case a.Error != "":
		return a, &target.Failure{Kind: target.Errored, Detail: a.Error}
	case a.Unsupported != "":
		return a, unsupported(a.Unsupported)
	}
	return a, nil
}

func (s *session) ask(request []byte) ([]byte, error) {
	s.ahead = max(0, s.ahead-1)
	line, err := s.process.Ask(request, s.timeout)
	switch {
	case err == nil:
		return line, nil
	case s.ctx.Err() != nil:
		return nil, errors.Join(s.ctx.Err(), s.Close())
	case errors.Is(err, child.ErrSilent):
		return nil, s.fail(target.Hang, fmt.Sprintf("no reply within %v", s.timeout))
	case errors.Is(err, child.ErrTooLong):
		return nil, s.fail(target.Malformed, "the reply is longer than the limit of 1 MiB for a line")
	}
	return nil, s.fail(target.Crash, "the process "+err.Error())
}

func (s *session) malformed(line []byte, mistake string) error {
	return s.fail(target.Malformed, fmt.Sprintf("got %s; %s (see docs/protocol.md)", quote(line), mistake))
}

// fail ends the process, since its next line may not answer the next request.
func (s *session) fail(kind target.FailureKind, detail string) error {
	process := s.process
	process.Kill()
	_ = s.Close()
	if stderr := process.TakeStderr(); stderr != "" {
		detail += "\nstderr: " + strings.ReplaceAll(stderr, "\r\n", "\n")
	}
	return &target.Failure{Kind: kind, Detail: detail}
}

func (s *session) Close() error {
	if s.process != nil {
		s.unwatch()
		s.process.Close()
		s.process, s.ahead = nil, 0
	}
	return nil
}

// unsupported is a target's reason for declining a request.
type unsupported string

func (u unsupported) Error() string { return "the target does not take this: " + string(u) }

func (unsupported) Is(err error) bool { return err == errors.ErrUnsupported }
