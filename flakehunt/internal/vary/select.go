package vary

import "math/rand/v2"

// Select seeds the choice that a select statement makes among its ready cases.
var Select = &Source{
	Name: "select", Doc: "the choice among a select's ready cases",
	Cause: "select-order", Seeded: true, NeedsOverlay: true, Exposure: 1,
	Remedy: Remedy{
		InTest: "select picks at random among ready cases: accept either, or check first the one that must win.",
		InCode: "select picks at random among ready cases: check first the one that must win, or check it again after the other.",
	},
	keys:   []key{seedKey("select", func(c *Conditions) *uint64 { return &c.Select })},
	copy:   func(c *Conditions, from Conditions) { c.Select = from.Select },
	rotate: func(c *Conditions, _ Plan, _ int, random *rand.Rand) { c.Select = drawSeed(random) },
	apply:  func(c Conditions, launch *Launch) { launch.addSeed("select", c.Select) },
}
