package rules

import (
	"fmt"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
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
				leaf.name, sizeOf(leaf.taken), leaf.used).As(rule.Severe)
		}),
		eachFairVictim(func(v view, step int, c *target.Container, _ *marks) *rule.Violation {
			if !v.Queues[0].Pending.IsZero() {
				return nil
			}
			return rule.Broken(step, "preemption for nobody", "%s is to lose %v, though nothing is pending", v.describe(c.App), c.Vector()).As(rule.Severe)
		})),
}

var protectedLoseNothing = rule.Rule{
	Name: "protected-lose-nothing",
	Doc: "A protected queue loses nothing to preemption, and nor does one within its guarantee. " +
		"With preemption off, or only observing, that goes for every queue.",
	Check: either(
		eachDonor(func(h *history.History, s *selection, leaf *donor) *rule.Violation {
			switch {
			case leaf.protected || h.Preemption.ObserveOnly || !s.enabled:
				return rule.Broken(s.step, "protected queue preempted", "%s loses %v, though preemption is off for it", leaf.name, sizeOf(leaf.taken)).As(rule.Severe)
			case !isWithin(h, s, leaf.used, leaf.guaranteed):
			case h.Has(model.DeadZone):
				return withinDeadZone(h, s, leaf)
			default:
				return rule.Broken(s.step, "preempted within its guarantee", "%s loses %v of its %v, which is within its guarantee of %v", leaf.name, sizeOf(leaf.taken), leaf.used, leaf.guaranteed)
			}
			return nil
		}),
		eachFairVictim(func(v view, step int, c *target.Container, _ *marks) *rule.Violation {
			if v.settings[v.Leaf(c.App)].Protected || !v.Preemption.Enabled {
				return rule.Broken(step, "protected queue preempted", "app %d is to lose %v, though preemption is off for %s", c.App, c.Vector(), v.leafName(c.App)).As(rule.Severe)
			}
			return nil
		})),
}

// isWithin ranks amounts as YARN does, or for another scheduler asks that no resource be above.
func isWithin(h *history.History, s *selection, used, limit resource.Vector) bool {
	if h.Has(model.YARNPreemption) {
		return h.Calculator.Compare(s.total, used, limit) <= 0
	}
	return h.Calculator.Fits(used, limit)
}

func withinDeadZone(h *history.History, s *selection, leaf *donor) *rule.Violation {
	return rule.Broken(s.step, "preempted within the dead zone", "%s loses %v of its %v, which is within %g%% of its guarantee of %v",
		leaf.name, sizeOf(leaf.taken), leaf.used, h.Preemption.DeadZone, leaf.guaranteed)
}

var deadZone = rule.Rule{
	Name: "dead-zone", PartOf: protectedLoseNothing.Name,
	Doc: "A queue within the dead zone above its guarantee loses nothing. This is the part of protected-lose-nothing that needs a dead zone.",
	Check: eachDonor(func(h *history.History, s *selection, leaf *donor) *rule.Violation {
		// A float32 product may fall one unit short.
		zone := model.Down(leaf.guaranteed, 100+h.Preemption.DeadZone).Sub(both(1)).Max(leaf.guaranteed)
		if !isWithin(h, s, leaf.used, zone) {
			return nil
		}
		return withinDeadZone(h, s, leaf)
	}),
}

var victimsKeepShare = rule.Rule{
	Name: "victims-keep-share",
	Doc: "A victim of preemption keeps its guarantee or fair share. " +
		"A capacity queue may fall short by less than one container, and with yarn-preemption is judged only under the memory calculator. " +
		"For a fair-scheduler app, all its warned containers count as gone.",
	Check: either(
		eachDonor(func(h *history.History, s *selection, leaf *donor) *rule.Violation {
			var largest int64
			for _, c := range leaf.taken {
				largest = max(largest, c.Memory)
			}
			kept := leaf.used.Sub(sizeOf(leaf.taken))
			if h.Calculator == model.MemoryOnly && kept.Memory+largest < leaf.guaranteed.Memory {
				return rule.Broken(s.step, "victim left below its guarantee", "%s keeps %d MB, which is more than a container (%d MB) below its guarantee of %d MB",
					leaf.name, kept.Memory, largest, leaf.guaranteed.Memory).As(rule.Severe)
			}
			if !h.Has(model.YARNPreemption) && !slices.ContainsFunc(leaf.taken, func(c candidate) bool { return !kept.Add(c.Vector()).Fits(leaf.guaranteed) }) && !leaf.used.Fits(leaf.guaranteed) {
				return rule.Broken(s.step, "victim left below its guarantee", "%s keeps %v, and would be within its guarantee of %v even with one of its victims", leaf.name, kept, leaf.guaranteed).As(rule.Severe)
			}
			return nil
		}),
		eachFairVictim(func(v view, step int, c *target.Container, marked *marks) *rule.Violation {
			a := history.FindApp(v.Cluster, c.App)
			if !v.belowShare(a, a.Used.Sub(marked.total)) {
				return nil
			}
			return rule.Broken(step, "victim left below its share", "%s is to lose %v of its %v, which leaves it below its fair share of %v",
				v.describe(a.ID), marked.total, a.Used, a.Share).As(rule.Severe)
		})),
}

var roundBudget = rule.Rule{
	Name: "round-budget", PartOf: victimsKeepShare.Name,
	Doc: "A round of preemption stays within per_round of the cluster. This is the part of victims-keep-share that needs a budget.",
	Check: eachDonor(func(h *history.History, s *selection, leaf *donor) *rule.Violation {
		taken, budget := s.taken(), model.Up(s.total, h.Preemption.PerRound)
		if !h.Calculator.Fits(taken, budget) {
			return rule.Broken(s.step, "round over budget", "the round takes %v, and its budget is %v (%g%% of the cluster); %s loses %v", taken, budget, h.Preemption.PerRound, leaf.name, sizeOf(leaf.taken))
		}
		return nil
	}),
}

var warnBeforeKill = rule.Rule{
	Name:  "warn-before-kill",
	Doc:   "A container is killed only a full wait after its warning.",
	Check: checkKillsWait,
}

var amsGoLast = rule.Rule{
	Name: "ams-go-last", PartOf: warnBeforeKill.Name,
	Doc:   "A leaf loses an AM only after all its other containers that fit the round's budget. This is the part of warn-before-kill that needs AMs.",
	Check: eachDonor(checkAMsGoLast),
}

func checkKillsWait(run *rule.Run) *rule.Violation {
	h := history.Of(run)
	wait, warnedAt := h.Preemption.Wait, map[int64]int64{}
	for m := range h.All() {
		for _, id := range m.After.Killed {
			at, warned := warnedAt[id]
			if warned && m.Now-at >= wait {
				continue
			}
			victim, claimants := fmt.Sprint("container ", id), ""
			c, before := history.FindContainer(m.Before, id), viewBefore(h, m)
			if c != nil {
				victim, claimants = victim+" of "+before.describe(c.App), before.whoWaits(c.App)
			}
			if !warned {
				return rule.Broken(m.Index, "killed without warning", "%s was killed, and never warned%s", victim, claimants).As(rule.Severe)
			}
			return rule.Broken(m.Index, "killed too soon", "%s was killed %d ms after its warning, and the wait is %d ms%s", victim, m.Now-at, wait, claimants)
		}
		running := history.FindContainers(m.Before, m.After.Warned)
		for _, id := range m.After.Warned {
			if running[id] == nil {
				return rule.Broken(m.Index, "warning for no container", "container %d was warned, and is not running", id)
			}
			warnedAt[id] = m.Now
		}
	}
	return nil
}

func checkAMsGoLast(h *history.History, s *selection, leaf *donor) *rule.Violation {
	i := slices.IndexFunc(leaf.taken, func(c candidate) bool { return c.AM })
	if i < 0 {
		return nil
	}
	left := s.budgetLeft(h).Add(leaf.taken[i].Vector())
	for _, c := range leaf.spared {
		if !c.AM && !c.reserved && h.Calculator.Fits(c.Vector(), left) {
			return rule.Broken(s.step, "AM taken before other containers", "%s loses the AM of app %d, while app %d keeps an ordinary container of %v",
				leaf.name, leaf.taken[i].App, c.App, c.Vector()).As(rule.Severe)
		}
	}
	return nil
}
