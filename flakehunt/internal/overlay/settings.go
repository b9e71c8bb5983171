package overlay

import (
	"fmt"
	"hash/fnv"
	"path"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// Variable carries the settings to the hooks.
const Variable = "FLAKEHUNT_CONTROL"

// kinds is in the order of the constants in settings.hook.go.
var kinds = []vary.Kind{
	vary.MapRange, vary.MapLayout, vary.SelectPick, vary.RandDraw,
	vary.ClockRead, vary.ZoneRead, vary.ProcsRead,
	vary.Go, vary.Timer, vary.Before, vary.After,
}

// Split gives the run's own setting only to the chosen sites of one kind, so
// that a search over sites can find the one that matters.
type Split struct {
	Kind   vary.Kind
	Chosen []vary.Site
	// Other is what the remaining sites get: a seed, nanoseconds added to the
	// clock, or GOMAXPROCS. For the zone they get UTC.
	Other uint64
}

// Settings is the value of Variable for one process. With trace, the hooks report to a Trace.
func Settings(c vary.Conditions, split Split, trace bool) string {
	var text strings.Builder
	fmt.Fprintf(&text, "trace=%d map=%d select=%d rand=%d shared=%d", bit(trace), c.Map, c.Select, c.Rand, bit(c.SharedDraws))
	if !c.Clock.IsZero() {
		fmt.Fprintf(&text, " clock=%d:%d:%d:%d", c.Clock.UnixNano(), c.Step.Read, int64(c.Step.By), bit(c.Step.Each))
	}
	for _, delay := range c.Delays {
		var test uint32
		if delay.Test != "" {
			test = hash(delay.Test)
		}
		fmt.Fprintf(&text, " delay=%d:%d:%d:%d", test, siteID(delay.Site), delay.Hit, int64(delay.By))
	}
	if c.Memory != 0 {
		fmt.Fprintf(&text, " memory=%d", int64(c.Memory))
	}
	if split.Kind != "" {
		fmt.Fprintf(&text, " split=%d:%d", slices.Index(kinds, split.Kind), split.Other)
		for _, site := range split.Chosen {
			fmt.Fprintf(&text, " site=%d", siteID(site))
		}
	}
	return text.String()
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

func hash(text string) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(text))
	return h.Sum32()
}

// siteID mirrors fhPlace.id.
func siteID(site vary.Site) uint32 {
	return hash(path.Base(site.File)) + uint32(site.Line*len(kinds)+slices.Index(kinds, site.Kind))
}
