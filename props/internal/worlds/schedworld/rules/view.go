package rules

import (
	"cmp"
	"fmt"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

// A view is one state of the cluster, with the settings that were then in force.
type view struct {
	*history.History
	*target.Cluster
	settings       []model.Queue
	total          resource.Vector
	reservedTotals history.ReservedTotals
}

func viewBefore(h *history.History, m *history.Moment) view {
	return view{h, m.Before, m.Settings, m.Total, m.ReservedBefore}
}

func viewAfter(h *history.History, m *history.Moment) view {
	return view{h, m.After, m.Settings, m.Total, m.ReservedAfter}
}

func (v view) leafName(app int64) string { return v.Names[v.Leaf(app)] }

// describe names an app and its queue.
func (v view) describe(app int64) string { return fmt.Sprintf("app %d of %s", app, v.leafName(app)) }

func (v view) free(n *target.Node) resource.Vector { return v.NodeSizes[n.ID].Sub(n.Used) }

func waits(a *target.App) bool { return a.Active && len(a.Asks) > 0 }

func awaitsAM(a *target.App) bool { return len(a.Asks) > 0 && a.Asks[0].Priority == 0 }

// wanted returns how many containers an app still wants at a priority.
func wanted(a *target.App, priority int64) int64 {
	for _, ask := range a.Asks {
		if ask.Priority == priority {
			return ask.Count
		}
	}
	return 0
}

// anyPriority stands for all of an app's priorities.
const anyPriority = history.AnyPriority

// reservedNodes counts the nodes that an app has reserved at a priority.
func (v view) reservedNodes(app, priority int64) int64 {
	nodes, _ := v.reservedTotals.Of(app, priority)
	return nodes
}

// reservedBy is what an app has reserved.
func (v view) reservedBy(app int64) resource.Vector {
	_, sum := v.reservedTotals.Of(app, anyPriority)
	return sum
}

// firstNode returns the first violation that a check finds at a node. The check is given a view with only that node's containers.
func (v view) firstNode(check func(n *target.Node, here view) *rule.Violation) *rule.Violation {
	byNode := make(map[int64][]target.Container, len(v.Nodes))
	for _, c := range v.Containers {
		byNode[c.Node] = append(byNode[c.Node], c)
	}
	here := v
	here.Cluster = new(*v.Cluster)
	return firstOf(v.Nodes, func(n *target.Node) *rule.Violation {
		here.Containers = byNode[n.ID]
		return check(n, here)
	})
}

// held is what an app uses or has reserved.
func (v view) held(a *target.App) resource.Vector { return a.Used.Add(v.reservedBy(a.ID)) }

// headroom is what a queue with a guarantee may still take.
func (v view) headroom(q int) resource.Vector {
	used := v.Queues[q].Used
	if q == 0 {
		return v.total.Sub(used)
	}
	return model.FloorTo(v.headroom(v.Parents[q]).Add(used).Min(v.Queues[q].Max), v.Sizes.Step).Sub(used)
}

// withinMaxima reports whether a leaf of the fair scheduler and the queues above it may grow by size.
func (v view) withinMaxima(leaf int, size resource.Vector) bool {
	for q := leaf; q >= 0; q = v.Parents[q] {
		most := v.settings[q].Max
		if most != nil && !v.Queues[q].Used.Add(size).Fits(*most) {
			return false
		}
	}
	return true
}

// withinFairLimits reports whether only a lack of room keeps a request waiting.
func (v view) withinFairLimits(a *target.App, size resource.Vector) bool {
	return a.Active && v.withinMaxima(v.Leaf(a.ID), size) && v.withinAMShare(a)
}

// withinAMShare reports whether an app's AM runs, or fits its leaf's share for AMs.
func (v view) withinAMShare(a *target.App) bool {
	leaf := v.Leaf(a.ID)
	if !awaitsAM(a) || v.settings[leaf].AMShare == model.None {
		return true
	}
	return v.runningAMs(leaf).Add(a.Asks[0].Vector()).Fits(model.Up(v.amShareBase(leaf), v.settings[leaf].AMShare))
}

// amShareBase is what am_share is a percentage of: the leaf's share, or what is free of a resource that it has no share of.
func (v view) amShareBase(leaf int) resource.Vector {
	share, free := v.Queues[leaf].Share, v.total.Sub(v.Queues[0].Used)
	if v.settings[leaf].Max != nil {
		free = free.Min(*v.settings[leaf].Max)
	}
	return resource.Vector{Memory: cmp.Or(share.Memory, free.Memory), Vcores: cmp.Or(share.Vcores, free.Vcores)}
}

func (v view) runningAMs(leaf int) (sum resource.Vector) {
	for i := range v.Apps {
		a := &v.Apps[i]
		if v.Leaf(a.ID) == leaf && !awaitsAM(a) {
			sum = sum.Add(v.Submitted(a.ID).AMSize)
		}
	}
	return sum
}

// shortfall is what a queue lacks of its minimum, as far as it has a use for it.
func (v view) shortfall(queue int) resource.Vector {
	q := &v.Queues[queue]
	return model.Positive(v.settings[queue].Min.Min(q.Used.Add(q.Pending)).Sub(q.Used))
}

// belowShare reports whether an app would have less than its fair share if it used this much.
func (v view) belowShare(a *target.App, used resource.Vector) bool {
	return v.settings[v.Leaf(a.ID)].Below(v.total, used, a.Share)
}
