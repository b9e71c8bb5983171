package rules

import (
	"fmt"
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

var noDemandNoPreemption = check{
	name: "no-demand-no-preemption",
	doc:  "A victim is taken for an ask that waits. Excused is one whose queue is above its maximum, whose node is overcommitted, or whose gang has lost a member.",
	claiming: func(a *audit, victims []*books.Ask, _ *books.Ask) *rule.Violation {
		if len(a.Asks(books.Waiting)) > 0 || slices.ContainsFunc(victims, isExcess) {
			return nil
		}
		return a.violation(victims[0].Queue, "preemption for nobody", "%s is preempted, though nothing waits", describe(victims[0])).As(rule.Severe)
	},
}

// forPinned reports whether a victim makes way for an ask that can run nowhere else. Such an ask need respect only priorities.
func forPinned(victim, claimant *books.Ask) bool {
	return claimant != nil && claimant.PinnedTo == victim.Node.ID
}

// inBrokenGang reports whether an ask's gang has lost a member. A scheduler may then go on with the rest, or give them up.
func (a *audit) inBrokenGang(ask *books.Ask) bool {
	return ask.Gang && int64(len(a.members(ask.App, books.Waiting, books.Held, books.Running))) < a.apps[ask.App].members
}

func taking(victim, claimant *books.Ask) string {
	if claimant == nil {
		return describe(victim) + " is preempted"
	}
	return fmt.Sprintf("%s is preempted for %s", describe(victim), describe(claimant))
}

// fenceOf returns the nearest fenced queue at or above an ask's, or else root.
func fenceOf(ask *books.Ask) *books.Queue {
	q := ask.Queue
	for !q.Fence && q.Parent != nil {
		q = q.Parent
	}
	return q
}

var protectedLoseNothing = check{
	name: "protected-lose-nothing",
	doc: "A protected queue loses nothing, and nor does any while preemption is off. No victim lies outside its claimant's fence, " +
		"or with priorities is more urgent than the claimant. An ask that is pinned to the victim's node need respect only priorities.",
	preempting: func(a *audit, victim, claimant *books.Ask) *rule.Violation {
		switch {
		case claimant != nil && a.has(target.Priorities) && victim.Priority > claimant.Priority:
			return a.violation(victim.Queue, "victim more urgent than its claimant", "%s, though their priorities are %d and %d", taking(victim, claimant), victim.Priority, claimant.Priority).As(rule.Severe)
		case forPinned(victim, claimant) || a.inBrokenGang(victim):
		case !a.Preemption.Enabled || victim.Queue.Protected:
			return a.violation(victim.Queue, "protected queue preempted", "%s, though preemption is off for %s", taking(victim, claimant), victim.Queue.Name).As(rule.Severe)
		case claimant != nil && !fenceOf(claimant).Contains(victim.Queue):
			return a.violation(victim.Queue, "victim outside the fence", "%s, which is fenced in by %s", taking(victim, claimant), fenceOf(claimant).Name).As(rule.Severe)
		}
		return nil
	},
}

// kept is what a queue holds apart from its victims.
func kept(q *books.Queue) scenario.Amounts { return q.Used.Sub(q.Exiting) }

// guaranteesAny reports whether a queue's guarantee lists a resource of this size.
func guaranteesAny(q *books.Queue, size scenario.Amounts) bool {
	return slices.ContainsFunc(q.Guaranteed, func(g scenario.Amount) bool { return size.Of(g.Name) > 0 })
}

var victimsKeepShare = check{
	name: "victims-keep-share",
	doc: "A queue that is within its guarantee loses nothing to an ask outside it. With whole-guarantees, no victim takes it below its guarantee " +
		"in all the victim's resources. Victims that have not exited count as gone. Excused are pinned claimants, and the rest of a gang that has lost a member.",
	preempting: func(a *audit, victim, claimant *books.Ask) *rule.Violation {
		if forPinned(victim, claimant) || a.inBrokenGang(victim) || isExcess(victim) {
			return nil
		}
		for q := range victim.Queue.Path() {
			if claimant != nil && q.Contains(claimant.Queue) || !guaranteesAny(q, victim.Size) {
				continue
			}
			left := kept(q).Sub(victim.Size)
			keepsOne := slices.ContainsFunc(q.Guaranteed, func(g scenario.Amount) bool { return victim.Size.Of(g.Name) > 0 && left.Of(g.Name) >= g.Quantity })
			switch {
			case within(kept(q), q.Guaranteed):
				return a.violation(q, "victim within its guarantee", "%s, though %s holds only %v of its guarantee of %v", taking(victim, claimant), q.Name, kept(q), q.Guaranteed).As(rule.Severe)
			case a.has(target.WholeGuarantees) && !keepsOne:
				return a.violation(q, "victim left below its guarantee", "%s, which leaves %s with %v of its guarantee of %v", taking(victim, claimant), q.Name, left, q.Guaranteed)
			}
		}
		return nil
	},
}

// isOwed reports whether a queue at or above an ask's is short of its guarantee in a resource that the ask needs.
// If the guarantee lists none of those, any resource will do. A leaf without one shares in that of a queue that the victim is in too.
func isOwed(ask, victim *books.Ask) bool {
	for q := range ask.Queue.Path() {
		if len(ask.Queue.Guaranteed) == 0 && len(q.Guaranteed) > 0 && q.Contains(victim.Queue) {
			return true
		}
		if slices.ContainsFunc(q.Guaranteed, func(g scenario.Amount) bool {
			return kept(q).Of(g.Name) < g.Quantity && (ask.Size.Of(g.Name) > 0 || !guaranteesAny(q, ask.Size))
		}) {
			return true
		}
	}
	return false
}

var preemptsOnlyWhatIsOwed = check{
	name: "preempts-only-what-is-owed",
	doc: "Nothing is preempted for an ask before its delay is over. With guarantees, a victim is less urgent than its claimant, " +
		"or is in another leaf while a queue of the claimant is short of its guarantee. Excused are pinned claimants.",
	preempting: (*audit).whyNotOwed,
}

func (a *audit) whyNotOwed(victim, claimant *books.Ask) *rule.Violation {
	switch {
	case claimant == nil || forPinned(victim, claimant) || a.inBrokenGang(victim) || isExcess(victim):
	case a.Now-claimant.Since < a.Preemption.Delay:
		return a.violation(claimant.Queue, "preemption before the delay", "%s, which has waited %d ms; the delay is %d ms", taking(victim, claimant), a.Now-claimant.Since, a.Preemption.Delay)
	case !a.has(target.Guarantees) || victim.Priority < claimant.Priority:
	case victim.Queue == claimant.Queue:
		return a.violation(claimant.Queue, "victim in the claimant's own leaf", "%s, which is no more urgent", taking(victim, claimant))
	case !isOwed(claimant, victim):
		return a.violation(claimant.Queue, "preemption for a queue that is not owed", "%s, though %s holds %v, and neither it nor a queue above it is short of a guarantee",
			taking(victim, claimant), claimant.Queue.Name, kept(claimant.Queue))
	}
	return nil
}

var preemptionMakesRoom = check{
	name: "preemption-makes-room",
	doc: "Victims are needed, and are enough. Their claimant could not start without them, even once its earlier victims are gone. " +
		"It fits a node and its maxima once all victims are gone, unless the target declares round-budget. " +
		"And not every one of them could be spared, even if no room were free. Gangs are not judged.",
	claiming: func(a *audit, victims []*books.Ask, claimant *books.Ask) *rule.Violation {
		if claimant == nil || claimant.Gang || slices.ContainsFunc(victims, isExcess) {
			return nil
		}
		what := taking(victims[0], claimant)
		if len(victims) > 1 {
			what = fmt.Sprintf("%d asks that total %v, among them %s, are preempted for %s", len(victims), sizeOf(victims, every), describe(victims[0]), describe(claimant))
		}
		earlier := a.victimsOf(claimant)
		n := a.clearRoomFor(claimant, earlier)
		switch {
		case n != nil && len(earlier) > 0:
			return a.violation(claimant.Queue, "preempted again while victims exit", "%s, which will fit node %d once its earlier victims (%v) are gone", what, n.ID, sizeOf(earlier, every))
		case n != nil:
			return a.violation(claimant.Queue, "preempted for an ask that fits", "%s, which fits the %v free on node %d", what, n.Free(), n.ID)
		case a.allCouldBeSpared(claimant, victims):
			return a.violation(claimant.Queue, "more victims than the claim needs", "%s; without any one of them, the others would be enough", what)
		case a.declares(target.RoundBudget):
			return nil
		}
		return a.checkEnough(claimant, slices.Concat(a.Asks(books.Exiting), victims), what)
	},
}

func freeWithout(n *books.Node, gone []*books.Ask) scenario.Amounts {
	return n.Free().Add(sizeOf(gone, func(ask *books.Ask) bool { return ask.Node == n }))
}

// clearRoomFor returns a node on which every scheduler could start an ask once some others are gone, or nil.
// Other claimants are taken to be promised the nodes of their victims, and their own size under each maximum.
func (a *audit) clearRoomFor(ask *books.Ask, gone []*books.Ask) *books.Node {
	if !a.clearlyWithinLimits(ask, ask.Size, gone) {
		return nil
	}
	for q := range ask.Queue.Path() {
		claimed := sizeOf(a.Asks(books.Waiting), func(other *books.Ask) bool { return other != ask && a.claimants[other.ID] && q.Contains(other.Queue) })
		if !within(q.Used.Add(claimed).Add(ask.Size).Sub(sizeOf(gone, func(other *books.Ask) bool { return q.Contains(other.Queue) })), q.Max) {
			return nil
		}
	}
	for _, n := range a.Nodes {
		promised := slices.ContainsFunc(a.Asks(books.Exiting), func(victim *books.Ask) bool { return victim.Node == n && victim.Claimant != ask.ID })
		if isOpenTo(n, ask) && !promised && len(a.holders(n, ask)) == 0 && ask.Size.Fits(freeWithout(n, gone)) {
			return n
		}
	}
	return nil
}

func (a *audit) checkEnough(claimant *books.Ask, gone []*books.Ask, what string) *rule.Violation {
	if !slices.ContainsFunc(a.Nodes, func(n *books.Node) bool {
		return (claimant.PinnedTo == n.ID || claimant.PinnedTo == 0 && !n.Cordoned) && claimant.Size.Fits(freeWithout(n, gone))
	}) {
		return a.violation(claimant.Queue, "victims leave no node with room", "%s, which will fit no node even when all victims are gone; only a target with round-budget may take the rest later", what)
	}
	for q := range claimant.Queue.Path() {
		left := q.Used.Sub(sizeOf(gone, func(ask *books.Ask) bool { return q.Contains(ask.Queue) }))
		if !claimant.Size.FitsLimit(left, q.Max) {
			return a.violation(q, "victims leave no room under the maximum", "%s, yet %s will still hold %v, and its maximum is %v", what, q.Name, left, q.Max)
		}
	}
	return nil
}

func (a *audit) allCouldBeSpared(claimant *books.Ask, victims []*books.Ask) bool {
	for i, victim := range victims {
		others := slices.Delete(slices.Clone(victims), i, i+1)
		if victim.Gang || !claimant.Size.Fits(sizeOf(others, every)) || a.clearRoomFor(claimant, others) == nil {
			return false
		}
	}
	return true
}
