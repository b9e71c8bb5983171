// Package interleave searches and explains schedules: it shrinks a failing one to its fewest
// forced switches, tells it as a story, and measures how much lateness a test can bear.
package interleave

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// DescribedSteps is how many of a test's steps a Trial has the hooks report.
const DescribedSteps = 5000

// A Trial runs the test once with its steps described, and says whether the wanted thing happened.
// Once it is out of time, it says no.
type Trial func(vary.Interleaving) (happened bool, run *overlay.Interleaving)

// Limits on the trials of each stage.
const (
	removalTrials    = 150
	singleTrials     = 120
	pauseTrials      = 40
	preferenceTrials = 25
)

type shrinker struct {
	try  Trial
	base vary.Interleaving
	// best is the shortest schedule that works so far, and run is what it did.
	best []vary.Switch
	run  *overlay.Interleaving
}

// Shrink returns the fewest forced switches that it finds to do what the given interleaving does.
// If no list of switches does that, it returns its argument and false.
func Shrink(try Trial, in vary.Interleaving) (vary.Interleaving, bool) {
	s := &shrinker{try: try, base: in}
	happened, unforced := try(in.Following())
	if happened {
		return in.Following(), true
	}
	happened, original := try(in)
	if !happened {
		return in, false
	}
	recorded := original.Switches()
	if len(recorded) <= vary.MostSwitches && s.adopt(recorded) {
		s.splitByLateness()
		s.removeSwitches()
	}
	if len(s.best) != 1 {
		s.trySingles(singleSwitches(unforced, original, s.run), singleTrials)
	}
	if s.run == nil {
		return in, false
	}
	s.simplifyEach()
	// A failure that needs no lateness at all is the more likely one, and must not be taken for a slow machine's.
	if slices.ContainsFunc(s.best, isLate) {
		s.trySingles(slices.DeleteFunc(singleSwitches(unforced, s.run), isLate), pauseTrials)
	}
	s.preferBetterPlace(unforced)
	s.shortenLateness()
	return in.Following(s.best...), true
}

// adopt makes the switches the best so far, if they work.
func (s *shrinker) adopt(switches []vary.Switch) bool {
	happened, run := s.try(s.base.Following(switches...))
	if happened {
		s.best, s.run = switches, run
	}
	return happened
}

func isLate(sw vary.Switch) bool { return sw.Late > 0 }

// splitByLateness tries the two large cuts that often work: only the lateness, and none of it.
func (s *shrinker) splitByLateness() {
	pauses := slices.DeleteFunc(slices.Clone(s.best), isLate)
	if len(pauses) == len(s.best) || len(pauses) == 0 || s.adopt(pauses) {
		return
	}
	s.adopt(slices.DeleteFunc(slices.Clone(s.best), func(sw vary.Switch) bool { return !isLate(sw) }))
}

// removeSwitches removes ever smaller stretches, the latest first, until none can go.
func (s *shrinker) removeSwitches() {
	trials := 0
	for size := max(1, len(s.best)/2); len(s.best) > 1 && trials < removalTrials; {
		before := len(s.best)
		for end := len(s.best); end > 0 && len(s.best) > 1 && trials < removalTrials; end -= size {
			trials++
			s.adopt(slices.Delete(slices.Clone(s.best), max(0, end-size), end))
		}
		if size == 1 && len(s.best) == before {
			return
		}
		size = max(1, min(size, len(s.best))/2)
	}
}

func (s *shrinker) trySingles(candidates []vary.Switch, most int) {
	for _, candidate := range candidates[:min(most, len(candidates))] {
		if s.adopt([]vary.Switch{candidate}) {
			return
		}
	}
}

// singleSwitches lists the ways to depart once from the default order. Those at lines where the
// other runs departed from it come first, and the later runs count for more.
func singleSwitches(unforced *overlay.Interleaving, runs ...*overlay.Interleaving) []vary.Switch {
	weight, lateAt := map[place]int{}, map[place]time.Duration{}
	for i, run := range runs {
		if run == nil {
			continue
		}
		for _, departure := range run.Departures {
			at := placeOf(departure.From)
			weight[at], lateAt[at] = i+1, max(lateAt[at], departure.Late)
		}
	}
	steps := firstAndLastPasses(unforced.Steps)
	slices.SortStableFunc(steps, func(a, b overlay.Step) int { return cmp.Compare(weight[placeOf(b)], weight[placeOf(a)]) })
	var switches []vary.Switch
	for _, step := range steps {
		next := step.Next()
		switches = append(switches, next)
		next.Late = lateAt[placeOf(step)]
		if next.Late > 0 {
			switches = append(switches, next)
		}
	}
	return switches
}

// EachStartingFirst lists, for each of the last few goroutines that a run starts, the switches that let it
// start before the others. Go itself tends to run the newest goroutine first, and the default order never does.
func EachStartingFirst(unforced *overlay.Interleaving) (schedules [][]vary.Switch) {
	const few = 8
	var starts []vary.Switch
	for _, step := range unforced.Steps {
		if step.Kind == overlay.Starts && step.At.File != "" && len(starts) < vary.MostSwitches {
			starts = append(starts, step.Next())
		}
	}
	for i := len(starts) - 1; i > 0 && len(schedules) < few; i-- {
		schedules = append(schedules, starts[:i])
	}
	return schedules
}

// A place is a point in the source at which a turn can end.
type place struct {
	at   overlay.Line
	kind overlay.StepKind
}

func placeOf(step overlay.Step) place { return place{step.At, step.Kind} }

// firstAndLastPasses keeps, of the steps that a turn follows, the first two and the last at each place.
func firstAndLastPasses(steps []overlay.Step) []overlay.Step {
	const first = 2
	last, passes := map[place]int{}, map[place]int{}
	for i, step := range steps {
		last[placeOf(step)] = i
	}
	var kept []overlay.Step
	for i, step := range steps {
		at := placeOf(step)
		passes[at]++
		inLibrary := step.At.File == "" && step.Kind != overlay.BeforeFileCall && step.Kind != overlay.AfterFileCall
		if step.Test != "" && step.Kind < overlay.Exits && !inLibrary && (passes[at] <= first || last[at] == i) {
			kept = append(kept, step)
		}
	}
	return kept
}

// simplifyEach turns each of a few switches into a plain pause, where that does as well.
func (s *shrinker) simplifyEach() {
	const few = 8
	for i := 0; i < len(s.best) && len(s.best) <= few; i++ {
		plain := vary.Switch{Goroutine: s.best[i].Goroutine, Turn: s.best[i].Turn}
		if s.best[i] != plain {
			s.adopt(slices.Replace(slices.Clone(s.best), i, i+1, plain))
		}
	}
}

// preferBetterPlace moves a lone switch to where it says more. Many places can open one window.
func (s *shrinker) preferBetterPlace(unforced *overlay.Interleaving) {
	if len(s.best) != 1 || len(s.run.Departures) != 1 {
		return
	}
	current := s.run.Departures[0]
	tests := testGoroutines(unforced)
	rank := func(step overlay.Step) int { return pauseRank(step, tests[step.Goroutine]) }
	if current.Late > 0 {
		rank = lateRank
	}
	better := slices.DeleteFunc(firstAndLastPasses(unforced.Steps), func(step overlay.Step) bool {
		// The later a goroutine can be held and still fail the test, the narrower the window that this shows.
		const near = 12
		later := step.Goroutine == current.Goroutine && step.Turn > current.From.Turn && step.Turn <= current.From.Turn+near &&
			(current.Late == 0 && current.From.Kind != overlay.Starts || rank(step) == ordinaryLateRank)
		return rank(step) > rank(current.From) || rank(step) == rank(current.From) && !later
	})
	slices.Reverse(better)
	slices.SortStableFunc(better, func(a, b overlay.Step) int { return cmp.Compare(rank(a), rank(b)) })
	candidates := make([]vary.Switch, len(better))
	for i, step := range better {
		candidates[i] = step.Next()
		candidates[i].Late = current.Late
	}
	s.trySingles(candidates, preferenceTrials)
}

// lateRank is lower for a step whose lateness is more likely the thing to fix: a missed deadline, then a start, then a timer.
func lateRank(step overlay.Step) int {
	switch {
	case step.At.File == "":
		return ordinaryLateRank + 1
	case step.Kind == overlay.ReadsClock:
		return 0
	case step.Kind == overlay.Starts:
		return 1
	case step.Reason == "sleep" || step.Kind == overlay.SetsTimer:
		return 2
	}
	return ordinaryLateRank
}

const ordinaryLateRank = 3

// pauseRank is lower for a step at which a pause more likely shows the line to fix: in the code under test, then in a goroutine that the test started.
func pauseRank(step overlay.Step, isTest bool) int {
	switch {
	case step.At.File == "":
		return 3
	case !strings.HasSuffix(step.At.File, "_test.go") && !isDependency(step.At):
		return 0
	case !isTest:
		return 1
	}
	return 2
}

func isDependency(line overlay.Line) bool {
	return strings.Contains(line.File, "@v") || strings.Contains(line.File, "/vendor/")
}

// testGoroutines gives the goroutines that run test functions. Each takes the first step of its test.
func testGoroutines(run *overlay.Interleaving) map[vary.Goroutine]bool {
	tests, seen := map[vary.Goroutine]bool{}, map[string]bool{}
	for _, step := range run.Steps {
		if step.Test != "" && !seen[step.Test] {
			tests[step.Goroutine], seen[step.Test] = true, true
		}
	}
	return tests
}

// shortenLateness finds the margin of a lone late turn.
func (s *shrinker) shortenLateness() {
	if len(s.best) != 1 || s.best[0].Late == 0 {
		return
	}
	late := s.best[0]
	leastLateness(late.Late, func(by time.Duration) bool {
		late.Late = by
		return s.adopt([]vary.Switch{late})
	})
}

// leastLateness bisects below a lateness that works, to within 3% or 10 µs. The last try that succeeds has the least.
func leastLateness(works time.Duration, try func(time.Duration) bool) {
	const finest = 10 * time.Microsecond
	for fails := time.Duration(0); works-fails > max(finest, works/32); {
		middle := ((fails + works) / 2).Round(time.Microsecond)
		if try(middle) {
			works = middle
		} else {
			fails = middle
		}
	}
}
