// Package workload generates scenarios of the quota world. Each case first draws which of
// the target's features it uses, so that rare ones are often the only ones.
package workload

import (
	"slices"

	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

const (
	mostNodes  = 5
	mostLeaves = 6
	// enlargedBy takes the memory of some clusters past 2^31 MB.
	enlargedBy = 1 << 20
)

// A cluster draws one case. It never sees the target's answers, so its steps may name asks that have ended.
type cluster struct {
	*gen.Rand
	options world.Options

	// The features of this case.
	skewed, sparse, users, priorities, gangs, pinned, spaced bool

	unit          scenario.Amounts // the smallest usual ask
	largest       int64            // units in one ask
	slots         int64            // units that the first nodes hold
	names, leaves []string
	guaranteed    []string // leaves
	anyAction     func()
	preemption    scenario.QuotaPreemption
	nodes         []scenario.NodeSpec
	requests      []scenario.Request
	asks, apps    int64
	steps         []scenario.Step
}

// Generate draws a scenario.
func Generate(r *gen.Rand, options world.Options) scenario.Scenario {
	c := &cluster{Rand: r, options: options}
	c.chooseFeatures()
	sizes := make([]int64, gen.Pick(r, 1, 1, 2, 2, 3))
	for i := range sizes {
		sizes[i] = gen.Pick(r, int64(4), 2, 4, 3, 6, 8)
		c.slots += sizes[i]
	}
	var setup scenario.Setup
	if options.Setup != nil {
		setup = *options.Setup
		c.adopt(setup.Quota)
	} else {
		c.names = c.tree()
		setup.Quota = c.setup()
	}
	if setup.Quota.Preemption != nil {
		c.preemption = *setup.Quota.Preemption
	}
	c.leaves = slices.DeleteFunc(slices.Clone(c.names), func(name string) bool { return isParent(c.names, name) })
	for len(c.leaves) > mostLeaves {
		at := r.Index(len(c.leaves))
		c.leaves = slices.Delete(c.leaves, at, at+1)
	}
	for _, q := range setup.Quota.Queues {
		if len(q.Guaranteed) > 0 && slices.Contains(c.leaves, q.Name) {
			c.guaranteed = append(c.guaranteed, q.Name)
		}
	}
	for _, units := range sizes {
		c.addNode(units)
	}
	c.act()
	return scenario.Scenario{Setup: setup, Steps: c.steps}
}

// uses is true in one of n cases, for a target that has the feature.
func (c *cluster) uses(feature target.Feature, n int) bool {
	return c.options.Has(feature) && c.OneIn(n)
}

func (c *cluster) chooseFeatures() {
	has := c.options.Has
	c.skewed, c.sparse, c.users, c.spaced = c.OneIn(3), c.uses(target.NamedResources, 3), c.OneIn(3), c.OneIn(2)
	c.priorities = (has(target.Priorities) || has(target.PriorityOrder) || has(target.PriorityPreemption)) && c.OneIn(2)
	c.gangs, c.pinned = c.uses(target.Gangs, 4), c.uses(target.PinnedAsks, 5)
	c.largest = gen.Pick(c.Rand, int64(4), 1, 2)
	memory := int64(1024)
	if c.options.MaxMemory == 0 && c.OneIn(25) {
		memory *= enlargedBy
	} else if c.options.MaxMemory > 0 {
		memory = max(1, min(memory, c.options.MaxMemory/128))
	}
	c.unit = scenario.Amounts{{Name: "memory", Quantity: memory}, {Name: "vcores", Quantity: 1}}
	if c.uses(target.NamedResources, 3) {
		c.unit = append(c.unit, scenario.Amount{Name: "gpu", Quantity: 1})
	}
}

func (c *cluster) act() {
	if !c.OneIn(5) {
		c.fill()
	}
	// Each action has its weight, and the feature that it needs. The first few are in every case.
	const always = 4
	actions := []struct {
		do      func()
		weight  int
		allowed bool
	}{
		{c.newApp, 6, true}, {c.schedule, 4, true}, {c.claim, 5, true}, {c.waitAndSchedule, 2, true},
		{c.askAgain, 3, true}, {c.fill, 2, true}, {c.withdraw, 4, true}, {c.stop, 2, true}, {c.advance, 2, true},
		{c.finish, 3, true}, {c.join, 1, true}, {c.leave, 2, true},
		{c.exit, 3, c.preemption.LateExit},
		{c.changeNode, 3, c.options.Has(target.NodeChanges)},
		{c.resize, 3, c.options.Has(target.Resizing)},
		{c.reconfigure, 2, c.options.Setup == nil && c.options.Has(target.Reconfiguring)},
	}
	weights := make([]int, len(actions))
	for i, action := range actions {
		if action.allowed && (i < always || c.OneIn(2)) {
			weights[i] = action.weight
		}
	}
	c.anyAction = func() { actions[c.Weighted(weights...)].do() }
	if c.preemption.Enabled && c.OneIn(2) {
		c.claim()
	}
	eager := c.OneIn(3) // as a real scheduler runs after every event
	c.Repeat(7, func() {
		c.anyAction()
		if eager && len(c.steps) > 0 && c.steps[len(c.steps)-1].Schedule == nil {
			c.schedule()
		}
	})
	c.waitAndSchedule()
}

func (c *cluster) add(step scenario.Step) {
	if world.Takes(c.options.Capabilities, step.Kind()) {
		c.steps = append(c.steps, step)
	}
}

// amounts returns about so many units of every resource.
func (c *cluster) amounts(units int64) scenario.Amounts {
	amounts := c.unit.Times(units)
	if c.skewed && units > 0 && c.OneIn(2) {
		at := c.Index(len(amounts))
		amounts[at].Quantity = c.unit[at].Quantity * c.Between(1, 2*units)
	}
	return amounts
}

func (c *cluster) nodeSize(units int64) scenario.Amounts {
	size := c.amounts(units)
	if len(size) > 2 && c.options.Has(target.NamedResources) && c.OneIn(3) {
		return size[:2]
	}
	return size
}

func (c *cluster) askSize() scenario.Amounts {
	size := c.amounts(min(gen.Pick(c.Rand, int64(1), 1, 1, 2, 2, 3, 4), c.largest))
	if len(size) > 2 && c.OneIn(3) {
		size = size[:2]
	}
	return c.leaveOut(size, c.sparse)
}

func (c *cluster) addNode(units int64) {
	node := scenario.NodeSpec{Node: int64(len(c.nodes) + 1), Size: c.nodeSize(units)}
	c.nodes = append(c.nodes, node)
	c.add(scenario.Step{SetNode: &node})
}

func (c *cluster) join() {
	if len(c.nodes) < mostNodes {
		c.addNode(c.Between(1, 6))
	}
}

func (c *cluster) anyNode() int64 { return c.Between(1, int64(len(c.nodes))) }

func (c *cluster) leave() { c.add(scenario.Step{Leave: &scenario.NodeRef{Node: c.anyNode()}}) }

// changeNode resizes or cordons a node, undoes a cordon, or brings back one that has left.
func (c *cluster) changeNode() {
	node := &c.nodes[c.anyNode()-1]
	if c.OneIn(2) {
		node.Cordoned = !node.Cordoned
	} else {
		node.Size = c.nodeSize(c.Between(1, 8))
	}
	c.add(scenario.Step{SetNode: new(*node)})
}

// draft draws a request of a new app.
func (c *cluster) draft() scenario.Request {
	// Going round the leaves spreads the first apps, so that they compete.
	r := scenario.Request{App: c.apps + 1, Queue: c.leaves[int(c.apps)%len(c.leaves)], User: "u", Size: c.askSize()}
	r.Count = gen.Pick(c.Rand, 1, 1, c.Between(1, 3), c.Between(1, c.slots))
	if c.OneIn(3) {
		r.Queue = gen.Pick(c.Rand, c.leaves...)
	}
	if c.users {
		r.User = gen.Pick(c.Rand, "u", "v")
	}
	if c.priorities {
		r.Priority = gen.Pick(c.Rand, int64(0), 1, 0, 2, -1)
	}
	r.Gang = c.gangs && c.OneIn(2)
	if c.pinned && !r.Gang && c.OneIn(3) {
		r.Node = c.anyNode()
	}
	return r
}

func (c *cluster) request(r scenario.Request) {
	if !world.Takes(c.options.Capabilities, "request") || r.Node != 0 && !world.Takes(c.options.Capabilities, "set_node") {
		return
	}
	r.Ask = c.asks + 1
	c.asks, c.apps, c.requests = c.asks+r.Count, max(c.apps, r.App), append(c.requests, r)
	c.add(scenario.Step{Request: &r})
	if c.spaced && c.OneIn(2) {
		c.wait(1000)
	}
}

func (c *cluster) newApp() { c.request(c.draft()) }

// fill has one app ask for about the whole cluster.
func (c *cluster) fill() {
	r, units := c.draft(), gen.Pick(c.Rand, int64(1), 1, 2)
	r.Size, r.Count = c.leaveOut(c.amounts(units), c.sparse), max(1, c.slots/units+gen.Pick(c.Rand, int64(0), 0, -1, 1))
	if c.OneIn(2) { // a leaf with no guarantee is the likeliest to lose what it gets
		r.Queue = c.leaves[max(0, slices.IndexFunc(c.leaves, func(leaf string) bool { return !slices.Contains(c.guaranteed, leaf) }))]
	}
	c.request(r)
	c.schedule()
}

// claim has a new app, usually of a leaf with a guarantee, wait long enough to preempt. Something may happen before the victims exit.
func (c *cluster) claim() {
	r := c.draft()
	if len(c.guaranteed) > 0 && !c.OneIn(4) {
		r.Queue = gen.Pick(c.Rand, c.guaranteed...)
		r.Priority = max(r.Priority, c.requestedPriority())
	}
	c.request(r)
	c.waitAndSchedule()
	if c.preemption.LateExit && !c.OneIn(4) {
		gen.Pick(c.Rand, c.anyAction, c.anyAction, c.stop, c.leave, c.withdraw)()
		c.exit()
	}
}

// requestedPriority is that of an earlier request, or 0.
func (c *cluster) requestedPriority() int64 {
	if len(c.requests) == 0 {
		return 0
	}
	return c.anyRequest().Priority
}

// askAgain adds asks to an app, which may have ended.
func (c *cluster) askAgain() {
	if len(c.requests) == 0 {
		return
	}
	earlier, r := gen.Pick(c.Rand, c.requests...), c.draft()
	r.App, r.Queue, r.User, r.Gang = earlier.App, earlier.Queue, earlier.User, false
	if !earlier.Gang {
		c.request(r)
	}
}

// anyRequest favours the latest, whose asks are the likeliest to be there still.
func (c *cluster) anyRequest() scenario.Request {
	return gen.Pick(c.Rand, c.requests[len(c.requests)-1], gen.Pick(c.Rand, c.requests...), gen.Pick(c.Rand, c.requests...))
}

func (c *cluster) withdraw() {
	if len(c.requests) == 0 {
		return
	}
	r := c.anyRequest()
	first := r.Ask + c.Between(0, r.Count-1)
	for id := first; id < min(first+c.Between(1, 3), r.Ask+r.Count); id++ {
		c.add(scenario.Step{Withdraw: &scenario.AskRef{Ask: id}})
	}
}

// finish ends all the asks of a small request, which often leaves its app idle.
func (c *cluster) finish() {
	small := slices.DeleteFunc(slices.Clone(c.requests), func(r scenario.Request) bool { return r.Count > 3 })
	if len(small) == 0 {
		return
	}
	r := gen.Pick(c.Rand, small...)
	for id := r.Ask; id < r.Ask+r.Count; id++ {
		c.add(scenario.Step{Withdraw: &scenario.AskRef{Ask: id}})
	}
}

func (c *cluster) resize() {
	if len(c.requests) == 0 {
		return
	}
	r := c.anyRequest()
	if !r.Gang {
		c.add(scenario.Step{Resize: &scenario.Resize{Ask: r.Ask + c.Between(0, r.Count-1), Size: c.askSize()}})
	}
}

func (c *cluster) stop() {
	if c.apps > 0 {
		c.add(scenario.Step{Stop: &scenario.AppRef{App: c.Between(1, c.apps)}})
	}
}

func (c *cluster) schedule() { c.add(scenario.Step{Schedule: &struct{}{}}) }

func (c *cluster) exit() {
	c.add(scenario.Step{Exit: &struct{}{}})
	if c.OneIn(2) {
		c.schedule()
	}
}

func (c *cluster) wait(ms int64) {
	if c.options.MaxTime > 0 {
		ms = min(ms, c.options.MaxTime)
	}
	if ms > 0 {
		c.add(scenario.Step{Advance: &scenario.Advance{By: ms}})
	}
}

func (c *cluster) advance() {
	c.wait(gen.Pick(c.Rand, int64(1000), 5000, 20_000, 60_000, 20*60_000))
}

// waitAndSchedule usually waits for just the delay of preemption, or for well beyond it.
func (c *cluster) waitAndSchedule() {
	delay := c.preemption.Delay
	c.wait(gen.Pick(c.Rand, delay, delay+20_000, delay, delay+20_000, delay-1))
	c.schedule()
}

func (c *cluster) reconfigure() {
	c.add(scenario.Step{Reconfigure: &scenario.Reconfigure{Quota: c.queues()}})
}
