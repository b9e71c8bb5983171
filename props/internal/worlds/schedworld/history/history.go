// Package history reads a played scenario of a scheduler world as a series of
// moments, each with the state before and after, for rules and drawings.
package history

import (
	"fmt"
	"slices"

	"github.com/snag/snag/core/resource"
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
	// Moments has one entry for each step that acts on the cluster.
	Moments []Moment

	apps []App // by id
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
	Total         resource.Vector
	Settings      []model.Queue
	Before, After *target.Cluster
	// Started and Ended are the containers that are only in After, and only in Before.
	Started, Ended []target.Container
}

// Of returns the history of a run, reading it only once.
func Of(run *rule.Run) *History { return rule.Shared(run, read) }

func read(run *rule.Run) *History {
	h := &History{Model: model.Of(run.Scenario.Setup), NodeSizes: map[int64]resource.Vector{}, Moments: make([]Moment, 0, len(run.Replies))}
	m := Moment{After: &target.Cluster{Queues: make([]target.Queue, len(h.Names))}, Settings: h.Initial}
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
		m.Step, m.Index, m.Before, m.After = step, i, m.After, run.Replies[i].Cluster
		m.Started, m.Ended = Missing(m.After.Containers, m.Before.Containers), Missing(m.Before.Containers, m.After.Containers)
		h.Moments = append(h.Moments, m)
	}
	return h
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

// Validate refuses a history in which a reply lists the wrong queues, or a node
// or app that the scenario never added. Only a valid one can be indexed safely.
func (h *History) Validate() (step int, err error) {
	for i := range h.Moments {
		if err := h.ValidateReply(h.Moments[i].After); err != nil {
			return h.Moments[i].Index, err
		}
	}
	return 0, nil
}

// ValidateReply is Validate for one reply.
func (h *History) ValidateReply(state *target.Cluster) error {
	if !slices.EqualFunc(state.Queues, h.Names, func(q target.Queue, name string) bool { return q.Name == name }) {
		return fmt.Errorf("the reply's queues are not %v, in that order", h.Names)
	}
	for _, n := range state.Nodes {
		if _, ok := h.NodeSizes[n.ID]; !ok {
			return fmt.Errorf("the reply lists node %d, which never joined", n.ID)
		}
	}
	for i := range state.Apps {
		id := state.Apps[i].ID
		if id < 0 || id >= int64(len(h.apps)) || h.apps[id].App == nil {
			return fmt.Errorf("the reply lists app %d, which was never submitted", id)
		}
	}
	for _, list := range [...][]target.Container{state.Containers, state.Reservations} {
		for i := range list {
			c := &list[i]
			if FindApp(state, c.App) == nil || FindNode(state, c.Node) == nil {
				return fmt.Errorf("the reply has a container of app %d on node %d, but does not list both", c.App, c.Node)
			}
		}
	}
	return nil
}

// FindNode returns the node with this id, or nil.
func FindNode(state *target.Cluster, id int64) *target.Node {
	for i := range state.Nodes {
		if state.Nodes[i].ID == id {
			return &state.Nodes[i]
		}
	}
	return nil
}

// FindApp returns the app with this id, or nil.
func FindApp(state *target.Cluster, id int64) *target.App {
	for i := range state.Apps {
		if state.Apps[i].ID == id {
			return &state.Apps[i]
		}
	}
	return nil
}

// FindContainer returns the running container with this id, or nil.
func FindContainer(state *target.Cluster, id int64) *target.Container {
	for i := range state.Containers {
		if state.Containers[i].ID == id {
			return &state.Containers[i]
		}
	}
	return nil
}

// Missing returns the containers of from that are not in others. The caller must not change them.
func Missing(from, others []target.Container) []target.Container {
	// Most steps change one stretch of the list, or nothing.
	for len(from) > 0 && len(others) > 0 && from[0].ID == others[0].ID {
		from, others = from[1:], others[1:]
	}
	for len(from) > 0 && len(others) > 0 && from[len(from)-1].ID == others[len(others)-1].ID {
		from, others = from[:len(from)-1], others[:len(others)-1]
	}
	if len(from) == 0 || len(others) == 0 {
		return slices.Clip(from)
	}
	present := make(map[int64]bool, len(others))
	for _, c := range others {
		present[c.ID] = true
	}
	var missing []target.Container
	for _, c := range from {
		if !present[c.ID] {
			missing = append(missing, c)
		}
	}
	return missing
}

// MissingReservations is Missing for reservations, which need not have ids.
func MissingReservations(from, others []target.Container) (missing []target.Container) {
	for _, c := range from {
		if !slices.ContainsFunc(others, func(o target.Container) bool { return o.Node == c.Node && o.App == c.App && o.Priority == c.Priority }) {
			missing = append(missing, c)
		}
	}
	return missing
}

// Max returns a queue's maximum after a moment, or nil if it has none.
func (h *History) Max(m *Moment, queue int) *resource.Vector {
	if h.Has(model.Guarantees) {
		return &m.After.Queues[queue].Max
	}
	return m.Settings[queue].Max
}
