package workload

import (
	"slices"

	"github.com/snag/snag/core/capacity"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/scenario"
)

// round draws a snapshot of the configured queues. Usually the cluster is full.
func round(r *gen.Rand, config capacity.Config, realistic bool) *scenario.Round {
	unit := resource.Vector{Memory: 1, Vcores: 1}
	if realistic || r.OneIn(3) {
		unit = config.MinAllocation
	}
	cluster := unit.Times(gen.Pick(r, int64(100), 100, 20, 200))
	mixed, demand, full, extras := r.OneIn(2), !r.OneIn(4), !r.OneIn(4), r.OneIn(3)

	queues, names := roundQueues(config, cluster)
	var leaves []*scenario.RoundQueue
	for i := range queues {
		if !isParent(names, names[i]) {
			queues[i].Protected = config.Queues[i].Protected
			leaves = slices.Insert(leaves, r.Index(len(leaves)+1), &queues[i])
		}
	}
	leaves = leaves[:min(len(leaves), 8)]
	free, app := cluster, int64(0)
	for i, q := range leaves {
		size := unit
		if mixed {
			size = resource.Vector{Memory: unit.Memory * gen.Pick(r, int64(1), 2, 10, 5), Vcores: unit.Vcores * gen.Pick(r, int64(1), 2, 10, 5)}
		}
		room, due := resource.Dominant.Count(free, size), resource.Dominant.Count(resource.Vector(q.Guaranteed), size)
		count := min(room, gen.Pick(r, 0, due, r.Between(0, room), due+r.Between(1, 5), r.Between(0, due)))
		if !demand && i > 0 {
			count = min(room, due+r.Between(1, 15)) // with nothing pending, only queues above their guarantees test anything
		}
		if full && i == len(leaves)-1 {
			count = room
		}
		free = free.Sub(size.Times(count))
		if demand && !r.OneIn(3) {
			q.Pending = scenario.Resource(size.Times(r.Between(1, resource.Dominant.Count(cluster, size))))
		}
		for count > 0 {
			app++
			held := gen.Pick(r, count, count, r.Between(1, count))
			q.Containers = append(q.Containers, appContainers(r, app, held, size, extras, q.Pending != scenario.Resource{})...)
			count -= held
		}
	}
	return &scenario.Round{Queues: queues}
}

// roundQueues turns percentages into amounts of a cluster.
func roundQueues(config capacity.Config, cluster resource.Vector) (queues []scenario.RoundQueue, names []string) {
	for _, q := range config.Queues {
		names = append(names, q.Name)
	}
	parents, _ := queuetree.Parents(names) // the setup was checked
	left := make([]resource.Vector, len(names))
	for i, q := range config.Queues {
		guaranteed, most := cluster, cluster
		p := parents[i]
		if p >= 0 {
			// Siblings may total a shade over 100%.
			guaranteed = scale.Down(resource.Vector(queues[p].Guaranteed), q.Capacity).Min(left[p])
			most = scale.Down(resource.Vector(queues[p].Max), q.Max).Max(guaranteed).Max(resource.Vector{Memory: 1, Vcores: 1})
			left[p] = left[p].Sub(guaranteed)
		}
		left[i] = guaranteed
		queues = append(queues, scenario.RoundQueue{
			Name: q.Name, Guaranteed: scenario.Resource(guaranteed), Max: scenario.Resource(most), AMLimit: scenario.Decimal(q.AMLimit * float64(one)),
		})
	}
	return queues, names
}

func appContainers(r *gen.Rand, app, count int64, size resource.Vector, extras, wantsMore bool) (groups []scenario.Containers) {
	group := scenario.Containers{App: app, Count: 1, Priority: 1, Resource: scenario.Resource(size)}
	if extras && r.OneIn(2) {
		master := group
		master.AM, master.Priority = true, 0
		groups, count = append(groups, master), count-1
	}
	if extras && wantsMore && count > 0 && r.OneIn(2) {
		reserved := group
		reserved.Reserved = true
		groups, count = append(groups, reserved), count-1
	}
	group.Count = count
	if count > 0 {
		groups = append(groups, group)
	}
	return groups
}

// order draws a few entries from few values, so that ties are common.
func order(r *gen.Rand, policy string) *scenario.Order {
	amount := func() scenario.Resource {
		return scenario.Resource{Memory: 1024 * r.Between(0, 4), Vcores: r.Between(0, 4)}
	}
	o := &scenario.Order{Policy: policy, Total: scenario.Resource{Memory: 1024 * gen.Pick(r, int64(16), 8, 20), Vcores: gen.Pick(r, int64(16), 8, 20)}}
	for range r.Between(3, 6) {
		e := scenario.OrderEntry{Used: amount(), Weight: gen.Pick(r, one, one, 2*one, 0)}
		e.Demand = scenario.Resource(resource.Vector(e.Used).Add(resource.Vector(amount())))
		if r.OneIn(2) {
			e.Min = amount()
		}
		o.Entries = append(o.Entries, e)
	}
	return o
}
