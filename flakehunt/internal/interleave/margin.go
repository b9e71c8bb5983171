package interleave

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// WidestMargin is the most lateness that the search for margins tries.
const WidestMargin = 500 * time.Millisecond

// Limits on the search: the steps of each test that it looks at, the likeliest turns among them that it
// makes late, and the other turns that follow a wait.
const (
	marginSteps   = 400
	marginTurns   = 40
	marginWakeUps = 20
)

// Outcome is what one run says about its tests.
type Outcome struct {
	Passed map[string]bool
	// Failed has each failed test's message.
	Failed map[string]string
	Steps  *overlay.Interleaving
}

// A Run runs some tests, or with nil all of them. It returns false once it is out of time.
type Run func(in vary.Interleaving, tests []string) (Outcome, bool)

// Margin is the least lateness of one turn that fails a test.
type Margin struct {
	Test, Says string
	// Replay has that one late turn, which comes after the step From.
	Replay   vary.Interleaving
	From     overlay.Step
	Deadline overlay.Line
}

// Least is the lateness.
func (m Margin) Least() time.Duration { return m.Replay.Lateness() }

// Margins makes one turn of every test late in each run, in the default order. It lists the
// margins tightest first, and says whether it had the time to try all the turns that it wanted to.
func Margins(run Run) (margins []Margin, complete bool) {
	base := vary.Interleaving{Seed: 1, Leaks: vary.NoLeaks}
	described := base.Following()
	described.Describe = marginSteps
	baseline, ok := run(described, nil)
	if !ok {
		return nil, false
	}
	candidates, tightest := marginCandidates(baseline), map[string]Margin{}
	for round := 0; ok; round++ {
		late, tests := map[string]vary.Switch{}, []string{}
		for _, test := range slices.Sorted(maps.Keys(candidates)) {
			if round < len(candidates[test]) && len(late) < vary.MostSwitches {
				late[test] = lateTurn(candidates[test][round], tightest[test])
				tests = append(tests, vary.TopLevel(test))
			}
		}
		if len(late) == 0 {
			break
		}
		var outcome Outcome
		outcome, ok = run(base.Following(slices.Collect(maps.Values(late))...), slices.Compact(tests))
		for _, test := range slices.Sorted(maps.Keys(outcome.Failed)) {
			turn, wasLate := late[test]
			if wasLate && ok {
				ok = measureMargin(run, base, test, turn, tightest)
			}
		}
	}
	return slices.SortedFunc(maps.Values(tightest), func(a, b Margin) int {
		return cmp.Or(cmp.Compare(a.Least(), b.Least()), cmp.Compare(a.Test, b.Test))
	}), ok
}

// lateTurn is only late enough to beat the tightest margin so far.
func lateTurn(step overlay.Step, tightest Margin) vary.Switch {
	turn := step.Next()
	turn.Late = WidestMargin
	if tightest.Test != "" {
		turn.Late = max(tightest.Least()*4/5, time.Microsecond)
	}
	return turn
}

// marginCandidates lists, for each passing test that uses time, the steps after which to be late.
func marginCandidates(baseline Outcome) map[string][]overlay.Step {
	byTest, timed := map[string][]overlay.Step{}, map[string]bool{}
	for _, step := range baseline.Steps.Steps {
		if baseline.Passed[step.Test] && step.At.File != "" {
			byTest[step.Test] = append(byTest[step.Test], step)
		}
		if step.Kind == overlay.ReadsClock || step.Kind == overlay.SetsTimer {
			timed[vary.TopLevel(step.Test)] = true
		}
	}
	maps.DeleteFunc(byTest, func(test string, _ []overlay.Step) bool { return !timed[vary.TopLevel(test)] })
	testers := testGoroutines(baseline.Steps)
	for test, steps := range byTest {
		steps = lateFirst(steps)
		likeliest := min(len(steps), marginTurns)
		byTest[test] = slices.Concat(steps[:likeliest], wakeUps(steps[likeliest:], testers))
	}
	return byTest
}

// wakeUps picks the waits, first those of a test's own goroutine. Lateness there holds back all that the
// goroutine does next, while the others go on, so it stands for the many steps that are not tried.
func wakeUps(steps []overlay.Step, testers map[vary.Goroutine]bool) []overlay.Step {
	var own, others []overlay.Step
	for _, step := range steps {
		switch {
		case step.Kind != overlay.Blocks:
		case testers[step.Goroutine]:
			own = append(own, step)
		default:
			others = append(others, step)
		}
	}
	return append(own, others...)[:min(len(own)+len(others), marginWakeUps)]
}

// lateFirst orders the steps by how much lateness after them is likely to say.
func lateFirst(steps []overlay.Step) []overlay.Step {
	steps = firstAndLastPasses(steps)
	slices.SortStableFunc(steps, func(a, b overlay.Step) int { return cmp.Compare(lateRank(a), lateRank(b)) })
	return steps
}

// measureMargin bisects with the test by itself, since in the round another test's lateness may have failed it.
func measureMargin(run Run, base vary.Interleaving, test string, turn vary.Switch, tightest map[string]Margin) (inTime bool) {
	base.Describe, inTime = DescribedSteps, true
	var found Margin
	fails := func(by time.Duration) bool {
		turn.Late = by
		outcome, ok := run(base.Following(turn), []string{test})
		says, failed := outcome.Failed[test]
		inTime = inTime && ok
		if !failed || len(outcome.Steps.Departures) == 0 {
			return false
		}
		found = Margin{Test: test, Says: says, Replay: base.Following(turn), From: outcome.Steps.Departures[0].From, Deadline: Deadline(outcome.Steps)}
		return true
	}
	if !fails(turn.Late) {
		return inTime
	}
	// A test that fails by itself anyway has no margin.
	alone, ok := run(base.Following(), []string{test})
	if !alone.Passed[test] {
		return ok
	}
	leastLateness(turn.Late, fails)
	if inTime {
		found.Replay.Describe = 0
		tightest[test] = found
	}
	return inTime
}

// FindLateTurn looks for one turn whose lateness does what the trial wants, in the default order.
func FindLateTurn(try Trial, in vary.Interleaving, by time.Duration) (vary.Interleaving, bool) {
	_, unforced := try(in.Following())
	steps := lateFirst(unforced.Steps)
	for _, step := range steps[:min(len(steps), singleTrials)] {
		turn := step.Next()
		turn.Late = by
		if happened, _ := try(in.Following(turn)); happened {
			return in.Following(turn), true
		}
	}
	return in, false
}
