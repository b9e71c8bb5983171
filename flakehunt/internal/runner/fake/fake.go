// Package fake simulates a package's tests and the passing of time, so that hunts and diagnoses can be
// tested without building or waiting.
package fake

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Clock moves only when a run or a sleep moves it.
type Clock struct {
	mu  sync.Mutex
	now time.Time
}

// Now is the simulated time.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Sleep moves the time on, and returns at once.
func (c *Clock) Sleep(_ context.Context, d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(d)
}

// Test is a simulated test. A name with a slash is a subtest's.
type Test struct {
	Name string
	Body func(t *T)
}

// Suite is a runner.Suite whose tests are functions. It does one run at a time.
type Suite struct {
	Tests []Test
	Clock *Clock
	// Cost is how long a run takes, and Can what the runner is able to do.
	Cost time.Duration
	Can  runner.Abilities
	// Crowded has the runs that are not exclusive say that others ran beside them.
	Crowded bool

	mu     sync.Mutex
	jobs   []runner.Job
	chance *rand.Rand
}

// New returns a suite with the Go runner's abilities, on a machine whose clock shows now.
func New(now time.Time, tests ...Test) *Suite {
	return &Suite{
		Tests: tests, Clock: &Clock{now: now}, Cost: 10 * time.Millisecond, chance: rand.New(rand.NewPCG(1, 2)),
		Can: runner.Abilities{Traces: true, SelectsTests: true, ClockResolution: time.Second, Instrument: "the instrument"},
	}
}

// Jobs lists those that have been run.
func (s *Suite) Jobs() []runner.Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.jobs)
}

// Run runs the job's tests as a Go test binary would.
func (s *Suite) Run(ctx context.Context, job runner.Job) (*runner.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs = append(s.jobs, job)
	c := job.Conditions
	result := &runner.Result{
		Outcomes: map[string]runner.Outcome{}, Began: s.Clock.Now(), Wall: s.Cost, Crowded: s.Crowded && !job.Exclusive,
		Instrumented: job.Instrumented || job.Trace || c.NeedsOverlay(),
	}
	tests := s.selected(job)
	for _, test := range tests {
		if result.Outcomes[vary.TopLevel(test.Name)] == 0 {
			result.Order = append(result.Order, vary.TopLevel(test.Name))
			result.Count(vary.TopLevel(test.Name), runner.Passed)
		}
	}
	shared := &process{job: job, result: result, chance: s.chance, state: map[string]int{}}
	for _, test := range tests {
		if c.Alone {
			shared.state = map[string]int{}
			for range max(1, c.Repeat) {
				shared.run(test)
			}
		}
	}
	for repeat := 0; repeat < max(1, c.Repeat) && !c.Alone; repeat++ {
		for _, test := range tests {
			shared.run(test)
		}
	}
	s.Clock.Sleep(ctx, s.Cost)
	return result, nil
}

// selected puts the job's tests in its order. Leaving some out does not change the order of the rest.
func (s *Suite) selected(job runner.Job) []Test {
	tests, c := slices.Clone(s.Tests), job.Conditions
	if c.Shuffle != 0 {
		rand.New(rand.NewPCG(uint64(c.Shuffle), 0)).Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] })
	}
	slices.SortStableFunc(tests, func(a, b Test) int {
		return slices.Index(c.Sequence, vary.TopLevel(a.Name)) - slices.Index(c.Sequence, vary.TopLevel(b.Name))
	})
	tests = slices.DeleteFunc(tests, func(test Test) bool { return slices.Contains(job.Skip, test.Name) })
	if job.Tests == nil || !s.Can.SelectsTests {
		return tests
	}
	wanted := map[string]bool{}
	for _, name := range job.Tests {
		wanted[name] = true
	}
	return slices.DeleteFunc(tests, func(test Test) bool { return !wanted[test.Name] && !wanted[vary.TopLevel(test.Name)] })
}

// Abilities returns Can.
func (s *Suite) Abilities() runner.Abilities { return s.Can }

// Parallelism is 1, so that a hunt's runs come in order.
func (*Suite) Parallelism() int { return 1 }

// Info names the package p. Its source files do not exist.
func (*Suite) Info() runner.Info {
	return runner.Info{Name: "p", HasTests: true, Tree: &srcfile.Tree{}}
}

// Prepare has nothing to build.
func (*Suite) Prepare(context.Context) error { return nil }

// Build has nothing to build.
func (*Suite) Build(context.Context, vary.Conditions) error { return nil }

// Adapt leaves out steps of the clock if there is no tracing, as for another runner.
func (s *Suite) Adapt(plan vary.Plan) (vary.Plan, []report.Loss) {
	plan.NoSteps = !s.Can.Traces
	return plan, nil
}

// Serialize changes nothing, since runs never overlap.
func (*Suite) Serialize(bool) {}

// AlwaysHung is empty: no test is left out.
func (*Suite) AlwaysHung() []string { return nil }

// Identify returns p and the test's own name.
func (*Suite) Identify(test string) (pkg, name string) { return "p", test }

// ReplayCommand spells the conditions and the tests.
func (*Suite) ReplayCommand(replay runner.Replay) string {
	return strings.TrimSpace(fmt.Sprintf("%v %v", replay.Conditions, replay.Tests))
}

// HuntCommand spells the flags and the tests.
func (*Suite) HuntCommand(flags, tests []string) string { return fmt.Sprint(flags, tests) }

// Close has nothing to free.
func (*Suite) Close() {}
