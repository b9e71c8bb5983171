// Package benchload makes the admissions that the benchmarks play, on the
// reference and on Hadoop alike.
package benchload

import (
	"fmt"
	"math/rand/v2"

	"github.com/snag/snag/props/scenario"
)

const (
	second = 1000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
	// start is 2026-03-01T00:00:00Z.
	start = 1_772_323_200_000

	users = 100
)

// Spec describes a workload.
type Spec struct {
	// Count requests arrive in random order over 30 days for each 10,000.
	Count int
	// Periodic makes every tenth request repeat, every 4, 6, 12 or 24 hours.
	Periodic bool
	// Agent leaves each request to the default agent, with four times its duration to choose from.
	Agent bool
	// Crowded shrinks the plan to 50 containers, so that many requests only just fit, or do not.
	Crowded bool
}

// Scenario returns a plan of 10,000 containers under CapacityOverTime, and
// requests by 100 users for 1 to 10 containers and 1 to 60 minutes.
func (s Spec) Scenario() scenario.Scenario {
	random := rand.New(rand.NewPCG(7548, 0))
	steps := make([]scenario.Step, s.Count)
	for i := range steps {
		id, user := int64(i+1), fmt.Sprint("user", random.IntN(users))
		from := start + random.Int64N(int64(s.Count)*30*day/10_000/second)*second
		duration, n := (1+random.Int64N(60))*minute, 1+random.Int64N(10)
		var period int64
		hours := []int64{4, 6, 12, 24}[random.IntN(4)]
		if s.Periodic && i%10 == 9 {
			period = hours * hour
		}
		if s.Agent {
			steps[i].Reserve = &scenario.Definition{
				ID: id, User: user, Arrival: from, Deadline: from + 4*duration, Period: period, Interpreter: "all",
				Stages: []scenario.Stage{{Memory: 1024, Vcores: 1, Duration: duration, Containers: n, Gang: 1}},
			}
		} else {
			steps[i].Add = &scenario.Reservation{
				ID: id, User: user, Period: period,
				Intervals: []scenario.Interval{{From: from, To: from + duration, Memory: n * 1024, Vcores: n}},
			}
		}
	}
	containers := int64(10_000)
	if s.Crowded {
		containers = 50
	}
	return scenario.Scenario{Steps: steps, Setup: scenario.Setup{Plan: &scenario.Plan{
		Capacity: scenario.Resource{Memory: containers * 1024, Vcores: containers}, Step: second, MaxPeriod: day,
		Policy: scenario.Policy{Name: scenario.CapacityOverTime, Window: day, Instantaneous: 75 * scenario.One, Average: 25 * scenario.One},
	}}}
}
