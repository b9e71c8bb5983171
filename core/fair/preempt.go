package fair

import (
	"maps"
	"slices"

	"github.com/snag/snag/core/internal/ledger"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
)

// claim earmarks room on a node for one container of a starved app.
type claim struct {
	app     *app
	request *ledger.Request
	victims []*container
}

type warning struct {
	victim *container
	at     int64
}

// awaited returns what the claim's victims have yet to free.
func (c *claim) awaited() (sum resource.Vector) {
	for _, victim := range c.victims {
		if !victim.Gone {
			sum = sum.Add(victim.Size)
		}
	}
	return sum
}

// available returns the free space on a node that no claim counts on.
func (s *Scheduler) available(n *node) resource.Vector {
	free := n.Free()
	for _, c := range s.claims[n] {
		free = free.Sub(scale.Positive(c.request.Size.Sub(c.awaited())))
	}
	return free
}

func (s *Scheduler) serveClaims(n *node) {
	claims := slices.DeleteFunc(s.claims[n], func(c *claim) bool {
		if s.allowed(c.app, c.request) && c.request.Size.Fits(n.Free()) {
			s.state.Allocate(c.app, c.request, n)
			return true
		}
		return c.request.Count == 0
	})
	// A claim may count on what an earlier one's victims leave over, so none
	// lapses while any victim runs.
	if slices.ContainsFunc(claims, func(c *claim) bool { return !c.awaited().IsZero() }) {
		s.claims[n] = claims
	} else {
		delete(s.claims, n)
	}
}

func (s *Scheduler) forgetLostNodes() {
	maps.DeleteFunc(s.claims, func(n *node, _ []*claim) bool { return s.state.Node(n.ID) != n })
}

// preemptFor claims a node for each whole container that the memory owed covers.
func (s *Scheduler) preemptFor(a *app) {
	var claimed resource.Vector
	claims := map[*ledger.Request]int64{}
	for _, list := range s.claims {
		for _, c := range list {
			if c.app == a {
				claimed = claimed.Add(c.request.Size)
				claims[c.request]++
			}
		}
	}
	fair, owed := a.Own.fairOwed.Memory, a.Own.fairOwed.Memory+a.Own.minOwed.Memory
	for _, r := range a.Requests {
		for i := claims[r]; i < r.Count && claimed.Memory+r.Size.Memory <= owed; i++ {
			search := victimSearch{Scheduler: s, app: a, request: r, claimed: claimed, forMinimum: claimed.Memory+r.Size.Memory > fair}
			n, victims := search.bestNode()
			if n == nil {
				break
			}
			for _, c := range victims {
				c.Marked, c.Holder.Own.marked = true, c.Holder.Own.marked.Add(c.Size)
				s.warnings = append(s.warnings, warning{c, s.state.Now})
			}
			s.claims[n] = append(s.claims[n], &claim{a, r, victims})
			claimed = claimed.Add(r.Size)
		}
	}
}

// victimSearch looks for room for one container.
type victimSearch struct {
	*Scheduler
	app        *app
	request    *ledger.Request
	claimed    resource.Vector // by the app so far
	forMinimum bool            // its fair share alone does not cover the container
}

// bestNode returns a node among those that cost the fewest AMs, or nil. It starts
// where the last search ended, since the nodes before that had nothing left to give.
func (v *victimSearch) bestNode() (best *node, victims []*container) {
	fewest := 0
	for i := range v.state.Nodes {
		at := (v.lastSearched + i) % len(v.state.Nodes)
		n := v.state.Nodes[at]
		if !v.request.Size.Fits(n.Capacity) || !v.with.MaySearch(n.Reservation != nil && n.Reservation.Holder != v.app) {
			continue
		}
		found, ok := v.victimsOn(n)
		if !ok {
			continue
		}
		masters := 0
		for _, c := range found {
			if c.Master {
				masters++
			}
		}
		if masters == 0 {
			v.lastSearched = at
			return n, found
		}
		if best == nil || masters < fewest {
			best, victims, fewest = n, found, masters
		}
	}
	return best, victims
}

// victimsOn takes a node's newest containers, AMs last, until they suffice.
func (v *victimSearch) victimsOn(n *node) (victims []*container, ok bool) {
	room := scale.Positive(v.available(n))
	if v.suffices(room, nil) {
		return nil, true
	}
	for _, masters := range []bool{false, true} {
		for _, c := range slices.Backward(n.Containers) {
			if c.Master != masters || !v.mayTake(c, victims) {
				continue
			}
			victims, room = append(victims, c), room.Add(c.Size)
			if v.suffices(room, victims) {
				return victims, true
			}
		}
	}
	return nil, false
}

// suffices reports whether the claimant could start its container once the
// victims are gone. Taking them otherwise would only hand the space back.
func (v *victimSearch) suffices(room resource.Vector, victims []*container) bool {
	if !v.request.Size.Fits(room) {
		return false
	}
	for q := v.app.Leaf; q != nil; q = q.Parent {
		if q.Own.Max != nil && !q.Used.Add(v.claimed).Add(v.request.Size).Sub(takenFrom(q, victims)).Fits(*q.Own.Max) {
			return false
		}
	}
	// Only the room that the claim holds is sure to stay free until the AM starts.
	return v.withinAMShare(v.app, takenFrom(v.state.Queues[0], victims).Min(v.request.Size))
}

// takenFrom totals the victims in a queue or below it.
func takenFrom(q *queue, victims []*container) (sum resource.Vector) {
	for _, c := range victims {
		for above := c.Holder.Leaf; above != nil; above = above.Parent {
			if above == q {
				sum = sum.Add(c.Size)
			}
		}
	}
	return sum
}

func (v *victimSearch) mayTake(c *container, victims []*container) bool {
	holder, leaf := c.Holder, c.Holder.Leaf
	if c.Marked || leaf.Own.Protected || holder == v.app {
		return false
	}
	marked := holder.Own.marked
	for _, other := range victims {
		if other.Holder == holder {
			marked = marked.Add(other.Size)
		}
	}
	if policyOf(leaf).Below(v.state.Total, v.with.Kept(holder.Used, marked, c.Size), holder.Own.entry.Share) {
		return false
	}
	if !v.forMinimum || leaf.Own.Min.Memory == 0 {
		return true
	}
	// Two queues that are both short of their minimum would preempt each other for ever.
	kept := leaf.Used.Sub(takenFrom(leaf, victims)).Sub(c.Size)
	for _, a := range leaf.Apps {
		kept = kept.Sub(a.Own.marked)
	}
	return kept.Memory >= leaf.Own.Min.Memory
}
