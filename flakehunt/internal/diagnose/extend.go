package diagnose

import (
	"context"
	"slices"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Extend checks a case against the diagnosis of a failure that looks like it, which takes far fewer runs than
// a diagnosis of its own. With withSiblings, a subtest is run with all of its top-level test, so that cases
// whose runners read one recording share their runs.
func Extend(ctx context.Context, c Case, from Diagnosis, withSiblings bool) (Diagnosis, bool) {
	e := newExperiments(ctx, c)
	own := e.narrowest()
	if withSiblings {
		own = e.widest()
	}
	// A schedule names one test's goroutines.
	if own == nil || from.Story != nil || slices.Contains(from.Evidence.Partners, vary.TopLevel(c.Suspect.Test)) {
		return Diagnosis{}, false
	}
	d := from
	d.Replay = from.Replay.withTest(from.suspect.Test, own[0])
	if from.Control != nil {
		d.Control = new(from.Control.withTest(from.suspect.Test, own[0]))
	}
	var fits bool
	switch {
	case from.Induced != nil:
		fits = e.isInducedToo(d)
	case from.Cause == vary.UnknownCause:
		d, fits = e.extendUnknown(d)
	default:
		d, fits = e.extendCause(d)
	}
	if !fits || e.cutShort {
		return Diagnosis{}, false
	}
	d = e.conclude(d)
	d.Evidence.RuledOut, d.Evidence.CutShort = from.Evidence.RuledOut, from.Evidence.CutShort
	return d, true
}

// withTest returns the trial with one test in place of another. Among partners, that is a top-level test.
func (t Trial) withTest(old, test string) Trial {
	if len(t.Tests) > 1 {
		test = vary.TopLevel(test)
	}
	replace := func(tests []string, with string) []string {
		tests = slices.Clone(tests)
		i := slices.IndexFunc(tests, func(name string) bool { return vary.TopLevel(name) == vary.TopLevel(old) })
		if i >= 0 && !slices.Contains(tests, with) {
			tests[i] = with
		}
		return tests
	}
	t.Tests, t.Sequence = replace(t.Tests, test), replace(t.Sequence, vary.TopLevel(test))
	return t.spellable()
}

func (e *experiments) failedInSameRuns(d Diagnosis) bool {
	return slices.Equal(e.Suspect.Runs(), d.suspect.Runs())
}

// isInducedToo asks for the same runs as well as the same answers, since a wrong yes hides a flake.
func (e *experiments) isInducedToo(d Diagnosis) bool {
	switch {
	case !e.failedInSameRuns(d):
		return false
	case d.Control != nil:
		return e.alwaysFails(d.Replay) && e.alwaysPasses(*d.Control)
	}
	return e.every(e.leastVaried(e.widest()).exclusiveJob(), e.repeats(), passes)
}

// extendUnknown accepts a failure that says the same, and that is no easier to bring back.
func (e *experiments) extendUnknown(d Diagnosis) (Diagnosis, bool) {
	if d.Evidence.Pattern == report.AlwaysFails {
		d = e.measure(d)
		return d, len(e.Passing) == 0 && e.failedInSameRuns(d) && d.Reproduced == d.Tried
	}
	other := d.suspect.Samples[0].Failure
	sameLine := other.Key == e.sample.Key && other.At == e.sample.At && vary.TopLevel(other.Test) == vary.TopLevel(e.Suspect.Test)
	wording := report.DistinctWording(e.sample.Says)
	if !sameLine && (wording == "" || wording != report.DistinctWording(other.Says)) {
		return d, false
	}
	if !d.reliable() && len(e.Passing) > 0 && e.alwaysFails(e.leastVaried(d.Replay.Tests)) {
		return d, false
	}
	return e.measure(d), true
}

// extendCause accepts a failure that the same replay brings back, and that the same control and the same line decide.
func (e *experiments) extendCause(d Diagnosis) (Diagnosis, bool) {
	if e.raceWasCaught() {
		d = e.measure(e.dataRace(d.Replay))
		return d, d.reliable()
	}
	// A window or a list of values is this test's too only if the hunt's own runs agree on it.
	surveyed := d.Evidence.Window != report.Window{} || len(d.Evidence.Zones.Failing)+len(d.Evidence.Values.Failing) > 0
	if d.Control == nil || d.tentative || surveyed && !e.failedInSameRuns(d) {
		return d, false
	}
	d = e.withOwnSeeds(d)
	if !e.failsTimes(d.Replay, 1) || !e.alwaysPasses(*d.Control) || !e.dependsOnSameSite(d) {
		return d, false
	}
	if d.failsAt != e.failingLine() {
		d.Related = nil // they may be the other test's
	}
	d = e.measure(d)
	return d, d.reliable()
}

// withOwnSeeds gives a diagnosis with a seeded cause the seeds that this test failed and passed with:
// one seed gives each test other draws.
func (e *experiments) withOwnSeeds(d Diagnosis) Diagnosis {
	for _, how := range []draw{selectDraw, mapDraw, randDraw} {
		failed := slices.IndexFunc(e.Suspect.Samples, func(s tally.Sample) bool { return how.seed(s.Conditions) != 0 })
		passed := slices.IndexFunc(e.Passing, func(r *tally.Run) bool { return how.seed(r.Conditions) != 0 })
		if how.source == d.Cause.Source() && failed >= 0 && passed >= 0 && d.Evidence.Pattern != report.RapidCase {
			d.Replay = d.Replay.with(how.source, e.Suspect.Samples[failed].Conditions)
			d.Control = new(d.Control.with(how.source, e.Passing[passed].Conditions))
			d.split.Other = how.seed(d.Control.Conditions)
		}
	}
	return d
}

func (e *experiments) dependsOnSameSite(d Diagnosis) bool {
	switch {
	case len(d.Replay.Delays) > 0 && d.Evidence.Pattern == "":
		return true // the replay's delay is at the site
	case d.polluted != nil:
		return e.isPollutedAlike(d)
	case d.split.Kind != "":
		return e.splitGives(d.Replay, d.split, d.split.Chosen, 2, recurs) && e.splitGives(d.Replay, d.split, nil, 2, passes)
	case d.Site == srcfile.Line{}:
		// This test may have a line where the other had none, unless its cause never has one.
		return d.failsAt == e.failingLine() || d.Cause.Source() == vary.Order || d.Cause.Source().OneValue
	}
	return d.failsAt == e.failingLine()
}
