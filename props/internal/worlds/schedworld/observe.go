package schedworld

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

const (
	fullCluster          = "full cluster with demand waiting"
	mixedShapes          = "containers of mixed shapes"
	nestedQueues         = "app in a nested queue"
	zeroGuarantee        = "app in a queue with no guarantee"
	zeroWeight           = "app in a queue of zero weight"
	minimaOversubscribed = "minima above the cluster"
	reservedNode         = "node reserved"
	appHeldBack          = "app held back by a limit"
	warned               = "container warned"
	killed               = "container killed"
	masterKilled         = "AM killed"
	nodeLost             = "node lost with its containers"
	snapshotPreempts     = "snapshot that preempts"
	ordered              = "entries ordered"
)

var commonSituations = []string{fullCluster, mixedShapes, nestedQueues, reservedNode, appHeldBack, warned, killed, masterKilled, nodeLost, ordered}

func observe(run *rule.Run, reach func(string)) {
	reached := map[string]bool{}
	note := func(situation string, holds bool) {
		if holds && !reached[situation] {
			reached[situation] = true
			reach(situation)
		}
	}
	for i, step := range run.Scenario.Steps {
		note(ordered, step.Order != nil)
		note(snapshotPreempts, step.Round != nil && len(run.Replies[i].Warned) > 0)
	}
	h := history.Of(run)
	if _, err := h.Legible(); err != nil {
		return
	}
	for _, m := range h.Moments {
		now, root := m.After, m.After.Queues[0]
		note(fullCluster, len(now.Containers) > 0 && !root.Pending.IsZero() && !h.Calculator.Fits(h.Sizes.Min, m.Total.Sub(root.Used)))
		note(mixedShapes, slices.ContainsFunc(now.Containers, func(c target.Container) bool {
			return c.Memory*now.Containers[0].Vcores != c.Vcores*now.Containers[0].Memory
		}))
		note(reservedNode, len(now.Reservations) > 0)
		note(appHeldBack, slices.ContainsFunc(now.Apps, func(a target.App) bool { return !a.Active }))
		note(warned, len(now.Warned) > 0)
		note(killed, len(now.Killed) > 0)
		note(masterKilled, len(now.Killed) > 0 && len(now.Apps) < len(m.Before.Apps))
		note(nodeLost, m.Leave != nil && len(now.Containers) < len(m.Before.Containers))
		if m.Submit == nil {
			continue
		}
		leaf := h.Leaf(m.Submit.App)
		note(nestedQueues, h.Parents[leaf] > 0)
		note(zeroGuarantee, h.Capacity != nil && h.Capacity.Queues[leaf].Capacity == 0)
		note(zeroWeight, h.Fair != nil && h.Fair.Queues[leaf].Weight == 0)
		note(minimaOversubscribed, h.Fair != nil && !topMinima(h).Fits(m.Total))
	}
}

func topMinima(h *history.History) (sum resource.Vector) {
	for i, q := range h.Fair.Queues {
		if h.Parents[i] == 0 {
			sum = sum.Add(q.Min)
		}
	}
	return sum
}

// traits names the settings that most often tell one cause from another.
func traits(s scenario.Scenario, v rule.Violation) (found []string) {
	switch {
	case v.Rule == "unused-resource":
	case s.Capacity != nil && s.Capacity.UnusedResource, s.Fair != nil && s.Fair.UnusedResource:
		found = append(found, "unused resource")
	case s.Capacity != nil && s.Capacity.Calculator == "dominant":
		found = append(found, "dominant calculator")
	}
	return found
}
