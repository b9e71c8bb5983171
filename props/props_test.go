package props_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A recorder takes the failures that a test expects.
type recorder struct {
	testing.TB
	failures []string
}

func (r *recorder) Error(args ...any) { r.failures = append(r.failures, fmt.Sprint(args...)) }

func TestCheckReportsOneBugOnceWithACommandThatHoldsItsScenario(t *testing.T) {
	r := &recorder{TB: t}
	props.Check(r, forgetfulTarget, props.Cases(40))
	require.Len(t, r.failures, 1)
	_, command, _ := strings.Cut(r.failures[0], "\nsnag pin ")
	words, err := shellquote.Split(command)
	require.NoError(t, err)
	s, err := scenario.Parse("argument", strings.NewReader(words[len(words)-1]))
	require.NoError(t, err)
	assert.Len(t, s.Steps, 2)
	assert.Error(t, props.Property(forgetfulTarget)(s))
	assert.NoError(t, props.Property(listTarget)(s))
}

type panickingPlan struct{ *listPlan }

func (panickingPlan) Delete(int64) scenario.Verdict { panic("no deleting") }

func TestProperty(t *testing.T) {
	pinned, err := scenario.Load("testdata/regressions/refused-update.yaml")
	require.NoError(t, err)

	t.Run("a panic is a finding with its place", func(t *testing.T) {
		err := props.Property(narrowed(target.FromPlan(func(p scenario.Plan) panickingPlan { return panickingPlan{newListPlan(p)} })))(pinned)
		assert.ErrorContains(t, err, "crash on delete: panic: no deleting")
		assert.ErrorContains(t, err, "props_test.go:")
	})
	t.Run("a scenario that the target does not take is no success", func(t *testing.T) {
		periodic := pinned.Clone()
		periodic.Steps[0].Add.Period = 1
		assert.ErrorIs(t, props.Property(listTarget)(periodic), errors.ErrUnsupported)
	})
	t.Run("skipped rules are not applied", func(t *testing.T) {
		short := pinned.Clone()
		short.Steps = short.Steps[:2]
		assert.Error(t, props.Property(forgetfulTarget)(short))
		assert.NoError(t, props.Property(forgetfulTarget, props.SkipRules("refusal-changes-nothing", "delete-undoes-add", "unchanged-update-accepted"))(short))
	})
	t.Run("mistakes in the call are errors", func(t *testing.T) {
		assert.ErrorContains(t, props.Property(listTarget, props.SkipRules("nope"))(pinned), `unknown rule "nope"`)
		assert.ErrorContains(t, props.Property(target.Target{})(pinned), "no Open function")
		assert.ErrorContains(t, props.Property(target.New(target.Capabilities{Name: "mine"}, nil))(pinned), "expected plan")
		for misspelt, capabilities := range map[string]target.Capabilities{
			`unknown world "fare"`:           {Supports: []string{"plan", "fare"}},
			`unknown step "remove"`:          {Supports: []string{"plan"}, Steps: []string{"add", "remove"}},
			`unknown policy "no_overcommit"`: {Supports: []string{"plan"}, Policies: []string{"no_overcommit"}},
		} {
			assert.ErrorContains(t, props.Property(target.New(capabilities, nil))(pinned), misspelt)
		}
		assert.ErrorContains(t, props.Property(listTarget)(scenario.Scenario{}), "expected plan")
	})
}
