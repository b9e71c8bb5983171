package capacity

import (
	"slices"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/internal/ledger"
	"github.com/snag/snag/core/preempt"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
)

// Monitor implements cluster.Scheduler. It runs one round of preemption.
func (s *Scheduler) Monitor() cluster.Preemption {
	if s.policy == nil {
		return cluster.Preemption{}
	}
	root := s.snapshot(s.state.Queues[0])
	result := s.policy.Round(s.state.Now, s.state.Total, &root)
	done := cluster.Preemption{Killed: result.Killed, Runaway: result.Runaway}
	byID := s.containersByID(slices.Concat(result.Warned, result.Killed))
	for _, id := range result.Warned {
		c := byID[id]
		if c.Host.Reservation == c {
			s.state.Unreserve(c.Host)
		} else {
			done.Warned = append(done.Warned, id)
		}
	}
	for _, id := range result.Killed {
		s.state.Kill(byID[id])
	}
	return done
}

// containersByID finds running and reserved containers.
func (s *Scheduler) containersByID(ids []int64) map[int64]*container {
	byID := make(map[int64]*container, len(ids))
	slices.Sort(ids)
	for _, a := range s.state.Apps {
		for _, list := range [][]*container{a.Reservations, a.Containers} {
			for _, c := range list {
				if _, wanted := slices.BinarySearch(ids, c.ID); wanted {
					byID[c.ID] = c
				}
			}
		}
	}
	return byID
}

func (s *Scheduler) snapshot(q *queue) preempt.Queue {
	snap := preempt.Queue{
		Name: q.Name, Guaranteed: q.Own.guaranteed, Max: q.Own.max, Used: q.Held(),
		Protected: q.Own.Protected, AMLimit: q.Own.AMLimit,
	}
	for _, child := range q.Children {
		snap.Children = append(snap.Children, s.snapshot(child))
	}
	if len(q.Apps) == 0 {
		return snap
	}
	var net resource.Vector
	snap.Pending, net = s.pendingWithinUserLimits(q)
	snap.Reserved = snap.Pending.Sub(net)
	if s.config.Calculator.Fits(snap.Used, snap.Guaranteed) {
		return snap // it can lose nothing, so its containers need no copying
	}
	for _, a := range appsInOrder(q, false) {
		containers := make([]preempt.Container, 0, len(a.Reservations)+len(a.Containers))
		for _, list := range [][]*container{a.Reservations, a.Containers} {
			for _, c := range list {
				containers = append(containers, preempt.Container{
					ID: c.ID, Priority: c.Priority, Size: c.Size, Master: c.Master, Reserved: c.Host.Reservation == c,
				})
			}
		}
		snap.Apps = append(snap.Apps, containers)
	}
	return snap
}

// pendingWithinUserLimits returns the demand that the leaf's users have room
// for, and the same without what is already reserved.
func (s *Scheduler) pendingWithinUserLimits(leaf *queue) (gross, net resource.Vector) {
	if leaf.Pending.IsZero() {
		return gross, net
	}
	limit := s.userLimit(leaf)
	type demand struct{ gross, net resource.Vector }
	byUser := map[*ledger.Account]demand{}
	for _, a := range leaf.Apps {
		if a.Active {
			d := byUser[a.Owner]
			byUser[a.Owner] = demand{d.gross.Add(a.Pending), d.net.Add(scale.Positive(a.Pending.Sub(a.Reserved)))}
		}
	}
	for user, d := range byUser {
		room := scale.Positive(limit.Sub(user.Held()))
		gross, net = gross.Add(d.gross.Min(room)), net.Add(d.net.Min(room))
	}
	return gross, net
}
