package policy

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

const hour = 3_600_000

func TestRefusalsExplainTheirNumbers(t *testing.T) {
	for _, c := range []struct {
		duration, memory, vcores int64
		limit                    Limit
		excess                   int64
		says                     string
	}{
		{hour, 1, 1100, Capacity, 100,
			"the plan would hold 1,100 vcores over [0h, 1h), which is 100 vcores more than its capacity of 1,000 vcores"},
		{hour, 1, 751, Instantaneous, 1,
			"user etl would hold 751 vcores over [0h, 1h), which is 0.5 vcores more than the limit, 75.05% of 1,000 vcores"},
		{24 * hour, 266_240, 260, Average, 10_240,
			"user etl would average 26.0% of 1,024,000 MB over [0h, 24h); the limit is 25%"},
		{24 * hour, 256_001, 1, Average, 1,
			"user etl would average 25.0001% of 1,024,000 MB over [0h, 24h); the limit is 25%"},
	} {
		p, err := plan.New(plan.Config{
			Capacity: resource.Vector{Memory: 1_024_000, Vcores: 1000}, Step: 1, MaxPeriod: 1,
			Policy: CapacityOverTime{24 * hour, 750_500, 25 * OnePercent},
		})
		require.NoError(t, err)
		amount := resource.Vector{Memory: c.memory, Vcores: c.vcores}
		err = p.Add(plan.Reservation{User: "etl", Intervals: []timeline.Interval{{To: c.duration, Amount: amount}}})
		require.ErrorIs(t, err, plan.ErrRejected)
		assert.EqualError(t, err, c.says)
		refusal, ok := errors.AsType[*Refusal](err)
		require.True(t, ok)
		assert.Equal(t, c.limit, refusal.Limit)
		assert.Equal(t, c.excess, refusal.Excess())
	}
}

func TestPercentPrintsItsShortestDecimal(t *testing.T) {
	for percent, want := range map[Percent]string{0: "0", 1: "0.0001", 125_000: "12.5", 70 * OnePercent: "70", 100 * OnePercent: "100"} {
		assert.Equal(t, want, percent.String())
	}
}

func TestPercentOfIsExact(t *testing.T) {
	assert.Equal(t, resource.Vector{Memory: 7, Vcores: 6456360425798343064}, (70 * OnePercent).Of(resource.Vector{Memory: 10, Vcores: math.MaxInt64}))
}

func ExampleCapacityOverTime() {
	p, _ := plan.New(plan.Config{
		Capacity: resource.Vector{Memory: 4096, Vcores: 4}, Step: 1000, MaxPeriod: 24 * hour,
		Policy: CapacityOverTime{Window: 24 * hour, Instantaneous: 75 * OnePercent, Average: 25 * OnePercent},
	})
	half := resource.Vector{Memory: 2048, Vcores: 2}
	for id, hours := range []int64{12, 6} {
		from := int64(id) * 12 * hour
		fmt.Println(p.Add(plan.Reservation{
			ID: int64(id), User: "etl", Period: 24 * hour,
			Intervals: []timeline.Interval{{From: from, To: from + hours*hour, Amount: half}},
		}))
	}
	// Output:
	// <nil>
	// user etl would average 37.5% of 4,096 MB over [0h, 24h); the limit is 25%
}
