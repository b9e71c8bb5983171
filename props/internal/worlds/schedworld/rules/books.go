package rules

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

var booksBalance = rule.Rule{
	Name: "books-balance",
	Doc: "Usage and demand add up across containers, apps, queues and nodes, and none is negative. " +
		"The capacity scheduler counts reservations as used by their queues; the fair scheduler does not.",
	Check: eachMoment(func(h *history.History, m *history.Moment) *rule.Violation {
		return cmp.Or(holdersBalance(m), queuesBalance(h, m))
	}),
}

func sumOf(containers []target.Container, counts func(*target.Container) bool) (sum resource.Vector) {
	for i := range containers {
		c := &containers[i]
		if counts(c) {
			sum = sum.Add(c.Vector())
		}
	}
	return sum
}

func pendingOf(a *target.App) (sum resource.Vector) {
	for _, ask := range a.Asks {
		sum = sum.Add(ask.Vector().Times(ask.Count))
	}
	return sum
}

func holdersBalance(m *history.Moment) *rule.Violation {
	for _, n := range m.After.Nodes {
		sum := sumOf(m.After.Containers, func(c *target.Container) bool { return c.Node == n.ID })
		if sum != n.Used {
			return rule.Broken(m.Index, "node usage is off", "node %d reports %v in use, but its containers total %v", n.ID, n.Used, sum)
		}
	}
	for _, a := range m.After.Apps {
		sum := sumOf(m.After.Containers, func(c *target.Container) bool { return c.App == a.ID })
		if sum != a.Used {
			return rule.Broken(m.Index, "app usage is off", "app %d reports %v in use, but its containers total %v", a.ID, a.Used, sum)
		}
		for _, ask := range a.Asks {
			if ask.Count < 0 || ask.Vector().HasNegative() {
				return rule.Broken(m.Index, "negative demand", "app %d wants %d containers of %v", a.ID, ask.Count, ask.Vector())
			}
		}
	}
	return nil
}

func queuesBalance(h *history.History, m *history.Moment) *rule.Violation {
	sums := make([]struct{ used, pending resource.Vector }, len(h.Names))
	for i := range m.After.Apps {
		a := &m.After.Apps[i]
		used, pending := a.Used, pendingOf(a)
		if h.Has(model.ReservationsAreUsage) {
			used = used.Add(reservedBy(m.After, a.ID))
		}
		for q := h.Leaf(a.ID); q >= 0; q = h.Parents[q] {
			sums[q].used, sums[q].pending = sums[q].used.Add(used), sums[q].pending.Add(pending)
		}
	}
	for i, q := range m.After.Queues {
		if q.Used != sums[i].used {
			return about(q.Name, rule.Broken(m.Index, "queue usage is off", "%s reports %v in use, but its apps hold %v", q.Name, q.Used, sums[i].used))
		}
		if q.Pending != sums[i].pending {
			return about(q.Name, rule.Broken(m.Index, "queue demand is off", "%s reports %v pending, but its apps want %v", q.Name, q.Pending, sums[i].pending))
		}
	}
	return nil
}

func reservedBy(state *target.Cluster, app int64) resource.Vector {
	return sumOf(state.Reservations, func(c *target.Container) bool { return c.App == app })
}

var oneReservation = rule.Rule{
	Name: "one-reservation",
	Doc: "A node holds at most one reservation, and a rejected commit changes nothing. " +
		"A heartbeat whose proposals were all rejected may only serve or drop its own node's reservation.",
	Check: eachMoment(func(_ *history.History, m *history.Moment) *rule.Violation {
		for i, c := range m.After.Reservations {
			for _, other := range m.After.Reservations[:i] {
				if other.Node == c.Node {
					return rule.Broken(m.Index, "two reservations", "node %d is reserved for both app %d and app %d", c.Node, other.App, c.App).As(rule.Severe)
				}
			}
		}
		proposals := m.After.Proposals
		if m.Heartbeat == nil || len(proposals) == 0 || slices.ContainsFunc(proposals, func(p target.Proposal) bool { return p.Accepted }) ||
			reservationOn(m.Before, m.Heartbeat.Node) != nil || sameState(m.Before, m.After) {
			return nil
		}
		return rule.Broken(m.Index, "rejected commit changed the books",
			"all %d proposals for node %d were rejected, yet the containers, reservations or demand changed", len(proposals), m.Heartbeat.Node).As(rule.Severe)
	}),
}

func reservationOn(state *target.Cluster, node int64) *target.Container {
	i := slices.IndexFunc(state.Reservations, func(c target.Container) bool { return c.Node == node })
	if i >= 0 {
		return &state.Reservations[i]
	}
	return nil
}

// samePlacements reports whether the same containers run and the same nodes are reserved.
func samePlacements(a, b *target.Cluster) bool {
	return len(a.Containers) == len(b.Containers) && len(a.Reservations) == len(b.Reservations) &&
		len(history.Missing(a.Containers, b.Containers)) == 0 && history.MissingReservations(a.Reservations, b.Reservations) == nil
}

func sameState(a, b *target.Cluster) bool {
	return samePlacements(a, b) && slices.Equal(a.Queues, b.Queues) && len(a.Nodes) == len(b.Nodes) &&
		(len(a.Apps)+len(b.Apps) == 0 || reflect.DeepEqual(a.Apps, b.Apps))
}
