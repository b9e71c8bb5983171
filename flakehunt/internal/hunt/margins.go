package hunt

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/interleave"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// The search for margins may run the tests for a part of the time that the package's runs did, or for leastMarginTime if that is more.
const (
	marginTimeParts = 4
	leastMarginTime = 5 * time.Second
)

// searchMargins finds how much lateness each test bears, once the package's runs are done. Only the first shard does.
func (p *packageHunt) searchMargins(ctx context.Context, runsTook time.Duration, spent func() bool) {
	options := p.hunt.options
	if !p.plan.Vary.Has(vary.Interleave) || p.plan.RealTime || p.plan.Delay == 0 || options.Fixed != nil || !options.Shard.Owns(0) || spent() {
		return
	}
	left := max(leastMarginTime, runsTook/marginTimeParts) // waiting for a core does not count
	search, complete := interleave.NewSearch(func(in vary.Interleaving, tests []string) (interleave.Outcome, bool) {
		if left <= 0 || spent() {
			return interleave.Outcome{}, false
		}
		result, err := p.suite.Run(ctx, marginJob(in, tests))
		if err != nil {
			return interleave.Outcome{}, false
		}
		left -= result.Wall
		return outcomeOf(result), true
	})
	if !complete {
		return
	}
	margins, complete := search.Margins()
	if !complete && ctx.Err() == nil {
		p.note("", "the search for timing margins ran out of time, so some may be tighter or missing")
	}
	var withinDelay []vary.Switch
	for _, margin := range margins {
		switch {
		case p.hasFailed(margin.Test):
		case margin.Least() <= p.plan.Delay:
			withinDelay = append(withinDelay, margin.Replay.Switches...)
		default:
			p.listMargin(margin)
		}
	}
	if len(withinDelay) > 0 {
		p.runOnceMore(ctx, margins[0].Replay.Following(withinDelay...))
	}
	ties := search.Ties(p.plan.Delay)
	for _, test := range slices.Sorted(maps.Keys(ties)) {
		if !p.hasFailed(test) {
			p.runOnceMore(ctx, ties[test])
		}
	}
}

// runOnceMore adds a run to the planned ones, to make a finding of a failure within -delay that they missed.
func (p *packageHunt) runOnceMore(ctx context.Context, in vary.Interleaving) {
	in.Leaks = p.plan.Leaks
	job := marginJob(in, nil)
	result, err := p.execute(ctx, job)
	if err != nil {
		return
	}
	index := p.hunt.options.Count
	for _, r := range p.tally.Runs {
		index = max(index, r.Index+1)
	}
	p.count(ctx, tally.Run{Index: index, Conditions: job.Conditions}, job, result)
}

func marginJob(in vary.Interleaving, tests []string) runner.Job {
	return runner.Job{Conditions: vary.Conditions{Interleaving: in}, Tests: tests, Complete: true, ShortHangLimit: true}
}

func outcomeOf(result *runner.Result) interleave.Outcome {
	outcome := interleave.Outcome{Passed: map[string]bool{}, Failed: map[string]string{}, Steps: &result.Trace.Interleaving}
	for test, how := range result.Outcomes {
		outcome.Passed[test] = how == runner.Passed
	}
	for _, f := range result.Failures {
		outcome.Failed[f.Test] = f.Says
	}
	return outcome
}

func (p *packageHunt) hasFailed(test string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.tally.Suspects {
		if s.Test == test {
			return true
		}
	}
	return false
}

func (p *packageHunt) listMargin(margin interleave.Margin) {
	tests := []string{margin.Test}
	pkg, name := p.suite.Identify(margin.Test)
	p.hunt.mu.Lock()
	defer p.hunt.mu.Unlock()
	p.hunt.report.Margins = append(p.hunt.report.Margins, report.Margin{
		Package: pkg, Test: name, Micros: margin.Least().Microseconds(), Says: margin.Says,
		At: p.info.Tree.At(srcfile.Line(margin.From.At)), Deadline: p.info.Tree.At(srcfile.Line(margin.Deadline)),
		Replay: p.suite.ReplayCommand(runner.Replay{Conditions: vary.Conditions{Interleaving: margin.Replay}, Tests: tests, Test: margin.Test, Chance: 1}),
	})
}
