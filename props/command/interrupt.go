package command

import (
	"context"
	"time"

	"github.com/snag/snag/internal/cli"
)

// patience is how long work gets to end by itself after an interrupt, which lets it close a target in another process.
const patience = 300 * time.Millisecond

// untilInterrupted returns what work does, or leaves it running once the context has ended. Reading,
// playing and judging one scenario can take a minute, and none of them looks at the context.
func untilInterrupted[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := work()
		done <- result{value, err}
	}()
	r := result{err: context.Canceled}
	select {
	case r = <-done:
	case <-ctx.Done():
		select {
		case r = <-done:
		case <-time.After(patience):
		}
	}
	return r.value, r.err
}

// interruptible is untilInterrupted for a whole command that has no partial report.
func interruptible(run cli.Run) cli.Run {
	return func(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
		return untilInterrupted(ctx, func() (cli.Status, error) { return run(ctx, streams, args) })
	}
}
