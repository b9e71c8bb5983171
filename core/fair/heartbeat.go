package fair

import (
	"math"
	"slices"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/internal/ledger"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
)

// Heartbeat implements cluster.Scheduler. It serves the apps for which the node
// was preempted, then its reservation, or else descends the queue tree.
func (s *Scheduler) Heartbeat(id int64) cluster.Beat {
	n := s.state.Node(id)
	if n == nil {
		return cluster.Beat{}
	}
	s.serveClaims(n)
	c := n.Reservation
	if c != nil {
		if s.allowed(c.Holder, c.Request) {
			if c.Size.Fits(s.available(n)) {
				s.state.Unreserve(n)
				s.state.Allocate(c.Holder, c.Request, n)
			}
			return cluster.Beat{}
		}
		s.state.Unreserve(n)
	}
	// Each turn takes some of the node, which bounds the loop.
	before := n.Free()
	for placed := int64(1); s.descend(s.state.Queues[0], n, s.available(n)) && n.Reservation == nil; placed++ {
		if !s.assignsMore(placed, before.Sub(n.Free()), before) {
			break
		}
	}
	return cluster.Beat{}
}

func (s *Scheduler) assignsMore(placed int64, amount, free resource.Vector) bool {
	switch {
	case !s.config.AssignMultiple:
		return false
	case s.config.DynamicAssign:
		return amount.Times(2).Fits(free)
	}
	return s.config.MaxAssign <= 0 || placed < s.config.MaxAssign
}

// descend places a container or a reservation for the first app that can use the node.
func (s *Scheduler) descend(q *queue, n *node, room resource.Vector) bool {
	waiting := q.Own.children[:0]
	for _, child := range q.Children {
		if child.Own.running > 0 && !child.Pending.IsZero() {
			child.Own.entry.Used, child.Own.entry.Demand = child.Used, child.Used.Add(child.Pending)
			waiting = append(waiting, child)
		}
	}
	q.Own.children = waiting
	order := func(a, b *queue) int { return s.with.Order(policyOf(q), s.state.Total, &a.Own.entry, &b.Own.entry) }
	if len(waiting) > 0 {
		// The first child usually takes the node, which saves sorting the rest.
		first := slices.MinFunc(waiting, order)
		if s.descend(first, n, room) {
			return true
		}
		slices.SortFunc(waiting, order)
		return slices.ContainsFunc(waiting, func(child *queue) bool { return child != first && s.descend(child, n, room) })
	}
	apps := s.waitingApps(q, func(a *app) bool { return s.usable(a, n, room) != nil })
	if len(apps) == 0 {
		return false
	}
	a := slices.MinFunc(apps, s.appOrder)
	r := s.usable(a, n, room)
	if r.Size.Fits(room) {
		s.state.Allocate(a, r, n)
	} else {
		s.state.Reserve(a, r, n)
	}
	return true
}

// waitingApps returns those of a leaf's running apps that want more and are kept, in a buffer.
func (s *Scheduler) waitingApps(leaf *queue, keep func(*app) bool) []*app {
	apps := leaf.Own.apps[:0]
	for _, a := range leaf.Apps {
		if a.Active && !a.Pending.IsZero() && keep(a) {
			a.Own.entry.Used, a.Own.entry.Demand = a.Used, a.Used.Add(a.Pending)
			apps = append(apps, a)
		}
	}
	leaf.Own.apps = apps
	return apps
}

func (s *Scheduler) appOrder(a, b *app) int {
	return s.with.Order(policyOf(a.Leaf), s.state.Total, &a.Own.entry, &b.Own.entry)
}

// usable returns an app's first request that can run on the node or reserve it, or nil.
func (s *Scheduler) usable(a *app, n *node, room resource.Vector) *ledger.Request {
	for _, r := range a.Requests {
		if (r.Size.Fits(room) || r.Size.Fits(n.Capacity) && s.mayReserve(a, r)) && s.allowed(a, r) {
			return r
		}
	}
	return nil
}

// allowed reports whether a request is wanted and within its queues' limits.
func (s *Scheduler) allowed(a *app, r *ledger.Request) bool {
	if r.Count == 0 {
		return false
	}
	for q := a.Leaf; q != nil; q = q.Parent {
		if !q.Used.Add(r.Size).Fits(q.Own.entry.Max) {
			return false
		}
	}
	return s.withinAMShare(a, resource.Vector{})
}

// withinAMShare reports whether the app's AM runs or may start, once this much
// more of the cluster is free.
func (s *Scheduler) withinAMShare(a *app, freed resource.Vector) bool {
	leaf := a.Leaf
	if !a.AwaitsMaster() || leaf.Own.AMShare < 0 {
		return true
	}
	// Where the leaf has no share of a resource, what is free stands in.
	base := leaf.Own.entry.Share
	free := s.state.Total.Sub(s.state.Queues[0].Used).Add(freed).Min(leaf.Own.entry.Max)
	if base.Memory == 0 {
		base.Memory = free.Memory
	}
	if base.Vcores == 0 {
		base.Vcores = free.Vcores
	}
	masters := a.Master
	for _, other := range leaf.Apps {
		if !other.AwaitsMaster() {
			masters = masters.Add(other.Master)
		}
	}
	return masters.Fits(scale.Up(base, leaf.Own.AMShare))
}

func (s *Scheduler) mayReserve(a *app, r *ledger.Request) bool {
	policy, total := policyOf(a.Leaf), s.state.Total
	return !policy.Below(total, r.Size, s.config.Increment.Times(2)) &&
		s.with.MayReserve(policy.Below(total, a.Used, a.Own.entry.Share) || !a.Own.minOwed.IsZero()) &&
		float64(len(a.Reservations)) < math.Ceil(float64(len(s.state.Nodes))*s.config.ReservableNodes/100)
}
