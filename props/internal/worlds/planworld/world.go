// Package planworld is the plan world: its reference player, generator, rules, shrinking and drawing.
package planworld

import (
	"errors"
	"fmt"
	"slices"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// World is the plan world.
var World = &world.World{
	Name:                "plan",
	Reference:           startReference,
	Generate:            generate,
	GenerateWithReplies: generateWithReplies,
	Situations:          slices.Concat(situations, planningSituations),
	Rules: []rule.Rule{
		// A plan that has lost track of what it holds goes on to give wrong verdicts, so these rules come first.
		refusalChangesNothing, deleteUndoesAdd, holdsWhatItAccepts,
		placementSatisfiesDefinition, placesWhatFits, replanEndsWithinCapacity, replanEvictsNoMoreThanItMust, entitlementsFitCapacity,
		agreesWithReference, withinCapacity, withinQuota,
		unchangedUpdateAccepted, shiftChangesNothing, scalingChangesNothing,
	},
	Want:    func(run *rule.Run, step int) scenario.Want { return want(run.Scenario.Steps[step], run.Replies[step]) },
	Answers: answers,
	Draw:    draw,
	Admits:  admits,
	Shrinking: shrink.Space{
		Passes:      []shrink.Pass{simplifySteps, simplifyPlanning, simplifyReservations, simplifyResources, simplifyPlan},
		LastResorts: []shrink.Pass{redraw},
		Weight:      weight,
		Plausible:   plausible,
	},
	Traits: traits,
	Covers: covers,
}

func want(step scenario.Step, reply target.Reply) scenario.Want {
	if isPlanning(&step) {
		return wantPlanning(&step, reply)
	}
	if step.Load != nil && reply.Resource != nil {
		return scenario.Want{Memory: new(reply.Memory), Vcores: new(reply.Vcores)}
	}
	return scenario.Want{Verdict: reply.Verdict}
}

func answers(step scenario.Step, reply target.Reply) error {
	switch {
	case (step.Load != nil || step.Held != nil) && reply.Resource == nil:
		return errors.New(`the reply has no amounts; expected the likes of {"memory":2,"vcores":2}`)
	case step.Load == nil && step.Held == nil && reply.Verdict != scenario.Accepted && reply.Verdict != scenario.Rejected && reply.Verdict != scenario.Invalid:
		return fmt.Errorf("the verdict is %q; expected accepted, rejected or invalid", reply.Verdict)
	}
	return nil
}

// reservationOf returns what an add or an update asks for, and nil for any other step.
func reservationOf(step *scenario.Step) *scenario.Reservation {
	if step.Add != nil {
		return step.Add
	}
	return step.Update
}

func admits(c target.Capabilities, s scenario.Scenario) error {
	if c.Policies != nil && !slices.Contains(c.Policies, s.Plan.Policy.Name) {
		return fmt.Errorf("%s does not take the policy %s", c.Name, s.Plan.Policy.Name)
	}
	for i := range s.Steps {
		step := &s.Steps[i]
		problem := unsuitablePlanning(&c, s.Plan, step)
		r := reservationOf(step)
		if r != nil {
			problem = unsuitable(&c, s.Plan, r)
		}
		if c.WellFormedOnly && (step.Load != nil && step.Load.At < 0 || step.SetCapacity != nil && vector(*step.SetCapacity).HasNegative()) {
			problem = "a negative number"
		}
		if problem != "" {
			return fmt.Errorf("step %d has %s, which %s does not take", i+1, problem, c.Name)
		}
	}
	return nil
}

// unsuitable names what puts a reservation outside a target's capabilities, or returns "".
func unsuitable(c *target.Capabilities, p *scenario.Plan, r *scenario.Reservation) string {
	switch {
	case c.OneOffOnly && r.Period != 0:
		return "a period"
	case c.WellFormedOnly && !wellFormed(p, r):
		return "a malformed reservation"
	case c.MaxLaps > 0 && laps(p, r) > c.MaxLaps:
		return "too many laps"
	}
	return ""
}

func wellFormed(p *scenario.Plan, r *scenario.Reservation) bool {
	start, end := r.Span()
	return r.User != "" && len(r.Intervals) > 0 && 0 <= start && start < end &&
		(r.Period == 0 || r.Period > 0 && p.MaxPeriod%r.Period == 0) &&
		!slices.ContainsFunc(r.Intervals, func(in scenario.Interval) bool {
			return in.From < 0 || in.From >= in.To || in.Memory < 0 || in.Vcores < 0
		})
}

// laps is the largest of the ratios that MaxLaps bounds.
func laps(p *scenario.Plan, r *scenario.Reservation) (most int64) {
	start, end := r.Span()
	first, last := scenario.Reservation{Intervals: r.Intervals}.Span()
	length := max(end-start, last-first)
	if r.Period > 0 {
		length = max(length, p.MaxPeriod)
		most = length / r.Period
	}
	if p.Policy.Name == scenario.CapacityOverTime {
		most = max(most, length/p.Policy.Window)
	}
	return most
}
