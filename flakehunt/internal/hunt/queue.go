package hunt

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// queue hands out a package's runs that are still to do. Those that need the race
// build wait while it is made, so that no core does.
type queue struct {
	plan      vary.Plan
	count     int
	shard     cli.Shard
	counted   map[int]bool
	raceBuilt chan struct{}
	cancel    context.CancelFunc

	mu       sync.Mutex
	index    int
	deferred []int
}

func (p *packageHunt) newQueue(ctx context.Context, count int) *queue {
	ctx, cancel := context.WithCancel(ctx)
	q := &queue{
		plan: p.plan, count: count, shard: p.hunt.options.Shard,
		counted: map[int]bool{}, raceBuilt: make(chan struct{}), cancel: cancel,
	}
	for _, r := range p.tally.Runs {
		q.counted[r.Index] = true
	}
	maps.Copy(q.counted, p.hunt.options.Done[p.info.Name])
	// The rotation and the shards' turns repeat together within this many runs.
	lookAhead := min(q.count, usualCount*max(1, q.shard.Of))
	if p.hunt.budget.total > 0 && p.eachRun > 0 { // a build for a run that the budget will not reach only takes a core
		lookAhead = min(lookAhead, (len(q.counted)+int(p.hunt.budget.partLeft()/p.eachRun))*max(1, q.shard.Of))
	}
	go func() {
		defer close(q.raceBuilt)
		for i := range lookAhead {
			if q.shard.Owns(i) && !q.counted[i] && q.plan.Run(i).Race {
				_ = p.suite.Build(ctx, q.plan.Run(i)) // the first run that needs it reports any error
				return
			}
		}
	}()
	return q
}

// take returns the next run, or none. If several may share a process, and the next is searched, it returns as many as one can take.
func (q *queue) take(several bool) (indexes []int) {
	for len(indexes) == 0 || several && len(indexes) < overlay.MostRepetitions && q.plan.IsSearched(indexes[0]) {
		i, more := q.next()
		if !more {
			break
		}
		indexes = append(indexes, i)
	}
	return indexes
}

func (q *queue) next() (index int, more bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	built := false
	select {
	case <-q.raceBuilt:
		built = true
	default:
	}
	for (!built || len(q.deferred) == 0) && q.index+1 < q.count {
		q.index++
		switch {
		case !q.shard.Owns(q.index) || q.counted[q.index]:
		case built || !q.plan.Run(q.index).Race:
			return q.index, true
		default:
			q.deferred = append(q.deferred, q.index)
		}
	}
	if len(q.deferred) == 0 {
		return 0, false
	}
	index, q.deferred = q.deferred[0], q.deferred[1:]
	return index, true
}

// awaitRaceBuild gives up when the package's time is spent: a first race build can outlast a budget.
func (q *queue) awaitRaceBuild(spent func() bool) (built bool) {
	for !spent() {
		select {
		case <-q.raceBuilt:
			return true
		case <-time.After(100 * time.Millisecond):
		}
	}
	return false
}

func (q *queue) close() {
	q.cancel()
	<-q.raceBuilt
}
