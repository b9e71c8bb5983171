package vary

import "math/rand/v2"

// Map seeds the order in which maps are iterated.
var Map = &Source{
	Name: "map", Doc: "the order of iteration over maps",
	Cause: "map-order", Seeded: true, NeedsOverlay: true, Exposure: 1,
	fixes:  map[Cause]string{"map-order": "Sort the keys before using them, or compare without regard to order."},
	keys:   []key{seedKey("map", func(c *Conditions) *uint64 { return &c.Map })},
	copy:   func(c *Conditions, from Conditions) { c.Map = from.Map },
	rotate: func(c *Conditions, _ Plan, _ int, random *rand.Rand) { c.Map = drawSeed(random) },
	apply:  func(c Conditions, launch *Launch) { launch.addSeed("map", c.Map) },
}
