//go:build e2e

package protocol

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/targets/protocol/child"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// patient is a timeout that only a real hang reaches.
const patient = 5 * time.Minute

// TestMain lets this binary be a target: the reference, but for a load at one of the instants below.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "be-a-target" {
		os.Exit(m.Run())
	}
	reference := catalog.Reference()
	quirky := target.Target{Capabilities: reference.Capabilities, Open: func(ctx context.Context) (target.Session, error) {
		session, err := reference.Open(ctx)
		return quirks{session}, err
	}}
	if err := Serve(context.Background(), quirky, os.Stdin, os.Stdout); err != nil {
		panic(err)
	}
}

const (
	hangs = -987_654_001 - iota
	crashes
	logs
	floods
	forgetsVcores
	errs
	declines
	repeats
)

type quirks struct{ target.Session }

func (q quirks) Do(step scenario.Step) (target.Reply, error) {
	if step.Load == nil {
		return q.Session.Do(step)
	}
	switch step.Load.At {
	case hangs:
		time.Sleep(patient)
	case crashes:
		fmt.Fprint(os.Stderr, strings.Repeat("chatter\n", 100_000), "last words")
		os.Exit(3)
	case logs:
		fmt.Println("DEBUG loading")
	case floods:
		fmt.Print(strings.Repeat("x", 2*child.MaxLine))
	case forgetsVcores:
		fmt.Println(`{"memory":0}`)
	case repeats:
		fmt.Println(`{"memory":0,"vcores":0}`)
	case errs:
		return target.Reply{}, errors.New("out of cheese")
	case declines:
		return target.Reply{}, errors.ErrUnsupported
	}
	return q.Session.Do(step)
}

var setup = scenario.Setup{Plan: &scenario.Plan{Step: 1, MaxPeriod: 1, Policy: scenario.Policy{Name: scenario.NoOverCommit}}}

func load(at int64) scenario.Step { return scenario.Step{Load: &scenario.Instant{At: at}} }

func self() Program {
	return Program{Command: []string{os.Args[0], "be-a-target"}, Timeout: patient}
}

func open(ctx context.Context, t *testing.T) *session {
	subject, err := self().Connect(t.Context(), io.Discard)
	require.NoError(t, err)
	opened, err := subject.Open(ctx)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, errors.Join(opened.Close(), subject.Close())) })
	return opened.(*session)
}

func TestFailuresAreToldApartAndSurvived(t *testing.T) {
	s := open(t.Context(), t)
	for _, c := range []struct {
		at     int64
		kind   target.FailureKind
		detail string
	}{
		{hangs, target.Hang, "no reply within"},
		{crashes, target.Crash, `(?s)exit status 3.*last words$`},
		{logs, target.Malformed, "got `DEBUG loading`.*stderr"},
		{floods, target.Malformed, "1 MiB"},
		{forgetsVcores, target.Malformed, "both amounts"},
		{errs, target.Errored, "out of cheese"},
	} {
		require.NoError(t, s.Start(setup))
		if c.kind == target.Hang {
			s.timeout = time.Millisecond
		}
		_, err := s.Do(load(c.at))
		failure, ok := errors.AsType[*target.Failure](err)
		require.True(t, ok, "want a %s, got %v", c.kind, err)
		require.Equal(t, c.kind, failure.Kind)
		require.Regexp(t, c.detail, failure.Detail)
		require.Less(t, len(failure.Detail), 5000, "bytes of detail; only the end of stderr is kept")

		require.NoError(t, s.Start(setup), "starting again after a %s", c.kind)
		reply, err := s.Do(load(0))
		require.NoError(t, err)
		require.Equal(t, &scenario.Resource{}, reply.Resource)
	}
	_, err := s.Do(load(declines))
	require.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestASurplusLineIsChargedToItsOwnScenario(t *testing.T) {
	s := open(t.Context(), t)
	playRepeating := func() {
		require.NoError(t, s.Start(setup))
		_, err := s.Do(load(repeats))
		require.NoError(t, err)
	}
	playRepeating()
	require.ErrorContains(t, s.Confirm(setup), "got two lines")
	playRepeating()
	require.NoError(t, s.Start(setup), "the next scenario is not to blame")
	require.NoError(t, s.Confirm(setup))
}

func TestAnInterruptIsNoFinding(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := open(ctx, t)
	require.NoError(t, s.Start(setup))
	cancel()
	_, err := s.Do(load(hangs))
	require.ErrorIs(t, err, context.Canceled)
}

func TestAProgramThatDoesNotGreetIsUnusable(t *testing.T) {
	for want, command := range map[string][]string{
		"cannot start":          {filepath.Join(t.TempDir(), "absent")},
		"flag provided but not": {os.Args[0], "-no-such-flag"},
		"write logs to stderr":  {os.Args[0], "-test.list=TestAnInterrupt"},
	} {
		_, err := Program{Command: command, Timeout: patient}.Connect(t.Context(), io.Discard)
		require.ErrorContains(t, err, want)
		require.NotErrorAs(t, err, new(*target.Failure), "a failure would be reported as a finding")
	}
}

func search(t *testing.T, program Program, world string, cases int) check.Result {
	var warnings strings.Builder
	subject, err := program.Connect(t.Context(), &warnings)
	require.NoError(t, err)
	defer func() { require.NoError(t, subject.Close()) }()
	require.Empty(t, warnings.String())
	w, err := catalog.World(world)
	require.NoError(t, err)
	result, err := check.Search{World: w, Subject: subject, Seed: "protocol", Cases: cases, Parallel: 2}.Run(t.Context())
	require.NoError(t, err)
	return result
}

func TestTheReferenceIsCleanThroughTheProtocol(t *testing.T) {
	for _, world := range catalog.Names() {
		result := search(t, self(), world, 60)
		require.Empty(t, result.Findings, world)
		require.Equal(t, 60, result.Cases, "%s: cases played of 60; one was skipped because %v", world, result.WhySkipped)
	}
}

// example returns the manual's target, with each old string replaced by the new one after it.
func example(t *testing.T, oldNew ...string) Program {
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Skip("the example target needs python3")
	}
	source, err := os.ReadFile("../../../../docs/examples/plan_target.py")
	require.NoError(t, err)
	edited := strings.NewReplacer(oldNew...).Replace(string(source))
	require.Equal(t, len(oldNew) == 0, edited == string(source), "the example must hold %q", oldNew)
	path := filepath.Join(t.TempDir(), "target.py")
	require.NoError(t, os.WriteFile(path, []byte(edited), 0o600))
	return Program{Command: []string{python, path}, Timeout: patient}
}

func TestTheExampleIsClean(t *testing.T) {
	result := search(t, example(t), "plan", 1000)
	require.Empty(t, result.Findings)
	require.Equal(t, 1000, result.Cases, "cases played of 1,000; one was skipped because %v", result.WhySkipped)
}

func TestOneWrongComparisonIsFoundAndShrunk(t *testing.T) {
	result := search(t, example(t, `total["vcores"] > `, `total["vcores"] >= `), "plan", 60)
	require.NotEmpty(t, result.Findings)
	require.Len(t, result.Findings[0].Run.Scenario.Steps, 1, "steps of\n%s", result.Findings[0].Scenario())
}

func TestACrashIsShrunkAndTheSearchGoesOn(t *testing.T) {
	result := search(t, example(t, "self.reservations.pop(key, None)", "self.reservations.pop(-key)"), "plan", 40)
	require.Equal(t, 40, result.Cases, "cases played of 40")
	require.NotEmpty(t, result.Findings)
	require.Contains(t, result.Findings[0].Message, "KeyError")
	require.Len(t, result.Findings[0].Run.Scenario.Steps, 1, "steps of\n%s", result.Findings[0].Scenario())
}
