package props

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/leanovate/gopter"
	"pgregory.net/rapid"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/engine"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// Rapid returns a generator of scenarios within the capabilities. Its steps are those of a state machine,
// so -rapid.steps sets their number. It panics if the capabilities name no world.
func Rapid(c target.Capabilities) *rapid.Generator[scenario.Scenario] {
	return engine.Rapid(mustSupport(c), c)
}

// Gopter returns a generator of scenario.Scenario values within the capabilities.
// It panics if the capabilities name no world.
func Gopter(c target.Capabilities) gopter.Gen { return engine.Gopter(mustSupport(c), c) }

func mustSupport(c target.Capabilities) []*world.World {
	worlds, err := catalog.Supported(c)
	if err != nil {
		panic(err)
	}
	return worlds
}

// Property returns a function that plays a scenario on the target and applies all rules.
// Its error holds a minimal scenario and the command that pins it. Failures of one kind
// all get the same error, which is what rapid needs in order to shrink. For a scenario
// that the target does not take, the error wraps errors.ErrUnsupported.
func Property(tgt target.Target, options ...Option) func(scenario.Scenario) error {
	c, err := newChecker(tgt, options)
	if err != nil {
		return func(scenario.Scenario) error { return err }
	}
	judge := c.memoized(check.ShrinkTime)
	return func(s scenario.Scenario) error {
		if err := s.Check(); err != nil {
			return err
		}
		finding, err := judge(s)
		if finding != nil {
			return errors.New(report(*finding))
		}
		return err
	}
}

// memoized returns a function that judges a scenario and minimizes only the first failure
// of each kind, since an engine that is shrinking comes back with thousands like it.
func (c checker) memoized(shrinkTime time.Duration) func(scenario.Scenario) (*check.Finding, error) {
	var findings sync.Map
	return func(s scenario.Scenario) (_ *check.Finding, err error) {
		judge, err := check.NewJudge(context.Background(), catalog.Worlds, c.subject, c.rules)
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, judge.Close()) }()
		outcome, err := judge.Examine(s)
		if outcome.Skipped != nil {
			return nil, fmt.Errorf("%w: %w", errors.ErrUnsupported, outcome.Skipped)
		}
		if err != nil || !outcome.Failed() {
			return nil, err
		}
		kind := outcome.Violations[0].Label()
		if known, ok := findings.Load(kind); ok {
			return known.(*check.Finding), nil
		}
		ctx, cancel := context.WithTimeout(context.Background(), shrinkTime)
		defer cancel()
		finding, err := judge.Minimize(ctx, outcome)
		findings.Store(kind, &finding)
		return &finding, err
	}
}

func report(f check.Finding) string {
	shown := f.Scenario()
	shown.Breaks = nil // the heading says the same
	return fmt.Sprintf("%s\n\n%s\nTo keep this as a regression test, run:\n%s", f.Title(), shown, f.PinCommand())
}
