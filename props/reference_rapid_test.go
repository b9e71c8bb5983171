package props_test

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/internal/plantest"
)

// checkSeeded is rapid.Check with a fixed seed, unless the command line or the environment gives one.
func checkSeeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	seed := flag.Lookup("rapid.seed").Value
	if seed.String() == "0" && os.Getenv("RAPID_SEED") == "" {
		require.NoError(t, seed.Set("7548"))
		defer func() { require.NoError(t, seed.Set("0")) }()
	}
	rapid.Check(t, property)
}

func rapidSource(t *rapid.T) plantest.Source {
	return func(n int64) int64 { return rapid.Int64Range(0, n-1).Draw(t, "choice") }
}

func TestRapidReferenceAgreesWithOracle(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		c := plantest.DrawPlan(rapidSource(t))
		naive := c.Plan
		reference, err := plan.New(c.Config(plantest.Unscaled))
		require.NoError(t, err)
		actions := map[string]func(*rapid.T){"": func(t *rapid.T) {
			at := rapid.Int64Range(-12, 70).Draw(t, "instant")
			load := reference.LoadAt(at)
			require.EqualValues(t, naive.Load("", at), [2]int64{load.Memory, load.Vcores}, "%v", plantest.Failure{Case: c, Scale: plantest.Unscaled, LoadAt: &at})
		}}
		for _, op := range []string{"add", "update", "delete", "set_capacity"} {
			actions[op] = func(t *rapid.T) {
				step := c.DrawStep(rapidSource(t), op)
				c.Steps = append(c.Steps, step)
				require.Equal(t, step.Ask(&naive), plantest.OutcomeOf(step.Play(reference, plantest.Unscaled)), "%v", plantest.Failure{Case: c, Scale: plantest.Unscaled})
			}
		}
		t.Repeat(actions)
	})
}
