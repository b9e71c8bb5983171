package follower

import (
	"math"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
)

// Replan brings a plan within its capacity, by its calculator, over the window
// that starts at from. It returns the ids that it deleted, in that order.
//
// At each instant that is over, earliest first, it deletes whole reservations
// that hold a resource in excess there, newest first, until the excess is gone.
func Replan(p *plan.Plan, from, window int64) (evicted []int64) {
	limit := p.Capacity()
	if p.Config().Calculator == resource.MemoryOnly {
		limit.Vcores = math.MaxInt64
	}
	to := from + min(window, math.MaxInt64-max(from, 0))
	// Every round deletes a reservation.
	for {
		at, over := p.Committed().FirstAbove(limit, from, to)
		if !over {
			return evicted
		}
		load := p.LoadAt(at)
		for _, id := range p.Holders(at) {
			held := p.HeldAt(id, at)
			if load.Memory > limit.Memory && held.Memory > 0 || load.Vcores > limit.Vcores && held.Vcores > 0 {
				_ = p.Delete(id) // it is there
				evicted, load = append(evicted, id), load.Sub(held)
			}
		}
		from = at + 1
	}
}
