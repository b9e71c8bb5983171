//go:build yunikorn

package yunikorn

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/quotaworld"
)

const (
	pins      = "../../../../regressions/yunikorn"
	fixedPins = "../../../../regressions/yunikorn-v1.6.0"
	// longTimeout is a time that no machine is slow enough to need.
	longTimeout = 10 * time.Minute
)

func connectTo(t *testing.T, source string) world.Subject {
	subject, err := Connect(t.Context(), Options{Source: source, Timeout: longTimeout, Progress: io.Discard})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, subject.Close()) })
	return subject
}

// examine plays the files of a directory, and returns the outcomes by name.
func examine(t *testing.T, subject world.Subject, dir string) map[string]check.Outcome {
	files, err := check.LoadAll(dir)
	require.NoError(t, err)
	require.NotEmpty(t, files)
	judge, err := check.NewJudge(t.Context(), world.List{quotaworld.World}, subject, check.Selection{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, judge.Close()) })
	outcomes := map[string]check.Outcome{}
	for _, file := range files {
		outcome, err := judge.Examine(file.Scenario)
		require.NoError(t, err)
		require.NoError(t, outcome.Skipped, file.Path)
		outcomes[strings.TrimSuffix(filepath.Base(file.Path), ".yaml")] = outcome
	}
	return outcomes
}

func requireFailsAsPinned(t *testing.T, outcomes map[string]check.Outcome) {
	for name, outcome := range outcomes {
		require.True(t, outcome.Failed(), "%s passes", name)
		assert.Equal(t, outcome.Run.Scenario.Breaks.Kind, outcome.Violations[0].Kind, name)
	}
}

func TestPinsFailOnTheirReleases(t *testing.T) {
	newest := connectTo(t, "")
	requireFailsAsPinned(t, examine(t, newest, pins))
	requireFailsAsPinned(t, examine(t, connectTo(t, Oldest), fixedPins))
	for name, outcome := range examine(t, newest, fixedPins) {
		assert.Empty(t, outcome.Violations, "%s on %s", name, Newest)
	}
}

func TestASearchFindsOnlyWhatIsPinned(t *testing.T) {
	files, err := check.LoadAll(pins)
	require.NoError(t, err)
	// Shrinking is left to the next test, since the kinds show without it.
	search := check.Search{World: quotaworld.World, Subject: connectTo(t, ""), Seed: "yunikorn", Cases: 600, Parallel: 2, ShrinkFor: time.Nanosecond}
	result, err := search.Run(t.Context())
	require.NoError(t, err)
	assert.Zero(t, result.Skipped, result.WhySkipped)
	assert.NotEmpty(t, result.Findings)
	for _, f := range result.Findings {
		assert.True(t, slices.ContainsFunc(files, func(file check.File) bool { return file.Scenario.Breaks.Kind == f.Kind }), "nothing like this is pinned:\n%s", f.Scenario())
	}
}

// The checkout is the newest release with one bug fixed and one planted.
func TestACheckoutIsComparedWithTheRelease(t *testing.T) {
	tool, err := findToolchain(t.Context(), t.TempDir(), t.TempDir())
	require.NoError(t, err)
	release, err := tool.download(t.Context(), t.TempDir(), Newest)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(release)))
	for file, edit := range map[string][2]string{
		"preemption.go": {"qps.AskQueue.QueuePath, qps.QueuePath)", `qps.AskQueue.QueuePath+".", qps.QueuePath+".")`},
		"queue.go":      {"sq.DecPreemptingResource(preempting)", ""},
	} {
		path := filepath.Join(dir, "pkg/scheduler/objects", file)
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Contains(t, string(text), edit[0])
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(text), edit[0], edit[1], 1)), 0o600))
	}
	checkout := connectTo(t, dir)
	onCheckout := examine(t, checkout, pins)
	assert.Empty(t, onCheckout["name-prefix"].Violations)
	shared := onCheckout["victim-below-guarantee"]
	cause, _ := checkout.Cause(shared.Run, shared.Violations[0])
	assert.Equal(t, "victim left below its guarantee, as in "+Newest, cause)

	search := check.Search{World: quotaworld.World, Subject: checkout, Rules: check.Selection{Only: []string{"books-balance"}}, Seed: "yunikorn", Cases: 600, Parallel: 2, ShrinkFor: longTimeout}
	result, err := search.Run(t.Context())
	require.NoError(t, err)
	at := slices.IndexFunc(result.Findings, func(f check.Finding) bool {
		return f.Cause == "what a queue has exiting is off after stop, unlike "+Newest
	})
	require.GreaterOrEqual(t, at, 0, "the planted bug is not among the %d findings", len(result.Findings))
	planted, fixed := result.Findings[at], examine(t, connectTo(t, ""), pins)["name-prefix"]
	assert.LessOrEqual(t, len(planted.Run.Scenario.Steps), 8, "steps once shrunk:\n%s", planted.Scenario())

	// goTest runs the test that is written for a finding, in the checkout.
	goTest := func(run *rule.Run, v rule.Violation) (string, error) {
		path := filepath.Join(t.TempDir(), "finding_test.go")
		require.NoError(t, os.WriteFile(path, attachTest("finding", run, v)["finding_test.go"], 0o600))
		binary := filepath.Join(t.TempDir(), "finding.exe")
		overlay, err := writeOverlay(tool.root, t.TempDir())
		require.NoError(t, err)
		_, err = tool.run(t.Context(), dir, append(compileFlags(binary), "-overlay", overlay, path)...) // as the adapter is, so that the cache has the rest
		require.NoError(t, err)
		output, err := exec.CommandContext(t.Context(), binary).CombinedOutput()
		return string(output), err
	}
	output, err := goTest(planted.Run, planted.Violation)
	require.Error(t, err)
	assert.Contains(t, output, planted.Message)
	output, err = goTest(fixed.Run, fixed.Violations[0])
	assert.NoError(t, err, output)
}
