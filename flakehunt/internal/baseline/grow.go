package baseline

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/report"
)

// ErrJoined says that a baseline has the hunt already, so that adding it would count its runs twice.
var ErrJoined = errors.New("the baseline has this hunt already")

// Grow returns a baseline with the findings of an earlier one, which may be nil, and of a later hunt. The result
// is a report with the later hunt's packages and tests, in which each finding has its history. A hunt that does
// not say when it began is taken to have begun now.
func Grow(earlier, later *report.Report, now time.Time) (*report.Report, error) {
	grown := *later
	grown.Hunts, grown.Findings, grown.Gone, grown.Quarantine = huntsOf(later), withHistory(later, now), nil, nil
	if earlier == nil {
		grown.Derive()
		return &grown, nil
	}
	if slices.ContainsFunc(grown.Hunts, func(hunt string) bool { return slices.Contains(huntsOf(earlier), hunt) }) {
		return nil, ErrJoined
	}
	grown.Hunts = slices.Concat(huntsOf(earlier), grown.Hunts)
	// Those that no longer fail stay, so that a rare flake is not forgotten between its failures.
	kept := Of(&report.Report{Findings: withHistory(earlier, now)})
	runsLater := later.JudgedRuns()
	joined := map[string]bool{}
	for i := range grown.Findings {
		f := &grown.Findings[i]
		recorded, found := kept.recorded(*f)
		if found {
			*f, joined[recorded.ID] = join(recorded, *f), true
		}
	}
	for _, f := range kept.findings {
		if !joined[f.ID] {
			f.History.Runs += runsLater[report.TestID{Package: f.Package, Test: f.Test}]
			f.FailedRuns = nil // they were another hunt's
			grown.Findings = append(grown.Findings, f)
		}
	}
	grown.Derive()
	return &grown, nil
}

// huntsOf names the hunts that a report or a baseline is made of.
func huntsOf(r *report.Report) []string {
	if len(r.Hunts) > 0 {
		return r.Hunts
	}
	return []string{r.HuntID()}
}

// withHistory copies a report's findings, and starts a history for those that have none.
func withHistory(r *report.Report, now time.Time) []report.Finding {
	day := cmp.Or(r.Began, now).UTC().Format(time.DateOnly)
	findings := slices.Clone(r.Findings)
	for i := range findings {
		f := &findings[i]
		f.Known, f.Changed = false, ""
		f.Quarantined, f.Unchanged, f.Base = false, false, report.Base{}
		if len(r.Hunts) == 0 { // in a hunt's own report, a history is that of the baseline it was compared with
			f.History = report.History{FirstSeen: day, LastSeen: day, Failed: f.Failed, Runs: f.Runs}
		}
	}
	return findings
}

// join keeps the later diagnosis, unless only the recorded one has a cause, and the messages of both.
func join(recorded, later report.Finding) report.Finding {
	f := later
	if recorded.Diagnosed() && !later.Diagnosed() {
		f = recorded
		f.ID, f.FailedRuns = later.ID, nil
	}
	f.Messages = report.DifferentlyWorded(slices.Concat(messagesOf(later), messagesOf(recorded)))
	f.History = report.History{
		FirstSeen: min(recorded.History.FirstSeen, later.History.FirstSeen), LastSeen: max(recorded.History.LastSeen, later.History.LastSeen),
		Failed: recorded.History.Failed + later.History.Failed, Runs: recorded.History.Runs + later.History.Runs,
	}
	return f
}
