package runner

import (
	"sync"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/overlay"
)

// Outcome is how one test fared in one run. If it ran more than once, the larger outcome stands.
type Outcome uint8

// The outcomes.
const (
	Interrupted   Outcome = iota + 1 // cut short, or failed by another test's race
	Skipped                          // by the test itself
	Passed                           // with all its subtests
	SubtestFailed                    // and said nothing wrong itself
	Failed
)

// Failure is a failure with what is known of the process that it happened in.
type Failure struct {
	failure.Failure
	// Process numbers the run's processes, and Company is the top-level tests that started in this one, in order.
	Process int
	Company []string
	// InHooks is set if the process crashed inside the overlay's hooks.
	InHooks bool
	// PassedOnRerun is set if the test's own runner tried it again, and it passed.
	PassedOnRerun bool
}

// Result is one run: one process, and any more that it took to reach the tests behind a crash.
type Result struct {
	Outcomes map[string]Outcome
	// Failures are in the order in which they came. A test has at most one for each key.
	Failures []Failure
	// Order is the top-level tests as they started.
	Order []string
	// Durations has the time that each test took, if it finished and the runner knows.
	Durations map[string]time.Duration
	// Unmatched is set if -run or -skip left nothing but the parents of subtests to run.
	Unmatched bool
	// Remarks are oddities of the process as a whole.
	Remarks []string
	Log     string
	Trace   overlay.Trace

	Began time.Time
	// Wall is how long the run took, and Busy the processor time that it used.
	Wall, Busy time.Duration
	// Crowded is set if other processes of ours could run beside it.
	Crowded bool
	// Instrumented is set if it ran with what Abilities.Instrument names.
	Instrumented bool

	indexed sync.Once
	byTest  map[string][]Failure
}

// Count records one outcome of a test.
func (r *Result) Count(test string, outcome Outcome) {
	r.Outcomes[test] = max(r.Outcomes[test], outcome)
}

// FailuresOf returns one test's failures in a finished run.
func (r *Result) FailuresOf(test string) []Failure {
	r.indexed.Do(func() {
		r.byTest = map[string][]Failure{}
		for _, f := range r.Failures {
			r.byTest[f.Test] = append(r.byTest[f.Test], f)
		}
	})
	return r.byTest[test]
}
