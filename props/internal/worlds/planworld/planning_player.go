package planworld

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/snag/snag/core/agent"
	"github.com/snag/snag/core/follower"
	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// Reference is the reference plan with its replanner and follower. Faults embed it.
type Reference struct{ *plan.Plan }

// NewReference returns an empty reference plan.
func NewReference(config plan.Config) (Reference, error) {
	p, err := plan.New(config)
	return Reference{p}, err
}

// Replan evicts what is over capacity in the window from now.
func (r Reference) Replan(window int64) []int64 { return follower.Replan(r.Plan, r.Now(), window) }

// Follow runs the follower once, on a cluster that is all the plan's.
func (r Reference) Follow(now, window int64) (follower.Round, error) {
	f, err := follower.New(r.Plan, follower.Config{Share: 100 * policy.OnePercent, EnforcementWindow: window})
	if err != nil {
		return follower.Round{}, err
	}
	return f.Run(now, r.Capacity())
}

var defaultAgent = agent.Default()

func agentOf(a *scenario.Agent) plan.Agent {
	if a == nil {
		return defaultAgent
	}
	greedy, aligned := agent.Greedy{Latest: a.Latest}, agent.Aligned{Latest: a.Latest, Smoothness: a.Smoothness}
	switch a.Name {
	case scenario.Greedy:
		return greedy
	case scenario.Aligned:
		return aligned
	}
	return agent.FirstOf{aligned, greedy}
}

// definitionOf returns what a reserve or a revise asks for, and nil for any other step.
func definitionOf(step *scenario.Step) *scenario.Definition { return cmp.Or(step.Reserve, step.Revise) }

// isPlanning reports whether a step is for an agent, the replanner or the follower, or is a query about their work.
func isPlanning(step *scenario.Step) bool {
	return definitionOf(step) != nil || step.Replan != nil || step.Follow != nil || step.Archive != nil || step.List != nil || step.Held != nil
}

var interpreters = map[string]plan.Interpreter{"all": plan.All, "any": plan.Any, "order": plan.Order, "order-no-gap": plan.OrderNoGap}

// Definition translates a scenario's definition.
func Definition(d *scenario.Definition) plan.Definition {
	stages := make([]plan.Stage, len(d.Stages))
	for i, s := range d.Stages {
		stages[i] = plan.Stage{Size: resource.Vector{Memory: s.Memory, Vcores: s.Vcores}, Containers: s.Containers, Gang: s.Gang, Duration: s.Duration}
	}
	return plan.Definition{
		Name: d.Name, Arrival: d.Arrival, Deadline: d.Deadline, Period: d.Period, Priority: d.Priority,
		Interpreter: interpreters[d.Interpreter], Stages: stages,
	}
}

func scenarioIntervals(intervals []timeline.Interval) (all []scenario.Interval) {
	all = slices.Grow(all, len(intervals))
	for _, in := range intervals {
		all = append(all, scenario.Interval{From: in.From, To: in.To, Memory: in.Amount.Memory, Vcores: in.Amount.Vcores})
	}
	return all
}

func (p *player) doPlanning(step *scenario.Step) (target.Reply, error) {
	var found target.Planning
	var err error
	switch {
	case step.Reserve != nil:
		err = p.plan.Submit(step.Reserve.ID, step.Reserve.User, Definition(step.Reserve))
	case step.Revise != nil:
		err = p.plan.Revise(step.Revise.ID, step.Revise.User, Definition(step.Revise))
	case step.Held != nil:
		return target.Reply{Resource: new(scenario.Resource(p.plan.HeldAt(step.Held.ID, step.Held.At)))}, nil
	case step.List != nil:
		var listed []plan.Reservation
		listed, err = p.plan.List(step.List.User, step.List.From, step.List.To)
		for _, r := range listed {
			found.Listed = append(found.Listed, r.ID)
		}
	case step.Replan != nil:
		if err = p.plan.Advance(step.Replan.At); err == nil {
			found.Evicted = p.plan.Replan(step.Replan.Window)
		}
	case step.Archive != nil:
		if err = p.plan.Advance(step.Archive.At); err == nil {
			found.Archived = p.plan.Archive(step.Archive.At)
		}
	case step.Follow != nil:
		var round follower.Round
		round, err = p.plan.Follow(step.Follow.At, step.Follow.Window)
		found.Evicted, found.Archived = round.Evicted, round.Archived
		for _, q := range round.Queues {
			found.Entitlements = append(found.Entitlements, target.Entitlement{ID: q.Reservation, Resource: scenario.Resource(q.Entitlement)})
		}
	default:
		return target.Reply{}, fmt.Errorf("the plan world has no %q step: %w", step.Kind(), errors.ErrUnsupported)
	}
	if err != nil {
		return replyTo(err), nil
	}
	d := definitionOf(step)
	if d != nil {
		r, _ := p.plan.Get(d.ID)
		found.Intervals = scenarioIntervals(r.Intervals)
	}
	return target.Reply{Verdict: scenario.Accepted, Planning: &found}, nil
}
