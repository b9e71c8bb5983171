//go:build hadoop

package hadoop

import (
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/props/planworld"
	"github.com/snag/snag/internal/props/rule"
	"github.com/snag/snag/internal/protocol"
	"github.com/snag/snag/internal/workload"
	"github.com/snag/snag/props/scenario"
)

// BenchmarkAdmission plays the same 10,000 admissions on Hadoop and on the reference.
// Hadoop gets its optimizing compiler and a warm-up. Its time includes the protocol,
// whose share is reported too.
func BenchmarkAdmission(b *testing.B) {
	words, err := command(b.Context(), Versions[0], "", io.Discard)
	require.NoError(b, err)
	words = slices.DeleteFunc(words, func(word string) bool { return word == quickCompiler || word == equalHashes })
	subject, err := protocol.Program{Command: words, Timeout: time.Minute, Pipelined: true}.Connect(b.Context(), io.Discard)
	require.NoError(b, err)
	session, err := subject.Open(b.Context())
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, session.Close()) })
	onHadoop := (&rule.Bench{Session: session}).Play
	onReference := func(s scenario.Scenario) *rule.Run { return rule.PlayLocally(s, planworld.World.Reference) }

	for _, way := range []string{"direct", "agent"} {
		b.Run(way, func(b *testing.B) {
			s := workload.Spec{Count: 10_000, Agent: way == "agent"}.Scenario()
			onHadoop(workload.Spec{Count: 1000, Agent: way == "agent"}.Scenario())
			var hadoop, reference time.Duration
			var accepted float64
			for b.Loop() {
				took, share := timed(b, onHadoop, s, 1)
				hadoop, accepted = hadoop+took, share
				took, _ = timed(b, onReference, s, 20)
				reference += took
			}
			// A plan without capacity refuses at once, which leaves little but the protocol.
			s.Plan.Capacity = scenario.Resource{}
			overhead, _ := timed(b, onHadoop, s, 1)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(hadoop.Seconds()/float64(b.N), "hadoop-s")
			b.ReportMetric(overhead.Seconds(), "protocol-s")
			b.ReportMetric(100*accepted, "hadoop-%accepted")
			b.ReportMetric(reference.Seconds()/float64(b.N), "reference-s")
			b.ReportMetric(float64(hadoop)/float64(reference), "×faster")
		})
	}
}

// timed returns the mean time of several plays, and the share of requests that were accepted.
func timed(b *testing.B, play func(scenario.Scenario) *rule.Run, s scenario.Scenario, plays int) (took time.Duration, accepted float64) {
	var run *rule.Run
	start := time.Now()
	for range plays {
		run = play(s)
	}
	took = time.Since(start) / time.Duration(plays)
	require.NoError(b, run.Err)
	for _, reply := range run.Replies {
		if reply.Verdict == scenario.Accepted {
			accepted++
		}
	}
	return took, accepted / float64(len(s.Steps))
}
