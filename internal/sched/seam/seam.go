// Package seam declares the collaborators that the schedulers let a fault
// replace. Each scheduler fills in its own, then hands them to its options.
package seam

import (
	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/share"
)

// Ranking returns −1, 0 or +1 as a ranks below, with or above b, out of total.
type Ranking func(total, a, b resource.Vector) int

// Preempt holds the collaborators of the preemption policy.
type Preempt struct {
	Rank Ranking
	// Max reads a queue's maximum from the snapshot.
	Max func(resource.Vector) resource.Vector
	// KeepUsage reports whether siblings that fit their pool, and together have this
	// much pending, simply keep what they use.
	KeepUsage func(pending resource.Vector) bool
	// Leftover returns what queues without a guarantee share, given the pool
	// after seeding and each amount that was then accepted from it.
	Leftover func(pool resource.Vector, accepted []resource.Vector) resource.Vector
	// Defer reports whether a container waits until the others are taken.
	Defer func(master bool) bool
}

// Capacity holds the collaborators of the capacity scheduler.
type Capacity struct {
	Rank Ranking
	// Covers is how a proposal checks a request against a queue's headroom.
	Covers func(total, headroom, size resource.Vector) bool
	// Again reports whether a heartbeat goes on after a commit with this result.
	Again func(accepted bool) bool
	// Preempt are the options of the scheduler's preemption policy.
	Preempt []func(*Preempt)
	Reporting
}

// Fair holds the collaborators of the fair scheduler.
type Fair struct {
	// Order ranks two queues or apps under a policy.
	Order func(p share.Policy, total resource.Vector, a, b *share.Entry) int
	// Divide shares out a queue's share among its children or apps.
	Divide func(p share.Policy, total resource.Vector, entries []*share.Entry)
	// MayReserve reports whether an app may reserve a node.
	MayReserve func(starved bool) bool
	// MaySearch reports whether victims are sought on a node.
	MaySearch func(reservedByAnother bool) bool
	// Credit returns an app's part of what its queue is still owed.
	Credit func(want, remainder resource.Vector) resource.Vector
	// Kept returns what a victim is judged to keep when it loses one more
	// container of this size.
	Kept func(used, marked, size resource.Vector) resource.Vector
	Reporting
}

// Reporting makes a scheduler's state cheaper to follow. It may be changed between steps.
type Reporting struct {
	// StateBuffer, if set, is reused by every call of State, for a caller that keeps no result.
	StateBuffer *cluster.State
	// Observer, if set, is told of nodes, containers and reservations, and State leaves those out.
	Observer Observer
}

// An Observer is told of each thing that appears or changes, or else is no longer present.
type Observer interface {
	Node(n cluster.NodeState, present bool)
	Container(c cluster.Container, present bool)
	Reservation(c cluster.Container, present bool)
}
