package hadoop

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

var capacityDefects = []defect{
	{"yarn-8513", []string{"terminates", "no-repeated-proposal"}, rejectsForOneResource},
	{"zero-guarantee-pool", []string{"children-within-parent", "ideals-follow-guarantees"}, onSnapshot(overfillsOnlyQueuesWithoutGuarantee)},
	{"offer-rounds-to-zero", []string{"no-demand-no-preemption"}, onSnapshot(endsWithLargerAmounts)},
	{"ideal-whole-vector", []string{"no-demand-no-preemption"}, onSnapshot(givesAnUnwantedResource)},
	{"reservations-outside-budget", []string{"victims-keep-share"}, exceedsBudgetByReservationsOnly},
	{"balance-takes-twice", []string{"victims-keep-share", "preempts-only-what-is-owed"}, takesMoreFromTheSameQueueToBalance},
	{"claim-above-child-maximum", []string{"preemption-stops"}, endsWithoutDemandAboveAMaximum},
}

// rejectsForOneResource reports whether every rejected proposal would have taken a queue past its maximum in one resource, and not in the other.
func rejectsForOneResource(f failure) bool {
	state := f.Reply(f.violation.Step).Cluster
	if f.Scenario.Capacity.Calculator != "dominant" || state == nil {
		return false
	}
	rejected := 0
	for _, p := range state.Proposals {
		if p.Accepted {
			continue
		}
		rejected++
		if !slices.ContainsFunc(queuesOf(f.Scenario, state, p.App), func(q target.Queue) bool {
			room := q.Max.Sub(q.Used)
			return (p.Memory > room.Memory) != (p.Vcores > room.Vcores)
		}) {
			return false
		}
	}
	return rejected > 0
}

// overfillsOnlyQueuesWithoutGuarantee reports whether the guaranteed children stay within their parent,
// and the others within the pool as Hadoop miscounts it: the parent's ideal less what the guaranteed ones began with.
func overfillsOnlyQueuesWithoutGuarantee(f failure) (overfills bool) {
	round, ideals := f.step().Round, f.Reply(f.violation.Step).Queues
	calculator := f.Scenario.Capacity.Config().Calculator
	for i, parent := range round.Queues {
		var guaranteed, others, seeds, slack resource.Vector
		for j, child := range round.Queues {
			if queuetree.ParentOf(child.Name) != parent.Name {
				continue
			}
			slack = slack.Add(resource.Vector{Memory: 1, Vcores: 1})
			if hasProtected(round, child.Name) {
				slack = slack.Add(usedUnder(round, child.Name))
			}
			if calculator.Fits(resource.Vector(child.Guaranteed), resource.Vector{}) {
				others = others.Add(ideals[j].Ideal)
			} else {
				guaranteed, seeds = guaranteed.Add(ideals[j].Ideal), seeds.Add(usedUnder(round, child.Name).Min(resource.Vector(child.Guaranteed)))
			}
		}
		room := ideals[i].Ideal.Add(slack)
		if others.IsZero() || calculator.Fits(guaranteed.Add(others), ideals[i].Ideal) {
			continue
		}
		if !calculator.Fits(guaranteed, room) || !calculator.Fits(others, room.Sub(seeds)) {
			return false
		}
		overfills = true
	}
	return overfills
}

// givesAnUnwantedResource reports whether a queue's ideal has more of just one resource than the queue
// uses and wants, while a sibling's has less of that resource than the sibling uses.
func givesAnUnwantedResource(f failure) bool {
	if f.Scenario.Capacity.Calculator != "dominant" {
		return false
	}
	round, ideals := f.step().Round, f.Reply(f.violation.Step).Queues
	for _, q := range ideals[1:] {
		surplus := q.Ideal.Sub(usedUnder(round, q.Name)).Sub(pendingUnder(round, q.Name))
		if (surplus.Memory > 0) != (surplus.Vcores > 0) && slices.ContainsFunc(ideals, func(sibling target.Queue) bool {
			both := usedUnder(round, sibling.Name).Sub(sibling.Ideal).Min(surplus)
			return queuetree.ParentOf(sibling.Name) == queuetree.ParentOf(q.Name) && max(both.Memory, both.Vcores) > 0
		}) {
			return true
		}
	}
	return false
}

// endsWithLargerAmounts multiplies every amount, so that no offer rounds to zero while it still matters.
func endsWithLargerAmounts(f failure) bool {
	return f.endsAfter(func(s *scenario.Scenario) {
		queues := s.Steps[f.violation.Step].Round.Queues
		factor := min(1000, (1<<30)/max(queues[0].Guaranteed.Memory, queues[0].Guaranteed.Vcores))
		multiply := func(r *scenario.Resource) { *r = scenario.Resource(resource.Vector(*r).Times(factor)) }
		for i := range queues {
			multiply(&queues[i].Guaranteed)
			multiply(&queues[i].Max)
			multiply(&queues[i].Pending)
			for j := range queues[i].Containers {
				multiply(&queues[i].Containers[j].Resource)
			}
		}
	})
}

// exceedsBudgetByReservationsOnly reports whether the round is over its budget, and the running containers that it took are not.
func exceedsBudgetByReservationsOnly(f failure) bool {
	var running, reserved, total resource.Vector
	after := f.Reply(f.violation.Step).Cluster
	round := f.step().Round
	if round != nil {
		total = resource.Vector(round.Queues[0].Guaranteed)
		for _, id := range after.Warned {
			_, group := containerOf(round, id)
			if group.Reserved {
				reserved = reserved.Add(resource.Vector(group.Resource))
			} else {
				running = running.Add(resource.Vector(group.Resource))
			}
		}
	} else if f.violation.Step > 0 {
		before := f.Reply(f.violation.Step - 1).Cluster
		total = before.Queues[0].Guaranteed
		for _, c := range before.Containers {
			if slices.Contains(after.Warned, c.ID) || slices.Contains(after.Killed, c.ID) {
				running = running.Add(c.Vector())
			}
		}
		for _, r := range before.Reservations {
			if !slices.Contains(after.Reservations, r) {
				reserved = reserved.Add(r.Vector())
			}
		}
	}
	part := f.Scenario.Capacity.PreemptConfig().PerRound / 100
	budget := resource.Vector{Memory: int64(float64(total.Memory) * part), Vcores: int64(float64(total.Vcores) * part)}
	calculator := f.Scenario.Capacity.Config().Calculator
	return calculator.Fits(running, budget) && !calculator.Fits(running.Add(reserved), budget)
}

// takesMoreFromTheSameQueueToBalance reports whether the rule holds without balancing, and balancing adds a victim in a queue that already has one.
func takesMoreFromTheSameQueueToBalance(f failure) bool {
	p := f.Scenario.Capacity.Preemption
	if p == nil || !p.Balance {
		return false
	}
	without := f.replayed(func(s *scenario.Scenario) { s.Capacity.Preemption.Balance = false })
	if without == nil || !holds(f.violation.Rule, without) {
		return false
	}
	first, both := victimsByQueue(without, f.violation.Step), victimsByQueue(f.Run, f.violation.Step)
	for queue, count := range first {
		if both[queue] > count {
			return true
		}
	}
	return false
}

// victimsByQueue counts the containers that a round or a monitor step warned or killed.
func victimsByQueue(run *rule.Run, step int) map[string]int {
	counts, reply := map[string]int{}, run.Reply(step)
	for _, id := range slices.Concat(reply.Warned, reply.Killed) {
		if run.Scenario.Steps[step].Round != nil {
			queue, _ := containerOf(run.Scenario.Steps[step].Round, id)
			counts[queue]++
			continue
		}
		for _, c := range run.Reply(step - 1).Containers {
			if c.ID == id {
				counts[leafOf(run.Scenario, c.App)]++
			}
		}
	}
	return counts
}

// endsWithoutDemandAboveAMaximum takes away only the requests that a nested queue's maximum keeps waiting.
func endsWithoutDemandAboveAMaximum(f failure) bool {
	rest, calculator := f.state(), f.Scenario.Capacity.Config().Calculator
	if rest == nil {
		return false
	}
	return endsWithoutRequests(f, rest, func(app target.App, ask target.Ask) bool {
		return slices.ContainsFunc(queuesOf(f.Scenario, rest, app.ID), func(q target.Queue) bool {
			isNested := q.Name != "root" && queuetree.ParentOf(q.Name) != "root"
			return isNested && !calculator.Fits(q.Used.Add(ask.Vector().Times(ask.Count)), q.Max)
		})
	})
}

// onSnapshot makes evidence that needs ideals work on a monitor step too, which reports none.
// The state before that step is played as a round, which must break the same rule.
func onSnapshot(isShown func(failure) bool) func(failure) bool {
	return func(f failure) bool {
		if f.step().Round != nil {
			return isShown(f)
		}
		if f.step().Monitor == nil || f.violation.Step == 0 {
			return false
		}
		round := f.replayed(func(s *scenario.Scenario) {
			s.Steps = []scenario.Step{{Round: snapshot(f.reconfigured(), f.Reply(f.violation.Step-1).Cluster)}}
		})
		return round != nil && !holds(f.violation.Rule, round) && isShown(failure{round, rule.Violation{Rule: f.violation.Rule}})
	}
}
