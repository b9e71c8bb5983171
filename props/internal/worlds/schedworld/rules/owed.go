package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

var preemptsOnlyWhatIsOwed = rule.Rule{
	Name: "preempts-only-what-is-owed",
	Doc: "Preemption takes no more than a claimant is owed. A capacity leaf loses at most one container more than termination of what it has above its ideal, " +
		"and keeps am_limit of its guarantee in AMs; that is judged under the memory calculator. " +
		"The fair scheduler warns only above the utilization threshold, for an app that has been below its threshold or minimum for the timeout, " +
		"not again before recheck, and only as many containers as the claim needs.",
	Check: either(eachDonor(checkLossWithinTarget), eachMonitor((*monitorStep).checkWarningsAreOwed)),
}

var preemptsOnTime = rule.Rule{
	Name: "preempts-on-time",
	Doc: "Preemption that is due happens at that monitor step. A capacity leaf past its dead zone loses termination of what it has above its ideal, " +
		"as far as the budget goes; that is judged under the memory calculator. The fair scheduler warns victims once a timeout has passed, " +
		"kills them once the wait is over, and gives the room to the claimant.",
	Check: either(checkLossesReachTargets, eachMonitor((*monitorStep).checkKillsAreOnTime), eachMonitor((*monitorStep).checkClaimsAreServed), checkRoomGoesToClaimant),
}

func eachMonitor(check func(*monitorStep) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		return firstOf(claimsOf(run).monitors, func(s *monitorStep) *rule.Violation {
			s.Visit(s.Moment)
			return check(s)
		})
	}
}

func (s *monitorStep) checkWarningsAreOwed() *rule.Violation {
	var victims []target.Container
	warned := history.SetOf(s.Warned)
	for _, c := range s.Containers {
		if warned.Has(c.ID) {
			victims = append(victims, c)
		}
	}
	if len(victims) == 0 {
		return nil
	}
	victim, queue := s.describe(victims[0].App), s.leafName(victims[0].App)
	_, aboveThreshold, _ := s.aboveUtilization()
	switch {
	case !aboveThreshold:
		return about(queue, rule.Broken(s.Index, "preemption below the utilization threshold", "%s is to lose %v, though only %.4g%% of the cluster is in use and preemption starts above %g%%%s",
			victim, victims[0].Vector(), s.utilization, s.Preemption.Utilization, s.whoWaits(victims[0].App)))
	case len(s.claimants) == 0 && s.tooSoon != 0:
		return about(queue, rule.Broken(s.Index, "claimant served again too soon", "%s is to lose %v for %s, whose last victims were warned less than wait and recheck (%d ms) ago",
			victim, victims[0].Vector(), s.describe(s.tooSoon), s.Preemption.Wait+s.Preemption.Recheck))
	case len(s.claimants) == 0:
		return about(queue, rule.Broken(s.Index, "preemption for an app that is not owed",
			"%s is to lose %v, though no app has lacked a whole container of its threshold or its queue's minimum for as long as the timeout%s", victim, victims[0].Vector(), s.whoWaits(victims[0].App)))
	}
	most, bounded := s.mostVictims(victims)
	if bounded && int64(len(victims)) > most {
		c := s.claimants[0]
		return about(queue, rule.Broken(s.Index, "more victims than the claim needs", "%d containers are warned, among them one of %s, where %d would make room for what is owed; %s is owed at most %d MB",
			len(victims), victim, most, s.describe(c.ID), c.most))
	}
	return nil
}

// mostVictims bounds how many containers no smaller than the smallest of these the claims can need.
// There is no bound for a claimant that may also need victims to get under a maximum or am_share.
func (s *monitorStep) mostVictims(victims []target.Container) (most int64, bounded bool) {
	smallest := victims[0].Vector()
	for _, c := range victims {
		smallest = smallest.Min(c.Vector()).Max(both(1))
	}
	for _, c := range s.claimants {
		if !s.withinFairLimits(c.App, pendingOf(c.App)) {
			return 0, false
		}
		for _, ask := range c.coveredAsks() {
			each := max(model.DivideUp(ask.Memory, smallest.Memory), model.DivideUp(ask.Vcores, smallest.Vcores))
			most += each * min(ask.Count, c.most/max(ask.Memory, 1))
		}
	}
	return most, true
}

func (s *monitorStep) checkKillsAreOnTime() *rule.Violation {
	if s.overdue == nil {
		return nil
	}
	return about(s.leafName(s.overdue.App), rule.Broken(s.Index, "victim not killed after its wait", "container %d of %s was warned %d ms ago and still runs; the wait is %d ms%s",
		s.overdue.ID, s.describe(s.overdue.App), s.Now-s.warnedAt, s.Preemption.Wait, s.whoWaits(s.overdue.App)))
}

func (s *monitorStep) checkClaimsAreServed() *rule.Violation {
	if !s.undisturbed || len(s.Warned) > 0 {
		return nil
	}
	return firstOf(s.claimants, func(c *claimant) *rule.Violation {
		asks, owed := c.coveredAsks(), max(c.leastOfShare, c.leastOfMinimum)
		size := asks[0].Vector()
		if size.Memory > owed || !s.withinFairLimits(c.App, size) || slices.ContainsFunc(s.Nodes, func(n target.Node) bool { return s.hasRoomFor(&n, asks) }) {
			return nil
		}
		return s.firstNode(func(n *target.Node, here view) *rule.Violation {
			room := here.fairVictims(c.App, n.ID, size.Memory > c.leastOfShare)
			if len(s.claimants) == 1 { // or another may have claimed what is free
				room = room.Add(s.free(n))
			}
			if !size.Fits(room) {
				return nil
			}
			return about(s.leafName(c.ID), rule.Broken(s.Index, "no victim warned for a starved app",
				"%s has been owed %d MB for its whole timeout and %.4g%% of the cluster is in use, yet nobody is warned; victims on node %d (%s) would make room for its %v",
				s.describe(c.ID), owed, s.utilization, n.ID, s.possibleVictims(c.App, n.ID), size))
		})
	})
}

func checkRoomGoesToClaimant(run *rule.Run) *rule.Violation {
	owedRoom := claimsOf(run).owedRoom
	if len(owedRoom) == 0 {
		return nil
	}
	return firstOf(heartbeats(run), func(b *heartbeat) *rule.Violation {
		claim, owed := owedRoom[b.Index]
		if !owed {
			return nil
		}
		before := viewBefore(b.History, b.Visit(b.Moment))
		a, n := history.FindApp(b.Before, claim.app), history.FindNode(b.Before, b.node.ID)
		if a == nil || n == nil || !claim.ask.Vector().Fits(before.free(n)) || !before.withinFairLimits(a, claim.ask.Vector()) ||
			slices.ContainsFunc(b.Started, func(c target.Container) bool { return c.App == a.ID }) {
			return nil
		}
		return about(b.leafName(a.ID), rule.Broken(b.Index, "preempted room not given to the claimant", "victims on node %d were preempted for %v of %s and are gone, yet its heartbeat gave that app none of the %v free",
			n.ID, claim.ask.Vector(), b.describe(a.ID), before.free(n)))
	})
}

// whoWaits ends a message about a victim with the other apps that want more.
func (v view) whoWaits(victim int64) string {
	var names []string
	for i := range v.Apps {
		if waits(&v.Apps[i]) && v.Apps[i].ID != victim {
			names = append(names, v.describe(v.Apps[i].ID))
		}
	}
	return listClaimants(names)
}

func listClaimants(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; waiting for room: " + listFew(names)
}

func listFew(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
