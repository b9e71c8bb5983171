//go:build hadoop

package hadoop

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/textfile"
	"github.com/snag/snag/props/internal/explain"
	"github.com/snag/snag/props/internal/targets/hadoop/xmlconf"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/target"
)

func TestHadoopAndTheReferenceExplainAlike(t *testing.T) {
	t.Parallel()
	var options explain.Options
	require.NoError(t, options.Nodes.Set("8x32GB/8"))
	hadoop := connectTo(t, Options{}).Target
	for _, world := range []string{"capacity", "fair"} {
		path := filepath.Join("xmlconf", "testdata", world, world+"-scheduler.xml")
		text, err := textfile.Read(path)
		require.NoError(t, err)
		config, err := xmlconf.Read(path, text, xmlconf.Options{Cluster: options.Nodes.Total()})
		require.NoError(t, err)
		answersOf := func(on target.Target) []explain.Queue {
			session, err := on.Open(t.Context())
			require.NoError(t, err)
			report, err := explain.Explain(t.Context(), session, config, options, func() {})
			require.NoError(t, err)
			require.NoError(t, session.Close())
			for i := range report.Queues {
				report.Queues[i].Scenarios = nil
				if world == "fair" {
					report.Queues[i].Wait = nil // min-share-credit changes it
				}
			}
			return report.Queues
		}
		assert.Equal(t, answersOf(catalog.Reference()), answersOf(hadoop), world)
	}
}
