package rules

import (
	"slices"

	"github.com/snag/snag/core/fair"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/internal/sched/share"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/target"
)

var guaranteeWithinMax = rule.Rule{
	Name: "guarantee-within-max",
	Doc: "A queue's guarantee or fair share lies between zero and its maximum, in every resource. " +
		"In the capacity world both are the configured percentages of the cluster, to within rounding. " +
		"A setup or snapshot that breaks this is refused as a bad file.",
	Check: eachMoment(func(h *history.History, m *history.Moment) *rule.Violation {
		for i, q := range m.After.Queues {
			low, high := q.Guaranteed, &q.Max
			if h.Fair != nil {
				low, high = q.Share, h.Fair.Queues[i].Max
			}
			if low.HasNegative() || high != nil && !low.Fits(*high) && (i > 0 || h.Fair == nil) {
				return about(q.Name, rule.Broken(m.Index, "guarantee above maximum", "%s is promised %v, which is not between zero and its maximum, %v", q.Name, low, high))
			}
			if h.Fair != nil || m.Join == nil && m.Leave == nil && q.Guaranteed == m.Before.Queues[i].Guaranteed && q.Max == m.Before.Queues[i].Max {
				continue
			}
			guaranteed, most, slack := 100.0, 100.0, scale.Down(m.Total, 1e-4)
			for at := i; at > 0; at = h.Parents[at] {
				guaranteed, most = guaranteed*h.Capacity.Queues[at].Capacity/100, most*h.Capacity.Queues[at].Max/100
				slack = slack.Add(both(1))
			}
			if !near(h.Calculator, q.Guaranteed, scale.Down(m.Total, guaranteed), slack) || !near(h.Calculator, q.Max, scale.Down(m.Total, most), slack) {
				return about(q.Name, rule.Broken(m.Index, "guarantee or maximum is off",
					"%s reports a guarantee of %v and a maximum of %v, but is set to %.6g%% and %.6g%% of a cluster of %v", q.Name, q.Guaranteed, q.Max, guaranteed, most, m.Total))
			}
		}
		return nil
	}),
}

var nodeCapacity = rule.Rule{
	Name: "node-capacity",
	Doc:  "A node's containers fit the node. The memory calculator may overcommit vcores.",
	Check: eachMoment(func(h *history.History, m *history.Moment) *rule.Violation {
		for _, n := range m.After.Nodes {
			if !h.Calculator.Fits(n.Used, h.Nodes[n.ID]) {
				return rule.Broken(m.Index, "node overcommitted", "node %d runs %v of containers, and has only %v", n.ID, n.Used, h.Nodes[n.ID]).As(rule.Severe)
			}
		}
		return nil
	}),
}

var queueMax = rule.Rule{
	Name: "queue-max",
	Doc:  "No allocation takes a queue past its maximum. A shrinking cluster may leave it there.",
	Check: eachMoment(func(h *history.History, m *history.Moment) *rule.Violation {
		for i, q := range m.After.Queues {
			if before, most := m.Before.Queues[i].Used, h.Max(m, i); most != nil && !q.Used.Fits(before) && !h.Calculator.Fits(q.Used, *most) {
				return about(q.Name, rule.Broken(m.Index, "queue past its maximum", "%s grew from %v to %v, and its maximum is %v", q.Name, before, q.Used, *most).As(rule.Severe))
			}
		}
		return nil
	}),
}

var userLimit = rule.Rule{
	Name: "user-limit",
	Doc: "A user who is given more ends at most one container above the user limit. " +
		"The limit moves within a heartbeat, so the rule takes the highest that it can have been.",
	Check: eachMoment(func(h *history.History, m *history.Moment) *rule.Violation {
		if m.Heartbeat == nil {
			return nil
		}
		given := append(history.Missing(m.After.Containers, m.Before.Containers), history.MissingReservations(m.After.Reservations, m.Before.Reservations)...)
		for _, c := range given {
			leaf, user := h.Leaf(c.App), h.Apps[c.App].User
			largest := map[string]resource.Vector{} // of what each user of the leaf was given
			for _, other := range given {
				if app := h.Apps[other.App]; app.Leaf == leaf {
					largest[app.User] = largest[app.User].Max(other.Vector())
				}
			}
			users := usersOf(h, m.After, leaf)
			held, limit := users[user].held, highestUserLimit(h, m, leaf, user, users, largest)
			if !held.Fits(usersOf(h, m.Before, leaf)[user].held) && h.Calculator.Compare(m.Total, held.Sub(largest[user]), limit) > 0 {
				return about(h.Queues[leaf], rule.Broken(m.Index, "user past the limit",
					"user %s was given a container of up to %v and now holds %v in %s, where the user limit is at most %v", user, largest[user], held, h.Queues[leaf], limit))
			}
		}
		return nil
	}),
}

type userState struct {
	held   resource.Vector
	active bool // an active app of the user's wants more
}

func usersOf(h *history.History, state *target.Cluster, leaf int) map[string]userState {
	users := map[string]userState{}
	for _, a := range state.Apps {
		if app := h.Apps[a.ID]; app.Leaf == leaf {
			u := users[app.User]
			users[app.User] = userState{u.held.Add(a.Used).Add(reservedBy(state, a.ID)), u.active || a.Active && len(a.Asks) > 0}
		}
	}
	return users
}

// highestUserLimit bounds the user limit over a heartbeat, during which the
// users who were served may or may not have counted as active.
func highestUserLimit(h *history.History, m *history.Moment, leaf int, user string, users map[string]userState, served map[string]resource.Vector) resource.Vector {
	least, settings, q := h.Sizes.Min, h.Capacity.Queues[leaf], m.After.Queues[leaf]
	guaranteed := q.Guaranteed.Max(least)
	limit := scale.Up(guaranteed.Max(q.Used.Add(least)), settings.UserLimit)
	sum, n := least, int64(0)
	for name, u := range users {
		if _, wasServed := served[name]; wasServed && name != user {
			limit = limit.Max(u.held)
		} else if u.active || name == user {
			sum, n = sum.Add(u.held), n+1
		}
	}
	limit = scale.CeilTo(limit.Max(scale.Split(sum, n)), least)
	if settings.UserLimitFactor < 0 || q.Guaranteed.IsZero() {
		return limit // later releases of Hadoop lift the factor where nothing is guaranteed
	}
	most := scale.CeilTo(scale.Up(guaranteed, 100*settings.UserLimitFactor), least)
	if h.Calculator == resource.Dominant {
		most = most.Add(least) // the lower limit is chosen first, and rounded up after
	}
	return h.Calculator.Min(m.Total, limit, most)
}

// restingUserLimit is the user limit of a leaf in which nothing moves.
func restingUserLimit(h *history.History, total resource.Vector, state *target.Cluster, leaf int) resource.Vector {
	c, least, settings, q := h.Calculator, h.Sizes.Min, h.Capacity.Queues[leaf], state.Queues[leaf]
	guaranteed := c.Max(total, q.Guaranteed, least)
	current, sum, n := guaranteed, least, int64(0)
	if c.Compare(total, q.Used, guaranteed) >= 0 {
		current = q.Used.Add(least)
	}
	for _, u := range usersOf(h, state, leaf) {
		if u.active {
			sum, n = sum.Add(u.held), n+1
		}
	}
	limit := c.Max(total, scale.Split(sum, max(n, 1)), scale.Up(current, settings.UserLimit))
	if settings.UserLimitFactor >= 0 {
		limit = c.Min(total, limit, scale.Down(guaranteed, 100*settings.UserLimitFactor))
	}
	return scale.CeilTo(limit, least)
}

var onlyStarvedReserve = rule.Rule{
	Name: "only-starved-reserve",
	Doc: "Only a starved app reserves a node. It is starved while below its fair share, " +
		"or if its queue has a timeout for its minimum and was short of that at the last monitor step.",
	Check: func(run *rule.Run) *rule.Violation {
		h := history.Of(run)
		var monitored *target.Cluster
		for _, m := range h.Moments {
			if m.Monitor != nil {
				monitored = m.After
			}
			for _, c := range history.MissingReservations(m.After.Reservations, m.Before.Reservations) {
				leaf, a := h.Leaf(c.App), history.FindApp(m.Before, c.App)
				settings := h.Fair.Queues[leaf]
				if a == nil || below(settings, m.Total, a.Used, a.Share) ||
					monitored != nil && settings.MinTimeout >= 0 && !shortfall(settings, monitored.Queues[leaf]).IsZero() {
					continue
				}
				return about(settings.Name, rule.Broken(m.Index, "reservation by an app that is not starved",
					"app %d reserved node %d while using %v, which is not below its fair share of %v, and %s is not owed its minimum", a.ID, c.Node, a.Used, a.Share, settings.Name))
			}
		}
		return nil
	},
}

func below(q fair.Queue, total, used, due resource.Vector) bool {
	return share.Policy(q.Policy).Below(total, used, due)
}

// shortfall is what a queue lacks of its minimum, as far as it has a use for it.
func shortfall(settings fair.Queue, q target.Queue) resource.Vector {
	return scale.Positive(settings.Min.Min(q.Used.Add(q.Pending)).Sub(q.Used))
}

// withinAMShare reports whether an app's AM runs, or fits its leaf's share for AMs.
func withinAMShare(h *history.History, total resource.Vector, state *target.Cluster, a *target.App) bool {
	leaf := h.Leaf(a.ID)
	settings := h.Fair.Queues[leaf]
	i := slices.IndexFunc(a.Asks, func(ask target.Ask) bool { return ask.Priority == 0 })
	if i < 0 || settings.AMShare < 0 {
		return true
	}
	base, free := state.Queues[leaf].Share, total.Sub(state.Queues[0].Used)
	if settings.Max != nil {
		free = free.Min(*settings.Max)
	}
	if base.Memory == 0 {
		base.Memory = free.Memory
	}
	if base.Vcores == 0 {
		base.Vcores = free.Vcores
	}
	masters := sumOf(state.Containers, func(c *target.Container) bool { return c.AM && h.Leaf(c.App) == leaf })
	return masters.Add(a.Asks[i].Vector()).Fits(scale.Up(base, settings.AMShare))
}

// withinFairLimits reports whether only a lack of room keeps a request waiting.
func withinFairLimits(h *history.History, total resource.Vector, state *target.Cluster, a *target.App, size resource.Vector) bool {
	for q := h.Leaf(a.ID); q >= 0; q = h.Parents[q] {
		if most := h.Fair.Queues[q].Max; most != nil && !state.Queues[q].Used.Add(size).Fits(*most) {
			return false
		}
	}
	return a.Active && withinAMShare(h, total, state, a)
}
