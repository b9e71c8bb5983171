package diagnose

import (
	"context"
	"time"
)

// Clock tells diagnosis the time.
type Clock interface {
	Now() time.Time
	// Sleep returns early if ctx ends.
	Sleep(ctx context.Context, d time.Duration)
}

type realClock struct{}

func (realClock) Now() time.Time { return time.Now() }

func (realClock) Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// The shares of the time limit at which each phase ends. The last part is for measuring the replay or,
// if there is no cause, for finding out whether the failure is real, which matters more than why it happens.
const (
	searchUntil  = 0.6
	explainUntil = 0.85
	recheckUntil = 1.0
)

// A search that may find nothing gets a part of the effort: the time of effortRuns runs, within these bounds.
const (
	effortRuns  = 100
	leastEffort = 20 * time.Second
	mostEffort  = 5 * time.Minute
)

// now is the present, as a run's conditions would give it.
func (e *experiments) now() time.Time { return e.Clock.Now().UTC().Truncate(time.Second) }

// cost is the mean time of an experiment so far.
func (e *experiments) cost() time.Duration { return e.spent / time.Duration(max(1, e.total)) }

// within returns a check that holds until a search has used one of so many parts of the effort.
func (e *experiments) within(parts int) func() bool {
	start := e.spent
	return func() bool {
		effort := min(max(leastEffort, effortRuns*e.cost()), mostEffort)
		if e.TimeLimit > 0 {
			effort = min(effort, e.TimeLimit)
		}
		return e.spent-start < effort/time.Duration(parts)
	}
}

// past reports whether that share of the time limit is used. If so, the diagnosis counts as cut short.
func (e *experiments) past(share float64) bool {
	past := e.ctx.Err() != nil || e.TimeLimit > 0 && float64(e.Clock.Now().Sub(e.began)) > share*float64(e.TimeLimit)
	e.cutShort = e.cutShort || past
	return past
}

// outOfTime reports whether the present phase has ended.
func (e *experiments) outOfTime() bool { return e.past(e.phaseEnd) }
