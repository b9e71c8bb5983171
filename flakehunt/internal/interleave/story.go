package interleave

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Source gives lines as a report shows them.
type Source interface {
	// Place is "file:line".
	Place(overlay.Line) string
	// Code is the line's text.
	Code(overlay.Line) string
}

// Limits on a story.
const (
	mostStretches = 12
	mostWaits     = 6
)

// A stretch is the steps that one goroutine takes in a row.
type stretch struct {
	goroutine vary.Goroutine
	from, to  overlay.Line
	last      overlay.Step
	forced    bool
	late      time.Duration
}

type teller struct {
	source Source
	run    *overlay.Interleaving
	names  map[vary.Goroutine]string
	story  report.Story
}

// Tell makes the story of a run. With stuck, it ends with the goroutines that are blocked forever.
func Tell(run *overlay.Interleaving, source Source, stuck bool) report.Story {
	t := &teller{source: source, run: run, names: map[vary.Goroutine]string{}}
	t.story.Switches = len(run.Departures)
	stretches := stretchesOf(run)
	previous := -1
	for _, i := range worthTelling(stretches) {
		t.tell(stretches[i], i-previous-1)
		previous = i
	}
	if stuck {
		t.tellWaits()
	}
	return t.story
}

// stretchesOf leaves out what happens wholly inside the standard library, unless a switch acts there.
func stretchesOf(run *overlay.Interleaving) []stretch {
	departures := map[vary.Switch]overlay.Departure{}
	for _, departure := range run.Departures {
		key := departure.From.Next()
		departure.Late = max(departure.Late, departures[key].Late)
		departures[key] = departure
	}
	var stretches, heldAtStart []stretch // those wait for the end of the stretch that starts them
	resumesAt, hasRun := map[vary.Goroutine]overlay.Line{}, map[vary.Goroutine]bool{}
	for _, step := range run.Steps {
		departure, forced := departures[step.Next()]
		ends := step.Kind >= overlay.Exits && hasRun[step.Goroutine]
		if step.Kind == overlay.Starts {
			hasRun[step.Goroutine] = step.At.File != ""
		}
		if step.Test == "" || !forced && !ends && (step.Kind == overlay.Starts || step.At.File == "") {
			continue
		}
		hasRun[step.Goroutine] = true
		if step.Kind == overlay.Starts {
			heldAtStart = append(heldAtStart, stretch{goroutine: step.Goroutine, to: step.At, last: step, forced: true, late: departure.Late})
			continue
		}
		last := len(stretches) - 1
		if last < 0 || stretches[last].goroutine != step.Goroutine || stretches[last].forced || len(heldAtStart) > 0 && stretches[last].last.Kind == overlay.Blocks {
			stretches = append(append(stretches, heldAtStart...), stretch{goroutine: step.Goroutine, from: resumesAt[step.Goroutine]})
			heldAtStart = nil
		}
		current := &stretches[len(stretches)-1]
		current.last, current.forced, current.late = step, forced, departure.Late
		if step.Kind < overlay.Exits {
			current.from, current.to = cmp.Or(current.from, step.At), step.At
		}
		resumesAt[step.Goroutine] = step.At
	}
	return append(stretches, heldAtStart...)
}

// worthTelling picks the forced stretches, then where their goroutines go on, then what is nearest to those or to the end.
func worthTelling(stretches []stretch) []int {
	distance := make([]int, len(stretches))
	for i := range stretches {
		distance[i] = len(stretches) - i + 1
	}
	near := func(center, offset int) {
		for i := max(0, center-2); i < min(len(stretches), center+3); i++ {
			distance[i] = min(distance[i], offset+2*max(i-center, center-i))
		}
	}
	paused := map[vary.Goroutine]bool{}
	for i, s := range stretches {
		if paused[s.goroutine] {
			near(i, 1)
		}
		paused[s.goroutine] = s.forced
		if s.forced {
			near(i, 0)
		}
	}
	picked := make([]int, len(stretches))
	for i := range picked {
		picked[i] = i
	}
	slices.SortStableFunc(picked, func(a, b int) int { return cmp.Compare(distance[a], distance[b]) })
	if len(picked) > mostStretches {
		const farthest = 4
		picked = slices.DeleteFunc(picked[:mostStretches], func(i int) bool { return distance[i] > farthest })
	}
	slices.Sort(picked)
	return picked
}

var endings = map[overlay.StepKind]report.Ending{
	overlay.Starts: report.StopsAtStart, overlay.AfterSync: report.StopsAfter, overlay.AfterFileCall: report.StopsAfter,
	overlay.GivesWay: report.StopsAfter, overlay.Blocks: report.Blocks, overlay.Exits: report.Exits, overlay.Crashes: report.Crashes,
}

func (t *teller) tell(s stretch, skipped int) {
	told := report.Stretch{
		Goroutine: t.name(s.goroutine), Skipped: skipped, From: t.place(s.from), To: t.place(s.to),
		Ending: cmp.Or(endings[s.last.Kind], report.StopsBefore), Reason: s.last.Reason, Forced: s.forced,
		LateMicros: (s.late + time.Microsecond - 1).Microseconds(),
	}
	if s.forced && s.to.File != "" {
		told.Code = t.source.Code(s.to)
	}
	t.story.Stretches = append(t.story.Stretches, told)
}

// tellWaits puts those that wait for locks first: the others mostly wait for them.
func (t *teller) tellWaits() {
	waits := slices.DeleteFunc(slices.Clone(t.run.Waits), func(wait overlay.Wait) bool { return wait.Test == "" })
	slices.SortStableFunc(waits, func(a, b overlay.Wait) int { return cmp.Compare(min(len(b.Holders), 1), min(len(a.Holders), 1)) })
	told := map[overlay.Line]int{}
	for _, wait := range waits {
		told[wait.At]++
		if told[wait.At] > 2 || len(t.story.Waits) == mostWaits {
			continue
		}
		w := report.Wait{Goroutine: t.name(wait.Goroutine), At: t.place(wait.At), Reason: wait.Reason}
		for _, holder := range wait.Holders[:min(len(wait.Holders), mostWaits)] {
			w.Holders = append(w.Holders, report.Holder{Goroutine: t.name(holder.Goroutine), At: t.place(holder.At)})
		}
		t.story.Waits = append(t.story.Waits, w)
	}
}

func (t *teller) place(line overlay.Line) string {
	if line.File == "" {
		return ""
	}
	return t.source.Place(line)
}

// name gives letters in the order of appearance.
func (t *teller) name(goroutine vary.Goroutine) string {
	if name, ok := t.names[goroutine]; ok {
		return name
	}
	const letters = 26
	n := len(t.names)
	g := report.Goroutine{Name: string(rune('A' + n%letters))}
	if n >= letters {
		g.Name += fmt.Sprint(n / letters)
	}
	first := slices.IndexFunc(t.run.Steps, func(step overlay.Step) bool { return step.Goroutine == goroutine })
	switch {
	case first < 0:
	case testGoroutines(t.run)[goroutine]:
		g.Test = t.run.Steps[first].Test
	case t.run.Steps[first].Kind == overlay.Starts:
		g.Started = t.place(t.run.Steps[first].At)
	}
	t.names[goroutine], t.story.Goroutines = g.Name, append(t.story.Goroutines, g)
	return g.Name
}

// Divergence names the first step at which two runs differ, and the likely reason. It is empty if they took the same steps.
func Divergence(a, b *overlay.Interleaving) string {
	if a.Ended && b.Ended && a.Hash == b.Hash {
		return ""
	}
	where := "the runs differ after the steps that were recorded"
	stepsA, stepsB := testSteps(a), testSteps(b)
	for i := range min(len(stepsA), len(stepsB)) {
		x, y := stepsA[i], stepsB[i]
		if x.Goroutine != y.Goroutine || placeOf(x) != placeOf(y) {
			where = fmt.Sprintf("step %d ends %s in one run and %s in another", i+1, shortPlace(x), shortPlace(y))
			if shortPlace(x) == shortPlace(y) {
				where = fmt.Sprintf("step %d, %s, is not the same in two runs", i+1, shortPlace(x))
			}
			break
		}
	}
	switch unseeded := a.Unseeded | b.Unseeded; {
	case !a.Ended || !b.Ended:
		return "a run had to be stopped, so its steps were not compared"
	case unseeded.Has(overlay.WaitedForOutside):
		return where + "; the test waits for a child process, a signal or another process's socket"
	case unseeded.Has(overlay.BlockedInSystemCall):
		return where + "; a goroutine blocks in a system call"
	case unseeded.Has(overlay.ComputedForLong):
		return where + "; a goroutine computes for long enough to move the clock"
	}
	return where + "; the test may depend on the wall clock, on addresses, on finalizers or on crypto/rand"
}

func testSteps(run *overlay.Interleaving) []overlay.Step {
	return slices.DeleteFunc(slices.Clone(run.Steps), func(step overlay.Step) bool { return step.Test == "" })
}

func shortPlace(step overlay.Step) string {
	if step.At.File == "" {
		return "in the standard library"
	}
	return fmt.Sprintf("at %s:%d", path.Base(step.At.File), step.At.Number)
}
