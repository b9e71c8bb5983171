package hadoop

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// snapshot returns a live cluster as the input of a round step.
func snapshot(s scenario.Scenario, state *target.Cluster) *scenario.Round {
	round, settings := &scenario.Round{}, s.Capacity.Config().Queues
	unassigned := map[string]resource.Vector{"": state.Queues[0].Guaranteed}
	for i, q := range state.Queues {
		// Rounding may take children past their parent, which a round does not allow.
		parent := queuetree.ParentOf(q.Name)
		guaranteed := q.Guaranteed.Min(unassigned[parent])
		unassigned[parent], unassigned[q.Name] = unassigned[parent].Sub(guaranteed), guaranteed
		own := scenario.RoundQueue{Name: q.Name, Guaranteed: scenario.Resource(guaranteed), Max: scenario.Resource(q.Max), AMLimit: 10 * scenario.One}
		if !slices.ContainsFunc(state.Queues, func(child target.Queue) bool { return queuetree.ParentOf(child.Name) == q.Name }) {
			own.Pending, own.Protected = scenario.Resource(q.Pending), settings[i].Protected
			own.AMLimit = scenario.Decimal(settings[i].AMLimit * float64(scenario.One))
		}
		for j, c := range slices.Concat(state.Containers, state.Reservations) {
			if leafOf(s, c.App) == q.Name {
				own.Containers = append(own.Containers, scenario.Containers{
					App: c.App, Count: 1, Priority: c.Priority, Resource: scenario.Resource(c.Size), AM: c.AM, Reserved: j >= len(state.Containers),
				})
			}
		}
		round.Queues = append(round.Queues, own)
	}
	return round
}

func usedUnder(round *scenario.Round, name string) (used resource.Vector) {
	for _, q := range round.Queues {
		for _, group := range q.Containers {
			if queuetree.Within(q.Name, name) {
				used = used.Add(resource.Vector(group.Resource).Times(group.Count))
			}
		}
	}
	return used
}

func pendingUnder(round *scenario.Round, name string) (pending resource.Vector) {
	for _, q := range round.Queues {
		if queuetree.Within(q.Name, name) {
			pending = pending.Add(resource.Vector(q.Pending))
		}
	}
	return pending
}

func hasProtected(round *scenario.Round, name string) bool {
	return slices.ContainsFunc(round.Queues, func(q scenario.RoundQueue) bool { return q.Protected && queuetree.Within(q.Name, name) })
}

// containerOf finds a container by its number, which counts from 1 through the whole round.
func containerOf(round *scenario.Round, id int64) (queue string, group scenario.Containers) {
	for _, q := range round.Queues {
		for _, group := range q.Containers {
			id -= group.Count
			if id <= 0 {
				return q.Name, group
			}
		}
	}
	return "", group
}
