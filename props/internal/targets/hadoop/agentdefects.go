package hadoop

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// agentCause explains a wrong answer to a reserve or a revise.
func agentCause(f failure) string {
	last := f.violation.Step
	got, want := f.Replies[last], f.Reference().Replies[last]
	switch {
	case f.violation.Rule == "placement-satisfies-definition":
		return nameIf(endsWithoutThePeriod(f), "periodic-placement-cut")
	case want.Verdict == scenario.Invalid && refusesAStageAlone(f):
		return "stages-validated-late"
	case want.Verdict == scenario.Invalid:
		return nameIf(hasStageThatOnlyComparesLower(f), "compares-not-fits")
	case got.Verdict == scenario.Accepted:
		return admissionCause(placedDirectly(f.Run, last, got))
	case got.Code == overflowedAverage:
		return "yarn-7548-overflow"
	case got.Code == negativeAvailability:
		return nameIf(wasOverloaded(f.Run, last), "overload-refuses-all")
	}
	// Either the policy would refuse a good placement, or the agent found none.
	byPolicy := admissionCause(placedDirectly(f.Run, last, want))
	switch {
	case byPolicy != "":
		return byPolicy
	case isRightInEachResourceAlone(f):
		return "compares-not-fits"
	}
	return nameIf(isRightFromTheEarliest(f), "greedy-latest")
}

// endsWithoutThePeriod reports whether the range crosses a period's end, and the same definition is placed whole as a one-off.
func endsWithoutThePeriod(f failure) bool {
	d := definitionOf(f.step())
	return d.Period > 0 && d.Arrival/d.Period != d.Deadline/d.Period && f.endsAfter(func(s *scenario.Scenario) {
		s.Steps = s.Steps[:f.violation.Step+1]
		definitionOf(s.Steps[f.violation.Step]).Period = 0
	})
}

// refusesAStageAlone reports whether Hadoop does find fault with one of several stages, if that is all it is given.
func refusesAStageAlone(f failure) bool {
	stages := definitionOf(f.step()).Stages
	return len(stages) > 1 && slices.ContainsFunc(stages, func(stage scenario.Stage) bool {
		alone := f.replayed(func(s *scenario.Scenario) { definitionOf(s.Steps[f.violation.Step]).Stages = []scenario.Stage{stage} })
		return alone != nil && alone.Replies[f.violation.Step].Verdict == scenario.Invalid
	})
}

// hasStageThatOnlyComparesLower reports whether a container or a gang is above its limit in one resource, and within it in the other.
func hasStageThatOnlyComparesLower(f failure) bool {
	plan, capacity := f.Scenario.Plan, heldBefore(f.Run, f.violation.Step).capacity
	isMixed := func(v, limit resource.Vector) bool { return (v.Memory > limit.Memory) != (v.Vcores > limit.Vcores) }
	return plan.Calculator == "dominant" && slices.ContainsFunc(definitionOf(f.step()).Stages, func(stage scenario.Stage) bool {
		size := resource.Vector{Memory: stage.Memory, Vcores: stage.Vcores}
		return isMixed(size.Times(stage.Gang), capacity) || plan.MaxAllocation != nil && isMixed(size, resource.Vector(*plan.MaxAllocation))
	})
}

// isRightAfter reports whether Hadoop decides the failing definition as the reference does, after a change.
// The earlier definitions keep the places that Hadoop gave them.
func (f failure) isRightAfter(change func(*scenario.Scenario)) bool {
	last := f.violation.Step
	replay := f.replayed(func(s *scenario.Scenario) {
		s.Steps = append(directSteps(s.Steps[:last], f.Replies[:last]), s.Steps[last])
		change(s)
	})
	return replay != nil && firstWrongVerdict(replay) < 0
}

func isRightFromTheEarliest(f failure) bool {
	agent := f.Scenario.Plan.Agent
	return agent != nil && agent.Latest && agent.Name != scenario.Aligned && f.isRightAfter(func(s *scenario.Scenario) { s.Plan.Agent.Latest = false })
}

// isRightInEachResourceAlone gives both resources the amounts of one, so that comparing and fitting are the same.
func isRightInEachResourceAlone(f failure) bool {
	for _, kind := range []resource.Kind{resource.Memory, resource.Vcores} {
		isWanted := slices.ContainsFunc(definitionOf(f.step()).Stages, func(stage scenario.Stage) bool {
			return resource.Vector{Memory: stage.Memory, Vcores: stage.Vcores}.Of(kind) > 0
		})
		if isWanted && !f.isRightAfter(func(s *scenario.Scenario) { copyResource(s, kind) }) {
			return false
		}
	}
	return true
}

// placedDirectly plays the steps up to last again, with an add or update in place
// of each definition: as Hadoop placed it, and for the last step as in the given reply.
func placedDirectly(run *rule.Run, last int, reply target.Reply) *rule.Run {
	steps := run.Scenario.Steps[:last+1]
	if !slices.ContainsFunc(steps, func(step scenario.Step) bool { return definitionOf(step) != nil }) {
		return run
	}
	return run.Replay(scenario.Scenario{Setup: run.Scenario.Setup, Steps: directSteps(steps, append(slices.Clone(run.Replies[:last]), reply))})
}

func directSteps(steps []scenario.Step, replies []target.Reply) (direct []scenario.Step) {
	for i, step := range steps {
		d := definitionOf(step)
		switch {
		case d == nil:
			direct = append(direct, step)
		case len(planningOf(replies[i]).Intervals) == 0:
		case step.Revise != nil:
			direct = append(direct, scenario.Step{Update: placement(d, replies[i])})
		default:
			direct = append(direct, scenario.Step{Add: placement(d, replies[i])})
		}
	}
	return direct
}

// placement returns the reservation that a definition was given.
func placement(d *scenario.Definition, reply target.Reply) *scenario.Reservation {
	r := &scenario.Reservation{ID: d.ID, User: d.User, Period: d.Period, Start: new(d.Arrival), End: new(d.Deadline), Intervals: planningOf(reply).Intervals}
	r.Intervals = nonZero(folded(r))
	return r
}

// overrunsRange reports whether a run stopped at a definition whose stages, in whole steps, are longer than its range.
func overrunsRange(run *rule.Run) bool {
	if run.FailedStep < 0 {
		return false
	}
	d := definitionOf(run.Scenario.Steps[run.FailedStep])
	if d == nil {
		return false
	}
	step, total := run.Scenario.Plan.Step, int64(0)
	for _, stage := range d.Stages {
		total += (stage.Duration + step - 1) / step * step
	}
	// The aligned agent also rounds the range inward, by up to a step.
	return total+step-1 > d.Deadline-d.Arrival
}
