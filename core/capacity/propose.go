package capacity

import (
	"cmp"
	"slices"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/internal/ledger"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
)

// Propose returns the next placement on a node, if there is one. It changes nothing.
func (s *Scheduler) Propose(id int64) (cluster.Proposal, bool) {
	n := s.state.Node(id)
	if n == nil || n.Reservation != nil || !s.config.Calculator.Fits(s.config.MinAllocation, n.Free()) {
		return cluster.Proposal{}, false
	}
	found := s.search(s.state.Queues[0], s.state.Total, n)
	return found.proposal, found.ok
}

// outcome is the result of searching a queue.
type outcome struct {
	proposal cluster.Proposal
	ok       bool
	// withheld is the headroom of leaves that need more than they have. Later
	// siblings must not use it, or a large request would wait for ever.
	withheld resource.Vector
}

func (s *Scheduler) search(q *queue, limit resource.Vector, n *node) outcome {
	held := q.Held()
	if s.config.ContinueLooking {
		held = q.Used
	}
	if s.rank(held, limit) >= 0 {
		return outcome{}
	}
	if len(q.Children) == 0 {
		return s.searchLeaf(q, limit.Sub(q.Held()), n)
	}
	var withheld resource.Vector
	for waiting := s.waitingChildren(q); len(waiting) > 0; {
		// The first child usually has a proposal, so the rest are not sorted.
		child := slices.MinFunc(waiting, byLoad)
		found := s.search(child, s.childLimit(child, limit.Sub(withheld)), n)
		if found.ok {
			return found
		}
		withheld = withheld.Add(found.withheld)
		waiting = slices.DeleteFunc(waiting, func(other *queue) bool { return other == child })
	}
	return outcome{withheld: withheld}
}

// waitingChildren returns those that want something, in a buffer.
func (s *Scheduler) waitingChildren(q *queue) []*queue {
	waiting := q.Own.children[:0]
	for _, child := range q.Children {
		if child.Pending.IsZero() {
			continue
		}
		held := child.Held()
		if s.config.Calculator == resource.MemoryOnly {
			held.Vcores = 0
		}
		child.Own.load = scale.Largest(s.state.Total, held)
		percent := child.Own.capacityPercent
		if percent > 0 {
			child.Own.load /= percent
		}
		waiting = append(waiting, child)
	}
	q.Own.children = waiting
	return waiting
}

// byLoad puts queues without a guarantee last, and among them too the one that
// holds least first: preemption evens them out, and must not be undone.
func byLoad(a, b *queue) int {
	largerFirst := cmp.Compare(b.Own.capacityPercent, a.Own.capacityPercent)
	if largerFirst != 0 && min(a.Own.capacityPercent, b.Own.capacityPercent) == 0 {
		return largerFirst
	}
	return cmp.Or(cmp.Compare(a.Own.load, b.Own.load), largerFirst)
}

func (s *Scheduler) searchLeaf(leaf *queue, headroom resource.Vector, n *node) outcome {
	userLimit := s.userLimit(leaf)
	for _, a := range appsInOrder(leaf, true) {
		var tradable resource.Vector
		if s.config.ContinueLooking {
			tradable = a.Reserved
		}
		if s.rank(a.Owner.Held().Sub(tradable), userLimit) > 0 {
			continue
		}
		for _, r := range a.Requests {
			if r.Count == 0 {
				continue
			}
			if !s.with.Covers(s.state.Total, headroom.Add(tradable), r.Size) {
				return outcome{withheld: scale.Positive(headroom)}
			}
			if !s.config.ContinueLooking && !s.mayReserveMore(r) {
				continue
			}
			if p, ok := s.place(a, r, n, headroom, userLimit); ok {
				return outcome{proposal: p, ok: true}
			}
			break // a later priority must not overtake this one
		}
	}
	return outcome{}
}

// place proposes a container or a reservation for one request.
func (s *Scheduler) place(a *app, r *ledger.Request, n *node, headroom, userLimit resource.Vector) (cluster.Proposal, bool) {
	p := cluster.Proposal{App: a.ID, Node: n.ID, Priority: r.Priority, Size: r.Size}
	allowedAfterReleasing := func(released resource.Vector) bool {
		return s.with.Covers(s.state.Total, headroom.Add(released), r.Size) && s.rank(a.Owner.Held().Sub(released), userLimit) <= 0
	}
	allowed := s.mayReserveMore(r) && allowedAfterReleasing(resource.Vector{})
	if !s.config.Calculator.Fits(r.Size, n.Free()) {
		p.Reserve = true
		return p, allowed && s.config.Calculator.Fits(r.Size, n.Capacity)
	}
	if allowed || !s.config.ContinueLooking {
		return p, allowed
	}
	for _, c := range a.Reservations {
		if c.Request == r && allowedAfterReleasing(c.Size) {
			p.Release = c.Node
			return p, true
		}
	}
	return p, false
}

// mayReserveMore reports whether a request wants more than it has reserved.
// Each heartbeat that a reservation waits counts as wanting more, and less so for a large request.
func (s *Scheduler) mayReserveMore(r *ledger.Request) bool {
	if r.Reserved == 0 {
		return true
	}
	fraction := func(v resource.Vector) float64 {
		return float64(s.config.Calculator.Divide(s.state.Total, v, s.config.MaxAllocation))
	}
	extraForWaiting := float64(r.Retries) / float64(r.Reserved) * (1 - min(fraction(r.Size), 1-fraction(s.config.MinAllocation)))
	return r.Count+int64(extraForWaiting) > r.Reserved
}
