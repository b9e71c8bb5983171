package planfault

import (
	"math"
	"math/big"
	"slices"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

var kinds = []resource.Kind{resource.Memory, resource.Vcores}

// part is a load, moved later by shift.
type part struct {
	load  *timeline.Load
	shift int64
}

func (p part) area(kind resource.Kind, from, to int64) *big.Int {
	return p.load.Area(from-p.shift, to-p.shift).Of(kind)
}

// profile is a user's load from one window before a request until one after it.
type profile struct {
	quotas   policy.CapacityOverTime
	capacity resource.Vector
	parts    []part // the request first
	from, to int64
	changes  []int64 // from, and each change up to and including to
}

// newProfile returns nil if the range is too long or too busy to walk, and the fault then does nothing.
func (a *attempt) newProfile(quotas policy.CapacityOverTime, shift int64, own ...part) *profile {
	const mostStretches = 200
	if a.start >= a.end || quotas.Window > (math.MaxInt64-a.end)/4 {
		return nil
	}
	request := part{load: new(timeline.Load)}
	request.load.Add(a.Request)
	if a.Request.Period() > 0 {
		request.shift = shift
	}
	p := &profile{quotas, a.Capacity, append([]part{request}, own...), a.start - quotas.Window, a.end + quotas.Window, nil}
	var before resource.Vector
	for t, n := p.from, 0; t <= p.to; n++ {
		if n == mostStretches {
			return nil
		}
		level, until := p.stretch(t)
		if t == p.from || level != before {
			p.changes = append(p.changes, t)
		}
		t, before = until, level
	}
	return p
}

func (p *profile) stretch(t int64) (level resource.Vector, until int64) {
	until = p.to + 1
	for _, part := range p.parts {
		more, next := part.load.Stretch(t - part.shift)
		level, until = level.Add(more), min(until, next+part.shift)
	}
	return level, until
}

// areaUntil returns the area from the start of the profile until t.
func (p *profile) areaUntil(kind resource.Kind, t int64) *big.Int {
	sum := new(big.Int)
	for _, part := range p.parts {
		sum.Add(sum, part.area(kind, p.from, t))
	}
	return sum
}

// over reports whether any window that touches the request is over the quota,
// when the area until each of its ends is taken from estimate.
func (p *profile) over(estimate func(resource.Kind, int64) *big.Int) bool {
	window := p.quotas.Window
	limit := timeline.AreaOf(p.capacity, window).Fraction(uint64(p.quotas.Average), uint64(100*policy.OnePercent))
	request := p.parts[0]
	for _, change := range append(slices.Clip(p.changes), p.to-1) {
		for _, end := range []int64{change, change + 1, change + window - 1, change + window, change + 2*window} {
			if end <= p.from+window || end >= p.to ||
				request.load.Area(end-window-request.shift, end-request.shift) == (timeline.Area{}) {
				continue
			}
			for _, kind := range kinds {
				area := estimate(kind, end)
				if area.Sub(area, estimate(kind, end-window)).Cmp(limit.Of(kind)) > 0 {
					return true
				}
			}
		}
	}
	return false
}

// sampled reads the area at the last sample: a change, or whole windows after one.
func (p *profile) sampled(kind resource.Kind, t int64) *big.Int {
	i, _ := slices.BinarySearch(p.changes, t+1)
	return p.areaUntil(kind, t-(t-p.changes[i-1])%p.quotas.Window)
}

// rounded rounds the area to a whole number of units per window.
func (p *profile) rounded(kind resource.Kind, t int64) *big.Int {
	area, window := p.areaUntil(kind, t), big.NewInt(p.quotas.Window)
	return area.Add(area, big.NewInt(p.quotas.Window/2)).Div(area, window).Mul(area, window)
}

// estimating judges a one-off's average by an estimate of its area.
func estimating(estimate func(*profile, resource.Kind, int64) *big.Int) func(*attempt) error {
	return func(a *attempt) error {
		return a.withAverage(func(quotas policy.CapacityOverTime, exactly bool) bool {
			if a.Request.Period() > 0 {
				return exactly
			}
			changes := a.Request.Changes()
			a.start, a.end = changes[0], changes[len(changes)-1]
			p := a.newProfile(quotas, 0, part{load: a.Own})
			if p == nil {
				return exactly
			}
			return p.over(func(kind resource.Kind, t int64) *big.Int { return estimate(p, kind, t) })
		})
	}
}

var (
	sampling = estimating((*profile).sampled)
	rounding = estimating((*profile).rounded)
)

func averageHorizon(a *attempt) error {
	return a.withAverage(func(quotas policy.CapacityOverTime, exactly bool) bool {
		if !exactly || a.Request.Period() == 0 {
			return exactly
		}
		p := a.newProfile(quotas, 0, part{load: a.Own})
		return p == nil || p.over(p.areaUntil)
	})
}

// negativePhase lays periodic load out from the start of the first window, when that is below zero.
func negativePhase(a *attempt) error {
	return a.withAverage(func(quotas policy.CapacityOverTime, exactly bool) bool {
		shift := a.start - quotas.Window
		if shift >= 0 {
			return exactly
		}
		only := func(periodic bool) *timeline.Load {
			return a.sum(a.User, func(r *plan.Reservation) {
				if r.Period > 0 != periodic {
					r.Intervals = nil
				}
			})
		}
		periodic := only(true)
		if periodic.IsZero() && a.Request.Period() == 0 {
			return exactly
		}
		p := a.newProfile(quotas, shift, part{load: only(false)}, part{periodic, shift})
		if p == nil {
			return exactly
		}
		return p.over(p.rounded)
	})
}

// overflow lets the level at the end of the profile run on to the end of time.
func overflow(a *attempt) error {
	return a.withAverage(func(quotas policy.CapacityOverTime, exactly bool) bool {
		p := a.newProfile(quotas, 0, part{load: a.Own})
		if exactly || p == nil {
			return exactly
		}
		last := p.changes[len(p.changes)-1]
		level, _ := p.stretch(last)
		return slices.ContainsFunc(kinds, func(kind resource.Kind) bool {
			low := p.areaUntil(kind, last)
			wrapped := int64(low.And(low, new(big.Int).SetUint64(math.MaxUint64)).Uint64()) + level.Of(kind)*(math.MaxInt64-last)
			// The end marker wraps to before everything else, so its area is subtracted.
			phantom := -int64(int32(wrapped / quotas.Window))
			return level.Of(kind) != 0 && phantom > quotas.Average.Of(a.Capacity).Of(kind)
		})
	})
}

func doubleCount(a *attempt) error {
	return a.withAverage(func(_ policy.CapacityOverTime, exactly bool) bool {
		if exactly || a.old == nil {
			return exactly
		}
		own, old := a.sum(a.User, func(*plan.Reservation) {}), pattern(*a.old)
		for range 2 {
			if _, over := own.Exceeds(old, unbounded); over {
				return true
			}
			own.Add(old)
		}
		return a.checkAverage(own) != nil
	})
}
