package target

import (
	"errors"
	"fmt"
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/scenario"
)

// A Scheduler is one of the quota world, written in Go. docs/own-scheduler.md has a complete example.
type Scheduler interface {
	// Schedule reads the books, and starts and preempts asks by calling their methods.
	Schedule(*books.Books)
}

// An Observer is a Scheduler that keeps state of its own.
type Observer interface {
	// Observe is told of every step other than schedule, once the books have followed it.
	Observe(scenario.Step, *books.Books)
}

// A Tallier is a Scheduler whose own counts are to be checked against the books after every step.
type Tallier interface {
	Tallies() []books.Tally
}

// FromScheduler returns a target that calls newScheduler for each scenario, with root and every default
// filled in, and keeps the books for it. The scheduler meets only the features that are named here.
// It may also be an Observer or a Tallier.
func FromScheduler[S Scheduler](newScheduler func(scenario.Quota) S, features ...Feature) Target {
	var zero S
	capabilities := Capabilities{Name: fmt.Sprintf("%T", zero), Supports: []string{"quota"}, Features: append([]Feature{}, features...)}
	if capabilities.Name == "<nil>" {
		capabilities.Name = "scheduler"
	}
	return New(capabilities, func(setup scenario.Setup) (Player, error) {
		if setup.Quota == nil {
			return nil, fmt.Errorf("the %s world: %w", setup.World(), errors.ErrUnsupported)
		}
		return schedulerPlayer{newScheduler(*setup.Filled().Quota), books.New(*setup.Quota)}, nil
	})
}

type schedulerPlayer struct {
	scheduler Scheduler
	books     *books.Books
}

func (p schedulerPlayer) Do(step scenario.Step) (Reply, error) {
	if err := p.check(step); err != nil {
		return Reply{}, err
	}
	p.books.Follow(step)
	if step.Schedule != nil {
		p.scheduler.Schedule(p.books)
	} else if observer, ok := p.scheduler.(Observer); ok {
		observer.Observe(step.Filled(), p.books)
	}
	report := &books.Report{Decisions: p.books.TakeDecisions()}
	if tallier, ok := p.scheduler.(Tallier); ok {
		report.Tallies = schema.Clone(tallier.Tallies())
	}
	return Reply{Report: report}, nil
}

// check refuses a step that the books cannot follow. A scenario has none, but a request to props.Serve may be one.
func (p schedulerPlayer) check(step scenario.Step) error {
	switch {
	case step.Request != nil:
		queue := p.books.Queue(step.Request.Queue)
		if queue == nil || slices.ContainsFunc(p.books.Queues, func(q *books.Queue) bool { return q.Parent == queue }) {
			return &Failure{Kind: Errored, Detail: fmt.Sprintf("%q is not a leaf queue", step.Request.Queue)}
		}
		for i := range step.Request.Count {
			if p.books.Ask(step.Request.Ask+i) != nil {
				return &Failure{Kind: Errored, Detail: fmt.Sprintf("ask %d was requested before", step.Request.Ask+i)}
			}
		}
	case step.Reconfigure != nil:
		if !slices.EqualFunc(step.Filled().Reconfigure.Quota, p.books.Queues, func(a scenario.QuotaQueue, b *books.Queue) bool { return a.Name == b.Name }) {
			return &Failure{Kind: Errored, Detail: `reconfigure: expected "quota" with the queues of the setup, in the same order`}
		}
	case step.SetNode == nil && step.Leave == nil && step.Withdraw == nil && step.Resize == nil && step.Stop == nil && step.Advance == nil && step.Schedule == nil && step.Exit == nil:
		return fmt.Errorf("the %s step: %w", step.Kind(), errors.ErrUnsupported)
	}
	return nil
}
