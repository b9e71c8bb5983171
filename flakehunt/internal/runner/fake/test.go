package fake

import (
	"fmt"
	"hash/crc64"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// File is the name of the file that all simulated lines are in.
const File = "a.go"

// process is what the tests of one run share.
type process struct {
	job    runner.Job
	result *runner.Result
	chance *rand.Rand
	state  map[string]int
	reads  int // of the clock
}

// T is what a simulated test can ask and do. Its methods act as the overlay's hooks would on the given line.
type T struct {
	vary.Conditions
	// State stands for the package's variables.
	State map[string]int
	// Instrumented and Crowded are as in the run's result.
	Instrumented, Crowded bool

	name    string
	process *process
	failed  bool
}

func (p *process) run(test Test) {
	if p.job.Conditions.Step.Each {
		p.reads = 0
	}
	p.result.Count(test.Name, runner.Passed)
	test.Body(&T{Conditions: p.job.Conditions, State: p.state, Instrumented: p.result.Instrumented, Crowded: p.result.Crowded, name: test.Name, process: p})
}

// Visit passes through a site. If a split gives the site another setting than the run's, it returns that.
func (t *T) Visit(kind vary.Kind, line int) (other uint64, split bool) {
	job, site := t.process.job, vary.Site{Kind: kind, File: File, Line: line}
	if job.Trace {
		t.process.result.Trace.Visits = append(t.process.result.Trace.Visits, vary.Visit{Site: site, Test: t.name, Hits: 1})
	}
	return job.Split.Other, job.Split.Kind == kind && !slices.Contains(job.Split.Chosen, site)
}

// Draw returns a number below n, which the seed decides if it is not 0.
func (t *T) Draw(kind vary.Kind, seed uint64, line, n int) int {
	if other, split := t.Visit(kind, line); split {
		seed = other
	}
	if seed == 0 {
		return t.process.chance.IntN(n)
	}
	return rand.New(rand.NewPCG(seed, crc64.Checksum(fmt.Append(nil, t.name, line), crc64.MakeTable(crc64.ISO)))).IntN(n)
}

// OneIn is true once in n times, whatever the conditions are.
func (t *T) OneIn(n int) bool { return t.process.chance.IntN(n) == 0 }

// RealTime is the machine's time, as a file's would show.
func (t *T) RealTime() time.Time { return t.process.result.Began }

// Now reads the wall clock.
func (t *T) Now(line int) time.Time {
	p, now := t.process, t.Clock
	if now.IsZero() {
		now = t.RealTime()
	}
	p.reads++
	if p.job.Trace && p.reads <= t.Step.Read {
		p.result.Trace.Reads = append(p.result.Trace.Reads, vary.Visit{Site: vary.Site{Kind: vary.ClockRead, File: File, Line: line}, Test: t.name})
	}
	if t.Step.Read != 0 && p.reads >= t.Step.Read {
		now = now.Add(t.Step.By)
	}
	if shift, split := t.Visit(vary.ClockRead, line); split {
		now = now.Add(time.Duration(shift))
	}
	return now.UTC()
}

// Late returns how late the run makes a site.
func (t *T) Late(kind vary.Kind, line int) (late time.Duration) {
	t.Visit(kind, line)
	for _, delay := range t.Delays {
		if delay.Kind == kind && delay.Line == line && (delay.Test == "" || delay.Test == t.name) {
			late += delay.By
		}
	}
	return late
}

// Check fails the test at a line, with that message, unless ok.
func (t *T) Check(ok bool, line int, says string) {
	if !ok {
		t.Fail(report.Failure, line, says)
	}
}

// Fail fails the test with any symptom. Only its first failure in a run counts.
func (t *T) Fail(symptom report.Symptom, line int, says string) {
	result := t.process.result
	if t.failed || result.Outcomes[t.name] == runner.Failed {
		return
	}
	t.failed = true
	f := failure.Failure{Test: t.name, Symptom: symptom, Key: fmt.Sprint(symptom, line), Says: says, Output: says, At: srcfile.Line{File: File, Number: line}}
	if symptom == report.Deadlock {
		f.Key = failure.HangKey
	}
	result.Count(vary.TopLevel(t.name), runner.SubtestFailed)
	result.Count(t.name, runner.Failed)
	result.Failures = append(result.Failures, runner.Failure{Failure: f, Company: result.Order})
}
