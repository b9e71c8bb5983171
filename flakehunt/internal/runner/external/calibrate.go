package external

import (
	"context"
	"time"

	"github.com/snag/snag/flakehunt/internal/junit"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// calibrate finds the tests that libfaketime breaks by being loaded, as version 0.9.10 does any
// that calls Python's time.sleep: with it they fail at the real time, and without it they pass.
func (t *tally) calibrate(ctx context.Context, launch launcher) error {
	if t.With != nil || !t.Vary.Has(vary.Clock) || len(t.runs) == 0 {
		return nil
	}
	var broken map[testKey]bool
	now := t.runs[0].began
	// A test that fails at random follows this pattern less than once in fifty hunts, and its plain runs still count.
	for i, loaded := range []bool{true, false, true, false, true, false} {
		var c vary.Conditions
		if loaded {
			c.Clock = now.UTC().Truncate(time.Second)
		}
		r, err := launch(ctx, c, 0)
		if err != nil {
			return err
		}
		now = r.began
		verdicts, still := t.verdicts(r), map[testKey]bool{}
		for key, v := range verdicts {
			if loaded && v.outcome == junit.Failed && (i == 0 || broken[key]) {
				still[key] = true
			}
		}
		for key := range broken {
			if !loaded && verdicts[key].outcome != junit.Failed {
				still[key] = true
			}
		}
		if broken = still; len(broken) == 0 {
			break
		}
	}
	t.unshiftable = broken
	return nil
}
