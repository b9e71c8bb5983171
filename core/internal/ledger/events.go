package ledger

import (
	"fmt"
	"slices"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
)

// MaxCount is the most containers that one ask may name.
const MaxCount = 1 << 20

// Join implements cluster.Events.
func (l *Ledger[Q, A]) Join(id int64, capacity resource.Vector) error {
	if id <= 0 || l.nodes[id] != nil {
		return fmt.Errorf("node %d: the id must be positive and not in use", id)
	}
	if err := scale.CheckAmount("a node's capacity", capacity); err != nil {
		return err
	}
	n := &Node[Q, A]{NodeState: cluster.NodeState{ID: id, Capacity: capacity}}
	l.Nodes, l.nodes[id] = append(l.Nodes, n), n
	l.Total = l.Total.Add(capacity)
	l.reportNode(n, true)
	l.Resized()
	return nil
}

// Leave implements cluster.Events.
func (l *Ledger[Q, A]) Leave(id int64) {
	n := l.nodes[id]
	if n == nil {
		return
	}
	if n.Reservation != nil {
		l.Unreserve(n)
	}
	for _, c := range slices.Clone(n.Containers) {
		l.Kill(c)
	}
	delete(l.nodes, id)
	l.Nodes = without(l.Nodes, n)
	l.Total = l.Total.Sub(n.Capacity)
	l.reportNode(n, false)
	l.Resized()
}

// Submit implements cluster.Events.
func (l *Ledger[Q, A]) Submit(spec cluster.App) error {
	leaf := l.queues[spec.Queue]
	switch {
	case l.apps[spec.ID] != nil:
		return fmt.Errorf("app %d is already running", spec.ID)
	case leaf == nil || len(leaf.Children) > 0:
		return fmt.Errorf("app %d: %q is not a leaf queue", spec.ID, spec.Queue)
	}
	if err := l.checkSize(spec.ID, spec.Master); err != nil {
		return err
	}
	if leaf.users == nil {
		leaf.users = map[string]*Account{}
	}
	if leaf.users[spec.User] == nil {
		leaf.users[spec.User] = &Account{}
	}
	l.serial++
	a := &App[Q, A]{App: spec, Leaf: leaf, Owner: leaf.users[spec.User], Age: l.serial}
	if !spec.Master.IsZero() {
		a.Master = l.sizes.Round(spec.Master)
		a.want(cluster.Ask{App: a.ID, Count: 1, Size: a.Master})
	}
	l.Apps, leaf.Apps, l.apps[a.ID] = append(l.Apps, a), append(leaf.Apps, a), a
	l.AppsChanged(leaf, a)
	return nil
}

func (l *Ledger[Q, A]) checkSize(app int64, size resource.Vector) error {
	if size.HasNegative() || !size.Fits(l.sizes.Max) {
		return fmt.Errorf("app %d asks for %v; sizes run from 0 to the maximum allocation, %v", app, size, l.sizes.Max)
	}
	return nil
}

// Ask implements cluster.Events.
func (l *Ledger[Q, A]) Ask(ask cluster.Ask) error {
	if ask.Priority < 1 || ask.Count < 0 || ask.Count > MaxCount {
		return fmt.Errorf("app %d asks for %d containers at priority %d; counts run from 0 to %d and priorities from 1",
			ask.App, ask.Count, ask.Priority, MaxCount)
	}
	if err := l.checkSize(ask.App, ask.Size); err != nil {
		return err
	}
	a := l.apps[ask.App]
	if a == nil {
		return nil
	}
	ask.Size = l.sizes.Round(ask.Size)
	r := a.Request(ask.Priority)
	if r != nil && r.Size != ask.Size {
		return fmt.Errorf("app %d asks for %v at priority %d, where it asked for %v before", a.ID, ask.Size, ask.Priority, r.Size)
	}
	if a.AwaitsMaster() {
		a.held = append(slices.DeleteFunc(a.held, func(old cluster.Ask) bool { return old.Priority == ask.Priority }), ask)
	} else {
		a.want(ask)
	}
	return nil
}

func (a *App[Q, A]) want(ask cluster.Ask) {
	r := a.Request(ask.Priority)
	if r == nil {
		r = &Request{}
		at := slices.IndexFunc(a.Requests, func(later *Request) bool { return later.Priority > ask.Priority })
		if at < 0 {
			at = len(a.Requests)
		}
		a.Requests = slices.Insert(a.Requests, at, r)
	}
	a.book(Account{Pending: ask.Size.Times(ask.Count - r.Count)})
	r.Ask = ask
}

// Finish implements cluster.Events.
func (l *Ledger[Q, A]) Finish(app int64, count int) {
	a := l.apps[app]
	if a == nil {
		return
	}
	// The AM, if there is one, is the oldest container. It moves up to the first that stays.
	masters := 0
	if len(a.Containers) > 0 && a.Containers[0].Master {
		masters = 1
	}
	count = min(max(count, 0), len(a.Containers)-masters)
	for _, c := range a.Containers[masters:][:count] {
		l.vacate(c)
	}
	copy(a.Containers[count:], a.Containers[:masters])
	a.Containers = a.Containers[count:]
}

// Stop implements cluster.Events.
func (l *Ledger[Q, A]) Stop(app int64) {
	a := l.apps[app]
	if a == nil {
		return
	}
	for _, c := range slices.Clone(a.Reservations) {
		l.Unreserve(c.Host)
	}
	for _, c := range a.Containers {
		l.vacate(c)
	}
	for _, r := range a.Requests {
		r.Count = 0
	}
	a.book(Account{Pending: a.Pending.Times(-1)})
	a.Containers, a.Ended = nil, true
	delete(l.apps, app)
	l.Apps, a.Leaf.Apps = without(l.Apps, a), without(a.Leaf.Apps, a)
	l.AppsChanged(a.Leaf, a)
}

// Advance implements cluster.Events.
func (l *Ledger[Q, A]) Advance(ms int64) { l.Now += max(ms, 0) }
