package rules

import (
	"math"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A selection is one round of capacity preemption, on a live cluster or on a snapshot.
type selection struct {
	step    int
	moment  *history.Moment // nil for a snapshot
	total   resource.Vector
	parents []int
	queues  []donor
	// ideals are those that the target reported. Only a snapshot has them.
	ideals    []target.Queue
	enabled   bool
	demand    bool // something is pending
	withinMax bool // every queue is within its maximum
	// byMemory says that memory alone decides the round.
	byMemory bool
	// servedBefore reports whether one app of a leaf is clearly served before another.
	servedBefore func(a, b int64) bool
}

// A donor is a queue as a round of preemption sees it.
type donor struct {
	name                  string
	index                 int
	guaranteed, max, used resource.Vector
	protected, leaf       bool
	amLimit               float64
	// leastWanted and mostWanted bound the memory that preemption should find for a leaf.
	leastWanted, mostWanted int64
	taken                   []candidate
	// spared has every AM, and of the others only the newest of those that are alike.
	spared []candidate
	// undecided may have been chosen without the reply showing it.
	undecided []candidate
}

// A candidate is a container or a reservation that a round may take.
type candidate struct {
	target.Container
	reserved bool
}

func (d *donor) spare(c candidate) {
	for i := len(d.spared) - 1; i >= 0 && !c.AM; i-- {
		if alike(&d.spared[i], &c) {
			d.spared[i].ID = max(d.spared[i].ID, c.ID)
			return
		}
	}
	d.spared = append(d.spared, c)
}

func sizeOf(candidates []candidate) (sum resource.Vector) {
	for i := range candidates {
		sum = sum.Add(candidates[i].Vector())
	}
	return sum
}

func selections(run *rule.Run) []selection {
	return rule.Shared(run, func(run *rule.Run) (all []selection) {
		h := history.Of(run)
		if !h.Has(model.GuaranteePreemption) {
			return nil
		}
		for i := range run.Scenario.Steps {
			round := run.Scenario.Steps[i].Round
			if round != nil {
				all = append(all, snapshotSelection(h.Calculator, i, round, run.Replies[i].Cluster))
			}
		}
		warnedAt := map[int64]int64{}
		for m := range h.All() {
			if m.Monitor == nil {
				continue
			}
			took := len(m.After.Warned)+len(m.After.Killed) > 0 || len(m.After.Reservations) < len(m.Before.Reservations)
			mayOwe := h.Preemption.Enabled && h.Calculator == model.MemoryOnly && slices.ContainsFunc(m.Before.Queues, func(q target.Queue) bool { return q.Used.Memory > q.Guaranteed.Memory })
			if took || mayOwe {
				all = append(all, liveSelection(h, m, warnedAt))
			}
			for _, id := range m.After.Warned {
				warnedAt[id] = m.Now
			}
		}
		return all
	})
}

func liveSelection(h *history.History, m *history.Moment, warnedAt map[int64]int64) selection {
	before := viewBefore(h, m)
	s := selection{
		step: m.Index, moment: m, total: m.Total, parents: h.Parents, queues: make([]donor, len(h.Names)),
		enabled: h.Preemption.Enabled, withinMax: true, byMemory: h.Calculator == model.MemoryOnly,
		demand: slices.ContainsFunc(m.Before.Apps, func(a target.App) bool { return waits(&a) }),
		servedBefore: func(a, b int64) bool {
			return order{view: before}.before(history.FindApp(m.Before, a), history.FindApp(m.Before, b))
		},
	}
	for i, q := range m.Before.Queues {
		d := &s.queues[i]
		*d = donor{name: q.Name, index: i, guaranteed: q.Guaranteed, max: q.Max, used: q.Used, leaf: h.IsLeaf(i), protected: m.Settings[i].Protected, amLimit: m.Settings[i].AMLimit}
		if d.leaf && !q.Pending.IsZero() {
			d.leastWanted, d.mostWanted = before.wantedWithinUserLimits(i)
		}
		s.withinMax = s.withinMax && h.Calculator.Fits(q.Used, q.Max)
	}
	nowWarned, killed := history.SetOf(m.After.Warned), history.SetOf(m.After.Killed)
	sortOut := func(c candidate, taken, waiting bool) {
		switch leaf := &s.queues[h.Leaf(c.App)]; {
		case taken:
			leaf.taken = append(leaf.taken, c)
		case waiting || history.FindApp(m.After, c.App) == nil: // or it went with its app's AM
			leaf.undecided = append(leaf.undecided, c)
		default:
			leaf.spare(c)
		}
	}
	for _, c := range m.Before.Containers {
		at, warned := warnedAt[c.ID]
		sortOut(candidate{Container: c}, nowWarned.Has(c.ID) || killed.Has(c.ID), warned && m.Now-at < h.Preemption.Wait)
	}
	for _, c := range m.Before.Reservations {
		taken := slices.Contains(m.Unreserved, c) && history.FindApp(m.After, c.App) != nil
		c.AM = false
		sortOut(candidate{c, true}, taken, false)
	}
	return s
}

// wantedWithinUserLimits bounds the memory that a leaf's users want, have not reserved, and may have.
// With several users, the limit depends on which of them are counted.
func (v view) wantedWithinUserLimits(leaf int) (least, most int64) {
	all := v.usersOf(leaf)
	lowest, highest := v.userLimit(leaf, all).Memory, int64(math.MaxInt64)
	byFactor, capped := v.factorLimit(leaf)
	switch {
	case len(all) == 1 && v.Queues[leaf].Guaranteed.Memory > 0:
		highest = lowest
	case capped:
		highest = byFactor.Memory
	}
	if len(all) > 1 {
		lowest = v.userLimit(leaf, nil).Memory
	}
	for _, u := range all {
		least += max(0, min(u.unreserved.Memory, lowest-u.held.Memory))
		most += max(0, min(u.unreserved.Memory, highest-u.held.Memory))
	}
	return least, most
}

func snapshotSelection(calculator model.Calculator, step int, round *scenario.Round, reply *target.Cluster) selection {
	tree, warned := treeOf(round), slices.Sorted(slices.Values(reply.Warned))
	s := selection{
		step: step, total: resource.Vector(round.Queues[0].Guaranteed), parents: tree.parents, ideals: reply.Queues, enabled: true,
		servedBefore: func(a, b int64) bool { return a < b },
	}
	s.withinMax = calculator.Fits(tree.used[0], s.total)
	symmetric := true // the same amounts of memory and vcores throughout
	var id int64
	for i, q := range round.Queues {
		d := donor{
			name: q.Name, index: i, guaranteed: resource.Vector(q.Guaranteed), max: resource.Vector(q.Max), used: tree.used[i],
			leaf: !slices.Contains(tree.parents, i), protected: q.Protected, amLimit: float64(q.AMLimit) / float64(scenario.One), leastWanted: q.Pending.Memory,
		}
		s.demand = s.demand || q.Pending != scenario.Resource{}
		s.withinMax = s.withinMax && calculator.Fits(d.used, d.max)
		symmetric = symmetric && q.Guaranteed.Memory == q.Guaranteed.Vcores && q.Max.Memory == q.Max.Vcores && q.Pending.Memory == q.Pending.Vcores
		for _, group := range q.Containers {
			symmetric = symmetric && group.Memory == group.Vcores
			if group.Reserved {
				d.leastWanted = max(0, d.leastWanted-group.Memory*group.Count)
			}
			for range group.Count {
				id++
				c := candidate{target.Container{ID: id, App: group.App, Priority: group.Priority, AM: group.AM, Size: target.Size(group.Resource)}, group.Reserved}
				if _, ok := slices.BinarySearch(warned, id); ok {
					d.taken = append(d.taken, c)
				} else {
					d.spare(c)
				}
			}
		}
		d.mostWanted = d.leastWanted
		s.queues = append(s.queues, d)
	}
	s.byMemory = calculator == model.MemoryOnly || symmetric
	return s
}

func (s *selection) taken() (sum resource.Vector) {
	for i := range s.queues {
		sum = sum.Add(sizeOf(s.queues[i].taken))
	}
	return sum
}

// budgetLeft is the least that the round could still have taken.
func (s *selection) budgetLeft(h *history.History) resource.Vector {
	left := leastBudget(h, s.total).Sub(s.taken())
	for i := range s.queues {
		left = left.Sub(sizeOf(s.queues[i].undecided))
	}
	return left
}

// leastBudget is what a round may take, even as a float32 product has it.
func leastBudget(h *history.History, total resource.Vector) resource.Vector {
	return model.Down(total, min(h.Preemption.PerRound, 100*float64(float32(h.Preemption.PerRound/100))))
}

// whoWaits ends a message about a victim with the other leaves that want more.
func (s *selection) whoWaits(victim *donor) string {
	var names []string
	for i := range s.queues {
		if s.queues[i].mostWanted > 0 && i != victim.index {
			names = append(names, s.queues[i].name)
		}
	}
	return listClaimants(names)
}

func total(containers []target.Container) resource.Vector {
	return sumOf(containers, func(*target.Container) bool { return true })
}

// eachLeaf makes a check of one that looks at a leaf in a round of preemption.
func eachLeaf(check func(*history.History, *selection, *donor) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		h := history.Of(run)
		return firstOf(selections(run), func(s *selection) *rule.Violation {
			h.Visit(s.moment)
			return firstOf(s.queues, func(leaf *donor) *rule.Violation {
				if !leaf.leaf {
					return nil
				}
				v := about(leaf.name, check(h, s, leaf))
				if v != nil {
					v.Message += s.whoWaits(leaf)
				}
				return v
			})
		})
	}
}

// eachDonor is eachLeaf for the leaves that lost something.
func eachDonor(check func(*history.History, *selection, *donor) *rule.Violation) func(*rule.Run) *rule.Violation {
	return eachLeaf(func(h *history.History, s *selection, leaf *donor) *rule.Violation {
		if len(leaf.taken) == 0 {
			return nil
		}
		return check(h, s, leaf)
	})
}

// marks are the warned containers of one app that still run.
type marks struct {
	warned map[int64]bool // the ids of all that were ever warned, of any app
	total  resource.Vector
}

func beforeKills(h *history.History, m *history.Moment) view {
	v := viewBefore(h, m)
	if len(m.After.Killed) == 0 {
		return v
	}
	v.Cluster = new(*v.Cluster)
	v.Apps = slices.Clone(v.Apps)
	for i := range v.Apps {
		v.Apps[i].Share = resource.Vector{}
		after := history.FindApp(m.After, v.Apps[i].ID)
		if after != nil && len(m.After.Apps) == len(v.Apps) { // an app that ends with its AM changes the shares
			v.Apps[i].Share = after.Share
		}
	}
	return v
}

// eachFairVictim makes a check of one that looks at a newly warned container, or without warnings at one that is killed.
func eachFairVictim(check func(v view, step int, c *target.Container, marked *marks) *rule.Violation) func(*rule.Run) *rule.Violation {
	return with(model.SharePreemption, func(run *rule.Run) *rule.Violation {
		h, warned := history.Of(run), map[int64]bool{}
		return firstMoment(h, func(m *history.Moment) *rule.Violation {
			victims, after := m.After.Warned, viewAfter(h, m)
			if len(victims) == 0 && !h.Has(model.Warnings) {
				// These were killed outright, so they are judged in the state before, with the shares of this step.
				victims, after = slices.DeleteFunc(slices.Clone(m.After.Killed), func(id int64) bool { return warned[id] }), beforeKills(h, m)
			}
			if len(victims) == 0 {
				return nil
			}
			for _, id := range victims {
				warned[id] = true
			}
			totals := map[int64]resource.Vector{} // by app
			for _, c := range after.Containers {
				if warned[c.ID] {
					totals[c.App] = totals[c.App].Add(c.Vector())
				}
			}
			running := history.FindContainers(after.Cluster, victims)
			return firstOf(victims, func(id *int64) *rule.Violation {
				c := running[*id]
				if c == nil {
					return nil // warn-before-kill objects
				}
				v := about(after.leafName(c.App), check(after, m.Index, c, &marks{warned, totals[c.App]}))
				if v != nil {
					v.Message += after.whoWaits(c.App)
				}
				return v
			})
		})
	})
}
