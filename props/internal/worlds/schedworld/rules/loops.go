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

// repeatingTail returns the shortest run of items that at least the second half of the list repeats, and how often.
func repeatingTail[T comparable](items []T) (cycle []T, times int) {
	n := len(items)
	for period := 1; period <= n/2; period++ {
		repeated := period
		for repeated < n && items[n-1-repeated] == items[n-1-repeated+period] {
			repeated++
		}
		if repeated >= max(2*period, n/2) {
			return items[n-period:], repeated / period
		}
	}
	return nil, 0
}

func describeCycle(proposals []target.Proposal) string {
	cycle, times := repeatingTail(proposals)
	if times == 0 {
		return " at its bound on steps"
	}
	var steps []string
	for _, p := range cycle {
		result := "commit rejects"
		if p.Accepted {
			result = "commit accepts"
		}
		steps = append(steps, "propose "+describeProposal(p), result)
	}
	return fmt.Sprintf(" after going round this cycle %d times: %s → again", times, strings.Join(steps, " → "))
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
		for m := range h.All() {
			if m.Heartbeat == nil {
				if len(rejected) > 0 && !changesNothing(m) {
					clear(rejected)
				}
				continue
			}
			node := m.Heartbeat.Node
			if len(rejected) > 0 && reservationOn(m.Before, node) != nil && !changesNothing(m) {
				clear(rejected)
			}
			for _, p := range m.After.Proposals {
				switch last, ok := rejected[node]; {
				case p.Accepted:
					clear(rejected)
				case ok && last == p:
					q := m.After.Queues[0]
					if history.FindApp(m.After, p.App) != nil {
						q = m.After.Queues[h.Leaf(p.App)]
					}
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
