package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

var sharesFollowWeights = rule.Rule{
	Name: "shares-follow-weights",
	Doc: "Fair shares are what weights, minima and maxima make them, to within rounding. " +
		"Root has the cluster, a queue with no admitted app has nothing, and a leaf's share goes to its admitted apps in equal parts, " +
		"or under fifo to the oldest. Vcores are judged only under drf. Shares may lag until the next monitor step.",
	Check: eachMoment(func(h *history.History, m *history.Moment) *rule.Violation {
		if m.Monitor == nil && !sharesChanged(m) {
			return nil
		}
		v := viewAfter(h, m)
		root := v.Queues[0].Share
		if root.Memory != v.total.Memory || v.settings[0].Policy == model.ByDominantShare && root != v.total {
			return about("root", rule.Broken(m.Index, "fair share is off", "root's fair share is %v, in a cluster of %v", root, v.total))
		}
		for q := range v.Queues {
			violation := v.checkSharesBelow(m.Index, q, resource.Memory)
			if violation == nil && v.settings[q].Policy == model.ByDominantShare {
				violation = v.checkSharesBelow(m.Index, q, resource.Vcores)
			}
			if violation != nil {
				return violation
			}
		}
		return nil
	}),
}

// sharesChanged reports whether a step at which no app ended changed a queue's share.
func sharesChanged(m *history.Moment) bool {
	return len(m.After.Apps) >= len(m.Before.Apps) && !slices.EqualFunc(m.Before.Queues, m.After.Queues, func(a, b target.Queue) bool { return a.Share == b.Share })
}

// checkSharesBelow checks how a queue's share of one resource is divided.
func (v view) checkSharesBelow(step, parent int, kind resource.Kind) *rule.Violation {
	children := v.Children(parent)
	if len(children) == 0 {
		return v.checkAppShares(step, parent, kind)
	}
	portions, weights := make([]model.Portion, len(children)), 0.0
	for i, q := range children {
		settings := &v.settings[q]
		if v.admittedApps(q) == 0 {
			continue
		}
		portions[i] = model.Portion{Weight: settings.Weight, Least: float64(settings.Min.Of(kind)), Most: math.Inf(1)}
		if settings.Max != nil {
			portions[i].Most = float64(settings.Max.Of(kind))
		}
		weights += settings.Weight
	}
	whole := v.Queues[parent].Share
	slack := float64(shareSlack(len(children), weights, whole).Of(kind))
	for i, due := range model.Divide(float64(whole.Of(kind)), portions) {
		q := &v.Queues[children[i]]
		if math.Abs(float64(q.Share.Of(kind))-due) <= slack && (due > 0 || q.Share.Of(kind) == 0) {
			continue
		}
		return about(q.Name, rule.Broken(step, "fair share is off", "%s has a fair share of %d %s, and should have %.0f of the %d that %s has: %s",
			q.Name, q.Share.Of(kind), kind.Unit(), due, whole.Of(kind), v.Names[parent], describePortion(portions[i], weights, v.admittedApps(children[i]))))
	}
	return nil
}

func describePortion(p model.Portion, weights float64, apps int64) string {
	if apps == 0 {
		return "it has no admitted app"
	}
	text := fmt.Sprintf("its weight is %g of the %g of the queues there with admitted apps", p.Weight, weights)
	if p.Least > 0 {
		text += fmt.Sprintf(", its minimum %.0f", p.Least)
	}
	if !math.IsInf(p.Most, 1) {
		text += fmt.Sprintf(", its maximum %.0f", p.Most)
	}
	return text
}

func (v view) checkAppShares(step, leaf int, kind resource.Kind) *rule.Violation {
	whole, apps := v.Queues[leaf].Share, v.admittedApps(leaf)
	return firstOf(v.Apps, func(a *target.App) *rule.Violation {
		if v.Leaf(a.ID) != leaf {
			return nil
		}
		due, slack := model.Ratio(whole.Of(kind), apps), float64(shareSlack(1, 0, whole).Of(kind))
		switch {
		case !a.Active:
			due = 0
		case v.settings[leaf].Policy != model.ByAge:
		case slices.ContainsFunc(v.Apps, func(older target.App) bool { return older.Active && older.ID < a.ID && v.Leaf(older.ID) == leaf }):
			due = 0
		default:
			due = float64(whole.Of(kind))
		}
		if math.Abs(float64(a.Share.Of(kind))-due) <= slack {
			return nil
		}
		return about(v.Names[leaf], rule.Broken(step, "app's fair share is off", "%s has a fair share of %d %s, and should have %.0f: the queue has %d, and %d admitted apps",
			v.describe(a.ID), a.Share.Of(kind), kind.Unit(), due, whole.Of(kind), apps))
	})
}
