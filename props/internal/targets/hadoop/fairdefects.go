package hadoop

import (
	"slices"

	"github.com/snag/snag/core/fair"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

var fairDefects = []defect{
	{"drf-not-a-number", []string{"order-is-total"}, endsWithoutZeroDivisors},
	{"drf-not-a-number", []string{"served-in-order"}, inState(endsWithoutZeroWeights)},
	{"stale-vcore-share", []string{"guarantee-within-max", "children-within-parent", "shares-follow-weights"}, endsWithoutStaleShares},
	{"preempts-for-barred-am", []string{"preemption-stops"}, inState(endsWithoutTheWaitingAM)},
	{"preempts-for-later-priority", []string{"preemption-stops"}, inState(endsWithoutLaterPriorities)},
	{"min-share-churn", []string{"preemption-stops"}, inState(endsWithoutTheUnmetMinimum)},
	{"reservation-blocks-preemption", []string{"starved-are-served", "preempts-on-time"}, inState(reservationHidesNeededRoom)},
	{"min-share-credit", []string{"starved-are-served", "preempts-on-time"}, inState(endsWithMoreDemand)},
	{"min-share-credit", []string{"preempts-only-what-is-owed"}, inState(creditsMoreThanIsOwed)},
}

func inState(isShown func(failure, *target.Cluster) bool) func(failure) bool {
	return func(f failure) bool { return f.state() != nil && isShown(f, f.state()) }
}

// changeQueues changes the named queues in the setup, and in each reconfigure step.
func changeQueues(names []string, change func(*scenario.FairQueue)) func(*scenario.Scenario) {
	return func(s *scenario.Scenario) {
		lists := [][]scenario.FairQueue{s.Fair.Queues}
		for _, step := range s.Steps {
			if step.Reconfigure != nil {
				lists = append(lists, step.Reconfigure.Fair)
			}
		}
		for _, queues := range lists {
			for i := range queues {
				if slices.Contains(names, queues[i].Name) {
					change(&queues[i])
				}
			}
		}
	}
}

// fairQueues returns the settings in force, by path.
func (f failure) fairQueues() map[string]fair.Queue {
	queues := map[string]fair.Queue{}
	for _, q := range f.reconfigured().Fair.Config().Queues {
		queues[q.Name] = q
	}
	return queues
}

// endsWithoutZeroDivisors makes each zero weight and total of an order step the smallest amount there is.
func endsWithoutZeroDivisors(f failure) bool {
	return f.step().Order != nil && f.step().Order.Policy == "drf" && f.endsAfter(func(s *scenario.Scenario) {
		order := s.Steps[f.violation.Step].Order
		order.Total = scenario.Resource{Memory: max(1, order.Total.Memory), Vcores: max(1, order.Total.Vcores)}
		for i := range order.Entries {
			order.Entries[i].Weight = max(1, order.Entries[i].Weight)
		}
	})
}

// endsWithoutZeroWeights gives the smallest weight there is to the queues whose drf rank was 0 divided by 0.
func endsWithoutZeroWeights(f failure, _ *target.Cluster) bool {
	var idle []string
	settings := f.fairQueues()
	for _, q := range f.Reply(max(0, f.violation.Step-1)).Queues {
		if settings[q.Name].Weight == 0 && settings[queuetree.ParentOf(q.Name)].Policy == fair.DRF && q.Used.IsZero() {
			idle = append(idle, q.Name)
		}
	}
	return idle != nil && f.endsAfter(changeQueues(idle, func(q *scenario.FairQueue) { q.Weight = max(1, q.Weight) }))
}

// endsWithoutStaleShares reports whether the rule holds once the shares of vcores that no policy computes any more are struck from the replies.
func endsWithoutStaleShares(f failure) bool {
	replay := f.replayed(func(s *scenario.Scenario) { s.Steps = s.Steps[:f.violation.Step+1] })
	if replay == nil {
		return false
	}
	isReconfigured, struck := false, false
	for i, step := range replay.Scenario.Steps {
		isReconfigured = isReconfigured || step.Reconfigure != nil
		if !isReconfigured {
			continue
		}
		atStep := f
		atStep.violation.Step = i
		settings, state := atStep.fairQueues(), replay.Reply(i).Cluster
		strike := func(share *resource.Vector, parent string) {
			if settings[parent].Policy == fair.Fair && share.Vcores > 0 {
				share.Vcores, struck = 0, true
			}
		}
		for j := 1; j < len(state.Queues); j++ {
			strike(&state.Queues[j].Share, queuetree.ParentOf(state.Queues[j].Name))
		}
		for j := range state.Apps {
			strike(&state.Apps[j].Share, leafOf(f.Scenario, state.Apps[j].ID))
		}
	}
	return struck && holds(f.violation.Rule, replay)
}

// endsWithoutTheWaitingAM reports whether an AM is left waiting, and preemption stops once its own leaf lets it start.
func endsWithoutTheWaitingAM(f failure, state *target.Cluster) bool {
	var leaves []string
	for _, app := range state.Apps {
		if len(app.Asks) > 0 && app.Asks[0].Priority == 0 {
			leaves = append(leaves, leafOf(f.Scenario, app.ID))
		}
	}
	return leaves != nil && f.endsAfter(changeQueues(leaves, func(q *scenario.FairQueue) { q.AMShare = -scenario.One }))
}

// endsWithoutLaterPriorities withdraws the requests that wait behind a larger one of the same app.
func endsWithoutLaterPriorities(f failure, state *target.Cluster) bool {
	return endsWithoutRequests(f, state, func(app target.App, ask target.Ask) bool { return !app.Asks[0].Vector().Fits(ask.Vector()) })
}

// belowMinimum returns the leaves that may preempt for their minimum, and lack some of it.
func belowMinimum(f failure, state *target.Cluster) (leaves []string) {
	settings := f.fairQueues()
	for _, q := range state.Queues {
		if settings[q.Name].MinTimeout >= 0 && !settings[q.Name].Min.Fits(q.Used) {
			leaves = append(leaves, q.Name)
		}
	}
	return leaves
}

func endsWithoutMinimumOf(f failure, leaves []string) bool {
	return leaves != nil && f.endsAfter(changeQueues(leaves, func(q *scenario.FairQueue) { q.MinTimeout = -1 }))
}

// endsWithoutTheUnmetMinimum reports whether a leaf stays below its minimum after all the kills, and they stop once it may not preempt for that.
func endsWithoutTheUnmetMinimum(f failure, state *target.Cluster) bool {
	return endsWithoutMinimumOf(f, belowMinimum(f, state))
}

// reservationHidesNeededRoom reports whether a waiting request would fit a reserved node after preemption,
// but not once the reservation is taken off the free room; and whether the rule holds if no node may be reserved.
func reservationHidesNeededRoom(f failure, state *target.Cluster) bool {
	hides := slices.ContainsFunc(state.Reservations, func(reserved target.Container) bool {
		free := freeRoom(f.Scenario, state, reserved.Node)
		unreserved := free.Sub(reserved.Vector()).Max(resource.Vector{})
		return slices.ContainsFunc(state.Apps, func(claimant target.App) bool {
			freed := preemptable(f, state, reserved.Node)
			return slices.ContainsFunc(claimant.Asks, func(ask target.Ask) bool {
				return ask.Vector().Fits(free.Add(freed)) && !ask.Vector().Fits(unreserved.Add(freed))
			})
		})
	})
	return hides && f.endsAfter(func(s *scenario.Scenario) { s.Fair.ReservableNodes = 0 })
}

func freeRoom(s scenario.Scenario, state *target.Cluster, node int64) (free resource.Vector) {
	for _, step := range s.Steps {
		if step.Join != nil && step.Join.Node == node {
			free = resource.Vector(step.Join.Resource)
		}
	}
	for _, n := range state.Nodes {
		if n.ID == node {
			free = free.Sub(n.Used)
		}
	}
	return free
}

// preemptable totals the containers on a node that their apps can lose, youngest first, and keep their shares.
func preemptable(f failure, state *target.Cluster, node int64) (total resource.Vector) {
	settings := f.fairQueues()
	for _, app := range state.Apps {
		leaf, calculator := settings[leafOf(f.Scenario, app.ID)], resource.MemoryOnly
		if leaf.Policy == fair.DRF {
			calculator = resource.Dominant
		}
		for _, c := range slices.Backward(state.Containers) {
			kept := app.Used.Sub(c.Vector())
			keepsShare := kept == app.Share || calculator.Divide(state.Queues[0].Share, kept, app.Share) >= 1
			if c.App == app.ID && c.Node == node && !leaf.Protected && keepsShare {
				app.Used, total = kept, total.Add(c.Vector())
			}
		}
	}
	return total
}

// endsWithMoreDemand reports whether an app below its queue's minimum is served once it asks for far more.
// Hadoop credits it with its demand less what the queue is owed, so that defect alone is cured by asking for more.
func endsWithMoreDemand(f failure, state *target.Cluster) bool {
	const more = 100
	leaves := belowMinimum(f, state)
	return leaves != nil && f.endsAfter(func(s *scenario.Scenario) {
		for _, step := range s.Steps {
			if step.Ask != nil && step.Ask.Count > 0 && slices.Contains(leaves, leafOf(*s, step.Ask.App)) {
				step.Ask.Count += more
			}
		}
	})
}

// creditsMoreThanIsOwed reports whether a leaf wants over twice the memory that it lacks of its minimum, so that
// the difference is more than it is owed; and whether the rule holds once that leaf may not preempt for its minimum.
func creditsMoreThanIsOwed(f failure, state *target.Cluster) bool {
	var leaves []string
	settings, below := f.fairQueues(), belowMinimum(f, state)
	for _, q := range state.Queues {
		if slices.Contains(below, q.Name) && q.Pending.Memory > 2*max(0, settings[q.Name].Min.Memory-q.Used.Memory) {
			leaves = append(leaves, q.Name)
		}
	}
	return endsWithoutMinimumOf(f, leaves)
}
