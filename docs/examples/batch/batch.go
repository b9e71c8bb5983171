// Package batch is a small scheduler that is nothing like YARN, as an example of checking one with Snag.
// It picks the nodes itself and packs them tightly, counts any resource, starts gangs whole, and preempts by priority.
package batch

import (
	"cmp"
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// Features says what the scheduler has. Snag sends it nothing else, and applies the rules that these bring.
var Features = []target.Feature{
	target.NamedResources, target.NestedQueues, target.Maxima, target.NodeChanges, target.Gangs, target.Backfill,
	target.Priorities, target.PriorityOrder, target.PriorityPreemption, target.LateExits,
}

// Target is the scheduler as Snag sees it.
var Target = target.FromScheduler(New, Features...)

// A Scheduler needs no state, since the books have it all.
type Scheduler struct{}

// New returns a scheduler for one scenario.
func New(scenario.Quota) *Scheduler { return &Scheduler{} }

// Schedule serves the waiting asks, the most urgent first and then the oldest.
func (s *Scheduler) Schedule(b *books.Books) {
	waiting := b.Asks(books.Waiting)
	slices.SortStableFunc(waiting, func(x, y *books.Ask) int { return cmp.Compare(y.Priority, x.Priority) })
	for _, ask := range waiting {
		if ask.State != books.Waiting || start(b, startsWith(b, ask)) {
			continue
		}
		if len(b.Asks(books.Exiting)) > 0 {
			return // The room that victims leave must not go to something less urgent.
		}
		if preemptFor(b, ask) {
			s.Schedule(b)
			return
		}
	}
}

// startsWith lists the asks that must start together with one, itself included. They all have one size.
func startsWith(b *books.Books, ask *books.Ask) []*books.Ask {
	if !ask.Gang {
		return []*books.Ask{ask}
	}
	return slices.DeleteFunc(b.Asks(books.Waiting), func(other *books.Ask) bool { return other.App != ask.App })
}

// start starts all the asks or none, on the nodes with the least free memory that have room.
func start(b *books.Books, asks []*books.Ask) bool {
	size := asks[0].Size
	nodes := slices.Clone(b.Nodes)
	slices.SortStableFunc(nodes, func(x, y *books.Node) int { return cmp.Compare(x.Free().Of("memory"), y.Free().Of("memory")) })
	var places []*books.Node
	for _, node := range nodes {
		for free := node.Free(); !node.Cordoned && size.Fits(free) && len(places) < len(asks); free = free.Sub(size) {
			places = append(places, node)
		}
	}
	if len(places) < len(asks) || !withinMaxima(asks[0].Queue, size.Times(int64(len(asks))), nil) {
		return false
	}
	for i, ask := range asks {
		b.Start(ask, places[i])
	}
	return true
}

// withinMaxima reports whether a leaf and the queues above it may grow by size, once the victims are gone.
func withinMaxima(leaf *books.Queue, size scenario.Amounts, victims []*books.Ask) bool {
	for queue := range leaf.Path() {
		used := queue.Used
		for _, victim := range victims {
			if queue.Contains(victim.Queue) {
				used = used.Sub(victim.Size)
			}
		}
		if !size.FitsLimit(used, queue.Max) {
			return false
		}
	}
	return true
}

// preemptFor makes room for an ask on the first node where less urgent asks hold enough. Gangs neither preempt nor are preempted.
func preemptFor(b *books.Books, ask *books.Ask) bool {
	if !b.Preemption.Enabled || ask.Gang {
		return false
	}
	candidates := slices.DeleteFunc(b.Asks(books.Running), func(other *books.Ask) bool { return other.Priority >= ask.Priority || other.Gang })
	slices.SortStableFunc(candidates, func(x, y *books.Ask) int { return cmp.Compare(y.Priority, x.Priority) })
	for _, node := range b.Nodes {
		victims := slices.DeleteFunc(slices.Clone(candidates), func(other *books.Ask) bool { return other.Node != node })
		if node.Cordoned || !fitsWithout(ask, node, victims) {
			continue
		}
		// Spare as many as can be spared, the most urgent first.
		for _, candidate := range slices.Clone(victims) {
			fewer := slices.DeleteFunc(slices.Clone(victims), func(other *books.Ask) bool { return other == candidate })
			if fitsWithout(ask, node, fewer) {
				victims = fewer
			}
		}
		for _, victim := range victims {
			b.Preempt(victim, ask)
		}
		return len(victims) > 0
	}
	return false
}

func fitsWithout(ask *books.Ask, node *books.Node, victims []*books.Ask) bool {
	free := node.Free()
	for _, victim := range victims {
		free = free.Add(victim.Size)
	}
	return ask.Size.Fits(free) && withinMaxima(ask.Queue, ask.Size, victims)
}
