// Package workload generates scenarios of the capacity and fair worlds. Each
// case first draws which features it has, so that rare ones are often the only ones.
package workload

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
)

const one = scenario.One

// Capacity draws a scenario of the capacity world.
func Capacity(r *gen.Rand, options world.Options) scenario.Scenario {
	var setup scenario.Setup
	if options.Setup != nil {
		setup = *options.Setup
	} else {
		setup.Capacity = capacitySetup(r)
	}
	config := setup.Capacity.Config()
	s := scenario.Scenario{Setup: setup}
	switch pickKind(r, options, 5) {
	case "round":
		if options.Setup == nil {
			// A snapshot brings its own queues, and sharing gets interesting from three on.
			config = scenario.Capacity{Allocation: setup.Capacity.Allocation, Queues: capacityQueues(r, tree(r, gen.Pick(r, 2, 3, 3, 4, 5, 6)))}.Config()
			setup.Capacity.Queues = nil
		}
		s.Steps = []scenario.Step{{Round: round(r, config, options.Setup != nil)}}
	case "order":
		s.Steps = []scenario.Step{{Order: order(r, "fair")}}
	default:
		c := &cluster{Rand: r, options: options, least: config.MinAllocation, step: config.MinAllocation, most: config.MaxAllocation}
		c.pause, c.oneAtATime = setup.Capacity.PreemptConfig().Wait, config.MaxOffSwitch == 1 || config.MaxAssignments == 1
		for _, q := range config.Queues {
			c.queues = append(c.queues, q.Name)
		}
		if options.Setup == nil {
			c.otherSettings = func() *scenario.Reconfigure { return &scenario.Reconfigure{Capacity: capacityQueues(r, c.queues)} }
		}
		s.Steps = c.steps()
		return sometimesEnlarged(r, options, s)
	}
	return s
}

// Fair draws a scenario of the fair world.
func Fair(r *gen.Rand, options world.Options) scenario.Scenario {
	var setup scenario.Setup
	if options.Setup != nil {
		setup = *options.Setup
	} else {
		setup.Fair = fairSetup(r)
	}
	config := setup.Fair.Config()
	if pickKind(r, options, 0) == "order" {
		return scenario.Scenario{Setup: setup, Steps: []scenario.Step{{Order: order(r, gen.Pick(r, "fair", "drf", "drf", "fifo"))}}}
	}
	c := &cluster{Rand: r, options: options, least: config.MinAllocation, step: config.Increment, most: config.MaxAllocation}
	c.fair, c.oneAtATime, c.minima = true, !config.AssignMultiple, map[string]resource.Vector{}
	c.perHeartbeat = perHeartbeat(config)
	if config.Preemption != nil {
		c.pause = config.Preemption.Wait
	}
	for _, q := range config.Queues {
		c.queues, c.timeout = append(c.queues, q.Name), max(c.timeout, q.MinTimeout, q.FairTimeout)
		c.minima[q.Name], c.promised = q.Min, c.promised.Add(q.Min)
		if q.Max != nil {
			c.maxima = append(c.maxima, q)
		}
	}
	if options.Setup == nil {
		c.otherSettings = func() *scenario.Reconfigure { return &scenario.Reconfigure{Fair: fairQueues(r, c.queues)} }
	}
	return sometimesEnlarged(r, options, scenario.Scenario{Setup: setup, Steps: c.steps()})
}

// pickKind chooses between a live cluster and the steps that stand alone, among those that the target takes.
func pickKind(r *gen.Rand, options world.Options, rounds int) string {
	kinds, weights := []string{"heartbeat", "round", "order"}, []int{14, rounds, 1}
	for i, kind := range kinds {
		if !world.Takes(options.Capabilities, kind) {
			weights[i] = 0
		}
	}
	if slices.Max(weights) == 0 {
		return kinds[0]
	}
	return kinds[r.Weighted(weights...)]
}

func leafCount(r *gen.Rand) int { return gen.Pick(r, 2, 1, 2, 2, 3, 3, 4, 6) }

// tree draws the paths of queues, three deep at most, with root first.
func tree(r *gen.Rand, leaves int) []string {
	names, parents := []string{"root"}, []string{"root"}
	nested := r.OneIn(3)
	add := func(parent string) string {
		names = append(names, parent+"."+string(rune('a'+len(names)-1)))
		return names[len(names)-1]
	}
	for range leaves {
		parent := gen.Pick(r, parents...)
		if nested && len(parents) < 3 && r.OneIn(2) {
			parent = add(parent)
			parents = append(parents, parent)
		}
		add(parent)
	}
	return names
}

func isParent(names []string, queue string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return queuetree.ParentOf(name) == queue })
}

// percentages draws each queue's part of its parent, so that siblings total 100.
func percentages(r *gen.Rand, names []string) []scenario.Decimal {
	uneven, zeros, tiny := r.OneIn(2), r.OneIn(5), r.OneIn(4)
	weights, sums, last := make([]int64, len(names)), map[string]int64{}, map[string]int{}
	for i, name := range names {
		parent := queuetree.ParentOf(name)
		weights[i] = 25
		switch {
		case zeros && sums[parent] > 0 && r.OneIn(2):
			weights[i] = 0
		case tiny && r.OneIn(3):
			weights[i] = 1
		case uneven:
			weights[i] = gen.Pick(r, int64(25), 75, 50, 10, 100, 33)
		}
		sums[parent] += weights[i]
		if weights[i] > 0 {
			last[parent] = i
		}
	}
	parts, given := make([]scenario.Decimal, len(names)), map[string]scenario.Decimal{}
	for i, name := range names {
		parent := queuetree.ParentOf(name)
		parts[i] = scenario.Decimal(200*weights[i]/sums[parent]) * one / 2
		if last[parent] == i {
			parts[i] = 100*one - given[parent]
		}
		given[parent] += parts[i]
	}
	return parts
}

func allocation(r *gen.Rand) (a scenario.Allocation) {
	a.UnusedResource = r.OneIn(10)
	if r.OneIn(2) {
		a.MaxAllocation = &scenario.Resource{Memory: gen.Pick(r, int64(8192), 8192, 8192, 6500), Vcores: 8}
	}
	if r.OneIn(6) {
		a.MinAllocation = &scenario.Resource{Memory: gen.Pick(r, int64(512), 2048, 2048, 1000), Vcores: 1}
	}
	return a
}

func percent(r *gen.Rand, choices ...scenario.Decimal) scenario.Decimal {
	return gen.Pick(r, choices...) * one
}

func capacitySetup(r *gen.Rand) *scenario.Capacity {
	c := &scenario.Capacity{
		Calculator: gen.Pick(r, "memory", "dominant"), Allocation: allocation(r), ContinueLooking: !r.OneIn(4),
		MaxAssignments: gen.Pick(r, int64(100), -1, -1, 3), MaxOffSwitch: gen.Pick(r, int64(1), -1, -1, -1, 2),
	}
	c.UnusedResource = c.UnusedResource && c.Calculator == "dominant" // YARN allows no other with a third type
	if !r.OneIn(6) {
		c.Preemption = &scenario.CapacityPreemption{
			Enabled: true, Wait: gen.Pick(r, int64(15000), 15000, 1000, 0), PerRound: percent(r, 10, 100, 100, 50, 25),
			DeadZone: percent(r, 10, 0, 10, 50), Termination: percent(r, 20, 100, 100, 50), ObserveOnly: r.OneIn(30), Balance: r.OneIn(10),
		}
	}
	c.Queues = capacityQueues(r, tree(r, leafCount(r)))
	return c
}

func capacityQueues(r *gen.Rand, names []string) (queues []scenario.CapacityQueue) {
	parts := percentages(r, names)
	maxima, userLimits, amLimits, protection := r.OneIn(3), r.OneIn(3), r.OneIn(3), r.OneIn(4)
	for i, name := range names[1:] {
		q := scenario.NewCapacityQueue(name, parts[i+1])
		if maxima && r.OneIn(2) {
			q.Max = max(q.Capacity, percent(r, 0, 50, 75, 60))
		}
		q.Protected = protection && r.OneIn(2)
		if !isParent(names, name) {
			q.UserLimitFactor, q.AMLimit, q.Ordering = 100*one, 100*one, gen.Pick(r, "fifo", "fifo", "fair")
			if userLimits {
				q.UserLimit, q.UserLimitFactor = percent(r, 100, 50, 25), gen.Pick(r, one, 2*one, one/2, 100*one)
			}
			if amLimits {
				q.AMLimit = percent(r, 10, 50, 0)
			}
		}
		queues = append(queues, q)
	}
	return queues
}

func fairSetup(r *gen.Rand) *scenario.Fair {
	f := &scenario.Fair{
		Allocation: allocation(r), AssignMultiple: !r.OneIn(4), DynamicAssign: r.OneIn(4),
		MaxAssign: gen.Pick(r, int64(-1), -1, -1, 2), ReservableNodes: percent(r, 5, 100, 50),
	}
	if r.OneIn(8) {
		f.Increment = &scenario.Resource{Memory: gen.Pick(r, int64(512), 2048), Vcores: 1}
	}
	if !r.OneIn(6) {
		f.Preemption = &scenario.FairPreemption{
			Enabled: true, Utilization: percent(r, 80, 0, 50), Wait: gen.Pick(r, int64(15000), 15000, 1000, 0), Recheck: gen.Pick(r, int64(10000), 0, 100_000),
		}
	}
	f.Queues = fairQueues(r, tree(r, leafCount(r)))
	return f
}

func fairQueues(r *gen.Rand, names []string) (queues []scenario.FairQueue) {
	features := fairFeatures{
		weights: r.OneIn(2), zeroWeights: r.OneIn(5), minima: r.OneIn(3), maxima: r.OneIn(4), appLimits: r.OneIn(6),
		amShares: r.OneIn(3), protection: r.OneIn(5), mixedPolicies: r.OneIn(3), fairTimeouts: !r.OneIn(4),
	}
	if features.minima && r.OneIn(2) {
		features.fairTimeouts = false // or claims for fair shares would hide those for minima
	}
	policies := map[string]string{"": gen.Pick(r, "fair", "drf")}
	for _, name := range names {
		q := features.queue(r, name, policies[queuetree.ParentOf(name)], !isParent(names, name))
		policies[name] = q.Policy
		if q != scenario.NewFairQueue("root") {
			queues = append(queues, q)
		}
	}
	return queues
}

type fairFeatures struct {
	weights, zeroWeights, minima, maxima, appLimits, amShares, protection, mixedPolicies, fairTimeouts bool
}

func (f fairFeatures) queue(r *gen.Rand, name, parentPolicy string, leaf bool) scenario.FairQueue {
	q := scenario.NewFairQueue(name)
	q.Policy = parentPolicy
	if name == "root" {
		return q
	}
	switch {
	case f.zeroWeights && r.OneIn(2):
		q.Weight = 0
	case f.weights:
		q.Weight = gen.Pick(r, one, 2*one, 3*one, one/2, 10*one, one/1000, 1_000_000*one)
	}
	if f.minima && !r.OneIn(3) {
		n := gen.Pick(r, r.Between(1, 5), r.Between(1, 5), r.Between(1, 12))
		q.Min = scenario.Resource{Memory: 1024*n + gen.Pick(r, int64(0), 500), Vcores: gen.Pick(r, n, 0, 1, 2*n)}
	}
	if f.maxima && r.OneIn(2) {
		q.Max = &scenario.Resource{Memory: q.Min.Memory + 1024*r.Between(1, 10), Vcores: q.Min.Vcores + gen.Pick(r, int64(16), 4, 2)}
	}
	if f.appLimits && r.OneIn(2) {
		q.MaxApps = r.Between(0, 2)
	}
	q.Protected = f.protection && r.OneIn(3)
	if f.mixedPolicies && r.OneIn(2) {
		q.Policy = "fair"
	}
	if !leaf {
		return q
	}
	if f.mixedPolicies && r.OneIn(3) {
		q.Policy = "fifo"
	}
	q.AMShare = -one
	if f.amShares {
		q.AMShare = percent(r, 50, 100, 10)
	}
	if f.fairTimeouts {
		q.FairTimeout, q.Threshold = gen.Pick(r, int64(0), 0, 5000), percent(r, 100, 50, 100, 80)
	}
	if f.minima {
		q.MinTimeout = gen.Pick(r, int64(0), 0, 0, 5000, 5000, -1)
	}
	return q
}
