package diagnose

import (
	"iter"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// This file explains failures that need the clock to move while the test runs.

// explainCrossing explains a failure that needs the clock to pass an edge during the test, or just to move on.
func (e *experiments) explainCrossing(t Trial) (Diagnosis, bool) {
	edge := t.Clock.Truncate(time.Second).Add(time.Second)
	awayFromEdge := t.at(edge.Add(-900 * time.Millisecond))
	if e.try(awayFromEdge) == recurs {
		if t.Step.Read == 0 {
			return Diagnosis{}, false
		}
		return e.explainElapsed(awayFromEdge)
	}
	d := Diagnosis{Cause: vary.Clock.Cause, Evidence: report.Evidence{Boundary: e.smallestUnit(t, edge)}, Replay: t, Control: &awayFromEdge}
	if !e.differs(t, awayFromEdge) {
		return Diagnosis{}, false
	}
	if t.Step.Read == 0 {
		return e.withClockRead(d, t, awayFromEdge), true
	}
	return e.withSteppedRead(d, "the read before the boundary"), true
}

// explainElapsed explains a failure that needs time to pass between two reads, at any time of day.
// An assertion may fairly assume that less than -delay passes. Nothing may crash or hang because more does.
func (e *experiments) explainElapsed(t Trial) (Diagnosis, bool) {
	steppedBy := func(by time.Duration) Trial {
		stepped := t
		stepped.Step.By = by
		return stepped
	}
	control := steppedBy(time.Nanosecond)
	if e.try(control) == recurs {
		return e.explainFirstJump(control)
	}
	steps := []time.Duration{min(time.Millisecond, e.Plan.Delay), e.Plan.Delay}
	if e.sample.Symptom != report.Failure {
		steps = append(steps, t.Step.By)
	}
	i := slices.IndexFunc(steps, func(by time.Duration) bool { return by > 0 && e.alwaysFails(steppedBy(by)) })
	if i < 0 {
		return inducedByStep(t), true
	}
	d := Diagnosis{Cause: vary.Clock.Cause, Evidence: report.Evidence{MarginMicros: steps[i].Microseconds()}, Replay: steppedBy(steps[i]), Control: &control}
	if !e.differs(d.Replay, control) {
		return Diagnosis{}, false
	}
	return e.withSteppedRead(d, "the read before it"), true
}

// explainFirstJump explains a failure that needs no step. A stepped clock also moves on by almost a second at the test's
// first read, after any that the standard library or a package initialiser made. If the test passes when that
// jump stays within one second of the clock, it fails by the boundary, and not by the time that has passed.
func (e *experiments) explainFirstJump(t Trial) (Diagnosis, bool) {
	withinOneSecond := t.at(t.Clock.Truncate(time.Second).Add(time.Second - 200*time.Microsecond))
	if !e.alwaysFails(t) || !e.differs(t, withinOneSecond) {
		return inducedByStep(t), true
	}
	d := Diagnosis{Cause: vary.Clock.Cause, Evidence: report.Evidence{Boundary: "second"}, Replay: t, Control: &withinOneSecond}
	reads := e.trace(t).Reads
	if len(reads) > 0 {
		d.Site = lineOf(reads[0].Site)
	}
	return d, true
}

// withSteppedRead points a diagnosis to the read at which its replay steps the clock.
func (e *experiments) withSteppedRead(d Diagnosis, roleOfEarlier string) Diagnosis {
	reads := e.trace(d.Replay).Reads
	if len(reads) < 2 {
		return d
	}
	d.Site = lineOf(reads[len(reads)-1].Site)
	earlier := lineOf(reads[len(reads)-2].Site)
	if earlier != d.Site {
		d.Related = []Place{{earlier, roleOfEarlier}}
	}
	return d
}

// smallestUnit moves the crossing to ever rarer boundaries until it fails. If none does, it returns the edge's date.
func (e *experiments) smallestUnit(t Trial, edge time.Time) string {
	for _, unit := range []struct {
		name  string
		shift time.Duration
	}{
		{"second", 5*time.Hour + 37*time.Minute + 17*time.Second}, {"minute", 5*time.Hour + 37*time.Minute},
		{"hour", 5 * time.Hour}, {"day", 3 * day},
	} {
		if e.failsTimes(t.at(t.Clock.Add(unit.shift)), 2) {
			return unit.name
		}
	}
	return edge.Format(time.DateOnly)
}

func boundaryInWords(boundary string) string {
	if _, err := time.Parse(time.DateOnly, boundary); err == nil {
		return "a new day such as " + boundary
	}
	return "a new " + boundary
}

func elapsedInWords(elapsed time.Duration) string {
	if elapsed == time.Millisecond {
		return "a millisecond passes"
	}
	return elapsed.String() + " pass"
}

// withStepAtEachRead yields a stepped sample with the step at each read in turn: on one clock, siblings' reads count too.
func (e *experiments) withStepAtEachRead(tests []string) iter.Seq[Trial] {
	const mostReads = 40
	return func(yield func(Trial) bool) {
		i := slices.IndexFunc(e.Suspect.Samples, func(s tally.Sample) bool { return s.Conditions.Step.Each })
		if i < 0 {
			return
		}
		t := e.asSampled(e.Suspect.Samples[i], tests)
		t.Step.Read = mostReads
		for t.Step.Read = len(e.trace(t).Reads); t.Step.Read > 1; t.Step.Read-- {
			if !yield(t) {
				return
			}
		}
	}
}
