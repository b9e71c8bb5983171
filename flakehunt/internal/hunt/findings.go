package hunt

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/snag/snag/flakehunt/internal/diagnose"
	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/replay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// diagnoseAll has every suspect diagnosed, once the runs are over and the machine is quiet.
func (h *hunter) diagnoseAll(ctx context.Context, quarries []*quarry) {
	var jobs []func(deadline time.Time)
	for _, q := range quarries {
		for _, alike := range q.alikeSuspects() {
			jobs = append(jobs, func(deadline time.Time) { q.diagnoseAlike(ctx, alike, deadline) })
		}
	}
	var group errgroup.Group
	group.SetLimit(h.rig.Cores())
	for i, job := range jobs {
		group.Go(func() error {
			var deadline time.Time
			if end, limited := ctx.Deadline(); limited {
				turns := (len(jobs) - i + h.rig.Cores() - 1) / h.rig.Cores()
				deadline = time.Now().Add(time.Until(end) / time.Duration(turns))
			}
			job(deadline)
			return nil
		})
	}
	_ = group.Wait()
	for _, q := range quarries {
		q.finish()
	}
}

// alikeSuspects groups the undiagnosed suspects that fail the same way in the same runs, as the rows of a table do.
func (q *quarry) alikeSuspects() [][]*tally.Suspect {
	// Experiments say little about a test that fails in every run, and a broken package has hundreds.
	const mostBroken = 10
	var groups [][]*tally.Suspect
	broken := 0
	for _, s := range q.tally.Suspects {
		if _, done := q.diagnoses[s]; done || s.Count() == 0 {
			continue
		}
		if s.Count() == len(q.tally.Runs) && s.Count() >= diagnose.AmpleRuns {
			if broken++; broken > mostBroken {
				continue
			}
		}
		if i := slices.IndexFunc(groups, func(group []*tally.Suspect) bool { return group[0].FailsWith(s) }); i >= 0 {
			groups[i] = append(groups[i], s)
		} else {
			groups = append(groups, []*tally.Suspect{s})
		}
	}
	return groups
}

func (q *quarry) diagnoseAlike(ctx context.Context, alike []*tally.Suspect, deadline time.Time) {
	if ctx.Err() != nil {
		return
	}
	q.progress.Say(cli.Printable(fmt.Sprintf("diagnosing %s %s", q.pkg.ImportPath, alike[0].Test)))
	leader := diagnose.Diagnose(ctx, q.caseOf(alike[0], deadline))
	for i, s := range alike {
		d, extended := leader, true
		if i > 0 {
			d, extended = diagnose.Extend(ctx, q.caseOf(s, deadline), leader)
		}
		if !extended {
			d = diagnose.Diagnose(ctx, q.caseOf(s, deadline))
		}
		for q.settle(s, d) {
			d = diagnose.Diagnose(ctx, q.caseOf(s, deadline))
		}
	}
}

// settle records a diagnosis. If it acquits some of the failures, it reports whether others remain to be diagnosed.
func (q *quarry) settle(s *tally.Suspect, d diagnose.Diagnosis) (again bool) {
	q.counting.Lock()
	defer q.counting.Unlock()
	before := s.Count()
	left := d.Induced == "" || q.tally.Acquit(s, func(r tally.Run) bool { return d.InducedIn == nil || d.InducedIn(r.Conditions) })
	switch {
	case d.Induced == "":
		q.diagnoses[s] = d
	case s.Count() < before:
		q.note(q.pkg.ImportPath, s.Test, d.Induced)
		q.acquittals[s] = d
		return left && len(s.Samples) > 0
	}
	return false
}

// failFast diagnoses new failures at once, and stops the hunt at the first that is real.
func (q *quarry) failFast(ctx context.Context, fresh []*tally.Suspect) {
	q.diagnosing.Lock()
	defer q.diagnosing.Unlock()
	deadline, _ := ctx.Deadline()
	for _, s := range fresh {
		if earlier, acquitted := q.acquittals[s]; acquitted && earlier.InducedIn != nil {
			q.settle(s, earlier)
		}
		if q.stands(s) {
			q.diagnoseAlike(ctx, []*tally.Suspect{s}, deadline)
		}
		if q.stands(s) {
			q.stop()
			return
		}
	}
}

func (q *quarry) stands(s *tally.Suspect) bool {
	q.counting.Lock()
	defer q.counting.Unlock()
	return s.Count() > 0
}

func (q *quarry) caseOf(s *tally.Suspect, deadline time.Time) diagnose.Case {
	q.counting.Lock()
	defer q.counting.Unlock()
	return diagnose.Case{
		Suite: q.suite, Suspect: s.Snapshot(), Runs: len(q.tally.Runs), Passing: q.tally.Passing(s.Test),
		Order: q.order, Plan: q.plan, Traced: q.traced, Delay: q.Delay, Deadline: deadline,
	}
}

func (q *quarry) findings() []report.Finding {
	var findings []report.Finding
	for _, s := range q.tally.Suspects {
		if s.Count() == 0 {
			continue
		}
		d, done := q.diagnoses[s]
		if !done {
			d = diagnose.Undiagnosed(q.caseOf(s, time.Time{}))
		}
		if s.Guessed() && s.Test != failure.OutsideTests {
			q.note(q.pkg.ImportPath, s.Test, "was running when the failure came, but nothing shows that it is to blame")
		}
		findings = append(findings, q.finding(s, d))
	}
	q.noteUnseen(findings)
	return findings
}

func (q *quarry) finding(s *tally.Suspect, d diagnose.Diagnosis) report.Finding {
	tree := q.suite.Tree
	f := q.tally.Finding(q.pkg.ImportPath, s)
	f.Cause, f.Detail, f.MarginMicros, f.Partners = d.Cause, d.Detail, d.Margin.Microseconds(), d.Partners
	f.At, f.Excerpt, f.Logged = tree.At(d.At), tree.Excerpt(d.At), q.isLogged(f, s.Samples[0].Failure.At)
	if module, err := filepath.Rel(q.Toolchain.Dir, q.pkg.Module); err == nil && module != "." {
		f.Module = filepath.ToSlash(module)
	}
	for _, place := range d.Related {
		f.Related = append(f.Related, report.Place{At: tree.At(place.Line), Role: place.Role})
	}
	if q.Flags.Race {
		d.Replay.Conditions = d.Replay.Without(vary.Race)
	}
	command := replay.Command{Conditions: d.Replay.Conditions, Tests: d.Replay.Tests, Flags: q.Flags, Packages: q.pkg.Operands(q.Toolchain.Dir), Hang: q.Hang}
	if f.Symptom == report.Deadlock || f.Symptom == report.Livelock || f.Symptom == report.Timeout {
		command.Hang = q.suite.HangLimit(s.Test)
	}
	f.Replay = report.Replay{Command: command.String(), Reproduced: d.Reproduced, Tried: d.Tried, Control: d.Control}
	return f
}
