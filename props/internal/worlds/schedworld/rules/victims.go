package rules

import (
	"slices"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

var victimsInOrder = rule.Rule{
	Name: "victims-in-order",
	Doc: "Preemption takes first what costs least. A capacity leaf loses containers of the app that is served last, and of one app its reservations, " +
		"then its least urgent containers, then its newest. The fair scheduler takes an AM only after its app's other containers on that node, " +
		"and only if no node has enough other victims. " +
		"Only a container that is no larger than the one taken counts as passed over.",
	Check: either(eachDonor(checkVictimOrder), eachFairVictim(checkAMIsLastOnItsNode), eachMonitor((*monitorStep).checkAMsAreSpared)),
}

func checkVictimOrder(h *history.History, s *selection, leaf *donor) *rule.Violation {
	spared := slices.Clone(leaf.spared)
	slices.Reverse(spared)
	return firstOf(leaf.taken, func(lost *candidate) *rule.Violation {
		return firstOf(spared, func(kept *candidate) *rule.Violation {
			comparable := kept.Size == lost.Size || h.Calculator == model.MemoryOnly && kept.Memory <= lost.Memory
			if lost.AM || kept.AM || !comparable {
				return nil
			}
			why := s.whyGoesFirst(kept, lost)
			if why == "" {
				return nil
			}
			return rule.Broken(s.step, "victim taken out of order", "in %s, app %d loses %v at priority %d, while app %d keeps %v at priority %d, which goes first since %s",
				leaf.name, lost.App, lost.Vector(), lost.Priority, kept.App, kept.Vector(), kept.Priority, why)
		})
	})
}

func alike(a, b *candidate) bool {
	return sameRequest(&a.Container, &b.Container) && a.reserved == b.reserved && a.Size == b.Size && a.AM == b.AM
}

// whyGoesFirst says why a is clearly taken before b, or returns "".
func (s *selection) whyGoesFirst(a, b *candidate) string {
	switch {
	case a.App != b.App && s.servedBefore(b.App, a.App):
		return "its app is served later"
	case a.App != b.App || b.reserved:
		return ""
	case a.reserved:
		return "it is only a reservation"
	case a.Priority > b.Priority:
		return "it is less urgent"
	case a.Priority == b.Priority && a.ID > b.ID:
		return "it is newer"
	}
	return ""
}

func checkAMIsLastOnItsNode(v view, step int, c *target.Container, marked *marks) *rule.Violation {
	if !c.AM {
		return nil
	}
	return firstOf(v.Containers, func(kept *target.Container) *rule.Violation {
		if kept.App != c.App || kept.Node != c.Node || !kept.Vector().Fits(c.Vector()) || marked.warned[kept.ID] {
			return nil
		}
		return rule.Broken(step, "AM taken before its app's other containers", "%s is to lose its AM on node %d, and keeps an ordinary container of %v there", v.describe(c.App), c.Node, kept.Vector())
	})
}

// checkAMsAreSpared judges a monitor step with one claim for one container, since only then is the search for victims clear from outside.
func (s *monitorStep) checkAMsAreSpared() *rule.Violation {
	at := slices.IndexFunc(s.Containers, func(c target.Container) bool { return c.AM && slices.Contains(s.Warned, c.ID) })
	if at < 0 || !s.undisturbed || len(s.claimants) != 1 {
		return nil
	}
	c, asks := s.claimants[0], s.claimants[0].coveredAsks()
	size := asks[0].Vector()
	if len(asks) > 1 || asks[0].Count > 1 && 2*size.Memory <= c.most || !s.withinFairLimits(c.App, size) {
		return nil
	}
	ordinary := *s.Cluster
	ordinary.Containers = slices.DeleteFunc(slices.Clone(s.Containers), func(c target.Container) bool { return c.AM })
	withoutAMs, am := s.view, s.Containers[at]
	withoutAMs.Cluster = &ordinary
	return withoutAMs.firstNode(func(n *target.Node, here view) *rule.Violation {
		if reservationOn(s.Cluster, n.ID) != nil || !size.Fits(s.free(n).Add(here.fairVictims(c.App, n.ID, size.Memory > c.leastOfShare))) {
			return nil
		}
		return about(s.leafName(am.App), rule.Broken(s.Index, "AM taken though other victims would do", "%s is to lose its AM on node %d for %v of %s, though node %d has room for that without any AM",
			s.describe(am.App), am.Node, size, s.describe(c.ID), n.ID))
	})
}
