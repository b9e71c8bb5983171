package rules

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/target"
)

var noDemandNoPreemption = rule.Rule{
	Name: "no-demand-no-preemption",
	Doc: "While nothing is pending, nothing is preempted. " +
		"The capacity scheduler may still take from a cluster in which some queue is above its maximum.",
	Check: either(
		eachDonor(func(_ *history.History, s *selection, leaf *donor) *rule.Violation {
			if s.demand || !s.withinMax {
				return nil
			}
			return rule.Broken(s.step, "preemption for nobody", "%s loses %v of its %v, though nothing is pending and no queue is above its maximum",
				leaf.name, total(leaf.taken), leaf.used).As(rule.Severe)
		}),
		eachFairVictim(func(_ *history.History, m *history.Moment, c *target.Container, _ resource.Vector) *rule.Violation {
			if !m.After.Queues[0].Pending.IsZero() {
				return nil
			}
			return rule.Broken(m.Index, "preemption for nobody", "app %d is to lose %v, though nothing is pending", c.App, c.Vector()).As(rule.Severe)
		})),
}

var protectedLoseNothing = rule.Rule{
	Name: "protected-lose-nothing",
	Doc: "A protected queue loses nothing to preemption, and nor does one within the dead zone above its guarantee. " +
		"With preemption off, or only observing, that goes for every queue.",
	Check: either(
		eachDonor(func(h *history.History, s *selection, leaf *donor) *rule.Violation {
			// A float32 product may fall one unit short.
			zone := scale.Down(leaf.guaranteed, 100+h.Preempt.DeadZone)
			if h.Preempt.DeadZone > 0 {
				zone = zone.Sub(both(1)).Max(leaf.guaranteed)
			}
			switch {
			case leaf.protected || h.Preempt.ObserveOnly || h.Capacity.Preemption == nil && len(h.Moments) > 0:
				return rule.Broken(s.step, "protected queue preempted", "%s loses %v, though preemption is off for it", leaf.name, total(leaf.taken)).As(rule.Severe)
			case h.Calculator.Compare(s.total, leaf.used, zone) <= 0:
				return rule.Broken(s.step, "preempted within the dead zone", "%s loses %v of its %v, which is within %g%% of its guarantee of %v",
					leaf.name, total(leaf.taken), leaf.used, h.Preempt.DeadZone, leaf.guaranteed)
			}
			return nil
		}),
		eachFairVictim(func(h *history.History, m *history.Moment, c *target.Container, _ resource.Vector) *rule.Violation {
			if q := h.Fair.Queues[h.Leaf(c.App)]; q.Protected || h.Fair.Preemption == nil {
				return rule.Broken(m.Index, "protected queue preempted", "app %d is to lose %v, though preemption is off for %s", c.App, c.Vector(), q.Name).As(rule.Severe)
			}
			return nil
		})),
}

var victimsKeepShare = rule.Rule{
	Name: "victims-keep-share",
	Doc: "A victim of preemption keeps its guarantee or fair share, and a round stays within its budget. " +
		"A capacity queue may fall short by less than one container, and is judged only under the memory calculator. " +
		"For a fair-scheduler app, all its warned containers count as gone.",
	Check: either(
		eachDonor(func(h *history.History, s *selection, leaf *donor) *rule.Violation {
			var largest int64
			for _, c := range leaf.taken {
				largest = max(largest, c.Memory)
			}
			kept := leaf.used.Sub(total(leaf.taken))
			if h.Calculator == resource.MemoryOnly && kept.Memory+largest < leaf.guaranteed.Memory {
				return rule.Broken(s.step, "victim left below its guarantee", "%s keeps %d MB, which is more than a container (%d MB) below its guarantee of %d MB",
					leaf.name, kept.Memory, largest, leaf.guaranteed.Memory).As(rule.Severe)
			}
			if taken, budget := s.taken(), scale.Up(s.total, h.Preempt.PerRound); !h.Calculator.Fits(taken, budget) {
				return rule.Broken(s.step, "round over budget", "the round takes %v, and its budget is %v (%g%% of the cluster)", taken, budget, h.Preempt.PerRound)
			}
			return nil
		}),
		eachFairVictim(func(h *history.History, m *history.Moment, c *target.Container, marked resource.Vector) *rule.Violation {
			a := history.FindApp(m.After, c.App)
			if !below(h.Fair.Queues[h.Leaf(c.App)], m.Total, a.Used.Sub(marked), a.Share) {
				return nil
			}
			return rule.Broken(m.Index, "victim left below its share", "app %d is to lose %v of its %v, which leaves it below its fair share of %v",
				a.ID, marked, a.Used, a.Share).As(rule.Severe)
		})),
}

func (s *selection) taken() (sum resource.Vector) {
	for _, leaf := range s.leaves {
		sum = sum.Add(total(leaf.taken))
	}
	return sum
}

var warnBeforeKill = rule.Rule{
	Name: "warn-before-kill",
	Doc: "A container is killed only a full wait after its warning. " +
		"The capacity scheduler takes a leaf's AMs only after all its other containers that fit the round's budget.",
	Check: either(killsWait, eachDonor(mastersGoLast)),
}

func killsWait(run *rule.Run) *rule.Violation {
	h := history.Of(run)
	wait := h.Preempt.Wait
	if h.Fair != nil && h.Fair.Preemption != nil {
		wait = h.Fair.Preemption.Wait
	}
	warnedAt := map[int64]int64{}
	for _, m := range h.Moments {
		for _, id := range m.After.Killed {
			switch at, warned := warnedAt[id]; {
			case !warned:
				return rule.Broken(m.Index, "killed without warning", "container %d was killed, and never warned", id).As(rule.Severe)
			case m.Now-at < wait:
				return rule.Broken(m.Index, "killed too soon", "container %d was killed %d ms after its warning, and the wait is %d ms", id, m.Now-at, wait)
			}
		}
		for _, id := range m.After.Warned {
			if history.FindContainer(m.Before, id) == nil {
				return rule.Broken(m.Index, "warning for no container", "container %d was warned, and is not running", id)
			}
			warnedAt[id] = m.Now
		}
	}
	return nil
}

func mastersGoLast(h *history.History, s *selection, leaf *donor) *rule.Violation {
	i := slices.IndexFunc(leaf.taken, func(c target.Container) bool { return c.AM })
	if i < 0 {
		return nil
	}
	left := scale.Down(s.total, h.Preempt.PerRound).Sub(s.taken()).Add(leaf.taken[i].Vector())
	for _, other := range s.leaves {
		left = left.Sub(total(other.undecided))
	}
	for _, c := range leaf.spared {
		if !c.AM && h.Calculator.Fits(c.Vector(), left) {
			return rule.Broken(s.step, "AM taken before other containers", "%s loses the AM of app %d, while app %d keeps an ordinary container of %v",
				leaf.name, leaf.taken[i].App, c.App, c.Vector()).As(rule.Severe)
		}
	}
	return nil
}
