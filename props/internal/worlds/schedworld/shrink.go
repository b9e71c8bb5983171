package schedworld

import (
	"reflect"
	"slices"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/scenario"
)

// weight counts what a reader has to keep in mind: queues, nodes and apps, each
// setting that is not the default, and each amount of memory that is not round.
func weight(s scenario.Scenario) int {
	n, step := 4*(len(queueNames(&s))+len(idsOf(&s, nodeOf))+len(idsOf(&s, appOf))), memoryStep(&s)
	schema.Walk(&s.Setup, func(part schema.Part) {
		if kind := part.Value.Kind(); kind != reflect.Struct && kind != reflect.Slice && part.Default().IsValid() && !part.Value.Equal(part.Default()) {
			n++
		}
	})
	schema.Walk(&s, func(part schema.Part) {
		if amount := part.Number(); amount != nil && part.Unit == schema.Memory && *amount%step != 0 {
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
		if id := of(step); id != nil && !slices.Contains(ids, *id) {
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
			if id := of(step); id != nil {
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

// queueFields returns every place where a scenario names a queue, those of the setup and snapshots first.
func queueFields(s *scenario.Scenario) (declared, used []*string) {
	if s.Capacity != nil {
		for i := range s.Capacity.Queues {
			declared = append(declared, &s.Capacity.Queues[i].Name)
		}
	} else {
		for i := range s.Fair.Queues {
			declared = append(declared, &s.Fair.Queues[i].Name)
		}
	}
	for _, step := range s.Steps {
		if step.Submit != nil {
			used = append(used, &step.Submit.Queue)
		}
		for i := 0; step.Round != nil && i < len(step.Round.Queues); i++ {
			declared = append(declared, &step.Round.Queues[i].Name)
		}
	}
	return declared, used
}

func queueNames(s *scenario.Scenario) (names []string) {
	declared, _ := queueFields(s)
	for _, name := range declared {
		if *name != "root" {
			names = append(names, *name)
		}
	}
	return names
}

// removeQueues drops the declarations that match.
func removeQueues(s *scenario.Scenario, gone func(string) bool) {
	if s.Capacity != nil {
		s.Capacity.Queues = slices.DeleteFunc(s.Capacity.Queues, func(q scenario.CapacityQueue) bool { return gone(q.Name) })
	} else {
		s.Fair.Queues = slices.DeleteFunc(s.Fair.Queues, func(q scenario.FairQueue) bool { return gone(q.Name) })
	}
	for _, step := range s.Steps {
		if step.Round != nil {
			step.Round.Queues = slices.DeleteFunc(step.Round.Queues, func(q scenario.RoundQueue) bool { return gone(q.Name) })
		}
	}
}

// dropQueues removes a subtree, and gives its capacity and apps to another queue.
func dropQueues(state *shrink.State) {
	state.Try(func(s *scenario.Scenario) {
		if _, used := queueFields(s); len(used) == 0 && s.Capacity != nil {
			s.Capacity.Queues = nil // a snapshot brings its own
		}
	})
	names := queueNames(new(state.Best()))
	for _, name := range slices.Backward(names) {
		for _, heir := range names {
			if !queuetree.Within(heir, name) && state.Try(func(s *scenario.Scenario) { dropQueue(s, name, heir) }) {
				break
			}
		}
	}
}

func dropQueue(s *scenario.Scenario, name, heir string) {
	_, used := queueFields(s)
	for _, queue := range used {
		if queuetree.Within(*queue, name) {
			*queue = heir
		}
	}
	if s.Capacity != nil {
		queues := s.Capacity.Queues
		from := slices.IndexFunc(queues, func(q scenario.CapacityQueue) bool { return q.Name == name })
		to := slices.IndexFunc(queues, func(q scenario.CapacityQueue) bool {
			return q.Name != name && queuetree.Within(heir, q.Name) && queuetree.ParentOf(q.Name) == queuetree.ParentOf(name)
		})
		if from >= 0 && to >= 0 {
			queues[to].Capacity += queues[from].Capacity
			queues[to].Max = max(queues[to].Max, queues[to].Capacity)
		}
	}
	removeQueues(s, func(queue string) bool { return queuetree.Within(queue, name) })
}

func rename(s *scenario.Scenario, to func(string) string) {
	declared, used := queueFields(s)
	for _, queue := range append(declared, used...) {
		*queue = to(*queue)
	}
}

// hoistQueues replaces a parent by its children.
func hoistQueues(state *shrink.State) {
	names := queueNames(new(state.Best()))
	for _, name := range slices.Backward(names) {
		if !slices.ContainsFunc(names, func(child string) bool { return queuetree.ParentOf(child) == name }) {
			continue
		}
		state.Try(func(s *scenario.Scenario) {
			var parent scenario.CapacityQueue
			for i := 0; s.Capacity != nil && i < len(s.Capacity.Queues); i++ {
				if q := &s.Capacity.Queues[i]; q.Name == name {
					parent = *q
				} else if queuetree.ParentOf(q.Name) == name {
					q.Capacity, q.Max = q.Capacity*parent.Capacity/(100*scenario.One), q.Max*parent.Max/(100*scenario.One)
					q.Protected = q.Protected || parent.Protected
				}
			}
			removeQueues(s, func(queue string) bool { return queue == name })
			rename(s, func(queue string) string {
				if queuetree.Within(queue, name) {
					return queuetree.ParentOf(name) + queue[len(name):]
				}
				return queue
			})
		})
	}
}

// evenQueues tries equal capacities, which no change to one number reaches.
func evenQueues(state *shrink.State) {
	state.Try(func(s *scenario.Scenario) {
		if s.Capacity == nil {
			return
		}
		siblings := map[string]scenario.Decimal{}
		for _, q := range s.Capacity.Queues {
			siblings[queuetree.ParentOf(q.Name)]++
		}
		for i := range s.Capacity.Queues {
			q := &s.Capacity.Queues[i]
			q.Capacity = 10_000 / siblings[queuetree.ParentOf(q.Name)] * scenario.One / 100
		}
	})
}

// renameQueues letters the queues in order.
func renameQueues(state *shrink.State) {
	state.Try(func(s *scenario.Scenario) {
		letters := map[string]string{"root": "root"}
		for _, name := range queueNames(s) {
			if letters[name] == "" && len(letters) <= 26 {
				letters[name] = letters[queuetree.ParentOf(name)] + "." + string(rune('a'+len(letters)-1))
			}
		}
		rename(s, func(queue string) string { return letters[queue] })
	})
}
