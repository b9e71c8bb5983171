package vary

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
)

// Rand seeds the random numbers that a test takes without giving a seed of its own.
var Rand = &Source{
	Name: "rand", Doc: "math/rand's global and clock-seeded generators, crypto/rand, and rapid's seed",
	Cause: "random", Seeded: true, NeedsOverlay: true, Exposure: 1,
	Remedy: Remedy{
		InTest: "Find out whether the failing value is valid input. If so, fix the code or the assertion for it; if not, keep the test from drawing it.",
		InCode: "The code can draw this value in production too: handle it there. A fixed seed in the test would only hide it.",
	},
	keys: []key{
		seedKey("rand", func(c *Conditions) *uint64 { return &c.Rand }),
		{
			name:  "draws",
			write: func(c Conditions) []string { return valueIf(c.SharedDraws, "shared") },
			read: func(c *Conditions, value string) error {
				if !strings.EqualFold(value, "shared") {
					return errors.New("want draws=shared")
				}
				c.SharedDraws = true
				return nil
			},
		},
		switchesKey("crypto", wordSwitch{"seeded", func(c *Conditions) *bool { return &c.Crypto }}),
		frameworkSeedKey("rapid.seed", func(c *Conditions) *uint64 { return &c.RapidSeed }),
	},
	check: func(c Conditions) error {
		if c.Crypto && c.Rand == 0 {
			return errors.New("crypto needs a seed from rand")
		}
		return nil
	},
	copy: func(c *Conditions, from Conditions) {
		c.Rand, c.SharedDraws, c.Crypto, c.RapidSeed = from.Rand, from.SharedDraws, from.Crypto, from.RapidSeed
	},
	rotate: func(c *Conditions, plan Plan, _ int, random *rand.Rand) {
		c.Rand, c.Crypto = drawSeed(random), plan.Seen.Crypto
		if plan.Rapid {
			c.RapidSeed = drawSeed(random)
		}
	},
	apply: func(c Conditions, launch *Launch) {
		if c.Rand != 0 {
			launch.addSeed("rand", c.Rand)
			launch.addHook("shared", oneIf(c.SharedDraws))
		}
		if c.Crypto {
			launch.addHook("crypto", 1)
		}
		if c.RapidSeed != 0 {
			launch.Flags = append(launch.Flags, fmt.Sprint("-rapid.seed=", c.RapidSeed))
		}
	},
}
