package overlay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// Variable carries the settings to the hooks.
const Variable = "FLAKEHUNT_CONTROL"

// Split gives the run's own setting only to the chosen sites of one kind, so
// that a search over sites can find the one that matters.
type Split struct {
	Kind   vary.Kind
	Chosen []vary.Site
	// Other is what the remaining sites get: a seed, nanoseconds added to the
	// clock, or GOMAXPROCS. For the zone they get UTC.
	Other uint64
}

// Settings is the value of Variable for one process: each source's own items, and those of the split and the repetitions.
// With trace, the hooks report to a Trace.
func Settings(c vary.Conditions, split Split, repeat Repeat, trace bool) string {
	items := []string{"trace=0"}
	if trace {
		items = []string{"trace=1"}
	}
	items = slices.Concat(items, c.Launch().Hooks, repeat.hooks(c.Interleaving.Leaks))
	if split.Kind != "" {
		items = append(items, fmt.Sprintf("split=%d:%d", split.Kind.Number(), split.Other))
	}
	for _, site := range split.Chosen {
		items = append(items, fmt.Sprint("site=", site.ID()))
	}
	return strings.Join(items, " ")
}
