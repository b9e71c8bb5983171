package rules

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A selection is one round of capacity preemption that took something, whether
// on a live cluster or on a snapshot.
type selection struct {
	step      int
	total     resource.Vector
	leaves    []donor
	demand    bool // something is pending
	withinMax bool // so is every queue
}

type donor struct {
	name             string
	guaranteed, used resource.Vector
	protected        bool
	taken, spared    []target.Container
	// undecided were warned earlier. The policy may have chosen them again without saying so.
	undecided []target.Container
}

func selections(run *rule.Run) []selection {
	return rule.Shared(run, func(run *rule.Run) (all []selection) {
		h := history.Of(run)
		if h.Capacity == nil {
			return nil
		}
		for i, step := range run.Scenario.Steps {
			if step.Round != nil && len(run.Replies[i].Warned) > 0 {
				all = append(all, snapshotSelection(h.Calculator, i, step.Round, run.Replies[i].Warned))
			}
		}
		warned := map[int64]bool{}
		for i := range h.Moments {
			m := &h.Moments[i]
			if m.Monitor != nil && (len(m.After.Warned)+len(m.After.Killed) > 0 || len(m.After.Reservations) < len(m.Before.Reservations)) {
				all = append(all, liveSelection(h, m, warned))
			}
			for _, id := range m.After.Warned {
				warned[id] = true
			}
		}
		return all
	})
}

func liveSelection(h *history.History, m *history.Moment, warned map[int64]bool) selection {
	s := selection{step: m.Index, total: m.Total, withinMax: true, leaves: make([]donor, len(h.Queues))}
	s.demand = slices.ContainsFunc(m.Before.Apps, func(a target.App) bool { return a.Active && len(a.Asks) > 0 })
	for i, q := range m.Before.Queues {
		s.leaves[i] = donor{name: q.Name, guaranteed: q.Guaranteed, used: q.Used, protected: h.Capacity.Queues[i].Protected}
		s.withinMax = s.withinMax && h.Calculator.Fits(q.Used, q.Max)
	}
	for _, c := range m.Before.Containers {
		switch leaf := &s.leaves[h.Leaf(c.App)]; {
		case slices.Contains(m.After.Warned, c.ID) || slices.Contains(m.After.Killed, c.ID):
			leaf.taken = append(leaf.taken, c)
		case warned[c.ID]:
			leaf.undecided = append(leaf.undecided, c)
		default:
			leaf.spared = append(leaf.spared, c)
		}
	}
	for _, c := range history.MissingReservations(m.Before.Reservations, m.After.Reservations) {
		leaf := &s.leaves[h.Leaf(c.App)]
		if c.AM = false; history.FindApp(m.After, c.App) != nil {
			leaf.taken = append(leaf.taken, c)
		} else {
			leaf.undecided = append(leaf.undecided, c) // it may have gone with its app's AM
		}
	}
	return s
}

func snapshotSelection(calculator resource.Calculator, step int, round *scenario.Round, warned []int64) selection {
	s := selection{step: step, total: resource.Vector(round.Queues[0].Guaranteed)}
	warned = slices.Sorted(slices.Values(warned))
	tree := treeOf(round)
	s.withinMax = calculator.Fits(tree.used[0], s.total)
	var id int64
	for i, q := range round.Queues {
		leaf := donor{name: q.Name, guaranteed: resource.Vector(q.Guaranteed), used: tree.used[i], protected: q.Protected}
		s.demand = s.demand || q.Pending != scenario.Resource{}
		s.withinMax = s.withinMax && calculator.Fits(leaf.used, resource.Vector(q.Max))
		for _, group := range q.Containers {
			for range group.Count {
				id++
				c := target.Container{ID: id, App: group.App, AM: group.AM, Size: target.Size(group.Resource)}
				if _, taken := slices.BinarySearch(warned, id); taken {
					leaf.taken = append(leaf.taken, c)
				} else {
					leaf.spared = append(leaf.spared, c)
				}
			}
		}
		s.leaves = append(s.leaves, leaf)
	}
	return s
}

func total(containers []target.Container) resource.Vector {
	return sumOf(containers, func(*target.Container) bool { return true })
}

// eachDonor makes a check of one that looks at a leaf that lost something.
func eachDonor(check func(*history.History, *selection, *donor) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		for _, s := range selections(run) {
			for i := range s.leaves {
				if leaf := &s.leaves[i]; len(leaf.taken) > 0 {
					if v := check(history.Of(run), &s, leaf); v != nil {
						return about(leaf.name, v)
					}
				}
			}
		}
		return nil
	}
}

// eachFairVictim makes a check of one that looks at a newly warned container.
// marked totals the warned containers of its app that still run.
func eachFairVictim(check func(h *history.History, m *history.Moment, c *target.Container, marked resource.Vector) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		h := history.Of(run)
		if h.Fair == nil {
			return nil
		}
		warned := map[int64]bool{}
		for i := range h.Moments {
			m := &h.Moments[i]
			for _, id := range m.After.Warned {
				warned[id] = true
			}
			for _, id := range m.After.Warned {
				c := history.FindContainer(m.After, id)
				if c == nil {
					continue // warn-before-kill objects
				}
				marked := sumOf(m.After.Containers, func(other *target.Container) bool { return other.App == c.App && warned[other.ID] })
				if v := check(h, m, c, marked); v != nil {
					return about(h.Queues[h.Leaf(c.App)], v)
				}
			}
		}
		return nil
	}
}
