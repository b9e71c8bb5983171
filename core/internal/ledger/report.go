package ledger

import (
	"cmp"
	"slices"

	"github.com/snag/snag/core/cluster"
)

// ReadState copies the ledger. The scheduler adds what only it knows.
func (l *Ledger[Q, A]) ReadState() *cluster.State {
	s := cmp.Or(l.Reporting.StateBuffer, &cluster.State{})
	s.Queues, s.Apps = resized(s.Queues, len(l.Queues)), resized(s.Apps, len(l.Apps))
	for i, q := range l.Queues {
		s.Queues[i] = cluster.QueueState{Name: q.Name, Used: q.Used, Pending: q.Pending}
	}
	for i, a := range l.Apps {
		s.Apps[i] = cluster.AppState{ID: a.ID, Active: a.Active, Used: a.Used, Asks: s.Apps[i].Asks[:0]}
		for _, r := range a.Requests {
			if r.Count > 0 {
				s.Apps[i].Asks = append(s.Apps[i].Asks, r.Ask)
			}
		}
	}
	if l.Reporting.Observer == nil {
		l.readPlacements(s)
	} else {
		s.Nodes, s.Containers, s.Reservations = nil, nil, nil
	}
	return s
}

func (l *Ledger[Q, A]) readPlacements(s *cluster.State) {
	s.Nodes, s.Reservations = resized(s.Nodes, len(l.Nodes)), s.Reservations[:0]
	running := 0
	for i, n := range l.Nodes {
		s.Nodes[i] = n.NodeState
		running += len(n.Containers)
		if n.Reservation != nil {
			s.Reservations = append(s.Reservations, n.Reservation.Container)
		}
	}
	s.Containers = resized(s.Containers, running)[:0]
	for _, a := range l.Apps {
		for _, c := range a.Containers {
			s.Containers = append(s.Containers, c.Container)
		}
	}
}

func resized[T any](list []T, length int) []T {
	if list == nil {
		return make([]T, length)
	}
	return slices.Grow(list[:0], length)[:length]
}

func (l *Ledger[Q, A]) reportNode(n *Node[Q, A], present bool) {
	if l.Reporting.Observer != nil {
		l.Reporting.Observer.Node(n.NodeState, present)
	}
}

func (l *Ledger[Q, A]) reportContainer(c *Container[Q, A]) {
	if l.Reporting.Observer != nil {
		l.Reporting.Observer.Container(c.Container, !c.Gone)
		l.reportNode(c.Host, true)
	}
}

func (l *Ledger[Q, A]) reportReservation(c *Container[Q, A]) {
	if l.Reporting.Observer != nil {
		l.Reporting.Observer.Reservation(c.Container, !c.Gone)
	}
}
