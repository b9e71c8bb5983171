package rules

import (
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/scenario"
)

var childrenWithinParent = rule.Rule{
	Name: "children-within-parent",
	Doc: "The ideals or fair shares of siblings total no more than their parent's. " +
		"They may exceed it by what protected queues hold above their guarantees, by minima that are oversubscribed, and by rounding.",
	Check: either(idealsWithinParent, eachMoment(sharesWithinParent)),
}

// A tree is a snapshot's shape, with usage summed upwards.
type tree struct {
	parents []int
	used    []resource.Vector
}

func treeOf(round *scenario.Round) tree {
	names := make([]string, len(round.Queues))
	for i, q := range round.Queues {
		names[i] = q.Name
	}
	parents, _ := queuetree.Parents(names) // the scenario was checked
	t := tree{parents, make([]resource.Vector, len(names))}
	for i, q := range round.Queues {
		for _, group := range q.Containers {
			for at := i; at >= 0; at = parents[at] {
				t.used[at] = t.used[at].Add(resource.Vector(group.Resource).Times(group.Count))
			}
		}
	}
	return t
}

func idealsWithinParent(run *rule.Run) *rule.Violation {
	calculator := history.Of(run).Calculator
	for step, s := range run.Scenario.Steps {
		if s.Round == nil {
			continue
		}
		t, got := treeOf(s.Round), run.Replies[step].Queues
		sums := make([]struct{ ideal, used, excused resource.Vector }, len(got))
		for i, q := range s.Round.Queues[1:] {
			i++
			parent := &sums[t.parents[i]]
			parent.ideal, parent.used, parent.excused = parent.ideal.Add(got[i].Ideal), parent.used.Add(t.used[i]), parent.excused.Add(both(1))
			for at := t.parents[i]; q.Protected && at >= 0; at = t.parents[at] {
				sums[at].excused = sums[at].excused.Add(model.Positive(t.used[i].Sub(resource.Vector(q.Guaranteed))))
			}
		}
		for i, sum := range sums {
			limit := got[i].Ideal.Add(sum.excused)
			if calculator == model.Dominant {
				// A queue that ranks within its guarantee keeps all that it uses, even above it in one resource.
				limit = limit.Max(sum.used)
			}
			if !sum.excused.IsZero() && !calculator.Fits(sum.ideal, limit) {
				return about(got[i].Name, rule.Broken(step, "ideals exceed the parent's", "the ideals below %s total %v, but its own is %v, and protection and rounding excuse only %v",
					got[i].Name, sum.ideal, got[i].Ideal, sum.excused))
			}
		}
	}
	return nil
}

// shareSlack bounds the rounding of n shares of a total: a unit each, and what 25 bisections leave.
func shareSlack(n int, weights float64, total resource.Vector) resource.Vector {
	return both(int64(n) + int64(weights/(1<<24))).Add(model.Down(total, 100.0/(1<<23)))
}

func sharesWithinParent(h *history.History, m *history.Moment) *rule.Violation {
	if !h.Has(model.FairShares) || m.Monitor == nil {
		return nil
	}
	sums := make([]struct {
		shares, minima resource.Vector
		n              int
		weights        float64
	}, len(h.Names))
	for i, q := range m.After.Queues[1:] {
		sum, settings := &sums[h.Parents[i+1]], m.Settings[i+1]
		sum.shares, sum.minima = sum.shares.Add(q.Share), sum.minima.Add(settings.Min.Min(q.Share))
		sum.n, sum.weights = sum.n+1, sum.weights+settings.Weight
	}
	for _, a := range m.After.Apps {
		sum := &sums[h.Leaf(a.ID)]
		sum.shares, sum.n = sum.shares.Add(a.Share), sum.n+1
	}
	root := m.After.Queues[0].Share
	if !root.Fits(m.Total) {
		return about("root", rule.Broken(m.Index, "shares exceed the parent's", "root's fair share is %v, in a cluster of %v", root, m.Total))
	}
	for i, q := range m.After.Queues {
		sum := sums[i]
		if !sum.shares.Fits(q.Share.Max(sum.minima).Add(shareSlack(sum.n, sum.weights, q.Share))) {
			return about(q.Name, rule.Broken(m.Index, "shares exceed the parent's", "the fair shares below %s total %v, but its own is %v and their minima account for only %v",
				q.Name, sum.shares, q.Share, sum.minima))
		}
	}
	return nil
}

var orderIsTotal = rule.Rule{
	Name: "order-is-total",
	Doc: "The order of queues and apps is antisymmetric and transitive. " +
		"A total that lacks a resource has no shares, and is not judged.",
	Check: func(run *rule.Run) *rule.Violation {
		for step, s := range run.Scenario.Steps {
			if s.Order != nil && min(s.Order.Total.Memory, s.Order.Total.Vcores) > 0 {
				v := checkOrder(step, run.Replies[step].Order)
				if v != nil {
					return v
				}
			}
		}
		return nil
	},
}

func checkOrder(step int, sign [][]int) *rule.Violation {
	relation := map[int]string{-1: "before", 0: "level with", 1: "after"}
	for i := range sign {
		for j := range sign {
			if sign[i][j] != -sign[j][i] {
				return rule.Broken(step, "order is not antisymmetric", "entry %d ranks %s entry %d, and entry %d ranks %s entry %d",
					i+1, relation[sign[i][j]], j+1, j+1, relation[sign[j][i]], i+1)
			}
		}
	}
	for i := range sign {
		for j := range sign {
			for k := range sign {
				if sign[i][j] <= 0 && sign[j][k] <= 0 && sign[i][k] != min(sign[i][j], sign[j][k]) {
					return rule.Broken(step, "order is not transitive", "entry %d ranks %s entry %d, which ranks %s entry %d, yet entry %d ranks %s entry %d",
						i+1, relation[sign[i][j]], j+1, relation[sign[j][k]], k+1, i+1, relation[sign[i][k]], k+1)
				}
			}
		}
	}
	return nil
}
