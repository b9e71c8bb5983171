package hunt

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/snag/snag/flakehunt/internal/cilog"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func (p *packageHunt) loggedFailures() []cilog.Failure {
	return slices.DeleteFunc(slices.Clone(p.hunt.options.Logged), func(f cilog.Failure) bool { return !f.In(p.info.Tree.ModulePath, p.info.Name) })
}

// loggedConditions are the shuffle seed and the times of the package's failures in the CI log.
func (p *packageHunt) loggedConditions() []vary.Conditions {
	const most = 4
	var first []vary.Conditions
	for _, f := range p.loggedFailures() {
		// A failure is logged after it happens, and long after if its package was slow.
		for _, instant := range []time.Time{cmp.Or(f.Began, f.Ended), f.Ended.Add(-time.Second)} {
			c := p.plan.Seeds(-len(first) - 1)
			c.Shuffle, _ = strconv.ParseInt(f.Shuffle, 10, 64)
			if !f.Ended.IsZero() {
				c.Clock = instant.UTC().Truncate(time.Second)
			}
			if f.Raced() { // the stock race build, which the hunt makes anyway
				c = vary.Conditions{Race: true, Shuffle: c.Shuffle}
			}
			known := slices.ContainsFunc(first, func(old vary.Conditions) bool {
				return old.Shuffle == c.Shuffle && old.Clock.Equal(c.Clock) && old.Race == c.Race
			})
			if (c.Shuffle != 0 || !c.Clock.IsZero() || c.Race) && !known && len(first) < most {
				first = append(first, c)
			}
		}
	}
	return first
}

// isLogged says whether a finding is one of the CI log's failures, or nil without a log.
func (p *packageHunt) isLogged(finding report.Finding, failed srcfile.Line) *bool {
	if len(p.hunt.options.Logged) == 0 {
		return nil
	}
	return new(slices.ContainsFunc(p.loggedFailures(), func(f cilog.Failure) bool {
		return f.Concerns(finding.Test) && (len(finding.Outputs) == 0 && f.Resembles("", failed.Number) ||
			slices.ContainsFunc(finding.Outputs, func(o report.Output) bool { return f.Resembles(o.Text, failed.Number) }))
	}))
}

// noteUnseen says which failures of the log the hunt did not bring back.
func (p *packageHunt) noteUnseen(findings []report.Finding) {
	for _, f := range p.loggedFailures() {
		found := slices.ContainsFunc(findings, func(finding report.Finding) bool {
			return *finding.Logged && f.Concerns(finding.Test)
		})
		ran := f.Test == "" || p.tally.HasRun(f.Test)
		switch {
		case found, f.SubtestFailed, f.Package == "" && !slices.Contains(p.order, vary.TopLevel(f.Test)):
		case p.order == nil: // the package has a gap of its own
		case ran:
			p.note(f.Test, "the failure in the log did not come back in "+report.Plural(len(p.tally.Runs), "run"))
		case p.hunt.options.Narrowed:
			p.note(f.Test, "failed in the log, but did not run here with this -run or -skip")
		default:
			p.leaveUnfinished(f.Test, "failed in the log, but did not run here: it is gone or skipped, or needs the log's -tags or other flags")
		}
	}
}
