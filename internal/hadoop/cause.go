package hadoop

import (
	"regexp"
	"strings"

	"github.com/snag/snag/internal/props/rule"
)

// explanations describes each root cause that has been traced in Hadoop's source.
// Where one is also planted in the reference, the fault has the same name.
var explanations = map[string]string{
	"yarn-7548-overflow": "CapacityOverTimePolicy reads the user's load until one window after the request, and lets the last level " +
		"run on to time 2^63−1. The area and the time both overflow, leaving a phantom average in the first window.",
	"update-loses-reservation": "InMemoryPlan.updateReservation removes the old version, and on a refusal puts it back through the " +
		"policy. If that refuses it too, the reservation is gone.",
	"update-double-count": "CapacityOverTimePolicy.validate adds the old version to the user's load, where it should subtract it.",
	"update-changes-user": "CapacityOverTimePolicy credits the old version to the user of the new one, even if it was another's.",
	"average-sampling":    "CapacityOverTimePolicy reads the area at sample points, not at the ends of each window. It errs both ways.",
	"average-rounding": "CapacityOverTimePolicy rounds the running average at both ends of a window, and the quota down, so it errs " +
		"by a unit either way.",
	"periodic-capacity-horizon": "A periodic request is checked over one maximum period from its start, so it overcommits one-offs " +
		"outside that.",
	"periodic-average-horizon": "A periodic request's average is checked around its first occurrence only.",
	"vector-min": "Availability is the smaller of two whole vectors, chosen by the calculator, so a shortage of the other resource " +
		"goes unseen.",
	"negative-time-phase": "PeriodicRLESparseResourceAllocation.getRangeOverlapping takes a start below zero for the start of a " +
		"period, which shifts the pattern. Real dates avoid this.",
	"float-percent": "Quotas are computed in 32-bit floats and truncated, so 70% of 10 is 6.",
	"overload-refuses-all": "Where a lowered capacity leaves the plan overcommitted, every request whose span touches the overload " +
		"is refused, even one that holds nothing there or would end it.",
	"periodic-placement-cut": "PlanningAlgorithm drops the part of a periodic placement that lies past the period's boundary, and reports success.",
	"periodic-expires": "A periodic reservation is treated as over at its first deadline: its own amount is zero from then, and " +
		"archiving removes it.",
	"periodic-listing": "InMemoryPlan.getReservations compares times modulo the period wrongly, so it misses periodic reservations " +
		"or lists them at the wrong times.",
	"greedy-latest":           "The greedy agent, working back from the deadline, misreads what is free, so it misses room or overbooks.",
	"agent-range-overrun":     "When a stage's range is shorter than its duration, rounded up to the step, the agent throws instead of refusing.",
	"replan-ignores-periodic": "SimpleCapacityReplanner looks only as far as the last one-off, and finds periodic reservations only in their first occurrence.",
	"replan-evicts-idle":      "SimpleCapacityReplanner evicts by span, so it takes reservations that hold nothing of what is short.",
	"stages-validated-late":   "An agent validates a stage only when it comes to place it, so a bad one may never be noticed.",
	"compares-not-fits": "Hadoop compares two resources with the calculator where it needs one to fit in the other, so an excess of " +
		"one resource hides behind a shortage of the other.",
}

// cause names the root cause of a shrunk failure, or returns "" for one that it cannot tell.
func cause(run *rule.Run, v rule.Violation) (name, explanation string) {
	switch {
	case run.Err != nil && overrunsRange(run):
		name = "agent-range-overrun"
	case run.Err != nil:
		name = failureCause(run.Err.Error())
	case run.Scenario.Plan != nil:
		name = planCause(run, v)
	}
	return name, explanations[name]
}

// frame matches the adapter's account of an exception or a slow request.
var frame = regexp.MustCompile(`(\w+) at (\S+?)\((\w+)\.java`)

// failureCause names an exception or a hang by the place where it happened.
func failureCause(detail string) string {
	places := frame.FindAllStringSubmatch(detail, -1)
	if len(places) == 0 {
		return ""
	}
	what, method, class := places[0][1], places[0][2], places[0][3]
	if what == "busy" {
		last := places[len(places)-1]
		what, method, class = "loop", last[2], last[3]
	}
	return strings.Join([]string{what, "in", class + "." + method}, " ")
}
