package props_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/plantest"
	"github.com/snag/snag/props"
	"github.com/snag/snag/props/scenario"
)

// What a failing comparison with the oracle would offer for pinning must be that very case.
func TestAnOracleCasePrintsAsAScenarioWhoseWantsTheReferenceMeets(t *testing.T) {
	random, holds := rand.New(rand.NewPCG(1, 2)), props.Property(props.Reference())
	for range 5 {
		c := plantest.Draw(random.Int64N)
		for _, scale := range c.Scales() {
			_, command, _ := strings.Cut(plantest.Failure{Case: c, Scale: scale, LoadAt: new(int64(0))}.String(), "\nsnag pin ")
			words, err := shellquote.Split(command)
			require.NoError(t, err)
			s, err := scenario.Parse("argument", strings.NewReader(words[len(words)-1]))
			require.NoError(t, err)
			require.Len(t, s.Steps, len(c.Steps)+1)
			require.NoError(t, holds(s))
		}
	}
}
