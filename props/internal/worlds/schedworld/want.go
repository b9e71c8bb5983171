package schedworld

import (
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// want gives counts and amounts alone: which container goes where depends on ties.
func want(run *rule.Run, index int) scenario.Want {
	step, state := run.Scenario.Steps[index], run.Replies[index].Cluster
	stated := step.Want
	switch {
	case state == nil || step.Order != nil:
		return scenario.Want{}
	case step.Round != nil:
		return scenario.Want{Warned: new(int64(len(state.Warned)))}
	}
	h := history.Of(run)
	if _, err := h.Validate(); err != nil {
		return scenario.Want{}
	}
	all := countsOf(h, h.Visit(&h.Moments[index]), stated)
	got := scenario.Want{Queue: stated.Queue, App: stated.App}
	for _, field := range []struct {
		got           **int64
		value, stated *int64
		usual         bool
	}{
		{&got.Running, all.Running, stated.Running, step.Heartbeat != nil || step.Schedule != nil},
		{&got.Reserved, all.Reserved, stated.Reserved, step.Heartbeat != nil || step.Schedule != nil},
		{&got.Warned, all.Warned, stated.Warned, step.Monitor != nil},
		{&got.Killed, all.Killed, stated.Killed, step.Monitor != nil},
		{&got.Pending, all.Pending, stated.Pending, false},
		{&got.Memory, all.Memory, stated.Memory, false},
		{&got.Vcores, all.Vcores, stated.Vcores, false},
	} {
		if field.usual || field.stated != nil {
			*field.got = field.value
		}
	}
	return got
}

// countsOf counts the containers of the app or queue that a want speaks of, or else of the cluster.
func countsOf(h *history.History, m *history.Moment, scope scenario.Want) scenario.Want {
	queueInScope := make([]bool, len(h.Names))
	for q, name := range h.Names {
		queueInScope[q] = scope.Queue == "" || queuetree.Within(name, scope.Queue)
	}
	inScope := func(app int64) bool { return (scope.App == 0 || scope.App == app) && queueInScope[h.Leaf(app)] }
	var running, reserved, pending, warned, killed int64
	var used resource.Vector
	if scope.App == 0 && scope.Queue == "" && scope.Memory == nil && scope.Vcores == nil {
		// Pinning gives every heartbeat such a want, so it must not cost a look at each container.
		running, reserved = int64(len(m.After.Containers)), int64(len(m.After.Reservations))
	} else {
		running, used = countWhere(m.After.Containers, inScope)
		reserved, _ = countWhere(m.After.Reservations, inScope)
	}
	for _, a := range m.After.Apps {
		for _, ask := range a.Asks {
			if inScope(a.ID) {
				pending += ask.Count
			}
		}
	}
	for _, c := range history.FindContainers(m.Before, m.After.Warned) {
		if inScope(c.App) {
			warned++
		}
	}
	for _, c := range history.FindContainers(m.Before, m.After.Killed) {
		if inScope(c.App) {
			killed++
		}
	}
	return scenario.Want{Running: &running, Reserved: &reserved, Pending: &pending, Warned: &warned, Killed: &killed, Memory: &used.Memory, Vcores: &used.Vcores}
}

func countWhere(containers []target.Container, inScope func(app int64) bool) (n int64, sum resource.Vector) {
	for i := range containers {
		if inScope(containers[i].App) {
			n, sum = n+1, sum.Add(containers[i].Vector())
		}
	}
	return n, sum
}
