package preempt

import (
	"cmp"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
)

// selectAll computes the ideal assignment and takes each leaf's part.
func (r *round) selectAll(root *queue, balancing bool) {
	r.balancing, root.ideal = balancing, root.guaranteed
	r.assign(root)
	for _, q := range r.queues {
		if len(q.children) > 0 || q.Protected || !r.above(r.total, q.used, scale.Down(q.guaranteed, 100+r.config.DeadZone)) {
			continue
		}
		target := resource.Vector{
			Memory: r.roundUp(float64(q.surplus.Memory) * r.config.Termination / 100),
			Vcores: r.roundUp(float64(q.surplus.Vcores) * r.config.Termination / 100),
		}
		r.selectFrom(q, target.Sub(q.taken))
	}
}

// selectFrom takes containers from a leaf until they cover the target.
func (r *round) selectFrom(q *queue, target resource.Vector) {
	met := func() bool { return !r.above(r.total, target, nothing) }
	take := func(c Container) bool {
		size := r.counted(c.Size)
		rest := target.Sub(size)
		if !size.Fits(r.budget) || !r.above(r.total, scale.Positive(target), scale.Positive(rest)) {
			return false
		}
		if r.isSelected == nil {
			r.isSelected = map[int64]bool{}
		}
		target, r.budget, q.taken = rest, r.budget.Sub(size), q.taken.Add(size)
		r.selected, r.isSelected[c.ID] = append(r.selected, c.ID), true
		return true
	}

	var masters []Container
	var masterTotal resource.Vector
	for _, app := range slices.Backward(q.Apps) {
		if met() {
			return
		}
		for _, c := range slices.SortedFunc(slices.Values(app), victimOrder) {
			switch {
			case met():
				return
			case r.isSelected[c.ID]:
			case r.with.Defer(c.Master && !c.Reserved):
				masters, masterTotal = append(masters, c), masterTotal.Add(c.Size)
			default:
				take(c)
			}
		}
	}
	allowance := scale.Down(q.guaranteed, q.AMLimit)
	for _, c := range masters {
		if met() || !r.above(r.total, masterTotal, allowance) {
			return
		}
		if take(c) {
			masterTotal = masterTotal.Sub(c.Size)
		}
	}
}

// victimOrder puts reservations first, then the least urgent, then the newest.
func victimOrder(a, b Container) int {
	switch {
	case a.Reserved == b.Reserved:
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(b.ID, a.ID))
	case a.Reserved:
		return -1
	}
	return 1
}
