package workload

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
)

// churn has one app keep finishing small containers and asking for more, while another waits for a large one.
func (c *cluster) churn() {
	small := c.askFor(c.anyApp(), c.slots, c.unit)
	c.fill()
	c.askFor(c.anyApp(), 1, c.unit.Times(c.Between(2, 4)).Min(c.most))
	if c.fair {
		c.monitor()
	}
	for range c.Between(2, 4) {
		c.add(scenario.Step{Finish: &scenario.Finish{App: small.App, Count: 1}})
		c.add(scenario.Step{Ask: new(small)})
		c.beatAll()
	}
}

func (c *cluster) askFor(app, count int64, size resource.Vector) scenario.Ask {
	ask := scenario.Ask{App: app, Priority: c.nextPriority(app), Count: count, Resource: scenario.Resource(size), RackLocal: c.rackLocal}
	c.asks = append(c.asks, ask)
	c.add(scenario.Step{Ask: new(ask)})
	return ask
}

// takeOver has the first app fill the cluster and a new one in another leaf claim its part, which takes preemption.
func (c *cluster) takeOver() {
	c.askFor(1, c.slots, c.unit)
	c.fill()
	others := slices.DeleteFunc(slices.Clone(c.leaves), func(leaf string) bool { return leaf == c.queueOf[0] && len(c.leaves) > 1 })
	c.submitTo(gen.Pick(c.Rand, others...))
	c.preempt()
	if c.OneIn(2) {
		c.askFor(c.apps, c.Between(1, 3), c.unit)
		c.advance()
		c.monitor()
	}
}

// withdraw takes an ask back after it has had the chance to reserve a node.
func (c *cluster) withdraw() {
	if len(c.asks) == 0 {
		return
	}
	ask := c.asks[len(c.asks)-1]
	ask.Count = 0
	c.beatAll()
	c.add(scenario.Step{Ask: &ask})
	c.beatAll()
}

// crowd submits several apps to one leaf, where they meet its limits and its order.
func (c *cluster) crowd() {
	queue := gen.Pick(c.Rand, c.leaves...)
	for range c.Between(2, 3) {
		c.submitTo(queue)
	}
	if c.OneIn(2) {
		c.stop()
	}
	c.beatAll()
}

func (c *cluster) reconfigure() {
	if c.otherSettings != nil && world.Takes(c.options.Capabilities, "reconfigure") {
		c.add(scenario.Step{Reconfigure: c.otherSettings()})
	}
}

// EnlargedBy is the factor of enlarge.
const EnlargedBy = 1 << 17

// enlarge multiplies every amount of memory, so that the cluster passes 2^31 MB while one container still fits 32 bits.
func enlarge(s scenario.Scenario) scenario.Scenario {
	s = s.Clone()
	if s.Capacity != nil {
		config := s.Capacity.Config()
		s.Capacity.MinAllocation, s.Capacity.MaxAllocation = new(scenario.Resource(config.MinAllocation)), new(scenario.Resource(config.MaxAllocation))
	} else {
		config := s.Fair.Config()
		s.Fair.MinAllocation, s.Fair.MaxAllocation = new(scenario.Resource(config.MinAllocation)), new(scenario.Resource(config.MaxAllocation))
		s.Fair.Increment = new(scenario.Resource(config.Increment))
	}
	schema.Walk(&s, func(part schema.Part) {
		if part.Unit == schema.Memory && part.Number() != nil {
			*part.Number() *= EnlargedBy
		}
	})
	return s
}

// sometimesEnlarged leaves alone a setup that is held fixed, and a scenario that would pass the target's bound on memory.
func sometimesEnlarged(r *gen.Rand, options world.Options, s scenario.Scenario) scenario.Scenario {
	if options.Setup != nil || !r.OneIn(25) {
		return s
	}
	enlarged := enlarge(s)
	if world.WithinRanges(options.Capabilities, enlarged) != nil {
		return s
	}
	return enlarged
}
