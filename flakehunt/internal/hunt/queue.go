package hunt

import (
	"context"
	"sync"
	"time"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// queue hands out a package's runs that are still to do. Those that need the race
// build wait while it is made, so that no core does.
type queue struct {
	quarry    *quarry
	raceBuilt chan struct{}
	cancel    context.CancelFunc
	counted   map[int]bool

	mu       sync.Mutex
	index    int
	deferred []int
}

func (q *quarry) newQueue(ctx context.Context) *queue {
	ctx, cancel := context.WithCancel(ctx)
	queue := &queue{quarry: q, raceBuilt: make(chan struct{}), cancel: cancel, counted: map[int]bool{}}
	for _, r := range q.tally.Runs {
		queue.counted[r.Index] = true
	}
	go func() {
		defer close(queue.raceBuilt)
		for i := 0; i < q.Count && q.plan.Vary.Has(vary.Race); i++ {
			if q.Shard.Owns(i) && q.plan.Run(i).Race {
				_, _ = q.suite.Binary(ctx, build.Variant{Race: true}) // the first run that needs it reports any error
				return
			}
		}
	}()
	return queue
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
	for (!built || len(q.deferred) == 0) && q.index+1 < q.quarry.Count {
		if q.index++; !q.quarry.Shard.Owns(q.index) || q.counted[q.index] {
			continue
		}
		if built || !q.quarry.plan.Run(q.index).Race {
			return q.index, true
		}
		q.deferred = append(q.deferred, q.index)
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
