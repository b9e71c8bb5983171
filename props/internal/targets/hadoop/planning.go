package hadoop

import (
	"slices"
	"strings"

	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// planCause names the root cause of a violation in the plan world.
func planCause(run *rule.Run, v rule.Violation) string {
	if v.Step < 0 {
		return ""
	}
	if replaysVariant(v) {
		return admissionCause(run.Replay(*v.Witness))
	}
	step := run.Scenario.Steps[v.Step]
	periodic := anyPeriodic(run.Scenario.Steps[:v.Step+1])
	switch {
	case v.Rule == "refusal-changes-nothing":
		return pick(step.Update != nil || step.Revise != nil, "update-loses-reservation", "")
	case step.Held != nil, step.Archive != nil:
		return pick(periodic, "periodic-expires", "")
	case step.List != nil:
		return pick(periodic, "periodic-listing", "")
	case step.Replan != nil && periodic:
		return "replan-ignores-periodic"
	case v.Rule == "replan-evicts-no-more-than-it-must":
		return "replan-evicts-idle"
	case step.Replan != nil:
		return pick(run.Scenario.Plan.Step > 1, "replan-samples-steps", pick(run.Scenario.Plan.Calculator == "dominant", "compares-not-fits", ""))
	case definitionOf(step) != nil:
		return agentCause(run, v)
	}
	return admissionCause(placedDirectly(run, v.Step, run.Replies[v.Step]))
}

// replaysVariant reports whether the wrong answer was given to the violation's witness, not to its own step.
func replaysVariant(v rule.Violation) bool {
	return v.Witness != nil && slices.Contains([]string{"unchanged-update-accepted", "shift-changes-nothing", "scaling-changes-nothing"}, v.Rule)
}

func anyPeriodic(steps []scenario.Step) bool {
	return slices.ContainsFunc(steps, func(step scenario.Step) bool {
		r, d := reservationOf(step), definitionOf(step)
		return r != nil && r.Period > 0 || d != nil && d.Period > 0
	})
}

func agentCause(run *rule.Run, v rule.Violation) string {
	d, got, want := definitionOf(run.Scenario.Steps[v.Step]), run.Replies[v.Step], run.Reference().Replies[v.Step]
	dominant := run.Scenario.Plan.Calculator == "dominant"
	switch {
	case v.Rule == "placement-satisfies-definition":
		return pick(d.Period > 0 && d.Arrival/d.Period != d.Deadline/d.Period, "periodic-placement-cut", "")
	case want.Verdict == scenario.Invalid:
		return pick(dominant, "compares-not-fits", pick(len(d.Stages) > 1, "stages-validated-late", ""))
	case got.Verdict == scenario.Accepted:
		return admissionCause(placedDirectly(run, v.Step, got))
	case hasPhantom(got):
		return "yarn-7548-overflow"
	case isOverloaded(got):
		return "overload-refuses-all"
	}
	// Either the policy would refuse a good placement, or the agent found none.
	if cause := admissionCause(placedDirectly(run, v.Step, want)); cause != "" {
		return cause
	}
	if agent := run.Scenario.Plan.Agent; agent != nil && agent.Latest && agent.Name != scenario.Aligned {
		return "greedy-latest"
	}
	return pick(dominant || strings.Contains(got.Reason, "would be overcommitted"), "compares-not-fits", "")
}

// placedDirectly plays the steps up to last again, with an add or update in place
// of each definition: as Hadoop placed it, and for the last step as in the given reply.
func placedDirectly(run *rule.Run, last int, reply target.Reply) *rule.Run {
	if !slices.ContainsFunc(run.Scenario.Steps[:last+1], func(step scenario.Step) bool { return definitionOf(step) != nil }) {
		return run
	}
	direct := scenario.Scenario{Setup: run.Scenario.Setup}
	for i, placed := range append(slices.Clone(run.Replies[:last]), reply) {
		step := run.Scenario.Steps[i]
		d := definitionOf(step)
		if d == nil {
			direct.Steps = append(direct.Steps, step)
			continue
		}
		if placed.Planning == nil || len(placed.Intervals) == 0 {
			continue
		}
		r := &scenario.Reservation{ID: d.ID, User: d.User, Period: d.Period, Start: &d.Arrival, End: &d.Deadline, Intervals: placed.Intervals}
		r.Intervals = nonZero(folded(r))
		if step.Revise != nil {
			direct.Steps = append(direct.Steps, scenario.Step{Update: r})
		} else {
			direct.Steps = append(direct.Steps, scenario.Step{Add: r})
		}
	}
	return run.Replay(direct)
}

func nonZero(load timeline.Timeline) (intervals []scenario.Interval) {
	for _, in := range load.Intervals() {
		intervals = append(intervals, scenario.Interval{From: in.From, To: in.To, Memory: in.Amount.Memory, Vcores: in.Amount.Vcores})
	}
	return intervals
}

// overrunsRange reports whether a run failed on a definition whose stages, in whole steps, are longer than its range.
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
