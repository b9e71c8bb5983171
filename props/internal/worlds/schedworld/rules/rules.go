// Package rules holds the invariants of the two scheduler worlds. They judge
// only what a target answered, never how the reference would have, since ties
// may fall either way.
package rules

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
)

// Capacity returns the rules of the capacity world.
func Capacity() []rule.Rule {
	return guarded(booksBalance, guaranteeWithinMax, nodeCapacity, queueMax, userLimit, onlyWhatWasAsked, oneReservation,
		terminates, noRepeatedProposal, childrenWithinParent, noDemandNoPreemption, protectedLoseNothing, victimsKeepShare,
		warnBeforeKill, orderIsTotal, starvedAreServed, fittingRequestIsPlaced, preemptionStops,
		namesDoNotMatter, resourcesAreAlike, unusedResource)
}

// Fair returns the rules of the fair world.
func Fair() []rule.Rule {
	return guarded(booksBalance, guaranteeWithinMax, nodeCapacity, queueMax, onlyWhatWasAsked, oneReservation,
		terminates, childrenWithinParent, noDemandNoPreemption, protectedLoseNothing, victimsKeepShare,
		warnBeforeKill, onlyStarvedReserve, orderIsTotal, starvedAreServed, fittingRequestIsPlaced, preemptionStops,
		namesDoNotMatter, resourcesAreAlike, unusedResource, weightNeverHurts)
}

type legibility struct{ *rule.Violation }

// guarded makes every rule object to a reply that names what does not exist,
// rather than misread it or pass it.
func guarded(rules ...rule.Rule) []rule.Rule {
	rules = slices.Clone(rules)
	for i, r := range rules {
		rules[i].Check = func(run *rule.Run) *rule.Violation {
			if v := rule.Shared(run, checkLegible).Violation; v != nil {
				return new(*v)
			}
			return r.Check(run)
		}
	}
	return rules
}

func checkLegible(run *rule.Run) legibility {
	if step, err := history.Of(run).Legible(); err != nil {
		return legibility{rule.Broken(step, "books name what does not exist", "%v", err).As(rule.Severe)}
	}
	return legibility{}
}

// eachMoment makes a check of one that needs to see only one step at a time.
func eachMoment(check func(*history.History, *history.Moment) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		h := history.Of(run)
		for i := range h.Moments {
			if v := check(h, &h.Moments[i]); v != nil {
				return v
			}
		}
		return nil
	}
}

// either returns a check that reports the first of the checks' violations.
func either(checks ...func(*rule.Run) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		for _, check := range checks {
			if v := check(run); v != nil {
				return v
			}
		}
		return nil
	}
}

// about names the queue that a drawing should mark.
func about(queue string, v *rule.Violation) *rule.Violation {
	v.Spot.Subject = queue
	return v
}

func both(n int64) resource.Vector { return resource.Vector{Memory: n, Vcores: n} }

// near reports whether a and b differ by at most slack in what the calculator looks at.
func near(c resource.Calculator, a, b, slack resource.Vector) bool {
	return c.Fits(a, b.Add(slack)) && c.Fits(b, a.Add(slack))
}
