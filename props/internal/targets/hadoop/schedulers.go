package hadoop

import (
	"slices"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/rules"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// capacityCause names a violation's cause if the scenario has what that defect needs.
func capacityCause(run *rule.Run, v rule.Violation) string {
	setup := run.Scenario.Capacity
	dominant := setup.Calculator == "dominant"
	switch v.Rule {
	case "children-within-parent":
		return pick(hasZeroGuarantee(run.Scenario.Steps[v.Step].Round), "zero-guarantee-pool", "")
	case "no-demand-no-preemption":
		return pick(dominant && takesUnwanted(run.Replies[v.Step].Queues, run.Scenario.Steps[v.Step].Round), "ideal-whole-vector", "offer-rounds-to-zero")
	case "victims-keep-share":
		dropsReservation := v.Kind == "round over budget" && run.Scenario.Steps[v.Step].Monitor != nil && v.Step > 0 &&
			len(run.Replies[v.Step-1].Reservations) > len(run.Replies[v.Step].Reservations)
		takesTwice := v.Kind == "victim left below its guarantee" && setup.Preemption != nil && setup.Preemption.Balance
		return pick(dropsReservation, "reservations-outside-budget", pick(takesTwice, "balance-takes-twice", ""))
	case "terminates", "no-repeated-proposal":
		return pick(dominant, "yarn-8513", "")
	case "preemption-stops":
		capped := slices.ContainsFunc(setup.Queues, func(q scenario.CapacityQueue) bool {
			return strings.Count(q.Name, ".") > 1 && q.Max < 100*scenario.One
		})
		return pick(capped, "claim-above-child-maximum", "")
	}
	return ""
}

func hasZeroGuarantee(round *scenario.Round) bool {
	return round != nil && slices.ContainsFunc(round.Queues, func(q scenario.RoundQueue) bool { return q.Guaranteed.Memory == 0 })
}

// takesUnwanted reports whether, with nothing pending, some queue's ideal is more than it uses.
// Only a round step shows its ideals.
func takesUnwanted(answered []target.Queue, round *scenario.Round) bool {
	if round == nil {
		return true
	}
	for i, queue := range round.Queues {
		if used := usedUnder(queue.Name, round); i > 0 && !used.IsZero() && !answered[i].Ideal.Fits(used) {
			return true
		}
	}
	return false
}

func usedUnder(name string, round *scenario.Round) (used resource.Vector) {
	for _, queue := range round.Queues {
		if !queuetree.Within(queue.Name, name) {
			continue
		}
		for _, group := range queue.Containers {
			used = used.Add(resource.Vector{Memory: group.Memory, Vcores: group.Vcores}.Times(group.Count))
		}
	}
	return used
}

// fairCause is capacityCause for the fair world.
func fairCause(run *rule.Run, v rule.Violation) string {
	claimsMinimum := slices.ContainsFunc(run.Scenario.Fair.Queues, func(q scenario.FairQueue) bool { return q.Min != scenario.Resource{} })
	switch v.Rule {
	case "order-is-total":
		order := run.Scenario.Steps[v.Step].Order
		dividesByZero := order.Total.Memory == 0 || order.Total.Vcores == 0 ||
			slices.ContainsFunc(order.Entries, func(e scenario.OrderEntry) bool { return e.Weight == 0 })
		return pick(order.Policy == "drf" && dividesByZero, "drf-not-a-number", "")
	case "preemption-stops":
		return pick(restsWithoutAMLimits(run), "preempts-for-barred-am", pick(claimsMinimum, "min-share-churn", ""))
	case "starved-are-served":
		if rest := rules.Settle(run).Rest; rest != nil && reservesFreeSpace(run.Scenario, rest) {
			return "reservation-blocks-preemption"
		}
		return pick(claimsMinimum, "min-share-credit", "")
	}
	return ""
}

func restsWithoutAMLimits(run *rule.Run) bool {
	s := run.Scenario.Clone()
	for i := range s.Fair.Queues {
		if q := &s.Fair.Queues[i]; !slices.ContainsFunc(s.Fair.Queues, func(child scenario.FairQueue) bool { return queuetree.ParentOf(child.Name) == q.Name }) {
			q.AMShare = -scenario.One
		}
	}
	unlimited := run.Replay(s)
	return unlimited != nil && rules.Settle(unlimited).Churn == 0
}

// reservesFreeSpace reports a reservation on a node that is not full: on a full one it hides nothing.
func reservesFreeSpace(s scenario.Scenario, state *target.Cluster) bool {
	for _, step := range s.Steps {
		node := step.Join
		if node == nil || !slices.ContainsFunc(state.Reservations, func(r target.Container) bool { return r.Node == node.Node }) {
			continue
		}
		size := resource.Vector{Memory: node.Memory, Vcores: node.Vcores}
		if slices.ContainsFunc(state.Nodes, func(n target.Node) bool { return n.ID == node.Node && !size.Fits(n.Used) }) {
			return true
		}
	}
	return false
}
