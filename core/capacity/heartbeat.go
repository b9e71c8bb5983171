package capacity

import (
	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/resource"
)

// maxRejections bounds a heartbeat. Accepted proposals need no bound, since
// each takes some of the node.
const maxRejections = 1000

// Heartbeat implements cluster.Scheduler. It serves the node's reservation,
// then proposes and commits until a cap is reached or nothing more fits.
func (s *Scheduler) Heartbeat(id int64) cluster.Beat {
	var beat cluster.Beat
	n := s.state.Node(id)
	if n == nil {
		return beat
	}
	s.serveReservation(n)
	var assigned, offSwitch, rejected int64
	for {
		p, ok := s.Propose(id)
		if !ok {
			return beat
		}
		p.Accepted = s.Commit(p)
		beat.Proposals = append(beat.Proposals, p)
		assigned++
		if !s.state.App(p.App).Request(p.Priority).RackLocal {
			offSwitch++
		}
		if !p.Accepted {
			rejected++
		}
		if p.Reserve || !s.with.Again(p.Accepted) || reached(assigned, s.config.MaxAssignments) || reached(offSwitch, s.config.MaxOffSwitch) {
			return beat
		}
		if rejected == maxRejections {
			beat.Runaway = true
			return beat
		}
	}
}

func reached(count, limit int64) bool { return limit >= 0 && count >= max(limit, 1) }

func (s *Scheduler) serveReservation(n *node) {
	switch c := n.Reservation; {
	case c == nil:
	case c.Request.Count == 0:
		s.state.Unreserve(n)
	case s.config.Calculator.Fits(c.Size, n.Free()):
		s.state.Unreserve(n)
		s.state.Allocate(c.Holder, c.Request, n)
	default:
		c.Request.Retries++
	}
}

// Commit carries out a proposal if it still holds, and reports whether it did.
// Other events may come between Propose and Commit, as they do when YARN
// schedules asynchronously. A rejection changes nothing.
func (s *Scheduler) Commit(p cluster.Proposal) bool {
	a, n := s.state.App(p.App), s.state.Node(p.Node)
	if a == nil || !a.Active || n == nil || n.Reservation != nil {
		return false
	}
	r := a.Request(p.Priority)
	room := n.Free()
	if p.Reserve {
		room = n.Capacity
	}
	if r == nil || r.Count == 0 || r.Size != p.Size || !s.config.Calculator.Fits(p.Size, room) {
		return false
	}
	var released resource.Vector
	other := s.state.Node(p.Release)
	if p.Release != 0 {
		if other == nil || other.Reservation == nil || other.Reservation.Holder != a {
			return false
		}
		released = other.Reservation.Size
	}
	if s.rank(a.Owner.Held().Sub(released), s.userLimit(a.Leaf)) > 0 {
		return false
	}
	for q := a.Leaf; q != nil; q = q.Parent {
		if !s.config.Calculator.Fits(q.Held().Add(p.Size).Sub(released), q.Own.max) {
			return false
		}
	}
	if other != nil {
		s.state.Unreserve(other)
	}
	if p.Reserve {
		s.state.Reserve(a, r, n)
	} else {
		s.state.Allocate(a, r, n)
	}
	return true
}
