package quotaworld

import (
	"cmp"
	"slices"
	"strings"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/scenario"
)

var passes = []shrink.Pass{configureAtStart, dropApps, dropNodes, dropQueues, dropResources, dropLimits, foldSteps, mergeNodes, aimAtFirstAsks, renumber, renameQueues}

// weight counts what a reader has to keep in mind: queues, asks, and each setting that is switched on.
func weight(s scenario.Scenario) int {
	n := 4*len(s.Quota.Queues) + 2*len(featuresOf(s))
	for _, step := range s.Steps {
		if step.Request != nil {
			n += int(step.Request.Count)
		}
	}
	return n
}

func eachQueueList(s *scenario.Scenario, visit func(*[]scenario.QuotaQueue)) {
	visit(&s.Quota.Queues)
	for _, step := range s.Steps {
		if step.Reconfigure != nil {
			visit(&step.Reconfigure.Quota)
		}
	}
}

// configureAtStart makes the settings of a reconfigure step those of the setup.
func configureAtStart(state *shrink.State) {
	for i, step := range slices.Backward(state.Best().Steps) {
		if step.Reconfigure != nil {
			state.Try(func(s *scenario.Scenario) {
				s.Quota.Queues = s.Steps[i].Reconfigure.Quota
				s.Steps = slices.Delete(s.Steps, i, i+1)
			})
		}
	}
}

func requests(s scenario.Scenario) (all []*scenario.Request) {
	for _, step := range s.Steps {
		if step.Request != nil {
			all = append(all, step.Request)
		}
	}
	return all
}

// askOf points to the id of the ask that a step other than a request names, or is nil.
func askOf(step scenario.Step) *int64 {
	switch {
	case step.Withdraw != nil:
		return &step.Withdraw.Ask
	case step.Resize != nil:
		return &step.Resize.Ask
	}
	return nil
}

func appOf(step scenario.Step) *int64 {
	switch {
	case step.Request != nil:
		return &step.Request.App
	case step.Stop != nil:
		return &step.Stop.App
	}
	return nil
}

func nodeOf(step scenario.Step) *int64 {
	switch {
	case step.SetNode != nil:
		return &step.SetNode.Node
	case step.Leave != nil:
		return &step.Leave.Node
	case step.Request != nil && step.Request.Node != 0:
		return &step.Request.Node
	}
	return nil
}

func requestOf(s scenario.Scenario, ask int64) *scenario.Request {
	for _, r := range requests(s) {
		if ask >= r.Ask && ask < r.Ask+r.Count {
			return r
		}
	}
	return nil
}

// idsOf lists nodes or apps in order of appearance.
func idsOf(s scenario.Scenario, of func(scenario.Step) *int64) (ids []int64) {
	for _, step := range s.Steps {
		id := of(step)
		if id != nil && !slices.Contains(ids, *id) {
			ids = append(ids, *id)
		}
	}
	return ids
}

// dropSteps removes the steps that name a node or app, and then those that name an ask that is gone.
func dropSteps(s *scenario.Scenario, of func(scenario.Step) *int64, id int64) {
	s.Steps = slices.DeleteFunc(s.Steps, func(step scenario.Step) bool { return of(step) != nil && *of(step) == id })
	left := *s
	s.Steps = slices.DeleteFunc(slices.Clone(s.Steps), func(step scenario.Step) bool { return askOf(step) != nil && requestOf(left, *askOf(step)) == nil })
}

func dropApps(state *shrink.State) {
	for _, id := range slices.Backward(idsOf(state.Best(), appOf)) {
		state.Try(func(s *scenario.Scenario) { dropSteps(s, appOf, id) })
	}
}

func dropNodes(state *shrink.State) {
	for _, id := range slices.Backward(idsOf(state.Best(), nodeOf)) {
		state.Try(func(s *scenario.Scenario) { dropSteps(s, nodeOf, id) })
	}
}

// mergeNodes gives the first node the room of a later one, and its steps.
func mergeNodes(state *shrink.State) {
	for i, step := range slices.Backward(state.Best().Steps) {
		if step.SetNode == nil {
			continue
		}
		state.Try(func(s *scenario.Scenario) {
			first := slices.IndexFunc(s.Steps, func(step scenario.Step) bool { return step.SetNode != nil })
			kept, merged := s.Steps[first].SetNode, *s.Steps[i].SetNode
			kept.Size = kept.Size.Add(merged.Size)
			s.Steps = slices.Delete(s.Steps, i, i+1)
			for _, step := range s.Steps {
				id := nodeOf(step)
				if id != nil && *id == merged.Node {
					*id = kept.Node
				}
			}
		})
	}
}

// foldSteps does away with a step by changing an earlier one: a resize by asking for the new size,
// a withdrawal by asking for fewer, a node's change by adding it so, and a wait by waiting longer before.
func foldSteps(state *shrink.State) {
	for i := len(state.Best().Steps) - 1; i > 0; i-- {
		for j := range i {
			earlier, step := state.Best().Steps[j], state.Best().Steps[i]
			var fold func(earlier, step scenario.Step)
			switch {
			case step.Resize != nil && earlier.Request != nil:
				fold = func(earlier, step scenario.Step) { earlier.Request.Size = step.Resize.Size }
			case step.Withdraw != nil && earlier.Request != nil:
				fold = func(earlier, _ scenario.Step) { earlier.Request.Count-- }
			case step.Request != nil && earlier.Request != nil && step.Request.Queue == earlier.Request.Queue:
				fold = func(earlier, step scenario.Step) { earlier.Request.Count += step.Request.Count }
			case step.SetNode != nil && earlier.SetNode != nil && step.SetNode.Node == earlier.SetNode.Node:
				fold = func(earlier, step scenario.Step) { *earlier.SetNode = *step.SetNode }
			case step.Advance != nil && earlier.Advance != nil:
				fold = func(earlier, step scenario.Step) { earlier.Advance.By += step.Advance.By }
			default:
				continue
			}
			if state.Try(func(s *scenario.Scenario) {
				spreadAsks(s, 10_000)
				fold(s.Steps[j], s.Steps[i])
				s.Steps = slices.Delete(s.Steps, i, i+1)
				spreadAsks(s, 0)
			}) {
				break
			}
		}
	}
}

// spreadAsks numbers the asks from 1, leaving a gap after each request. A step that names an ask beyond its request gets the last.
func spreadAsks(s *scenario.Scenario, gap int64) {
	all, next := requests(*s), int64(1)
	firsts := map[*scenario.Request]int64{}
	for _, r := range all {
		firsts[r], next = next, next+r.Count+gap
	}
	for _, step := range s.Steps {
		id := askOf(step)
		var owner *scenario.Request
		for _, r := range all {
			if id != nil && r.Ask <= *id && (owner == nil || r.Ask > owner.Ask) {
				owner = r
			}
		}
		if owner != nil {
			*id = firsts[owner] + min(*id-owner.Ask, owner.Count-1)
		}
	}
	for _, r := range all {
		r.Ask = firsts[r]
	}
}

// aimAtFirstAsks lets a request's count shrink although a later step names one of its last asks.
func aimAtFirstAsks(state *shrink.State) {
	for i, r := range requests(state.Best()) {
		shrink.Descend(r.Count, 1, func(count int64) bool {
			return state.Try(func(s *scenario.Scenario) {
				requests(*s)[i].Count = count
				spreadAsks(s, 0)
			})
		})
	}
}

func renumber(state *shrink.State) {
	state.Try(func(s *scenario.Scenario) {
		spreadAsks(s, 0)
		for _, of := range []func(scenario.Step) *int64{appOf, nodeOf} {
			ids := idsOf(*s, of)
			for _, step := range s.Steps {
				id := of(step)
				if id != nil {
					*id = int64(slices.Index(ids, *id) + 1)
				}
			}
		}
	})
}

func eachAmounts(s *scenario.Scenario, visit func(*scenario.Amounts)) {
	schema.Walk(s, func(part schema.Part) {
		if amounts, ok := part.Value.Addr().Interface().(*scenario.Amounts); ok {
			visit(amounts)
		}
	})
}

// dropResources removes one resource from every size and limit.
func dropResources(state *shrink.State) {
	var all scenario.Amounts
	eachAmounts(new(state.Best().Clone()), func(amounts *scenario.Amounts) { all = all.Add(*amounts) })
	for _, resource := range slices.Backward(all) {
		state.Try(func(s *scenario.Scenario) {
			eachAmounts(s, func(amounts *scenario.Amounts) {
				*amounts = slices.DeleteFunc(*amounts, func(amount scenario.Amount) bool { return amount.Name == resource.Name })
			})
		})
	}
}

// dropLimits removes a queue's guarantee, maximum or user limit as a whole.
func dropLimits(state *shrink.State) {
	var filled []bool
	eachAmounts(new(state.Best().Clone()), func(amounts *scenario.Amounts) { filled = append(filled, len(*amounts) > 0) })
	for i := range filled {
		if !filled[i] {
			continue
		}
		state.Try(func(s *scenario.Scenario) {
			at := 0
			eachAmounts(s, func(amounts *scenario.Amounts) {
				if at == i {
					*amounts = nil
				}
				at++
			})
		})
	}
}

func rename(s *scenario.Scenario, to func(string) string) {
	eachQueueList(s, func(queues *[]scenario.QuotaQueue) {
		for i := range *queues {
			(*queues)[i].Name = to((*queues)[i].Name)
		}
	})
	for _, r := range requests(*s) {
		r.Queue = to(r.Queue)
	}
}

func dropQueue(s *scenario.Scenario, name string) {
	eachQueueList(s, func(queues *[]scenario.QuotaQueue) {
		*queues = slices.DeleteFunc(*queues, func(q scenario.QuotaQueue) bool { return q.Name == name })
	})
}

// dropQueues removes one queue at a time. Its children go to its parent, and its requests to that or to another queue.
func dropQueues(state *shrink.State) {
	queues := state.Best().Quota.Queues
	for _, q := range slices.Backward(queues) {
		heirs := []string{queuetree.ParentOf(q.Name)}
		for _, other := range queues {
			heirs = append(heirs, other.Name)
		}
		for _, heir := range heirs {
			if heir != q.Name && state.Try(func(s *scenario.Scenario) {
				dropQueue(s, q.Name)
				rename(s, func(name string) string {
					if queuetree.Within(name, q.Name) {
						return heir + strings.TrimPrefix(name, q.Name)
					}
					return name
				})
			}) {
				break
			}
		}
	}
}

// renameQueues calls the queues a, b, c… in their order.
func renameQueues(state *shrink.State) {
	state.Try(func(s *scenario.Scenario) {
		names := map[string]string{"root": "root"}
		for _, q := range s.Quota.Queues {
			if q.Name != "root" {
				names[q.Name] = names[queuetree.ParentOf(q.Name)] + "." + string(rune('a'+(len(names)-1)%26))
			}
		}
		rename(s, func(name string) string { return cmp.Or(names[name], name) })
	})
}
