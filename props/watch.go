package props

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// hangTimeout is under the ten seconds after which Go's fuzzer kills its worker with no message.
const hangTimeout = 6 * time.Second

// watched turns a call that does not return into a hang. Its goroutine cannot be
// stopped and may hold locks, so the target is asked nothing more after one.
func watched(tgt target.Target, timeout time.Duration) target.Target {
	open, stuck := tgt.Open, new(atomic.Bool)
	tgt.Open = func(ctx context.Context) (target.Session, error) {
		session, err := open(ctx)
		if err != nil {
			return nil, err
		}
		w := &watchedSession{session, timeout, stuck, time.NewTimer(timeout), make(chan func() error), make(chan error, 1)}
		go w.serve()
		return w, nil
	}
	return tgt
}

type watchedSession struct {
	session target.Session
	timeout time.Duration
	stuck   *atomic.Bool
	timer   *time.Timer
	calls   chan func() error
	results chan error
}

func (w *watchedSession) serve() {
	for call := range w.calls {
		func() {
			defer func() {
				value := recover()
				if value != nil {
					w.results <- rule.Panicked(value)
				}
			}()
			w.results <- call()
		}()
	}
}

func (w *watchedSession) watch(call func() error) error {
	if w.stuck.Load() {
		return fmt.Errorf("the target is still stuck in an earlier scenario: %w", errors.ErrUnsupported)
	}
	w.timer.Reset(w.timeout)
	w.calls <- call
	select {
	case err := <-w.results:
		return err
	case <-w.timer.C:
		w.stuck.Store(true)
		return &target.Failure{Kind: target.Hang, Detail: fmt.Sprintf("no answer within %v", w.timeout)}
	}
}

func (w *watchedSession) Start(setup scenario.Setup) error {
	return w.watch(func() error { return w.session.Start(setup) })
}

func (w *watchedSession) Do(step scenario.Step) (target.Reply, error) {
	var reply target.Reply
	if err := w.watch(func() (err error) { reply, err = w.session.Do(step); return err }); err != nil {
		return target.Reply{}, err
	}
	return reply, nil
}

func (w *watchedSession) Close() error {
	w.timer.Stop()
	close(w.calls)
	if w.stuck.Load() {
		return nil
	}
	return w.session.Close()
}
