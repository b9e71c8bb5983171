package target

import "slices"

// A Feature is something that a scheduler may have. docs/features.md says what
// each one adds to the scenarios, and which rules it brings.
type Feature string

// Features in the quota, capacity and fair worlds.
const (
	Preemption     Feature = "preemption"      // it takes running containers away for those that wait
	Reservations   Feature = "reservations"    // it keeps a node for a request that does not fit yet
	UserLimits     Feature = "user-limits"     // a queue limits what one user holds
	AppLimits      Feature = "app-limits"      // a queue limits how many apps run
	RoundBudget    Feature = "round-budget"    // one round of preemption takes only so much
	DeadZone       Feature = "dead-zone"       // a queue that is a little above its guarantee loses nothing
	NamedResources Feature = "named-resources" // there are resources other than memory and vcores
	Backfill       Feature = "backfill"        // a request that does not fit holds up no other
)

// Features in the capacity and fair worlds.
const (
	Heartbeats       Feature = "heartbeats"        // nodes offer their room; without it, the target picks them at a schedule step
	Rounding         Feature = "rounding"          // requests are rounded up to the allocation settings
	MemoryCalculator Feature = "memory-calculator" // it can be set to ignore vcores
	AMs              Feature = "ams"               // apps have application masters, which queues limit
	Warnings         Feature = "warnings"          // a victim is warned, and killed after a wait
	YARNOrder        Feature = "yarn-order"        // queues, apps and requests are served in YARN's order
	YARNPreemption   Feature = "yarn-preemption"   // the amount, time and order of preemption are YARN's
)

// Features in the quota world.
const (
	NestedQueues       Feature = "nested-queues"       // queues below those under root
	Maxima             Feature = "maxima"              // queues have maxima
	Guarantees         Feature = "guarantees"          // queues have guarantees, which preemption serves
	PartialGuarantees  Feature = "partial-guarantees"  // a guarantee may leave a resource out, which then does not count
	WholeGuarantees    Feature = "whole-guarantees"    // no victim takes its queue below its guarantee, even by a part of itself
	Priorities         Feature = "priorities"          // nothing is preempted for a less urgent ask
	PriorityOrder      Feature = "priority-order"      // the more urgent asks of a queue start first
	PriorityPreemption Feature = "priority-preemption" // an ask preempts less urgent ones if it must
	PreemptionDelay    Feature = "preemption-delay"    // an ask waits before it preempts
	LateExits          Feature = "late-exits"          // victims may keep their room until an exit step
	ProtectedQueues    Feature = "protected-queues"    // queues that lose nothing
	Fences             Feature = "fences"              // queues whose asks preempt only inside them
	Gangs              Feature = "gangs"               // asks that start together or not at all
	PinnedAsks         Feature = "pinned-asks"         // asks that are tied to a node
	NodeChanges        Feature = "node-changes"        // nodes are resized and cordoned, and come back after leaving
	Resizing           Feature = "resizing"            // asks change their size
	Reconfiguring      Feature = "reconfiguring"       // the queues' settings change while the cluster runs
)

// AllFeatures lists every feature.
func AllFeatures() []Feature {
	return []Feature{
		Preemption, Reservations, UserLimits, AppLimits, RoundBudget, DeadZone, NamedResources, Backfill,
		Heartbeats, Rounding, MemoryCalculator, AMs, Warnings, YARNOrder, YARNPreemption,
		NestedQueues, Maxima, Guarantees, PartialGuarantees, WholeGuarantees, Priorities, PriorityOrder, PriorityPreemption,
		PreemptionDelay, LateExits, ProtectedQueues, Fences, Gangs, PinnedAsks, NodeChanges, Resizing, Reconfiguring,
	}
}

// Has reports whether a target has a feature: it lists that one, or its Features are nil.
func (c Capabilities) Has(feature Feature) bool {
	return c.Features == nil || slices.Contains(c.Features, feature)
}
