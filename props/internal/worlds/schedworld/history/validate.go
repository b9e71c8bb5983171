package history

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/snag/snag/props/internal/edits"
	"github.com/snag/snag/props/target"
)

// Validate refuses a history in which a reply lists the wrong queues, or a node
// or app that the scenario never added. Only a valid one can be indexed safely.
func (h *History) Validate() (step int, err error) { return h.invalidStep, h.invalid }

// ValidateReply is Validate for one reply.
func (h *History) ValidateReply(state *target.Cluster) error {
	if !slices.IsSortedFunc(state.Nodes, byID) {
		state = new(*state)
		state.Nodes = slices.SortedFunc(slices.Values(state.Nodes), byID) // so that FindNode is quick
	}
	return h.validate(state, state.Nodes, state.Containers, state.Reservations)
}

func byID(a, b target.Node) int { return cmp.Compare(a.ID, b.ID) }

// validateChange is ValidateReply for a moment whose earlier state is valid.
func (h *History) validateChange(m *Moment, nodes edits.Change[target.Node], reservations edits.Change[target.Container]) error {
	var goneNodes, goneApps []int64
	for _, n := range nodes.Old {
		if FindNode(m.After, n.ID) == nil {
			goneNodes = append(goneNodes, n.ID)
		}
	}
	for i := range m.Before.Apps {
		id := m.Before.Apps[i].ID
		if (i >= len(m.After.Apps) || m.After.Apps[i].ID != id) && FindApp(m.After, id) == nil {
			goneApps = append(goneApps, id)
		}
	}
	if len(goneNodes)+len(goneApps) > 0 && (namesAny(m.After.Containers, goneNodes, goneApps) || namesAny(m.After.Reservations, goneNodes, goneApps)) {
		return h.ValidateReply(m.After)
	}
	return h.validate(m.After, nodes.New, m.ChangedContainers.New, reservations.New)
}

func namesAny(containers []target.Container, nodes, apps []int64) bool {
	for i := range containers {
		if slices.Contains(nodes, containers[i].Node) || slices.Contains(apps, containers[i].App) {
			return true
		}
	}
	return false
}

// validate looks at a state's queues and apps, and at these of its nodes, containers and reservations.
func (h *History) validate(state *target.Cluster, nodes []target.Node, containers, reservations []target.Container) error {
	if !slices.EqualFunc(state.Queues, h.Names, func(q target.Queue, name string) bool { return q.Name == name }) {
		return fmt.Errorf("the reply's queues are not %v, in that order", h.Names)
	}
	for _, n := range nodes {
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
	for _, list := range [...][]target.Container{containers, reservations} {
		for i := range list {
			c := &list[i]
			if FindApp(state, c.App) == nil || (i == 0 || c.Node != list[i-1].Node) && FindNode(state, c.Node) == nil {
				return fmt.Errorf("the reply has a container of app %d on node %d, but does not list both", c.App, c.Node)
			}
		}
	}
	return nil
}
