package capacity

import (
	"cmp"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
)

func (s *Scheduler) rank(a, b resource.Vector) int { return s.with.Rank(s.state.Total, a, b) }

func (s *Scheduler) higher(a, b resource.Vector) resource.Vector {
	if s.rank(a, b) < 0 {
		return b
	}
	return a
}

// childLimit returns the most that a queue may hold, given its parent's limit.
// It is the lesser in each resource: a whole vector that merely ranks lower
// would allow proposals that no commit accepts.
func (s *Scheduler) childLimit(q *queue, parentLimit resource.Vector) resource.Vector {
	return scale.FloorTo(parentLimit.Sub(q.Parent.Held()).Add(q.Held()).Min(q.Own.max), s.config.MinAllocation)
}

func (s *Scheduler) limit(q *queue) resource.Vector {
	if q.Parent == nil {
		return s.state.Total
	}
	return s.childLimit(q, s.limit(q.Parent))
}

// userLimit returns what each user of a leaf may hold before being refused.
func (s *Scheduler) userLimit(leaf *queue) resource.Vector {
	least := s.config.MinAllocation
	guaranteed := s.higher(leaf.Own.guaranteed, least)
	current := guaranteed
	if s.rank(leaf.Held(), guaranteed) >= 0 {
		current = leaf.Held().Add(least)
	}
	activeHeld := least
	s.users = s.users[:0]
	for _, a := range leaf.Apps {
		if a.Active && !a.Pending.IsZero() && !slices.Contains(s.users, a.Owner) {
			s.users, activeHeld = append(s.users, a.Owner), activeHeld.Add(a.Owner.Held())
		}
	}
	limit := s.higher(scale.Split(activeHeld, max(1, int64(len(s.users)))), scale.Up(current, leaf.Own.UserLimit))
	factor := leaf.Own.UserLimitFactor
	if factor >= 0 {
		most := scale.Down(guaranteed, 100*factor)
		if s.rank(most, limit) < 0 {
			limit = most
		}
	}
	return scale.CeilTo(limit, least)
}

// activate admits waiting apps while their AMs stay within the leaf's limit.
// As in YARN, an AM that runs elsewhere counts as one minimum allocation.
func (s *Scheduler) activate(leaf *queue) {
	var masters resource.Vector
	var waiting []*app
	for _, a := range leaf.Apps {
		if a.Active {
			masters = masters.Add(a.Master.Max(s.config.MinAllocation))
		} else {
			waiting = append(waiting, a)
		}
	}
	if len(waiting) == 0 {
		return
	}
	limit := scale.CeilTo(scale.Up(s.higher(leaf.Own.guaranteed, scale.Positive(s.limit(leaf))), leaf.Own.AMLimit), s.config.MinAllocation)
	slices.SortFunc(waiting, byPriority)
	for _, a := range waiting {
		with := masters.Add(a.Master.Max(s.config.MinAllocation))
		if masters.IsZero() || s.config.Calculator.Fits(with, limit) {
			a.Active, masters = true, with
		}
	}
}

func byPriority(a, b *app) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Age, b.Age))
}

func byUsage(a, b *app) int {
	return cmp.Or(cmp.Compare(a.Held().Memory, b.Held().Memory), cmp.Compare(a.Age, b.Age))
}

// appsInOrder returns a leaf's active apps as they are served, in a buffer.
func appsInOrder(leaf *queue, onlyPending bool) []*app {
	apps := leaf.Own.apps[:0]
	for _, a := range leaf.Apps {
		if a.Active && (!onlyPending || !a.Pending.IsZero()) {
			apps = append(apps, a)
		}
	}
	if leaf.Own.FairOrder {
		slices.SortFunc(apps, byUsage)
	} else {
		slices.SortFunc(apps, byPriority)
	}
	leaf.Own.apps = apps
	return apps
}
