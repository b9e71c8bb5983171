package benchload

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/worlds/planworld"
	"github.com/snag/snag/props/scenario"
)

// play returns how many requests the reference accepts.
func play(tb testing.TB, s scenario.Scenario) (accepted int) {
	tb.Helper()
	reference, err := planworld.World.Reference(s.Setup)
	require.NoError(tb, err)
	for i := range s.Steps {
		reply, err := reference.Do(s.Steps[i])
		if err != nil || reply.Verdict == scenario.Invalid {
			tb.Fatalf("step %d: %v, %s", i+1, err, reply.Explain())
		}
		if reply.Verdict == scenario.Accepted {
			accepted++
		}
	}
	return accepted
}

// A refusal is cheaper than an acceptance, so a workload of them would flatter the figures.
func TestEveryRequestIsAccepted(t *testing.T) {
	for _, spec := range []Spec{{Count: 500}, {Count: 500, Periodic: true, Agent: true}} {
		assert.Equal(t, spec.Count, play(t, spec.Scenario()), "%+v", spec)
	}
}
