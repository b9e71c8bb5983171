package rules

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/target"
)

// A rest is a cluster in which nothing moves any more.
type rest struct {
	*history.History
	*target.Cluster
	total        resource.Vector
	step, rounds int
}

// atRest makes a check of one that looks at one waiting app of a settled cluster.
func atRest(check func(*rest, *target.App) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		s := Settle(run)
		if s.Rest == nil {
			return nil
		}
		r := &rest{s.history, s.Rest, s.last.Total, s.last.Index, s.Rounds}
		for i := range s.Rest.Apps {
			if a := &s.Rest.Apps[i]; len(a.Asks) > 0 {
				if v := check(r, a); v != nil {
					return about(r.name(a), v)
				}
			}
		}
		return nil
	}
}

func (r *rest) name(a *target.App) string { return r.History.Queues[r.Leaf(a.ID)] }

func (r *rest) queue(i int) target.Queue { return r.Cluster.Queues[i] }

func (r *rest) free(n target.Node) resource.Vector { return r.History.Nodes[n.ID].Sub(n.Used) }

var fittingRequestIsPlaced = rule.Rule{
	Name: "fitting-request-is-placed",
	Doc: "Once the cluster has settled, no request waits that fits a node and all its limits. " +
		"Reserved nodes and an app's later priorities are excused, and in the capacity world so are an app that holds a reservation " +
		"and headroom withheld for a request that needs more.",
	Check: atRest(func(r *rest, a *target.App) *rule.Violation {
		if !a.Active {
			if r.mustBeActive(a) {
				return rule.Broken(r.step, "app never admitted", "after %d rounds left alone, app %d still waits to be admitted to %s, and no limit on AMs or apps holds it back",
					r.rounds, a.ID, r.name(a)).As(rule.Severe)
			}
			return nil
		}
		for i, ask := range a.Asks {
			size := ask.Vector()
			if r.Fair != nil && !withinFairLimits(r.History, r.total, r.Cluster, a, size) || r.Capacity != nil && (i > 0 || !r.withinCapacityLimits(a, size)) {
				continue
			}
			for _, n := range r.Cluster.Nodes {
				outranked := slices.ContainsFunc(a.Asks[:i], func(earlier target.Ask) bool { return earlier.Vector().Fits(r.History.Nodes[n.ID]) })
				if !outranked && reservationOn(r.Cluster, n.ID) == nil && r.Calculator.Fits(size, r.free(n)) {
					return rule.Broken(r.step, "fitting request never placed", "after %d rounds left alone, app %d still waits for %v, which is within the limits of %s and fits the %v free on node %d",
						r.rounds, a.ID, size, r.name(a), r.free(n), n.ID).As(rule.Severe)
				}
			}
		}
		return nil
	}),
}

func (r *rest) mustBeActive(a *target.App) bool {
	for q := r.Leaf(a.ID); q >= 0; q = r.Parents[q] {
		var running int64
		for _, other := range r.Cluster.Apps {
			if other.Active && r.Within(r.Leaf(other.ID), q) {
				running++
			}
		}
		if r.Capacity != nil {
			return running == 0 // whatever the limit on AMs, one app may run
		}
		if most := r.Fair.Queues[q].MaxApps; most >= 0 && running >= most {
			return false
		}
	}
	return true
}

// headroom is what a capacity queue may still take.
func (r *rest) headroom(q int) resource.Vector {
	used := r.queue(q).Used
	if q == 0 {
		return r.total.Sub(used)
	}
	return scale.FloorTo(r.headroom(r.Parents[q]).Add(used).Min(r.queue(q).Max), r.Sizes.Step).Sub(used)
}

func (r *rest) withinUserLimit(a *target.App, size resource.Vector) bool {
	leaf := r.Leaf(a.ID)
	held := usersOf(r.History, r.Cluster, leaf)[r.History.Apps[a.ID].User].held
	return r.Calculator.Fits(held.Add(size), restingUserLimit(r.History, r.total, r.Cluster, leaf))
}

func (r *rest) withinCapacityLimits(a *target.App, size resource.Vector) bool {
	leaf := r.Leaf(a.ID)
	withholds := func(other target.App) bool {
		at := r.Leaf(other.ID)
		headroom := r.headroom(at)
		// Hadoop withholds even what is left of a maximum after rounding down.
		spare := r.queue(at).Max.Sub(r.queue(at).Used).Min(r.headroom(0))
		if !other.Active || other.ID == a.ID || at != leaf && r.Calculator.Fits(spare, resource.Vector{}) {
			return false
		}
		asks := other.Asks
		if r.Capacity.ContinueLooking || reservedBy(r.Cluster, other.ID).IsZero() {
			asks = asks[:min(1, len(asks))]
		}
		return slices.ContainsFunc(asks, func(ask target.Ask) bool { return !r.Calculator.Fits(ask.Vector(), headroom) })
	}
	return reservedBy(r.Cluster, a.ID).IsZero() && r.Calculator.Fits(size, r.headroom(leaf)) && r.withinUserLimit(a, size) &&
		!slices.ContainsFunc(r.Cluster.Apps, withholds)
}
