package hadoop

// explanations describes each root cause that has been traced in Hadoop's source.
// Where one is also planted in the reference, the fault has the same name.
var explanations = map[string]string{
	"yarn-7548-overflow": "CapacityOverTimePolicy reads the user's load until one window after the request, and lets the last level " +
		"run on to time 2^63−1. The area and the time both overflow, which leaves a false average in the first window.",
	"update-loses-reservation": "InMemoryPlan.updateReservation removes the old version, and on a refusal puts it back through the " +
		"policy. If that refuses it too, the reservation is gone.",
	"update-double-count": "CapacityOverTimePolicy.validate adds the old version to the user's load, where it should subtract it.",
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
	"replan-samples-steps":    "SimpleCapacityReplanner looks at one instant in each step, so it misses an overload between two of them.",
	"replan-evicts-idle":      "SimpleCapacityReplanner evicts by span, so it takes reservations that hold nothing of what is short.",
	"stages-validated-late":   "An agent validates a stage only when it comes to place it, so a bad one may never be noticed.",
	"compares-not-fits": "Hadoop compares two resources with the calculator where it needs one to fit in the other, so an excess of " +
		"one resource hides behind a shortage of the other.",
	"average-endless-loop": "When a user has both one-off and periodic load, CapacityOverTimePolicy.validate can sample towards " +
		"time 2^63−1, one window at a time, until the heap is full. It holds the plan's write lock meanwhile.",
	"negate-end-marker": "RLESparseResourceAllocation.negate throws on the null that ends a range. It is reached when a reservation " +
		"is subtracted from an empty load, as when a revised definition's range holds no whole step.",
	"empty-reservation-delete": "InMemoryPlan counts a reservation that holds no memory over an inverted interval, then drops the " +
		"user's count too early, so that a later delete or update throws half-way.",

	"zero-guarantee-pool": "The queues without a guarantee share a pool from which most of what the others accepted was never taken.",
	"ideal-whole-vector": "Under the dominant calculator a queue accepts the smaller of two whole vectors, so it takes a resource " +
		"that it does not want, and a sibling that uses it is preempted.",
	"offer-rounds-to-zero":        "A queue whose offer rounds to zero is taken to want no more, so its ideal stays below what it uses.",
	"reservations-outside-budget": "FifoCandidatesSelector drops an app's node reservations even when they do not fit the round's budget.",
	"balance-takes-twice": "With balancing on, the second selection is not told of a victim of the first that was at least as large " +
		"as the target, so it takes another.",
	"yarn-8513": "A queue's limit is the lower of two whole vectors by the calculator, but a commit must fit every maximum in each resource. " +
		"So heartbeats repeat a proposal that is always rejected.",
	"claim-above-child-maximum": "A parent claims demand that its child's maximum will not let it use, so a sibling is preempted for ever.",

	"drf-not-a-number": "With a zero weight or a zero total, the drf comparator divides 0 by 0 and takes the result for a tie, so it " +
		"is no order.",
	"min-share-churn": "A queue below its minimum takes victims that cannot bring it nearer, such as its own apps, for ever.",
	"preempts-for-barred-am": "FSAppAttempt counts an AM as starved although maxAMShare keeps it from starting, so others are " +
		"preempted for it for ever.",
	"min-share-credit": "FSLeafQueue credits an app that wants more than its queue is owed with the difference, instead of what " +
		"is owed. It then preempts too little or too much.",
	"preempts-for-later-priority": "FSPreemptionThread seeks victims for each of a starved app's requests, but FSAppAttempt.assignContainer " +
		"tries only the first that fits the node's total. Room that was freed for a later, smaller request goes back to the victim, for ever.",
	"stale-vcore-share": "The fair policy computes shares of memory only, so a queue or app below one that is switched from drf to fair " +
		"keeps its last share of vcores, whatever happens to the cluster. maxAMShare goes on using it.",
	"reservation-blocks-preemption": "FSPreemptionThread takes a node's reservation off its free space, even if it is the claimant's own or its holder is no longer starved, and " +
		"then finds too few victims.",
}
