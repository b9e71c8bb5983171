// Package diagnose finds out by experiment why a test failed: the fewest
// conditions that bring the failure back, a control that passes, and the line.
//
// Experiments give typed evidence. Sentences are made from it last, by Diagnosis.Fill.
package diagnose

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Case is a suspect, with what the hunt learned around it.
type Case struct {
	Runner  runner.Runner
	Tree    *srcfile.Tree
	Suspect *tally.Suspect
	// Runs is how many runs the package had; Passing are those that the test passed.
	Runs    int
	Passing []*tally.Run
	// Order is the package's top-level tests as a plain run starts them.
	Order []string
	// SleepingRun is how long a run of the package takes, if that is long and its tests spend most of it asleep.
	SleepingRun time.Duration
	// Plan gives fresh values of the sources that may be varied, and the greatest delay that makes a finding.
	Plan vary.Plan

	// TimeLimit cuts the experiments short. With none, they take as long as they need.
	TimeLimit time.Duration
	// Clock is the real one unless a test gives another.
	Clock Clock
}

// Diagnosis is what the experiments showed.
type Diagnosis struct {
	Cause    vary.Cause
	Evidence report.Evidence
	// Site is the line at which the cause was shown to act, if any, and Related are further lines that take part.
	Site    srcfile.Line
	Related []Place

	// Replay brought the failure back in Reproduced runs of Tried. The test passes with Control, if there is one.
	Replay            Trial
	Reproduced, Tried int
	Control           *Trial
	// Story tells what happens in Replay, if that is interleaved.
	Story *report.Story

	// Induced is set if the hunt itself caused the failure.
	Induced *Induced

	// tentative marks an answer that stands only if no better one turns up.
	tentative bool
	// split is the one that showed Site, if one did.
	split overlay.Split
	// polluted is the experiment that showed Site, if one did.
	polluted *pollution
	// suspect is the case's, and failsAt the line of its assertion, panic or hang.
	suspect *tally.Suspect
	failsAt srcfile.Line
}

// Place is a further line that takes part in a failure.
type Place struct {
	Line srcfile.Line
	Role string
}

// Diagnose runs experiments on one case. Cut short, it returns what it has shown so far.
func Diagnose(ctx context.Context, c Case) Diagnosis {
	e := newExperiments(ctx, c)
	return e.conclude(e.diagnose())
}

// Undiagnosed describes a case for which there was no time.
func Undiagnosed(c Case) Diagnosis {
	e := newExperiments(context.Background(), c)
	sample := c.Suspect.Samples[0]
	d := e.unknown(e.asSampled(sample, e.company(sample)).interleaved(sample.Conditions.Interleaving))
	if len(c.Passing) == 0 {
		d.Replay.Tests = e.narrowest()
	}
	e.cutShort = true
	return e.conclude(d)
}

// diagnoseUninterleaved looks for a cause among all sources but the interleave source.
func (e *experiments) diagnoseUninterleaved() Diagnosis {
	var best *Diagnosis
	var unfinished *Trial // it fails every time, but there was no time to find out why
	for trial := range e.reproductions() {
		d, shown := e.explain(trial)
		switch {
		case e.cutShort && (!shown || d.Induced != nil): // out of time: keep the failure as a finding
			unfinished = &trial
			continue
		case !shown:
			continue
		case d.Induced != nil:
			return d
		}
		d = e.measure(d)
		if !d.tentative && d.reliable() {
			return d
		}
		if best == nil || d.surerThan(*best) {
			best = &d
		}
	}
	if best != nil {
		return *best
	}
	if unfinished != nil {
		d := e.measure(e.unknown(*unfinished))
		if d.reliable() {
			return d
		}
	}
	return e.explainUnreliable()
}

// reliable reports whether the replay failed in at least nine runs of ten.
func (d Diagnosis) reliable() bool { return d.Tried > 0 && d.Reproduced*10 >= d.Tried*9 }

func (d Diagnosis) surerThan(other Diagnosis) bool {
	return d.Reproduced*other.Tried > other.Reproduced*d.Tried
}

func (e *experiments) unknown(t Trial) Diagnosis {
	if e.raceWasCaught() {
		return e.dataRace(t)
	}
	return Diagnosis{Cause: vary.UnknownCause, Replay: t}
}

// conclude adds what holds for the experiments as a whole.
func (e *experiments) conclude(d Diagnosis) Diagnosis {
	d.suspect, d.failsAt, d.Replay = e.Suspect, e.failingLine(), d.Replay.spellable()
	d.Evidence.Site, d.Evidence.PassedOnRerun = e.Tree.At(d.Site), e.Suspect.PassedOnRerun
	d.Evidence.Experiments, d.Evidence.CutShort = e.total, e.cutShort
	if d.Cause == vary.UnknownCause && d.Evidence.Pattern == "" && e.total > 0 {
		d.Evidence.Pattern = e.unknownPattern()
	}
	if d.Cause == vary.UnknownCause {
		d.Evidence.RuledOut = e.ruledOut(d.Evidence.Pattern).Strings()
	}
	return d
}

// WithoutCause turns an induced diagnosis that fits none of the hunt's failures into one of unknown cause.
func (d Diagnosis) WithoutCause() Diagnosis {
	sample := d.suspect.Samples[0]
	return Diagnosis{
		Cause: vary.UnknownCause, Evidence: report.Evidence{Experiments: d.Evidence.Experiments},
		Replay: Trial{Conditions: sample.Conditions, Tests: sample.Failure.Company}.spellable(), suspect: d.suspect, failsAt: d.failsAt,
	}
}

// RecursWithout reports whether the failure came back in a run that did not have the test.
func (d Diagnosis) RecursWithout(test string) bool {
	selects := func(selected string) bool { return selected == test || strings.HasPrefix(test, selected+"/") }
	return d.Reproduced > 0 && d.Replay.Tests != nil && !slices.ContainsFunc(d.Replay.Tests, selects)
}
