package fuzz

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/scenario"
)

// Any text is either refused with a line, or is a scenario that survives being written and read again.
func FuzzScenarioFile(f *testing.F) {
	paths, err := filepath.Glob("../regressions/yarn-*.yaml")
	require.NoError(f, err)
	require.NotEmpty(f, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(text)
	}
	f.Add([]byte(`{"plan":{"capacity":&c {"memory":"4 gb","vcores":1e1},"policy":"No_Overcommit"},"steps":[{"set_capacity":*c}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := scenario.Parse("file", bytes.NewReader(text))
		if err != nil {
			require.Regexp(t, `^file:[1-9]\d*: \S`, err.Error())
			return
		}
		require.NoError(t, s.Check())
		again, err := scenario.Parse("written", strings.NewReader(s.String()))
		require.NoError(t, err, "it was written as:\n%s", s)
		require.Equal(t, s.String(), again.String())
	})
}
