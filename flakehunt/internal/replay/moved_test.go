package replay

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/vary"
)

func startsAt(file string, lines ...int) (delays []vary.Delay) {
	for _, line := range lines {
		delays = append(delays, vary.Delay{Site: vary.Site{Kind: vary.Go, File: file, Line: line}})
	}
	return delays
}

func TestDelaysAreFoundWhereEditsTookThem(t *testing.T) {
	for name, c := range map[string]struct{ pinned, sites, want []vary.Delay }{
		"a comment above both":  {startsAt("a.go", 5, 6), startsAt("a.go", 3, 9, 35, 36), startsAt("a.go", 35, 36)},
		"a comment between":     {startsAt("a.go", 5, 6), startsAt("a.go", 2, 5, 7, 20), startsAt("a.go", 5, 7)},
		"one line, two passes":  {startsAt("a.go", 5, 5), startsAt("a.go", 1, 6), startsAt("a.go", 6, 6)},
		"an edit in other file": {append(startsAt("a.go", 5), startsAt("b.go", 5)...), append(startsAt("a.go", 5), startsAt("b.go", 8)...), append(startsAt("a.go", 5), startsAt("b.go", 8)...)},
	} {
		guesses := movedDelays(c.pinned, c.sites, 10)
		require.NotEmpty(t, guesses, name)
		require.Equal(t, c.want, guesses[0], name)
	}
}
