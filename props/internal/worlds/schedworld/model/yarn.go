package model

import (
	"cmp"

	"github.com/snag/snag/core/fair"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/scenario"
)

// Of reads the setup of a scheduler's scenario, which must have been checked.
func Of(setup scenario.Setup) *Model {
	if setup.Capacity != nil {
		return ofCapacity(setup.Capacity)
	}
	return ofFair(setup.Fair)
}

func ofCapacity(setup *scenario.Capacity) *Model {
	config, p := setup.Config(), setup.PreemptConfig()
	m := &Model{
		Feature: CapacityScheduler, ContinueLooking: config.ContinueLooking, ReservableNodes: 100,
		Sizes:        Sizes{Min: config.MinAllocation, Step: config.MinAllocation, Max: config.MaxAllocation},
		PerHeartbeat: HeartbeatLimits{Containers: cmp.Or(config.MaxAssignments, 1), OffSwitch: cmp.Or(config.MaxOffSwitch, 1)},
		Preemption: Preemption{
			Enabled: config.Preemption != nil, Wait: p.Wait, PerRound: p.PerRound, DeadZone: p.DeadZone, Termination: p.Termination,
			ObserveOnly: p.ObserveOnly, Balance: p.Balance,
		},
		Names: make([]string, len(config.Queues)), Initial: make([]Queue, len(config.Queues)),
	}
	if setup.Calculator == "dominant" {
		m.Calculator = Dominant
	}
	for i, q := range config.Queues {
		m.Names[i] = q.Name
	}
	m.Parents, _ = queuetree.Parents(m.Names)
	for i, q := range config.Queues {
		settings := Queue{
			Policy: ByAge, Protected: q.Protected, GuaranteedPercent: q.Capacity, MaxPercent: q.Max,
			UserLimit: q.UserLimit, UserLimitFactor: q.UserLimitFactor, AMLimit: q.AMLimit,
		}
		if q.FairOrder {
			settings.Policy = ByMemory
		}
		if i > 0 {
			parent := m.Initial[m.Parents[i]]
			settings.GuaranteedPercent, settings.MaxPercent = parent.GuaranteedPercent*q.Capacity/100, parent.MaxPercent*q.Max/100
		}
		m.Initial[i] = settings
	}
	return m
}

var fairPolicies = map[fair.Policy]Policy{fair.Fair: ByMemory, fair.DRF: ByDominantShare, fair.FIFO: ByAge}

func ofFair(setup *scenario.Fair) *Model {
	config := setup.Config()
	m := &Model{
		Feature: FairScheduler, Calculator: Dominant, ReservableNodes: config.ReservableNodes,
		Sizes:        Sizes{Min: config.MinAllocation, Step: config.Increment, Max: config.MaxAllocation},
		PerHeartbeat: HeartbeatLimits{Containers: None, OffSwitch: None},
		Names:        make([]string, len(config.Queues)), Initial: make([]Queue, len(config.Queues)),
	}
	switch {
	case !config.AssignMultiple:
		m.PerHeartbeat.Containers = 1
	case config.DynamicAssign:
		m.PerHeartbeat.HalfOfFree = true
	case config.MaxAssign > 0:
		m.PerHeartbeat.Containers = config.MaxAssign
	}
	p := config.Preemption
	if p != nil {
		m.Preemption = Preemption{Enabled: true, Wait: p.Wait, Utilization: p.Utilization, Recheck: p.Recheck}
	}
	for i, q := range config.Queues {
		m.Names[i] = q.Name
		m.Initial[i] = Queue{
			Policy: fairPolicies[q.Policy], Protected: q.Protected, Weight: q.Weight, Min: q.Min, Max: q.Max, MaxApps: q.MaxApps,
			AMShare: q.AMShare, MinTimeout: q.MinTimeout, FairTimeout: q.FairTimeout, Threshold: q.Threshold,
		}
	}
	m.Parents, _ = queuetree.Parents(m.Names)
	return m
}
