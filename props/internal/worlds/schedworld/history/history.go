// Package history reads a played scenario of a scheduler world as a series of
// moments, each with the state before and after, for rules and drawings.
package history

import (
	"cmp"
	"iter"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/edits"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A History is a run, with its setup read into a model.
type History struct {
	*model.Model
	// NodeSizes holds every node that ever joined.
	NodeSizes map[int64]resource.Vector
	// Moments has one entry for each step that acts on the cluster. To read their states, use All or Visit.
	Moments []Moment

	apps        []App // by id
	invalid     error
	invalidStep int

	// These rebuild the states of the visited moment, if they are stored as edits.
	before, after edits.Cursor
	visited       *Moment
}

// An App is a submission, the index of its leaf and the rounded size of its AM, which is zero if that runs elsewhere.
type App struct {
	*scenario.App
	Leaf   int
	AMSize resource.Vector
}

// A Moment is one step and its effect.
type Moment struct {
	*scenario.Step
	Index int
	Now   int64
	// Total, of the nodes, and Settings, of the queues, are as the step leaves them.
	Total    resource.Vector
	Settings []model.Queue
	// Before and After have the lists of a large cluster only while the moment is visited,
	// and then in no particular order. Nothing may keep a pointer into those.
	Before, After *target.Cluster
	// Started and Ended are the containers that are only in After, and only in Before.
	Started, Ended []target.Container
	// Reserved and Unreserved are the same for reservations.
	Reserved, Unreserved          []target.Container
	ReservedBefore, ReservedAfter ReservedTotals
	// ChangedNodes holds every node of After that differs from Before, and perhaps others.
	ChangedNodes      []target.Node
	ChangedContainers edits.Change[target.Container]

	previous int // the index of the step that Before follows, or -1
}

// Of returns the history of a run, reading it only once.
func Of(run *rule.Run) *History { return rule.Shared(run, read) }

func read(run *rule.Run) *History {
	h := &History{Model: model.OfTarget(run.Capabilities, run.Scenario), NodeSizes: map[int64]resource.Vector{}, Moments: make([]Moment, 0, len(run.Replies))}
	m := Moment{Index: -1, After: &target.Cluster{Queues: make([]target.Queue, len(h.Names))}, Settings: h.Initial}
	present := map[int64]resource.Vector{}
	for i := range run.Replies {
		step := &run.Scenario.Steps[i]
		switch {
		case step.Round != nil || step.Order != nil:
			continue
		case step.Join != nil:
			size := resource.Vector(step.Join.Resource)
			h.NodeSizes[step.Join.Node], present[step.Join.Node], m.Total = size, size, m.Total.Add(size)
		case step.Leave != nil:
			m.Total = m.Total.Sub(present[step.Leave.Node])
			delete(present, step.Leave.Node)
		case step.Submit != nil:
			h.addApp(step.Submit)
		case step.Advance != nil:
			m.Now += step.Advance.By
		case step.Reconfigure != nil:
			m.Settings = model.Of(step.Reconfigure.Apply(run.Scenario.Setup)).Initial
		}
		m.Step, m.Index, m.previous, m.Before, m.After = step, i, m.Index, m.After, run.Replies[i].Cluster
		if run.Edits.At(i) != nil {
			m.After = new(*m.After) // Visit changes it
		}
		h.Moments = append(h.Moments, m)
	}
	h.before.Log, h.after.Log = run.Edits, run.Edits
	var reserved ReservedTotals
	for m := range h.All() {
		h.compareStates(m, reserved)
		reserved = m.ReservedAfter
	}
	return h
}

// compareStates notes what a moment changed, so that rules need not look at the rest.
func (h *History) compareStates(m *Moment, reserved ReservedTotals) {
	var nodes edits.Change[target.Node]
	var containers, reservations edits.Change[target.Container]
	if h.isEdited(m.previous) {
		edit := h.after.Log.At(m.Index)
		nodes, containers, reservations = edit.Nodes.Of(m.Before.Nodes), edit.Containers.Of(m.Before.Containers), edit.Reservations.Of(m.Before.Reservations)
		slices.SortFunc(containers.Old, byAppAndID)
		slices.SortFunc(containers.New, byAppAndID)
	} else {
		after := m.After
		if h.isEdited(m.Index) {
			after = edits.Clone(after) // the changes are parts of its lists
		}
		nodes, containers, reservations = edits.Compare(m.Before.Nodes, after.Nodes), edits.Compare(m.Before.Containers, after.Containers), edits.Compare(m.Before.Reservations, after.Reservations)
	}
	m.ChangedNodes, m.ChangedContainers = nodes.New, containers
	m.Started, m.Ended = Missing(containers.New, containers.Old), Missing(containers.Old, containers.New)
	m.Reserved, m.Unreserved = MissingReservations(reservations.New, reservations.Old), MissingReservations(reservations.Old, reservations.New)
	m.ReservedBefore, m.ReservedAfter = reserved, reserved.Changed(reservations.Old, reservations.New)
	if h.invalid == nil {
		h.invalidStep, h.invalid = m.Index, h.validateChange(m, nodes, reservations)
	}
}

func byAppAndID(a, b target.Container) int {
	return cmp.Or(cmp.Compare(a.App, b.App), cmp.Compare(a.ID, b.ID))
}

func (h *History) isEdited(step int) bool { return h.after.Log.At(step) != nil }

// All visits each moment in turn, and then the one that was visited before.
func (h *History) All() iter.Seq[*Moment] {
	return func(yield func(*Moment) bool) {
		outer := h.visited
		for i := range h.Moments {
			if !yield(h.Visit(&h.Moments[i])) {
				break
			}
		}
		h.Visit(outer)
	}
}

// Visit makes a moment's states whole until another is visited, and returns it. Going forward is quick.
func (h *History) Visit(m *Moment) *Moment {
	if h.after.Log != nil && m != h.visited {
		h.rebuildStates(m)
	}
	return m
}

func (h *History) rebuildStates(m *Moment) {
	if h.visited != nil && h.isEdited(h.visited.previous) {
		edits.SetLists(h.visited.Before, &target.Cluster{})
	}
	if h.visited != nil && h.isEdited(h.visited.Index) {
		edits.SetLists(h.visited.After, &target.Cluster{})
	}
	if m != nil && h.isEdited(m.previous) {
		edits.SetLists(m.Before, h.before.Lists(m.previous))
	}
	if m != nil && h.isEdited(m.Index) {
		edits.SetLists(m.After, h.after.Lists(m.Index))
	}
	h.visited = m
}

// KeepQueuesAndApps returns a state with the queues and apps after the visited moment, which later visits do not change.
func (h *History) KeepQueuesAndApps(m *Moment) *target.Cluster {
	if !h.isEdited(m.Index) {
		return m.After
	}
	return edits.Clone(&target.Cluster{Queues: m.After.Queues, Apps: m.After.Apps})
}

func (h *History) addApp(submitted *scenario.App) {
	app := App{App: submitted, Leaf: slices.Index(h.Names, submitted.Queue)}
	if submitted.AM != nil {
		app.AMSize = h.Sizes.Round(*submitted.AM)
	}
	for int64(len(h.apps)) < submitted.App { // ids rise
		h.apps = append(h.apps, App{})
	}
	h.apps = append(h.apps, app)
}

// Submitted returns the submission of an app.
func (h *History) Submitted(id int64) *App { return &h.apps[id] }

// Leaf returns the index of an app's queue.
func (h *History) Leaf(app int64) int { return h.apps[app].Leaf }

// Max returns a queue's maximum after a moment, or nil if it has none.
func (h *History) Max(m *Moment, queue int) *resource.Vector {
	if h.Has(model.Guarantees) {
		return &m.After.Queues[queue].Max
	}
	return m.Settings[queue].Max
}
