package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/report"
)

// A bracket holds one edge of a window between two instants. If passing is zero, no edge was found.
type bracket struct{ failing, passing time.Time }

func (b bracket) closed() bool { return !b.passing.IsZero() }

// strides grow unevenly, so that they do not all land in the repeats of one window.
var strides = []time.Duration{
	3 * time.Second, 17 * time.Second, 97 * time.Second, 11 * time.Minute, 47 * time.Minute, 197 * time.Minute,
	9*time.Hour + 13*time.Minute, 17 * time.Hour, 2*day + 5*time.Hour, 5 * day, 17 * day, 71 * day, 199 * day, 443 * day,
}

// bracket goes from the trial's clock in one direction until the test stops failing.
func (e *experiments) bracket(t Trial, direction int) bracket {
	b := bracket{failing: t.Clock}
	for _, stride := range strides {
		if stride < e.abilities.ClockResolution {
			continue
		}
		instant := t.Clock.Add(time.Duration(direction) * stride.Truncate(e.abilities.ClockResolution))
		if e.try(t.at(instant)) != recurs {
			b.passing = instant
			break
		}
		b.failing = instant
	}
	return b
}

// bisect narrows a closed bracket to the clock's resolution.
func (e *experiments) bisect(t Trial, b bracket) bracket {
	resolution := e.abilities.ClockResolution
	for b.passing.Sub(b.failing).Abs() > resolution {
		middle := b.failing.Add(b.passing.Sub(b.failing) / 2).Truncate(resolution)
		if e.try(t.at(middle)) == recurs {
			b.failing = middle
		} else {
			b.passing = middle
		}
	}
	return b
}

// instantInside is a round instant well within the window.
func (e *experiments) instantInside(w report.Window, known time.Time) time.Time {
	if w.From.IsZero() || w.To.IsZero() {
		return known
	}
	resolution := e.abilities.ClockResolution
	middle := w.From.Add((w.To.Sub(w.From) + resolution) / 2).Truncate(resolution)
	if w.To.Sub(w.From) > 10*time.Minute {
		return middle.Truncate(time.Minute)
	}
	return middle
}

// instantsOutside lists instants at which the test should pass, the furthest from the window first.
func (e *experiments) instantsOutside(w report.Window) []time.Time {
	var instants []time.Time
	for _, gap := range []time.Duration{30 * time.Minute, 20 * time.Second, time.Second} {
		gap = max(gap, e.abilities.ClockResolution)
		if !w.From.IsZero() {
			instants = append(instants, w.From.Add(-gap))
		}
		if !w.To.IsZero() {
			instants = append(instants, w.To.Add(gap))
		}
	}
	return instants
}

const week = 7 * day

// periods are the ones that a window is tried for, shortest first.
var periods = []struct {
	every time.Duration
	words string
}{
	{time.Minute, "every minute"}, {time.Hour, "every hour"}, {2 * time.Hour, "every 2 hours"},
	{6 * time.Hour, "every 6 hours"}, {12 * time.Hour, "every 12 hours"}, {day, "every day"}, {week, "every week"},
}

// period finds how often the window comes again; 0 is never, or irregularly.
func (e *experiments) period(t Trial, w report.Window) time.Duration {
	for _, period := range periods {
		if w.From.IsZero() || w.To.IsZero() || period.every < w.To.Sub(w.From)+e.abilities.ClockResolution {
			continue
		}
		passesAfter := func(n time.Duration) bool { return e.try(t.at(t.Clock.Add(n*period.every))) != recurs }
		if !slices.ContainsFunc([]time.Duration{1, 2, 3, 5, 11}, passesAfter) {
			return period.every
		}
	}
	return 0
}

func describeWindow(w report.Window) string {
	every, resolution := time.Duration(w.EverySeconds)*time.Second, time.Duration(w.ResolutionSeconds)*time.Second
	layout, to, end := time.TimeOnly, "to", w.To
	if resolution >= time.Minute {
		layout, to, end = "15:04", "until", w.To.Add(resolution)
	}
	switch every {
	case 0:
		layout = time.DateOnly + " " + layout
	case week:
		layout = "Monday " + layout
	}
	var text string
	switch {
	case w.To.IsZero():
		text = "fails from " + w.From.Format(layout) + " UTC on"
	case w.From.IsZero():
		text = "fails until " + end.Format(layout) + " UTC"
	default:
		text = fmt.Sprintf("fails from %s %s %s UTC", w.From.Format(layout), to, end.Format(layout))
	}
	for _, period := range periods {
		if period.every == every {
			text += ", " + period.words
		}
	}
	if resolution >= time.Minute {
		text += fmt.Sprintf(", to within %.0f minutes", resolution.Minutes())
	}
	return text
}
