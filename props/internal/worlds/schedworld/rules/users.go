package rules

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

var userLimit = rule.Rule{
	Name: "user-limit",
	Doc: "A user who is given more ends at most one container above the user limit. " +
		"The limit moves within a heartbeat, so the rule takes the highest that it can have been.",
	Check: eachMoment(func(h *history.History, m *history.Moment) *rule.Violation {
		if m.Heartbeat == nil && m.Schedule == nil {
			return nil
		}
		given := slices.Concat(m.Started, m.Reserved)
		var judged []*history.App
		return firstOf(given, func(c *target.Container) *rule.Violation {
			app := h.Submitted(c.App)
			if slices.ContainsFunc(judged, func(other *history.App) bool { return other.Leaf == app.Leaf && other.User == app.User }) {
				return nil
			}
			judged = append(judged, app)
			return about(h.Names[app.Leaf], checkUserLimit(h, m, app, given))
		})
	}),
}

func checkUserLimit(h *history.History, m *history.Moment, app *history.App, given []target.Container) *rule.Violation {
	after := viewAfter(h, m)
	users := after.usersOf(app.Leaf)
	for _, c := range given {
		other := h.Submitted(c.App)
		if other.Leaf == app.Leaf {
			u := users.find(other.User)
			u.largestGiven = u.largestGiven.Max(c.Vector())
		}
	}
	u, limit := users.find(app.User), after.highestUserLimit(app.Leaf, app.User, users)
	if h.Calculator.Compare(m.Total, u.held.Sub(u.largestGiven), limit) <= 0 || u.held.Fits(viewBefore(h, m).usersOf(app.Leaf).find(app.User).held) {
		return nil
	}
	return rule.Broken(m.Index, "user past the limit", "user %s was given a container of up to %v and now holds %v in %s, where the user limit is at most %v",
		app.User, u.largestGiven, u.held, h.Names[app.Leaf], limit)
}

// A user is one user's part of a leaf.
type user struct {
	name string
	held resource.Vector
	// pending is what the user's admitted apps want, and unreserved the part of that for which no node is reserved.
	pending, unreserved resource.Vector
	largestGiven        resource.Vector // in the heartbeat that is being judged
}

type users []user

// find returns a user, who holds and wants nothing if unknown.
func (all users) find(name string) *user {
	for i := range all {
		if all[i].name == name {
			return &all[i]
		}
	}
	return &user{name: name}
}

func (v view) usersOf(leaf int) (all users) {
	for i := range v.Apps {
		a, app := &v.Apps[i], v.Submitted(v.Apps[i].ID)
		if app.Leaf != leaf {
			continue
		}
		if !slices.ContainsFunc(all, func(u user) bool { return u.name == app.User }) {
			all = append(all, user{name: app.User})
		}
		u, reserved := all.find(app.User), v.reservedBy(a.ID)
		u.held = u.held.Add(a.Used).Add(reserved)
		if a.Active {
			u.pending, u.unreserved = u.pending.Add(pendingOf(a)), u.unreserved.Add(model.Positive(pendingOf(a).Sub(reserved)))
		}
	}
	return all
}

// highestUserLimit bounds a user's limit over a heartbeat, during which the
// users who were served may or may not have counted as active.
func (v view) highestUserLimit(leaf int, name string, all users) resource.Vector {
	least, q := v.Sizes.Min, &v.Queues[leaf]
	limit := model.Up(q.Guaranteed.Max(least).Max(q.Used.Add(least)), v.settings[leaf].UserLimit)
	sum, active := least, int64(0)
	for _, u := range all {
		if !u.largestGiven.IsZero() && u.name != name {
			limit = limit.Max(u.held)
		} else if !u.pending.IsZero() || u.name == name {
			sum, active = sum.Add(u.held), active+1
		}
	}
	limit = model.CeilTo(limit.Max(model.Split(sum, max(active, 1))), least)
	most, capped := v.factorLimit(leaf)
	if !capped {
		return limit
	}
	return v.Calculator.Min(v.total, limit, most)
}

// factorLimit returns the most that user_limit_factor may allow one user, if it sets a limit.
func (v view) factorLimit(leaf int) (most resource.Vector, capped bool) {
	least, factor, guaranteed := v.Sizes.Min, v.settings[leaf].UserLimitFactor, v.Queues[leaf].Guaranteed
	if factor == model.None || guaranteed.IsZero() {
		return most, false // later releases of Hadoop lift the factor where nothing is guaranteed
	}
	most = model.CeilTo(model.Up(guaranteed.Max(least), 100*factor), least)
	if v.Calculator == model.Dominant {
		most = most.Add(least) // the lower limit is chosen first, and rounded up after
	}
	return most, true
}

// userLimit is the limit of each user of a leaf, given those among whom it is divided.
func (v view) userLimit(leaf int, all users) resource.Vector {
	c, least, settings, q := v.Calculator, v.Sizes.Min, &v.settings[leaf], &v.Queues[leaf]
	guaranteed := c.Max(v.total, q.Guaranteed, least)
	current, sum, active := guaranteed, least, int64(0)
	if c.Compare(v.total, q.Used, guaranteed) >= 0 {
		current = q.Used.Add(least)
	}
	for _, u := range all {
		if !u.pending.IsZero() {
			sum, active = sum.Add(u.held), active+1
		}
	}
	limit := c.Max(v.total, model.Split(sum, max(active, 1)), model.Up(current, settings.UserLimit))
	if settings.UserLimitFactor != model.None {
		limit = c.Min(v.total, limit, model.Down(guaranteed, 100*settings.UserLimitFactor))
	}
	return model.CeilTo(limit, least)
}

// withinUserLimit reports whether an app's user stays within the limit after growing by this much.
func (v view) withinUserLimit(a *target.App, growth resource.Vector) bool {
	if !v.Has(model.UserLimits) {
		return true
	}
	app := v.Submitted(a.ID)
	all := v.usersOf(app.Leaf)
	return v.Calculator.Fits(all.find(app.User).held.Add(growth), v.userLimit(app.Leaf, all))
}
