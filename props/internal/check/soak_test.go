//go:build soak

package check_test

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
)

var soakCases = flag.Int("cases", 1_000_000, "cases in each world")

// Half of each seed's cases are for a target that takes neither round nor order.
func TestSoakTheReference(t *testing.T) {
	const seeds = 10
	defer check.TuneCollector()()
	for _, w := range catalog.Worlds {
		for i := range 2 * seeds {
			subject, seed := world.Subject{Target: catalog.Reference()}, fmt.Sprint(i/2+1)
			if i%2 == 1 {
				seed += "-live"
				subject.Steps = slices.DeleteFunc(subject.Steps, func(kind string) bool { return kind == "round" || kind == "order" })
			}
			t.Run(w.Name+"/"+seed, func(t *testing.T) {
				search := check.Search{World: w, Subject: subject, Seed: seed, Cases: *soakCases / (2 * seeds), Parallel: runtime.GOMAXPROCS(0)}
				result, err := search.Run(t.Context())
				require.NoError(t, err)
				for _, f := range result.Findings {
					t.Errorf("%d cases failed\n%s", result.Failed, f.Scenario())
				}
			})
		}
	}
}
