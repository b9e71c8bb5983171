package rules

import (
	"cmp"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

var amLimit = rule.Rule{
	Name: "am-limit",
	Doc: "AMs keep within am_limit or am_share, and an app that is within it is admitted. " +
		"A capacity leaf may always admit one app. Beyond that, the limit lies between am_limit of the guarantee, " +
		"scaled down by the user limit, and am_limit of the maximum, and apps are admitted by priority and then by age.",
	Check: either(with(model.AMLimits, eachMoment(checkAMLimit)), with(model.AMShares, eachMoment(checkAMShare))),
}

var appLimit = rule.Rule{
	Name:  "app-limit",
	Doc:   "A queue admits apps up to max_apps and no further, the older of one leaf first. A lowered limit stops no app.",
	Check: eachMoment(checkAppLimit),
}

// admitted reports whether a step lets an app run that did not before.
func admitted(m *history.Moment, a *target.App) bool {
	if !a.Active {
		return false
	}
	before := history.FindApp(m.Before, a.ID)
	return before == nil || !before.Active
}

// checkAdmissionHolds objects to an app that runs without being admitted, or is no longer admitted.
func checkAdmissionHolds(v view, m *history.Moment, a *target.App) *rule.Violation {
	before := history.FindApp(m.Before, a.ID)
	if a.Active || v.held(a).IsZero() && (before == nil || !before.Active) {
		return nil
	}
	return rule.Broken(m.Index, "app runs without being admitted", "%s holds %v or was admitted earlier, yet is listed as not active", v.describe(a.ID), v.held(a))
}

// amCharge is what an app counts for against am_limit. An AM that runs elsewhere counts as the smallest container.
func (v view) amCharge(app int64) resource.Vector { return v.Submitted(app).AMSize.Max(v.Sizes.Min) }

func (v view) admittedAMs(leaf int) (sum resource.Vector, apps int) {
	for i := range v.Apps {
		a := &v.Apps[i]
		if a.Active && v.Leaf(a.ID) == leaf {
			sum, apps = sum.Add(v.amCharge(a.ID)), apps+1
		}
	}
	return sum, apps
}

// A leafMemo keeps a figure for each leaf that was asked about. Working it out for each app would take the square of their number.
type leafMemo[T any] map[int]T

func (known *leafMemo[T]) of(leaf int, workOut func() T) T {
	figure, ok := (*known)[leaf]
	if !ok {
		if *known == nil {
			*known = leafMemo[T]{}
		}
		figure = workOut()
		(*known)[leaf] = figure
	}
	return figure
}

// An amTotal is what a leaf's admitted AMs come to. It is worked out only at the steps at which YARN looks at the leaf's waiting apps.
type amTotal struct {
	lookedAt bool
	sum      resource.Vector
	apps     int
}

func (v view) amTotalOf(m *history.Moment, leaf int) (t amTotal) {
	resized := m.Reconfigure != nil || m.Join != nil || len(m.After.Nodes) < len(m.Before.Nodes)
	t.lookedAt = resized || m.Submit != nil && v.Leaf(m.Submit.App) == leaf || slices.ContainsFunc(m.Before.Apps, func(old target.App) bool {
		return old.Active && v.Leaf(old.ID) == leaf && history.FindApp(m.After, old.ID) == nil
	})
	if t.lookedAt {
		t.sum, t.apps = v.admittedAMs(leaf)
	}
	return t
}

func checkAMLimit(h *history.History, m *history.Moment) *rule.Violation {
	v := viewAfter(h, m)
	var totals leafMemo[amTotal]
	return firstOf(v.Apps, func(a *target.App) *rule.Violation {
		if admitted(m, a) {
			return about(v.leafName(a.ID), cmp.Or(v.checkAdmittedWithinAMLimit(m, a), v.checkAdmittedInOrder(m, a)))
		}
		if a.Active {
			return nil
		}
		leaf := v.Leaf(a.ID)
		ams := totals.of(leaf, func() amTotal { return v.amTotalOf(m, leaf) })
		return about(v.Names[leaf], cmp.Or(checkAdmissionHolds(v, m, a), v.checkHeldByAMLimit(m, a, ams)))
	})
}

func (v view) checkAdmittedWithinAMLimit(m *history.Moment, a *target.App) *rule.Violation {
	leaf := v.Leaf(a.ID)
	sum, apps := v.admittedAMs(leaf)
	percent := v.settings[leaf].AMLimit
	most := v.Queues[leaf].Max.Max(m.Before.Queues[leaf].Max) // an app that is lost with a node may end before the cluster shrinks
	limit := model.CeilTo(model.Up(most, percent*(1+floatError)), v.Sizes.Min)
	if apps == 1 || v.Calculator.Fits(sum, limit) {
		return nil
	}
	return rule.Broken(m.Index, "AMs past their limit", "admitting %s brings the %d AMs there to %v; am_limit allows %v, which is %g%% of its maximum of %v, rounded up",
		v.describe(a.ID), apps, sum, limit, percent, most)
}

func (v view) checkHeldByAMLimit(m *history.Moment, a *target.App, ams amTotal) *rule.Violation {
	leaf, sum, apps := v.Leaf(a.ID), ams.sum, ams.apps
	if !ams.lookedAt || v.total.Memory == 0 {
		return nil
	}
	settings := &v.settings[leaf]
	forOneUser := settings.UserLimit / 100
	if settings.UserLimitFactor != model.None {
		forOneUser *= settings.UserLimitFactor
	}
	base := v.Queues[leaf].Guaranteed
	if v.Calculator == model.Dominant {
		// YARN takes the leaf's present limit instead if that ranks higher, though it may be lower in one resource.
		base = base.Min(model.Positive(v.headroom(leaf).Add(v.Queues[leaf].Used)))
	}
	limit := model.CeilTo(model.Down(base, settings.AMLimit*min(1, forOneUser)), v.Sizes.Min)
	if apps > 0 && !v.Calculator.Fits(sum.Add(v.amCharge(a.ID)), limit) {
		return nil
	}
	return rule.Broken(m.Index, "app held back below the AM limit", "%s is not admitted, though its AM counts as %v, the %d admitted there total %v, and am_limit allows one app or at least %v",
		v.describe(a.ID), v.amCharge(a.ID), apps, sum, limit)
}

// checkAdmittedInOrder compares two apps that were both waiting, and of which either could have been admitted.
func (v view) checkAdmittedInOrder(m *history.Moment, a *target.App) *rule.Violation {
	if history.FindApp(m.Before, a.ID) == nil {
		return nil
	}
	app := v.Submitted(a.ID)
	return firstOf(v.Apps, func(other *target.App) *rule.Violation {
		waiting := v.Submitted(other.ID)
		if other.Active || waiting.Leaf != app.Leaf {
			return nil
		}
		first := other.ID < a.ID
		if v.Has(model.AMLimits) {
			first = v.comesFirstByPriority(other.ID, a.ID) && waiting.User == app.User && v.amCharge(other.ID).Fits(v.amCharge(a.ID))
		}
		if !first {
			return nil
		}
		return rule.Broken(m.Index, "apps admitted out of order", "%s, of priority %d, was admitted, while app %d, of priority %d, comes first and still waits",
			v.describe(a.ID), app.Priority, other.ID, waiting.Priority)
	})
}

func checkAMShare(h *history.History, m *history.Moment) *rule.Violation {
	return firstOf(m.Started, func(c *target.Container) *rule.Violation {
		leaf := h.Leaf(c.App)
		percent := m.Settings[leaf].AMShare
		if !c.AM || percent == model.None {
			return nil
		}
		after := viewAfter(h, m)
		base := viewBefore(h, m).amShareBase(leaf)
		sum, limit := after.runningAMs(leaf), model.Up(base, percent*(1+floatError))
		if sum.Fits(limit) {
			return nil
		}
		return about(h.Names[leaf], rule.Broken(m.Index, "AMs past their share",
			"starting the AM of %s brings the AMs there to %v; am_share allows %g%% of %v (its fair share, or else what is free)", after.describe(c.App), sum, percent, base))
	})
}

func (v view) admittedApps(queue int) (n int64) {
	for i := range v.Apps {
		if v.Apps[i].Active && v.Within(v.Leaf(v.Apps[i].ID), queue) {
			n++
		}
	}
	return n
}

// queueWithMoreApps returns the nearest queue at or above a leaf that has admitted more apps than its limit less room, or −1.
func (v view) queueWithMoreApps(leaf int, room int64) int {
	for q := leaf; q >= 0; q = v.Parents[q] {
		most := v.settings[q].MaxApps
		if most != model.None && v.admittedApps(q)+room > most {
			return q
		}
	}
	return -1
}

func checkAppLimit(h *history.History, m *history.Moment) *rule.Violation {
	v := viewAfter(h, m)
	var hasRoom leafMemo[bool]
	return firstOf(v.Apps, func(a *target.App) *rule.Violation {
		leaf := v.Leaf(a.ID)
		switch {
		case admitted(m, a):
			over := v.queueWithMoreApps(leaf, 0)
			if over < 0 {
				return about(v.Names[leaf], v.checkAdmittedInOrder(m, a))
			}
			return about(v.Names[over], rule.Broken(m.Index, "too many apps admitted", "admitting %s brings %s to %d running apps; its max_apps is %d",
				v.describe(a.ID), v.Names[over], v.admittedApps(over), v.settings[over].MaxApps))
		case !a.Active && hasRoom.of(leaf, func() bool { return v.queueWithMoreApps(leaf, 1) < 0 }):
			return about(v.Names[leaf], rule.Broken(m.Index, "app held back below max_apps", "%s is not admitted, though no queue at or above its own is at its max_apps", v.describe(a.ID)))
		}
		return about(v.Names[leaf], checkAdmissionHolds(v, m, a))
	})
}
