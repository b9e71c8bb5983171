package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

var reservationsAreUsable = rule.Rule{
	Name: "reservations-are-usable",
	Doc: "A node is reserved only while its holder could use it, and is then kept for that holder. " +
		"After the node's heartbeat the request is still wanted, fits the node but not its free room, and in the fair world is within its limits. " +
		"A reservation is given up for a container on another node only with continue_looking. " +
		"A capacity request reserves more nodes than it wants containers only after one has kept it waiting. " +
		"A fair app reserves at most reservable_nodes, and only for two increments or more.",
	Check: eachHeartbeat(func(b *heartbeat) *rule.Violation {
		return cmp.Or(b.checkStandingReservation(), b.checkNewReservation(), b.checkEarlierReservation(), b.checkReleased())
	}),
}

// whyUnusable says why the holder of a reservation could not use it even if the node had room, or returns "".
func (v view) whyUnusable(c *target.Container) string {
	a := history.FindApp(v.Cluster, c.App)
	switch {
	case a == nil || wanted(a, c.Priority) == 0:
		return "it wants no more at that priority"
	case !v.Calculator.Fits(c.Vector(), v.NodeSizes[c.Node]):
		return fmt.Sprintf("the whole node has only %v", v.NodeSizes[c.Node])
	case v.Has(model.FairShares) && !v.withinFairLimits(a, c.Vector()):
		return "a maximum or am_share would not let it start"
	}
	return ""
}

// usableReservation reports whether there is a reservation that its holder could use, among those that count.
func (v view) usableReservation(counts func(target.Container) bool) bool {
	return slices.ContainsFunc(v.Reservations, func(c target.Container) bool { return counts(c) && v.whyUnusable(&c) == "" })
}

func (b *heartbeat) checkStandingReservation() *rule.Violation {
	c := reservationOn(b.After, b.node.ID)
	if c == nil {
		return nil
	}
	why := b.whyUnusable(c)
	switch {
	case why != "":
		return about(b.leafName(c.App), rule.Broken(b.Index, "reservation that cannot be used", "after its heartbeat, node %d is reserved for %v of %s, though %s", c.Node, c.Vector(), b.describe(c.App), why))
	case !b.claimed && b.Calculator.Fits(c.Vector(), b.free(b.node)):
		return about(b.leafName(c.App), rule.Broken(b.Index, "reservation that fits is not started", "after its heartbeat, node %d is reserved for %v of %s, and has %v free",
			c.Node, c.Vector(), b.describe(c.App), b.free(b.node)))
	}
	return nil
}

func (b *heartbeat) checkNewReservation() *rule.Violation {
	c := b.reserved
	if c == nil {
		return nil
	}
	if !b.Has(model.FairShares) {
		nodes, containers := b.reservedNodes(c.App, c.Priority), wanted(history.FindApp(b.After, c.App), c.Priority)
		if nodes <= containers || b.waited {
			return nil
		}
		return about(b.leafName(c.App), rule.Broken(b.Index, "more nodes reserved than wanted", "%s has reserved %d nodes for the %d containers that it wants at priority %d, though none has kept it waiting yet",
			b.describe(c.App), nodes, containers, c.Priority))
	}
	nodes := b.reservedNodes(c.App, anyPriority)
	switch {
	case nodes > b.reservableNodes():
		return about(b.leafName(c.App), rule.Broken(b.Index, "too many nodes reserved", "%s has reserved %d of the %d nodes; reservable_nodes is %g%%, which allows %d",
			b.describe(c.App), nodes, len(b.Nodes), b.ReservableNodes, b.reservableNodes()))
	case !b.largeEnoughToReserve(c.App, c.Vector()):
		return about(b.leafName(c.App), rule.Broken(b.Index, "node reserved for a small request", "%s reserved node %d for %v, which is less than two increments of %v",
			b.describe(c.App), c.Node, c.Vector(), b.Sizes.Step))
	}
	return nil
}

func (b *heartbeat) checkEarlierReservation() *rule.Violation {
	c := b.earlier
	switch {
	case c == nil || b.fulfilled || b.claimed:
		return nil
	case b.kept && len(b.given) > 0:
		return about(b.leafName(c.App), rule.Broken(b.Index, "reserved room given away", "node %d is reserved for %v of %s, yet gave %v to %s",
			c.Node, c.Vector(), b.describe(c.App), b.given[0].Vector(), b.describe(b.given[0].App)))
	case !b.kept && viewBefore(b.History, b.Moment).whyUnusable(c) == "":
		return about(b.leafName(c.App), rule.Broken(b.Index, "usable reservation dropped", "node %d dropped its reservation for %v of %s, which still wants that and could use it",
			c.Node, c.Vector(), b.describe(c.App)))
	}
	return nil
}

func (b *heartbeat) checkReleased() *rule.Violation {
	return firstOf(b.released, func(c *target.Container) *rule.Violation {
		traded := b.ContinueLooking && slices.ContainsFunc(b.Started, func(started target.Container) bool { return started.App == c.App })
		if traded || b.Has(model.FairShares) && b.whyUnusable(c) != "" {
			return nil
		}
		return about(b.leafName(c.App), rule.Broken(b.Index, "reservation of another node given up",
			"the heartbeat of node %d ended the reservation of node %d for %s; only continue_looking allows that, in exchange for a container", b.node.ID, c.Node, b.describe(c.App)))
	})
}

var onlyStarvedReserve = rule.Rule{
	Name: "only-starved-reserve",
	Doc: "Only a starved app reserves a node. It is starved while below its fair share, " +
		"or if its queue has a timeout for its minimum and was short of that at the last monitor step.",
	Check: func(run *rule.Run) *rule.Violation {
		h := history.Of(run)
		var monitored view
		return firstMoment(h, func(m *history.Moment) *rule.Violation {
			if m.Monitor != nil {
				monitored = viewAfter(h, m)
				monitored.Cluster = h.KeepQueuesAndApps(m)
			}
			return firstOf(m.Reserved, func(c *target.Container) *rule.Violation {
				leaf, a := h.Leaf(c.App), history.FindApp(m.Before, c.App)
				if a == nil || viewBefore(h, m).belowShare(a, a.Used) ||
					monitored.Cluster != nil && monitored.settings[leaf].MinTimeout != model.None && !monitored.shortfall(leaf).IsZero() {
					return nil
				}
				return about(h.Names[leaf], rule.Broken(m.Index, "reservation by an app that is not starved",
					"app %d reserved node %d while using %v, which is not below its fair share of %v, and %s is not owed its minimum", a.ID, c.Node, a.Used, a.Share, h.Names[leaf]))
			})
		})
	},
}
