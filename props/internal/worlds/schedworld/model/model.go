// Package model describes a scheduler to the rules: which features it has, and how they are set.
// A rule asks Has, and never which kind of setup a scenario holds. The package has its own
// arithmetic, so that a mistake in the reference's is not repeated in the rules.
package model

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/scenario"
)

// A Feature is a mechanism that a scheduler may have. Features combine with |.
type Feature uint

// The features.
const (
	// Guarantees: each queue has a guarantee and a maximum that are percentages of the cluster, and reports them.
	Guarantees Feature = 1 << iota
	// FairShares: a queue's share is divided among its children or apps by weight, between minima and maxima.
	FairShares
	// UserLimits: a leaf limits what one user holds.
	UserLimits
	// AMLimits: an app is admitted only while the AMs of its leaf stay within a limit.
	AMLimits
	// AMShares: an admitted app's AM starts only within a part of its leaf's fair share.
	AMShares
	// AppLimits: a queue limits how many apps are admitted.
	AppLimits
	// ReservationsAreUsage: a reserved node counts as used by the holder's queues.
	ReservationsAreUsage
	// Proposals: a heartbeat proposes placements, and a commit may reject them.
	Proposals
	// GuaranteePreemption: rounds of preemption move queues towards ideal amounts.
	GuaranteePreemption
	// SharePreemption: an app that is short of its share has victims chosen on one node.
	SharePreemption

	// These are the features of the same names in package target.
	AMs
	Heartbeats
	Reservations
	Backfill
	DeadZone
	RoundBudget
	Warnings
	YARNOrder
	YARNPreemption
)

// The features of YARN's two schedulers.
const (
	yarn              = AMs | Heartbeats | Reservations | Backfill | Warnings | YARNOrder | YARNPreemption
	CapacityScheduler = yarn | DeadZone | RoundBudget | Guarantees | UserLimits | AMLimits | ReservationsAreUsage | Proposals | GuaranteePreemption
	FairScheduler     = yarn | FairShares | AMShares | AppLimits | SharePreemption
)

// Has reports whether all of the wanted features are among these.
func (f Feature) Has(wanted Feature) bool { return f&wanted == wanted }

// None is the value of a limit or timeout that is not set.
const None = -1

// A Model is a scheduler's features and settings. Percentages run from 0 to 100.
type Model struct {
	Feature
	// Calculator says what fits.
	Calculator   Calculator
	Sizes        Sizes
	PerHeartbeat HeartbeatLimits
	Preemption   Preemption
	// ContinueLooking lets an app give up a reservation for a container on another node.
	ContinueLooking bool
	// ReservableNodes is the percentage of the nodes that one app may reserve.
	ReservableNodes float64

	// Names lists the queues, root first and parents before children. A queue is known by its index here.
	Names   []string
	Parents []int // −1 for root
	// Initial holds the queues' settings until a step changes them.
	Initial []Queue
}

// Sizes says how requests are rounded: up to Min, then to a Step, within Max.
type Sizes struct{ Min, Step, Max resource.Vector }

// Round returns the size of the container that a request gets.
func (s Sizes) Round(request scenario.Resource) resource.Vector {
	return CeilTo(s.Min.Max(resource.Vector(request)), s.Step).Min(s.Max)
}

// HeartbeatLimits are those that end one heartbeat.
type HeartbeatLimits struct {
	// Containers and OffSwitch are at least 1, or None.
	Containers, OffSwitch int64
	// HalfOfFree ends it once more than half of what was free has been given out.
	HalfOfFree bool
}

// Preemption holds the settings of either kind of preemption.
type Preemption struct {
	Enabled bool
	Wait    int64

	// Of GuaranteePreemption.
	PerRound, DeadZone, Termination float64
	ObserveOnly, Balance            bool

	// Of SharePreemption.
	Utilization float64
	Recheck     int64
}

// A Policy is how a queue orders its children or apps.
type Policy uint8

// The policies.
const (
	ByMemory Policy = iota
	ByDominantShare
	ByAge
)

// A Queue holds one queue's settings, with nothing left to inherit.
type Queue struct {
	Policy    Policy
	Protected bool

	// Of Guarantees, as percentages of the whole cluster.
	GuaranteedPercent, MaxPercent float64
	// Of UserLimits and AMLimits.
	UserLimit, UserLimitFactor, AMLimit float64

	// Of FairShares. Max is nil if there is none.
	Weight float64
	Min    resource.Vector
	Max    *resource.Vector
	// Of AppLimits and AMShares.
	MaxApps int64
	AMShare float64
	// Of SharePreemption.
	MinTimeout, FairTimeout int64
	Threshold               float64
}

// Below reports whether used counts as less than due under the queue's policy.
func (q *Queue) Below(total, used, due resource.Vector) bool {
	if q.Policy != ByDominantShare {
		return used.Memory < due.Memory
	}
	return Largest(total, used) < Largest(total, due)
}

// IsLeaf reports whether a queue has no children.
func (m *Model) IsLeaf(queue int) bool { return !slices.Contains(m.Parents, queue) }

// Children lists the queues directly below one.
func (m *Model) Children(queue int) []int { return ChildrenOf(m.Parents, queue) }

// ChildrenOf lists the queues directly below one, given each queue's parent.
func ChildrenOf(parents []int, queue int) (children []int) {
	for i := queue + 1; i < len(parents); i++ {
		if parents[i] == queue {
			children = append(children, i)
		}
	}
	return children
}

// Within reports whether a queue is the ancestor or lies below it.
func (m *Model) Within(queue, ancestor int) bool {
	for queue > ancestor {
		queue = m.Parents[queue]
	}
	return queue == ancestor
}

// Siblings returns the two children of one parent through which two different leaves are reached.
func (m *Model) Siblings(a, b int) (int, int) {
	for m.Parents[a] != m.Parents[b] {
		if m.Parents[a] > m.Parents[b] {
			a = m.Parents[a]
		} else {
			b = m.Parents[b]
		}
	}
	return a, b
}
