package planworld

import (
	"cmp"
	"math"

	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
)

const (
	minute = 60_000
	hour   = 60 * minute
	day    = 24 * hour
	// someMidnight is 2026-03-01T00:00:00Z.
	someMidnight = 1_772_323_200_000
)

// edges are where 32-bit, floating-point and 64-bit arithmetic overflow or lose precision.
var edges = []int64{math.MaxInt64, 1 << 31, 1 << 53, 1 << 62, 1 << 32, 1 << 24}

// A scale lays a small grid over time, so that requests collide whatever the size of the numbers.
type scale struct {
	origin int64 // the first instant on the grid
	tick   int64 // the distance between instants
	ticks  int64 // how many there are
	// The largest numbers that the target takes.
	maxTime int64
	most    scenario.Resource
}

// sum and product stop at the largest int64. Their operands are not negative.
func sum(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

func product(a, b int64) int64 {
	if b != 0 && a > math.MaxInt64/b {
		return math.MaxInt64
	}
	return a * b
}

// drawPlan draws a scale and a plan to suit it.
func drawPlan(r *gen.Rand, o world.Options) (scale, *scenario.Plan) {
	s := scale{
		tick:    1,
		maxTime: cmp.Or(o.MaxTime, math.MaxInt64),
		most:    scenario.Resource{Memory: cmp.Or(o.MaxMemory, math.MaxInt64), Vcores: cmp.Or(o.MaxVcores, math.MaxInt64)},
	}
	if o.Setup != nil {
		s.tick, s.ticks = max(1, min(o.Setup.Plan.MaxPeriod, cmp.Or(o.Setup.Plan.Policy.Window, day))/gen.Pick[int64](r, 4, 1, 12, 24)), r.Between(2, 48)
		s.origin = min(gen.Pick[int64](r, someMidnight, 0), s.maxTime/2)
		return s, o.Setup.Plan
	}
	p := &scenario.Plan{Step: 1, Policy: drawPolicy(r, o)}
	// Both are in ticks until the scale is known.
	p.MaxPeriod, p.Policy.Window = gen.Pick[int64](r, 1, 2, 4, 6, 3, 8, 12, 24), gen.Pick[int64](r, 1, 2, 3, 4, 2, 5, 6, 12)
	s.ticks = gen.Pick[int64](r, 4, 2, 8, 12, 24)
	n := gen.Pick[int64](r, 1, 2, 3, 4, 5, 8, 10, 10, 20, 100, 0)
	p.Capacity = scenario.Resource{Memory: n, Vcores: n}
	switch r.Weighted(5, 3, 2) {
	case 0:
		s.origin = gen.Pick[int64](r, 0, 0, 120)
	case 1:
		s.realistic(r, p)
	default:
		s.extreme(r, p)
	}
	if r.OneIn(6) {
		p.Capacity.Vcores = r.Between(0, sum(p.Capacity.Vcores, 4))
	}
	s.fit(p)
	if r.OneIn(12) {
		p.Policy.Window = min(gen.Pick(r, sum(p.Policy.Window, 1), max(1, p.Policy.Window-1), gen.Pick(r, edges...)), s.maxTime)
	}
	if p.Policy.Name == scenario.NoOverCommit {
		p.Policy = scenario.Policy{Name: p.Policy.Name}
	}
	return s, p
}

func drawPolicy(r *gen.Rand, o world.Options) scenario.Policy {
	names := o.Policies
	if len(names) == 0 {
		names = []string{scenario.NoOverCommit, scenario.CapacityOverTime, scenario.CapacityOverTime, scenario.CapacityOverTime}
	}
	percent := func() scenario.Decimal {
		switch r.Weighted(8, 5, 4, 2, 1) {
		case 0:
			return 100 * scenario.One
		case 1:
			return gen.Pick[scenario.Decimal](r, 50, 75, 25) * scenario.One
		case 2:
			return scenario.Decimal(r.Between(1, 9)) * 10 * scenario.One
		case 3:
			return scenario.Decimal(r.Between(0, 100)) * scenario.One
		}
		return scenario.Decimal(r.Between(0, int64(100*scenario.One)))
	}
	return scenario.Policy{Name: gen.Pick(r, names...), Instantaneous: percent(), Average: percent()}
}

// realistic is a day's plan on a real date, for containers of 1 GB.
func (s *scale) realistic(r *gen.Rand, p *scenario.Plan) {
	r.Reach(realisticDates)
	s.tick = gen.Pick[int64](r, hour, 6*hour, 2*hour, 30*minute)
	s.origin, s.ticks = someMidnight+r.Between(0, 365)*day, gen.Pick[int64](r, 8, 24, 48)
	p.MaxPeriod, p.Step = day/s.tick, 1000
	if !r.OneIn(3) {
		p.Policy.Window = day / s.tick
	}
	containers := gen.Pick[int64](r, 10, 100, 1000, 4)
	p.Capacity = scenario.Resource{Memory: containers * 1024, Vcores: containers}
}

// extreme puts the times, the amounts or both where arithmetic overflows or loses precision.
func (s *scale) extreme(r *gen.Rand, p *scenario.Plan) {
	which := r.Weighted(3, 2, 1)
	if which != 1 {
		if r.OneIn(3) {
			s.tick = gen.Pick[int64](r, 1<<58, 1<<28, 1<<50, 1<<56+1)
		} else {
			// The grid straddles the edge, or ends on it.
			edge := min(gen.Pick(r, edges...), s.maxTime)
			s.origin = max(0, edge-gen.Pick(r, s.ticks, s.ticks/2, s.ticks+p.Policy.Window, s.ticks+p.MaxPeriod))
		}
	}
	if which != 0 {
		edge := sum(gen.Pick(r, edges...)-1, gen.Pick[int64](r, 1, 0, 2))
		p.Capacity = scenario.Resource{Memory: edge, Vcores: gen.Pick(r, edge, p.Capacity.Vcores)}
	}
}

// fit turns the plan's ticks into milliseconds, and brings everything within the target's ranges.
func (s *scale) fit(p *scenario.Plan) {
	s.tick = max(1, min(s.tick, s.maxTime/max(p.MaxPeriod, p.Policy.Window)))
	s.origin = min(s.origin, max(0, s.maxTime-product(s.ticks/2, s.tick)))
	p.MaxPeriod, p.Policy.Window = min(p.MaxPeriod*s.tick, s.maxTime), min(p.Policy.Window*s.tick, s.maxTime)
	p.Step = min(p.Step, s.maxTime)
	p.Capacity = s.clamp(p.Capacity)
}

func (s *scale) clamp(r scenario.Resource) scenario.Resource {
	return scenario.Resource{Memory: min(r.Memory, s.most.Memory), Vcores: min(r.Vcores, s.most.Vcores)}
}
