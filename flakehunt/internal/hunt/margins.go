package hunt

import (
	"context"
	"time"

	"github.com/snag/snag/flakehunt/internal/interleave"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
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
	margins, complete := interleave.Margins(func(in vary.Interleaving, tests []string) (interleave.Outcome, bool) {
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
	if !complete && ctx.Err() == nil {
		p.note("", "the search for timing margins ran out of time, so some may be tighter or missing")
	}
	var withinDelay []vary.Switch
	for _, margin := range margins {
		switch {
		case p.hasFailed(func(test string) bool { return test == margin.Test }), p.exemptSources(margin.Test).Has(vary.Interleave):
		case margin.Least() <= p.plan.Delay:
			withinDelay = append(withinDelay, margin.Replay.Switches...)
		default:
			p.listMargin(margin)
		}
	}
	if len(withinDelay) > 0 {
		late := margins[0].Replay.Following(withinDelay...)
		late.Leaks = p.plan.Leaks
		p.runOnceMore(ctx, vary.Conditions{Interleaving: late})
	}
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
