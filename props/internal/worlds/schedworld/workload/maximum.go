package workload

import (
	"slices"

	"github.com/snag/snag/core/fair"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/scenario"
)

// A user's maximum may be far more than the usual nodes hold. These bound the case that passes it.
const (
	// Each reply lists every container, and a line of the protocol holds about 10,000.
	mostContainers = 8000
	mostHeartbeats = 500
	// A case with more containers than this does nothing else.
	manyContainers = 250
)

// perHeartbeat returns how many containers one heartbeat starts, or 0 if it takes half of the node or more.
func perHeartbeat(config fair.Config) int64 {
	switch {
	case !config.AssignMultiple:
		return 1
	case config.DynamicAssign:
		return 0
	}
	return max(config.MaxAssign, 0)
}

func mostToFill(perHeartbeat int64) int64 {
	if perHeartbeat == 0 {
		return mostContainers
	}
	return min(mostContainers, mostHeartbeats*min(perHeartbeat, mostContainers))
}

// MostToFill is the most containers that a case spends on taking a queue past its maximum.
func MostToFill(config fair.Config) int64 { return mostToFill(perHeartbeat(config)) }

// ToFill returns how many containers of a size it takes to pass a maximum.
func ToFill(maximum, size resource.Vector) int64 { return resource.Dominant.Count(maximum, size) + 1 }

// fillToMaximum has an app below a queue ask for more than its maximum, on a node that has room for it.
// It reports whether the case is long enough already.
func (c *cluster) fillToMaximum(q fair.Queue) bool {
	if ToFill(*q.Max, c.unit) > manyContainers {
		c.unit = c.most
	}
	n := ToFill(*q.Max, c.unit)
	heartbeats := int64(2) // the node is twice as large as it need be, since one heartbeat may stop at half
	if c.perHeartbeat > 0 {
		heartbeats = n/c.perHeartbeat + 1
	}
	// The cost grows with the square of the heartbeats, so long cases are drawn less often.
	if n > mostToFill(c.perHeartbeat) || !c.OneIn(1+int(heartbeats/50)) {
		return false
	}
	leaves := slices.DeleteFunc(slices.Clone(c.queues), func(name string) bool { return !queuetree.Within(name, q.Name) || isParent(c.queues, name) })
	c.addNode(c.unit.Times(2*n), min(n, manyContainers))
	c.apps++
	c.queueOf = append(c.queueOf, gen.Pick(c.Rand, leaves...))
	c.add(scenario.Step{Submit: &scenario.App{App: c.apps, Queue: c.queueOf[c.apps-1], User: "u"}})
	c.askFor(c.apps, n, c.unit)
	c.monitor()
	for range heartbeats {
		c.add(scenario.Step{Heartbeat: &scenario.NodeRef{Node: c.nodes[len(c.nodes)-1]}})
	}
	return n > manyContainers || heartbeats > 50
}
