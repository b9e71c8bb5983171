package gotest

import (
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

// Failure is a failure with the company that it happened in.
type Failure struct {
	failure.Failure
	// Company is the top-level tests that started in its process, in order.
	Company []string
	// Ours is set if the process crashed inside the hooks.
	Ours bool
}

// Result is one run: one process, and any more that it took to reach the tests behind a crash.
type Result struct {
	Outcomes map[string]Outcome
	Failures []Failure
	// Order is the top-level tests as they started.
	Order []string
	// Unmatched is set if -run or -skip left nothing but the parents of subtests to run.
	Unmatched bool
	// Remarks are oddities of the process as a whole.
	Remarks []string
	Log     string
	Trace   overlay.Trace

	Began     time.Time
	Wall, CPU time.Duration
	// Crowded is set if other processes of ours could run beside it.
	Crowded bool
}

func (r *Result) count(test string, outcome Outcome) {
	r.Outcomes[test] = max(r.Outcomes[test], outcome)
}
