package yunikorn

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/quotaworld"
)

// A release is unchanged YuniKorn beside a developer's checkout.
type release struct {
	mu    sync.Mutex
	judge *check.Judge
}

// compareWithRelease makes a checkout's findings say whether the newest release has them too.
// Otherwise a new bug that breaks a rule in the same way as a pinned one would pass as known.
func compareWithRelease(ctx context.Context, checkout world.Subject, o Options) (world.Subject, error) {
	stock, err := connect(ctx, source{version: Newest}, o)
	if err != nil {
		return checkout, errors.Join(err, checkout.Close())
	}
	// Findings are still named for a moment after an interrupt.
	judge, err := check.NewJudge(context.WithoutCancel(ctx), world.List{quotaworld.World}, stock, check.Selection{Skip: []string{"deterministic"}})
	if err != nil {
		return checkout, errors.Join(err, checkout.Close(), stock.Close())
	}
	closeCheckout := checkout.Close
	checkout.Cause = (&release{judge: judge}).cause
	checkout.Close = func() error { return errors.Join(closeCheckout(), judge.Close()) }
	return checkout, nil
}

func (r *release) cause(run *rule.Run, v rule.Violation) (name, explanation string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	outcome, err := r.judge.Examine(run.Scenario)
	switch {
	case err != nil:
		return v.Kind + ", not compared with " + Newest, "The release could not play this: " + err.Error()
	case slices.ContainsFunc(outcome.Violations, func(other rule.Violation) bool { return other.Label() == v.Label() }):
		return v.Kind + ", as in " + Newest, ""
	}
	return v.Kind + ", unlike " + Newest, "YuniKorn " + Newest + " does not fail this scenario in this way."
}
