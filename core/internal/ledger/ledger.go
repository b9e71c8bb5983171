// Package ledger keeps the state of a cluster for either scheduler: who holds
// what, where, and who wants more. Q and A are what the scheduler itself keeps
// for each queue and app.
package ledger

import (
	"errors"
	"slices"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/internal/sched/seam"
)

// ErrOtherQueues refuses a change of configuration that would change the queue tree.
var ErrOtherQueues = errors.New("a change of configuration must list the same queues in the same order")

// Account totals an app, a user in a leaf, or a queue. Used leaves out Reserved.
type Account struct{ Used, Reserved, Pending resource.Vector }

// Held is what is used or reserved.
func (a *Account) Held() resource.Vector { return a.Used.Add(a.Reserved) }

func (a *Account) add(d Account) {
	a.Used, a.Reserved, a.Pending = a.Used.Add(d.Used), a.Reserved.Add(d.Reserved), a.Pending.Add(d.Pending)
}

// Queue is a node of the queue tree.
type Queue[Q, A any] struct {
	Account
	Own      Q
	Name     string
	Parent   *Queue[Q, A]
	Children []*Queue[Q, A]
	Apps     []*App[Q, A] // oldest first
	users    map[string]*Account
}

// App is a live application.
type App[Q, A any] struct {
	Account
	cluster.App
	Own          A
	Leaf         *Queue[Q, A]
	Owner        *Account // its user's, in its leaf
	Age          int64    // lower is older
	Active       bool
	Ended        bool
	Requests     []*Request         // by priority
	Containers   []*Container[Q, A] // oldest first
	Reservations []*Container[Q, A]
	held         []cluster.Ask // made before the AM ran
}

// Request is an app's demand at one priority.
type Request struct {
	cluster.Ask
	Reserved int64 // nodes reserved for it
	Retries  int64 // times that those have been found still too full
}

// Container is running or reserved.
type Container[Q, A any] struct {
	cluster.Container
	Holder  *App[Q, A]
	Host    *Node[Q, A]
	Request *Request
	Gone    bool
	Marked  bool // warned by the fair scheduler
}

// Node is a machine.
type Node[Q, A any] struct {
	cluster.NodeState
	Containers  []*Container[Q, A] // oldest first
	Reservation *Container[Q, A]
}

// Free is what no running container uses.
func (n *Node[Q, A]) Free() resource.Vector { return n.Capacity.Sub(n.Used) }

// Ledger is a cluster's state. It implements cluster.Events.
type Ledger[Q, A any] struct {
	Now    int64
	Total  resource.Vector
	Queues []*Queue[Q, A] // root first, parents before children
	Nodes  []*Node[Q, A]
	Apps   []*App[Q, A]
	// Resized is called after a node joins or leaves.
	Resized func()
	// AppsChanged is called after an app enters or leaves a leaf.
	AppsChanged func(leaf *Queue[Q, A], app *App[Q, A])
	Reporting   *seam.Reporting

	sizes  scale.Sizes
	queues map[string]*Queue[Q, A]
	nodes  map[int64]*Node[Q, A]
	apps   map[int64]*App[Q, A]
	serial int64
}

// New returns an empty cluster. The caller sets Resized, AppsChanged and Reporting.
func New[Q, A any](names []string, sizes scale.Sizes) (*Ledger[Q, A], error) {
	if err := sizes.Validate(); err != nil {
		return nil, err
	}
	parents, err := queuetree.Parents(names)
	if err != nil {
		return nil, err
	}
	l := &Ledger[Q, A]{
		sizes: sizes, queues: map[string]*Queue[Q, A]{}, nodes: map[int64]*Node[Q, A]{}, apps: map[int64]*App[Q, A]{},
	}
	for i, name := range names {
		q := &Queue[Q, A]{Name: name}
		if i > 0 {
			q.Parent = l.Queues[parents[i]]
			q.Parent.Children = append(q.Parent.Children, q)
		}
		l.Queues, l.queues[name] = append(l.Queues, q), q
	}
	return l, nil
}

// Node returns the node with this id, or nil.
func (l *Ledger[Q, A]) Node(id int64) *Node[Q, A] { return l.nodes[id] }

// App returns the live app with this id, or nil.
func (l *Ledger[Q, A]) App(id int64) *App[Q, A] { return l.apps[id] }

// Request returns the app's request at a priority, or nil.
func (a *App[Q, A]) Request(priority int64) *Request {
	for _, r := range a.Requests {
		if r.Priority == priority {
			return r
		}
	}
	return nil
}

// AwaitsMaster reports whether the app's AM has yet to be placed.
func (a *App[Q, A]) AwaitsMaster() bool { return !a.Master.IsZero() && a.Requests[0].Count > 0 }

func (a *App[Q, A]) book(d Account) {
	a.add(d)
	a.Owner.add(d)
	for q := a.Leaf; q != nil; q = q.Parent {
		q.add(d)
	}
}

func (l *Ledger[Q, A]) container(a *App[Q, A], r *Request, n *Node[Q, A]) *Container[Q, A] {
	l.serial++
	return &Container[Q, A]{
		Container: cluster.Container{ID: l.serial, App: a.ID, Node: n.ID, Priority: r.Priority, Size: r.Size, Master: r.Priority == 0},
		Holder:    a, Host: n, Request: r,
	}
}

// Allocate starts one container of a request on a node.
func (l *Ledger[Q, A]) Allocate(a *App[Q, A], r *Request, n *Node[Q, A]) {
	c := l.container(a, r, n)
	a.Containers, n.Containers = append(a.Containers, c), append(n.Containers, c)
	n.Used = n.Used.Add(r.Size)
	r.Count--
	r.Retries = 0
	a.book(Account{Used: r.Size, Pending: r.Size.Times(-1)})
	l.reportContainer(c)
	if c.Master {
		for _, ask := range a.held {
			a.want(ask)
		}
		a.held = nil
	}
}

// Reserve holds a node, which must not be reserved, for a request.
func (l *Ledger[Q, A]) Reserve(a *App[Q, A], r *Request, n *Node[Q, A]) {
	n.Reservation = l.container(a, r, n)
	a.Reservations = append(a.Reservations, n.Reservation)
	r.Reserved++
	a.book(Account{Reserved: r.Size})
	l.reportReservation(n.Reservation)
}

// Unreserve drops a node's reservation.
func (l *Ledger[Q, A]) Unreserve(n *Node[Q, A]) {
	c := n.Reservation
	n.Reservation, c.Gone = nil, true
	c.Holder.Reservations = without(c.Holder.Reservations, c)
	c.Request.Reserved--
	c.Holder.book(Account{Reserved: c.Size.Times(-1)})
	l.reportReservation(c)
}

// Kill ends a container that still runs, and with an AM its whole app.
func (l *Ledger[Q, A]) Kill(c *Container[Q, A]) {
	switch {
	case c.Gone:
	case c.Master:
		l.Stop(c.App)
	default:
		c.Holder.Containers = without(c.Holder.Containers, c)
		l.vacate(c)
	}
}

// vacate frees a container that the caller takes off its app's list.
func (l *Ledger[Q, A]) vacate(c *Container[Q, A]) {
	c.Gone = true
	c.Host.Containers = without(c.Host.Containers, c)
	c.Host.Used = c.Host.Used.Sub(c.Size)
	c.Holder.book(Account{Used: c.Size.Times(-1)})
	l.reportContainer(c)
}

func without[T comparable](list []T, item T) []T {
	i := slices.Index(list, item)
	return slices.Delete(list, i, i+1)
}
