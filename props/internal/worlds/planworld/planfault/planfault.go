// Package planfault plants known bugs of reservation plans in the reference.
// Each swaps the policy, the agent or one method, and is otherwise exact.
package planfault

import (
	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/planworld"
)

type constructor = func(plan.Config) (planworld.Plan, error)

var faults = []struct {
	name string
	new  constructor
	doc  string
}{
	{"yarn-7548-overflow", judgedBy(overflow), "The average check overflows, so a later reservation can block an earlier one. " +
		"It reads the user's load until one window after the request, and lets the last level run on to time 2^63−1. " +
		"The area wraps into a phantom average."},
	{"yarn-7548-lost-lap", wrapping[lapLoser], "Folding an interval onto its period loses a lap. " +
		"Whole laps are counted from the duration and the leftover from the end, " +
		"so one goes missing when the leftover itself reaches the period's boundary."},
	{"update-loses-reservation", losingUpdates, "A refused update deletes the reservation. " +
		"The old version is put back through the policy, whose average check overflows and refuses that too."},
	{"update-double-count", judgedBy(doubleCount), "An update's average adds the old version instead of removing it."},
	{"average-sampling", judgedBy(sampling), "A window's area is read at sample points instead of at its ends. " +
		"It errs both ways."},
	{"average-rounding", judgedBy(rounding), "The running average is rounded at both ends of a window. " +
		"It errs by one unit either way."},
	{"periodic-capacity-horizon", judgedBy(capacityHorizon), "A periodic request is checked against one maximum period of one-offs only. " +
		"Those before and after it are overcommitted."},
	{"periodic-average-horizon", judgedBy(averageHorizon), "A periodic request's average is checked around its first occurrence only."},
	{"vector-min", judgedBy(vectorMin), "Availability takes the smaller of two whole vectors, which overcommits vcores. " +
		"It should take the smaller amount of each resource."},
	{"negative-time-phase", judgedBy(negativePhase), "Periodic load is out of phase when a window reaches below time 0. " +
		"The shifted average is then rounded."},
	{"float-percent", judgedBy(floatPercent), "Quotas are 32-bit floats and are truncated, so 70% of 10 is 6."},

	{"periodic-expires", wrapping[expiring], "A periodic reservation holds nothing after its first deadline, and is then archived."},
	{"agent-drops-wrap", placedBy(dropWrap), "An agent succeeds, but drops the part of its placement that is past a period's boundary."},
	{"full-period-unlisted", wrapping[phaseListing], "A reservation that spans exactly its period is missing from the listing of any instant."},
	{"greedy-latest-misses", placedBy(missLatest), "The greedy agent, favouring late times, misses a free slot that starts where a busy one ends."},
	{"replan-ignores-periodic", wrapping[oneOffReplanner], "The replanner stops where the last one-off ends, and leaves periodic overload beyond it."},
	{"replan-evicts-idle", wrapping[overEvicting], "The replanner evicts reservations that span an overloaded instant but hold nothing at it."},
}

// All returns the plan world's faults.
func All() []world.Fault {
	var all []world.Fault
	for _, f := range faults {
		all = append(all, world.Fault{Name: f.name, World: "plan", Doc: f.doc, Start: planworld.Start(f.new)})
	}
	return all
}
