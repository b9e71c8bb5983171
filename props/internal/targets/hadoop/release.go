package hadoop

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A release is unchanged Hadoop, started when first needed, beside a developer's own build.
type release struct {
	ctx     context.Context
	options Options

	mu      sync.Mutex
	session target.Session
}

// sharedCause names a known cause only if the release answers as the developer's
// build does. Otherwise a new bug that resembles an old one would pass as known.
func (r *release) sharedCause(run *rule.Run, v rule.Violation) (name, explanation string) {
	probed := run.Replay(withLoads(run.Scenario))
	if probed == nil {
		probed = run
	}
	stock, err := r.play(probed.Scenario)
	if err != nil {
		return "", "The unchanged release could not be compared: " + err.Error()
	}
	sameAnswer := func(a, b target.Reply) bool {
		a.Reason, a.Code, b.Reason, b.Code = "", "", "", ""
		return reflect.DeepEqual(a, b)
	}
	if !slices.EqualFunc(probed.Replies, stock.Replies, sameAnswer) {
		return "", "Hadoop " + r.options.Version + " answers differently without -classpath."
	}
	return cause(run, v)
}

// withLoads ends a plan's scenario by asking for the load at the start of every
// interval, since two builds may agree on each verdict and yet hold different things.
func withLoads(s scenario.Scenario) scenario.Scenario {
	s = s.Clone()
	for _, r := range reservations(s) {
		for _, interval := range r.Intervals {
			s.Steps = append(s.Steps, scenario.Step{Load: &scenario.Instant{At: interval.From}})
		}
	}
	return s
}

func (r *release) play(s scenario.Scenario) (*rule.Run, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.session == nil {
		subject, err := connect(r.ctx, r.options)
		if err != nil {
			return nil, err
		}
		if r.session, err = subject.Open(r.ctx); err != nil {
			return nil, errors.Join(err, subject.Close())
		}
	}
	return (&rule.Bench{Session: r.session}).Play(s), nil
}

func (r *release) close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.session == nil {
		return nil
	}
	return r.session.Close()
}
