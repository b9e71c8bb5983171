package rules

import (
	"fmt"
	"strings"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/target"
)

var terminates = rule.Rule{
	Name: "terminates",
	Doc: "A heartbeat, a search for shares and an ideal assignment end within a bound on their steps. " +
		"A target cuts a runaway step off and says so; one that spins instead breaks the rule responds.",
	Check: func(run *rule.Run) *rule.Violation {
		for i, reply := range run.Replies {
			if reply.Cluster == nil || !reply.Runaway {
				continue
			}
			kind := run.Scenario.Steps[i].Kind()
			return rule.Broken(i, kind+" never ends", "the %s was cut off%s", kind, describeCycle(reply.Proposals)).As(rule.Severe)
		}
		return nil
	},
}

// describeCycle shows the shortest run of proposals that the tail repeats.
func describeCycle(proposals []target.Proposal) string {
	n := len(proposals)
	for period := 1; period <= n/2; period++ {
		repeated := period
		for repeated < n && proposals[n-1-repeated] == proposals[n-1-repeated+period] {
			repeated++
		}
		if repeated < max(2*period, n/2) {
			continue
		}
		var cycle []string
		for _, p := range proposals[n-period:] {
			cycle = append(cycle, "propose "+describeProposal(p), map[bool]string{true: "commit accepts", false: "commit rejects"}[p.Accepted])
		}
		return fmt.Sprintf(" after going round this cycle %d times: %s → again", repeated/period, strings.Join(cycle, " → "))
	}
	return " at its bound on steps"
}

func describeProposal(p target.Proposal) string {
	return fmt.Sprintf("%v for app %d at priority %d", p.Vector(), p.App, p.Priority)
}

var noRepeatedProposal = rule.Rule{
	Name: "no-repeated-proposal",
	Doc: "A rejected proposal is not made again until something has changed. " +
		"Repeated within a heartbeat it wastes the scheduler's lock; repeated at the node's next heartbeat it keeps the node from everyone else.",
	Check: func(run *rule.Run) *rule.Violation {
		h := history.Of(run)
		rejected := map[int64]target.Proposal{} // by node, since the last change
		for _, m := range h.Moments {
			if m.Heartbeat == nil {
				if len(rejected) > 0 && !sameBooks(m.Before, m.After) {
					clear(rejected)
				}
				continue
			}
			node := m.Heartbeat.Node
			if reservationOn(m.Before, node) != nil && !sameBooks(m.Before, m.After) {
				clear(rejected)
			}
			for _, p := range m.After.Proposals {
				switch last, ok := rejected[node]; {
				case p.Accepted:
					clear(rejected)
				case ok && last == p:
					leaf := h.Leaf(p.App)
					q := m.After.Queues[leaf]
					return about(q.Name, rule.Broken(m.Index, "rejected proposal repeated",
						"node %d was proposed %s, and the commit rejected it; with nothing changed it was proposed again (%s holds %v of at most %v)",
						node, describeProposal(p), q.Name, q.Used, q.Max))
				default:
					rejected[node] = p
				}
			}
		}
		return nil
	},
}
