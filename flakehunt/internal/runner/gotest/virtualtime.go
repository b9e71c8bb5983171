package gotest

import (
	"slices"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/runner"
)

// learnFromVirtualTime learns only from a probe, whose one test took the process's virtual time.
// Other such runs say nothing of how long each test sleeps.
func (s *Suite) learnFromVirtualTime(t *transcript, job runner.Job, stoppedBy string, result *runner.Result) {
	run := result.Trace.Interleaving
	if !job.Probe || !run.Ended {
		return
	}
	for _, test := range t.attempts {
		test.active += run.Elapsed
	}
	s.pace.learn(t, 1, false)
	// With something outside the process involved, the clock may only have jumped too soon.
	hung := slices.ContainsFunc(result.Failures, func(f runner.Failure) bool { return f.Test == stoppedBy && f.Key == failure.HangKey })
	if hung && run.Unseeded == 0 {
		s.pace.hung(stoppedBy)
	}
}
