package planworld

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/snag/snag/core/agent"
	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/internal/units"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

var placementSatisfiesDefinition = rule.Rule{
	Name: "placement-satisfies-definition",
	Doc: "What an agent places is what the definition asked for. It lies between arrival and deadline, and is made of " +
		"whole gangs that last their duration rounded up to the step, in the order that the interpreter demands. " +
		"Of several unordered stages, which cannot be told apart, only the total area is checked.",
	Check: func(run *rule.Run) *rule.Violation { return reviewOf(run).placement },
}

var placesWhatFits = rule.Rule{
	Name: "places-what-fits",
	Doc: "A definition of one stage is placed if there is room for it anywhere. It does not apply to the aligned " +
		"agent alone, which looks only at its slots, nor where the policy refuses the first room from the favoured end " +
		"for what agents cannot see: the average quota, and vcores under the memory calculator.",
	Check: func(run *rule.Run) *rule.Violation { return reviewOf(run).refusal },
}

var replanEndsWithinCapacity = rule.Rule{
	Name: "replan-ends-within-capacity",
	Doc: "After replanning, no instant of the window is over capacity, by the plan's calculator. " +
		"The follower replans only if the present instant is over.",
	Check: func(run *rule.Run) *rule.Violation { return reviewOf(run).overload },
}

var replanEvictsNoMoreThanItMust = rule.Rule{
	Name: "replan-evicts-no-more-than-it-must",
	Doc: "Every evicted reservation was part of an excess. Taking the overloaded instants in order, and the evicted " +
		"newest first, each must hold a resource that is still over capacity when its turn comes.",
	Check: func(run *rule.Run) *rule.Violation { return reviewOf(run).eviction },
}

var entitlementsFitCapacity = rule.Rule{
	Name: "entitlements-fit-capacity",
	Doc: "The follower's entitlements add up to no more than the capacity, by the plan's calculator. " +
		"Each is what its reservation holds then, unless the plan is over capacity and replanning is off.",
	Check: func(run *rule.Run) *rule.Violation { return reviewOf(run).entitlement },
}

// A review holds the first planning step that broke a rule, under that rule.
type review struct{ placement, refusal, overload, eviction, entitlement *rule.Violation }

func reviewOf(run *rule.Run) review {
	for i := range run.Replies {
		step := &run.Scenario.Steps[i]
		if definitionOf(step) != nil || step.Replan != nil || step.Follow != nil {
			return rule.Shared(run, reviewPlanning)
		}
	}
	return review{}
}

// A reviewer mirrors the target's plan, going by the target's own answers.
type reviewer struct {
	review
	setup  *scenario.Plan
	mirror *plan.Plan
	steps  []scenario.Step
	step   int
}

func reviewPlanning(run *rule.Run) review {
	r := reviewer{setup: run.Scenario.Plan, steps: run.Scenario.Steps}
	var err error
	r.mirror, err = plan.New(Config(*r.setup))
	// An error means that the target accepted something invalid, and what it holds is unknown.
	for ; err == nil && r.review == (review{}) && r.step < len(run.Replies); r.step++ {
		step, reply := &run.Scenario.Steps[r.step], run.Replies[r.step]
		if reply.Verdict == scenario.Accepted {
			err = r.follow(step, reply)
		} else if reply.Verdict == scenario.Rejected && definitionOf(step) != nil {
			r.judgeRefusal(step, reply)
		}
	}
	return r.review
}

func (r *reviewer) follow(step *scenario.Step, reply target.Reply) error {
	switch d := definitionOf(step); {
	case d != nil:
		_, exists := r.mirror.Get(d.ID)
		if exists && step.Reserve != nil {
			return nil
		}
		problem := unsatisfied(d, r.setup.Step, intervals(placementOf(d, reply)))
		if problem != "" {
			r.placement = rule.Broken(r.step, "placed other than defined", "%s was accepted as %v, but %s", describe(*step), placedLoad(d, reply), problem).As(rule.Severe)
			r.placement.Spot = rule.Spot{From: d.Arrival, To: d.Deadline}
		}
		return r.store(placementOf(d, reply), step.Revise != nil)
	case step.Add != nil || step.Update != nil:
		return r.store(reservationOf(step), step.Update != nil)
	case step.Delete != nil:
		return r.mirror.Delete(step.Delete.ID)
	case step.SetCapacity != nil:
		return r.mirror.SetCapacity(vector(*step.SetCapacity))
	case step.Archive != nil:
		return errors.Join(r.mirror.Advance(step.Archive.At), r.remove(planningOf(reply).Archived))
	case step.Replan != nil || step.Follow != nil:
		return r.followReplan(step, planningOf(reply))
	}
	return nil
}

func (r *reviewer) store(asked *scenario.Reservation, replaces bool) error {
	if replaces {
		if err := r.mirror.Delete(asked.ID); err != nil {
			return err
		}
	}
	stored := reservation(nil, asked)
	stored.AcceptedAt = r.mirror.Now()
	return r.mirror.Restore(stored)
}

func (r *reviewer) remove(ids []int64) (err error) {
	for _, id := range ids {
		err = errors.Join(err, r.mirror.Delete(id))
	}
	return err
}

// judgeRefusal looks for room from both ends, so that a mistake in one search is not confirmed by the same search.
func (r *reviewer) judgeRefusal(step *scenario.Step, reply target.Reply) {
	d, chosen := definitionOf(step), cmp.Or(r.setup.Agent, &scenario.Agent{})
	if len(d.Stages) != 1 || chosen.Name == scenario.Aligned {
		return
	}
	room, err := r.tryPlacing(step, chosen.Latest)
	if _, full := errors.AsType[*agent.NoRoom](err); full {
		room, err = r.tryPlacing(step, !chosen.Latest)
	}
	if err == nil {
		r.refusal = rule.Broken(r.step, "refused although there is room", "%s was %s, but it fits as %v", describe(*step), because(reply), room)
		r.refusal.Spot = rule.Spot{From: d.Arrival, To: d.Deadline}
		// If asking for that room directly fails too, the policy is at fault and not the agent.
		direct := scenario.Step{Add: &scenario.Reservation{ID: d.ID, User: d.User, Period: d.Period, Start: new(d.Arrival), End: new(d.Deadline), Intervals: scenarioIntervals(room.Intervals())}}
		if step.Revise != nil {
			direct = scenario.Step{Update: direct.Add}
		}
		r.refusal.Witness = &scenario.Scenario{Setup: scenario.Setup{Plan: r.setup}, Steps: append(slices.Clip(r.steps[:r.step]), direct)}
	}
}

// tryPlacing places a definition greedily, and then puts the mirror back as it was.
func (r *reviewer) tryPlacing(step *scenario.Step, latest bool) (placed timeline.Timeline, err error) {
	d := definitionOf(step)
	definition := Definition(d)
	if err := r.mirror.Validate(definition); err != nil {
		return placed, err
	}
	old, exists := r.mirror.Get(d.ID)
	if exists != (step.Revise != nil) {
		return placed, plan.ErrInvalid
	} else if exists {
		defer func() { err = errors.Join(err, r.mirror.Restore(old)) }()
		err = r.mirror.Delete(d.ID)
	}
	if err = cmp.Or(err, agent.Greedy{Latest: latest}.Place(plan.Request{ID: d.ID, User: d.User, Definition: definition, Plan: r.mirror})); err != nil {
		return placed, err
	}
	made, _ := r.mirror.Get(d.ID)
	placed, err = timeline.Fold(made.Period, made.Intervals...)
	return placed, errors.Join(err, r.mirror.Delete(d.ID))
}

func (r *reviewer) followReplan(step *scenario.Step, answer target.Planning) error {
	asked := cmp.Or(step.Replan, step.Follow)
	if err := r.mirror.Advance(asked.At); err != nil {
		return err
	}
	limit := r.mirror.Capacity()
	if r.mirror.Config().Calculator == resource.MemoryOnly {
		limit.Vcores = math.MaxInt64
	}
	from, window := asked.At, asked.Window
	if step.Follow != nil {
		from = sum(from, (r.setup.Step-from%r.setup.Step)%r.setup.Step)
		if r.mirror.LoadAt(from).Fits(limit) {
			window = 0
		}
	}
	if err := r.judgeEvictions(answer.Evicted, limit, from, sum(from, window)); err != nil {
		return err
	}
	if step.Follow != nil && r.review == (review{}) {
		r.judgeEntitlements(answer.Entitlements, limit, from)
	}
	return r.remove(answer.Archived)
}

func (r *reviewer) judgeEvictions(evicted []int64, limit resource.Vector, from, to int64) error {
	window := units.Span(from, to-from)
	for at, over := r.mirror.Committed().FirstAbove(limit, from, to); over; at, over = r.mirror.Committed().FirstAbove(limit, at+1, to) {
		for _, holder := range r.mirror.Holders(at) {
			excess := r.mirror.LoadAt(at).Sub(limit).Min(r.mirror.HeldAt(holder, at))
			i := slices.Index(evicted, holder)
			if i >= 0 && max(excess.Memory, excess.Vcores) > 0 {
				evicted = slices.Delete(evicted, i, i+1)
				if r.mirror.Delete(holder) != nil {
					return plan.ErrInvalid
				}
			}
		}
		load := r.mirror.LoadAt(at)
		if !load.Fits(limit) {
			r.overload = rule.Broken(r.step, "still over capacity", "after replanning %s the plan still holds %s at %s; its capacity is %s",
				window, amount(scenario.Resource(load)), instant(at), amount(scenario.Resource(r.mirror.Capacity()))).As(rule.Severe)
			r.overload.Spot = rule.Spot{From: at, To: at + 1}
			return nil
		}
	}
	if len(evicted) > 0 {
		r.eviction = rule.Broken(r.step, "evicted needlessly", "reservations %v were evicted, although with them kept %s is still within the capacity of %s",
			evicted, window, amount(scenario.Resource(r.mirror.Capacity()))).As(rule.Severe)
		r.eviction.Spot = rule.Spot{From: from, To: to}
	}
	return nil
}

func (r *reviewer) judgeEntitlements(entitlements []target.Entitlement, limit resource.Vector, at int64) {
	var total scenario.Resource
	load, problem := r.mirror.LoadAt(at), ""
	for _, e := range entitlements {
		total = scenario.Resource{Memory: sum(total.Memory, max(0, e.Memory)), Vcores: sum(total.Vcores, max(0, e.Vcores))}
		held := scenario.Resource(r.mirror.HeldAt(e.ID, at))
		if e.Resource != held && load.Fits(limit) {
			problem = fmt.Sprintf("reservation %d is entitled to %s, but holds %s", e.ID, amount(e.Resource), amount(held))
		}
	}
	switch {
	case !vector(total).Fits(limit):
		problem = fmt.Sprintf("the entitlements add up to %s; the capacity is %s", amount(total), amount(scenario.Resource(r.mirror.Capacity())))
	case problem == "" && load.Fits(limit) && vector(total) != load:
		problem = fmt.Sprintf("the entitlements add up to %s, but the reservations hold %s", amount(total), amount(scenario.Resource(load)))
	}
	if problem != "" {
		r.entitlement = rule.Broken(r.step, "entitled to other than is held", "at %s %s", instant(at), problem).As(rule.Severe)
		r.entitlement.Spot = rule.Spot{From: at, To: sum(at, 1)}
	}
}
