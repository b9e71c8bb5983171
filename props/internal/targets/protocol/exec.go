// Package protocol speaks both sides of the line protocol that docs/protocol.md describes.
package protocol

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/snag/snag/props/internal/world"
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
	// Pipelined sends a scenario's requests without waiting for each reply, which
	// is several times faster. The protocol does not ask programs to allow it.
	Pipelined bool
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
		s := spare.Swap(nil)
		if s != nil {
			return s.Close()
		}
		return nil
	}
	return world.Subject{Target: target.Target{Capabilities: capabilities, Open: open}, Close: closeSpare}, nil
}

func (p Program) name() string { return p.Command[0] }
