package workload

import (
	"slices"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

func (c *cluster) setup() *scenario.Quota {
	setup := &scenario.Quota{Queues: c.queues()}
	if (c.options.Has(target.Preemption) || c.options.Has(target.PriorityPreemption)) && !c.OneIn(8) {
		setup.Preemption = &scenario.QuotaPreemption{Enabled: true, LateExit: c.uses(target.LateExits, 2)}
		if c.uses(target.PreemptionDelay, 3) {
			setup.Preemption.Delay = gen.Pick(c.Rand, int64(30_000), 1000)
		}
	}
	return setup
}

// tree draws the paths of the queues below root. Some names start with a sibling's name.
func (c *cluster) tree() (names []string) {
	parents, nested := []string{"root"}, c.uses(target.NestedQueues, 2)
	add := func(parent string) string {
		name := parent + "." + string(rune('a'+len(names)))
		sibling := slices.IndexFunc(names, func(other string) bool { return queuetree.ParentOf(other) == parent })
		if sibling >= 0 && c.OneIn(8) {
			name = names[sibling] + string(rune('a'+len(names)))
		}
		names = append(names, name)
		return name
	}
	for range gen.Pick(c.Rand, 2, 1, 2, 2, 2, 3, 3, 3, 4, 4) {
		parent := gen.Pick(c.Rand, parents...)
		if nested && len(parents) < 3 && c.OneIn(2) {
			parent = add(parent)
			parents = append(parents, parent)
		}
		add(parent)
	}
	return names
}

func isParent(names []string, queue string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return queuetree.ParentOf(name) == queue })
}

// queues draws settings for the case's tree, children first, so that each parent can cover what is below it.
func (c *cluster) queues() []scenario.QuotaQueue {
	guarantees, partial := c.options.Has(target.Guarantees) && !c.OneIn(6), c.uses(target.PartialGuarantees, 4)
	maxima, userLimits, appLimits := c.uses(target.Maxima, 2), c.uses(target.UserLimits, 5), c.uses(target.AppLimits, 6)
	protection := c.uses(target.ProtectedQueues, 6)
	fences := !protection && c.uses(target.Fences, 5) // many schedulers have one setting for the two
	queues := make([]scenario.QuotaQueue, len(c.names))
	promisedBelow, limitsBelow := map[string]scenario.Amounts{}, map[string]scenario.Amounts{}
	for i, name := range slices.Backward(c.names) {
		q := scenario.QuotaQueue{Name: name, Protected: protection && c.OneIn(3), Fence: fences && c.OneIn(2)}
		promised, limits, parent := promisedBelow[name], limitsBelow[name], queuetree.ParentOf(name)
		if guarantees && !c.OneIn(3) {
			own := c.amounts(gen.Pick(c.Rand, c.Between(1, max(1, c.slots/2)), c.Between(1, c.slots)))
			if promised != nil {
				own = larger(promised.Add(c.amounts(c.Between(0, 2))), c.amounts(1))
			}
			q.Guaranteed = c.leaveOut(own, partial)
			promised = larger(promised, q.Guaranteed)
		}
		if maxima && c.OneIn(2) {
			q.Max = c.leaveOut(larger(larger(promised, limits), c.withZero(c.amounts(c.Between(1, c.slots)))), true)
			if q.Max.Equal(nil) {
				q.Max = nil
			}
		}
		if userLimits && c.OneIn(2) && !slices.ContainsFunc(queues, func(below scenario.QuotaQueue) bool {
			return below.UserMax != nil && queuetree.Within(below.Name, name)
		}) {
			q.UserMax = c.leaveOut(c.amounts(c.Between(1, c.slots)), true)
			q.UserMax = slices.DeleteFunc(q.UserMax, func(most scenario.Amount) bool { return !(scenario.Amounts{most}).FitsLimit(nil, q.Max) })
		}
		if appLimits && c.OneIn(2) {
			q.MaxApps = c.Between(1, 2)
		}
		queues[i], limitsBelow[parent] = q, larger(limitsBelow[parent], larger(limits, q.Max))
		if promised != nil {
			promisedBelow[parent] = promisedBelow[parent].Add(promised)
		}
	}
	return queues
}

// larger returns the larger quantity of each resource that either lists.
func larger(a, b scenario.Amounts) scenario.Amounts {
	if a == nil && b == nil {
		return nil
	}
	both := a.Add(b)
	for i, amount := range both {
		both[i].Quantity = max(a.Of(amount.Name), b.Of(amount.Name))
	}
	return both
}

// withZero now and then sets the last resource to zero, as in a queue that may have no GPUs.
func (c *cluster) withZero(amounts scenario.Amounts) scenario.Amounts {
	if c.OneIn(8) {
		amounts[len(amounts)-1].Quantity = 0
	}
	return amounts
}

// leaveOut drops a resource now and then, if it may.
func (c *cluster) leaveOut(amounts scenario.Amounts, may bool) scenario.Amounts {
	for may && len(amounts) > 1 && c.OneIn(3) {
		at := c.Index(len(amounts))
		amounts = slices.Delete(slices.Clone(amounts), at, at+1)
	}
	return amounts
}

// adopt fits the case to a setup that is held fixed: its resources, in units of which its usual limit holds a few.
func (c *cluster) adopt(setup *scenario.Quota) {
	var limits []scenario.Amounts
	for _, q := range (scenario.Setup{Quota: setup}).Filled().Quota.Queues[1:] {
		c.names = append(c.names, q.Name)
		limits = append(limits, q.Guaranteed, q.Max, q.UserMax)
	}
	limits = slices.DeleteFunc(limits, func(limit scenario.Amounts) bool { return len(limit) == 0 })
	if len(limits) == 0 {
		return
	}
	parts := c.Between(1, max(1, c.slots))
	for _, amount := range gen.Pick(c.Rand, limits...) {
		c.unit = larger(c.unit, scenario.Amounts{{Name: amount.Name, Quantity: max(1, amount.Quantity/parts)}})
	}
}
