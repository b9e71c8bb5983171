package hadoop

import (
	"slices"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/props/rule"
	"github.com/snag/snag/internal/sched/rules"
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

// takesUnwanted reports whether, with nothing pending, some leaf's ideal is more than it uses.
// Only a round step shows its ideals.
func takesUnwanted(answered []target.Queue, round *scenario.Round) bool {
	if round == nil {
		return true
	}
	for i, queue := range round.Queues {
		var used resource.Vector
		for _, group := range queue.Containers {
			used = used.Add(resource.Vector{Memory: group.Memory * group.Count, Vcores: group.Vcores * group.Count})
		}
		if len(queue.Containers) > 0 && !answered[i].Ideal.Fits(used) {
			return true
		}
	}
	return false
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
		return pick(claimsMinimum, "min-share-churn", "")
	case "starved-are-served":
		if rest := rules.Settle(run).Rest; rest != nil && len(rest.Reservations) > 0 {
			return "reservation-blocks-preemption"
		}
		return pick(claimsMinimum, "min-share-credit", "")
	}
	return ""
}
