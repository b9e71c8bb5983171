package hadoop

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCauseIsPinnedAndDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/hadoop.md")
	require.NoError(t, err)
	paths, err := filepath.Glob("../../../../regressions/hadoop/*.yaml")
	require.NoError(t, err)
	var pinned []string
	for _, path := range paths {
		pinned = append(pinned, strings.TrimSuffix(filepath.Base(path), ".yaml"))
		assert.True(t, strings.Contains(string(manual), "regressions/hadoop/"+filepath.Base(path)), "docs/hadoop.md must list %s", path)
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(explanations)), pinned, "A is the explained causes, B the pinned ones")
}
