package target

import (
	"errors"
	"fmt"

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
