package hadoop

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/fault"
)

// A planted fault that Hadoop lacks stands for a new bug. It breaks the same rule as
// a known defect does, and if it were given that cause, -known would hide it.
func TestACauseIsNamedOnlyOnItsOwnEvidence(t *testing.T) {
	for _, c := range []struct{ fault, rule, want string }{
		{"yarn-8513", "no-repeated-proposal", "yarn-8513"},
		{"periodic-expires", "agrees-with-reference", "periodic-expires"},
		{"yarn-10033", "no-demand-no-preemption", ""},
		{"drf-neediness", "order-is-total", ""},
		{"yarn-7548-lost-lap", "holds-what-it-accepts", ""},
	} {
		t.Run(c.fault, func(t *testing.T) {
			f, err := fault.Named(c.fault)
			require.NoError(t, err)
			w, err := catalog.World(f.World)
			require.NoError(t, err)
			result, err := check.Search{
				Subject: world.Subject{Target: fault.Target(f), Cause: cause}, World: w,
				Rules: check.Selection{Only: []string{c.rule}}, Cases: 1000, Seed: "causes", Parallel: 1,
			}.Run(t.Context())
			require.NoError(t, err)
			require.NotEmpty(t, result.Findings)
			for _, finding := range result.Findings {
				assert.Equal(t, c.want, finding.Cause, "the cause of\n%s", finding.Scenario())
			}
		})
	}
}
