package rules

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

var starvedAreServed = rule.Rule{
	Name: "starved-are-served",
	Doc: "Once the cluster has settled, no starved app waits for a container that eligible victims on one node would make room for. " +
		"Excused are the dead zone, protection, user and AM limits, containers larger than the round's budget, targets that round to zero, " +
		"and a cluster with room to spare or below the utilization threshold.",
	Check: atRest(func(r *rest, a *target.App) *rule.Violation {
		if r.Has(model.SharePreemption) {
			return r.starvedOfShare(a)
		}
		return r.starvedOfGuarantee(a)
	}),
}

func (r *rest) starvedOfGuarantee(a *target.App) *rule.Violation {
	leaf, size := r.Leaf(a.ID), a.Asks[0].Vector()
	q := r.Queues[leaf]
	if !r.Preemption.Enabled || r.Preemption.ObserveOnly || !a.Active || r.usableReservation(func(c target.Container) bool { return c.App == a.ID }) ||
		!r.Calculator.Fits(q.Used.Add(size), q.Guaranteed) || !r.withinUserLimit(a, size) {
		return nil
	}
	donors := r.donorsFor(leaf)
	if !r.Has(model.YARNPreemption) {
		donors = slices.DeleteFunc(donors, func(donor int) bool { return !r.canSpare(donor, leaf, size) })
	}
	// The policy counts the cluster's free room, wherever it is, towards the claim.
	lacking := size.Sub(r.headroom(0))
	if len(donors) == 0 || !r.Calculator.Fits(r.roundingLoss(len(donors)), lacking) {
		return nil
	}
	return r.firstNode(func(n *target.Node, here view) *rule.Violation {
		victims := sumOf(here.Containers, func(c *target.Container) bool { return slices.Contains(donors, r.Leaf(c.App)) && r.takeable(c) })
		if !r.Calculator.Fits(size, r.free(n).Add(victims)) {
			return nil
		}
		donor := r.Queues[donors[0]]
		return rule.Broken(r.step, "starved queue never served",
			"after %d rounds left alone, app %d still waits for %v, though %s uses only %v of its guarantee of %v; %s uses %v against %v, and preempting on node %d would make room",
			r.rounds, a.ID, size, q.Name, q.Used, q.Guaranteed, donor.Name, donor.Used, donor.Guaranteed, n.ID).As(rule.Severe)
	})
}

// canSpare reports whether a donor's containers all have the claimed size, and its queues keep their guarantees without one.
// Not every scheduler takes a queue below its guarantee by a part of a container, as YARN does.
func (r *rest) canSpare(donor, claimant int, size resource.Vector) bool {
	for q := donor; !r.Within(claimant, q); q = r.Parents[q] {
		if !r.Calculator.Fits(r.Queues[q].Guaranteed.Add(size), r.Queues[q].Used) {
			return false
		}
	}
	for q := claimant; !r.Within(donor, q); q = r.Parents[q] {
		if !r.Calculator.Fits(r.Queues[q].Used.Add(size), r.Queues[q].Guaranteed) {
			return false
		}
	}
	return !slices.ContainsFunc(r.Containers, func(c target.Container) bool { return r.Leaf(c.App) == donor && c.Vector() != size })
}

// takeable reports whether a container is no AM and fits a round's budget.
func (r *rest) takeable(c *target.Container) bool {
	return !c.AM && r.Calculator.Fits(c.Vector(), leastBudget(r.History, r.total))
}

// donorsFor lists the leaves above their guarantees, or none if the policy may
// assign the claim to one that need not lose anything.
func (r *rest) donorsFor(claimant int) (donors []int) {
	top := claimant
	for r.Parents[top] > 0 {
		top = r.Parents[top]
	}
	for i, q := range r.Queues {
		if !r.IsLeaf(i) || r.Calculator.Fits(q.Used, q.Guaranteed) {
			continue
		}
		if r.settings[i].Protected {
			if r.Within(i, top) || q.Guaranteed.Memory == 0 || r.Calculator == model.Dominant {
				return nil
			}
			continue
		}
		canLose := slices.ContainsFunc(r.Containers, func(c target.Container) bool { return r.Leaf(c.App) == i && r.takeable(&c) })
		reserves := r.usableReservation(func(c target.Container) bool { return r.Leaf(c.App) == i })
		if !canLose || reserves || r.Calculator.Compare(r.total, q.Used, model.Up(q.Guaranteed, 100+r.Preemption.DeadZone)) <= 0 {
			return nil
		}
		if !r.parentKeeps(i, claimant) {
			donors = append(donors, i)
		}
	}
	return donors
}

// parentKeeps reports that a leaf is under a queue that is within its guarantee, and that the claimant is not under.
// What the leaf uses is then that queue's by right.
func (r *rest) parentKeeps(leaf, claimant int) bool {
	for parent := r.Parents[leaf]; !r.Within(claimant, parent); parent = r.Parents[parent] {
		if r.Calculator.Fits(r.Queues[parent].Used, r.Queues[parent].Guaranteed) {
			return true
		}
	}
	return false
}

// roundingLoss bounds the claim that can vanish in rounding: a queue's offer
// may round to zero, and so may each donor's part once it is scaled down.
func (r *rest) roundingLoss(donors int) resource.Vector {
	if r.Preemption.PerRound == 0 || r.Preemption.Termination == 0 {
		return r.total.Add(r.Sizes.Max)
	}
	loss := float64(donors) * 100 / r.Preemption.PerRound
	if r.Calculator == model.Dominant {
		// It rounds offers up, so each donor may be granted a unit too many, which outweighs the same share of the other resource.
		return model.Up(r.total, 100*model.Largest(r.total, both(int64(donors)))).Max(resource.Vector{Memory: int64(loss)})
	}
	loss *= 100 / r.Preemption.Termination
	for _, q := range r.Queues[1:] {
		if q.Guaranteed.Memory > 0 {
			loss += float64(r.total.Memory) / float64(q.Guaranteed.Memory)
		}
	}
	return both(int64(min(loss, 1<<50)))
}

func (r *rest) starvedOfShare(a *target.App) *rule.Violation {
	_, _, aboveThreshold := r.aboveUtilization()
	if !r.Preemption.Enabled || !aboveThreshold {
		return nil
	}
	settings := &r.settings[r.Leaf(a.ID)]
	var fairOwed, minOwed int64
	if settings.FairTimeout != model.None {
		fairOwed, _ = r.shareOwed(a, model.Down)
	}
	if settings.MinTimeout != model.None {
		minOwed = r.minimumOwed(a)
	}
	for _, ask := range a.Asks {
		size := ask.Vector()
		if size.Memory > max(fairOwed, minOwed) || !r.withinFairLimits(a, size) {
			continue
		}
		kind, owed := "its fair share", fairOwed
		if size.Memory > fairOwed {
			kind, owed = "its queue's minimum", minOwed
		}
		v := r.firstNode(func(n *target.Node, here view) *rule.Violation {
			victims := here.fairVictims(a, n.ID, size.Memory > fairOwed)
			if victims.IsZero() || !size.Fits(r.free(n).Add(victims)) {
				return nil
			}
			return rule.Broken(r.step, "app never given "+kind,
				"after %d rounds left alone, app %d still waits for %v, though it is owed %d MB of %s; node %d has %v free, and %s could lose %v there and keep their shares",
				r.rounds, a.ID, size, owed, kind, n.ID, r.free(n), r.possibleVictims(a, n.ID), victims).As(rule.Severe)
		})
		if v != nil {
			return v
		}
	}
	return nil
}

// fairVictims returns what can be preempted on a node, in whatever order the
// containers are tried. A claim for a minimum leaves other queues theirs.
func (v view) fairVictims(claimant *target.App, node int64, forMinimum bool) (sum resource.Vector) {
	for i := range v.Apps {
		if v.Apps[i].ID != claimant.ID {
			sum = sum.Add(v.canLoseOn(&v.Apps[i], node, forMinimum))
		}
	}
	return sum
}

func (v view) canLoseOn(a *target.App, node int64, forMinimum bool) resource.Vector {
	leaf := v.Leaf(a.ID)
	settings := &v.settings[leaf]
	if settings.Protected {
		return resource.Vector{}
	}
	if forMinimum && settings.Min.Memory > 0 {
		here := sumOf(v.Containers, func(c *target.Container) bool { return c.Node == node && v.Leaf(c.App) == leaf })
		if v.Queues[leaf].Used.Memory-here.Memory < settings.Min.Memory {
			return resource.Vector{}
		}
	}
	n, smallest, largest := extremes(v.Cluster, a.ID, node)
	for n > 0 && v.belowShare(a, a.Used.Sub(largest.Times(n))) {
		n--
	}
	return smallest.Times(n)
}

// possibleVictims names the apps that could lose a container on a node and keep their shares.
func (v view) possibleVictims(claimant *target.App, node int64) string {
	var names []string
	for i := range v.Apps {
		a := &v.Apps[i]
		if a.ID != claimant.ID && !v.canLoseOn(a, node, false).IsZero() {
			names = append(names, v.describe(a.ID))
		}
	}
	return listFew(names)
}

// extremes counts an app's containers on a node, and bounds their sizes.
func extremes(state *target.Cluster, app, node int64) (n int64, smallest, largest resource.Vector) {
	for _, c := range state.Containers {
		if c.App == app && c.Node == node {
			n++
			if n == 1 {
				smallest = c.Vector()
			}
			smallest, largest = smallest.Min(c.Vector()), largest.Max(c.Vector())
		}
	}
	return n, smallest, largest
}
