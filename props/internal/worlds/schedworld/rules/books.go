package rules

import (
	"cmp"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/edits"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

var booksBalance = rule.Rule{
	Name: "books-balance",
	Doc: "Usage and demand add up across containers, apps, queues and nodes, and none is negative. " +
		"The capacity scheduler counts reservations as used by their queues; the fair scheduler does not.",
	Check: func(run *rule.Run) *rule.Violation {
		h := history.Of(run)
		b := books{History: h, onNode: map[int64]resource.Vector{}, ofApp: map[int64]resource.Vector{}, inQueue: make([]queueSums, len(h.Names))}
		return firstMoment(h, func(m *history.Moment) *rule.Violation {
			b.count(m.ChangedContainers.Old, -1)
			b.count(m.ChangedContainers.New, 1)
			return cmp.Or(b.nodesBalance(m), b.appsBalance(m), b.queuesBalance(m))
		})
	},
}

// books total the running containers.
type books struct {
	*history.History
	onNode, ofApp map[int64]resource.Vector
	inQueue       []queueSums // a buffer
}

type queueSums struct{ used, pending resource.Vector }

func (b *books) count(containers []target.Container, sign int64) {
	for i := range containers {
		c := &containers[i]
		size := c.Vector().Times(sign)
		b.onNode[c.Node], b.ofApp[c.App] = b.onNode[c.Node].Add(size), b.ofApp[c.App].Add(size)
	}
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

// nodesBalance looks at the nodes that changed or whose containers did, since the others balanced before.
func (b *books) nodesBalance(m *history.Moment) *rule.Violation {
	balances := func(n *target.Node) *rule.Violation {
		if n == nil || b.onNode[n.ID] == n.Used {
			return nil
		}
		return rule.Broken(m.Index, "node usage is off", "node %d reports %v in use, but its containers total %v", n.ID, n.Used, b.onNode[n.ID])
	}
	var host *target.Node
	hostBalances := func(c *target.Container) *rule.Violation {
		if host == nil || host.ID != c.Node {
			host = history.FindNode(m.After, c.Node)
		}
		return balances(host)
	}
	return cmp.Or(firstOf(m.ChangedNodes, balances), firstOf(m.ChangedContainers.Old, hostBalances), firstOf(m.ChangedContainers.New, hostBalances))
}

func (b *books) appsBalance(m *history.Moment) *rule.Violation {
	for i := range m.After.Apps {
		a := &m.After.Apps[i]
		sum := b.ofApp[a.ID]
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

func (b *books) queuesBalance(m *history.Moment) *rule.Violation {
	h, sums := b.History, b.inQueue
	clear(sums)
	for i := range m.After.Apps {
		a := &m.After.Apps[i]
		used, pending := a.Used, pendingOf(a)
		if h.Has(model.ReservationsAreUsage) {
			used = used.Add(viewAfter(h, m).reservedBy(a.ID))
		}
		for q := h.Leaf(a.ID); q >= 0; q = h.Parents[q] {
			sums[q].used, sums[q].pending = sums[q].used.Add(used), sums[q].pending.Add(pending)
		}
	}
	for i := range m.After.Queues {
		q := &m.After.Queues[i]
		if q.Used != sums[i].used {
			return about(q.Name, rule.Broken(m.Index, "queue usage is off", "%s reports %v in use, but its apps hold %v", q.Name, q.Used, sums[i].used))
		}
		if q.Pending != sums[i].pending {
			return about(q.Name, rule.Broken(m.Index, "queue demand is off", "%s reports %v pending, but its apps want %v", q.Name, q.Pending, sums[i].pending))
		}
	}
	return nil
}

var oneReservation = rule.Rule{
	Name: "one-reservation",
	Doc: "A node holds at most one reservation, and a rejected commit changes nothing. " +
		"A heartbeat whose proposals were all rejected may only serve or drop its own node's reservation.",
	Check: eachMoment(func(_ *history.History, m *history.Moment) *rule.Violation {
		v := checkOneReservationEach(m)
		if v != nil {
			return v
		}
		proposals := m.After.Proposals
		if m.Heartbeat == nil || len(proposals) == 0 || slices.ContainsFunc(proposals, func(p target.Proposal) bool { return p.Accepted }) ||
			reservationOn(m.Before, m.Heartbeat.Node) != nil || changesNothing(m) {
			return nil
		}
		return rule.Broken(m.Index, "rejected commit changed the books",
			"all %d proposals for node %d were rejected, yet the containers, reservations or demand changed", len(proposals), m.Heartbeat.Node).As(rule.Severe)
	}),
}

// checkOneReservationEach needs to look only at the nodes of new reservations, unless an old one is listed twice.
func checkOneReservationEach(m *history.Moment) *rule.Violation {
	all, suspects := m.After.Reservations, m.Reserved
	if len(all) != len(m.Before.Reservations)+len(m.Reserved)-len(m.Unreserved) {
		suspects = all
	}
	return firstOf(suspects, func(c *target.Container) *rule.Violation {
		onNode := func(other target.Container) bool { return other.Node == c.Node }
		first := slices.IndexFunc(all, onNode)
		further := slices.IndexFunc(all[first+1:], onNode)
		if further < 0 {
			return nil
		}
		return rule.Broken(m.Index, "two reservations", "node %d is reserved for both app %d and app %d", c.Node, all[first].App, all[first+1+further].App).As(rule.Severe)
	})
}

func reservationOn(state *target.Cluster, node int64) *target.Container {
	for i := range state.Reservations {
		if state.Reservations[i].Node == node {
			return &state.Reservations[i]
		}
	}
	return nil
}

// samePlacements reports whether the same containers run and the same nodes are reserved.
func samePlacements(a, b *target.Cluster) bool {
	return len(a.Containers) == len(b.Containers) && len(a.Reservations) == len(b.Reservations) &&
		len(history.Missing(a.Containers, b.Containers)) == 0 && history.MissingReservations(a.Reservations, b.Reservations) == nil
}

func changesNothing(m *history.Moment) bool {
	before, after := m.Before, m.After
	return len(m.Ended)+len(m.Unreserved) == 0 && len(before.Containers) == len(after.Containers) && len(before.Reservations) == len(after.Reservations) &&
		len(before.Nodes) == len(after.Nodes) && slices.Equal(before.Queues, after.Queues) &&
		slices.EqualFunc(before.Apps, after.Apps, func(a, b target.App) bool { return edits.SameApp(&a, &b) })
}
