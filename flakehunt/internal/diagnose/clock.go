package diagnose

import (
	"fmt"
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

func (t Trial) at(instant time.Time) Trial {
	t.Clock = instant.UTC()
	return t
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// withClockIfNeeded fixes the clock of a trial that fails now, but not at every time.
func (l *lab) withClockIfNeeded(t Trial) Trial {
	if !t.Clock.IsZero() || !l.may(vary.Clock) {
		return t
	}
	fixed := t.at(now())
	if slices.ContainsFunc(clockProbes, func(shift time.Duration) bool { return l.try(t.at(fixed.Clock.Add(shift))) == passes }) && l.fails(fixed) {
		return fixed
	}
	return t
}

// clockNow explains a test that fails at the present time and passes at another.
func (l *lab) clockNow(t, _ Trial) (Diagnosis, bool) {
	t = t.at(now())
	if !l.fails(t) {
		return Diagnosis{}, false
	}
	return l.windowed(t, false)
}

// clock explains a failure that needs a shifted clock.
func (l *lab) clock(t Trial) (Diagnosis, bool) {
	if t.Step.Read != 0 {
		return l.crossing(t)
	}
	if whole := t.at(t.Clock.Truncate(time.Second)); whole.Clock.Equal(t.Clock) || l.fails(whole) {
		return l.windowed(whole, l.try(t.without(vary.Clock)) == passes)
	}
	return l.crossing(t)
}

// clockInZone explains a failure that needs both. One that comes back every day is
// about the zone's offset; one that does not is about a date, such as a change to daylight saving.
func (l *lab) clockInZone(t Trial) (Diagnosis, bool) {
	if t.Step.Read == 0 && l.try(t.at(t.Clock.Add(3*day))) == recurs && l.try(t.at(t.Clock.Add(-10*day))) == recurs {
		if _, elsewhere := first(t.without(vary.Zone).hours(), l.fails); !elsewhere {
			return l.zone(t, t.without(vary.Zone))
		}
	}
	// The zone may only have moved a local midnight, which every zone has.
	if location, err := time.LoadLocation(t.Zone); err == nil {
		_, offset := t.Clock.In(location).Zone()
		inUTC := t.at(t.Clock.Add(time.Duration(offset) * time.Second))
		if inUTC.Zone = "UTC"; l.fails(inUTC) {
			return l.clock(inUTC)
		}
	}
	d, shown := l.clock(t)
	if t.Zone != "UTC" && d.Induced == "" {
		d.Detail += ", in " + t.Zone
	}
	return d, shown
}

// hours yields t at each hour of its day.
func (t Trial) hours() iter.Seq[Trial] {
	var instants []time.Time
	for shift := time.Hour; shift < day; shift += time.Hour {
		instants = append(instants, t.Clock.Add(shift))
	}
	return t.atEach(instants)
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

// windowed finds the span of time around the trial's in which the test fails.
// Shifted says that it passes on the real clock, so the shift itself could be to blame.
func (l *lab) windowed(t Trial, shifted bool) (Diagnosis, bool) {
	away := 1
	if t.Clock.Before(now()) {
		away = -1
	}
	var w window
	far, bounded := l.edge(t, away, time.Time{})
	if l.outOfTime() && !bounded {
		return Diagnosis{}, false
	}
	if shifted && !bounded && (away < 0 || l.try(t.at(now().Add(65*time.Second))) == recurs) {
		return inducedByShift, true
	}
	var limit time.Time
	if shifted && !bounded {
		limit = now()
	}
	near, nearBounded := l.edge(t, -away, limit)
	if shifted && !bounded && l.edgeMoves(t, near) {
		return inducedByShift, true
	}
	if w.from, w.to = near, far; away < 0 {
		w.from, w.to = far, near
	}
	if !bounded && !nearBounded {
		return Diagnosis{}, false
	}
	// Well inside the window, and well outside it, the test's own running time makes no difference.
	if inside := t.at(w.inside(t.Clock)); l.fails(inside) {
		t = inside
	}
	passing, found := first(t.atEach(w.outside()), func(passing Trial) bool { return l.differs(t, passing) })
	if !found {
		return Diagnosis{}, false
	}
	d := Diagnosis{Cause: report.Clock, Detail: w.describe(l.period(t, w)), Replay: t, Control: "with " + only(passing, vary.Clock)}
	return l.readBy(d, t, overlay.Split{Kind: vary.ClockRead, Other: uint64(passing.Clock.Sub(t.Clock))}), true
}

var inducedByShift = Diagnosis{
	InducedIn: func(c vary.Conditions) bool { return !c.Clock.IsZero() },
	Induced:   "fails whenever the clock is shifted far enough, as a test does that compares it with file times or another process's clock; those runs do not count",
}

var inducedByStep = Diagnosis{
	InducedIn: func(c vary.Conditions) bool { return c.Step.Read != 0 },
	Induced:   "fails from the way that flakehunt steps the clock, and not from crossing a boundary; those runs do not count",
}

// edgeMoves tells a date on which something expires from a distance to the real
// time: a few seconds later, only the second has moved.
func (l *lab) edgeMoves(t Trial, edge time.Time) bool {
	if edge.IsZero() {
		return true
	}
	// The search took time too, so the edge is first made sure of.
	const slack = 2 * time.Second
	if edge = edge.Add(slack); l.try(t.at(edge)) != recurs {
		return true
	}
	select {
	case <-time.After(2*slack + l.cost()):
	case <-l.ctx.Done():
	}
	return l.try(t.at(edge)) == passes
}

// crossing explains a failure that needs the clock to pass an edge during the test.
func (l *lab) crossing(t Trial) (Diagnosis, bool) {
	edge := t.Clock.Truncate(time.Second).Add(time.Second)
	passing := t.at(edge.Add(-900 * time.Millisecond))
	d := Diagnosis{Cause: report.Clock, Replay: t, Control: "away from that boundary"}
	if l.try(passing) != recurs {
		d.Detail = "fails when a new " + l.smallestUnit(t, edge) + " begins between two reads of the clock"
	} else if passing.Step.By = time.Millisecond; t.Step.Read != 0 && l.Delay >= passing.Step.By && l.fails(passing) {
		d.Replay, d.Control, d.Detail = passing, "without the step", "fails when a millisecond passes between two reads of the clock"
		if passing.Step.By = time.Nanosecond; l.try(passing) == recurs {
			return inducedByStep, true
		}
	} else {
		return inducedByStep, t.Step.Read != 0
	}
	if !l.differs(d.Replay, passing) {
		return Diagnosis{}, false
	}
	if t.Step.Read == 0 {
		return l.readBy(d, t, overlay.Split{Kind: vary.ClockRead, Other: uint64(passing.Clock.Sub(t.Clock))}), true
	}
	if reads := l.trace(d.Replay).Reads; len(reads) >= 2 {
		d.At = lineOf(reads[len(reads)-1].Site)
		if earlier := lineOf(reads[len(reads)-2].Site); earlier != d.At {
			d.Related = []Place{{earlier, "the read before the boundary"}}
		}
	}
	return d, true
}

// smallestUnit moves the crossing to ever rarer boundaries until it fails.
func (l *lab) smallestUnit(t Trial, edge time.Time) string {
	for _, unit := range []struct {
		name  string
		shift time.Duration
	}{
		{"second", 5*time.Hour + 37*time.Minute + 17*time.Second}, {"minute", 5*time.Hour + 37*time.Minute},
		{"hour", 5 * time.Hour}, {"day", 3 * day},
	} {
		if l.always(t.at(t.Clock.Add(unit.shift)), 2) {
			return unit.name
		}
	}
	return fmt.Sprintf("day such as %s", edge.Format(time.DateOnly))
}
