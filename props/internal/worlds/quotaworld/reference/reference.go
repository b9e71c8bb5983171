// Package reference is a plain scheduler of the quota world that has every feature.
// It starts asks by priority and age on the first node with room, and preempts the least urgent and newest.
package reference

import (
	"cmp"
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/scenario"
)

// A Scheduler has no state but the books.
type Scheduler struct{}

// New returns the scheduler.
func New(scenario.Quota) Scheduler { return Scheduler{} }

// Schedule goes through the waiting asks once.
func (Scheduler) Schedule(b *books.Books) {
	// A claimant keeps its node while victims exit there, or what they leave would go to their replacements.
	for _, ask := range b.Asks(books.Waiting) {
		if ask.Reserved != nil && isAdmitted(b, ask) {
			start(b, ask)
		}
		if ask.Reserved != nil && ask.Reserved.Exiting.Equal(nil) {
			b.Unreserve(ask)
		}
	}
	waiting := b.Asks(books.Waiting)
	slices.SortStableFunc(waiting, func(x, y *books.Ask) int { return cmp.Compare(y.Priority, x.Priority) })
	for at := 0; at < len(waiting); at++ {
		ask := waiting[at]
		switch {
		case ask.State != books.Waiting || ask.Reserved != nil || !isAdmitted(b, ask):
		case ask.Gang:
			startGang(b, ask)
		case !start(b, ask) && preemptFor(b, ask):
			start(b, ask)
			at = -1 // Victims may have left room for the asks that came before.
		}
	}
}

func isAdmitted(b *books.Books, ask *books.Ask) bool {
	for q := range ask.Queue.Path() {
		if q.MaxApps == 0 {
			continue
		}
		apps := map[int64]bool{}
		for _, other := range b.Asks(books.Running, books.Exiting) {
			if q.Contains(other.Queue) {
				apps[other.App] = true
			}
		}
		if !apps[ask.App] && int64(len(apps)) >= q.MaxApps {
			return false
		}
	}
	return true
}

func total(asks []*books.Ask, counts func(*books.Ask) bool) (sum scenario.Amounts) {
	for _, ask := range asks {
		if counts(ask) {
			sum = sum.Add(ask.Size)
		}
	}
	return sum
}

// withinLimits reports whether an ask's queues and user may grow by size once some asks are gone. Room under a maximum is kept for claimants.
func withinLimits(b *books.Books, ask *books.Ask, size scenario.Amounts, gone []*books.Ask) bool {
	for q := range ask.Queue.Path() {
		inQueue := func(other *books.Ask) bool { return q.Contains(other.Queue) }
		ofUser := func(other *books.Ask) bool { return inQueue(other) && other.User == ask.User }
		claims := func(other *books.Ask) bool { return inQueue(other) && other.Reserved != nil && ask.Reserved == nil }
		if len(q.Max) > 0 && !size.FitsLimit(q.Used.Add(total(b.Asks(books.Waiting), claims)).Sub(total(gone, inQueue)), q.Max) ||
			len(q.UserMax) > 0 && !size.FitsLimit(total(b.Asks(books.Running, books.Exiting), ofUser), q.UserMax) {
			return false
		}
	}
	return true
}

func mayUse(b *books.Books, ask *books.Ask, n *books.Node) bool {
	return (ask.PinnedTo == n.ID || ask.PinnedTo == 0 && !n.Cordoned) &&
		!slices.ContainsFunc(b.Asks(books.Waiting), func(other *books.Ask) bool { return other.Reserved == n && other != ask })
}

func fitsWithout(b *books.Books, ask *books.Ask, n *books.Node, gone []*books.Ask) bool {
	room := n.Free().Add(total(gone, func(other *books.Ask) bool { return other.Node == n }))
	return ask.Size.Fits(room) && mayUse(b, ask, n) && withinLimits(b, ask, ask.Size, gone)
}

func start(b *books.Books, ask *books.Ask) bool {
	at := slices.IndexFunc(b.Nodes, func(n *books.Node) bool { return fitsWithout(b, ask, n, nil) })
	if at >= 0 {
		b.Start(ask, b.Nodes[at])
	}
	return at >= 0
}

func startGang(b *books.Books, first *books.Ask) {
	members := slices.DeleteFunc(b.Asks(books.Waiting), func(ask *books.Ask) bool { return ask.App != first.App })
	var places []*books.Node
	for _, n := range b.Nodes {
		for free := n.Free(); mayUse(b, first, n) && first.Size.Fits(free) && len(places) < len(members); free = free.Sub(first.Size) {
			places = append(places, n)
		}
	}
	if len(places) < len(members) || !withinLimits(b, first, first.Size.Times(int64(len(members))), nil) {
		return
	}
	for i, member := range members {
		b.Start(member, places[i])
	}
}
