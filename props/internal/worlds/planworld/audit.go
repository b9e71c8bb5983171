package planworld

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

var refusalChangesNothing = rule.Rule{
	Name: "refusal-changes-nothing",
	Doc: "A rejected or invalid request leaves the load as it was. The scenario is played again, asking for the " +
		"load before and after each step at the ends of the intervals that the step concerns.",
	Costly: true,
	Batch:  "audit",
	Check:  func(run *rule.Run) *rule.Violation { return rule.Shared(run, auditLoads).refusal },
}

var deleteUndoesAdd = rule.Rule{
	Name: "delete-undoes-add",
	Doc: "A delete takes away exactly what the reservation held. The load is asked for around each delete, and " +
		"around those of all the reservations that are left at the end, which must be accepted.",
	Costly: true,
	Batch:  "audit",
	Check:  func(run *rule.Run) *rule.Violation { return rule.Shared(run, auditLoads).deletion },
}

var holdsWhatItAccepts = rule.Rule{
	Name: "holds-what-it-accepts",
	Doc: "An accepted add or update changes the load by exactly what it asked for, less what it replaces. " +
		"Laps of a period add up.",
	Costly: true,
	Batch:  "audit",
	Check:  func(run *rule.Run) *rule.Violation { return rule.Shared(run, auditLoads).acceptance },
}

// An audit holds the first step that changed the load wrongly, under the rule for that kind of step.
type audit struct{ refusal, deletion, acceptance *rule.Violation }

// auditLoads compares only the change that each step makes, so its cost does not grow with the plan.
func auditLoads(run *rule.Run) audit {
	if !world.Takes(run.Capabilities, "load") {
		return audit{}
	}
	events := historyOf(run)
	played := len(events)
	if played == len(run.Replies) && world.Takes(run.Capabilities, "delete") {
		events = append(slices.Clip(events), events.deletesOfAll()...)
	}
	probed, starts := probe(run, events)
	replay := run.Replay(probed)
	if replay == nil {
		return audit{}
	}
	for i, e := range events {
		steps, replies := probed.Steps[starts[i]:starts[i+1]], replay.Replies[starts[i]:starts[i+1]]
		probes, blamed := len(steps)/2, min(i, played-1)
		lost := events.lostByRefusal(run, i, replies[probes])
		if lost != nil {
			return audit{refusal: lost}
		}
		verdict := replies[probes].Verdict
		if e.accepted != (verdict == scenario.Accepted) {
			if i < played {
				return audit{} // answering in two ways is another rule's business
			}
			return audit{deletion: rule.Broken(blamed, "cannot delete what it accepted", "after the last step, a %s was answered %s",
				describe(*e.Step), because(replies[probes])).As(rule.Severe)}
		}
		for k := range probes {
			before, after := *replies[k].Resource, *replies[probes+1+k].Resource
			found := e.judgeChange(blamed, i >= played, steps[k].Load.At, before, after)
			if found != (audit{}) {
				return found
			}
		}
	}
	return audit{}
}

const refusalChanged = "a refusal changed the plan"

// lostByRefusal blames a delete that no longer finds its reservation on the refusal before which it still did.
// That catches the loss of a reservation which holds nothing, and so never showed in the load.
func (h history) lostByRefusal(run *rule.Run, i int, reply target.Reply) *rule.Violation {
	e := h[i]
	if reply.Verdict != scenario.Invalid || e.held.Reservation == nil || e.Delete == nil {
		return nil
	}
	for k, earlier := range slices.Backward(h[:i]) {
		if earlier.asked.Reservation == e.held.Reservation && earlier.accepted {
			break
		}
		if earlier.held.Reservation != e.held.Reservation {
			continue
		}
		instead := run.Replay(scenario.Scenario{Setup: run.Scenario.Setup, Steps: append(slices.Clip(run.Scenario.Steps[:k]), *e.Step)})
		if instead != nil && instead.Replies[k].Verdict == scenario.Accepted {
			return rule.Broken(k, refusalChanged, "%s was refused, yet the reservation is gone: a later delete is invalid", describe(*earlier.Step)).As(rule.Severe)
		}
	}
	return nil
}

// deletesOfAll returns the deletes that would empty the plan.
func (h history) deletesOfAll() (deletes history) {
	for _, held := range h.live() {
		deletes = append(deletes, event{Step: &scenario.Step{Delete: &scenario.Ref{ID: held.ID}}, accepted: true, held: held})
	}
	return deletes
}

// live returns the reservations that the plan holds at the end, oldest first.
func (h history) live() (holdings []holding) {
	gone := make(map[*scenario.Reservation]bool, len(h))
	for _, e := range slices.Backward(h) {
		if e.accepted && e.asked.Reservation != nil && !gone[e.asked.Reservation] {
			holdings = append(holdings, e.asked)
		}
		if e.accepted {
			gone[e.held.Reservation] = true
		}
	}
	slices.Reverse(holdings)
	return holdings
}

// In a scenario longer than this, each step gets one probe, which bounds the replay's memory.
const longScenario = 10_000

// probe surrounds each step with the same load steps. Event i starts at step starts[i] of the result.
func probe(run *rule.Run, events history) (probed scenario.Scenario, starts []int) {
	instants := make([]scenario.Instant, 0, 4*len(events))
	ends := make([]int, len(events))
	for i, e := range events {
		own := len(instants)
		for _, h := range [...]holding{e.held, e.asked} {
			if h.Reservation == nil {
				continue
			}
			// The first and last intervals are enough to see a reservation come or go.
			for _, in := range [...]scenario.Interval{h.Intervals[0], h.Intervals[len(h.Intervals)-1]} {
				for _, at := range [...]scenario.Instant{{At: in.From}, {At: in.To - 1}, {At: in.To}} {
					if !slices.Contains(instants[own:], at) {
						instants = append(instants, at)
					}
				}
			}
		}
		if len(events) > longScenario {
			instants = instants[:min(len(instants), own+1)]
		}
		ends[i] = len(instants)
	}
	probed = scenario.Scenario{Setup: run.Scenario.Setup, Steps: make([]scenario.Step, 0, len(events)+2*len(instants))}
	own := 0
	for i, e := range events {
		start := len(probed.Steps)
		for k := own; k < ends[i]; k++ {
			probed.Steps = append(probed.Steps, scenario.Step{Load: &instants[k]})
		}
		loads := probed.Steps[start:]
		probed.Steps, starts, own = append(append(probed.Steps, *e.Step), loads...), append(starts, start), ends[i]
	}
	return probed, append(starts, len(probed.Steps))
}

// judgeChange compares the load at one instant before and after the event.
func (e event) judgeChange(step int, appended bool, at int64, before, after scenario.Resource) (found audit) {
	// Wrapping is harmless here: a sum beyond int64 breaks the capacity rule.
	right, gone, come := before, resource.Vector{}, resource.Vector{}
	if e.accepted {
		gone, come = e.held.load.At(at), e.asked.load.At(at)
		right = scenario.Resource{Memory: before.Memory - gone.Memory + come.Memory, Vcores: before.Vcores - gone.Vcores + come.Vcores}
	}
	if after == right || vector(right).HasNegative() && e.Delete == nil {
		return found
	}
	change := "the load at " + instant(at) + " went from " + amount(before) + " to " + amount(after)
	var v *rule.Violation
	switch {
	case !e.accepted:
		v = rule.Broken(step, refusalChanged, "%s was refused, yet %s", describe(*e.Step), change)
		found.refusal = v
	case e.Delete != nil:
		v = rule.Broken(step, "a delete left the wrong load", "on %s, which held %s then, %s", describe(*e.Step), amount(scenario.Resource(gone)), change)
		found.deletion = v
		if appended {
			v.Message = "after the last step, " + v.Message
		}
	default:
		v = rule.Broken(step, "holds other than it accepted", "%s was accepted and %s; with the %s that it asks for then, it should be %s",
			describe(*e.Step), change, amount(scenario.Resource(come)), amount(right))
		found.acceptance = v
	}
	v.Severity, v.Spot = rule.Severe, rule.Spot{From: at, To: sum(at, 1)}
	return found
}
