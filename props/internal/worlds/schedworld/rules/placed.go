package rules

import (
	"cmp"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

// A rest is a cluster in which nothing moves any more.
type rest struct {
	view
	step, rounds int
}

// atRest makes a check of one that looks at one waiting app of a settled cluster.
func atRest(check func(*rest, *target.App) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		s := Settle(run)
		if s.Rest == nil {
			return nil
		}
		r := &rest{view{s.history, s.Rest, s.last.Settings, s.last.Total, history.ReservedTotals{}.Changed(nil, s.Rest.Reservations)}, s.last.Index, s.Rounds}
		var first *rule.Violation
		for i := range r.Apps {
			a := &r.Apps[i]
			if len(a.Asks) == 0 {
				continue
			}
			v := about(r.leafName(a.ID), check(r, a))
			switch {
			case r.Has(model.Backfill) && v != nil:
				return v
			case !r.Has(model.Backfill) && (v == nil || len(a.Asks) > 1):
				return nil // this app's request may hold up all the others
			}
			first = cmp.Or(first, v)
		}
		return first
	}
}

var fittingRequestIsPlaced = rule.Rule{
	Name: "fitting-request-is-placed",
	Doc: "Once the cluster has settled, no request waits that fits a node and all its limits. " +
		"Excused are an app's later priorities, a node that is reserved for a request that could use it, and in the capacity world " +
		"headroom withheld for a larger request and, without continue_looking, a request that has reserved enough nodes.",
	Check: atRest(func(r *rest, a *target.App) *rule.Violation {
		if !a.Active {
			if r.mustBeAdmitted(a) {
				return rule.Broken(r.step, "app never admitted", "after %d rounds left alone, app %d still waits to be admitted to %s, and no limit on AMs or apps holds it back",
					r.rounds, a.ID, r.leafName(a.ID)).As(rule.Severe)
			}
			return nil
		}
		return firstOf(r.Nodes, func(n *target.Node) *rule.Violation {
			e, ok := order{view: r.view, monitored: r.Cluster}.entitled(a, n)
			if !ok || e.reserve || r.usableReservation(func(c target.Container) bool { return c.Node == n.ID }) {
				return nil
			}
			return rule.Broken(r.step, "fitting request never placed", "after %d rounds left alone, app %d still waits for %v, which is within the limits of %s and fits the %v free on node %d",
				r.rounds, a.ID, e.ask.Vector(), r.leafName(a.ID), r.free(n), n.ID).As(rule.Severe)
		})
	}),
}

func (v view) mustBeAdmitted(a *target.App) bool {
	if v.Has(model.Guarantees) {
		return v.admittedApps(v.Leaf(a.ID)) == 0 // whatever the limit on AMs, one app may run
	}
	return v.queueWithMoreApps(v.Leaf(a.ID), 1) < 0
}
