// Package schedworld assembles the capacity and fair worlds from the reference
// players, generators and rules in the folders below, and adds their shrinking and drawing.
package schedworld

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/internal/worlds/schedworld/play"
	"github.com/snag/snag/props/internal/worlds/schedworld/rules"
	"github.com/snag/snag/props/internal/worlds/schedworld/workload"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// Capacity is the capacity world.
var Capacity = complete(world.World{
	Name:       "capacity",
	Reference:  func(setup scenario.Setup) (target.Player, error) { return play.Capacity(setup) },
	Generate:   workload.Capacity,
	Rules:      rules.For(model.CapacityScheduler),
	Situations: append(slices.Clone(commonSituations), zeroGuarantee, snapshotPreempts),
})

// Fair is the fair world.
var Fair = complete(world.World{
	Name:       "fair",
	Reference:  func(setup scenario.Setup) (target.Player, error) { return play.Fair(setup) },
	Generate:   workload.Fair,
	Rules:      rules.For(model.FairScheduler),
	Situations: append(slices.Clone(commonSituations), zeroWeight, minimaOversubscribed),
})

func complete(w world.World) *world.World {
	w.Want, w.Answers, w.Draw, w.Observe, w.Traits = want, answers, draw, observe, traits
	w.Summary, w.Vacuous, w.Admits, w.Generate = summary, vacuous, admits, withinFeatures(w.Generate)
	w.Shrinking = shrink.Space{
		Passes: []shrink.Pass{configureAtStart, dropApps, dropNodes, dropQueues, hoistQueues, evenQueues, mergeNodes, assignAtOnce, lowerBySteps, renameQueues},
		Weight: weight,
	}
	return &w
}

func summary(step scenario.Step, reply target.Reply) string {
	if step.Order != nil {
		return fmt.Sprint(reply.Order)
	}
	var parts []string
	count := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", what))
		}
	}
	var waiting, rejected int
	for _, a := range reply.Apps {
		for _, ask := range a.Asks {
			waiting += int(ask.Count)
		}
	}
	for _, p := range reply.Proposals {
		if !p.Accepted {
			rejected++
		}
	}
	count(len(reply.Warned), "warned")
	count(len(reply.Killed), "killed")
	count(rejected, "rejected")
	count(len(reply.Containers), "running")
	count(len(reply.Reservations), "reserved")
	count(waiting, "pending")
	return cmp.Or(strings.Join(parts, ", "), "ok")
}

func answers(step scenario.Step, reply target.Reply) error {
	switch {
	case step.Order != nil:
		n := len(step.Order.Entries)
		if len(reply.Order) != n || slices.ContainsFunc(reply.Order, func(row []int) bool { return len(row) != n || slices.Min(row) < -1 || slices.Max(row) > 1 }) {
			return fmt.Errorf(`expected "order" to hold %d rows of %d signs, each -1, 0 or 1`, n, n)
		}
	case reply.Cluster == nil || len(reply.Queues) == 0:
		return errors.New(`the reply has no queues; expected the likes of {"queues":[{"name":"root"},{"name":"root.a"}]}`)
	case step.Schedule != nil && len(reply.Warned)+len(reply.Killed) > 0:
		return errors.New("the reply to a schedule step has victims; in this world, preempt at monitor steps")
	case step.Round != nil:
		if !slices.EqualFunc(reply.Queues, step.Round.Queues, func(a target.Queue, b scenario.RoundQueue) bool { return a.Name == b.Name }) {
			return errors.New("expected the snapshot's queues, in the same order")
		}
		var containers int64
		for _, q := range step.Round.Queues {
			for _, group := range q.Containers {
				containers += group.Count
			}
		}
		if len(reply.Warned) > 0 && (slices.Min(reply.Warned) < 1 || slices.Max(reply.Warned) > containers) {
			return fmt.Errorf("warned %v; the snapshot's containers have the ids 1 to %d", reply.Warned, containers)
		}
	}
	return nil
}
