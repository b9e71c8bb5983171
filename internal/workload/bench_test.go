package workload

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/props/planworld"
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

func BenchmarkAdmission(b *testing.B) {
	for _, mix := range []string{"one-off", "tenth-periodic", "crowded"} {
		for _, way := range []string{"direct", "agent"} {
			var base float64
			for _, count := range []int{10_000, 100_000} {
				b.Run(fmt.Sprintf("%s/%s/%d", mix, way, count), func(b *testing.B) {
					s, accepted := Spec{Count: count, Periodic: mix == "tenth-periodic", Crowded: mix == "crowded", Agent: way == "agent"}.Scenario(), 0
					for b.Loop() {
						accepted = play(b, s)
					}
					cost := float64(b.Elapsed()) / float64(b.N)
					b.ReportMetric(cost/float64(count), "ns/admission")
					b.ReportMetric(100*float64(accepted)/float64(count), "%accepted")
					if count == 10_000 {
						base = cost
					} else if base > 0 {
						b.ReportMetric(cost/base, "×10000")
					}
				})
			}
		}
	}
}
