package interleave

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/vary"
)

const (
	tester vary.Goroutine = iota + 1
	worker
	other
)

func step(goroutine vary.Goroutine, turn int, kind overlay.StepKind, file string, line int) overlay.Step {
	return overlay.Step{Test: "TestA", Goroutine: goroutine, Turn: turn, Kind: kind, At: overlay.Line{File: file, Number: line}}
}

// script is a test whose steps are always the same, and whose seed departs from the default order by the given switches.
type script struct {
	steps  []overlay.Step
	seeded []vary.Switch
	fails  func(switches []vary.Switch) bool
	trials int
}

func (s *script) try(in vary.Interleaving) (bool, *overlay.Interleaving) {
	s.trials++
	switches := in.Switches
	if !in.Forced {
		switches = s.seeded
	}
	run := &overlay.Interleaving{Steps: s.steps, Ended: true}
	for _, forced := range switches {
		i := slices.IndexFunc(s.steps, func(step overlay.Step) bool { return step.Goroutine == forced.Goroutine && step.Turn+1 == forced.Turn })
		departure := overlay.Departure{Switch: forced}
		if i >= 0 {
			departure.From = s.steps[i]
		}
		run.Departures = append(run.Departures, departure)
	}
	return s.fails(switches), run
}

func pause(goroutine vary.Goroutine, turn int) vary.Switch {
	return vary.Switch{Goroutine: goroutine, Turn: turn}
}

func pauses(switches []vary.Switch, wanted vary.Switch) bool {
	return slices.ContainsFunc(switches, func(s vary.Switch) bool { return pause(s.Goroutine, s.Turn) == wanted })
}

func noise(n int) (switches []vary.Switch) {
	for i := range n {
		switches = append(switches, vary.Switch{Goroutine: other, Turn: i + 1, To: worker})
	}
	return switches
}

var handOver = []overlay.Step{
	step(tester, 0, overlay.Starts, "", 0),
	step(worker, 0, overlay.Starts, "/m/a_test.go", 9),
	step(tester, 1, overlay.BeforeSync, "/m/a_test.go", 10),
	step(worker, 1, overlay.BeforeSync, "/m/a.go", 30),
	step(worker, 2, overlay.BeforeSync, "/m/a.go", 31),
	step(worker, 3, overlay.Exits, "", 0),
	step(tester, 2, overlay.Exits, "", 0),
}

func TestShrinkKeepsTheTwoSwitchesThatMatter(t *testing.T) {
	first, second := pause(worker, 2), pause(tester, 2)
	s := &script{steps: handOver, fails: func(switches []vary.Switch) bool { return pauses(switches, first) && pauses(switches, second) }}
	s.seeded = slices.Concat(noise(300)[:100], []vary.Switch{{Goroutine: worker, Turn: 2, To: other}}, noise(300)[100:], []vary.Switch{second})
	shrunk, ok := Shrink(s.try, vary.Interleaving{Seed: 7})
	require.True(t, ok)
	require.Equal(t, vary.Interleaving{Seed: 7, Forced: true, Switches: []vary.Switch{first, second}}, shrunk)
	require.Less(t, s.trials, 80, "2 switches among 302 take about 2 × 2 log n trials")
}

func TestShrinkFindsOneSwitchWhenTheRecordedListIsTooLong(t *testing.T) {
	s := &script{steps: handOver, seeded: append(noise(vary.MostSwitches), pause(worker, 3))}
	s.fails = func(switches []vary.Switch) bool { return pauses(switches, pause(worker, 3)) }
	shrunk, ok := Shrink(s.try, vary.Interleaving{Seed: 7})
	require.True(t, ok)
	require.Equal(t, []vary.Switch{pause(worker, 3)}, shrunk.Switches)
}

func TestShrinkKeepsASeedThatNoListRepeats(t *testing.T) {
	seeded := vary.Interleaving{Seed: 7}
	shrunk, ok := Shrink(func(in vary.Interleaving) (bool, *overlay.Interleaving) { return !in.Forced, &overlay.Interleaving{} }, seeded)
	require.False(t, ok)
	require.Equal(t, seeded, shrunk)
}

func TestTheWindowIsInTheCodeUnderTestAndNotAtTheTestsReceive(t *testing.T) {
	s := &script{steps: handOver, seeded: []vary.Switch{pause(tester, 2)}}
	s.fails = func(switches []vary.Switch) bool {
		return pauses(switches, pause(tester, 2)) || pauses(switches, pause(worker, 3))
	}
	shrunk, _ := Shrink(s.try, vary.Interleaving{Seed: 7})
	_, run := s.try(shrunk)
	require.Equal(t, overlay.Line{File: "/m/a.go", Number: 30}, WindowLine(run), "the worker is paused between lines 30 and 31")
}

func TestAPauseIsPreferredToLateness(t *testing.T) {
	s := &script{steps: handOver, seeded: []vary.Switch{{Goroutine: worker, Turn: 1, Late: time.Millisecond}}}
	s.fails = func(switches []vary.Switch) bool {
		return lateBy(switches, pause(worker, 1)) > 0 || pauses(switches, pause(tester, 2))
	}
	shrunk, _ := Shrink(s.try, vary.Interleaving{Seed: 7})
	require.Equal(t, []vary.Switch{pause(tester, 2)}, shrunk.Switches)
}

func lateBy(switches []vary.Switch, turn vary.Switch) time.Duration {
	for _, s := range switches {
		if pause(s.Goroutine, s.Turn) == turn {
			return s.Late
		}
	}
	return 0
}

func TestMarginsAreTheTightestOfEachTimedTest(t *testing.T) {
	timer := step(tester, 1, overlay.SetsTimer, "/m/a_test.go", 10)
	timer.Timer = 100 * time.Millisecond
	end := step(tester, 2, overlay.Exits, "", 0)
	end.Time = time.Second
	untimed := step(other, 1, overlay.BeforeSync, "/m/b_test.go", 5)
	untimed.Test = "TestUntimed"
	s := &script{steps: slices.Concat(handOver[:2], []overlay.Step{timer, untimed}, handOver[3:6], []overlay.Step{end})}
	s.fails = func(switches []vary.Switch) bool {
		require.Zero(t, lateBy(switches, pause(other, 2)), "a test that never uses time has no margin to look for")
		return lateBy(switches, pause(worker, 1)) >= 85*time.Millisecond || lateBy(switches, pause(worker, 3)) >= 40*time.Millisecond
	}
	run := func(in vary.Interleaving, _ []string) (Outcome, bool) {
		failed, steps := s.try(in)
		outcome := Outcome{Passed: map[string]bool{"TestA": !failed, "TestUntimed": true}, Steps: steps}
		if failed {
			outcome.Failed = map[string]string{"TestA": "too late"}
		}
		return outcome, true
	}
	margins, complete := Margins(run)
	require.True(t, complete)
	require.Len(t, margins, 1)
	require.InEpsilon(t, 40*time.Millisecond, margins[0].Least(), 0.04)
	require.GreaterOrEqual(t, margins[0].Least(), 40*time.Millisecond, "the replay must fail")
	require.Equal(t, 31, margins[0].From.At.Number)
	require.Equal(t, timer.At, margins[0].Deadline)

	margins, complete = Margins(func(vary.Interleaving, []string) (Outcome, bool) { return Outcome{}, false })
	require.Empty(t, margins)
	require.False(t, complete)
}

func TestAWakeUpIsMadeLateAmongManyLikelierSteps(t *testing.T) {
	waits := step(tester, 1, overlay.Blocks, "/m/a_test.go", 10)
	steps := []overlay.Step{step(tester, 0, overlay.Starts, "", 0)}
	for n := range marginTurns + marginWakeUps {
		steps = append(steps, step(worker, n, overlay.ReadsClock, "/m/a.go", n+1), step(other, n, overlay.Blocks, "/m/b.go", n+1))
	}
	baseline := Outcome{Passed: map[string]bool{"TestA": true}, Steps: &overlay.Interleaving{Steps: append(steps, waits)}}
	candidates := marginCandidates(baseline)["TestA"]
	require.Len(t, candidates, marginTurns+marginWakeUps)
	require.Equal(t, waits, candidates[marginTurns], "the test's own wait comes right after the clock reads")
}

func TestATimerThatRunsOutIsTheDeadlineRatherThanAnEarlierClockRead(t *testing.T) {
	read, late := step(worker, 1, overlay.ReadsClock, "/m/a.go", 30), step(worker, 2, overlay.ReadsClock, "/m/a.go", 35)
	sleep, end := step(tester, 1, overlay.SetsTimer, "/m/a_test.go", 10), step(tester, 2, overlay.Exits, "", 0)
	sleep.Timer, end.Time = 2*time.Millisecond, 3*time.Millisecond
	turn := late.Next()
	turn.Late = 3 * time.Millisecond
	run := &overlay.Interleaving{Steps: []overlay.Step{handOver[0], sleep, read, late, end}, Departures: []overlay.Departure{{Switch: turn, From: late}}}
	require.Equal(t, sleep.At, Deadline(run))
	run.Steps[1].Timer = time.Hour
	require.Equal(t, read.At, Deadline(run))
}

type numbered struct{}

func (numbered) Place(line overlay.Line) string {
	return fmt.Sprintf("%s:%d", line.File[len("/m/"):], line.Number)
}
func (numbered) Code(line overlay.Line) string { return fmt.Sprintf("code%d()", line.Number) }

func TestAStoryTellsEachStretch(t *testing.T) {
	waits := step(tester, 1, overlay.Blocks, "/m/a_test.go", 12)
	waits.Reason = "sync.WaitGroup.Wait"
	paused := step(worker, 2, overlay.BeforeSync, "/m/bank.go", 33)
	run := &overlay.Interleaving{
		Steps: []overlay.Step{
			step(tester, 0, overlay.Starts, "", 0), step(worker, 0, overlay.Starts, "/m/a_test.go", 9), step(other, 0, overlay.Starts, "/m/a_test.go", 10), waits,
			step(worker, 1, overlay.BeforeSync, "/m/bank.go", 31), paused,
			step(other, 1, overlay.BeforeSync, "/m/bank.go", 31), step(other, 2, overlay.BeforeSync, "/m/bank.go", 33), step(other, 3, overlay.Exits, "", 0),
			step(worker, 3, overlay.Exits, "", 0), step(tester, 2, overlay.Exits, "", 0),
		},
		Departures: []overlay.Departure{{Switch: paused.Next(), From: paused}},
	}
	require.Equal(t, []string{
		"A is TestA; B starts at a_test.go:9; C starts at a_test.go:10",
		"A runs until it blocks at a_test.go:12 (sync.WaitGroup.Wait)",
		"B runs from bank.go:31 and is paused before bank.go:33:  code33()",
		"C runs from bank.go:31 through bank.go:33 and ends",
		"B runs from bank.go:33 to its end",
		"A runs from a_test.go:12 to its end",
	}, Tell(run, numbered{}, false).Sentences())
}

func TestALongStoryKeepsWhatIsNearItsSwitch(t *testing.T) {
	run := &overlay.Interleaving{}
	for turn := range 200 {
		run.Steps = append(run.Steps, step(tester, turn+1, overlay.Blocks, "/m/a.go", 1), step(worker, turn+1, overlay.Blocks, "/m/a.go", 2))
	}
	run.Departures = []overlay.Departure{{Switch: run.Steps[100].Next(), From: run.Steps[100]}}
	story := Tell(run, numbered{}, false)
	require.LessOrEqual(t, len(story.Stretches), mostStretches)
	told, forced := 0, 0
	for _, stretch := range story.Stretches {
		told += stretch.Skipped + 1
		if stretch.Forced {
			forced = told
		}
	}
	require.Equal(t, 400, told, "each stretch is told or counted")
	require.Equal(t, 101, forced)
}

func TestDivergenceNamesTheStepAndTheReason(t *testing.T) {
	a := &overlay.Interleaving{Ended: true, Hash: 1, Steps: handOver}
	require.Empty(t, Divergence(a, a))
	b := &overlay.Interleaving{Ended: true, Hash: 2, Steps: slices.Delete(slices.Clone(handOver), 2, 3), Unseeded: overlay.BlockedInSystemCall}
	require.Equal(t, "step 3 ends at a_test.go:10 in one run and at a.go:30 in another; a goroutine blocks in a system call", Divergence(a, b))
}
