// Package external runs any test command under a given zone and clock, and reads its JUnit XML or just its exit status.
package external

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/process"
)

// clockResolution leaves a slow runner minutes, not seconds, to reach a test before its window closes.
const clockResolution = 5 * time.Minute

// Options say what to run and what to read.
type Options struct {
	Command []string
	Results []string       // patterns for its JUnit XML; without any, the command is the one test
	Only    *regexp.Regexp // which tests to report, as "class.name"

	Parallel int
	Timeout  time.Duration // of one run; 0 is no limit
	// Faketime is libfaketime's path, which any clock condition needs. NoFaketime says why there is none.
	Faketime, NoFaketime string
}

// Suite is a command that runs tests. It is a runner.Suite.
type Suite struct {
	Options
	tree *srcfile.Tree
	// mark is an environment entry that only this hunt's commands and their descendants have.
	mark string

	slots   *semaphore.Weighted
	workers chan int
	serial  atomic.Bool
	// longest is the duration of the slowest run that ended by itself.
	longest atomic.Int64
	// wroteResults is set once a run has written any.
	wroteResults atomic.Bool
}

// New prepares to run a command in the working directory.
func New(options Options) (*Suite, error) {
	if options.Parallel > 1 && slices.ContainsFunc(options.Results, func(p string) bool { return !strings.Contains(p, workerVariable) }) {
		return nil, fmt.Errorf("with -p %d the runs would overwrite each other's results: put $%s in the command's output path and in -results", options.Parallel, workerVariable)
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	s := &Suite{
		Options: options, tree: &srcfile.Tree{Dir: dir, Module: dir, AnyLanguage: true}, mark: "FLAKEHUNT_EXEC=" + rand.Text(),
		slots: semaphore.NewWeighted(int64(options.Parallel)), workers: make(chan int, options.Parallel),
	}
	for worker := range options.Parallel {
		s.workers <- worker
	}
	return s, nil
}

// Sources lists what can be varied for another runner.
func Sources() vary.Sources { return vary.Sources{vary.Clock, vary.Zone} }

// Abilities are few: a command can only be started at a time and in a zone.
func (s *Suite) Abilities() runner.Abilities {
	unavailable := map[*vary.Source]string{}
	for _, source := range vary.All().Without(Sources()...) {
		unavailable[source] = "exec can set only " + Sources().String()
	}
	if s.Faketime == "" {
		unavailable[vary.Clock] = s.NoFaketime
	}
	return runner.Abilities{Unavailable: unavailable, ClockResolution: clockResolution, Instrument: "libfaketime"}
}

// Run runs the command once.
func (s *Suite) Run(ctx context.Context, job runner.Job) (*runner.Result, error) {
	slots := int64(1)
	if job.Exclusive || s.serial.Load() {
		slots = int64(s.Parallel)
	}
	if err := s.slots.Acquire(ctx, slots); err != nil {
		return nil, err
	}
	defer s.slots.Release(slots)
	worker := <-s.workers
	defer func() { s.workers <- worker }()

	c := job.Conditions
	if job.Instrumented && c.Clock.IsZero() {
		c.Clock = time.Now()
	}
	r, err := s.launch(ctx, c, worker)
	if err != nil {
		return nil, err
	}
	result, err := s.judge(r)
	if err != nil {
		return nil, err
	}
	result.Crowded, result.Instrumented = slots < int64(s.Parallel), !c.Clock.IsZero()
	return result, nil
}

// Parallelism is -p.
func (s *Suite) Parallelism() int {
	if s.serial.Load() {
		return 1
	}
	return s.Parallel
}

// Serialize stops the runs from overlapping.
func (s *Suite) Serialize(bool) { s.serial.Store(true) }

// Info names the suite after the command. No directory is watched, since build tools write into theirs.
func (s *Suite) Info() runner.Info {
	return runner.Info{Name: runner.CommandLine(s.Command...), HasTests: true, Tree: s.tree}
}

// Adapt leaves out steps of the clock, which libfaketime cannot make at a given read.
func (*Suite) Adapt(plan vary.Plan) (vary.Plan, []report.Loss) {
	plan.NoSteps = true
	return plan, nil
}

// Prepare does nothing: the command builds what it needs.
func (*Suite) Prepare(context.Context) error { return nil }

// Build does nothing, as Prepare.
func (*Suite) Build(context.Context, vary.Conditions) error { return nil }

// Close stops the daemons that the runs started. Until then they stay, since later runs may use them.
func (s *Suite) Close() { process.KillMarked(s.mark) }

// AlwaysHung is empty, since no test can be left out of a command.
func (*Suite) AlwaysHung() []string { return nil }

// commandTest stands for the command as a whole, in a package that is named after it.
const commandTest = "(command)"

// testID joins a class and a name into one name without a slash, which would make it a subtest.
func testID(class, name string) string { return url.PathEscape(class) + " " + url.PathEscape(name) }

// Identify returns a test's class and name.
func (s *Suite) Identify(test string) (pkg, name string) {
	if test == failure.OutsideTests || test == commandTest {
		return s.Info().Name, commandTest
	}
	class, name, _ := strings.Cut(test, " ")
	pkg, _ = url.PathUnescape(class)
	name, _ = url.PathUnescape(name)
	return pkg, name
}

// ReplayCommand has enough runs to meet the failure again 99 times in 100.
func (s *Suite) ReplayCommand(replay runner.Replay) string {
	count := max(1, int(math.Ceil(math.Log(0.01)/math.Log(1-replay.Chance))))
	words := []string{"flakehunt", "exec", "-count=" + strconv.Itoa(count)}
	if count > 1 {
		words = append(words, "-failfast")
	}
	words = append(words, "-with", replay.Conditions.String())
	if replay.Symptom == report.Timeout {
		words = append(words, "-timeout", s.Timeout.String())
	}
	return runner.CommandLine(append(words, s.Selection(s.patternFor(replay.Test))...)...)
}

// HuntCommand repeats the command with the given flags.
func (s *Suite) HuntCommand(flags, tests []string) string {
	only := s.Only.String()
	if len(tests) == 1 {
		only = s.patternFor(tests[0])
	}
	return runner.CommandLine(slices.Concat([]string{"flakehunt", "exec"}, flags, []string{"-timeout", s.Timeout.String()}, s.Selection(only))...)
}

// patternFor is the value of -run that reports only this test.
func (s *Suite) patternFor(test string) string {
	class, name := s.Identify(test)
	if name == commandTest {
		return ""
	}
	return "^" + regexp.QuoteMeta(class+"."+name) + "$"
}

// Selection is the arguments that say what to run and which tests to report.
func (s *Suite) Selection(only string) []string {
	var words []string
	if only != "" {
		words = append(words, "-run", only)
	}
	for _, pattern := range s.Results {
		words = append(words, "-results", pattern)
	}
	return slices.Concat(words, []string{"--"}, s.Command)
}
