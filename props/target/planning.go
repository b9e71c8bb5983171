package target

import "github.com/snag/snag/props/scenario"

// Planning is what the plan world's further steps answer besides a verdict.
// Lists may be in any order, and a missing one is empty.
type Planning struct {
	// Intervals is what an accepted reserve or revise step holds. Those of a
	// periodic definition may be folded onto its period or not.
	Intervals []scenario.Interval `json:"intervals,omitempty"`
	// Listed answers a list step with ids.
	Listed []int64 `json:"listed,omitempty"`
	// Evicted is the ids that a replan or follow step removed for lack of capacity.
	Evicted []int64 `json:"evicted,omitempty"`
	// Archived is the ids that an archive or follow step removed for their age.
	Archived []int64 `json:"archived,omitempty"`
	// Entitlements is what a follow step gave the queue of each active reservation.
	Entitlements []Entitlement `json:"entitlements,omitempty"`
}

// An Entitlement is what one reservation's queue is guaranteed.
type Entitlement struct {
	ID int64 `json:"id"`
	scenario.Resource
}
