package interleave

import (
	"cmp"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
)

// WindowLine is the line that opens the window in which a run's forced switch acts: the last
// thing that the held goroutine did. It is zero if no switch acts at a line.
func WindowLine(run *overlay.Interleaving) overlay.Line {
	if len(run.Departures) == 0 {
		return overlay.Line{}
	}
	tests := testGoroutines(run)
	rank := func(d overlay.Departure) int {
		if d.Late > 0 {
			return -1 // the pauses only matter once it is late
		}
		return pauseRank(d.From, tests[d.Goroutine])
	}
	held := slices.MinFunc(run.Departures, func(a, b overlay.Departure) int { return cmp.Compare(rank(a), rank(b)) })
	if held.Late > 0 || held.From.Kind != overlay.BeforeSync && held.From.Kind != overlay.BeforeFileCall {
		return held.From.At
	}
	// It is about to do something. The window opened with its previous operation, if that is close by.
	const near = 15
	i := slices.IndexFunc(run.Steps, func(step overlay.Step) bool {
		return step.Next().Turn == held.From.Turn && step.Goroutine == held.Goroutine
	})
	if i >= 0 && run.Steps[i].Kind != overlay.Starts && run.Steps[i].At.File == held.From.At.File {
		above := held.From.At.Number - run.Steps[i].At.Number
		if above > 0 && above <= near {
			return run.Steps[i].At
		}
	}
	return held.From.At
}

// Deadline is the line that set the time which a late goroutine misses in the failing run, or zero.
func Deadline(failing *overlay.Interleaving) overlay.Line {
	i := slices.IndexFunc(failing.Departures, func(d overlay.Departure) bool { return d.Late > 0 })
	if i < 0 {
		return overlay.Line{}
	}
	late := failing.Departures[i]
	var timers []overlay.Step
	var lastRead overlay.Step
	for _, step := range failing.Steps {
		switch {
		case step.At.File == "" || step.Next() == late.From.Next():
		case step.Kind == overlay.SetsTimer:
			timers = append(timers, step)
		case step.Kind == overlay.ReadsClock && step.Time <= late.From.Time:
			lastRead = step
		}
	}
	// The deadline is the longest timer that runs out before the test ends, of those that the late goroutine does not set afterwards.
	// With no such timer, two readings of the clock are compared.
	end := endOf(failing)
	timers = slices.DeleteFunc(timers, func(timer overlay.Step) bool {
		due := timer.Time + timer.Timer
		return due > end || due < late.From.Time || timer.Goroutine == late.Goroutine && timer.Time >= late.From.Time
	})
	if len(timers) == 0 {
		return lastRead.At
	}
	return slices.MaxFunc(timers, func(a, b overlay.Step) int { return cmp.Compare(a.Timer, b.Timer) }).At
}

// endOf is when the last test function took its last step.
func endOf(run *overlay.Interleaving) (end time.Duration) {
	tests := testGoroutines(run)
	for _, step := range run.Steps {
		if tests[step.Goroutine] || step.Kind == overlay.Crashes {
			end = step.Time
		}
	}
	return end
}

// UsesTime reports whether the tests' own code, or a dependency's, read the clock or set a timer.
func UsesTime(run *overlay.Interleaving) bool {
	return slices.ContainsFunc(run.Steps, func(step overlay.Step) bool {
		return step.Kind == overlay.ReadsClock || step.Kind == overlay.SetsTimer
	})
}

// LongestPause is the longest time for which a forced switch kept a goroutine from running, lateness aside.
func LongestPause(run *overlay.Interleaving) (longest time.Duration) {
	for _, pause := range run.Departures {
		next := slices.IndexFunc(run.Steps, func(step overlay.Step) bool { return step.Goroutine == pause.Goroutine && step.Turn == pause.Turn })
		if next > 0 && pause.Late == 0 {
			longest = max(longest, run.Steps[next-1].Time-pause.From.Time)
		}
	}
	return longest
}

// Pass counts the test's passes through the step's place, up to that step.
func Pass(run *overlay.Interleaving, through overlay.Step) (pass int) {
	for _, step := range run.Steps {
		if step.Test == through.Test && placeOf(step) == placeOf(through) {
			pass++
		}
		if step.Next() == through.Next() {
			break
		}
	}
	return max(1, pass)
}
