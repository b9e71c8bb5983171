package hunt

import (
	"context"
	"slices"

	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// The searches that follow a package's runs make a finding of a failure by adding a run to the planned ones.

// runOnceMore runs all the tests, and counts the run if one fails.
func (p *packageHunt) runOnceMore(ctx context.Context, c vary.Conditions) {
	job := runner.Job{Conditions: c, Skip: p.exemptFrom(c), Complete: true, ShortHangLimit: true}
	result, err := p.execute(ctx, job)
	if err == nil && len(result.Failures) > 0 {
		p.countFurtherRun(ctx, job, result)
	}
}

func (p *packageHunt) countFurtherRun(ctx context.Context, job runner.Job, result *runner.Result) {
	r := tally.Run{Conditions: job.Conditions, LeftOut: job.Skip}
	if job.Tests != nil {
		r.LeftOut = slices.DeleteFunc(slices.Clone(p.order), func(test string) bool { return slices.Contains(job.Tests, test) })
	}
	p.mu.Lock()
	r.Index = max(p.hunt.options.Count, p.nextIndex)
	p.nextIndex = r.Index + 1
	p.mu.Unlock()
	p.count(ctx, r, job, result)
}

func (p *packageHunt) hasFailed(matches func(test string) bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.tally.Suspects, func(s *tally.Suspect) bool { return matches(s.Test) })
}
