// Package schedfault plants known bugs in the reference schedulers. Each swaps
// one collaborator of the core, or misreads one setting.
package schedfault

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/internal/sched/seam"
	"github.com/snag/snag/internal/sched/share"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/schedworld/play"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// All returns the faults of the capacity world, then those of the fair one.
func All() []world.Fault { return slices.Concat(capacityFaults, fairFaults) }

type start = func(scenario.Setup) (target.Player, error)

func inCapacity(swap func(*seam.Capacity)) start {
	return func(setup scenario.Setup) (target.Player, error) { return play.Capacity(setup, swap) }
}

func inPreemption(swap func(*seam.Preempt)) start {
	return inCapacity(func(with *seam.Capacity) { with.Preempt = append(with.Preempt, swap) })
}

func inFair(swap func(*seam.Fair)) start {
	return func(setup scenario.Setup) (target.Player, error) { return play.Fair(setup, swap) }
}

// editingSteps passes each step on to a player after a change.
type editingSteps struct {
	target.Player
	edit func(scenario.Step) scenario.Step
}

func (p editingSteps) Do(step scenario.Step) (target.Reply, error) { return p.Player.Do(p.edit(step)) }

// misreading starts the reference on an edited copy of the setup, and edits each change of configuration in the same way.
// A scenario that the edit makes invalid is declined.
func misreading(edit func(*scenario.Setup)) start {
	edited := func(setup scenario.Setup) scenario.Setup {
		setup = scenario.Scenario{Setup: setup}.Clone().Setup
		edit(&setup)
		return setup
	}
	return func(setup scenario.Setup) (target.Player, error) {
		startReference := func(s scenario.Setup) (target.Player, error) { return play.Capacity(s) }
		if setup.Fair != nil {
			startReference = func(s scenario.Setup) (target.Player, error) { return play.Fair(s) }
		}
		player, err := startReference(edited(setup))
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
		}
		return editingSteps{player, func(step scenario.Step) scenario.Step {
			if step.Reconfigure == nil {
				return step
			}
			changed := edited(step.Reconfigure.Apply(setup))
			if changed.Fair != nil {
				return scenario.Step{Reconfigure: &scenario.Reconfigure{Fair: changed.Fair.Queues}}
			}
			return scenario.Step{Reconfigure: &scenario.Reconfigure{Capacity: changed.Capacity.Queues}}
		}}, nil
	}
}

var capacityFaults = []world.Fault{{
	Name: "yarn-8513", World: "capacity",
	Doc: "A heartbeat repeats a rejected proposal for ever. The proposal only asks that the headroom rank as high as the request, " +
		"the commit asks that it fit, and the loop ignores what the commit says.",
	Start: inCapacity(func(with *seam.Capacity) {
		with.Covers = func(total, headroom, size resource.Vector) bool { return with.Rank(total, headroom, size) >= 0 }
		with.Again = func(bool) bool { return true }
	}),
}, {
	Name: "yarn-10033", World: "capacity",
	Doc: "Queue maxima lose their vcores on the way to the preemption policy. No offer can then add vcores, and too many containers go.",
	Start: inPreemption(func(with *seam.Preempt) {
		with.Max = func(v resource.Vector) resource.Vector { return resource.Vector{Memory: v.Memory} }
	}),
}, {
	Name: "zero-guarantee-pool", World: "capacity",
	Doc: "Queues without a guarantee share a pool that was already handed out. As in Hadoop, only the first offer that was accepted is deducted from it.",
	Start: inPreemption(func(with *seam.Preempt) {
		leftover := with.Leftover
		with.Leftover = func(pool resource.Vector, accepted []resource.Vector) resource.Vector {
			return leftover(pool, accepted[:min(1, len(accepted))])
		}
	}),
}, {
	Name: "offer-rounds-to-zero", World: "capacity",
	Doc:   "A small queue is preempted though nothing is pending. As in Hadoop 3.3.6, its offer rounds to zero, which is taken to mean that it wants no more.",
	Start: inPreemption(func(with *seam.Preempt) { with.KeepUsage = func(resource.Vector) bool { return false } }),
}, {
	Name: "zero-total-resource", World: "capacity",
	Doc: "A resource type that no node has turns the dominant calculator into a partial order. As in Hadoop, vectors that are larger in one resource and smaller in the other then tie.",
	Start: func(setup scenario.Setup) (target.Player, error) {
		return play.Capacity(setup, func(with *seam.Capacity) {
			if setup.Capacity.UnusedResource && setup.Capacity.Calculator == "dominant" {
				with.Rank = func(_, a, b resource.Vector) int {
					return cmp.Compare(cmp.Compare(a.Memory, b.Memory)+cmp.Compare(a.Vcores, b.Vcores), 0)
				}
				with.Preempt = append(with.Preempt, func(p *seam.Preempt) { p.Rank = with.Rank })
			}
		})
	},
}, {
	Name: "am-not-spared", World: "capacity",
	Doc:   "Preemption takes a young app's AM before an older app's ordinary containers.",
	Start: inPreemption(func(with *seam.Preempt) { with.Defer = func(bool) bool { return false } }),
}, {
	Name: "kill-a-tick-early", World: "capacity",
	Doc: "A warned container is killed one millisecond before its wait is over.",
	Start: misreading(func(s *scenario.Setup) {
		if s.Capacity.Preemption != nil {
			s.Capacity.Preemption.Wait = max(0, s.Capacity.Preemption.Wait-1)
		}
	}),
}, {
	Name: "dead-zone-ignored", World: "capacity",
	Doc:   "A queue is preempted as soon as it is above its guarantee, however slightly.",
	Start: misreading(always("dead_zone", scenario.Decimal(0))),
}, {
	Name: "user-limit-factor-ignored", World: "capacity",
	Doc:   "One user may take all that a queue can get.",
	Start: misreading(always("user_limit_factor", -scenario.One)),
}, {
	Name: "am-limit-ignored", World: "capacity",
	Doc:   "A leaf admits apps until their AMs could fill it.",
	Start: misreading(always("am_limit", 100*scenario.One)),
}, {
	Name: "app-priority-inverted", World: "capacity",
	Doc: "Of two apps in one leaf, the one with the lower priority is served first.",
	Start: func(setup scenario.Setup) (target.Player, error) {
		player, err := play.Capacity(setup)
		return editingSteps{player, func(step scenario.Step) scenario.Step {
			if step.Submit != nil {
				step.Submit = new(*step.Submit)
				step.Submit.Priority = -step.Submit.Priority
			}
			return step
		}}, err
	},
}}

var fairFaults = []world.Fault{{
	Name: "yarn-6210", World: "fair",
	Doc: "A starved app is never served, because its victim has reserved the node. Any app may reserve a full node, and the search for victims skips reserved nodes.",
	Start: inFair(func(with *seam.Fair) {
		with.MayReserve = func(bool) bool { return true }
		with.MaySearch = func(reservedByAnother bool) bool { return !reservedByAnother }
	}),
}, {
	Name: "drf-neediness", World: "fair",
	Doc: "The drf order is not antisymmetric. As in older releases of Hadoop, the first operand's usage decides whether each of the two is below its minimum.",
	Start: inFair(func(with *seam.Fair) {
		with.Order = func(p share.Policy, total resource.Vector, a, b *share.Entry) int {
			if p != share.DRF {
				return share.Order(p, total, a, b)
			}
			return share.OrderDominant(total, a, b, share.Needy(total, a, a.Used), share.Needy(total, b, a.Used))
		}
	}),
}, {
	Name: "min-share-credit", World: "fair",
	Doc: "A queue may never get its minimum. As in Hadoop, an app that wants more than the queue is owed is credited the difference, not what is owed.",
	Start: inFair(func(with *seam.Fair) {
		with.Credit = func(want, remainder resource.Vector) resource.Vector {
			if want.Memory > remainder.Memory {
				return scale.Positive(want.Sub(remainder))
			}
			return want
		}
	}),
}, {
	Name: "marked-containers-forgotten", World: "fair",
	Doc: "A victim is taken below its fair share, since each container is judged as if it were the only one to go.",
	Start: inFair(func(with *seam.Fair) {
		with.Kept = func(used, _, size resource.Vector) resource.Vector { return used.Sub(size) }
	}),
}, {
	Name: "parent-max-ignored", World: "fair",
	Doc: "Only a leaf's own maximum is enforced, not those of the queues above it.",
	Start: misreading(func(s *scenario.Setup) {
		for i, q := range s.Fair.Queues {
			if slices.ContainsFunc(s.Fair.Queues, func(child scenario.FairQueue) bool { return queuetree.ParentOf(child.Name) == q.Name }) {
				s.Fair.Queues[i].Max = nil
			}
		}
	}),
}, {
	Name: "weights-ignored", World: "fair",
	Doc:   "Every queue has a weight of 1.",
	Start: misreading(always("weight", scenario.One)),
}, {
	Name: "min-shares-ignored", World: "fair",
	Doc:   "No queue has a minimum.",
	Start: misreading(always("min", scenario.Resource{})),
}, {
	Name: "fair-shares-zero", World: "fair",
	Doc:   "Every fair share below root is zero, so that nobody is ever starved of it.",
	Start: inFair(func(with *seam.Fair) { with.Divide = func(share.Policy, resource.Vector, []*share.Entry) {} }),
}, {
	Name: "richest-queue-first", World: "fair",
	Doc: "The queue or app that has most is served first. The order is reversed, and so is still a total one.",
	Start: inFair(func(with *seam.Fair) {
		with.Order = func(p share.Policy, total resource.Vector, a, b *share.Entry) int { return share.Order(p, total, b, a) }
	}),
}, {
	Name: "max-running-apps-ignored", World: "fair",
	Doc:   "A queue admits any number of apps.",
	Start: misreading(always("max_apps", int64(-1))),
}, {
	Name: "max-am-share-ignored", World: "fair",
	Doc:   "AMs may fill a leaf.",
	Start: misreading(always("am_share", -scenario.One)),
}, {
	Name: "utilization-threshold-ignored", World: "fair",
	Doc:   "Preemption starts however little of the cluster is in use.",
	Start: misreading(always("utilization", scenario.Decimal(0))),
}}
