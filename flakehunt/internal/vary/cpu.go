package vary

import (
	"fmt"
	"math/rand/v2"
	"runtime"
)

// cpuCounts has 1 most often: it is what a small container gives, and it changes the most.
var cpuCounts = []int{1, 4, 1, 3, 16, 2, 1, 8, 7, 64}

// CPU sets GOMAXPROCS.
var CPU = &Source{
	Name: "cpu", Doc: "GOMAXPROCS, from 1 to 64",
	Cause: "cpu-count", FewValues: true, GoTestFlag: "cpu", Exposure: 0.03,
	Remedy: Remedy{
		InTest: "Pass in the number of workers, and wait for goroutines instead of assuming that they run at once.",
		InCode: "Make the code right for the counts that fail, or let the test pass in the number of workers.",
	},
	keys:   []key{countKey("cpu", func(c *Conditions) *int { return &c.CPU })},
	copy:   func(c *Conditions, from Conditions) { c.CPU = from.CPU },
	rotate: func(c *Conditions, _ Plan, n int, _ *rand.Rand) { c.CPU = cpuCounts[n%len(cpuCounts)] },
	apply: func(c Conditions, launch *Launch) {
		launch.Env = append(launch.Env, fmt.Sprint("GOMAXPROCS=", c.CPU))
		launch.Slowdown *= max(1, runtime.GOMAXPROCS(0)/c.CPU)
	},
}
