//go:build power

package faultfuzz

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/engine"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/fault"
)

// FuzzFault is what `snag power -engines go-fuzz` runs. It searches as props.Fuzz does, and counts.
func FuzzFault(f *testing.F) {
	planted, err := fault.Named(os.Getenv("SNAG_FAULT"))
	require.NoError(f, err)
	subject := world.Subject{Target: fault.Target(planted)}
	worlds, err := catalog.Supported(subject.Capabilities)
	require.NoError(f, err)
	judge, err := check.NewJudge(f.Context(), catalog.Worlds, subject, check.Selection{})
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
