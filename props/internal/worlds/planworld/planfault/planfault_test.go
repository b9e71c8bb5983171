package planfault

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/oracle"
	"github.com/snag/snag/internal/plantest"
	"github.com/snag/snag/props/internal/worlds/planworld"
)

func planted(t *testing.T, name string, config plan.Config) planworld.Plan {
	t.Helper()
	for _, f := range faults {
		if f.name == name {
			p, err := f.new(config)
			require.NoError(t, err)
			return p
		}
	}
	t.Fatalf("no fault is named %s", name)
	return nil
}

func TestFaultsGiveHadoopsVerdictsOnItsMinimalInputs(t *testing.T) {
	faultOf := map[string]string{
		"yarn-7548-b-overflow": "yarn-7548-overflow", "overflow-periodic-single": "yarn-7548-overflow",
		"yarn-7548-a-as-submitted": "yarn-7548-lost-lap", "yarn-7548-a-as-intended": "yarn-7548-lost-lap",
		"sampling-rejects": "average-sampling", "sampling-accepts": "average-sampling", "rounding": "average-rounding",
		"vector-min-no-overcommit": "vector-min", "vector-min-quota": "vector-min",
	}
	for _, c := range plantest.Minimal(t) {
		name, renamed := faultOf[c.Name]
		if !renamed {
			name = c.Name
		}
		p := planted(t, name, c.Config(plantest.Unscaled))
		for i, step := range c.Steps {
			assert.Equal(t, step.Hadoop, plantest.OutcomeOf(step.Play(p, plantest.Unscaled)).Verdict(), "%s, step %d", c.Name, i+1)
		}
		if name == "update-loses-reservation" {
			assert.Zero(t, p.LoadAt(0), "the reservation should be lost")
		}
	}
}

func TestTheLostLap(t *testing.T) {
	c := plantest.Case{Plan: oracle.Plan{Capacity: oracle.Amount{8, 8}, MaxPeriod: 2, Window: 2, Instantaneous: 750_000, Average: 250_000}}
	for offset, want := range []oracle.Outcome{oracle.Average, oracle.Accepted} {
		p, from := planted(t, "yarn-7548-lost-lap", c.Config(plantest.Unscaled)), int64(offset)
		step := plantest.Step{Op: "add", Reservation: oracle.Reservation{
			User: "a", Period: 2, Intervals: []oracle.Interval{{From: from, To: from + 3, Amount: oracle.Amount{2, 2}}},
		}}
		require.Equal(t, want, plantest.OutcomeOf(step.Play(p, plantest.Unscaled)), "offset %d", offset)
		if want == oracle.Accepted {
			assert.Equal(t, []resource.Vector{{}, {Memory: 2, Vcores: 2}}, []resource.Vector{p.LoadAt(0), p.LoadAt(1)})
		}
	}
}

// A fault that was wrong everywhere, or that crashed, would be found for the wrong reason.
func TestFaultsAreMostlyRightAtEveryScale(t *testing.T) {
	const cases = 25
	for _, f := range faults {
		random, wrong := rand.New(rand.NewPCG(5, 6)), 0
		for range cases {
			c, _ := plantest.Draw(random.Int64N).Answered()
			for _, scale := range c.Scales() {
				p := planted(t, f.name, c.Config(scale))
				for _, step := range c.Steps {
					if plantest.OutcomeOf(step.Play(p, scale)).Verdict() != step.Want.Verdict() && scale == plantest.Unscaled {
						wrong++
						break
					}
				}
			}
		}
		assert.Less(t, wrong, cases/2, "%s is wrong in %d of %d cases", f.name, wrong, cases)
	}
}
