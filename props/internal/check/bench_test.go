package check_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
)

// BenchmarkCheck is `snag check` on the reference: generating, playing and judging. Use -cpu 1,2 to see it scale.
func BenchmarkCheck(b *testing.B) {
	for _, w := range catalog.Worlds {
		b.Run(w.Name, func(b *testing.B) {
			defer check.TuneCollector()()
			b.ReportAllocs()
			search := check.Search{World: w, Subject: world.Subject{Target: catalog.Reference()}, Seed: "bench", Cases: max(b.N, 20), Parallel: runtime.GOMAXPROCS(0)}
			result, err := search.Run(b.Context())
			require.NoError(b, err)
			require.Empty(b, result.Findings)
			b.ReportMetric(float64(result.Cases)/b.Elapsed().Seconds(), "cases/s")
			b.ReportMetric(float64(result.Steps)/float64(result.Cases), "steps/case")
		})
	}
}
