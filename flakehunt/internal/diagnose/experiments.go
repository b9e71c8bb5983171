package diagnose

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// An answer is what one run says about the suspect.
type answer int

const (
	neither answer = iota // another failure, a skip, or no time left
	recurs
	passes
)

// slowRun is the cost from which an answer is used again instead of being asked for again.
const slowRun = time.Second

// experiments runs one case's trials, and keeps their answers.
type experiments struct {
	Case
	ctx       context.Context
	abilities runner.Abilities
	sample    runner.Failure

	began    time.Time
	phaseEnd float64 // the share of TimeLimit after which trials are refused
	cutShort bool
	spent    time.Duration // in the test's own processes; waiting for a core does not count
	total    int           // runs made

	records map[string]*record // by job
	last    *runner.Result
	stacks  [][]failure.Frame
	// simplified is what is left of an interleaved sample whose order turned out to play no part.
	simplified []Trial
	// seedsUsed keeps fresh seeds fresh across searches.
	seedsUsed int
	// sweptAllSites is set once every site has been delayed in turn.
	sweptAllSites bool
	// delaysMissed is set once delays that usually fail the test have not.
	delaysMissed bool
}

// A record is what the runs of one job answered.
type record struct {
	job     runner.Job
	answers [passes + 1]int
	order   []string     // the top-level tests, as the last run started them
	drawn   vary.Sources // for a traced job, once drawnSources has asked
}

func (r *record) runs() int { return r.answers[neither] + r.answers[recurs] + r.answers[passes] }

func newExperiments(ctx context.Context, c Case) *experiments {
	c.Plan.Seed += " diagnosis" // the hunt's own seeds have been tried
	if c.Clock == nil {
		c.Clock = realClock{}
	}
	return &experiments{
		Case: c, ctx: ctx, abilities: c.Runner.Abilities(), sample: c.Suspect.Samples[0].Failure,
		began: c.Clock.Now(), phaseEnd: explainUntil, records: map[string]*record{}, stacks: slices.Clone(c.Suspect.Stacks),
	}
}

// repeats is how many equal answers in a row are believed.
func (e *experiments) repeats() int {
	switch cost := e.cost(); {
	case !e.abilities.SelectsTests:
		// No seed controls this runner's chance. A test that fails half the time then gives this many
		// failures and as many passing controls once in four thousand tries.
		return 6
	case cost < 100*time.Millisecond:
		return 5
	case cost < 2*time.Second:
		return 3
	}
	return 2
}

func (e *experiments) recordOf(job runner.Job) *record {
	if !e.abilities.SelectsTests {
		job.Tests = nil
	}
	key := job.Key()
	if e.records[key] == nil {
		e.records[key] = &record{job: job}
	}
	return e.records[key]
}

// run does a job, unless the present phase has ended.
func (e *experiments) run(job runner.Job) answer {
	e.last = &runner.Result{}
	if e.outOfTime() {
		return neither
	}
	result, err := e.runWithinLimit(job)
	if err != nil {
		e.outOfTime()
		e.spent += time.Second // so that a search of jobs that cannot run comes to an end
		return neither
	}
	e.last, e.spent, e.total = result, e.spent+result.Wall, e.total+1
	a, r := e.judge(result), e.recordOf(job)
	r.answers[a]++
	r.order = result.Order
	return a
}

func (e *experiments) runWithinLimit(job runner.Job) (*runner.Result, error) {
	if e.TimeLimit == 0 {
		return e.Runner.Run(e.ctx, job)
	}
	ctx, cancel := context.WithTimeout(e.ctx, e.TimeLimit-e.Clock.Now().Sub(e.began))
	defer cancel()
	return e.Runner.Run(ctx, job)
}

func (e *experiments) judge(result *runner.Result) answer {
	test := e.Suspect.Test
	candidates := result.Failures
	if e.sample.Symptom == report.Failure && !e.Suspect.Folded && !e.Suspect.Guessed() {
		candidates = result.FailuresOf(test) // a large table can have thousands of others
	}
	for _, f := range candidates {
		if !e.isSameFailure(f) {
			continue
		}
		if len(f.Stack) > 0 {
			e.stacks = append(e.stacks, f.Stack)
		}
		return recurs
	}
	switch {
	case result.Outcomes[test] == runner.Passed, test == failure.OutsideTests && len(result.Failures) == 0:
		return passes
	case result.Outcomes[test] == 0 && result.Outcomes[vary.TopLevel(test)] == runner.Passed && len(result.Outcomes) > 1:
		return passes // the subtest is named after a value that did not come up
	}
	return neither
}

// isSameFailure reports whether a failure is the suspect's. A race goes to whichever subtest happens to be running.
func (e *experiments) isSameFailure(f runner.Failure) bool {
	s := e.Suspect
	return f.Key == s.Key && (f.Test == s.Test || f.Guessed || s.Guessed() || s.Folded && strings.HasPrefix(f.Test, s.Test+"/") ||
		f.Symptom == report.Race && vary.TopLevel(f.Test) == vary.TopLevel(s.Test))
}

func (e *experiments) try(t Trial) answer { return e.run(t.job()) }

// every reports whether n runs of a job all give the wanted answer. For a slow test, earlier runs count too.
func (e *experiments) every(job runner.Job, n int, want answer) bool {
	done := 0
	if e.cost() >= slowRun {
		earlier := e.recordOf(job)
		done = earlier.answers[want]
		if earlier.runs() > done {
			return false
		}
	}
	for ; done < n; done++ {
		if e.run(job) != want {
			return false
		}
	}
	return true
}

func (e *experiments) count(job runner.Job, n int, want answer) int {
	count := 0
	for range n {
		if e.run(job) == want {
			count++
		}
	}
	return count
}

// failsTimes reports whether the failure comes in each of n runs. A trial that a busy machine can spoil may have a few more runs.
func (e *experiments) failsTimes(t Trial, n int) bool {
	if !t.dependsOnLoad() || n == 1 || e.cost() >= slowRun {
		return e.every(t.job(), n, recurs)
	}
	missed := 0
	for failed := 0; failed < n; {
		if e.try(t) == recurs {
			failed++
			continue
		}
		missed++
		if missed > max(1, n/4) {
			return false
		}
	}
	e.delaysMissed = e.delaysMissed || missed > 0
	return true
}

// failsWithin reports whether the failure comes in any of n runs.
func (e *experiments) failsWithin(t Trial, n int) bool {
	for range n {
		if e.try(t) == recurs {
			return true
		}
	}
	return false
}

func (e *experiments) alwaysFails(t Trial) bool { return e.failsTimes(t, e.repeats()) }

func (e *experiments) alwaysPasses(t Trial) bool { return e.every(t.job(), e.repeats(), passes) }

// differs reports whether a trial that has just failed every time fails more often than its control.
func (e *experiments) differs(t, control Trial) bool {
	n := e.repeats()
	if e.cost() >= slowRun {
		return e.alwaysPasses(control) && e.alwaysFails(t)
	}
	passed := e.count(control.job(), n, passes)
	if passed == 0 || passed == n {
		return passed == n && e.alwaysFails(t)
	}
	// The control fails now and then by itself, so it takes more runs to tell them apart.
	// At these counts chance would do as well about once in a hundred times (Fisher's test).
	const runs, leastPassed = 20, 6
	return e.failsTimes(t, runs) && passed+e.count(control.job(), runs-n, passes) >= leastPassed
}

// trace runs a trial once with the hooks reporting, if there are hooks.
func (e *experiments) trace(t Trial) *overlay.Trace {
	if !e.abilities.Traces {
		return &overlay.Trace{}
	}
	job := t.job()
	job.Trace = true
	e.run(job)
	return &e.last.Trace
}

// measure runs a diagnosis's replay exactly as it will be offered. If time is up, its earlier runs are the measure.
func (e *experiments) measure(d Diagnosis) Diagnosis {
	d.Replay = d.Replay.spellable()
	runs := 10
	if e.cost() > 2*time.Second {
		runs = 3
	}
	r := e.recordOf(d.Replay.job())
	before, phaseEnd, cutShort := *r, e.phaseEnd, e.cutShort
	e.phaseEnd = recheckUntil
	e.count(d.Replay.job(), runs, recurs)
	e.phaseEnd, e.cutShort = phaseEnd, cutShort // fewer runs of the replay leave nothing more to find out
	d.Reproduced, d.Tried = r.answers[recurs]-before.answers[recurs], r.runs()-before.runs()
	if d.Tried == 0 {
		d.Reproduced, d.Tried = r.answers[recurs], r.runs()
	}
	return d
}

func (e *experiments) mayVary(source *vary.Source) bool { return e.Plan.Vary.Has(source) }

func (e *experiments) freshSeeds() vary.Conditions {
	e.seedsUsed++
	return e.Plan.Seeds(e.seedsUsed)
}
