package play

import (
	"maps"
	"slices"

	"github.com/snag/snag/core/preempt"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

func round(policy *preempt.Policy, r *scenario.Round) *target.Cluster {
	queues := make([]preempt.Queue, len(r.Queues))
	index := make(map[string]int, len(queues))
	var id int64
	for i, q := range r.Queues {
		index[q.Name], queues[i] = i, snapshot(q, &id)
	}
	// Children follow their parents, so going backwards each is complete in time.
	for i := len(queues) - 1; i > 0; i-- {
		parent := &queues[index[queuetree.ParentOf(queues[i].Name)]]
		parent.Children, parent.Used = slices.Insert(parent.Children, 0, queues[i]), parent.Used.Add(queues[i].Used)
	}
	result := policy.Round(0, queues[0].Guaranteed, &queues[0])
	state := &target.Cluster{Queues: make([]target.Queue, len(queues)), Warned: result.Warned, Runaway: result.Runaway}
	for _, q := range result.Queues {
		state.Queues[index[q.Name]] = target.Queue{Name: q.Name, Ideal: q.Ideal}
	}
	return state
}

func snapshot(q scenario.RoundQueue, lastID *int64) preempt.Queue {
	snap := preempt.Queue{
		Name: q.Name, Guaranteed: resource.Vector(q.Guaranteed), Max: resource.Vector(q.Max), Pending: resource.Vector(q.Pending),
		Protected: q.Protected, AMLimit: float64(q.AMLimit) / float64(scenario.One),
	}
	apps := map[int64][]preempt.Container{}
	for _, group := range q.Containers {
		size := resource.Vector(group.Resource)
		snap.Used = snap.Used.Add(size.Times(group.Count))
		if group.Reserved {
			snap.Reserved = snap.Reserved.Add(size.Times(group.Count))
		}
		for range group.Count {
			*lastID++
			apps[group.App] = append(apps[group.App], preempt.Container{ID: *lastID, Priority: group.Priority, Size: size, Master: group.AM, Reserved: group.Reserved})
		}
	}
	for _, app := range slices.Sorted(maps.Keys(apps)) {
		snap.Apps = append(snap.Apps, apps[app])
	}
	return snap
}
