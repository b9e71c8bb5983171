package rules

import (
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/scenario"
)

func sizeOf(asks []*books.Ask, counts func(*books.Ask) bool) (sum scenario.Amounts) {
	for _, ask := range asks {
		if counts(ask) {
			sum = sum.Add(ask.Size)
		}
	}
	return sum
}

func every(*books.Ask) bool { return true }

// within reports whether usage keeps to a limit in every resource that the limit lists.
func within(used, limit scenario.Amounts) bool { return used.FitsLimit(nil, limit) }

// isExcess reports whether an ask is on a node or in a queue that holds more than it may, as after a lowered limit.
func isExcess(ask *books.Ask) bool {
	for q := range ask.Queue.Path() {
		if !within(q.Used.Sub(q.Exiting), q.Max) {
			return true
		}
	}
	return !ask.Node.Used.Sub(ask.Node.Exiting).Fits(ask.Node.Size)
}

func (a *audit) usedBy(user string, q *books.Queue) scenario.Amounts {
	return sizeOf(a.Asks(), func(ask *books.Ask) bool { return ask.Node != nil && ask.User == user && q.Contains(ask.Queue) })
}

// otherApps counts the apps in and below a queue, besides one, that have an ask in one of the states.
func (a *audit) otherApps(q *books.Queue, besides int64, states ...books.State) int64 {
	apps := map[int64]bool{}
	for _, ask := range a.Asks(states...) {
		if ask.App != besides && q.Contains(ask.Queue) {
			apps[ask.App] = true
		}
	}
	return int64(len(apps))
}

// clearlyWithinLimits reports whether no scheduler could refuse an ask's app this much more for a limit, once some
// other asks are gone. A limit that is passed in any resource is a reason, and so is a cluster that is full as a whole.
func (a *audit) clearlyWithinLimits(ask *books.Ask, size scenario.Amounts, gone []*books.Ask) bool {
	for q := range ask.Queue.Path() {
		used := q.Used.Add(size).Sub(sizeOf(gone, func(other *books.Ask) bool { return q.Contains(other.Queue) }))
		if !within(used, q.Max) || q.Parent == nil && !used.Fits(a.clusterSize()) ||
			len(q.UserMax) > 0 && !within(a.usedBy(ask.User, q).Add(size), q.UserMax) {
			return false
		}
	}
	return true
}

// clearlyAdmitted reports whether max_apps cannot be what holds an ask back, however apps are counted.
func (a *audit) clearlyAdmitted(ask *books.Ask) bool {
	for q := range ask.Queue.Path() {
		if q.MaxApps > 0 && len(a.members(ask.App, books.Running)) == 0 && a.otherApps(q, ask.App) >= q.MaxApps {
			return false
		}
	}
	return true
}

func (a *audit) clusterSize() (sum scenario.Amounts) {
	for _, n := range a.Nodes {
		sum = sum.Add(n.Size)
	}
	return sum
}

// isOpenTo reports whether every scheduler would let an ask use a node that has room.
func isOpenTo(n *books.Node, ask *books.Ask) bool {
	return !n.Cordoned && (ask.PinnedTo == 0 || ask.PinnedTo == n.ID) && n.Used.Fits(n.Size)
}

// holders lists the asks besides this one that a node is reserved for.
func (a *audit) holders(n *books.Node, besides *books.Ask) []*books.Ask {
	return slices.DeleteFunc(a.Asks(books.Waiting), func(ask *books.Ask) bool { return ask.Reserved != n || ask == besides })
}

// couldStartOn reports whether nothing but its turn keeps a single ask from a node.
func (a *audit) couldStartOn(ask *books.Ask, n *books.Node) bool {
	return !ask.Gang && isOpenTo(n, ask) && ask.Size.Fits(n.Free()) && len(a.holders(n, ask)) == 0 &&
		a.clearlyWithinLimits(ask, ask.Size, nil) && a.clearlyAdmitted(ask)
}

// fitsBesideReservations reports whether an ask is within its maxima even if room under them is kept for the asks that have reserved a node.
func (a *audit) fitsBesideReservations(ask *books.Ask) bool {
	for q := range ask.Queue.Path() {
		kept := sizeOf(a.Asks(books.Waiting), func(other *books.Ask) bool { return other.Reserved != nil && q.Contains(other.Queue) })
		if !ask.Size.FitsLimit(q.Used.Add(kept), q.Max) {
			return false
		}
	}
	return true
}

// victimsOf lists the victims that were taken for an ask and are not gone yet.
func (a *audit) victimsOf(claimant *books.Ask) []*books.Ask {
	return slices.DeleteFunc(a.Asks(books.Exiting), func(victim *books.Ask) bool { return victim.Claimant != claimant.ID })
}

// members lists the asks of an app that are in one of the states.
func (a *audit) members(app int64, states ...books.State) []*books.Ask {
	return slices.DeleteFunc(a.Asks(states...), func(ask *books.Ask) bool { return ask.App != app })
}
