package rules

import (
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/target"
)

var onlyWhatWasAsked = check{
	name: "only-what-was-asked",
	doc: "Every decision is about an ask that is there, and suits its state. An ask starts once, on a node that is there: " +
		"the one that it is pinned to, or else one that is not cordoned. Only an ask that could never start is rejected, or a gang that has had its chance.",
	placing: func(a *audit, ask *books.Ask, n *books.Node) *rule.Violation {
		switch {
		case ask.PinnedTo != 0 && ask.PinnedTo != n.ID:
			return a.violation(ask.Queue, "pinned ask on another node", "%s is pinned to node %d, and is placed on node %d", describe(ask), ask.PinnedTo, n.ID).As(rule.Severe)
		case n.Cordoned && ask.PinnedTo == 0 && ask.Node != n:
			return a.violation(ask.Queue, "ask on a cordoned node", "%s is placed on node %d, which is cordoned", describe(ask), n.ID).As(rule.Severe)
		}
		return nil
	},
	rejecting: func(a *audit, ask *books.Ask) *rule.Violation {
		app, size := a.apps[ask.App], ask.Size
		if ask.Gang {
			size = sizeOf(a.members(ask.App), every)
		}
		hopeless := !size.Fits(a.clusterSize()) || !slices.ContainsFunc(a.Nodes, func(n *books.Node) bool { return isOpenTo(n, ask) && ask.Size.Fits(n.Size) })
		for q := range ask.Queue.Path() {
			hopeless = hopeless || !within(size, q.Max) || !within(size, q.UserMax)
		}
		if hopeless || ask.Gang && (app.offered || a.inBrokenGang(ask)) {
			return nil
		}
		return a.violation(ask.Queue, "ask rejected for no reason", "%s is rejected, though an empty cluster would have room for it within its limits", describe(ask)).As(rule.Severe)
	},
}

var nodeCapacity = check{
	name: "node-capacity",
	doc:  "An ask fits the free room of the node on which it is placed. Victims that have not exited still count.",
	placing: func(a *audit, ask *books.Ask, n *books.Node) *rule.Violation {
		if ask.Node == n || ask.Size.Fits(n.Free()) {
			return nil
		}
		return a.violation(ask.Queue, "node overcommitted", "%s is placed on node %d, which has %v and already holds %v", describe(ask), n.ID, n.Size, n.Used).As(rule.Severe)
	},
}

var queueMax = check{
	name: "queue-max",
	doc:  "No placement takes a queue past its maximum in a resource that the ask needs. A lowered maximum or a resized ask may leave it there.",
	placing: func(a *audit, ask *books.Ask, _ *books.Node) *rule.Violation {
		for q := range ask.Queue.Path() {
			if ask.Node == nil && !ask.Size.FitsLimit(q.Used, q.Max) {
				return a.violation(q, "queue past its maximum", "%s is placed while %s holds %v, and its maximum is %v", describe(ask), q.Name, q.Used, q.Max).As(rule.Severe)
			}
		}
		return nil
	},
}

var userLimit = check{
	name: "user-limit",
	doc:  "No placement takes a user past the user_max of a queue.",
	placing: func(a *audit, ask *books.Ask, _ *books.Node) *rule.Violation {
		for q := range ask.Queue.Path() {
			if ask.Node == nil && len(q.UserMax) > 0 && !ask.Size.FitsLimit(a.usedBy(ask.User, q), q.UserMax) {
				return a.violation(q, "user past the limit", "%s is placed while its user %s holds %v in %s, whose user_max is %v", describe(ask), ask.User, a.usedBy(ask.User, q), q.Name, q.UserMax)
			}
		}
		return nil
	},
}

var appLimit = check{
	name: "app-limit",
	doc:  "An app gets its first room only while fewer than max_apps others hold any, or did when it reserved a node. An app that has had no ask for a time begins anew.",
	placing: func(a *audit, ask *books.Ask, _ *books.Node) *rule.Violation {
		app, q, kind := a.apps[ask.App], a.fullOfApps(ask), "too many apps admitted"
		if app.admitted || q == nil {
			return nil
		}
		if app.idle {
			kind = "app that was idle passes max_apps"
		}
		return a.violation(q, kind, "%s is placed, so that %d apps hold room in %s; its max_apps is %d", describe(ask), a.otherApps(q, ask.App, books.Running, books.Held)+1, q.Name, q.MaxApps)
	},
}

// fullOfApps returns the nearest queue of an ask in which max_apps other apps hold room, or nil.
func (a *audit) fullOfApps(ask *books.Ask) *books.Queue {
	for q := range ask.Queue.Path() {
		if q.MaxApps > 0 && a.otherApps(q, ask.App, books.Running, books.Held) >= q.MaxApps {
			return q
		}
	}
	return nil
}

var gangStartsWhole = check{
	name: "gang-starts-whole",
	doc:  "The members of a gang start in one step, or not at all. Members that were withdrawn, preempted or lost with a node no longer count.",
	stepped: func(a *audit, _ *books.Report) *rule.Violation {
		for _, ask := range a.Asks() {
			app := a.apps[ask.App]
			switch {
			case !ask.Gang || !app.started:
			case ask.State == books.Waiting || ask.State == books.Held:
				return a.violation(ask.Queue, "gang started in part", "the gang of app %d has started, and its %s is still %s", ask.App, describe(ask), ask.State).As(rule.Severe)
			case app.rejected:
				return a.violation(ask.Queue, "gang started in part", "the gang of app %d has started with %s, though other members were rejected", ask.App, describe(ask)).As(rule.Severe)
			}
		}
		return nil
	},
}

var servedInOrder = check{
	name: "served-in-order",
	doc: "With priority-order, no ask takes room that a more urgent ask of its leaf could have had. Apps may take turns by their most urgent ask. " +
		"Excused are gangs, asks that have a reservation or victims, and room under a maximum that is kept for a reservation.",
	placing: func(a *audit, ask *books.Ask, n *books.Node) *rule.Violation {
		if !a.has(target.PriorityOrder) || ask.Node != nil || ask.Reserved != nil || a.claimants[ask.ID] {
			return nil
		}
		ofApp := ask.Priority
		for _, other := range a.members(ask.App, books.Waiting) {
			ofApp = max(ofApp, other.Priority)
		}
		for _, other := range a.Asks(books.Waiting) {
			first := other.Priority > ofApp || other.App == ask.App && other.Priority > ask.Priority
			if first && other.Queue == ask.Queue && other.Reserved == nil && !a.claimants[other.ID] && a.couldStartOn(other, n) && a.fitsBesideReservations(other) {
				return a.violation(ask.Queue, "less urgent ask served first", "%s, of priority %d, is placed on node %d, where %s, of priority %d, could have started",
					describe(ask), ask.Priority, n.ID, describe(other), other.Priority)
			}
		}
		return nil
	},
}
