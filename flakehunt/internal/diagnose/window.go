package diagnose

import (
	"fmt"
	"slices"
	"time"
)

// window is the first and the last failing second. A zero end was not found.
type window struct{ from, to time.Time }

// strides grow unevenly, so that they do not all land in the repeats of one window.
var strides = []time.Duration{
	3 * time.Second, 17 * time.Second, 97 * time.Second, 11 * time.Minute, 47 * time.Minute, 197 * time.Minute,
	9*time.Hour + 13*time.Minute, 17 * time.Hour, 2*day + 5*time.Hour, 5 * day, 17 * day, 71 * day, 199 * day, 443 * day,
}

// edge finds the last failing second in one direction from the trial's clock.
// The test is known to pass at limit, if that is set.
func (l *lab) edge(t Trial, direction int, limit time.Time) (last time.Time, found bool) {
	failing, passing := t.Clock, limit
	for _, stride := range strides {
		if !limit.IsZero() {
			break
		}
		instant := t.Clock.Add(time.Duration(direction) * stride)
		if l.try(t.at(instant)) != recurs {
			passing = instant
			break
		}
		failing = instant
	}
	if passing.IsZero() {
		return time.Time{}, false
	}
	for passing.Sub(failing).Abs() > time.Second {
		if middle := failing.Add(passing.Sub(failing) / 2).Truncate(time.Second); l.try(t.at(middle)) == recurs {
			failing = middle
		} else {
			passing = middle
		}
	}
	if l.outOfTime() {
		return time.Time{}, false
	}
	return failing, true
}

// inside is a round instant well within the window.
func (w window) inside(known time.Time) time.Time {
	if w.from.IsZero() || w.to.IsZero() {
		return known
	}
	middle := w.from.Add((w.to.Sub(w.from) + time.Second) / 2).Truncate(time.Second)
	if w.to.Sub(w.from) > 10*time.Minute {
		return middle.Truncate(time.Minute)
	}
	return middle
}

// outside lists instants at which the test should pass, the furthest from the window first.
func (w window) outside() []time.Time {
	var instants []time.Time
	for _, gap := range []time.Duration{30 * time.Minute, 20 * time.Second, time.Second} {
		if !w.from.IsZero() {
			instants = append(instants, w.from.Add(-gap))
		}
		if !w.to.IsZero() {
			instants = append(instants, w.to.Add(gap))
		}
	}
	return instants
}

type recurrence struct {
	every  time.Duration
	words  string
	layout string
}

var recurrences = []recurrence{
	{time.Minute, "every minute", time.TimeOnly},
	{time.Hour, "every hour", time.TimeOnly},
	{2 * time.Hour, "every 2 hours", time.TimeOnly},
	{6 * time.Hour, "every 6 hours", time.TimeOnly},
	{12 * time.Hour, "every 12 hours", time.TimeOnly},
	{day, "every day", time.TimeOnly},
	{7 * day, "every week", "Monday " + time.TimeOnly},
}

// period finds how often the window comes round; the zero recurrence is never, or irregularly.
func (l *lab) period(t Trial, w window) recurrence {
	for _, r := range recurrences {
		if w.from.IsZero() || w.to.IsZero() || r.every <= w.to.Sub(w.from) {
			continue
		}
		if !slices.ContainsFunc([]time.Duration{1, 2, 3, 5, 11}, func(n time.Duration) bool { return l.try(t.at(t.Clock.Add(n*r.every))) != recurs }) {
			return r
		}
	}
	return recurrence{layout: time.DateTime}
}

func (w window) describe(r recurrence) string {
	switch {
	case w.to.IsZero():
		return "fails from " + w.from.Format(time.DateTime) + " UTC on"
	case w.from.IsZero():
		return "fails until " + w.to.Format(time.DateTime) + " UTC"
	}
	text := fmt.Sprintf("fails from %s to %s UTC", w.from.Format(r.layout), w.to.Format(r.layout))
	if r.words != "" {
		text += ", " + r.words
	}
	return text
}
