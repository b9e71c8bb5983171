package rules

import (
	"slices"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/scenario"
)

// renamed changes every name below root, and with it any hash of the name.
func renamed(queue string) string { return strings.ReplaceAll(queue, ".", ".z") }

// reversed lists queues with each family of siblings in the opposite order.
func reversed[Q any](queues []Q, name func(*Q) *string) []Q {
	slices.Reverse(queues)
	slices.SortStableFunc(queues, func(a, b Q) int { return strings.Count(*name(&a), ".") - strings.Count(*name(&b), ".") })
	for i := range queues {
		*name(&queues[i]) = renamed(*name(&queues[i]))
	}
	return queues
}

func reverseRound(s *scenario.Scenario) bool {
	round := s.Steps[0].Round
	if s.Capacity.Calculator == "dominant" {
		for i := range round.Queues {
			round.Queues[i].Name = renamed(round.Queues[i].Name)
		}
		return true
	}
	round.Queues = reversed(round.Queues, func(q *scenario.RoundQueue) *string { return &q.Name })
	return !slices.ContainsFunc(round.Queues, func(q scenario.RoundQueue) bool { return min(q.Guaranteed.Memory, q.Guaranteed.Vcores) == 0 })
}

func reverseFairQueues(s *scenario.Scenario) bool {
	s.Fair.Queues = reversed(s.Fair.Queues, func(q *scenario.FairQueue) *string { return &q.Name })
	for _, step := range s.Steps {
		if step.Submit != nil {
			step.Submit.Queue = renamed(step.Submit.Queue)
		}
	}
	return true
}

func swapRoundResources(s *scenario.Scenario) bool {
	swapResources(s)
	return s.Capacity.Calculator == "dominant"
}

func swapFairResources(s *scenario.Scenario) bool {
	m := model.Of(s.Setup)
	s.Fair.MinAllocation, s.Fair.MaxAllocation, s.Fair.Increment = new(scenario.Resource(m.Sizes.Min)), new(scenario.Resource(m.Sizes.Max)), new(scenario.Resource(m.Sizes.Step))
	swapResources(s)
	return !slices.ContainsFunc(m.Initial, func(q model.Queue) bool { return q.Policy == model.ByMemory })
}

func swapResources(s *scenario.Scenario) {
	var memory *int64 // each amount's vcores follow its memory
	schema.Walk(s, func(part schema.Part) {
		switch n := part.Number(); {
		case n != nil && part.Unit == schema.Memory:
			memory = n
		case n != nil && part.Unit == schema.Vcores:
			*memory, *n = *n, *memory
		}
	})
}

func liftRoundMaxima(s *scenario.Scenario) (changed bool) {
	round := s.Steps[0].Round
	cluster := resource.Vector(round.Queues[0].Guaranteed)
	for i, q := range round.Queues {
		if resource.Vector(q.Max) == cluster {
			round.Queues[i].Max, changed = scenario.Resource(cluster.Times(4)), true
		}
	}
	return changed && treeOf(round).used[0].Fits(cluster)
}

func addFairMaxima(s *scenario.Scenario) (changed bool) {
	// Minima may be oversubscribed, and a share with them, so the maximum covers those too.
	var cluster resource.Vector
	for _, step := range s.Steps {
		if step.Join != nil {
			cluster = cluster.Add(resource.Vector(step.Join.Resource))
		}
	}
	for _, q := range s.Fair.Queues {
		cluster = cluster.Max(resource.Vector(q.Min))
	}
	for i, q := range s.Fair.Queues {
		if q.Max == nil && queuetree.ParentOf(q.Name) != "" {
			s.Fair.Queues[i].Max, changed = new(scenario.Resource(cluster)), true
		}
	}
	return changed
}
