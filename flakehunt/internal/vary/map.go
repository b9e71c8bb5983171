package vary

import (
	"errors"
	"math/rand/v2"
)

// Map seeds the order in which maps are iterated.
var Map = &Source{
	Name: "map", Doc: "the order of iteration over maps",
	Cause: "map-order", Seeded: true, NeedsOverlay: true, Exposure: 1,
	Remedy: Remedy{
		InTest: "Sort the keys before using them, or compare without regard to order.",
		InCode: "If callers may rely on the order, sort the keys here. If they may not, have the test compare without regard to order.",
	},
	keys: []key{
		seedKey("map", func(c *Conditions) *uint64 { return &c.Map }),
		switchesKey("pointers", wordSwitch{"seeded", func(c *Conditions) *bool { return &c.PointerKeys }}),
	},
	check: func(c Conditions) error {
		if c.PointerKeys && c.Map == 0 {
			return errors.New("pointers needs a seed from map")
		}
		return nil
	},
	copy: func(c *Conditions, from Conditions) { c.Map, c.PointerKeys = from.Map, from.PointerKeys },
	rotate: func(c *Conditions, plan Plan, _ int, random *rand.Rand) {
		c.Map, c.PointerKeys = drawSeed(random), plan.Seen.PointerKeys
	},
	apply: func(c Conditions, launch *Launch) {
		launch.addSeed("map", c.Map)
		if c.PointerKeys {
			launch.addHook("pointers", 1)
		}
	},
}
