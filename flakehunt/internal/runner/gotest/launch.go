package gotest

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/overlay"
)

// launch is one process of a job.
type launch struct {
	job     Job
	binary  string
	worker  int
	skip    []string // tests to leave out, besides the user's
	listing bool
}

// raceSlowdown is the middle of the detector's documented cost.
const raceSlowdown = 5

// slowdown is how many times slower than usual the conditions may make a test.
func (s *Suite) slowdown(job Job) int {
	factor := 1
	if job.Conditions.Race && !s.Rig.Flags.Race {
		factor *= raceSlowdown
	}
	if cpus := job.Conditions.CPU; cpus > 0 {
		factor *= max(1, runtime.GOMAXPROCS(0)/cpus)
	}
	return factor
}

// timeout is the user's, plus whatever time the conditions add. It is 0 for none.
func (s *Suite) timeout(job Job) time.Duration {
	if s.Rig.Flags.Timeout <= 0 || job.untimed {
		return 0
	}
	timeout := s.Rig.Flags.Timeout * time.Duration(s.slowdown(job))
	for _, delay := range job.Conditions.Delays {
		timeout += delay.By
	}
	return timeout * time.Duration(max(1, job.Conditions.Repeat))
}

// testFlags are the binary's own arguments, less those that only serve reading its output.
func (s *Suite) testFlags(l launch) []string {
	flags, c := s.Rig.Flags, l.job.Conditions
	args := flags.Binary()
	add := func(set bool, name, value string) {
		if set {
			args = append(args, "-"+name+"="+value)
		}
	}
	run := flags.Run
	if l.job.Tests != nil {
		run = goflags.Narrow(run, l.job.Tests)
	}
	skip := []string{flags.Skip}
	for _, test := range l.skip {
		skip = append(skip, goflags.Exactly(test))
	}
	skip = slices.DeleteFunc(skip, func(pattern string) bool { return pattern == "" })
	add(l.listing, "test.list", ".")
	add(run != "", "test.run", run)
	add(len(skip) > 0, "test.skip", strings.Join(skip, "|"))
	add(c.Repeat > 1, "test.count", strconv.Itoa(c.Repeat))
	add(c.Shuffle != 0, "test.shuffle", strconv.FormatInt(c.Shuffle, 10))
	add(c.RapidSeed != 0 && s.Package.Rapid, "rapid.seed", strconv.FormatUint(c.RapidSeed, 10))
	add(c.GinkgoSeed != 0 && s.Package.Ginkgo, "ginkgo.seed", strconv.FormatUint(c.GinkgoSeed, 10))
	return append(args, flags.Args...)
}

func (s *Suite) commandLine(l launch) []string {
	return slices.Concat(s.Rig.exec,
		[]string{l.binary, "-test.paniconexit0", "-test.v=test2json", "-test.timeout=" + s.timeout(l.job).String()}, s.testFlags(l))
}

// settings are the variables that carry a job's conditions.
func (s *Suite) settings(job Job) []string {
	// One failure that rapid saved would fail every later run.
	env := []string{"RAPID_NOFAILFILE=true"}
	if job.variant().Overlay {
		env = append(env, overlay.Variable+"="+overlay.Settings(job.Conditions, job.Split, job.Trace))
	}
	if zone := job.Conditions.Zone; zone != "" {
		env = append(env, "TZ="+zone)
	}
	if cpus := job.Conditions.CPU; cpus > 0 {
		env = append(env, "GOMAXPROCS="+strconv.Itoa(cpus))
	}
	return env
}

func (s *Suite) environment(l launch, temp string) []string {
	env := append(os.Environ(),
		"PWD="+s.Package.Dir,
		"PATH="+filepath.Join(s.Rig.Toolchain.GOROOT, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"),
		"FLAKEHUNT_WORKER="+strconv.Itoa(l.worker))
	for _, name := range []string{"TMPDIR", "GOTMPDIR", "TMP", "TEMP"} {
		if !s.usersTemp.Load() && (name == "TMPDIR" || os.Getenv(name) != "") {
			env = append(env, name+"="+temp)
		}
	}
	if l.job.Conditions.Race || s.Rig.Flags.Race {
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
func (s *Suite) Recipe(ctx context.Context, job Job) (Recipe, error) {
	binary, err := s.Binary(ctx, job.variant())
	if err != nil {
		return Recipe{}, err
	}
	job.Conditions, err = s.resolveOrder(ctx, job.Conditions)
	return Recipe{Binary: binary, Env: s.settings(job), Args: append([]string{"-test.v"}, s.testFlags(launch{job: job})...)}, err
}
