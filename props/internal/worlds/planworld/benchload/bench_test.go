//go:build unix

package benchload

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// cpuTime includes the garbage collector, and is swayed less than the clock by other work on the machine.
func cpuTime(b *testing.B) float64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkAdmission plays ten plans of 10,000 and one of 100,000 in turn, at equal density.
func BenchmarkAdmission(b *testing.B) {
	const small, large = 10_000, 100_000
	for _, mix := range []string{"one-off", "tenth-periodic", "crowded"} {
		for _, way := range []string{"direct", "agent"} {
			b.Run(fmt.Sprint(mix, "/", way), func(b *testing.B) {
				spec := Spec{Periodic: mix == "tenth-periodic", Crowded: mix == "crowded", Agent: way == "agent"}
				cost, accepted := map[int]float64{}, 0
				for b.Loop() {
					for _, spec.Count = range []int{small, large} {
						s := spec.Scenario()
						runtime.GC()
						start := cpuTime(b)
						for range large / spec.Count {
							accepted = play(b, s)
						}
						cost[spec.Count] += (cpuTime(b) - start) / large
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(cost[small]/float64(b.N), "ns/admission-of-10k")
				b.ReportMetric(cost[large]/float64(b.N), "ns/admission-of-100k")
				b.ReportMetric(cost[large]*large/(cost[small]*small), "100k/10k")
				b.ReportMetric(100*float64(accepted)/large, "%accepted")
			})
		}
	}
}
