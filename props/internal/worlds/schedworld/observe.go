package schedworld

import (
	"fmt"
	"math"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

const (
	containerRan         = "container ran"
	askWithdrawn         = "ask withdrawn while it held a reservation"
	largeWaits           = "small container started while a larger request waited"
	hugeCluster          = "cluster past 2^31 MB"
	reconfigured         = "configuration changed with containers running"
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

var commonSituations = []string{
	containerRan, fullCluster, mixedShapes, nestedQueues, reservedNode, appHeldBack, warned, killed, masterKilled, nodeLost,
	askWithdrawn, largeWaits, hugeCluster, reconfigured, ordered,
}

func observe(run *rule.Run, reach func(string)) {
	note := func(situation string, holds bool) {
		if holds {
			reach(situation)
		}
	}
	for i, step := range run.Scenario.Steps {
		note(ordered, step.Order != nil)
		note(snapshotPreempts, step.Round != nil && len(run.Replies[i].Warned) > 0)
	}
	h := history.Of(run)
	if _, err := h.Validate(); err != nil {
		return
	}
	for m := range h.All() {
		now, root := m.After, m.After.Queues[0]
		note(fullCluster, len(now.Containers) > 0 && !root.Pending.IsZero() && !h.Calculator.Fits(h.Sizes.Min, m.Total.Sub(root.Used)))
		note(containerRan, len(m.Started) > 0)
		note(askWithdrawn, m.Ask != nil && m.Ask.Count == 0 && slices.ContainsFunc(m.Before.Reservations, func(c target.Container) bool {
			return c.App == m.Ask.App && c.Priority == m.Ask.Priority
		}))
		note(largeWaits, len(m.Started) > 0 && slices.ContainsFunc(now.Apps, func(a target.App) bool {
			return len(a.Asks) > 0 && a.Asks[0].Memory > m.Started[0].Memory
		}))
		note(hugeCluster, m.Total.Memory > math.MaxInt32)
		note(reconfigured, m.Reconfigure != nil && len(now.Containers) > 0)
		note(mixedShapes, len(m.Started) > 0 && slices.ContainsFunc(now.Containers, func(c target.Container) bool {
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
		note(zeroGuarantee, h.Has(model.Guarantees) && m.Settings[leaf].GuaranteedPercent == 0)
		note(zeroWeight, h.Has(model.FairShares) && m.Settings[leaf].Weight == 0)
		note(minimaOversubscribed, h.Has(model.FairShares) && !topMinima(h, m).Fits(m.Total))
	}
}

func topMinima(h *history.History, m *history.Moment) (sum resource.Vector) {
	for i, q := range m.Settings {
		if h.Parents[i] == 0 {
			sum = sum.Add(q.Min)
		}
	}
	return sum
}

// vacuous refuses a search of a cluster in which nothing ran. A target that takes only round or order steps has no cluster.
func vacuous(c target.Capabilities, reached map[string]int) error {
	if reached[containerRan] > 0 || !world.Takes(c, "join") && (world.Takes(c, "round") || world.Takes(c, "order")) {
		return nil
	}
	return fmt.Errorf("no container ever ran on %s, so most rules had nothing to judge; check that it takes join, submit, ask, and heartbeat or schedule, "+
		"that the configuration lets an app start, and that there are enough cases", c.Name)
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
