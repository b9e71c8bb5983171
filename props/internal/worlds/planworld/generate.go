package planworld

import (
	"errors"
	"math"
	"slices"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

const usualSteps = 10

// Features are switched on or off for a whole case. A case that lacks most of
// them tests the rest more thoroughly than an even mix would.
type features struct {
	periodic, oneOff, laps, severalIntervals, uneven, offGrid, spans, tight, malformed bool
	users                                                                              int
}

// A move draws one kind of step, and plays it.
type move struct {
	kind   string
	weight int
	play   func(*generator)
}

// moves lists the kinds of step. The first is in every case, and each other in about half.
var moves = []move{
	{"add", 10, (*generator).add},
	{"update", 5, (*generator).update},
	{"delete", 2, (*generator).delete},
	{"load", 2, (*generator).load},
	{"set_capacity", 1, (*generator).setCapacity},
}

// A generator plays what it draws on the reference, so as to aim at the limits of the plan as it stands.
type generator struct {
	*gen.Rand
	scale
	on       features
	options  world.Options
	setup    *scenario.Plan
	model    *plan.Plan
	player   player // of the model
	judge    dryRunPolicy
	live     []*scenario.Reservation
	times    []int64 // the ends of earlier intervals
	lastID   int64
	planning planning
	steps    []scenario.Step
	replies  []target.Reply
}

func generate(r *gen.Rand, o world.Options) scenario.Scenario {
	return generateWithReplies(r, o, world.Case{}).Scenario
}

func generateWithReplies(r *gen.Rand, o world.Options, spare world.Case) world.Case {
	g := &generator{
		Rand: r, options: o, live: make([]*scenario.Reservation, 0, usualSteps), times: make([]int64, 0, 4*usualSteps),
		steps: slices.Grow(spare.Scenario.Steps[:0], usualSteps), replies: slices.Grow(spare.Replies[:0], usualSteps),
	}
	g.scale, g.setup = drawPlan(r, o)
	g.drawFeatures()
	g.drawPlanning()
	config := Config(*g.setup)
	g.judge.Policy = config.Policy
	config.Policy = &g.judge
	var err error
	if g.model, err = plan.New(config); err != nil {
		panic(err) // the setup was either drawn or validated
	}
	g.player.plan = Reference{g.model}
	weights := make([]int, len(moves))
	for i, m := range moves {
		if world.Takes(o.Capabilities, m.kind) && (i == 0 || r.OneIn(2)) {
			weights[i] = m.weight
		}
	}
	if slices.Max(weights) > 0 {
		g.notePlan()
		r.Repeat(usualSteps, func() {
			switch {
			case g.playPlanning():
			case len(g.live) == 0 && weights[0] > 0:
				moves[0].play(g)
			default:
				moves[r.Weighted(weights...)].play(g)
			}
		})
	}
	return world.Case{Scenario: scenario.Scenario{Setup: scenario.Setup{Plan: g.setup}, Steps: g.steps}, Replies: g.replies}
}

// play makes a step the scenario's next, and returns the model's reply.
func (g *generator) play(step scenario.Step) target.Reply {
	reply, _ := g.player.Do(step) // it fails only on another world's step
	g.steps, g.replies = append(g.steps, step), append(g.replies, reply)
	return reply
}

func (g *generator) drawFeatures() {
	mix := g.Weighted(2, 3, 1)
	g.on = features{
		periodic:         mix > 0 && !g.options.OneOffOnly,
		oneOff:           mix < 2 || g.options.OneOffOnly,
		laps:             g.OneIn(2),
		severalIntervals: g.OneIn(2),
		uneven:           g.OneIn(3),
		offGrid:          g.OneIn(4),
		spans:            g.OneIn(5),
		tight:            g.OneIn(2),
		malformed:        g.OneIn(8) && !g.options.WellFormedOnly,
		users:            gen.Pick(g.Rand, 1, 1, 2, 3),
	}
}

func (g *generator) add() {
	g.lastID++
	id := g.lastID
	if g.on.malformed && g.OneIn(8) {
		id = g.someID()
	}
	r := g.reservation(id, g.model.Add)
	g.played(r, g.play(scenario.Step{Add: r}).Why)
}

func (g *generator) update() {
	id := g.someID()
	var r *scenario.Reservation
	at := g.indexOf(id)
	if at >= 0 && g.OneIn(3) {
		// The same reservation again, or the same times with other amounts.
		r = new(*g.live[at])
		r.Intervals = slices.Clone(r.Intervals)
		if g.OneIn(2) {
			g.fill(r, g.model.Update)
		}
	} else {
		r = g.reservation(id, g.model.Update)
	}
	err := g.play(scenario.Step{Update: r}).Why
	switch {
	case at >= 0 && err != nil:
		g.Reach(refusedUpdate)
	case at >= 0 && g.live[at].User != r.User:
		g.Reach(updateChangesUser)
	}
	g.played(r, err)
}

func (g *generator) delete() {
	id := g.someID()
	at := g.indexOf(id)
	if g.play(scenario.Step{Delete: &scenario.Ref{ID: id}}).Why == nil && at >= 0 {
		g.live = slices.Delete(g.live, at, at+1)
	}
}

func (g *generator) load() { g.play(scenario.Step{Load: &scenario.Instant{At: g.instant()}}) }

func (g *generator) setCapacity() {
	was := g.model.Capacity()
	redraw := func(n int64) int64 { return gen.Pick(g.Rand, n/2, max(0, n-1), sum(n, 1), product(n, 2), n, 0) }
	capacity := g.clamp(scenario.Resource{Memory: redraw(was.Memory), Vcores: redraw(was.Vcores)})
	if g.on.malformed && g.OneIn(8) {
		capacity.Memory = -1
	}
	over := func(t int64) bool { return g.model.LoadAt(t).Memory > capacity.Memory }
	if g.play(scenario.Step{SetCapacity: &capacity}).Why == nil && slices.ContainsFunc(g.times, over) {
		g.Reach(overLoweredCapacity)
	}
}

// someID is usually that of a live reservation, and otherwise one that was refused, deleted or never used.
func (g *generator) someID() int64 {
	if len(g.live) == 0 || g.OneIn(12) {
		return g.Between(1, g.lastID+1)
	}
	return gen.Pick(g.Rand, g.live...).ID
}

func (g *generator) indexOf(id int64) int {
	return slices.IndexFunc(g.live, func(r *scenario.Reservation) bool { return r.ID == id })
}

// played records how the reference answered an add or an update.
func (g *generator) played(r *scenario.Reservation, err error) {
	g.noteReservation(r)
	refusal, refused := errors.AsType[*policy.Refusal](err)
	switch {
	case refused:
		g.Reach(refusedBy[refusal.Limit])
		if refusal.From < 0 {
			g.Reach(windowBelowZero)
		}
	case errors.Is(err, plan.ErrInvalid):
		g.Reach(invalidRequest)
	case err != nil:
		g.Reach(sumBeyondInt64)
	default:
		at := g.indexOf(r.ID)
		if at >= 0 {
			g.live[at] = r
		} else {
			g.live = append(g.live, r)
		}
	}
}

// The situations that generated cases must keep reaching.
const (
	exactlyAtLimit      = "exactly at a limit"
	oneUnitOver         = "one unit over a limit"
	wrapsPeriod         = "wraps a period"
	severalLaps         = "spans several laps"
	periodicMeetsOneOff = "periodic beside a one-off"
	twoPeriods          = "two different periods"
	refusedUpdate       = "refused update"
	updateChangesUser   = "update changes the user"
	overLoweredCapacity = "over a lowered capacity"
	invalidRequest      = "invalid request"
	windowBelowZero     = "refused in a window that starts below zero"
	zeroCapacity        = "zero capacity"
	fractionalPercent   = "fractional percentage"
	realisticDates      = "realistic dates"
	endOfTime           = "ends at the largest int64"
	hugeAmount          = "amount beyond 2^53"
	sumBeyondInt64      = "sum beyond int64"
)

var (
	refusedBy = [...]string{
		policy.Capacity:      "refused for capacity",
		policy.Instantaneous: "refused for the instantaneous quota",
		policy.Average:       "refused for the average quota",
	}
	crossings = []struct {
		edge      int64
		situation string
	}{{1 << 31, "crosses time 2^31"}, {1 << 53, "crosses time 2^53"}, {1 << 62, "crosses time 2^62"}}

	situations = []string{
		exactlyAtLimit, oneUnitOver, refusedBy[0], refusedBy[1], refusedBy[2], windowBelowZero,
		wrapsPeriod, severalLaps, periodicMeetsOneOff, twoPeriods,
		refusedUpdate, updateChangesUser, overLoweredCapacity, invalidRequest,
		zeroCapacity, fractionalPercent, realisticDates,
		crossings[0].situation, crossings[1].situation, crossings[2].situation, endOfTime, hugeAmount, sumBeyondInt64,
	}
)

func (g *generator) notePlan() {
	if min(g.setup.Capacity.Memory, g.setup.Capacity.Vcores) == 0 {
		g.Reach(zeroCapacity)
	}
	if g.setup.Policy.Average%scenario.One != 0 || g.setup.Policy.Instantaneous%scenario.One != 0 {
		g.Reach(fractionalPercent)
	}
}

func (g *generator) noteReservation(r *scenario.Reservation) {
	note := func(reached bool, situation string) {
		if reached {
			g.Reach(situation)
		}
	}
	for _, in := range r.Intervals {
		if in.From < 0 || in.From >= in.To {
			continue
		}
		g.times = append(g.times, in.From, in.To)
		note(in.To == math.MaxInt64, endOfTime)
		note(in.Memory > 1<<53, hugeAmount)
		for _, crossing := range crossings {
			note(in.From < crossing.edge && crossing.edge <= in.To, crossing.situation)
		}
		if r.Period > 0 {
			note(in.From/r.Period != (in.To-1)/r.Period, wrapsPeriod)
			note((in.To-in.From)/r.Period > 1, severalLaps)
		}
	}
	for _, other := range g.live {
		note((other.Period == 0) != (r.Period == 0), periodicMeetsOneOff)
		note(other.Period > 0 && r.Period > 0 && other.Period != r.Period, twoPeriods)
	}
}
