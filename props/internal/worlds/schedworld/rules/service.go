package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

var servedInOrder = rule.Rule{
	Name: "served-in-order",
	Doc: "Nobody is served while a clearly needier queue, an app that comes first or a more urgent request could have been. " +
		"That includes reserving the node for a larger request, and leaving it the headroom that it waits for. " +
		"Ties may fall either way, and one heartbeat passes if its containers are right in any order.",
	Check: eachHeartbeat(func(b *heartbeat) *rule.Violation {
		decisions := b.decisions()
		if len(decisions) == 0 || b.claimed || b.kept || len(b.released) > 0 || !b.contested() {
			return nil
		}
		return newOrderSearch(b, decisions).run()
	}),
}

// contested reports whether more than one request had a part in the heartbeat.
func (b *heartbeat) contested() bool {
	first := &b.decisions()[0]
	for i := range b.Apps {
		for _, ask := range b.Apps[i].Asks {
			if b.Apps[i].ID != first.App || ask.Priority != first.Priority {
				return true
			}
		}
	}
	return slices.ContainsFunc(b.decisions(), func(c target.Container) bool { return !sameRequest(&c, first) })
}

// An orderSearch looks for an order in which each of a heartbeat's decisions was right. Replies do not give
// the order, so it works backwards from the final state, taking back one decision at a time.
type orderSearch struct {
	order
	step   int
	node   *target.Node
	groups []decisionGroup
	// reserved is the reservation that ended the heartbeat, if any.
	reserved  *target.Container
	deadEnds  map[string]bool
	tries     int // left; when they run out, the heartbeat passes
	first     *rule.Violation
	leafRanks []leafRank // a buffer
}

// A decisionGroup is the containers given to one request that have not been taken back yet.
type decisionGroup struct {
	target.Container
	left int
}

func newOrderSearch(b *heartbeat, decisions []target.Container) *orderSearch {
	s := &orderSearch{order: b.order, step: b.Index, reserved: b.reserved, tries: 1000 + 10*len(decisions), leafRanks: make([]leafRank, len(b.Names))}
	s.Cluster = &target.Cluster{Nodes: b.Nodes, Queues: slices.Clone(b.Queues), Apps: slices.Clone(b.Apps)}
	s.node = copyOf(b.node)
	for _, c := range b.given {
		at := slices.IndexFunc(s.groups, func(g decisionGroup) bool { return sameRequest(&g.Container, &c) })
		if at < 0 {
			at, s.groups = len(s.groups), append(s.groups, decisionGroup{Container: c})
		}
		s.groups[at].left++
	}
	return s
}

func (s *orderSearch) run() *rule.Violation {
	if s.reserved != nil {
		s.reservedTotals = s.reservedTotals.Changed([]target.Container{*s.reserved}, nil)
		for q := s.Leaf(s.reserved.App); q >= 0 && s.Has(model.ReservationsAreUsage); q = s.Parents[q] {
			s.Queues[q].Used = s.Queues[q].Used.Sub(s.reserved.Vector())
		}
		if !s.wasRight(s.reserved) {
			return s.first
		}
	}
	if s.takeBackAll() {
		return nil
	}
	return s.first
}

// takeBackAll reports whether the decisions that are left were right in some order.
func (s *orderSearch) takeBackAll() bool {
	s.tries--
	if s.tries < 0 || !slices.ContainsFunc(s.groups, func(g decisionGroup) bool { return g.left > 0 }) {
		return true
	}
	if len(s.deadEnds) > 0 && s.deadEnds[s.key()] {
		return false
	}
	for i := range s.groups {
		if s.mayBeLast(&s.groups[i]) && s.takeBack(&s.groups[i]) {
			return true
		}
	}
	if s.deadEnds == nil {
		s.deadEnds = map[string]bool{}
	}
	s.deadEnds[s.key()] = true
	return false
}

func (s *orderSearch) key() string {
	var key []byte
	for _, g := range s.groups {
		key = append(strconv.AppendInt(key, int64(g.left), 10), ' ')
	}
	return string(key)
}

// mayBeLast reports whether a group has a container left that can have come after all the others. An AM precedes its app's other containers.
func (s *orderSearch) mayBeLast(g *decisionGroup) bool {
	return g.left > 0 && (g.Priority > 0 || !slices.ContainsFunc(s.groups, func(other decisionGroup) bool {
		return other.App == g.App && other.Priority > 0 && other.left > 0
	}))
}

// takeBack tries one container of a group as the last decision, and then restores the state.
func (s *orderSearch) takeBack(g *decisionGroup) bool {
	a := history.FindApp(s.Cluster, g.App)
	asks := a.Asks
	s.move(a, g.Vector().Times(-1), withOneMore(asks, &g.Container))
	g.left--
	right := s.wasRight(&g.Container) && s.takeBackAll()
	g.left++
	s.move(a, g.Vector(), asks)
	return right
}

// withOneMore returns an app's asks as they were before it got a container. Until its AM ran, it had only that one.
func withOneMore(asks []target.Ask, c *target.Container) []target.Ask {
	ask := target.Ask{Priority: c.Priority, Count: 1, Size: c.Size}
	if c.Priority == 0 {
		return []target.Ask{ask}
	}
	at, found := slices.BinarySearchFunc(asks, c.Priority, func(a target.Ask, priority int64) int { return cmp.Compare(a.Priority, priority) })
	if !found {
		return slices.Insert(slices.Clip(asks), at, ask)
	}
	asks = slices.Clone(asks)
	asks[at].Count++
	return asks
}

// move changes what an app uses on the node and what it wants.
func (s *orderSearch) move(a *target.App, growth resource.Vector, asks []target.Ask) {
	pendingBefore := pendingOf(a)
	a.Used, a.Asks, s.node.Used = a.Used.Add(growth), asks, s.node.Used.Add(growth)
	morePending := pendingOf(a).Sub(pendingBefore)
	for q := s.Leaf(a.ID); q >= 0; q = s.Parents[q] {
		s.Queues[q].Used, s.Queues[q].Pending = s.Queues[q].Used.Add(growth), s.Queues[q].Pending.Add(morePending)
	}
}

// wasRight reports whether serving a request was right in the present state. It records the first that was not.
func (s *orderSearch) wasRight(c *target.Container) bool {
	served := history.FindApp(s.Cluster, c.App)
	comesFirst := s.comesBefore(served)
	for i := range s.Apps {
		a := &s.Apps[i]
		if !waits(a) || a == served && a.Asks[0].Priority >= c.Priority || a != served && !comesFirst(a) {
			continue
		}
		e, ok := s.entitled(a, s.node)
		passedOver := ok && (a != served || e.ask.Priority < c.Priority)
		if !passedOver && (a == served || !s.withholdsFrom(a, served)) {
			continue
		}
		if s.first == nil {
			s.first = about(s.leafName(a.ID), s.violation(c, a, e, passedOver))
		}
		return false
	}
	return true
}

// comesBefore returns a function that reports whether an app comes before the one served. It ranks each other leaf only once.
func (s *orderSearch) comesBefore(served *target.App) func(*target.App) bool {
	clear(s.leafRanks)
	ownLeaf := s.Leaf(served.ID)
	return func(a *target.App) bool {
		leaf := s.Leaf(a.ID)
		rank := &s.leafRanks[leaf]
		if leaf == ownLeaf || !rank.known {
			*rank = leafRank{known: true, first: s.before(a, served)}
		}
		return rank.first
	}
}

type leafRank struct{ known, first bool }

func (s *orderSearch) violation(c *target.Container, a *target.App, e entitlement, passedOver bool) *rule.Violation {
	served := history.FindApp(s.Cluster, c.App)
	what := fmt.Sprintf("node %d gave %v to %s", s.node.ID, c.Vector(), s.describe(c.App))
	kind := "needier queue passed over"
	switch {
	case a == served:
		return rule.Broken(s.step, "more urgent request passed over", "%s at priority %d, though at priority %d it %v", what, c.Priority, e.ask.Priority, e)
	case !passedOver:
		return rule.Broken(s.step, "headroom taken from a larger request", "%s, though %s comes first and needs that room for %v: %s",
			what, s.describe(a.ID), a.Asks[0].Vector(), s.explain(a, served))
	case e.reserve:
		kind = "larger request passed over"
	case s.Leaf(a.ID) == s.Leaf(c.App):
		kind = "app that comes first passed over"
	}
	return rule.Broken(s.step, kind, "%s, though %s %v and comes first: %s", what, s.describe(a.ID), e, s.explain(a, served))
}
