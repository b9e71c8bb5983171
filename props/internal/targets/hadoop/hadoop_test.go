//go:build hadoop

package hadoop

import (
	"cmp"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
)

const (
	// longTimeout is a time that no machine is slow enough to need.
	longTimeout = 10 * time.Minute
	// shortTimeout is the timeout where Hadoop really hangs, since it is waited out. A step takes milliseconds.
	shortTimeout = 6 * time.Second
	// hangingRegression is the regression that hangs.
	hangingRegression = "average-hangingRegression-loop"
)

func connectTo(t *testing.T, o Options) world.Subject {
	o.Timeout, o.Progress = cmp.Or(o.Timeout, longTimeout), io.Discard
	subject, err := Connect(t.Context(), o)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, subject.Close()) })
	return subject
}

func judgeOf(t *testing.T, subject world.Subject) *check.Judge {
	judge, err := check.NewJudge(t.Context(), catalog.Worlds, subject, check.Selection{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, judge.Close()) })
	return judge
}

func regressions(t *testing.T) []check.File {
	files, err := check.LoadAll("../../../../regressions/hadoop")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	return files
}

func nameOf(file check.File) string { return strings.TrimSuffix(filepath.Base(file.Path), ".yaml") }

// Each regression is named after its cause, so this also checks the naming of causes.
func TestRegressions(t *testing.T) {
	t.Parallel()
	for _, version := range Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			subject := connectTo(t, Options{Version: version})
			require.Equal(t, "Hadoop "+version, subject.Name)
			usual, withShortTimeout := judgeOf(t, subject), judgeOf(t, connectTo(t, Options{Version: version, Timeout: shortTimeout}))
			tests := map[string][]byte{}
			for _, file := range regressions(t) {
				judge := usual
				if nameOf(file) == hangingRegression {
					judge = withShortTimeout
				}
				outcome, err := judge.Examine(withoutWants(file.Scenario))
				require.NoError(t, err)
				require.NoError(t, outcome.Skipped, file.Path)
				if !assert.True(t, outcome.Failed(), "whether %s fails", file.Path) {
					continue
				}
				name, explanation := subject.Cause(outcome.Run, outcome.Violations[0])
				assert.Equal(t, nameOf(file), name, "the cause of %s", outcome.Violations[0].Message)
				assert.NotEmpty(t, explanation, file.Path)
				maps.Copy(tests, subject.Attach(nameOf(file), outcome.Run, outcome.Violations[0]))
			}
			runJUnit(t, version, tests)
		})
	}
}

func withoutWants(s scenario.Scenario) scenario.Scenario {
	s = s.Clone()
	for i := range s.Steps {
		s.Steps[i].Want = scenario.Want{}
	}
	return s
}

func search(t *testing.T, s check.Search, worldName string) check.Result {
	var err error
	s.World, err = catalog.World(worldName)
	require.NoError(t, err)
	s.Seed, s.Parallel, s.ShrinkFor = "hadoop", 1, longTimeout
	result, err := s.Run(t.Context())
	require.NoError(t, err)
	return result
}

func TestASearchRediscoversTheKnownDefects(t *testing.T) {
	t.Parallel()
	// Hangs are skipped, since each try at shrinking one costs a timeout.
	result := search(t, check.Search{Subject: connectTo(t, Options{Timeout: shortTimeout}), Cases: 1500, Rules: check.Selection{Skip: []string{"responds"}}}, "plan")
	steps := map[string]int{}
	for _, f := range result.Findings {
		steps[f.Cause] = len(f.Run.Scenario.Steps)
	}
	small := slices.DeleteFunc([]string{
		"yarn-7548-overflow", "update-loses-reservation", "update-double-count", "average-sampling",
		"periodic-capacity-horizon", "vector-min", "periodic-average-horizon", "negative-time-phase",
	}, func(cause string) bool { return steps[cause] == 0 || steps[cause] > 3 })
	require.Contains(t, small, "yarn-7548-overflow", "steps by cause: %v", steps)
	require.GreaterOrEqual(t, len(small), 6, "admission defects found in three steps or fewer; steps by cause: %v", steps)
}

func TestTheSchedulersBreakRulesOnlyInKnownWays(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"capacity", "fair"} {
		result := search(t, check.Search{Subject: connectTo(t, Options{}), Cases: 60, Known: regressions(t)}, name)
		assert.Greater(t, result.Cases, 40, "%s: cases played of 60; one was skipped because %v", name, result.WhySkipped)
		for _, f := range result.Findings {
			assert.NotEmpty(t, f.Known, "a new finding:\n%s", f.Scenario())
		}
	}
}

func TestAChangedClassChangesTheVerdicts(t *testing.T) {
	t.Parallel()
	classes := t.TempDir()
	compile(t, Versions[0], classes, "", filepath.Join("testdata", "NoOverCommitPolicy.java"))
	overfull, err := scenario.Parse("overfull", strings.NewReader(`
plan: {capacity: {memory: 1, vcores: 1}, policy: no-overcommit}
steps:
  - add: {id: 1, user: a, intervals: [{from: 0, to: 1, memory: 2, vcores: 2}]}`))
	require.NoError(t, err)
	subject := connectTo(t, Options{Classpath: classes})
	judge := judgeOf(t, subject)

	outcome, err := judge.Examine(overfull)
	require.NoError(t, err)
	require.Equal(t, scenario.Accepted, outcome.Run.Replies[0].Verdict)
	name, explanation := subject.Cause(outcome.Run, outcome.Violations[0])
	require.Empty(t, name, "a bug of the build's own must not pass for one of the release's")
	require.Contains(t, explanation, "without -classpath")

	shared, err := scenario.Load("../../../../regressions/hadoop/average-sampling.yaml")
	require.NoError(t, err)
	outcome, err = judge.Examine(shared)
	require.NoError(t, err)
	name, _ = subject.Cause(outcome.Run, outcome.Violations[0])
	require.Equal(t, "average-sampling", name)
}
