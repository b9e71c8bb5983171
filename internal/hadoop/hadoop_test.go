//go:build hadoop

package hadoop

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/props/catalog"
	"github.com/snag/snag/internal/props/check"
	"github.com/snag/snag/internal/props/world"
	"github.com/snag/snag/props/scenario"
)

// timeout is long enough for a busy machine, and is waited out once for each real hang.
const timeout = 8 * time.Second

func connectTo(t *testing.T, o Options) world.Subject {
	o.Timeout, o.Progress = timeout, io.Discard
	subject, err := Connect(t.Context(), o)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, subject.Close()) })
	return subject
}

func judgeOf(t *testing.T, subject world.Subject) *check.Judge {
	judge, err := check.NewJudge(t.Context(), subject, check.Selection{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, judge.Close()) })
	return judge
}

func regressions(t *testing.T) []check.File {
	files, err := check.LoadAll("../../regressions/hadoop")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	return files
}

func nameOf(file check.File) string { return strings.TrimSuffix(filepath.Base(file.Path), ".yaml") }

// absent lists the regressions that a release passes, as docs/hadoop.md does.
var absent = map[string][]string{
	"3.5.0": {"offer-rounds-to-zero", "yarn-8513"},
}

// Each regression is named after its cause, so this also checks the naming of causes.
func TestRegressions(t *testing.T) {
	for _, version := range Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			subject := connectTo(t, Options{Version: version})
			require.Equal(t, "Hadoop "+version, subject.Name)
			judge, tests := judgeOf(t, subject), map[string][]byte{}
			for _, file := range regressions(t) {
				outcome, err := judge.Examine(withoutWants(file.Scenario))
				require.NoError(t, err)
				require.NoError(t, outcome.Skipped, file.Path)
				if !assert.Equal(t, !slices.Contains(absent[version], nameOf(file)), outcome.Failed(), "whether %s fails", file.Path) || !outcome.Failed() {
					continue
				}
				name, explanation := subject.Cause(outcome.Run, outcome.Violations[0])
				assert.Equal(t, nameOf(file), name, "the cause of %s", outcome.Violations[0].Message)
				assert.NotEmpty(t, explanation, file.Path)
				for name, java := range subject.Attach(nameOf(file), outcome.Run, outcome.Violations[0]) {
					tests[name] = java
				}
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

func TestEveryCauseIsPinnedAndDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/hadoop.md")
	require.NoError(t, err)
	for name := range explanations {
		assert.FileExists(t, "../../regressions/hadoop/"+name+".yaml")
		assert.Contains(t, string(manual), "regressions/hadoop/"+name+".yaml")
	}
}

func search(t *testing.T, s check.Search, worldName string) check.Result {
	var err error
	s.World, err = catalog.World(worldName)
	require.NoError(t, err)
	s.Seed, s.Parallel = "hadoop", 2
	result, err := s.Run(t.Context())
	require.NoError(t, err)
	return result
}

func TestASearchRediscoversTheKnownDefects(t *testing.T) {
	// Shrinking the hang would use up the whole minute that shrinking has.
	result := search(t, check.Search{Subject: connectTo(t, Options{}), Cases: 3000, Rules: check.Selection{Skip: []string{"responds"}}}, "plan")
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
	for _, name := range []string{"capacity", "fair"} {
		result := search(t, check.Search{Subject: connectTo(t, Options{}), Cases: 150, Known: regressions(t)}, name)
		assert.Greater(t, result.Cases, 100, "%s: cases played of 150; one was skipped because %v", name, result.WhySkipped)
		for _, f := range result.Findings {
			assert.NotEmpty(t, f.Known, "a new finding:\n%s", f.Scenario())
		}
	}
}

func TestAChangedClassChangesTheVerdicts(t *testing.T) {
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

	shared, err := scenario.Load("../../regressions/hadoop/average-sampling.yaml")
	require.NoError(t, err)
	outcome, err = judge.Examine(shared)
	require.NoError(t, err)
	name, _ = subject.Cause(outcome.Run, outcome.Violations[0])
	require.Equal(t, "average-sampling", name)
}
