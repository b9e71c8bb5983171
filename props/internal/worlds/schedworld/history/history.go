// Package history reads a played scenario of a scheduler world as a series of
// moments, each with the books before and after, for rules and drawings.
package history

import (
	"fmt"
	"slices"

	"github.com/snag/snag/core/capacity"
	"github.com/snag/snag/core/fair"
	"github.com/snag/snag/core/preempt"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A History is a run, with its setup resolved.
type History struct {
	// One of Capacity and Fair is set.
	Capacity *capacity.Config
	Fair     *fair.Config
	Preempt  preempt.Config // of the capacity world
	// Calculator says what fits. In the fair world every resource counts.
	Calculator resource.Calculator
	Sizes      scale.Sizes

	Queues  []string
	Parents []int // −1 for root
	Nodes   map[int64]resource.Vector
	Apps    map[int64]App
	// Moments has one entry for each step that acts on the cluster.
	Moments []Moment
}

// An App is a submission and the index of its leaf.
type App struct {
	*scenario.App
	Leaf int
}

// A Moment is one step and its effect.
type Moment struct {
	scenario.Step
	Index         int
	Now           int64
	Total         resource.Vector // of the nodes, after the step
	Before, After *target.Cluster
}

// Of returns the history of a run, reading it only once.
func Of(run *rule.Run) *History { return rule.Shared(run, read) }

func read(run *rule.Run) *History {
	h := &History{Nodes: map[int64]resource.Vector{}, Apps: map[int64]App{}, Calculator: resource.Dominant}
	if setup := run.Scenario.Capacity; setup != nil {
		h.Capacity, h.Preempt = new(setup.Config()), setup.PreemptConfig()
		h.Calculator = h.Capacity.Calculator
		h.Sizes = scale.Sizes{Min: h.Capacity.MinAllocation, Step: h.Capacity.MinAllocation, Max: h.Capacity.MaxAllocation}
		for _, q := range h.Capacity.Queues {
			h.Queues = append(h.Queues, q.Name)
		}
	} else {
		h.Fair = new(run.Scenario.Fair.Config())
		h.Sizes = scale.Sizes{Min: h.Fair.MinAllocation, Step: h.Fair.Increment, Max: h.Fair.MaxAllocation}
		for _, q := range h.Fair.Queues {
			h.Queues = append(h.Queues, q.Name)
		}
	}
	h.Parents, _ = queuetree.Parents(h.Queues) // the scenario was checked

	m := Moment{After: &target.Cluster{Queues: make([]target.Queue, len(h.Queues))}}
	present := map[int64]resource.Vector{}
	h.Moments = make([]Moment, 0, len(run.Replies))
	for i, reply := range run.Replies {
		step := run.Scenario.Steps[i]
		switch {
		case step.Round != nil || step.Order != nil:
			continue
		case step.Join != nil:
			size := resource.Vector(step.Join.Resource)
			h.Nodes[step.Join.Node], present[step.Join.Node], m.Total = size, size, m.Total.Add(size)
		case step.Leave != nil:
			m.Total = m.Total.Sub(present[step.Leave.Node])
			delete(present, step.Leave.Node)
		case step.Submit != nil:
			h.Apps[step.Submit.App] = App{step.Submit, slices.Index(h.Queues, step.Submit.Queue)}
		case step.Advance != nil:
			m.Now += step.Advance.By
		}
		m.Step, m.Index, m.Before, m.After = step, i, m.After, reply.Cluster
		h.Moments = append(h.Moments, m)
	}
	return h
}

// Legible refuses a history in which a reply lists the wrong queues, or a node
// or app that the scenario never added. Only a legible one can be indexed safely.
func (h *History) Legible() (step int, err error) {
	for _, m := range h.Moments {
		if err := h.Knows(m.After); err != nil {
			return m.Index, err
		}
	}
	return 0, nil
}

// Knows is Legible for one reply.
func (h *History) Knows(state *target.Cluster) error {
	if !slices.EqualFunc(state.Queues, h.Queues, func(q target.Queue, name string) bool { return q.Name == name }) {
		return fmt.Errorf("the reply's queues are not %v, in that order", h.Queues)
	}
	for _, n := range state.Nodes {
		if _, ok := h.Nodes[n.ID]; !ok {
			return fmt.Errorf("the reply lists node %d, which never joined", n.ID)
		}
	}
	for _, a := range state.Apps {
		if _, ok := h.Apps[a.ID]; !ok {
			return fmt.Errorf("the reply lists app %d, which was never submitted", a.ID)
		}
	}
	for _, list := range [][]target.Container{state.Containers, state.Reservations} {
		for _, c := range list {
			if FindApp(state, c.App) == nil || !slices.ContainsFunc(state.Nodes, func(n target.Node) bool { return n.ID == c.Node }) {
				return fmt.Errorf("the reply has a container of app %d on node %d, but does not list both", c.App, c.Node)
			}
		}
	}
	return nil
}

// Leaf returns the index of an app's queue.
func (h *History) Leaf(app int64) int { return h.Apps[app].Leaf }

// IsLeaf reports whether a queue has no children.
func (h *History) IsLeaf(queue int) bool { return !slices.Contains(h.Parents, queue) }

// Within reports whether a queue is the ancestor or lies below it.
func (h *History) Within(queue, ancestor int) bool {
	for queue > ancestor {
		queue = h.Parents[queue]
	}
	return queue == ancestor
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

// Missing returns the containers of from that are not in others.
func Missing(from, others []target.Container) []target.Container {
	if slices.Equal(from, others) {
		return nil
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
	if h.Fair != nil {
		return h.Fair.Queues[queue].Max
	}
	return &m.After.Queues[queue].Max
}
