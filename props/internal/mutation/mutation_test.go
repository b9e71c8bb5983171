//go:build e2e

package mutation_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/mutation"
)

func TestMutantsAreSetAsideOrCaught(t *testing.T) {
	build, err := mutation.Compile(t.Context(), mutation.Options{Cases: 30, Seed: "1", Only: []string{"core/fair/heartbeat.go"}, Parallel: 2})
	require.NoError(t, err)
	defer func() { assert.NoError(t, build.Remove()) }()
	require.NoError(t, build.Try(t.Context(), func() {}))
	verdicts := map[string]mutation.Verdict{}
	for _, m := range build.Mutants {
		verdicts[m.Change] = m.Verdict
	}
	assert.NotEmpty(t, verdicts["!s.config.AssignMultiple → s.config.AssignMultiple"].Rule)
	require.Contains(t, verdicts, "remove leaf.Own.apps = apps")
	assert.Zero(t, verdicts["remove leaf.Own.apps = apps"].Differing, "not keeping a buffer changes no answer")
}
