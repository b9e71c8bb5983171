package props_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/commands"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/internal/oracle"
	"github.com/snag/snag/internal/plantest"
)

// checkGopter runs one property on a random stream of its own.
func checkGopter(t *testing.T, cases int, property gopter.Prop) {
	t.Helper()
	parameters := gopter.DefaultTestParametersWithSeed(7548)
	parameters.MinSuccessfulTests, parameters.MaxSize = cases, 24
	result := property.Check(parameters)
	require.True(t, result.Passed(), "%v: %v %v\n%v", result.Status, result.Error, result.Labels, result.Args)
	require.Equal(t, cases, result.Succeeded)
}

func gopterDraw[T any](draw func(plantest.Source) T) gopter.Gen {
	return func(p *gopter.GenParameters) *gopter.GenResult {
		return gopter.NewGenResult(draw(p.Rng.Int63n), gopter.NoShrinker)
	}
}

// oracleState is the model: the steps so far, and the oracle after them.
type oracleState struct {
	plantest.Case
	naive  oracle.Plan
	answer oracle.Outcome
}

type planCommand struct{ plantest.Step }

func (c planCommand) String() string                   { return fmt.Sprintf("%+v", c.Step) }
func (c planCommand) PreCondition(commands.State) bool { return true }

func (c planCommand) Run(reference commands.SystemUnderTest) commands.Result {
	return plantest.OutcomeOf(c.Play(reference.(*plan.Plan), plantest.Unscaled))
}

func (c planCommand) NextState(before commands.State) commands.State {
	state := before.(oracleState)
	state.Steps, state.answer = append(slices.Clip(state.Steps), c.Step), c.Ask(&state.naive)
	return state
}

func (c planCommand) PostCondition(after commands.State, got commands.Result) *gopter.PropResult {
	state := after.(oracleState)
	if got == state.answer {
		return gopter.NewPropResult(true, "")
	}
	return gopter.NewPropResult(false, fmt.Sprintf("want %s, got %s%v", state.answer, got, plantest.Failure{Case: state.Case, Scale: plantest.Unscaled}))
}

func TestGopterReferenceAgreesWithOracle(t *testing.T) {
	checkGopter(t, 25, commands.Prop(&commands.ProtoCommands{
		InitialStateGen: gopterDraw(func(draw plantest.Source) oracleState {
			c := plantest.DrawPlan(draw)
			return oracleState{Case: c, naive: c.Plan}
		}),
		NewSystemUnderTestFunc: func(state commands.State) commands.SystemUnderTest {
			reference, err := plan.New(state.(oracleState).Config(plantest.Unscaled))
			require.NoError(t, err)
			return reference
		},
		GenCommandFunc: func(state commands.State) gopter.Gen {
			return gopterDraw(func(draw plantest.Source) commands.Command {
				op := []string{"add", "add", "add", "update", "delete", "set_capacity"}[draw(6)]
				return planCommand{state.(oracleState).DrawStep(draw, op)}
			})
		},
	}))
}
