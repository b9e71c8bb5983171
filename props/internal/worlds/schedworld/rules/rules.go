// Package rules holds the invariants of the scheduler worlds. They work out shares, limits and
// the order of service from the setup and the history, with no code of the reference's, and
// demand only what is well defined, so that ties may fall either way.
package rules

import (
	"cmp"
	"math"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
)

// all lists each rule with the features that it needs. Of two that break at one step
// with the same severity, the earlier is reported.
var all = []struct {
	rule.Rule
	needs model.Feature
}{
	{booksBalance, 0},
	{guaranteeWithinMax, 0},
	{nodeCapacity, 0},
	{queueMax, 0},
	{userLimit, model.UserLimits},
	{onlyWhatWasAsked, 0},
	{startsOnHeartbeatNode, model.Heartbeats},
	{oneReservation, 0},
	{terminates, 0},
	{noRepeatedProposal, model.Proposals | model.Heartbeats},
	{childrenWithinParent, 0},
	{noDemandNoPreemption, 0},
	{protectedLoseNothing, 0},
	{deadZone, model.DeadZone},
	{victimsKeepShare, 0},
	{roundBudget, model.RoundBudget},
	{warnBeforeKill, model.Warnings},
	{amsGoLast, model.GuaranteePreemption | model.AMs | model.YARNPreemption},
	{onlyStarvedReserve, model.SharePreemption | model.Reservations | model.YARNOrder},
	{orderIsTotal, 0},
	{starvedAreServed, 0},
	{fittingRequestIsPlaced, 0},
	{preemptionStops, 0},
	{sharesFollowWeights, model.FairShares},
	{idealsFollowGuarantees, model.GuaranteePreemption},
	{amLimit, model.AMs},
	{appLimit, model.AppLimits},
	{reservationsAreUsable, model.Heartbeats | model.Reservations},
	{heartbeatLimits, model.Heartbeats},
	{servedInOrder, model.Heartbeats | model.YARNOrder},
	{heartbeatPlacesWhatFits, model.Heartbeats | model.YARNOrder},
	{preemptsOnlyWhatIsOwed, model.YARNPreemption | model.Heartbeats | model.Warnings},
	{preemptsOnTime, model.YARNPreemption | model.Heartbeats | model.Warnings},
	{victimsInOrder, model.YARNPreemption | model.YARNOrder | model.Heartbeats},
	{namesDoNotMatter, 0},
	{resourcesAreAlike, 0},
	{unusedResource, 0},
	{weightNeverHurts, model.FairShares},
	{agreesWithReference, 0},
}

// For returns the rules that apply to a scheduler with these features. Each passes a run whose target lacks one that it needs.
func For(features model.Feature) (rules []rule.Rule) {
	for _, r := range all {
		if features.Has(r.needs) {
			r.Check = with(r.needs, r.Check)
			rules = append(rules, onValidReplies(r.Rule))
		}
	}
	return rules
}

// onValidReplies makes a rule object to a reply that names what does not exist,
// rather than misread it or pass it.
func onValidReplies(r rule.Rule) rule.Rule {
	check := r.Check
	r.Check = func(run *rule.Run) *rule.Violation {
		if step, err := history.Of(run).Validate(); err != nil {
			return rule.Broken(step, "books name what does not exist", "%v", err).As(rule.Severe)
		}
		return check(run)
	}
	return r
}

// firstOf returns the first violation that a check finds among the items.
func firstOf[T any](items []T, check func(*T) *rule.Violation) *rule.Violation {
	for i := range items {
		v := check(&items[i])
		if v != nil {
			return v
		}
	}
	return nil
}

// with limits a check to the schedulers that have a feature.
func with(feature model.Feature, check func(*rule.Run) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		if !history.Of(run).Has(feature) {
			return nil
		}
		return check(run)
	}
}

// eachMoment makes a check of one that needs to see only one step at a time.
func eachMoment(check func(*history.History, *history.Moment) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		h := history.Of(run)
		return firstMoment(h, func(m *history.Moment) *rule.Violation { return check(h, m) })
	}
}

// firstMoment visits each moment in turn, and returns the first violation that a check finds.
func firstMoment(h *history.History, check func(*history.Moment) *rule.Violation) *rule.Violation {
	for m := range h.All() {
		v := check(m)
		if v != nil {
			return v
		}
	}
	return nil
}

// either returns a check that reports the first of the checks' violations.
func either(checks ...func(*rule.Run) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		for _, check := range checks {
			v := check(run)
			if v != nil {
				return v
			}
		}
		return nil
	}
}

// about names the queue that a drawing should mark.
func about(queue string, v *rule.Violation) *rule.Violation {
	if v != nil {
		v.Spot.Subject = queue
	}
	return v
}

func both(n int64) resource.Vector { return resource.Vector{Memory: n, Vcores: n} }

// near reports whether a and b differ by at most slack in what the calculator looks at.
func near(c model.Calculator, a, b, slack resource.Vector) bool {
	return c.Fits(a, b.Add(slack)) && c.Fits(b, a.Add(slack))
}

// compareClearly is cmp.Compare, except that numbers within a relative tolerance are equal.
func compareClearly(a, b, tolerance float64) int {
	if math.Abs(a-b) <= tolerance*max(a, b) {
		return 0
	}
	return cmp.Compare(a, b)
}

// floatError is the relative error allowed to a target that computes in float32.
const floatError = 1e-6
