package planworld

import (
	"errors"
	"slices"

	"github.com/snag/snag/core/agent"
	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// The situations that cases with planning steps must keep reaching.
const (
	noRoomForStage   = "agent finds no room"
	policyOverrules  = "policy refuses a placement"
	placedOverPeriod = "placement wraps a period"
	placedInTurns    = "gangs placed at different times"
	placedInOrder    = "ordered stages placed"
	resubmitted      = "definition resubmitted"
	evicts           = "replanning evicts"
	archives         = "archiving removes"
)

var planningSituations = []string{noRoomForStage, policyOverrules, placedOverPeriod, placedInTurns, placedInOrder, resubmitted, evicts, archives}

// A planningMove only draws its step, which the target may turn out not to take.
type planningMove struct {
	kind   string
	weight int
	draw   func(*generator) scenario.Step
}

var planningMoves = []planningMove{
	{"reserve", 8, (*generator).reserve},
	{"revise", 2, (*generator).revise},
	{"replan", 3, (*generator).replan},
	{"follow", 2, (*generator).follow},
	{"archive", 1, (*generator).archive},
	{"list", 2, (*generator).list},
	{"held", 2, (*generator).held},
}

func replans(m planningMove) bool { return m.kind == "replan" || m.kind == "follow" }

// planning is the part of a generator that draws planning steps.
type planning struct {
	weights     []int // nil in a case that has none
	definitions []*scenario.Definition
	// Since the last replanning, the capacity has been lowered to below the load at this instant.
	overloaded *int64
}

// drawPlanning gives a quarter of the cases planning steps, and the settings that those need.
func (g *generator) drawPlanning() {
	if !g.OneIn(4) {
		return
	}
	weights := make([]int, len(planningMoves))
	for i, m := range planningMoves {
		if world.Takes(g.options.Capabilities, m.kind) && (g.OneIn(2) || i == 0 && g.OneIn(2)) {
			weights[i] = m.weight
		}
	}
	if slices.Max(weights) == 0 {
		return
	}
	g.planning.weights = weights
	if g.options.Setup != nil {
		return
	}
	g.setup.Step = min(gen.Pick(g.Rand, g.setup.Step, g.tick, 1, product(g.tick, 2)), g.maxTime)
	if g.OneIn(2) {
		g.setup.Calculator = resource.Dominant.String()
	}
	if !g.OneIn(4) {
		name := gen.Pick(g.Rand, scenario.Greedy, scenario.AlignedThenGreedy, scenario.Greedy, scenario.Aligned)
		g.setup.Agent = &scenario.Agent{Name: name, Latest: g.OneIn(2), Smoothness: gen.Pick[int64](g.Rand, 10, 1, 2)}
	}
	half := g.setup.Capacity.Memory / 2
	if half > 0 && g.OneIn(8) {
		g.setup.MaxAllocation = &scenario.Resource{Memory: half, Vcores: g.setup.Capacity.Vcores}
	}
}

// playPlanning plays the next step if that is to be a planning step, or an overload that prepares one.
func (g *generator) playPlanning() (played bool) {
	weights := g.planning.weights
	if weights == nil || g.OneIn(3) {
		return false
	}
	if g.planning.overloaded != nil && !g.OneIn(4) {
		weights = slices.Clone(weights)
		for i, m := range planningMoves {
			if !replans(m) {
				weights[i] = 0
			}
		}
	}
	m := planningMoves[g.Weighted(weights...)]
	if len(g.live) == 0 && m.kind != "reserve" {
		return false
	}
	if replans(m) && g.planning.overloaded == nil && world.Takes(g.options.Capabilities, "set_capacity") {
		// With several reservations, which one is evicted shows more.
		if len(g.live) < 3 && !g.OneIn(4) {
			return false
		}
		g.overload()
		return true
	}
	step := m.draw(g)
	if unsuitablePlanning(&g.options.Capabilities, g.setup, &step) != "" {
		return false
	}
	g.planned(&step, g.play(step))
	return true
}

// overload lowers the capacity to below the load at some instant.
func (g *generator) overload() {
	at := g.heldInstant()
	load, capacity := g.model.LoadAt(at), g.model.Capacity()
	g.planning.overloaded = &at
	lower := func(n int64) int64 { return gen.Pick(g.Rand, max(0, n-1), n/2) }
	capacity.Memory = lower(load.Memory)
	if g.OneIn(2) {
		capacity.Vcores = lower(load.Vcores)
	}
	g.play(scenario.Step{SetCapacity: new(scenario.Resource(capacity))})
}

// heldInstant is one at which a live reservation holds something, if it holds anything.
func (g *generator) heldInstant() int64 {
	r := gen.Pick(g.Rand, g.live...)
	t := gen.Pick(g.Rand, r.Intervals...).From
	if r.Period > 0 && t < g.origin {
		t = sum(t%r.Period, g.origin/r.Period*r.Period)
	}
	return min(t, g.maxTime)
}

// busyInstant is usually at the start or the end of a live reservation, or of one of its occurrences.
func (g *generator) busyInstant() int64 {
	r := gen.Pick(g.Rand, g.live...)
	start, end := r.Span()
	in := gen.Pick(g.Rand, r.Intervals...)
	t := gen.Pick(g.Rand, in.From, start, in.To-1, end, g.instant())
	return min(sum(t, product(g.Between(0, 2), r.Period)), g.maxTime)
}

// laterInstant rarely goes back before the plan's clock.
func (g *generator) laterInstant() int64 {
	t := g.busyInstant()
	if t >= g.model.Now() || g.on.malformed {
		return t
	}
	return g.model.Now()
}

func (g *generator) reserve() scenario.Step {
	if len(g.planning.definitions) > 0 && g.OneIn(10) {
		return scenario.Step{Reserve: gen.Pick(g.Rand, g.planning.definitions...)}
	}
	g.lastID++
	return scenario.Step{Reserve: g.definition(g.lastID)}
}

func (g *generator) revise() scenario.Step { return scenario.Step{Revise: g.definition(g.someID())} }
func (g *generator) replan() scenario.Step { return scenario.Step{Replan: g.replanning()} }
func (g *generator) follow() scenario.Step { return scenario.Step{Follow: g.replanning()} }

func (g *generator) replanning() *scenario.Replan {
	at, window := g.laterInstant(), product(gen.Pick(g.Rand, g.ticks, 1, 2, g.ticks, 0), g.tick)
	overloaded := g.planning.overloaded
	if overloaded != nil && !g.OneIn(4) {
		at = max(g.model.Now(), *overloaded-gen.Pick(g.Rand, 0, 0, g.tick, window))
	}
	g.planning.overloaded = nil
	return &scenario.Replan{At: at, Window: min(window, g.maxTime)}
}

func (g *generator) archive() scenario.Step {
	at := sum(g.laterInstant(), gen.Pick(g.Rand, g.setup.Policy.Window, 0))
	return scenario.Step{Archive: &scenario.Instant{At: min(at, g.maxTime)}}
}

func (g *generator) list() scenario.Step {
	from := g.busyInstant()
	to := min(sum(from, product(gen.Pick[int64](g.Rand, 0, 0, 1, g.ticks), g.tick)), g.maxTime)
	return scenario.Step{List: &scenario.Listing{From: from, To: to, User: gen.Pick(g.Rand, "", users[0])}}
}

func (g *generator) held() scenario.Step {
	return scenario.Step{Held: &scenario.Holding{ID: g.someID(), At: g.busyInstant()}}
}

func (g *generator) definition(id int64) *scenario.Definition {
	d := &scenario.Definition{ID: id, User: users[g.Index(g.on.users)], Interpreter: gen.Pick(g.Rand, "all", "order", "any", "order-no-gap")}
	d.Arrival = min(max(g.instant(), gen.Pick(g.Rand, g.model.Now(), 0)), g.maxTime-1)
	length := product(g.Between(1, min(g.ticks, 8)), g.tick)
	if len(g.live) > 0 && g.OneIn(2) {
		// It starts with something in its way, and has little time to spare after that.
		d.Arrival = min(g.heldInstant(), g.maxTime-1)
		_, until := g.model.Committed().Stretch(d.Arrival)
		length = sum(min(until-d.Arrival, length), product(g.Between(1, 2), g.tick))
	}
	if g.on.periodic && (!g.on.oneOff || g.OneIn(2)) {
		d.Period = gen.Pick(g.Rand, g.setup.MaxPeriod, g.period())
		length = min(length, d.Period)
	}
	d.Deadline = min(sum(d.Arrival, length), g.maxTime)
	count := gen.Pick[int64](g.Rand, 1, 1, 1, 2, 2, 3)
	for range count {
		d.Stages = append(d.Stages, g.stage(max(1, (d.Deadline-d.Arrival)/count)))
	}
	if g.on.malformed && g.OneIn(4) {
		s := &d.Stages[0]
		*gen.Pick(g.Rand, &s.Gang, &s.Containers, &s.Duration, &s.Memory, &d.Deadline, &d.Period) = gen.Pick[int64](g.Rand, 0, -1, 7)
	}
	return d
}

// stage sizes its gangs as shares of the capacity, so that a few of them fill it.
func (g *generator) stage(longest int64) scenario.Stage {
	s := scenario.Stage{Gang: gen.Pick[int64](g.Rand, 1, 1, 2)}
	s.Containers = s.Gang * []int64{1, 2, 3, 4, 24}[g.Weighted(8, 4, 2, 1, 1)]
	s.Duration = max(1, g.nudge(min(longest, product(gen.Pick[int64](g.Rand, 1, 2, 1, 1, 3), g.tick))))
	capacity, share := g.model.Capacity(), g.share()
	s.Memory = max(1, share.of(capacity.Memory)/s.Gang)
	if g.on.uneven {
		share = g.share()
	}
	s.Vcores = share.of(capacity.Vcores) / s.Gang
	s.Memory, s.Vcores, s.Duration = min(s.Memory, g.most.Memory), min(s.Vcores, g.most.Vcores), min(s.Duration, g.maxTime)
	return s
}

// planned records how the reference answered a planning step.
func (g *generator) planned(step *scenario.Step, reply target.Reply) {
	note := func(reached bool, situation string) {
		if reached {
			g.Reach(situation)
		}
	}
	_, full := errors.AsType[*agent.NoRoom](reply.Why)
	note(full, noRoomForStage)
	note(!full && errors.Is(reply.Why, plan.ErrRejected), policyOverrules)
	if reply.Planning == nil {
		return
	}
	note(len(reply.Evicted) > 0, evicts)
	note(len(reply.Archived) > 0, archives)
	g.live = slices.DeleteFunc(g.live, func(r *scenario.Reservation) bool {
		return slices.Contains(reply.Evicted, r.ID) || slices.Contains(reply.Archived, r.ID)
	})
	d := definitionOf(step)
	if d != nil {
		placed := reply.Intervals
		note(step.Reserve != nil && g.indexOf(d.ID) >= 0, resubmitted)
		note(d.Period > 0 && d.Arrival/d.Period < (d.Deadline-1)/d.Period && placed[0].From == 0 && placed[len(placed)-1].To == d.Period, placedOverPeriod)
		note(len(d.Stages) == 1 && len(placed) > 1, placedInTurns)
		note(len(d.Stages) > 1 && interpreters[d.Interpreter].Ordered(), placedInOrder)
		g.planning.definitions = append(g.planning.definitions, d)
		g.played(placementOf(d, reply), nil)
	}
}
