package rules

import (
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
)

var guaranteeWithinMax = rule.Rule{
	Name: "guarantee-within-max",
	Doc: "A queue's guarantee or fair share lies between zero and its maximum, in every resource. " +
		"In the capacity world both are the configured percentages of the cluster, to within rounding. " +
		"A setup or snapshot that breaks this is refused as a bad file.",
	Check: eachMoment(func(h *history.History, m *history.Moment) *rule.Violation {
		if h.Has(model.Guarantees) {
			return checkGuarantees(h, m)
		}
		for i := 1; i < len(h.Names); i++ {
			// A share that was worked out before a maximum was lowered stands until the next monitor step.
			share, most := m.After.Queues[i].Share, m.Settings[i].Max
			fresh := m.Monitor != nil || share != m.Before.Queues[i].Share
			if share.HasNegative() || fresh && most != nil && !share.Fits(*most) {
				return aboveMaximum(m, h.Names[i], share, most)
			}
		}
		return nil
	}),
}

func aboveMaximum(m *history.Moment, queue string, promised resource.Vector, most *resource.Vector) *rule.Violation {
	return about(queue, rule.Broken(m.Index, "guarantee above maximum", "%s is promised %v, which is not between zero and its maximum, %v", queue, promised, most))
}

func checkGuarantees(h *history.History, m *history.Moment) *rule.Violation {
	resized := m.Join != nil || m.Leave != nil || m.Reconfigure != nil
	for i := range m.After.Queues {
		q, before := &m.After.Queues[i], &m.Before.Queues[i]
		if q.Guaranteed.HasNegative() || !q.Guaranteed.Fits(q.Max) {
			return aboveMaximum(m, q.Name, q.Guaranteed, &q.Max)
		}
		if !resized && q.Guaranteed == before.Guaranteed && q.Max == before.Max {
			continue
		}
		guaranteed, most := m.Settings[i].GuaranteedPercent, m.Settings[i].MaxPercent
		slack := model.Down(m.Total, 100*floatError).Add(both(int64(strings.Count(q.Name, ".")))) // each level may round
		if !near(h.Calculator, q.Guaranteed, model.Down(m.Total, guaranteed), slack) || !near(h.Calculator, q.Max, model.Down(m.Total, most), slack) {
			return about(q.Name, rule.Broken(m.Index, "guarantee or maximum is off",
				"%s reports a guarantee of %v and a maximum of %v, but is set to %.6g%% and %.6g%% of a cluster of %v", q.Name, q.Guaranteed, q.Max, guaranteed, most, m.Total))
		}
	}
	return nil
}

var nodeCapacity = rule.Rule{
	Name: "node-capacity",
	Doc:  "A node's containers fit the node. The memory calculator may overcommit vcores.",
	Check: eachMoment(func(h *history.History, m *history.Moment) *rule.Violation {
		for _, n := range m.ChangedNodes {
			if !h.Calculator.Fits(n.Used, h.NodeSizes[n.ID]) {
				return rule.Broken(m.Index, "node overcommitted", "node %d runs %v of containers, and has only %v", n.ID, n.Used, h.NodeSizes[n.ID]).As(rule.Severe)
			}
		}
		return nil
	}),
}

var queueMax = rule.Rule{
	Name: "queue-max",
	Doc:  "No allocation takes a queue past its maximum. A shrinking cluster or a lowered maximum may leave it there.",
	Check: eachMoment(func(h *history.History, m *history.Moment) *rule.Violation {
		for i := range m.After.Queues {
			q := &m.After.Queues[i]
			before, most := m.Before.Queues[i].Used, h.Max(m, i)
			if most != nil && !q.Used.Fits(before) && !h.Calculator.Fits(q.Used, *most) {
				return about(q.Name, rule.Broken(m.Index, "queue past its maximum", "%s grew from %v to %v, and its maximum is %v", q.Name, before, q.Used, *most).As(rule.Severe))
			}
		}
		return nil
	}),
}
