package schedworld

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

const whole = 100 * scenario.One

// A withoutFeature sets what belongs to a feature to the values at which it has no effect, so that a scenario means the same
// on a target that lacks the feature as on one that has it. Any of the functions may be nil.
type withoutFeature struct {
	feature target.Feature
	// takes says in words what is left.
	takes        string
	capacity     func(*scenario.Capacity)
	capacityLeaf func(*scenario.CapacityQueue)
	// rounds is called for the capacity world's preemption, unless that is off.
	rounds   func(*scenario.CapacityPreemption)
	fair     func(*scenario.Fair)
	fairLeaf func(*scenario.FairQueue)
	// claims is called for the fair world's preemption, unless that is off.
	claims func(*scenario.FairPreemption)
	step   func(*scenario.Scenario, scenario.Step)
}

var withoutFeatures = []withoutFeature{
	{
		feature: target.Preemption, takes: "no preemption",
		rounds: func(p *scenario.CapacityPreemption) { p.Enabled = false }, claims: func(p *scenario.FairPreemption) { p.Enabled = false },
	},
	{feature: target.DeadZone, takes: "dead_zone 0", rounds: func(p *scenario.CapacityPreemption) { p.DeadZone = 0 }},
	{feature: target.RoundBudget, takes: "per_round 100", rounds: func(p *scenario.CapacityPreemption) { p.PerRound = whole }},
	{
		feature: target.Warnings, takes: "wait 0",
		rounds: func(p *scenario.CapacityPreemption) { p.Wait = 0 }, claims: func(p *scenario.FairPreemption) { p.Wait = 0 },
	},
	{
		feature: target.YARNPreemption, takes: "termination 100, utilization 0 and recheck 0, without balance or observe_only",
		rounds: func(p *scenario.CapacityPreemption) { p.Termination, p.Balance, p.ObserveOnly = whole, false, false },
		claims: func(p *scenario.FairPreemption) { p.Utilization, p.Recheck = 0, 0 },
	},
	{
		feature: target.UserLimits, takes: "user_limit 100 and user_limit_factor -1",
		capacityLeaf: func(q *scenario.CapacityQueue) { q.UserLimit, q.UserLimitFactor = whole, -scenario.One },
	},
	{
		feature: target.AMs, takes: "am_limit 100, am_share -1 and apps without am",
		capacityLeaf: func(q *scenario.CapacityQueue) { q.AMLimit = whole }, fairLeaf: func(q *scenario.FairQueue) { q.AMShare = -scenario.One },
		step: func(_ *scenario.Scenario, step scenario.Step) {
			if step.Submit != nil {
				step.Submit.AM = nil
			}
		},
	},
	{feature: target.AppLimits, takes: "max_apps -1", fair: func(f *scenario.Fair) {
		for i := range f.Queues {
			f.Queues[i].MaxApps = -1
		}
	}},
	{
		feature: target.Heartbeats, takes: "max_assignments, max_offswitch and max_assign -1, and assign_multiple without dynamic_assign",
		capacity: func(c *scenario.Capacity) { c.MaxAssignments, c.MaxOffSwitch = -1, -1 },
		fair:     func(f *scenario.Fair) { f.AssignMultiple, f.DynamicAssign, f.MaxAssign = true, false, -1 },
	},
	{feature: target.MemoryCalculator, takes: "the dominant calculator", capacity: func(c *scenario.Capacity) { c.Calculator = "dominant" }},
	{
		feature: target.NamedResources, takes: "no unused_resource",
		capacity: func(c *scenario.Capacity) { c.UnusedResource = false }, fair: func(f *scenario.Fair) { f.UnusedResource = false },
	},
	{feature: target.Rounding, takes: "sizes that need no rounding", step: func(s *scenario.Scenario, step scenario.Step) {
		if step.Ask != nil {
			step.Ask.Resource = scenario.Resource(model.Of(s.Setup).Sizes.Round(step.Ask.Resource))
		}
		if step.Submit != nil && step.Submit.AM != nil {
			*step.Submit.AM = scenario.Resource(model.Of(s.Setup).Sizes.Round(*step.Submit.AM))
		}
	}},
}

func call[T any](edit func(*T), value *T) {
	if edit != nil {
		edit(value)
	}
}

func (w withoutFeature) apply(s *scenario.Scenario) {
	w.applyToSetup(s.Setup)
	for _, step := range s.Steps {
		if step.Reconfigure != nil {
			w.applyToSetup(step.Reconfigure.Apply(s.Setup)) // which shares the step's queues
		}
		if w.step != nil {
			w.step(s, step)
		}
	}
}

func (w withoutFeature) applyToSetup(setup scenario.Setup) {
	m := model.Of(setup)
	isLeaf := func(name string) bool { return m.IsLeaf(slices.Index(m.Names, name)) }
	if setup.Capacity != nil {
		c := setup.Capacity
		call(w.capacity, c)
		if c.Preemption != nil && c.Preemption.Enabled {
			call(w.rounds, c.Preemption)
		}
		for i := range c.Queues {
			if isLeaf(c.Queues[i].Name) {
				call(w.capacityLeaf, &c.Queues[i])
			}
		}
		return
	}
	f := setup.Fair
	call(w.fair, f)
	if f.Preemption != nil && f.Preemption.Enabled {
		call(w.claims, f.Preemption)
	}
	for i := range f.Queues {
		if isLeaf(f.Queues[i].Name) {
			call(w.fairLeaf, &f.Queues[i])
		}
	}
}

// takes is world.Takes with what a target's features rule out.
func takes(c target.Capabilities, kind string) bool {
	switch kind {
	case "heartbeat":
		return model.TakesHeartbeat(c)
	case "schedule":
		return model.TakesSchedule(c)
	case "round": // a snapshot has AMs and reservations, and is judged by the settings of YARN's rounds
		needs := []target.Feature{target.YARNPreemption, target.DeadZone, target.RoundBudget, target.AMs, target.Reservations}
		return world.Takes(c, kind) && !slices.ContainsFunc(needs, func(f target.Feature) bool { return !c.Has(f) })
	case "order":
		return world.Takes(c, kind) && c.Has(target.YARNOrder)
	}
	return world.Takes(c, kind)
}

func admits(c target.Capabilities, s scenario.Scenario) error {
	if c.Features == nil && c.Steps != nil {
		return nil
	}
	for _, step := range s.Steps {
		if (step.Schedule != nil || c.Features != nil) && !takes(c, step.Kind()) {
			return fmt.Errorf("%s does not take the %s step", c.Name, step.Kind())
		}
	}
	if c.Features == nil {
		return nil
	}
	s.Setup = s.Filled()
	edited := s.Clone()
	for _, w := range withoutFeatures {
		if c.Has(w.feature) {
			continue
		}
		w.apply(&edited)
		if !reflect.DeepEqual(edited, s) {
			return fmt.Errorf("%s does not have the feature %s, so it takes only %s", c.Name, w.feature, w.takes)
		}
	}
	return nil
}

// withinFeatures makes a generator keep to a target's features.
func withinFeatures(generate func(*gen.Rand, world.Options) scenario.Scenario) func(*gen.Rand, world.Options) scenario.Scenario {
	return func(r *gen.Rand, options world.Options) scenario.Scenario {
		c := options.Capabilities
		schedules := model.PrefersSchedule(c)
		if c.Features == nil && !schedules {
			return generate(r, options)
		}
		options.Steps = slices.DeleteFunc(world.Everything("").Steps, func(kind string) bool { return !takes(c, kind) && (kind != "heartbeat" || !schedules) })
		s := generate(r, options).Clone()
		if s.Capacity != nil && s.Capacity.Queues == nil {
			s.Capacity.Queues = s.Filled().Capacity.Queues[1:] // the default queue has limits too
		}
		for _, w := range withoutFeatures {
			if !c.Has(w.feature) {
				w.apply(&s)
			}
		}
		for i := range s.Steps {
			if schedules && s.Steps[i].Heartbeat != nil {
				s.Steps[i] = scenario.Step{Schedule: &struct{}{}}
			}
		}
		s.Steps = slices.CompactFunc(s.Steps, func(a, b scenario.Step) bool { return a.Schedule != nil && b.Schedule != nil })
		return s
	}
}
