// Package books keeps the state of a cluster in the quota world: its nodes, queues and asks, and who holds what.
//
// A scheduler that target.FromScheduler drives reads the books, and calls Start, Preempt and the like.
// It must not change any field. The books only count: they refuse no decision for passing a limit.
package books

import (
	"iter"
	"slices"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/scenario"
)

// Books are the state of one cluster.
type Books struct {
	// Now is the clock, in milliseconds from 0.
	Now        int64
	Preemption scenario.QuotaPreemption
	// Queues has root first, and parents before their children.
	Queues []*Queue
	// Nodes are those that have not left, oldest first.
	Nodes []*Node

	asks      []*Ask
	byID      map[int64]*Ask
	decisions []Decision
}

// A Queue is its present settings, and what the asks in and below it hold.
type Queue struct {
	scenario.QuotaQueue
	// Parent is nil for root.
	Parent *Queue
	// Used includes Exiting, which is what victims still hold.
	Used, Exiting scenario.Amounts
}

// Path yields the queue and then each one above it.
func (q *Queue) Path() iter.Seq[*Queue] {
	return func(yield func(*Queue) bool) {
		for at := q; at != nil && yield(at); {
			at = at.Parent
		}
	}
}

// Contains reports whether the other queue is this one or lies below it.
func (q *Queue) Contains(other *Queue) bool {
	for other != nil && other != q {
		other = other.Parent
	}
	return other == q
}

// A Node is its present size and state, and what is placed on it.
type Node struct {
	ID       int64
	Size     scenario.Amounts
	Cordoned bool
	// Used includes Exiting, which is what victims still hold.
	Used, Exiting scenario.Amounts
}

// Free returns the room that is left. It is negative where the node has shrunk below what it holds.
func (n *Node) Free() scenario.Amounts { return n.Size.Sub(n.Used) }

// A State is a stage in the life of an ask.
type State string

// The states. In all but Waiting and Ended, an ask holds room on its node and in its queues.
const (
	Waiting State = "waiting"
	Held    State = "held" // it has room, and waits for the rest of its gang
	Running State = "running"
	Exiting State = "exiting" // it was preempted, and is not gone yet
	Ended   State = "ended"
)

// An Ask is one container or pod. The members of a gang are the asks of one app.
type Ask struct {
	ID, App  int64
	Queue    *Queue
	User     string
	Size     scenario.Amounts
	Priority int64
	Gang     bool
	// PinnedTo is the id of the only node that it may use, or 0.
	PinnedTo int64
	// Since is when it was requested.
	Since int64

	State State
	// Node is where it holds room, and Reserved a node that is kept for it while it waits. Either may be nil.
	Node, Reserved *Node
	// Claimant is the id of the ask that it was preempted for, or 0.
	Claimant int64
}

// New returns the books of a cluster with no nodes.
func New(setup scenario.Quota) *Books {
	filled := scenario.Setup{Quota: &setup}.Filled().Quota
	b := &Books{Preemption: *filled.Preemption, byID: map[int64]*Ask{}}
	for _, settings := range filled.Queues {
		b.Queues = append(b.Queues, &Queue{QuotaQueue: settings, Parent: b.Queue(queuetree.ParentOf(settings.Name))})
	}
	return b
}

// Asks returns a new list of the asks in any of these states, oldest first. With no state, it lists all that have not ended.
func (b *Books) Asks(states ...State) (asks []*Ask) {
	for _, a := range b.asks {
		if len(states) == 0 || slices.Contains(states, a.State) {
			asks = append(asks, a)
		}
	}
	return asks
}

// Ask returns the ask with this id, or nil if there is none or it has ended.
func (b *Books) Ask(id int64) *Ask { return b.byID[id] }

// Node returns the node with this id, or nil.
func (b *Books) Node(id int64) *Node { return find(b.Nodes, func(n *Node) bool { return n.ID == id }) }

// Queue returns the queue with this path, or nil.
func (b *Books) Queue(name string) *Queue {
	return find(b.Queues, func(q *Queue) bool { return q.Name == name })
}

func find[T any](items []*T, matches func(*T) bool) *T {
	at := slices.IndexFunc(items, matches)
	if at < 0 {
		return nil
	}
	return items[at]
}

// Follow enters a step of a valid scenario. target.FromScheduler calls it, so a scheduler need not.
func (b *Books) Follow(step scenario.Step) {
	switch {
	case step.SetNode != nil:
		n := b.Node(step.SetNode.Node)
		if n == nil {
			n = &Node{ID: step.SetNode.Node}
			b.Nodes = append(b.Nodes, n)
		}
		n.Size, n.Cordoned = slices.Clone(step.SetNode.Size), step.SetNode.Cordoned
	case step.Leave != nil:
		b.leave(b.Node(step.Leave.Node))
	case step.Request != nil:
		b.request(step.Request)
	case step.Withdraw != nil:
		b.endAll(func(a *Ask) bool { return a.ID == step.Withdraw.Ask })
	case step.Resize != nil:
		a := b.Ask(step.Resize.Ask)
		if a != nil && a.State != Exiting {
			a.count(-1)
			a.Size = slices.Clone(step.Resize.Size)
			a.count(1)
		}
	case step.Stop != nil:
		b.endAll(func(a *Ask) bool { return a.App == step.Stop.App })
	case step.Exit != nil:
		b.endAll(func(a *Ask) bool { return a.State == Exiting })
	case step.Advance != nil:
		b.Now += step.Advance.By
	case step.Reconfigure != nil:
		for i, settings := range (scenario.Setup{Quota: &scenario.Quota{Queues: step.Reconfigure.Quota}}).Filled().Quota.Queues {
			b.Queues[i].QuotaQueue = settings
		}
	}
}

func (b *Books) request(r *scenario.Request) {
	ask := Ask{
		App: r.App, Queue: b.Queue(r.Queue), User: r.User, Size: slices.Clone(r.Size),
		Priority: r.Priority, Gang: r.Gang, PinnedTo: r.Node, Since: b.Now, State: Waiting,
	}
	for i := range r.Count {
		ask.ID = r.Ask + i
		b.byID[ask.ID] = new(ask)
		b.asks = append(b.asks, b.byID[ask.ID])
	}
}

func (b *Books) leave(n *Node) {
	if n == nil {
		return
	}
	b.endAll(func(a *Ask) bool { return a.Node == n })
	b.Nodes = slices.DeleteFunc(b.Nodes, func(other *Node) bool { return other == n })
	for _, a := range b.asks {
		if a.Reserved == n {
			a.Reserved = nil
		}
	}
}

func (b *Books) endAll(ends func(*Ask) bool) {
	b.asks = slices.DeleteFunc(b.asks, func(a *Ask) bool {
		if ends(a) {
			a.move(Ended, nil)
			delete(b.byID, a.ID)
		}
		return a.State == Ended
	})
}

func (a *Ask) move(state State, node *Node) {
	a.count(-1)
	a.State, a.Node, a.Reserved = state, node, nil
	a.count(1)
}

// count adds what the ask holds to its node and queues, or with a sign of −1 takes it off.
func (a *Ask) count(sign int64) {
	if a.Node == nil {
		return
	}
	size := a.Size.Times(sign)
	add := func(used, exiting *scenario.Amounts) {
		*used = used.Add(size)
		if a.State == Exiting {
			*exiting = exiting.Add(size)
		}
	}
	add(&a.Node.Used, &a.Node.Exiting)
	for q := range a.Queue.Path() {
		add(&q.Used, &q.Exiting)
	}
}
