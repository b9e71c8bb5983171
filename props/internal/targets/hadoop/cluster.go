package hadoop

import (
	"slices"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/worlds/schedworld/rules"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// state returns the cluster that the violation is about: after its step, or after it was left alone. It may be nil.
func (f failure) state() *target.Cluster {
	if rules.Settled(f.Run, f.violation.Rule) != nil {
		return rules.Settle(f.Run).Rest
	}
	return f.Reply(f.violation.Step).Cluster
}

// reconfigured returns the scenario with the queues that are in force at the violation.
func (f failure) reconfigured() scenario.Scenario {
	s := f.Scenario
	for _, step := range s.Steps[:f.violation.Step+1] {
		if step.Reconfigure != nil {
			s.Setup = step.Reconfigure.Apply(s.Setup)
		}
	}
	return s
}

// endsWithoutRequests reports whether the rule holds if apps never ask for what they are left waiting for, and cannot have.
func endsWithoutRequests(f failure, rest *target.Cluster, isBarred func(target.App, target.Ask) bool) bool {
	changed := false
	ends := f.endsAfter(func(s *scenario.Scenario) {
		for _, app := range rest.Apps {
			for _, ask := range app.Asks {
				if isBarred(app, ask) {
					withdraw(s, app.ID, ask)
					changed = true
				}
			}
		}
	})
	return changed && ends
}

func withdraw(s *scenario.Scenario, app int64, waiting target.Ask) {
	if waiting.Priority == 0 { // the AM
		s.Steps = append(s.Steps, scenario.Step{Stop: &scenario.AppRef{App: app}})
	}
	for _, step := range slices.Backward(s.Steps) {
		if step.Ask != nil && step.Ask.App == app && step.Ask.Priority == waiting.Priority {
			step.Ask.Count = max(0, step.Ask.Count-waiting.Count)
			return
		}
	}
}

func leafOf(s scenario.Scenario, app int64) string {
	for _, step := range s.Steps {
		if step.Submit != nil && step.Submit.App == app {
			return step.Submit.Queue
		}
	}
	return ""
}

// queuesOf returns an app's leaf and the queues above it.
func queuesOf(s scenario.Scenario, state *target.Cluster, app int64) []target.Queue {
	leaf := leafOf(s, app)
	return slices.DeleteFunc(slices.Clone(state.Queues), func(q target.Queue) bool { return !queuetree.Within(leaf, q.Name) })
}
