package vary

import (
	"fmt"
	"math/rand/v2"
)

// Repeat runs the tests more than once in one process.
var Repeat = &Source{
	Name: "repeat", Doc: "a second run in one process",
	Cause: "repeat", Costly: true, OneValue: true, Exposure: 0.01,
	keys:   []key{countKey("repeat", func(c *Conditions) *int { return &c.Repeat })},
	copy:   func(c *Conditions, from Conditions) { c.Repeat = from.Repeat },
	rotate: func(c *Conditions, _ Plan, _ int, _ *rand.Rand) { c.Repeat = 2 },
	apply: func(c Conditions, launch *Launch) {
		launch.Flags, launch.Repeats = append(launch.Flags, fmt.Sprint("-test.count=", c.Repeat)), c.Repeat
	},
}
