//go:build e2e

package command

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

const causesModule = "../testdata/causes"

// planted is what a fixture's blame comments say about one test.
type planted struct {
	cause    vary.Cause
	partners []string
	lines    []string
}

var blameComment = regexp.MustCompile(`// blame (\S+) (\S+)(.*)`)

func plantedIn(t *testing.T, module string, packages ...string) map[string]*planted {
	t.Helper()
	flakes := map[string]*planted{}
	files, err := fs.Glob(os.DirFS(module), "*/*.go")
	require.NoError(t, err)
	for _, file := range files {
		text, err := fs.ReadFile(os.DirFS(module), file)
		require.NoError(t, err)
		for i, line := range strings.Split(string(text), "\n") {
			parts := blameComment.FindStringSubmatch(line)
			if parts != nil && slices.Contains(packages, "./"+path.Dir(file)) {
				flakes[parts[1]] = cmp.Or(flakes[parts[1]], &planted{cause: vary.Cause(parts[2]), partners: strings.Fields(parts[3])})
				flakes[parts[1]].lines = append(flakes[parts[1]].lines, fmt.Sprintf("%s:%d", file, i+1))
			}
		}
	}
	return flakes
}

// requireDiagnosed checks that the findings are the planted flakes and no others.
func requireDiagnosed(t *testing.T, flakes map[string]*planted, r *report.Report, out result) {
	t.Helper()
	for _, f := range r.Findings {
		assert.Contains(t, flakes, f.Test, "a false alarm")
	}
	for test, want := range flakes {
		i := slices.IndexFunc(r.Findings, func(f report.Finding) bool { return f.Test == test })
		if !assert.GreaterOrEqual(t, i, 0, "%s was not found", test) {
			continue
		}
		f := r.Findings[i]
		assert.Equal(t, want.cause, f.Cause, test)
		assert.Contains(t, want.lines, f.At, test)
		assert.ElementsMatch(t, want.partners, f.Partners, test)
		assert.True(t, f.Replay.Tried > 0 && 10*f.Replay.Reproduced >= 9*f.Replay.Tried,
			"%s: its replay failed in %d of %d runs, and nine in ten is the least for a named cause", test, f.Replay.Reproduced, f.Replay.Tried)
	}
	if t.Failed() {
		t.Fatal(out.Stdout, out.Stderr)
	}
}

// ampleBudget replaces the default time for diagnosis, which a busy machine can use up on these many flakes.
const ampleBudget = "-budget=15m"

// TestEveryCauseIsNamed uses the seed in FLAKEHUNT_TEST_SEED, or 1.
func TestEveryCauseIsNamed(t *testing.T) {
	packages := []string{"./calendar", "./draws", "./healthy", "./port", "./served", "./state", "./stuck", "./timing"}
	flakes := plantedIn(t, causesModule, packages...)
	r, out := huntIn(t, causesModule, append(packages, "-count", "100", ampleBudget, "-memory", "512MB", "-seed", cmp.Or(os.Getenv("FLAKEHUNT_TEST_SEED"), "1"))...)
	requireDiagnosed(t, flakes, r, out)
	require.Equal(t, cli.Findings, out.Status)
	require.Len(t, r.Groups(), len(flakes), "each planted flake is a bug of its own")
	reproduced, tried := 0, 0
	for _, f := range r.Findings {
		reproduced, tried = reproduced+f.Replay.Reproduced, tried+f.Replay.Tried
	}
	t.Logf("%d flakes, %d findings; the replays reproduced %d of %d", len(flakes), len(r.Findings), reproduced, tried)
	require.Contains(t, out.Stdout, "listen on a fixed port (127.0.0.1:28471)")
	require.Regexp(t, `timing_test.go:\d+  \(the select\)`, out.Stdout, "TestStopsBeforeTheJob needs a late goroutine and then an unlucky select")
	require.Contains(t, out.Stdout, "fails whenever the clock is shifted")
	require.NotContains(t, out.Stdout, "TestTimerSendsThePresentTime\n", "not even a note: its clock is the timer's")
	require.NotContains(t, out.Stdout, "hooks", "the hooks must never crash")
}

// TestEveryHookWorks is the quick check that .ci/run repeats on each Go release.
func TestEveryHookWorks(t *testing.T) {
	tests := []string{"TestJoinedKeys", "TestFirstOfManyKeys", "TestResultBeforeDone", "TestJitter", "TestSeededByTheSecond",
		"TestSleepsForWorker", "TestLostUpdate", "TestStampIsNow", "TestEpochDate", "TestSplitsEvenly", "TestBackgroundPanic"}
	packages := []string{"./calendar", "./draws", "./healthy", "./stuck", "./timing"}
	all, flakes := plantedIn(t, causesModule, packages...), map[string]*planted{}
	for _, test := range tests {
		flakes[test] = all[test]
	}
	r, out := huntIn(t, causesModule, append(packages, "-vet=off", "-count", "60", ampleBudget, "-vary", "rand,map,select,clock,tz,cpu,schedule,interleave",
		"-run", "^("+strings.Join(tests, "|")+"|TestBusyHooks|TestAllocations|TestFakeTime|TestPrintsLookalikes)$")...)
	require.NotContains(t, out.Stderr, "warning", "every patch must fit %s", r.Go)
	requireDiagnosed(t, flakes, r, out)
	require.True(t, slices.ContainsFunc(r.Tests, func(test report.Test) bool { return test.Interleavings > 1 && test.FurtherSeeds > 1 }),
		"some healthy test must have been searched in repetitions")
}

func TestFrameworks(t *testing.T) {
	const module = "../testdata/frameworks"
	packages := []string{"./healthy", "./specs", "./suites"}
	r, out := huntIn(t, module, append(packages, "-count", "40", ampleBudget, "-vary", "rand,map,select,clock,tz,cpu,schedule,order,repeat")...)
	requireDiagnosed(t, plantedIn(t, module, packages...), r, out)
	require.Contains(t, out.Stdout, "spec    Cache starts empty")
	for _, f := range r.Findings {
		again := finish(t, command(t, module, "sh", "-c", f.Replay.Command))
		require.Equal(t, cli.Findings, again.Status, "%s\n%s%s", f.Replay.Command, again.Stdout, again.Stderr)
	}
	require.Contains(t, out.Stdout, "ginkgo.seed=")
	require.Contains(t, out.Stdout, "rapid.seed=")
}
