package rules

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/target"
)

var starvedAreServed = rule.Rule{
	Name: "starved-are-served",
	Doc: "Once the cluster has settled, no starved app waits for a container that eligible victims on one node would make room for. " +
		"Excused are the dead zone, protection, user and AM limits, containers larger than the round's budget, targets that round to zero, " +
		"and a cluster with room to spare or below the utilization threshold.",
	Check: atRest(func(r *rest, a *target.App) *rule.Violation {
		if r.Fair != nil {
			return r.starvedOfShare(a)
		}
		return r.starvedOfGuarantee(a)
	}),
}

func (r *rest) starvedOfGuarantee(a *target.App) *rule.Violation {
	leaf, size := r.Leaf(a.ID), a.Asks[0].Vector()
	q := r.queue(leaf)
	if r.Capacity.Preemption == nil || r.Preempt.ObserveOnly || !a.Active || !reservedBy(r.Cluster, a.ID).IsZero() ||
		!r.Calculator.Fits(q.Used.Add(size), q.Guaranteed) || !r.withinUserLimit(a, size) {
		return nil
	}
	donors := r.donorsFor(leaf)
	// The policy counts the cluster's free room, wherever it is, towards the claim.
	lacking := size.Sub(r.headroom(0))
	if len(donors) == 0 || !r.Calculator.Fits(r.roundingLoss(len(donors)), lacking) {
		return nil
	}
	for _, n := range r.Cluster.Nodes {
		victims := sumOf(r.Containers, func(c *target.Container) bool {
			return c.Node == n.ID && slices.Contains(donors, r.Leaf(c.App)) && r.takeable(c)
		})
		if r.Calculator.Fits(size, r.free(n).Add(victims)) {
			donor := r.queue(donors[0])
			return rule.Broken(r.step, "starved queue never served",
				"after %d rounds left alone, app %d still waits for %v, though %s uses only %v of its guarantee of %v; %s uses %v against %v, and preempting on node %d would make room",
				r.rounds, a.ID, size, q.Name, q.Used, q.Guaranteed, donor.Name, donor.Used, donor.Guaranteed, n.ID).As(rule.Severe)
		}
	}
	return nil
}

// takeable reports whether a container is no AM and fits a round's budget,
// even as a float32 product has it.
func (r *rest) takeable(c *target.Container) bool {
	budget := scale.Down(r.total, min(r.Preempt.PerRound, 100*float64(float32(r.Preempt.PerRound/100))))
	return !c.AM && r.Calculator.Fits(c.Vector(), budget)
}

// donorsFor lists the leaves above their guarantees, or none if the policy may
// lay the claim on one that is excused from paying it.
func (r *rest) donorsFor(claimant int) (donors []int) {
	top := claimant
	for r.Parents[top] > 0 {
		top = r.Parents[top]
	}
	for i, q := range r.Cluster.Queues {
		if !r.IsLeaf(i) || r.Calculator.Fits(q.Used, q.Guaranteed) {
			continue
		}
		if r.Capacity.Queues[i].Protected {
			if r.Within(i, top) || q.Guaranteed.Memory == 0 || r.Calculator == resource.Dominant {
				return nil
			}
			continue
		}
		pays := slices.ContainsFunc(r.Containers, func(c target.Container) bool { return r.Leaf(c.App) == i && r.takeable(&c) })
		reserves := slices.ContainsFunc(r.Reservations, func(c target.Container) bool { return r.Leaf(c.App) == i })
		if !pays || reserves || r.Calculator.Compare(r.total, q.Used, scale.Up(q.Guaranteed, 100+r.Preempt.DeadZone)) <= 0 {
			return nil
		}
		donors = append(donors, i)
	}
	return donors
}

// roundingLoss bounds the claim that can vanish in rounding: a queue's offer
// may round to zero, and so may each donor's part once it is scaled down.
func (r *rest) roundingLoss(donors int) resource.Vector {
	if r.Preempt.PerRound == 0 || r.Preempt.Termination == 0 {
		return r.total.Add(r.Sizes.Max)
	}
	loss := float64(donors) * 100 / r.Preempt.PerRound
	if r.Calculator == resource.Dominant {
		// It rounds offers up, so each donor may be granted a unit too many, which outweighs the same share of the other resource.
		return scale.Up(r.total, 100*scale.Largest(r.total, both(int64(donors)))).Max(resource.Vector{Memory: int64(loss)})
	}
	loss *= 100 / r.Preempt.Termination
	for _, q := range r.Cluster.Queues[1:] {
		if q.Guaranteed.Memory > 0 {
			loss += float64(r.total.Memory) / float64(q.Guaranteed.Memory)
		}
	}
	return both(int64(min(loss, 1<<50)))
}

func (r *rest) starvedOfShare(a *target.App) *rule.Violation {
	p := r.Fair.Preemption
	if p == nil || 100*scale.Largest(r.total, r.queue(0).Used) <= p.Utilization+1e-4 {
		return nil
	}
	leaf := r.Leaf(a.ID)
	settings := r.Fair.Queues[leaf]
	var fairOwed, minOwed int64
	if due := scale.Down(a.Share, settings.Threshold).Min(a.Used.Add(pendingOf(a))); settings.FairTimeout >= 0 && below(settings, r.total, a.Used, due) {
		fairOwed = due.Memory - a.Used.Memory
	}
	if settings.MinTimeout >= 0 {
		// The other apps of the queue may come first.
		minOwed = shortfall(settings, r.queue(leaf)).Memory - (r.queue(leaf).Pending.Memory - pendingOf(a).Memory)
	}
	for _, ask := range a.Asks {
		size := ask.Vector()
		if size.Memory > max(fairOwed, minOwed) || !withinFairLimits(r.History, r.total, r.Cluster, a, size) {
			continue
		}
		kind, owed := "its fair share", fairOwed
		if size.Memory > fairOwed {
			kind, owed = "its queue's minimum", minOwed
		}
		for _, n := range r.Cluster.Nodes {
			if victims := r.fairVictims(a, n.ID, size.Memory > fairOwed); !victims.IsZero() && size.Fits(r.free(n).Add(victims)) {
				return rule.Broken(r.step, "app never given "+kind,
					"after %d rounds left alone, app %d still waits for %v, though it is owed %d MB of %s; node %d has %v free, and other apps could lose %v there and keep their shares",
					r.rounds, a.ID, size, owed, kind, n.ID, r.free(n), victims).As(rule.Severe)
			}
		}
	}
	return nil
}

// fairVictims returns what can be preempted on a node, in whatever order the
// containers are tried. A claim for a minimum leaves other queues theirs.
func (r *rest) fairVictims(claimant *target.App, node int64, forMinimum bool) (sum resource.Vector) {
	for i := range r.Cluster.Apps {
		a := &r.Cluster.Apps[i]
		leaf := r.Leaf(a.ID)
		settings := r.Fair.Queues[leaf]
		n, smallest, largest := extremes(r.Cluster, a.ID, node)
		if a.ID == claimant.ID || settings.Protected {
			continue
		}
		if forMinimum && settings.Min.Memory > 0 {
			here := sumOf(r.Containers, func(c *target.Container) bool { return c.Node == node && r.Leaf(c.App) == leaf })
			if r.queue(leaf).Used.Memory-here.Memory < settings.Min.Memory {
				continue
			}
		}
		for n > 0 && below(settings, r.total, a.Used.Sub(largest.Times(n)), a.Share) {
			n--
		}
		sum = sum.Add(smallest.Times(n))
	}
	return sum
}

// extremes counts an app's containers on a node, and bounds their sizes.
func extremes(state *target.Cluster, app, node int64) (n int64, smallest, largest resource.Vector) {
	for _, c := range state.Containers {
		if c.App == app && c.Node == node {
			if n++; n == 1 {
				smallest = c.Vector()
			}
			smallest, largest = smallest.Min(c.Vector()), largest.Max(c.Vector())
		}
	}
	return n, smallest, largest
}
