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
		"then its least urgent containers, then its newest. The fair scheduler takes an AM only after its app's other containers on that node. " +
		"Only a container that is no larger than the one taken counts as passed over.",
	Check: either(eachDonor(checkVictimOrder), eachFairVictim(checkAMIsLastOnItsNode)),
}

func checkVictimOrder(h *history.History, s *selection, leaf *donor) *rule.Violation {
	// Containers of one kind follow each other, and it is enough to compare the oldest taken with the newest spared.
	taken, spared := slices.CompactFunc(slices.Clone(leaf.taken), alike), slices.Clone(leaf.spared)
	slices.Reverse(spared)
	spared = slices.CompactFunc(spared, alike)
	return firstOf(taken, func(lost *candidate) *rule.Violation {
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

func alike(a, b candidate) bool {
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

func checkAMIsLastOnItsNode(v view, step int, c *target.Container, marked []target.Container) *rule.Violation {
	if !c.AM {
		return nil
	}
	return firstOf(v.Containers, func(kept *target.Container) *rule.Violation {
		if kept.App != c.App || kept.Node != c.Node || !kept.Vector().Fits(c.Vector()) || slices.Contains(marked, *kept) {
			return nil
		}
		return rule.Broken(step, "AM taken before its app's other containers", "%s is to lose its AM on node %d, and keeps an ordinary container of %v there", v.describe(c.App), c.Node, kept.Vector())
	})
}
