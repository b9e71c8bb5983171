package workload

import (
	"slices"

	"github.com/snag/snag/core/fair"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
)

// A cluster draws the steps of a live scenario. Most follow one pattern: early
// apps fill the nodes, later ones find them full, and preemption has to act.
type cluster struct {
	*gen.Rand
	options           world.Options
	queues            []string
	least, step, most resource.Vector            // allocations
	minima            map[string]resource.Vector // of the fair queues
	promised          resource.Vector            // their sum
	maxima            []fair.Queue               // the fair queues that have one
	perHeartbeat      int64                      // containers, or 0 for many
	pause, timeout    int64
	fair, oneAtATime  bool
	// otherSettings draws new settings for the same queues. It is nil if the setup is held fixed.
	otherSettings func() *scenario.Reconfigure

	// The features of this case.
	mixed, ragged, masters, users, priorities, rackLocal bool

	unit     resource.Vector // the usual container
	leaves   []string
	nodes    []int64
	slots    int64 // units that the nodes hold
	asks     []scenario.Ask
	apps     int64
	queueOf  []string // by app, from 0
	drawn    []scenario.Step
	takesAll bool // so no step needs checking
}

func (c *cluster) steps() []scenario.Step {
	c.drawn, c.takesAll = make([]scenario.Step, 0, 40), c.options.Steps == nil || world.TakesAll(c.options.Capabilities)
	c.mixed, c.ragged, c.masters, c.users = c.OneIn(2), c.OneIn(6), c.OneIn(3), c.OneIn(3)
	c.priorities, c.rackLocal = !c.fair && c.OneIn(3), !c.fair && c.OneIn(3)
	c.unit = c.least.Times(gen.Pick(c.Rand, int64(1), 2, 1, 2)).Min(c.most)
	if c.options.Setup != nil && c.OneIn(2) {
		c.unit = c.most // real queues are large, and only large containers fill them in a few steps
	}
	for _, q := range c.queues {
		if !isParent(c.queues, q) {
			c.leaves = append(c.leaves, q)
		}
	}
	for len(c.leaves) > 6 {
		at := c.Index(len(c.leaves))
		c.leaves = slices.Delete(c.leaves, at, at+1)
	}
	nodes := gen.Pick(c.Rand, 1, 2, 2, 3, 4)
	if c.options.Setup != nil && c.OneIn(2) {
		nodes = 4 // a usual budget for preemption covers no container of a smaller cluster
	}
	for range nodes {
		c.join()
	}
	if c.options.Setup != nil && len(c.maxima) > 0 && c.OneIn(8) && c.fillToMaximum(gen.Pick(c.Rand, c.maxima...)) {
		return c.drawn
	}
	c.submit()
	if !c.OneIn(4) {
		c.fill()
	}
	actions := []func(){c.submit, c.fill, c.preempt, c.beat, c.monitor, c.askAgain, c.askOther, c.advance, c.finish, c.stop, c.join, c.leave, c.churn, c.withdraw, c.crowd, c.reconfigure, c.takeOver}
	weights := []int{8, 4, 4, 3, 2, 2, 2, 1, 2, 1, 1, 1, 2, 1, 1, 1, 3}
	for i := 5; i < len(weights); i++ {
		weights[i] *= c.Index(2)
	}
	c.Repeat(5, func() { actions[c.Weighted(weights...)]() })
	return c.drawn
}

func (c *cluster) add(step scenario.Step) {
	if c.takesAll || world.Takes(c.options.Capabilities, step.Kind()) {
		c.drawn = append(c.drawn, step)
	}
}

func (c *cluster) join() {
	if len(c.nodes) == 6 {
		return
	}
	n := gen.Pick(c.Rand, int64(4), 8, 2, 4, 6, 8)
	size := c.unit.Times(n)
	if c.mixed {
		size.Vcores = gen.Pick(c.Rand, size.Vcores, size.Vcores, 2*size.Vcores, (size.Vcores+1)/2)
	}
	if c.ragged {
		size.Memory += c.Between(0, c.least.Memory)
	}
	if c.options.Setup != nil && !c.promised.IsZero() && c.OneIn(4) {
		size = size.Max(c.promised) // or the user's minima would always be oversubscribed
	}
	c.addNode(size, n)
}

func (c *cluster) addNode(size resource.Vector, slots int64) {
	id := int64(len(c.nodes) + 1)
	c.nodes, c.slots = append(c.nodes, id), c.slots+slots
	c.add(scenario.Step{Join: &scenario.Node{Node: id, Resource: scenario.Resource(size)}})
}

func (c *cluster) size() scenario.Resource {
	size := c.unit
	if c.mixed {
		size = resource.Vector{
			Memory: c.least.Memory * gen.Pick(c.Rand, int64(1), 2, 2, 3, 4, 4, 7),
			Vcores: c.least.Vcores * gen.Pick(c.Rand, int64(1), 1, 1, 2, 3, 4),
		}
	}
	if c.ragged {
		size.Memory -= c.Between(0, min(c.step.Memory, size.Memory)-1)
	}
	if c.ragged && c.OneIn(3) {
		size = resource.Vector{Memory: c.Between(1, c.least.Memory), Vcores: 1} // below the minimum allocation
	}
	return scenario.Resource(size.Min(c.most))
}

func (c *cluster) submit() {
	// Going round the leaves spreads the first apps, so that they compete.
	queue := c.leaves[int(c.apps)%len(c.leaves)]
	if c.OneIn(3) {
		queue = gen.Pick(c.Rand, c.leaves...)
	}
	c.submitTo(queue)
}

func (c *cluster) submitTo(queue string) {
	c.apps++
	app := &scenario.App{App: c.apps, Queue: queue, User: "u"}
	if c.users {
		app.User = gen.Pick(c.Rand, "u", "v", "w")
	}
	if c.priorities {
		app.Priority = c.Between(0, 2)
	}
	if c.masters && !c.OneIn(4) {
		app.AM = new(gen.Pick(c.Rand, scenario.Resource(c.unit), c.size()))
	}
	c.queueOf = append(c.queueOf, app.Queue)
	c.add(scenario.Step{Submit: app})
	if !c.OneIn(8) {
		c.ask(c.apps)
	}
	if c.fair && !c.OneIn(3) {
		c.monitor() // shares are computed there
	}
}

func (c *cluster) count() int64 {
	return gen.Pick(c.Rand, c.Between(1, 4), c.Between(1, c.slots), c.slots, c.slots+1)
}

// ask makes an app want a size at a priority that it has not used.
func (c *cluster) ask(app int64) {
	ask := scenario.Ask{App: app, Priority: c.nextPriority(app), Count: c.count(), Resource: c.size(), RackLocal: c.rackLocal}
	least := c.minima[c.queueOf[app-1]].Memory
	if least > 0 && c.OneIn(2) {
		ask.Count = min(least/ask.Memory+gen.Pick(c.Rand, int64(0), 1, 1), 4*c.slots) // just under or over the queue's minimum
	}
	c.asks = append(c.asks, ask)
	c.add(scenario.Step{Ask: &ask})
}

func (c *cluster) nextPriority(app int64) int64 {
	priority := int64(1)
	for _, earlier := range c.asks {
		if earlier.App == app {
			priority++
		}
	}
	return priority
}

func (c *cluster) anyApp() int64 { return c.Between(1, c.apps) }

func (c *cluster) anyNode() *scenario.NodeRef {
	return &scenario.NodeRef{Node: gen.Pick(c.Rand, c.nodes...)}
}

func (c *cluster) askOther() { c.ask(c.anyApp()) }

func (c *cluster) askAgain() {
	if len(c.asks) > 0 {
		ask := gen.Pick(c.Rand, c.asks...)
		ask.Count = gen.Pick(c.Rand, 0, c.count())
		c.add(scenario.Step{Ask: &ask})
	}
}

func (c *cluster) beat() { c.add(scenario.Step{Heartbeat: c.anyNode()}) }

func (c *cluster) beatAll() {
	for _, id := range c.nodes {
		c.add(scenario.Step{Heartbeat: &scenario.NodeRef{Node: id}})
	}
}

// fill sends enough heartbeats to hand out most of the cluster.
func (c *cluster) fill() {
	turns := int64(1)
	if c.oneAtATime && !c.rackLocal {
		turns = c.Between(3, 8)
	}
	if c.masters {
		turns++
	}
	for range turns {
		c.beatAll()
	}
}

func (c *cluster) monitor() { c.add(scenario.Step{Monitor: &struct{}{}}) }

func (c *cluster) wait(ms int64) { c.add(scenario.Step{Advance: &scenario.Advance{By: max(ms, 0)}}) }

func (c *cluster) advance() {
	c.wait(gen.Pick(c.Rand, 1000, c.pause, c.pause-1, 2*c.pause+1, c.timeout, 60_000))
}

// preempt goes from warning to kill, with a wait that is usually just long enough.
func (c *cluster) preempt() {
	if c.timeout > 0 {
		c.monitor()
		c.wait(c.timeout)
	}
	c.monitor()
	c.wait(gen.Pick(c.Rand, c.pause, c.pause, c.pause, c.pause-1))
	c.monitor()
	c.beatAll()
}

func (c *cluster) finish() {
	c.add(scenario.Step{Finish: &scenario.Finish{App: c.anyApp(), Count: c.Between(1, 3)}})
}

func (c *cluster) stop() { c.add(scenario.Step{Stop: &scenario.AppRef{App: c.anyApp()}}) }

func (c *cluster) leave() { c.add(scenario.Step{Leave: c.anyNode()}) }
