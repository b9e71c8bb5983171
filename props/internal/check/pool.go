package check

import (
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/snag/snag/props/internal/world"
)

// A Pool shares work among judges, opening each one's session when it is first needed.
type Pool struct {
	life      context.Context
	worlds    world.List
	subject   world.Subject
	selection Selection
	judges    []*Judge
}

// NewPool returns a pool of up to size sessions, which last until Close or the end of the context.
func NewPool(life context.Context, worlds world.List, subject world.Subject, selection Selection, size int) *Pool {
	return &Pool{life, worlds, subject, selection, make([]*Judge, max(size, 1))}
}

// Close ends the sessions.
func (p *Pool) Close() (err error) {
	for _, judge := range p.judges {
		if judge != nil {
			err = errors.Join(err, judge.Close())
		}
	}
	return err
}

// Each starts job for 0 to n−1 in that order, until the context ends or a job
// fails. Jobs that have started are waited for. An ended context is no error.
func (p *Pool) Each(ctx context.Context, n int, job func(judge *Judge, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for slot := range min(n, len(p.judges)) {
		group.Go(func() (err error) {
			for ctx.Err() == nil && err == nil {
				i := int(next.Add(1) - 1)
				if i >= n {
					break
				}
				if p.judges[slot] == nil {
					if p.judges[slot], err = NewJudge(p.life, p.worlds, p.subject, p.selection); err != nil {
						break
					}
				}
				err = job(p.judges[slot], i)
			}
			return err
		})
	}
	return group.Wait()
}
