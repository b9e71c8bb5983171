package diagnose

import (
	"iter"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

const day = 24 * time.Hour

// clockProbes are shifts that between them change the minute, hour, weekday, month and year.
var clockProbes = []time.Duration{
	7*time.Hour + 17*time.Minute + 23*time.Second, 15*time.Hour + 41*time.Minute, 3*day + 11*time.Hour, 137 * day, -400 * day,
}

func clockExplainer() Explainer {
	return Explainer{
		Source:       vary.Clock,
		explain:      (*experiments).explainClockSettings,
		unsetOrder:   3,
		explainUnset: (*experiments).explainFailsNow,
		describe:     describeClock,
	}
}

// explainClockSettings finds out which of the clock's settings the trial needs.
func (e *experiments) explainClockSettings(t Trial) (Diagnosis, bool) {
	if t.Resolution != 0 {
		fine := t
		fine.Resolution = 0
		if fine.Clock.IsZero() || !e.alwaysFails(fine) {
			return e.explainResolution(t)
		}
		t = fine
	}
	if t.FileLag != 0 {
		if d, shown := e.explainFileLag(t); shown || t.Clock.IsZero() {
			return d, shown
		}
	}
	if t.Zone != "" {
		return e.explainClockInZone(t)
	}
	return e.explainClock(t)
}

func describeClock(d Diagnosis, _ string) sentences {
	if s, described := describeResolution(d); described {
		return s
	}
	s := sentences{control: d.controlWith(vary.Clock)}
	switch ev := d.Evidence; {
	case ev.Boundary != "":
		s = sentences{detail: "fails when " + boundaryInWords(ev.Boundary) + " begins between two reads of the clock", control: "away from that boundary"}
	case ev.MarginMicros > 0:
		s = sentences{detail: "fails when " + elapsedInWords(d.margin()) + " between two reads of the clock", control: "without the step"}
	case ev.Instant.IsZero():
		s.detail = describeWindow(ev.Window)
	default:
		s.detail = "fails when started at " + ev.Instant.Format(time.RFC3339)
	}
	if d.Evidence.Zone != "" {
		s.detail += ", in " + d.Evidence.Zone
	}
	return s
}

func (t Trial) at(instant time.Time) Trial {
	t.Clock = instant.UTC()
	return t
}

func (t Trial) atEach(instants []time.Time) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		for _, instant := range instants {
			if !yield(t.at(instant)) {
				return
			}
		}
	}
}

// atEachHour yields t at each further hour of a day.
func (t Trial) atEachHour() iter.Seq[Trial] {
	var instants []time.Time
	for shift := time.Hour; shift < day; shift += time.Hour {
		instants = append(instants, t.Clock.Add(shift))
	}
	return t.atEach(instants)
}

// withClockIfNeeded fixes the clock of a trial that fails now, but not at every time.
func (e *experiments) withClockIfNeeded(t Trial) Trial {
	if !t.Clock.IsZero() || !e.mayVary(vary.Clock) {
		return t
	}
	fixed := t.at(e.now())
	passesThen := func(shift time.Duration) bool { return e.try(t.at(fixed.Clock.Add(shift))) == passes }
	if slices.ContainsFunc(clockProbes, passesThen) && e.alwaysFails(fixed) {
		return fixed
	}
	return t
}

// explainFailsNow explains a test that fails at the present time and passes at another.
func (e *experiments) explainFailsNow(t Trial) (Diagnosis, bool) {
	probe := func(n int) vary.Conditions { return vary.Conditions{Clock: e.now().Add(clockProbes[n])} }
	if _, found := first(e.otherValues(t, vary.Clock, probe), e.alwaysPasses); !found {
		return Diagnosis{}, false
	}
	t = t.at(e.now().Truncate(e.abilities.ClockResolution))
	if !e.alwaysFails(t) {
		return Diagnosis{}, false
	}
	return e.explainWindow(t, false)
}

// explainClock explains a failure that needs a shifted clock.
func (e *experiments) explainClock(t Trial) (Diagnosis, bool) {
	if t.Step.Read != 0 {
		return e.explainCrossing(t)
	}
	round := t.at(t.Clock.Truncate(e.abilities.ClockResolution))
	switch {
	case round.Clock.Equal(t.Clock) || e.alwaysFails(round):
		return e.explainWindow(round, e.try(t.without(vary.Clock)) == passes)
	case e.abilities.ClockResolution > time.Second:
		return e.explainInstant(t, round)
	}
	return e.explainCrossing(t)
}

// explainInstant says no more than that the test fails at one time and passes at another.
func (e *experiments) explainInstant(t, passing Trial) (Diagnosis, bool) {
	return Diagnosis{Cause: vary.Clock.Cause, Evidence: report.Evidence{Instant: t.Clock}, Replay: t, Control: &passing}, e.differs(t, passing)
}

// explainClockInZone explains a failure that needs both. One that comes back every day is
// about the zone's offset; one that does not is about a date, such as a change to daylight saving.
func (e *experiments) explainClockInZone(t Trial) (Diagnosis, bool) {
	if t.Step.Read == 0 && e.try(t.at(t.Clock.Add(3*day))) == recurs && e.try(t.at(t.Clock.Add(-10*day))) == recurs {
		if _, failsElsewhere := first(t.without(vary.Zone).atEachHour(), e.alwaysFails); !failsElsewhere {
			return e.explainZone(t, t.without(vary.Zone))
		}
	}
	// The zone may only have moved a local midnight, which every zone has.
	if location, err := time.LoadLocation(t.Zone); err == nil {
		_, offset := t.Clock.In(location).Zone()
		inUTC := t.at(t.Clock.Add(time.Duration(offset) * time.Second))
		inUTC.Zone = "UTC"
		if e.alwaysFails(inUTC) {
			return e.explainClock(inUTC)
		}
	}
	d, shown := e.explainClock(t)
	if t.Zone != "UTC" {
		d.Evidence.Zone = t.Zone
	}
	return d, shown
}

// explainWindow finds the span of time around the trial's in which the test fails.
// If it passes on the real clock, the shift itself could be to blame.
func (e *experiments) explainWindow(t Trial, passesNow bool) (Diagnosis, bool) {
	awayFromNow := 1
	if t.Clock.Before(e.now()) {
		awayFromNow = -1
	}
	far := e.bracket(t, awayFromNow)
	nearLimit := bracket{failing: t.Clock, passing: e.now().Truncate(e.abilities.ClockResolution)}
	switch {
	case e.cutShort:
		return Diagnosis{}, false
	case far.closed() || !passesNow:
		return e.measureWindow(t, far, e.bracket(t, -awayFromNow))
	case awayFromNow < 0 || e.try(t.at(e.now().Add(65*time.Second))) == recurs:
		return inducedByShift(t), true
	}
	// It fails from some time on: a date on which something expires, or a distance from the real time.
	nearLimit = e.bisect(t, nearLimit)
	if e.edgeMoves(t, nearLimit.failing) {
		return inducedByShift(t), true
	}
	return e.measureWindow(t, far, nearLimit)
}

// measureWindow confirms the cause before it narrows the two sides, so that running out of time loses only the window.
func (e *experiments) measureWindow(t Trial, sides ...bracket) (Diagnosis, bool) {
	i := slices.IndexFunc(sides, bracket.closed)
	if i < 0 {
		return Diagnosis{}, false
	}
	rough, confirmed := e.explainInstant(t, t.at(sides[i].passing))
	w := report.Window{ResolutionSeconds: int64(e.abilities.ClockResolution / time.Second)}
	for _, side := range sides {
		switch {
		case !side.closed():
		case side.passing.Before(side.failing):
			w.From = e.bisect(t, side).failing
		default:
			w.To = e.bisect(t, side).failing
		}
	}
	// Well inside the window, and well outside it, the test's own running time makes no difference.
	inside := t.at(e.instantInside(w, t.Clock))
	if e.alwaysFails(inside) {
		t = inside
	}
	passing, found := first(t.atEach(e.instantsOutside(w)), func(passing Trial) bool { return e.differs(t, passing) })
	if !found {
		return rough, confirmed && e.cutShort
	}
	w.EverySeconds = int64(e.period(t, w) / time.Second)
	d := Diagnosis{Cause: vary.Clock.Cause, Evidence: report.Evidence{Window: w}, Replay: t, Control: &passing}
	return e.withClockRead(d, t, passing), true
}

func (e *experiments) withClockRead(d Diagnosis, t, passing Trial) Diagnosis {
	return e.withReadingLine(d, t, overlay.Split{Kind: vary.ClockRead, Other: uint64(passing.Clock.Sub(t.Clock))})
}

// edgeMoves tells a date on which something expires from a distance to the real
// time: a few seconds later, only the second has moved.
func (e *experiments) edgeMoves(t Trial, edge time.Time) bool {
	if e.abilities.ClockResolution > time.Second {
		return false // too coarse to tell
	}
	// The search took time too, so the edge is first made sure of.
	const slack = 2 * time.Second
	t = t.at(edge.Add(slack))
	if e.try(t) != recurs {
		return true
	}
	e.Clock.Sleep(e.ctx, 2*slack+e.cost())
	return e.try(t) == passes
}
