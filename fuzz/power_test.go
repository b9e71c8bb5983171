//go:build power

package fuzz

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/fault"
	"github.com/snag/snag/internal/props/catalog"
	"github.com/snag/snag/internal/props/check"
	"github.com/snag/snag/internal/props/engine"
	"github.com/snag/snag/internal/props/gen"
	"github.com/snag/snag/internal/props/world"
)

// FuzzFault is what `snag power -engines go-fuzz` runs. It searches as props.Fuzz does, and counts.
func FuzzFault(f *testing.F) {
	planted, err := fault.Named(os.Getenv("SNAG_FAULT"))
	require.NoError(f, err)
	subject := world.Subject{Target: fault.Target(planted)}
	worlds, err := catalog.Supported(subject.Capabilities)
	require.NoError(f, err)
	judge, err := check.NewJudge(f.Context(), subject, check.Selection{})
	require.NoError(f, err)
	for _, data := range engine.Corpus() {
		f.Add(data)
	}
	inputs := 0
	f.Fuzz(func(t *testing.T, data []byte) {
		inputs++
		outcome, err := judge.Examine(catalog.Draw(gen.Bytes(data), worlds, subject.Capabilities))
		require.NoError(t, err)
		if outcome.Failed() {
			t.Fatalf("failed after %d inputs", inputs)
		}
	})
}
