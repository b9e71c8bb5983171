package planworld

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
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
	a := auditor{run: run, events: historyOf(run)}
	if len(a.events) == len(run.Replies) && world.Takes(run.Capabilities, "delete") {
		a.leftOver = a.events.live()
	}
	if !run.ReplayInParts(rule.Script{Setup: run.Scenario.Setup, Groups: len(a.events) + len(a.leftOver), Append: a.appendProbed}, a.judge) {
		return audit{}
	}
	return a.found
}

// An auditor replays each event between load steps, and then deletes the reservations that are left over in the same way.
type auditor struct {
	run      *rule.Run
	events   history
	leftOver []holding
	found    audit
}

func (a *auditor) event(i int) event {
	if i < len(a.events) {
		return a.events[i]
	}
	return event{accepted: true, held: a.leftOver[i-len(a.events)]}
}

// In a scenario longer than this, each step gets one probe, which bounds the replay's time.
const longScenario = 10_000

// appendProbed appends an event's step, with the same load steps before and after it.
func (a *auditor) appendProbed(steps []scenario.Step, i int) []scenario.Step {
	e := a.event(i)
	var room [12]scenario.Instant
	instants := e.asked.appendEnds(e.held.appendEnds(room[:0]))
	if len(a.events)+len(a.leftOver) > longScenario {
		instants = instants[:min(len(instants), 1)]
	}
	probes, start := slices.Clone(instants), len(steps)
	for k := range probes {
		steps = append(steps, scenario.Step{Load: &probes[k]})
	}
	if e.Step == nil {
		steps = append(steps, scenario.Step{Delete: &scenario.Ref{ID: e.held.ID}})
	} else {
		steps = append(steps, *e.Step)
	}
	return append(steps, steps[start:][:len(probes)]...)
}

// appendEnds adds the instants around the first and last intervals, which are enough to see a reservation come or go.
func (h holding) appendEnds(instants []scenario.Instant) []scenario.Instant {
	if h.Reservation == nil {
		return instants
	}
	for _, in := range [...]scenario.Interval{h.Intervals[0], h.Intervals[len(h.Intervals)-1]} {
		for _, at := range [...]scenario.Instant{{At: in.From}, {At: in.To - 1}, {At: in.To}} {
			if !slices.Contains(instants, at) {
				instants = append(instants, at)
			}
		}
	}
	return instants
}

// judge looks at what appendProbed gave for an event, and reports whether the audit goes on.
func (a *auditor) judge(i int, steps []scenario.Step, replies []target.Reply) bool {
	e, probes := a.event(i), len(steps)/2
	e.Step = &steps[probes]
	appended, blamed, reply := i >= len(a.events), min(i, len(a.events)-1), replies[probes]
	a.found.refusal = a.events[:min(i, len(a.events))].lostByRefusal(a.run, e, reply)
	if a.found.refusal != nil {
		return false
	}
	if e.accepted != (reply.Verdict == scenario.Accepted) {
		if appended { // otherwise it answers in two ways, which is another rule's business
			a.found.deletion = rule.Broken(blamed, "cannot delete what it accepted", "after the last step, a %s was answered %s", describe(*e.Step), because(reply)).As(rule.Severe)
		}
		return false
	}
	var gone, come timeline.Timeline
	if e.accepted {
		gone, come = e.held.load(), e.asked.load()
	}
	for k := 0; k < probes && a.found == (audit{}); k++ {
		at := steps[k].Load.At
		a.found = e.judgeChange(blamed, appended, probe{at, *replies[k].Resource, *replies[probes+1+k].Resource, gone.At(at), come.At(at)})
	}
	return a.found == audit{}
}

const refusalChanged = "a refusal changed the plan"

// lostByRefusal blames a delete after these events that no longer finds its reservation on the refusal before which it still did.
// That catches the loss of a reservation which holds nothing, and so never showed in the load.
func (h history) lostByRefusal(run *rule.Run, e event, reply target.Reply) *rule.Violation {
	if reply.Verdict != scenario.Invalid || e.held.Reservation == nil || e.Delete == nil {
		return nil
	}
	for k, earlier := range slices.Backward(h) {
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

// A probe is the load at one instant before and after an event, with what the event takes away and adds then.
type probe struct {
	at            int64
	before, after scenario.Resource
	gone, come    resource.Vector
}

// judgeChange compares the load at one instant before and after the event.
func (e event) judgeChange(step int, appended bool, p probe) (found audit) {
	at, before, after, gone, come := p.at, p.before, p.after, p.gone, p.come
	// Wrapping is harmless here: a sum beyond int64 breaks the capacity rule.
	right := scenario.Resource(vector(before).Sub(gone).Add(come))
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
