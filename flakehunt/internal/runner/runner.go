// Package runner says what a hunt and a diagnosis need from whatever runs the tests.
// gotest runs Go test binaries, external runs any command, and fake simulates tests.
package runner

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/probe"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Runner runs one set of tests under given conditions. It is all that diagnosis needs, and is safe for concurrent use.
type Runner interface {
	// Run does one job. An error means that the job could not be judged.
	Run(ctx context.Context, job Job) (*Result, error)
	Abilities() Abilities
	// Parallelism is how many jobs can be under way at once.
	Parallelism() int
}

// Suite is a Runner with what a hunt needs around the runs: one Go package, or one command.
type Suite interface {
	Runner
	Info() Info
	// Prepare does what must precede the first run. A *build.Failure says that the tests do not build.
	Prepare(ctx context.Context) error
	// Build makes ahead of time what a run under the conditions needs, which Run would otherwise wait for.
	Build(ctx context.Context, c vary.Conditions) error
	// Adapt fits a plan to the tests, and lists the sources that it leaves out.
	Adapt(plan vary.Plan) (vary.Plan, []report.Loss)
	// Serialize stops the runs from overlapping. With outside, they also take turns with other suites that use ports or services.
	Serialize(outside bool)
	// AlwaysHung lists the tests that get no more runs because they only ever hang.
	AlwaysHung() []string
	// Identify gives the package and the name by which a report knows a test.
	Identify(test string) (pkg, name string)
	// ReplayCommand is the command line that repeats a failure.
	ReplayCommand(Replay) string
	// HuntCommand is the command line that hunts the tests again with the given flags. Nil tests are all that were selected.
	HuntCommand(flags, tests []string) string
	// Close frees what the suite has built. It can still be asked for commands.
	Close()
}

// Info describes a suite.
type Info struct {
	// Name is the package's import path, or the command line.
	Name     string
	HasTests bool
	// Tree is the tests' source. Module is its root relative to the hunt's directory, or "" if they are the same.
	Tree   *srcfile.Tree
	Module string
	// WatchedDir is where a changed file means that runs must not overlap. "" leaves that to the user.
	WatchedDir string
}

// Abilities say what a runner can do.
type Abilities struct {
	// Unavailable says, for each source that it cannot set, why not.
	Unavailable map[*vary.Source]string
	// Traces says that Job.Trace and Job.Split work.
	Traces bool
	// Repeats says that Job.Repeat works.
	Repeats bool
	// SelectsTests says that Job.Tests works. Otherwise every run has all the tests.
	SelectsTests bool
	// ClockResolution is how closely it can choose the time at which a test starts.
	ClockResolution time.Duration
	// Instrument names what it adds to a process in order to set conditions, such as "the overlay build".
	Instrument string
}

// Job says what one run does.
type Job struct {
	// Conditions must have any round of the sweep turned into delays.
	Conditions vary.Conditions
	// Tests narrows the user's selection; nil is all of it.
	Tests []string
	// Skip leaves out tests, besides those of the user's -skip.
	Skip  []string
	Split overlay.Split
	Trace bool
	// Repeat asks for Trace.Repetitions. If they are in one process, no test is judged: the result has only
	// the trace, the times, and a failed outcome outside the tests if the exit status was not 0.
	Repeat overlay.Repeat
	// Marks runs the build whose statements are marked. It needs Abilities.Traces too.
	Marks probe.Settings
	// Instrumented adds Abilities.Instrument even if the conditions do not need it.
	Instrumented bool
	// Exclusive waits until no other process of ours runs, and keeps it so.
	Exclusive bool
	// Complete goes on in new processes to the tests that a crash or hang hid.
	Complete bool
	// Groups is the most processes that Conditions.Alone may spread the tests over.
	Groups int
	// ShortHangLimit gives up sooner on a test that is known to hang.
	ShortHangLimit bool
	// NoTimeout leaves out the test binary's own alarm. The runtime then reports a deadlock at once.
	NoTimeout bool
	// Probe marks a brief run beside one that is stuck. It waits for no core, and shows how long its test takes even in virtual time.
	Probe bool
	// Echo gets the output as it comes.
	Echo io.Writer
	// Stuck is told, every so often, of a long silence in a test whose usual duration is not known yet.
	Stuck func(test string, usesOutside bool)
}

// Key is equal for jobs that ask the same of the tests.
func (j Job) Key() string {
	delayed := make([]string, len(j.Conditions.Delays))
	for i, delay := range j.Conditions.Delays {
		delayed[i] = delay.Test
	}
	return fmt.Sprintf("%v %q %q %v %v %t %t %t", j.Conditions, delayed, j.Tests, j.Split, j.Marks, j.Trace, j.Instrumented, j.Exclusive)
}

// Replay is a failure to repeat.
type Replay struct {
	Conditions vary.Conditions
	// Tests are those to run; nil is the user's whole selection. Test is the one that fails.
	Tests   []string
	Test    string
	Symptom report.Symptom
	// Chance is the share of runs that is expected to fail.
	Chance float64
}

// Stalled is the error of a run that was cancelled while a test had been silent for unusually long.
type Stalled struct {
	Test  string
	Cause error
}

func (s *Stalled) Error() string { return s.Cause.Error() }

func (s *Stalled) Unwrap() error { return s.Cause }
