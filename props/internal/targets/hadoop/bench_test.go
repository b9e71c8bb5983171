//go:build hadoop && unix

package hadoop

import (
	"io"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/targets/protocol"
	"github.com/snag/snag/props/internal/worlds/planworld"
	"github.com/snag/snag/props/internal/worlds/planworld/benchload"
	"github.com/snag/snag/props/scenario"
)

// BenchmarkAdmission plays the same 10,000 admissions on Hadoop and on the reference.
// It measures CPU time, which other work on the machine sways less than the clock.
func BenchmarkAdmission(b *testing.B) {
	java, err := command(b.Context(), Versions[0], "", io.Discard)
	require.NoError(b, err)
	// Hadoop gets the JVM's defaults, as in a resource manager.
	java = slices.DeleteFunc(java, func(word string) bool { return word == quickCompiler || word == equalHashes })
	for _, mix := range []string{"one-off", "tenth-periodic"} {
		for _, way := range []string{"direct", "agent"} {
			b.Run(mix+"/"+way, func(b *testing.B) {
				compare(b, java, benchload.Spec{Count: 10_000, Periodic: mix == "tenth-periodic", Agent: way == "agent"})
			})
		}
	}
}

func compare(b *testing.B, java []string, spec benchload.Spec) {
	s, idle := spec.Scenario(), spec.Scenario()
	// A plan without capacity refuses at once, which leaves the start, the warm-up and the protocol.
	idle.Plan.Capacity = scenario.Resource{}
	spec.Count /= 10
	warmUp := spec.Scenario()

	var hadoop, reference time.Duration
	for b.Loop() {
		overhead, _ := onHadoop(b, java, warmUp, idle)
		total, accepted := onHadoop(b, java, warmUp, s)
		hadoop += total - overhead
		reference += onReference(b, s)
		b.Logf("Hadoop accepted %d of %d; its overhead of %v is not counted", accepted, len(s.Steps), overhead.Round(time.Millisecond))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(hadoop.Seconds()/float64(b.N), "hadoop-s")
	b.ReportMetric(1000*reference.Seconds()/float64(b.N), "reference-ms")
	b.ReportMetric(float64(hadoop)/float64(reference), "times-faster")
}

// onHadoop returns the cost of a JVM that plays both scenarios, and how many requests of the second it accepts.
func onHadoop(b *testing.B, java []string, warmUp, s scenario.Scenario) (cost time.Duration, accepted int) {
	before := cpuTime(b, syscall.RUSAGE_CHILDREN)
	subject, err := protocol.Program{Command: java, Timeout: startup, Pipelined: true}.Connect(b.Context(), io.Discard)
	require.NoError(b, err)
	session, err := subject.Open(b.Context())
	require.NoError(b, err)
	bench := rule.Bench{Session: session}
	first, run := bench.Play(warmUp), bench.Play(s)
	require.NoError(b, session.Close()) // A child's time counts once it has ended.
	require.NoError(b, first.Err)
	require.NoError(b, run.Err, "step %d", run.FailedStep+1)
	for _, reply := range run.Replies {
		if reply.Verdict == scenario.Accepted {
			accepted++
		}
	}
	return cpuTime(b, syscall.RUSAGE_CHILDREN) - before, accepted
}

// onReference returns the mean cost of several plays, garbage collection included.
func onReference(b *testing.B, s scenario.Scenario) time.Duration {
	const plays = 20
	runtime.GC()
	before := cpuTime(b, syscall.RUSAGE_SELF)
	for range plays {
		reference, err := planworld.World.Reference(s.Setup)
		require.NoError(b, err)
		for i, step := range s.Steps {
			if reply, err := reference.Do(step); err != nil || reply.Verdict != scenario.Accepted {
				b.Fatalf("step %d must be accepted, since a refusal costs less: %v, %s", i+1, err, reply.Explain())
			}
		}
	}
	return (cpuTime(b, syscall.RUSAGE_SELF) - before) / plays
}

func cpuTime(b *testing.B, whose int) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(whose, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
