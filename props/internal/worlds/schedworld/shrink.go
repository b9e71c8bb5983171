package schedworld

import (
	"reflect"
	"slices"

	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/internal/worlds/schedworld/workload"
	"github.com/snag/snag/props/scenario"
)

// weight counts what a reader has to keep in mind: queues, nodes and apps, each
// setting that is not the default, and each amount of memory that is not round.
func weight(s scenario.Scenario) int {
	n, step := 4*(len(queueNames(&s))+len(idsOf(&s, nodeOf))+len(idsOf(&s, appOf))), memoryStep(&s)
	schema.Walk(&s.Setup, func(part schema.Part) {
		kind := part.Value.Kind()
		if kind != reflect.Struct && kind != reflect.Slice && part.Default().IsValid() && !part.Value.Equal(part.Default()) {
			n++
		}
	})
	schema.Walk(&s, func(part schema.Part) {
		amount := part.Number()
		if amount != nil && part.Unit == schema.Memory && *amount%step != 0 {
			n++
		}
	})
	return n
}

// memoryStep is what amounts of memory look natural in multiples of.
func memoryStep(s *scenario.Scenario) int64 {
	if len(s.Steps) > 0 && (s.Steps[0].Round != nil || s.Steps[0].Order != nil) {
		return 1
	}
	return 1024
}

func lowerBySteps(state *shrink.State) {
	amounts := func(s *scenario.Scenario) (all []*int64) {
		schema.Walk(s, func(part schema.Part) {
			if part.Number() != nil && part.Unit == schema.Memory {
				all = append(all, part.Number())
			}
		})
		return all
	}
	best := state.Best()
	step := memoryStep(&best)
	if step == 1 {
		return
	}
	halve := func(s *scenario.Scenario) {
		for _, n := range amounts(s) {
			*n = (*n/2 + step - 1) / step * step
		}
	}
	state.Try(func(s *scenario.Scenario) { // undo the enlarging of a cluster past 2^31 MB
		for _, n := range amounts(s) {
			*n /= workload.EnlargedBy
		}
	})
	state.Try(halve)
	best = state.Best()
	for i, n := range amounts(&best) {
		shrink.Descend((*n+step-1)/step+1, 0, func(steps int64) bool {
			return state.Try(func(s *scenario.Scenario) { *amounts(s)[i] = steps * step })
		})
	}
}

func nodeOf(step scenario.Step) *int64 {
	switch {
	case step.Join != nil:
		return &step.Join.Node
	case step.Leave != nil:
		return &step.Leave.Node
	case step.Heartbeat != nil:
		return &step.Heartbeat.Node
	}
	return nil
}

func appOf(step scenario.Step) *int64 {
	switch {
	case step.Submit != nil:
		return &step.Submit.App
	case step.Ask != nil:
		return &step.Ask.App
	case step.Finish != nil:
		return &step.Finish.App
	case step.Stop != nil:
		return &step.Stop.App
	}
	return nil
}

// idsOf lists nodes or apps in order of appearance.
func idsOf(s *scenario.Scenario, of func(scenario.Step) *int64) (ids []int64) {
	for _, step := range s.Steps {
		id := of(step)
		if id != nil && !slices.Contains(ids, *id) {
			ids = append(ids, *id)
		}
	}
	return ids
}

func dropSteps(s *scenario.Scenario, of func(scenario.Step) *int64, id int64) {
	s.Steps = slices.DeleteFunc(s.Steps, func(step scenario.Step) bool { return of(step) != nil && *of(step) == id })
}

// dropEach drops one node or app at a time with all its steps, and numbers the rest from 1.
func dropEach(state *shrink.State, of func(scenario.Step) *int64) {
	for _, id := range slices.Backward(idsOf(new(state.Best()), of)) {
		state.Try(func(s *scenario.Scenario) { dropSteps(s, of, id) })
	}
	state.Try(func(s *scenario.Scenario) {
		ids := idsOf(s, of)
		for _, step := range s.Steps {
			id := of(step)
			if id != nil {
				*id = int64(slices.Index(ids, *id) + 1)
			}
		}
	})
}

func dropApps(state *shrink.State) { dropEach(state, appOf) }

func dropNodes(state *shrink.State) { dropEach(state, nodeOf) }

// mergeNodes gives one node the capacity and heartbeats of a later one.
func mergeNodes(state *shrink.State) {
	ids := idsOf(new(state.Best()), nodeOf)
	for j := len(ids) - 1; j > 0; j-- {
		for _, into := range ids[:j] {
			if state.Try(func(s *scenario.Scenario) { mergeNode(s, ids[j], into) }) {
				break
			}
		}
	}
}

func mergeNode(s *scenario.Scenario, from, into int64) {
	var kept *scenario.Node
	for _, step := range s.Steps {
		switch id := nodeOf(step); {
		case step.Join != nil && *id == into:
			kept = step.Join
		case step.Join != nil && *id == from && kept != nil:
			kept.Memory, kept.Vcores = kept.Memory+step.Join.Memory, kept.Vcores+step.Join.Vcores
		case step.Heartbeat != nil && *id == from:
			*id = into
		}
	}
	dropSteps(s, nodeOf, from)
}

// assignAtOnce lets one heartbeat do the work of several in a row.
func assignAtOnce(state *shrink.State) {
	state.Try(func(s *scenario.Scenario) {
		if s.Capacity != nil {
			s.Capacity.MaxOffSwitch, s.Capacity.MaxAssignments = -1, 100
		} else {
			s.Fair.AssignMultiple, s.Fair.DynamicAssign, s.Fair.MaxAssign = true, false, -1
		}
		s.Steps = slices.CompactFunc(s.Steps, func(a, b scenario.Step) bool {
			return a.Heartbeat != nil && b.Heartbeat != nil && *a.Heartbeat == *b.Heartbeat
		})
	})
}
