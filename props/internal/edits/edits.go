// Package edits stores the states of a large cluster as what each step changed.
// Whole states would take memory, and time, in proportion to the steps times the cluster's size.
package edits

import (
	"slices"

	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// An Edit turns the five lists of one state into those of the next.
type Edit struct {
	Placements
	queues Splices[target.Queue]
	apps   Splices[target.App]
}

// Placements is the part of an edit for the lists that grow with the number of nodes.
type Placements struct {
	Nodes                    Splices[target.Node]
	Containers, Reservations Splices[target.Container]
}

// An Editor is a player that can say what a step changed, and so need not list the whole cluster.
type Editor interface {
	// DoAsEdit is Do, with the nodes, containers and reservations given as changes to those of
	// its previous reply. Once it has been called, Do is not called again.
	DoAsEdit(scenario.Step) (target.Reply, Placements, error)
}

func (e *Edit) apply(state *target.Cluster) {
	state.Nodes, state.Queues, state.Apps = e.Nodes.apply(state.Nodes), e.queues.apply(state.Queues), e.apps.apply(state.Apps)
	state.Containers, state.Reservations = e.Containers.apply(state.Containers), e.Reservations.apply(state.Reservations)
}

// Equal reports whether two edits of one state give the same state.
func (e *Edit) Equal(other *Edit) bool {
	if e == nil || other == nil {
		return e == other
	}
	return e.Nodes.equal(other.Nodes, equal) && e.queues.equal(other.queues, equal) && e.apps.equal(other.apps, SameApp) &&
		e.Containers.equal(other.Containers, equal) && e.Reservations.equal(other.Reservations, equal)
}

// SameApp reports whether two apps are equal in every field.
func SameApp(a, b *target.App) bool {
	return a.ID == b.ID && a.Active == b.Active && a.Used == b.Used && a.Share == b.Share && slices.Equal(a.Asks, b.Asks)
}

// SetLists gives a state the five lists of another, without copying them.
func SetLists(state, from *target.Cluster) {
	state.Nodes, state.Queues, state.Apps, state.Containers, state.Reservations = from.Nodes, from.Queues, from.Apps, from.Containers, from.Reservations
}

// withLists returns a reply with the five lists of a state.
func withLists(reply target.Reply, from *target.Cluster) target.Reply {
	if reply.Cluster != nil {
		reply.Cluster = new(*reply.Cluster)
		SetLists(reply.Cluster, from)
	}
	return reply
}

// Clone returns a state with its own copy of the five lists.
func Clone(state *target.Cluster) *target.Cluster {
	c := *state
	c.Nodes, c.Queues, c.Apps = slices.Clone(c.Nodes), slices.Clone(c.Queues), slices.Clone(c.Apps)
	c.Containers, c.Reservations = slices.Clone(c.Containers), slices.Clone(c.Reservations)
	return &c
}

// Size counts the items in a state's five lists.
func Size(state *target.Cluster) int {
	return len(state.Nodes) + len(state.Queues) + len(state.Apps) + len(state.Containers) + len(state.Reservations)
}

// A Log holds an edit for each step of a run, from some step on. The first is an edit of the empty state.
type Log struct {
	first  int
	edits  []Edit
	latest target.Cluster
}

// NewLog returns a log whose first edit will be that of this step.
func NewLog(step int) *Log { return &Log{first: step} }

// Record adds the edit for the next step, and returns the step's reply without the five lists.
// The placements are an Editor's, or nil if the reply lists everything.
func (l *Log) Record(reply target.Reply, placements *Placements) target.Reply {
	var edit Edit
	if reply.Cluster != nil {
		edit.queues, edit.apps = between(l.latest.Queues, reply.Queues, equal), between(l.latest.Apps, reply.Apps, SameApp)
	}
	switch {
	case placements != nil:
		edit.Placements = *placements
	case reply.Cluster != nil:
		edit.Nodes = between(l.latest.Nodes, reply.Nodes, equal)
		edit.Containers = between(l.latest.Containers, reply.Containers, equal)
		edit.Reservations = between(l.latest.Reservations, reply.Reservations, equal)
	}
	for _, s := range edit.apps {
		for i := range s.inserted {
			s.inserted[i].Asks = slices.Clone(s.inserted[i].Asks) // they may be part of one array for all apps
		}
	}
	edit.apply(&l.latest)
	l.edits = append(l.edits, edit)
	return withLists(reply, &target.Cluster{})
}

// Latest returns the reply that Record last returned, with its lists. They are good until the next Record.
func (l *Log) Latest(reply target.Reply) target.Reply {
	if l == nil {
		return reply
	}
	return withLists(reply, &l.latest)
}

// Fork returns a log that can grow without changing this one.
func (l *Log) Fork() *Log {
	if l == nil {
		return nil
	}
	return &Log{l.first, slices.Clip(l.edits), *Clone(&l.latest)}
}

// At returns the edit of a step, or nil if its reply was kept whole. A nil log has no edits.
func (l *Log) At(step int) *Edit {
	if l == nil || step < l.first {
		return nil
	}
	return &l.edits[step-l.first]
}

// A Cursor rebuilds the states of a log, one at a time. Going forward costs only the edits that it passes.
type Cursor struct {
	Log     *Log
	applied int
	state   target.Cluster
}

// Lists returns the five lists after a step that has an edit. They are good until the next call.
func (c *Cursor) Lists(step int) *target.Cluster {
	wanted := step - c.Log.first + 1
	if wanted < c.applied {
		s := &c.state
		c.applied, s.Nodes, s.Queues, s.Apps, s.Containers, s.Reservations = 0, s.Nodes[:0], s.Queues[:0], s.Apps[:0], s.Containers[:0], s.Reservations[:0]
	}
	for ; c.applied < wanted; c.applied++ {
		c.Log.edits[c.applied].apply(&c.state)
	}
	return &c.state
}

// Whole returns a step's stored reply with its lists. They are good until the next call.
func (c *Cursor) Whole(step int, stored target.Reply) target.Reply {
	if c.Log.At(step) == nil {
		return stored
	}
	return withLists(stored, c.Lists(step))
}
