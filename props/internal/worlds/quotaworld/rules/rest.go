package rules

import (
	"fmt"
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

func copyOf(v *rule.Violation) *rule.Violation {
	if v == nil {
		return nil
	}
	return new(*v)
}

var fittingRequestIsPlaced = rule.Rule{
	Name: "fitting-request-is-placed",
	Doc: "Once the cluster has settled, no ask or gang waits that fits the nodes and all its limits. " +
		"Excused are a gang that has lost a member, a node that is reserved for an ask that could use it, and without backfill, anything while another ask waits that does not fit.",
	Check: func(run *rule.Run) *rule.Violation { return copyOf(rule.Shared(run, settle).unplaced) },
}

func (s *settling) findUnplaced() (first *rule.Violation) {
	for _, ask := range s.Asks(books.Waiting) {
		v := s.whyShouldStart(ask)
		if v == nil && !s.has(target.Backfill) {
			return nil
		}
		if first == nil {
			first = v
		}
	}
	return first
}

// couldUse reports whether the holder of a reservation could start on the node if that were empty.
func (a *audit) couldUse(holder *books.Ask) bool {
	onNode := slices.DeleteFunc(a.Asks(), func(ask *books.Ask) bool { return ask.Node != holder.Reserved })
	for q := range holder.Queue.Path() {
		inQueue := sizeOf(onNode, func(ask *books.Ask) bool { return q.Contains(ask.Queue) })
		ofUser := sizeOf(onNode, func(ask *books.Ask) bool { return q.Contains(ask.Queue) && ask.User == holder.User })
		if !holder.Size.FitsLimit(q.Used.Sub(inQueue), q.Max) || !holder.Size.FitsLimit(a.usedBy(holder.User, q).Sub(ofUser), q.UserMax) {
			return false
		}
	}
	return holder.Size.Fits(holder.Reserved.Size)
}

func (s *settling) whyShouldStart(ask *books.Ask) *rule.Violation {
	needed, what, kind := int64(1), describe(ask), "fitting request never placed"
	if ask.Gang {
		needed = int64(len(s.members(ask.App, books.Waiting)))
		what, kind = fmt.Sprintf("the gang of app %d (%d × %v, in %s)", ask.App, needed, ask.Size, ask.Queue.Name), "fitting gang never started"
	}
	if s.inBrokenGang(ask) || !s.clearlyWithinLimits(ask, ask.Size.Times(needed), nil) || !s.clearlyAdmitted(ask) {
		return nil
	}
	for _, n := range s.Nodes {
		holders := s.holders(n, ask)
		if !isOpenTo(n, ask) || !ask.Size.Fits(n.Free()) || slices.ContainsFunc(holders, s.couldUse) {
			continue
		}
		needed -= copiesIn(n.Free(), ask.Size)
		if needed > 0 {
			continue
		}
		message := fmt.Sprintf("after %d rounds left alone, %s still waits, though it is within its limits and node %d has %v free", s.rounds, what, n.ID, n.Free())
		if len(holders) > 0 {
			kind = "node kept for an ask that its limits bar"
			if !holders[0].Size.Fits(n.Size) {
				kind = "node kept for an ask that is too large for it"
			}
			message += fmt.Sprintf("; the node is reserved for %s, which could not start there even if it were empty", describe(holders[0]))
		}
		return s.violation(ask.Queue, kind, "%s", message).As(rule.Severe)
	}
	return nil
}

// copiesIn returns how many asks of a size fit a room, or 0.
func copiesIn(room, size scenario.Amounts) int64 {
	copies := int64(1 << 32)
	for _, amount := range size {
		if amount.Quantity > 0 {
			copies = min(copies, room.Of(amount.Name)/amount.Quantity)
		}
	}
	return max(copies, 0)
}

var starvedAreServed = rule.Rule{
	Name: "starved-are-served",
	Doc: "Once the cluster has settled, no ask waits that has a clear claim on victims that add up to exactly its size on one node. " +
		"It has one if it fits its queues' guarantees and the victims' queues keep theirs, or with priority-preemption if the victims are less urgent. " +
		"Excused are gangs, pinned asks, reserved nodes, and a target that declares dead-zone or round-budget.",
	Check: func(run *rule.Run) *rule.Violation { return copyOf(rule.Shared(run, settle).starved) },
}

func (s *settling) findStarved() *rule.Violation {
	if !s.Preemption.Enabled || s.declares(target.DeadZone) || s.declares(target.RoundBudget) {
		return nil
	}
	waiting := s.Asks(books.Waiting)
	for _, ask := range waiting {
		heldUp := !s.has(target.Backfill) && slices.ContainsFunc(waiting, func(other *books.Ask) bool {
			return other.App != ask.App || other.Priority != ask.Priority || other.PinnedTo != 0 || !other.Size.Equal(ask.Size)
		})
		if heldUp || ask.Gang || ask.PinnedTo != 0 || !s.clearlyAdmitted(ask) || slices.ContainsFunc(s.Nodes, func(n *books.Node) bool { return s.couldStartOn(ask, n) }) {
			continue
		}
		for _, first := range s.Asks(books.Running) {
			v := s.checkClaim(ask, s.victimsLike(first, ask))
			if v != nil {
				return v
			}
		}
	}
	return nil
}

// victimsLike returns asks that are just like the first, and whose room on its node is what a claimant needs, or nil.
func (a *audit) victimsLike(first, claimant *books.Ask) []*books.Ask {
	n, count := first.Node, copiesIn(claimant.Size, first.Size)
	if first.Queue.Protected || !fenceOf(claimant).Contains(first.Queue) || !first.Size.Times(count).Equal(claimant.Size) ||
		!isOpenTo(n, claimant) || len(a.holders(n, claimant)) > 0 {
		return nil
	}
	alike := slices.DeleteFunc(a.Asks(books.Running), func(ask *books.Ask) bool {
		return ask.Node != n || ask.Queue != first.Queue || ask.Priority != first.Priority || ask.Gang || ask.PinnedTo != 0 || !ask.Size.Equal(first.Size)
	})
	if int64(len(alike)) < count || !a.clearlyWithinLimits(claimant, claimant.Size, alike[:count]) {
		return nil
	}
	return alike[:count]
}

func (s *settling) checkClaim(ask *books.Ask, victims []*books.Ask) *rule.Violation {
	if len(victims) == 0 || victims[0].Priority > ask.Priority {
		return nil
	}
	victim, total := victims[0], sizeOf(victims, every)
	for q := range victim.Queue.Path() {
		clearlyAbove := len(q.Guaranteed) == 0 || guaranteesAny(q, total) && q.Guaranteed.Fits(q.Used.Sub(total))
		if !q.Contains(ask.Queue) && !clearlyAbove {
			return nil
		}
	}
	room := fmt.Sprintf("preempting %d like %s on node %d would make room", len(victims), describe(victim), victim.Node.ID)
	switch {
	case s.has(target.PriorityPreemption) && victim.Priority < ask.Priority && (victim.Queue == ask.Queue || !s.has(target.Guarantees)):
		return s.violation(ask.Queue, "urgent ask never served", "after %d rounds left alone, %s, of priority %d, still waits; %s, and their priority is %d",
			s.rounds, describe(ask), ask.Priority, room, victim.Priority).As(rule.Severe)
	case s.has(target.Preemption) && victim.Queue != ask.Queue && isClearlyOwed(ask, victim.Queue):
		kind := "starved queue never served"
		if s.claimants[ask.ID] {
			kind = "ask that has had victims is never served"
		}
		return s.violation(ask.Queue, kind, "after %d rounds left alone, %s still waits, though its queue holds %v of its guarantee of %v; %s, and take no queue below its guarantee",
			s.rounds, describe(ask), ask.Queue.Used, ask.Queue.Guaranteed, room).As(rule.Severe)
	}
	return nil
}

// isClearlyOwed reports whether an ask fits the guarantee of its leaf, and those of the queues above it that the donor is not in.
func isClearlyOwed(ask *books.Ask, donor *books.Queue) bool {
	for q := range ask.Queue.Path() {
		if !q.Contains(donor) && !within(q.Used.Add(ask.Size), q.Guaranteed) {
			return false
		}
	}
	return ask.Size.Fits(ask.Queue.Guaranteed)
}
