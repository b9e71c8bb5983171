package vary

import (
	"errors"
	"math/rand/v2"
	"strings"
)

// RaceBuild is the cause of a failure that needs the build with the race detector, though that reports no race.
const RaceBuild Cause = "race-build"

// raceSlowdown is the middle of the detector's documented cost.
const raceSlowdown = 5

// Race turns the race detector on.
var Race = &Source{
	Name: "race", Doc: "the race detector",
	Cause: "data-race", Costly: true, OneValue: true, GoTestFlag: "race", Exposure: 0.5,
	Remedy: Remedy{
		InTest: "Guard both accesses with one mutex, or wait for the other goroutine before this access.",
		InCode: "Guard both accesses with one mutex, or hand the value over on a channel. The race is there in production too, unless the test breaks the type's rules.",
	},
	otherCauses: []Cause{RaceBuild},
	keys: []key{{
		name:  "race",
		write: func(c Conditions) []string { return valueIf(c.Race, "on") },
		read: func(c *Conditions, value string) error {
			switch strings.ToLower(value) {
			case "", "on", "true", "1":
				c.Race = true
			case "off", "false", "0":
			default:
				return errors.New("want on or off")
			}
			return nil
		},
	}},
	copy:   func(c *Conditions, from Conditions) { c.Race = from.Race },
	rotate: func(c *Conditions, _ Plan, _ int, _ *rand.Rand) { c.Race = true },
	apply: func(_ Conditions, launch *Launch) {
		launch.Race = true
		launch.Slowdown *= raceSlowdown
	},
}
