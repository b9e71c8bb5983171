package gotest

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// launch is one process of a job.
type launch struct {
	job    runner.Job
	binary string
	worker int
	skip   []string // tests to leave out, besides the user's
	// all is the package's top-level tests, if they were listed to shorten the pattern for job.Tests.
	all []string
	// query holds flags that make the binary answer a question instead of running tests.
	query []string
	// unframed asks for plain -test.v.
	unframed bool
	// noFailFile tells rapid to save no failure.
	noFailFile bool
	coverage   string // the directory for GOCOVERDIR, if the binary is covered
	profile    string // the file for its coverage profile, if one is wanted
}

// launchOf says what gives a job's conditions to this package.
func (s *Suite) launchOf(job runner.Job) vary.Launch {
	c := job.Conditions
	c.Race = c.Race && !s.workspace.Flags.Race // the user's -race is in every run, so it slows none down
	return c.Launch()
}

// slowdown is how many times slower than usual the conditions may make a test.
func (s *Suite) slowdown(job runner.Job) int { return s.launchOf(job).Slowdown }

// timeout is the user's, plus whatever time the conditions add. It is 0 for none.
func (s *Suite) timeout(job runner.Job) time.Duration {
	if s.workspace.Flags.Timeout <= 0 || job.NoTimeout {
		return 0
	}
	needs := s.launchOf(job)
	return (s.workspace.Flags.Timeout*time.Duration(needs.Slowdown) + needs.Added) * time.Duration(needs.Repeats)
}

// testFlags are the binary's own arguments, less those that only serve reading its output.
func (s *Suite) testFlags(l launch) []string {
	flags := s.workspace.Flags
	args := flags.Binary()
	add := func(set bool, name, value string) {
		if set {
			args = append(args, "-"+name+"="+value)
		}
	}
	run, skip := s.patterns(l)
	add(run != "", "test.run", run)
	add(skip != "", "test.skip", skip)
	add(l.profile != "", "test.gocoverdir", l.coverage)
	add(l.profile != "", "test.coverprofile", l.profile)
	add(l.noFailFile, noFailFileFlag, "true")
	return slices.Concat(args, l.query, s.launchOf(l.job).Flags, flags.Args)
}

// patterns are the values of -test.run and -test.skip.
func (s *Suite) patterns(l launch) (run, skip string) {
	run, skip = s.workspace.Flags.Run, goflags.SkipAlso(s.workspace.Flags.Skip, l.skip)
	if l.job.Tests == nil {
		return run, skip
	}
	tests, skip := goflags.Unskipped(skip, l.job.Tests)
	if l.all == nil {
		return goflags.Narrow(run, tests), skip
	}
	run = goflags.Subset(run, tests, l.all)
	return run, goflags.ShareFirstLevel(run, skip, tests)
}

func (s *Suite) commandLine(l launch) []string {
	verbose := "-test.v=test2json"
	switch {
	case l.job.Repeat.InOneProcess():
		verbose = "-test.v=false"
	case l.unframed:
		verbose = "-test.v=true"
	}
	return slices.Concat(s.workspace.exec,
		[]string{l.binary, "-test.paniconexit0", verbose, "-test.timeout=" + s.timeout(l.job).String()}, s.testFlags(l))
}

// settings are the variables that carry a job's conditions.
func (s *Suite) settings(job runner.Job) []string {
	env := []string{"RAPID_NOFAILFILE=true"} // for the programs that a test starts; the test binary also gets a flag
	if variantOf(job).Overlay {
		env = append(env, overlay.Variable+"="+overlay.Settings(job.Conditions, job.Split, job.Repeat, job.Trace))
	}
	return append(env, s.launchOf(job).Env...)
}

func (s *Suite) environment(l launch, temp string) []string {
	env := append(os.Environ(),
		"PWD="+s.Package.Dir,
		"PATH="+filepath.Join(s.workspace.Toolchain.GOROOT, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"),
		"FLAKEHUNT_WORKER="+strconv.Itoa(l.worker))
	for _, name := range []string{"TMPDIR", "GOTMPDIR", "TMP", "TEMP"} {
		if !s.usersTemp.Load() && (name == "TMPDIR" || os.Getenv(name) != "") {
			env = append(env, name+"="+temp)
		}
	}
	if l.job.Marks.On() && s.usersTemp.Load() {
		env = append(env, l.job.Marks.Variable(l.binary, ""))
	} else if l.job.Marks.On() {
		env = append(env, l.job.Marks.Variable(l.binary, temp))
	}
	if l.coverage != "" {
		env = append(env, "GOCOVERDIR="+l.coverage)
	}
	if l.job.Conditions.Race || s.workspace.Flags.Race {
		env = append(env, "GORACE="+strings.TrimSpace("atexit_sleep_ms=0 "+os.Getenv("GORACE")))
	}
	return append(env, s.settings(l.job)...)
}

// Recipe is all that a debugger needs to do a job by hand, in the package's directory.
type Recipe struct {
	Binary    string
	Env, Args []string
}

// Recipe builds the job's binary, which lasts until the suite is closed.
func (s *Suite) Recipe(ctx context.Context, job runner.Job) (Recipe, error) {
	binary, err := s.Binary(ctx, variantOf(job))
	if err != nil {
		return Recipe{}, err
	}
	job.Conditions, err = s.resolveOrder(ctx, job.Conditions)
	return Recipe{Binary: binary, Env: s.settings(job), Args: append([]string{"-test.v"}, s.testFlags(launch{job: job, noFailFile: s.hasNoFailFileFlag(ctx, binary)})...)}, err
}

// noFailFileFlag keeps rapid from saving a failure in the package's directory, which would fail every later run.
const noFailFileFlag = "rapid.nofailfile"

// hasNoFailFileFlag looks for the flag in a binary, since the oldest versions of rapid would refuse it.
func (s *Suite) hasNoFailFileFlag(ctx context.Context, binary string) bool {
	if !s.Package.Rapid {
		return false
	}
	has, _ := s.noFailFile.get(ctx, func() (bool, error) {
		program, err := os.ReadFile(binary)
		return bytes.Contains(program, []byte(noFailFileFlag)), err
	})
	return has
}
