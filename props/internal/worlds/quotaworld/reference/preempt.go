package reference

import (
	"cmp"
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/scenario"
)

// preemptFor takes victims on the first node where that makes room, and reports whether it did.
func preemptFor(b *books.Books, ask *books.Ask) bool {
	exiting := b.Asks(books.Exiting)
	if !b.Preemption.Enabled || b.Now-ask.Since < b.Preemption.Delay ||
		slices.ContainsFunc(b.Nodes, func(n *books.Node) bool { return fitsWithout(b, ask, n, exiting) }) {
		return false
	}
	candidates := slices.DeleteFunc(b.Asks(books.Running), func(victim *books.Ask) bool { return !mayTake(ask, victim) })
	slices.Reverse(candidates)
	slices.SortStableFunc(candidates, func(x, y *books.Ask) int { return cmp.Compare(x.Priority, y.Priority) })
	for _, n := range b.Nodes {
		onNode := slices.DeleteFunc(slices.Clone(candidates), func(victim *books.Ask) bool { return victim.Node != n })
		// A victim that does not help can use up what its queue may lose, so each kind of victim also gets a try alone.
		tries := [][]*books.Ask{onNode}
		for _, first := range slices.CompactFunc(slices.Clone(onNode), alike) {
			tries = append(tries, slices.DeleteFunc(slices.Clone(onNode), func(victim *books.Ask) bool { return !alike(victim, first) }))
		}
		for _, try := range tries {
			victims := chooseVictims(b, ask, n, try)
			for _, victim := range victims {
				b.Preempt(victim, ask)
			}
			if victims != nil {
				b.Reserve(ask, n)
				return true
			}
		}
	}
	return false
}

func alike(x, y *books.Ask) bool { return x.Queue == y.Queue && x.Size.Equal(y.Size) }

func mayTake(ask, victim *books.Ask) bool {
	if victim.Gang || victim.PinnedTo != 0 || victim.Queue.Protected || victim.Priority > ask.Priority {
		return false
	}
	owed := victim.Queue != ask.Queue && ask.Size.Fits(ask.Queue.Guaranteed)
	for q := range ask.Queue.Path() {
		if !q.Contains(victim.Queue) {
			if q.Fence {
				return false
			}
			owed = owed && q.Used.Sub(q.Exiting).Add(ask.Size).FitsLimit(nil, q.Guaranteed)
		}
	}
	return owed || victim.Priority < ask.Priority && victim.Queue == ask.Queue
}

// chooseVictims takes candidates in order until the ask fits, and then spares those that it can. It returns nil if they are too few.
func chooseVictims(b *books.Books, ask *books.Ask, n *books.Node, candidates []*books.Ask) (victims []*books.Ask) {
	enough := func(victims []*books.Ask) bool {
		return fitsWithout(b, ask, n, append(b.Asks(books.Exiting), victims...))
	}
	for _, victim := range candidates {
		if !keepsGuarantees(ask, victim, victims) {
			continue
		}
		victims = append(victims, victim)
		if !enough(victims) {
			continue
		}
		for i := len(victims) - 2; i >= 0; i-- {
			fewer := slices.Delete(slices.Clone(victims), i, i+1)
			if enough(fewer) {
				victims = fewer
			}
		}
		return victims
	}
	return nil
}

func keepsGuarantees(ask, victim *books.Ask, earlier []*books.Ask) bool {
	for q := range victim.Queue.Path() {
		if q.Contains(ask.Queue) || len(q.Guaranteed) == 0 {
			continue
		}
		left := q.Used.Sub(q.Exiting).Sub(victim.Size).Sub(total(earlier, func(other *books.Ask) bool { return q.Contains(other.Queue) }))
		counted := slices.ContainsFunc(q.Guaranteed, func(g scenario.Amount) bool { return victim.Size.Of(g.Name) > 0 })
		if !counted || !q.Guaranteed.Fits(left) {
			return false
		}
	}
	return true
}
