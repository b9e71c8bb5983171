package planworld

import (
	"errors"
	"math"
	"slices"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/scenario"
)

var users = []string{"a", "b", "c"}

// reservation draws a request for submit, which is the model's Add or Update.
func (g *generator) reservation(id int64, submit func(plan.Reservation) error) *scenario.Reservation {
	r := &scenario.Reservation{ID: id, User: users[g.Index(g.on.users)]}
	if g.on.periodic && (!g.on.oneOff || g.OneIn(2)) {
		r.Period = g.period()
	}
	count := 1
	if g.on.severalIntervals {
		count += g.Weighted(3, 3, 1)
	}
	r.Intervals = make([]scenario.Interval, count)
	for i := range r.Intervals {
		from := g.instant()
		switch {
		case i > 0 && g.OneIn(2):
			from = r.Intervals[i-1].To
		case r.Period > 0 && !g.OneIn(3):
			from %= r.Period
		}
		from = min(from, g.maxTime-1)
		r.Intervals[i] = scenario.Interval{From: from, To: min(sum(from, g.duration(from, r.Period)), g.maxTime)}
	}
	if g.on.spans && g.OneIn(2) {
		g.widenSpan(r)
	}
	if unsuitable(&g.options.Capabilities, g.setup, r) != "" {
		from := min(g.origin, g.maxTime-1)
		*r = scenario.Reservation{ID: id, User: r.User, Intervals: []scenario.Interval{{From: from, To: from + 1}}}
	}
	g.fill(r, submit)
	if g.on.malformed && g.OneIn(4) {
		g.makeInvalid(r)
	}
	return r
}

// period divides the longest period by a small number, which keeps the patterns that meet short.
func (g *generator) period() int64 {
	parts := gen.Pick[int64](g.Rand, 1, 2, 3, 4, 1, 2, 6, 8, 12, 24)
	for g.setup.MaxPeriod%parts != 0 {
		parts--
	}
	return g.setup.MaxPeriod / parts
}

// instant is on the grid, or is an earlier interval's end, perhaps a window or a period away.
func (g *generator) instant() int64 {
	t := sum(g.origin, product(g.Between(0, g.ticks-1), g.tick))
	if len(g.times) > 0 && g.OneIn(4) {
		t = gen.Pick(g.Rand, g.times...)
		away := gen.Pick(g.Rand, 0, g.setup.Policy.Window, g.tick, g.setup.MaxPeriod)
		t = gen.Pick(g.Rand, sum(t, away), max(0, t-away))
	}
	return min(g.nudge(t), g.maxTime)
}

func (g *generator) nudge(t int64) int64 {
	if g.on.offGrid && g.OneIn(2) {
		return gen.Pick(g.Rand, sum(t, 1), max(0, t-1), sum(t, g.Between(0, g.tick-1)))
	}
	return t
}

func (g *generator) duration(from, period int64) int64 {
	length := product(gen.Pick[int64](g.Rand, 1, 1, 1, 2, 2, 3, g.Between(1, g.ticks)), g.tick)
	switch {
	case period > 0 && g.on.laps && g.OneIn(3):
		length = sum(product(g.Between(0, 2), period), min(length, period))
	case period > 0 && g.on.laps:
		length = min(length, period)
	case period > 0:
		length = min(length, period-from%period)
	case g.OneIn(8):
		length = gen.Pick(g.Rand, g.setup.Policy.Window, sum(g.setup.Policy.Window, g.tick), g.setup.MaxPeriod, math.MaxInt64)
	}
	return max(1, g.nudge(length))
}

// widenSpan states a start and an end, which must not affect the verdict.
func (g *generator) widenSpan(r *scenario.Reservation) {
	start, end := r.Span()
	later := product(g.Between(0, 20), r.Period)
	if sum(end, later) < g.maxTime {
		start, end = start+later, end+later
	}
	if r.Period == 0 {
		start, end = max(0, start-product(g.Between(0, 2), g.tick)), min(sum(end, product(g.Between(0, 2), g.tick)), g.maxTime)
	}
	r.Start, r.End = &start, &end
}

// fill draws the amounts.
func (g *generator) fill(r *scenario.Reservation, submit func(plan.Reservation) error) {
	capacity := g.model.Capacity()
	for i := range r.Intervals {
		in := &r.Intervals[i]
		share := g.share()
		in.Memory = share.of(capacity.Memory)
		if g.on.uneven {
			share = g.share()
		}
		in.Vcores = share.of(capacity.Vcores)
		in.Memory, in.Vcores = min(in.Memory, g.most.Memory), min(in.Vcores, g.most.Vcores)
	}
	if g.on.tight && g.OneIn(3) {
		g.tighten(r, submit)
	}
}

// A share is a way to take part of a capacity, which can be applied to both resources.
type share struct {
	*gen.Rand
	kind                int
	parts, taken, quota int64
}

func (g *generator) share() share {
	s := share{Rand: g.Rand, kind: g.Weighted(5, 8, 2, 2, 1), parts: gen.Pick[int64](g.Rand, 2, 4, 3, 10, 8)}
	s.taken = g.Between(1, s.parts-1)
	s.quota = int64(gen.Pick(g.Rand, g.setup.Policy.Instantaneous, g.setup.Policy.Average))
	return s
}

func (s share) of(capacity int64) int64 {
	const whole = int64(100 * scenario.One)
	switch s.kind {
	case 0:
		return 1
	case 1:
		return max(1, capacity/s.parts*s.taken+capacity%s.parts*s.taken/s.parts)
	case 2:
		return capacity
	case 3:
		return capacity/whole*s.quota + capacity%whole*s.quota/whole
	}
	return gen.Pick(s.Rand, 0, sum(capacity, 1))
}

// A dryRunPolicy is one that can be told to hand a proposal to a function and then refuse it,
// which lets the generator ask what fits without changing its model.
type dryRunPolicy struct {
	plan.Policy
	try func(plan.Proposal)
}

var errDryRun = errors.New("only a dry run")

func (r *dryRunPolicy) Admit(proposal plan.Proposal) error {
	if r.try == nil {
		return r.Policy.Admit(proposal)
	}
	r.try(proposal)
	return errDryRun
}

// tighten sets one interval to the most that the plan would admit, or to one unit more.
func (g *generator) tighten(r *scenario.Reservation, submit func(plan.Reservation) error) {
	index, capacity := g.Index(len(r.Intervals)), g.model.Capacity()
	in, request := &r.Intervals[index], reservation(nil, r)
	was, limit := *in, capacity.Memory
	set := func(n int64) { in.Memory = n }
	switch {
	case capacity.Memory == capacity.Vcores && !g.on.uneven:
		set = func(n int64) { in.Memory, in.Vcores = n, n }
	case g.OneIn(2):
		in.Memory, limit = min(in.Memory, 1), capacity.Vcores
		set = func(n int64) { in.Vcores = n }
	default:
		in.Vcores = min(in.Vcores, 1)
	}
	intervalsAt := func(n int64) []timeline.Interval {
		set(n)
		request.Intervals[index].Amount = resource.Vector{Memory: in.Memory, Vcores: in.Vcores}
		return request.Intervals
	}
	most := int64(-1)
	g.judge.try = func(p plan.Proposal) {
		most = mostThatFits(limit, func(n int64) bool {
			var err error
			p.Request, err = timeline.Fold(request.Period, intervalsAt(n)...)
			return err == nil && g.judge.Policy.Admit(p) == nil
		})
	}
	intervalsAt(0)
	_ = submit(request)
	g.judge.try = nil
	if most < 0 {
		*in = was
		return
	}
	if (most == 0 || g.OneIn(2)) && most < min(g.most.Memory, g.most.Vcores) {
		set(most + 1)
		g.Reach(oneUnitOver)
	} else {
		set(most)
		g.Reach(exactlyAtLimit)
	}
}

// mostThatFits returns the largest number up to a limit that fits, or −1 if not even 0 does.
func mostThatFits(limit int64, fits func(int64) bool) (most int64) {
	switch {
	case !fits(0):
		return -1
	case fits(limit):
		return limit
	}
	for over := limit; over-most > 1; {
		middle := most + (over-most)/2
		if fits(middle) {
			most = middle
		} else {
			over = middle
		}
	}
	return most
}

// makeInvalid makes a request invalid in one way.
func (g *generator) makeInvalid(r *scenario.Reservation) {
	sound := *r
	r.Intervals = slices.Clone(r.Intervals)
	in := &r.Intervals[g.Index(len(r.Intervals))]
	switch g.Index(8) {
	case 0:
		in.To = in.From
	case 1:
		in.From, in.To = in.To, in.From
	case 2:
		in.From = -1
	case 3:
		in.Memory = -1
	case 4:
		in.Vcores = -1
	case 5:
		r.User = ""
	case 6:
		r.Intervals = nil
	default:
		r.Period = gen.Pick(g.Rand, min(sum(g.setup.MaxPeriod, 1), g.maxTime), -1)
	}
	if unsuitable(&g.options.Capabilities, g.setup, r) != "" {
		*r = sound
	}
}
