package gotest

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

// A core is split into shares, so that several runs that mostly sleep can have it at once.
// Only a run that sleeps for long gets fewer than usualLeastShares: many short ones would start often enough to load the machine.
const (
	sharesPerCore    = 32
	usualLeastShares = sharesPerCore / 4
)

// pool limits how many processes run at once, and numbers them.
type pool struct {
	shares  *semaphore.Weighted
	total   int64
	fixed   bool // the user gave -p, so every process counts as one
	numbers chan int
}

func newPool(processes int) *pool {
	cores, workers := processes, processes
	if processes == 0 {
		cores = runtime.GOMAXPROCS(0)
		workers = cores * sharesPerCore
	}
	p := &pool{total: int64(cores * sharesPerCore), fixed: processes > 0, numbers: make(chan int, workers)}
	p.shares = semaphore.NewWeighted(p.total)
	for number := range workers {
		p.numbers <- number
	}
	return p
}

// acquire waits for that many shares, and returns a worker number that no other process has.
func (p *pool) acquire(ctx context.Context, shares int64) (worker int, release func(), err error) {
	if p.fixed {
		shares = max(shares, sharesPerCore)
	}
	// Even a request for no shares would wait behind others.
	if shares > 0 {
		if err := p.shares.Acquire(ctx, shares); err != nil {
			return 0, nil, err
		}
	}
	worker = <-p.numbers
	return worker, func() {
		p.numbers <- worker
		p.shares.Release(shares)
	}, nil
}
