// Package protocol speaks both sides of the line protocol that docs/protocol.md describes.
package protocol

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/snag/snag/internal/props/catalog"
	"github.com/snag/snag/internal/props/world"
	"github.com/snag/snag/internal/protocol/child"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

const version = 1

// A Program is a target in another process.
type Program struct {
	// Command is the program and its arguments.
	Command []string
	// Timeout bounds the wait for one reply.
	Timeout time.Duration
	// Startup is added to Timeout for a process's greeting and first scenario of
	// each world, when it may still be loading.
	Startup time.Duration
	// LoadsLazily adds Startup for the setup of every scenario.
	LoadsLazily bool
}

// Connect starts the program and asks what it supports. Each session of the
// target then has a process to itself, which is replaced when it fails.
func (p Program) Connect(ctx context.Context, warnings io.Writer) (world.Subject, error) {
	first := &session{Program: p, ctx: ctx}
	line, err := first.launch()
	if err != nil {
		return world.Subject{}, err
	}
	capabilities, err := readGreeting(line, p.name(), warnings)
	if err != nil {
		return world.Subject{}, errors.Join(err, first.Close())
	}
	var spare atomic.Pointer[session]
	spare.Store(first)
	open := func(ctx context.Context) (target.Session, error) {
		s := spare.Swap(nil)
		if s == nil {
			return &session{Program: p, ctx: ctx}, nil
		}
		s.unwatch()
		s.ctx, s.unwatch = ctx, context.AfterFunc(ctx, s.process.Kill)
		return s, nil
	}
	closeSpare := func() error {
		if s := spare.Swap(nil); s != nil {
			return s.Close()
		}
		return nil
	}
	return world.Subject{Target: target.Target{Capabilities: capabilities, Open: open}, Close: closeSpare}, nil
}

func (p Program) name() string { return p.Command[0] }

type session struct {
	Program
	ctx context.Context

	process *child.Process // nil until the first scenario, and after a failure
	unwatch func() bool
	started map[string]bool // the worlds that this process has played
	world   *world.World
	timeout time.Duration
}

// launch starts a process and returns its greeting.
func (s *session) launch() ([]byte, error) {
	process, err := child.Start(s.Command)
	if err != nil {
		return nil, fmt.Errorf("the target cannot start: %w", err)
	}
	s.process, s.unwatch, s.started = process, context.AfterFunc(s.ctx, process.Kill), map[string]bool{}
	s.timeout = s.Timeout + s.Startup
	line, err := s.ask(fmt.Appendf(nil, `{"hello":{"protocol":%d}}`, version))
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
	if s.world, err = catalog.World(setup.World()); err != nil {
		return err
	}
	if s.process == nil {
		if _, err := s.launch(); err != nil {
			return err
		}
	}
	s.process.TakeStderr() // What earlier scenarios printed explains nothing in this one.
	s.timeout = s.Timeout
	if s.LoadsLazily || !s.started[s.world.Name] {
		s.started[s.world.Name] = true
		s.timeout += s.Startup
	}
	request, err := json.Marshal(setup)
	if err != nil {
		return err
	}
	answer, err := s.exchange(request)
	s.timeout = s.Timeout
	if err == nil && !answer.OK {
		return s.malformed(answer.line, `expected {"ok":true}; if this answers an earlier request, that one got two lines`)
	}
	return err
}

func (s *session) Do(step scenario.Step) (target.Reply, error) {
	if s.process == nil {
		return target.Reply{}, errors.New("no scenario has been started")
	}
	request, err := json.Marshal(step)
	if err != nil {
		return target.Reply{}, err
	}
	answer, err := s.exchange(request)
	if err != nil {
		return target.Reply{}, err
	}
	if err := answer.check(s.world, step); err != nil {
		return target.Reply{}, s.malformed(answer.line, err.Error())
	}
	return answer.Reply, nil
}

// exchange sends a request and reads the parts that any reply may have.
func (s *session) exchange(request []byte) (answer, error) {
	if len(request) > child.MaxLine {
		return answer{}, fmt.Errorf("a request of %d bytes is over the limit of 1 MiB for a line: %w", len(request), errors.ErrUnsupported)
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
	line, err := s.process.Ask(append(request, '\n'), s.timeout)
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
		s.process = nil
	}
	return nil
}

// unsupported is a target's reason for declining a request.
type unsupported string

func (u unsupported) Error() string { return "the target does not take this: " + string(u) }

func (unsupported) Is(err error) bool { return err == errors.ErrUnsupported }
