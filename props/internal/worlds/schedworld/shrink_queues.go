package schedworld

import (
	"slices"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/scenario"
)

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
		for i := 0; step.Reconfigure != nil && i < len(step.Reconfigure.Capacity); i++ {
			used = append(used, &step.Reconfigure.Capacity[i].Name)
		}
		for i := 0; step.Reconfigure != nil && i < len(step.Reconfigure.Fair); i++ {
			used = append(used, &step.Reconfigure.Fair[i].Name)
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

// queueLists returns the setup's list of queues, and that of each change of configuration.
func queueLists(s *scenario.Scenario) (capacity []*[]scenario.CapacityQueue, fair []*[]scenario.FairQueue) {
	if s.Capacity != nil {
		capacity = append(capacity, &s.Capacity.Queues)
	} else {
		fair = append(fair, &s.Fair.Queues)
	}
	for _, step := range s.Steps {
		if step.Reconfigure != nil {
			capacity, fair = append(capacity, &step.Reconfigure.Capacity), append(fair, &step.Reconfigure.Fair)
		}
	}
	return capacity, fair
}

// configureAtStart tries the settings of a change of configuration as the setup's, without that change.
func configureAtStart(state *shrink.State) {
	state.Try(func(s *scenario.Scenario) {
		at := slices.IndexFunc(s.Steps, func(step scenario.Step) bool { return step.Reconfigure != nil })
		if at >= 0 {
			s.Setup = s.Steps[at].Reconfigure.Apply(s.Setup)
			s.Steps = slices.Delete(s.Steps, at, at+1)
		}
	})
}

// removeQueues drops the declarations that match.
func removeQueues(s *scenario.Scenario, gone func(string) bool) {
	capacityLists, fairLists := queueLists(s)
	for _, list := range capacityLists {
		*list = slices.DeleteFunc(*list, func(q scenario.CapacityQueue) bool { return gone(q.Name) })
	}
	for _, list := range fairLists {
		*list = slices.DeleteFunc(*list, func(q scenario.FairQueue) bool { return gone(q.Name) })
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
		_, used := queueFields(s)
		if len(used) == 0 && s.Capacity != nil {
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
	for _, step := range s.Steps {
		if step.Submit != nil && queuetree.Within(step.Submit.Queue, name) {
			step.Submit.Queue = heir
		}
	}
	capacityLists, _ := queueLists(s)
	for _, list := range capacityLists {
		queues := *list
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
			capacityLists, _ := queueLists(s)
			for _, list := range capacityLists {
				passSettingsDown(*list, name)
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

// passSettingsDown gives a parent's children the settings that they need without it.
func passSettingsDown(queues []scenario.CapacityQueue, name string) {
	var parent scenario.CapacityQueue
	for i := range queues {
		q := &queues[i]
		if q.Name == name {
			parent = *q
		} else if queuetree.ParentOf(q.Name) == name {
			q.Capacity, q.Max = q.Capacity*parent.Capacity/(100*scenario.One), q.Max*parent.Max/(100*scenario.One)
			q.Protected = q.Protected || parent.Protected
		}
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
