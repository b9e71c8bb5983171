//go:build e2e

package overlay_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// BenchmarkScheduler gives processor time as a ratio to the stock binary's: of the overlay build with nothing set, and of an interleaved run.
func BenchmarkScheduler(b *testing.B) {
	stock, patched := buildFixtures(b, build.Variant{}), buildFixtures(b, build.Variant{Overlay: true})
	for _, test := range []string{"Mutex", "Channel", "Atomic", "AtomicAmong5000"} {
		b.Run(test, func(b *testing.B) {
			cost := func(program binary, settings ...string) time.Duration {
				cmd := exec.Command(string(program), "-test.run", "^TestCost"+test+"$")
				cmd.Env = append(os.Environ(), overlay.Variable+"="+strings.Join(settings, " "))
				require.NoError(b, cmd.Run())
				return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			var base, off, on time.Duration
			for seed := uint64(1); b.Loop(); seed++ {
				base, off, on = base+cost(stock), off+cost(patched), on+cost(patched, vary.Interleaving{Seed: seed}.Hooks()...)
			}
			b.ReportMetric(float64(off)/float64(base), "off/stock")
			b.ReportMetric(float64(on)/float64(base), "interleaved/stock")
			b.ReportMetric(on.Seconds()*1000/float64(b.N), "interleaved-ms")
		})
	}
}
