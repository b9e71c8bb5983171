package vary

import "math/rand/v2"

// GC has the collector run where a program can tell that it did.
var GC = &Source{
	Name: "gc", Doc: "collections with their finalizers, and sync.Pool dropping what it was given",
	Cause: "gc", NeedsOverlay: true, Exposure: 0.02,
	Remedy: Remedy{InTest: "Do not depend on when the collector runs: use runtime.KeepAlive, and expect a sync.Pool to drop items."},
	keys: []key{switchesKey("gc",
		wordSwitch{"pool", func(c *Conditions) *bool { return &c.DropsPooled }},
		wordSwitch{"collect", func(c *Conditions) *bool { return &c.Collects }})},
	copy:   func(c *Conditions, from Conditions) { c.DropsPooled, c.Collects = from.DropsPooled, from.Collects },
	rotate: func(c *Conditions, _ Plan, _ int, _ *rand.Rand) { c.DropsPooled, c.Collects = true, true },
	apply:  func(c Conditions, launch *Launch) { launch.addHook("gc", oneIf(c.DropsPooled), oneIf(c.Collects)) },
}
