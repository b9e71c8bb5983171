package catalog_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
)

// A seed and a fuzz crasher name a scenario only as long as the generators draw as they do.
// Change a digest only together with a deliberate change to that world's generator.
func TestSeedsGiveTheSameScenarios(t *testing.T) {
	want := map[string]string{
		"plan":     "2a94e42a987d36d2",
		"capacity": "57a296ba51822548",
		"quota":    "6f57780feb1b98cf",
		"fair":     "1619478e02f58010",
	}
	options := world.Options{Capabilities: catalog.Reference().Capabilities}
	for _, w := range catalog.Worlds {
		digest := sha256.New()
		for index := range 200 {
			fmt.Fprintln(digest, w.Generate(gen.New(gen.Seeded("golden", index)), options))
		}
		assert.Equal(t, want[w.Name], fmt.Sprintf("%.8x", digest.Sum(nil)), "the digest of the first 200 scenarios of the %s world", w.Name)
	}
}
