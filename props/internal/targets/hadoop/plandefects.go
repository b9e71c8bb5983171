package hadoop

import (
	"maps"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// planCause names the root cause of a violation in the plan world.
func planCause(f failure) string {
	v, step := f.violation, f.step()
	if replaysVariant(v) {
		return admissionCause(f.Replay(*v.Witness))
	}
	switch {
	case v.Rule == "refusal-changes-nothing":
		return nameIf(refusedUpdateIsGone(f), "update-loses-reservation")
	case v.Rule == "holds-what-it-accepts":
		return "" // A wrong verdict beside it would not explain a wrong load.
	case step.Held != nil:
		return nameIf(periodicHoldsNothing(f), "periodic-expires")
	case step.Archive != nil:
		got, want := f.planning()
		return nameIf(differOnlyInPeriodic(f, got.Archived, want.Archived) && len(got.Archived) > len(want.Archived), "periodic-expires")
	case step.List != nil:
		got, want := f.planning()
		return nameIf(differOnlyInPeriodic(f, got.Listed, want.Listed), "periodic-listing")
	case step.Replan != nil:
		return replanCause(f)
	case definitionOf(step) != nil:
		return agentCause(f)
	}
	return admissionCause(placedDirectly(f.Run, v.Step, f.Replies[v.Step]))
}

// replaysVariant reports whether the wrong answer was given to the violation's witness, not to its own step.
func replaysVariant(v rule.Violation) bool {
	return v.Witness != nil && slices.Contains([]string{"unchanged-update-accepted", "shift-changes-nothing", "scaling-changes-nothing"}, v.Rule)
}

func nameIf(isShown bool, name string) string {
	if isShown {
		return name
	}
	return ""
}

// planning returns what Hadoop and the reference answered to the failing step.
func (f failure) planning() (got, want target.Planning) {
	return planningOf(f.Replies[f.violation.Step]), planningOf(f.Reference().Replies[f.violation.Step])
}

func planningOf(reply target.Reply) target.Planning {
	if reply.Planning == nil {
		return target.Planning{}
	}
	return *reply.Planning
}

// followedBy returns Hadoop's answer to the last of some steps that come right after the failing one.
func (f failure) followedBy(steps ...scenario.Step) (reply target.Reply, ok bool) {
	replay := f.replayed(func(s *scenario.Scenario) { s.Steps = append(s.Steps[:f.violation.Step+1], steps...) })
	if replay == nil {
		return reply, false
	}
	return replay.Replies[len(replay.Replies)-1], true
}

// refusedUpdateIsGone reports whether Hadoop no longer knows the reservation whose update it refused.
func refusedUpdateIsGone(f failure) bool {
	var id int64
	step := f.step()
	switch {
	case step.Update != nil:
		id = step.Update.ID
	case step.Revise != nil:
		id = step.Revise.ID
	default:
		return false
	}
	reply, ok := f.followedBy(scenario.Step{Delete: &scenario.Ref{ID: id}})
	return ok && reply.Verdict != scenario.Accepted && heldBefore(f.Run, f.violation.Step).reservations[id] != nil
}

// periodicHoldsNothing reports whether a periodic reservation claims to hold nothing at an instant where the plan still counts it.
func periodicHoldsNothing(f failure) bool {
	asked, got := f.step().Held, f.Replies[f.violation.Step].Resource
	held := heldBefore(f.Run, f.violation.Step)
	r := held.reservations[asked.ID]
	if r == nil || r.Period == 0 || got == nil || *got != (scenario.Resource{}) {
		return false
	}
	reply, ok := f.followedBy(scenario.Step{Load: &scenario.Instant{At: asked.At}})
	return ok && resource.Vector(*reply.Resource) == held.load().At(asked.At)
}

// differOnlyInPeriodic reports whether the lists differ, and every id that only one has is of a periodic reservation.
func differOnlyInPeriodic(f failure, got, want []int64) (differ bool) {
	held := heldBefore(f.Run, f.violation.Step).reservations
	for _, id := range slices.Concat(got, want) {
		if slices.Contains(got, id) && slices.Contains(want, id) {
			continue
		}
		if held[id] == nil || held[id].Period == 0 {
			return false
		}
		differ = true
	}
	return differ
}

// A heldPlan is what Hadoop holds, going by its own answers.
type heldPlan struct {
	capacity     resource.Vector
	reservations map[int64]*scenario.Reservation
}

func heldBefore(run *rule.Run, last int) heldPlan {
	held := heldPlan{resource.Vector(run.Scenario.Plan.Capacity), map[int64]*scenario.Reservation{}}
	for i, step := range run.Scenario.Steps[:last] {
		reply := run.Replies[i]
		switch {
		case reply.Verdict != scenario.Accepted:
		case reservationOf(step) != nil:
			held.reservations[reservationOf(step).ID] = reservationOf(step)
		case definitionOf(step) != nil:
			held.reservations[definitionOf(step).ID] = placement(definitionOf(step), reply)
		case step.Delete != nil:
			delete(held.reservations, step.Delete.ID)
		case step.SetCapacity != nil:
			held.capacity = resource.Vector(*step.SetCapacity)
		}
		for _, id := range slices.Concat(planningOf(reply).Evicted, planningOf(reply).Archived) {
			delete(held.reservations, id)
		}
	}
	return held
}

func (h heldPlan) load() *timeline.Load {
	load := new(timeline.Load)
	for _, id := range slices.Sorted(maps.Keys(h.reservations)) {
		load.Add(folded(h.reservations[id]))
	}
	return load
}

// maxStretches bounds a walk through time. A shrunk scenario has far fewer.
const maxStretches = 10_000

// anyOverload reports whether the plan is over its capacity at some instant of the range that satisfies the condition.
func (h heldPlan) anyOverload(from, to int64, condition func(at int64, excess resource.Vector) bool) bool {
	load := h.load()
	for at, n := from, 0; at < to && n < maxStretches; n++ {
		level, until := load.Stretch(at)
		if !level.Fits(h.capacity) && condition(at, level.Sub(h.capacity)) {
			return true
		}
		at = until
	}
	return false
}

func replanCause(f failure) string {
	switch f.violation.Rule {
	case "replan-evicts-no-more-than-it-must":
		return nameIf(evictsWhatHoldsNoExcess(f), "replan-evicts-idle")
	case "replan-ends-within-capacity":
		return remainingOverloadCause(f)
	}
	return ""
}

// evictsWhatHoldsNoExcess reports whether an evicted reservation spans an overload, and holds nothing there of what is short.
func evictsWhatHoldsNoExcess(f failure) bool {
	held, replan := heldBefore(f.Run, f.violation.Step), f.step().Replan
	got, _ := f.planning()
	return slices.ContainsFunc(got.Evicted, func(id int64) bool {
		r := held.reservations[id]
		if r == nil {
			return false
		}
		start, end := r.Span()
		if r.Period > 0 {
			start, end = replan.At, replan.At+replan.Window
		}
		// What is short changes as newer reservations go, so any one short resource that it lacks will do.
		return held.anyOverload(max(start, replan.At), min(end, replan.At+replan.Window), func(at int64, excess resource.Vector) bool {
			own := folded(r).At(at)
			return excess.Memory > 0 && own.Memory == 0 || excess.Vcores > 0 && own.Vcores == 0
		})
	})
}

// remainingOverloadCause replans at the very instant that is still over, and then replans a one-off with the same load.
func remainingOverloadCause(f failure) string {
	at, plan := f.violation.Spot.From, f.Scenario.Plan
	held := heldBefore(f.Run, f.violation.Step+1)
	load, replanThere := held.load().At(at), scenario.Step{Replan: &scenario.Replan{At: at, Window: 1}}
	again, ok := f.followedBy(replanThere)
	if !ok {
		return ""
	}
	if len(planningOf(again).Evicted) > 0 && (at-f.step().Replan.At)%plan.Step != 0 {
		return "replan-samples-steps"
	}
	oneOff := f.replayed(func(s *scenario.Scenario) {
		s.Plan.Capacity, s.Plan.Policy = scenario.Resource(load), scenario.Policy{Name: scenario.NoOverCommit}
		whole := &scenario.Reservation{ID: 1, User: "u", Intervals: []scenario.Interval{{From: at, To: at + 1, Memory: load.Memory, Vcores: load.Vcores}}}
		s.Steps = []scenario.Step{{Add: whole}, {SetCapacity: new(scenario.Resource(held.capacity))}, replanThere}
	})
	if oneOff == nil {
		return ""
	}
	if len(planningOf(oneOff.Replies[2]).Evicted) == 0 {
		excess := load.Sub(held.capacity)
		return nameIf(plan.Calculator == "dominant" && resource.Dominant.Compare(held.capacity, excess, resource.Vector{}) <= 0, "compares-not-fits")
	}
	for _, r := range held.reservations {
		if r.Period > 0 && !folded(r).At(at).IsZero() {
			return "replan-ignores-periodic"
		}
	}
	return ""
}
