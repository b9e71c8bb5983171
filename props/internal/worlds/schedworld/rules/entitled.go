package rules

import (
	"fmt"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

// An entitlement is a request that a heartbeat must serve when its app's turn comes.
type entitlement struct {
	ask *target.Ask
	// reserve says that the node lacks room, and must be reserved for the request.
	reserve bool
}

func (e entitlement) String() string {
	if e.reserve {
		return fmt.Sprintf("could have reserved the node for %v", e.ask.Vector())
	}
	return fmt.Sprintf("could have had %v there", e.ask.Vector())
}

// entitled returns what an app must get from a node that is not reserved. It errs towards nothing:
// a request that some scheduler may fairly refuse is no entitlement.
func (o order) entitled(a *target.App, n *target.Node) (entitlement, bool) {
	e, ok := o.entitledInYARN(a, n)
	return e, ok && (!e.reserve || o.Has(model.Reservations))
}

func (o order) entitledInYARN(a *target.App, n *target.Node) (entitlement, bool) {
	switch {
	case !o.canBeServed(a):
		return entitlement{}, false
	case o.Has(model.Guarantees):
		return o.entitledByGuarantee(a, n)
	case o.appStanding(a).demand[1] <= a.Used.Memory:
		return entitlement{}, false // the scheduler may learn of new demand only at a monitor step
	}
	for i := range a.Asks {
		size := a.Asks[i].Vector()
		if size.Fits(o.NodeSizes[n.ID]) { // the first request that fits the node holds up the later ones
			e := entitlement{ask: &a.Asks[i], reserve: !size.Fits(o.free(n))}
			return e, (!e.reserve || !o.nodeHadVictims && o.mustReserve(a, size)) && o.withinFairLimits(a, size)
		}
	}
	return entitlement{}, false
}

// mustReserve reports whether an app of the fair scheduler is starved, and may reserve one more node for a request.
func (v view) mustReserve(a *target.App, size resource.Vector) bool {
	calculator := model.MemoryOnly
	if v.settings[v.Leaf(a.ID)].Policy == model.ByDominantShare {
		calculator = model.Dominant
	}
	large := calculator.Compare(v.total, size, v.Sizes.Step.Times(2)) >= 0 && v.largeEnoughToReserve(a.ID, size)
	return large && v.belowShare(a, a.Used) && v.reservedNodes(a.ID, anyPriority) < v.reservableNodes()
}

func (v view) largeEnoughToReserve(app int64, size resource.Vector) bool {
	return !v.settings[v.Leaf(app)].Below(v.total, size, v.Sizes.Step.Times(2))
}

func (v view) reservableNodes() int64 {
	return model.Up(both(int64(len(v.Nodes))), v.ReservableNodes).Memory
}

func (o order) entitledByGuarantee(a *target.App, n *target.Node) (entitlement, bool) {
	ask, free := &a.Asks[0], o.free(n)
	size := ask.Vector()
	e := entitlement{ask: ask, reserve: !o.Calculator.Fits(size, free)}
	if !o.Calculator.Fits(o.Sizes.Min, free) || !o.Calculator.Fits(size, o.NodeSizes[n.ID]) {
		return e, false
	}
	reserved, growth := o.reservedNodes(a.ID, ask.Priority), size
	switch {
	case reserved > 0 && o.ContinueLooking && !e.reserve:
		growth = resource.Vector{} // it can give up a reservation for the container
	case reserved >= ask.Count:
		return e, false
	}
	return e, o.Calculator.Fits(growth, o.headroom(o.Leaf(a.ID))) && o.withinUserLimit(a, growth) && !o.roomMayBeWithheld(a)
}

// roomMayBeWithheld reports whether an app that may come before this one has a request beyond its queue's
// headroom. That request then holds up its leaf, and keeps the headroom from other queues.
func (o order) roomMayBeWithheld(a *target.App) bool {
	for i := range o.Apps {
		other := &o.Apps[i]
		if other.ID == a.ID || !waits(other) {
			continue
		}
		leaf := o.Leaf(other.ID)
		// Hadoop withholds even what is left of a maximum after rounding down.
		spare := o.Queues[leaf].Max.Sub(o.Queues[leaf].Used).Min(o.headroom(0))
		if leaf != o.Leaf(a.ID) && o.Calculator.Fits(spare, resource.Vector{}) {
			continue
		}
		asks, headroom := other.Asks, o.headroom(leaf)
		if o.ContinueLooking || o.reservedNodes(other.ID, anyPriority) == 0 {
			asks = asks[:1]
		}
		if slices.ContainsFunc(asks, func(ask target.Ask) bool { return !o.Calculator.Fits(ask.Vector(), headroom) }) && !o.before(a, other) {
			return true
		}
	}
	return false
}

// withholdsFrom reports whether a's next request waits for headroom that it shares with b, so that b must leave that
// headroom alone. Otherwise a stream of small requests would keep a large one waiting for ever.
func (o order) withholdsFrom(a, b *target.App) bool {
	if !o.Has(model.Guarantees) || o.Calculator != model.MemoryOnly || !o.canBeServed(a) || len(o.reservedTotals) > 0 {
		return false
	}
	leaf, otherLeaf := o.Leaf(a.ID), o.Leaf(b.ID)
	headroom := o.headroom(leaf)
	if headroom.Memory <= 0 || a.Asks[0].Memory <= headroom.Memory || !o.withinUserLimit(a, a.Asks[0].Vector()) {
		return false
	}
	if leaf == otherLeaf {
		return true
	}
	sibling, _ := o.Siblings(leaf, otherLeaf)
	return o.headroom(o.Parents[sibling]).Memory-headroom.Memory < o.Sizes.Min.Memory
}
