package quotaworld

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// uses is a set of features.
type uses map[target.Feature]bool

func (u uses) note(feature target.Feature, used bool) {
	if used {
		u[feature] = true
	}
}

// featuresOf lists the features that a target needs for a scenario.
func featuresOf(s scenario.Scenario) uses {
	u, queues, nodes := uses{}, slices.Clone(s.Quota.Queues), map[int64]bool{}
	var asked scenario.Amounts
	p := s.Quota.Preemption
	if p != nil && p.Enabled {
		u.note(target.Preemption, true)
		u.note(target.PreemptionDelay, p.Delay > 0)
		u.note(target.LateExits, p.LateExit)
	}
	for _, step := range s.Steps {
		switch {
		case step.SetNode != nil:
			u.note(target.NodeChanges, nodes[step.SetNode.Node] || step.SetNode.Cordoned)
			u.noteSize(step.SetNode.Size)
			nodes[step.SetNode.Node] = true
		case step.Request != nil:
			u.note(target.Gangs, step.Request.Gang)
			u.note(target.PinnedAsks, step.Request.Node != 0)
			u.note(target.Priorities, step.Request.Priority != 0)
			u.noteSize(step.Request.Size)
			asked = asked.Add(step.Request.Size)
		case step.Resize != nil:
			u.note(target.Resizing, true)
			u.noteSize(step.Resize.Size)
			asked = asked.Add(step.Resize.Size)
		case step.Reconfigure != nil:
			u.note(target.Reconfiguring, true)
			queues = append(queues, step.Reconfigure.Quota...)
		}
	}
	for _, q := range queues {
		u.noteQueue(q, asked)
	}
	return u
}

func isNamed(amount scenario.Amount) bool { return amount.Name != "memory" && amount.Name != "vcores" }

func (u uses) noteSize(size scenario.Amounts) {
	u.note(target.NamedResources, len(size) != 2 || size.Of("memory") == 0 || size.Of("vcores") == 0)
}

func (u uses) noteQueue(q scenario.QuotaQueue, asked scenario.Amounts) {
	u.note(target.NestedQueues, strings.Count(q.Name, ".") > 1)
	u.note(target.NamedResources, slices.ContainsFunc(slices.Concat(q.Guaranteed, q.Max, q.UserMax), isNamed))
	u.note(target.Guarantees, len(q.Guaranteed) > 0)
	u.note(target.PartialGuarantees, len(q.Guaranteed) > 0 && slices.ContainsFunc(asked, func(amount scenario.Amount) bool {
		_, listed := q.Guaranteed.Lookup(amount.Name)
		return amount.Quantity > 0 && !listed
	}))
	u.note(target.Maxima, len(q.Max) > 0)
	u.note(target.UserLimits, len(q.UserMax) > 0)
	u.note(target.AppLimits, q.MaxApps > 0)
	u.note(target.ProtectedQueues, q.Protected)
	u.note(target.Fences, q.Fence)
}

// impliedBy lists the other features with which a target takes the scenarios of one.
var impliedBy = map[target.Feature][]target.Feature{
	target.Preemption: {target.PriorityPreemption},
	target.Priorities: {target.PriorityOrder, target.PriorityPreemption},
}

func admits(c target.Capabilities, s scenario.Scenario) error {
	if c.Features == nil {
		return nil
	}
	used := featuresOf(s)
	for _, feature := range target.AllFeatures() {
		if used[feature] && !c.Has(feature) && !slices.ContainsFunc(impliedBy[feature], c.Has) {
			return fmt.Errorf("%s does not have the feature %s", c.Name, feature)
		}
	}
	return nil
}

// traits names the features that most often tell one cause from another.
func traits(s scenario.Scenario, _ rule.Violation) (found []string) {
	used := featuresOf(s)
	for _, feature := range []target.Feature{target.Gangs, target.PinnedAsks, target.Resizing, target.Reconfiguring, target.NestedQueues} {
		if used[feature] {
			found = append(found, string(feature))
		}
	}
	return found
}
