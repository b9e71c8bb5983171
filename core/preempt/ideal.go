package preempt

import (
	"math"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
)

// maxPasses bounds the sharing of one pool. Each pass hands out a unit or
// satisfies a queue, and most hand out a fixed fraction of what is left.
const maxPasses = 1 << 20

var nothing resource.Vector

// round is the working state of one run of the policy.
type round struct {
	*Policy
	total, budget resource.Vector
	queues        []*queue // depth first
	balancing     bool
	selected      []int64
	isSelected    map[int64]bool
	accepted      []resource.Vector
	runaway       bool
}

type queue struct {
	*Queue
	children                 []*queue
	guaranteed, max, used    resource.Vector
	pending, netPending      resource.Vector
	preemptable, untouchable resource.Vector
	ideal, surplus, taken    resource.Vector
	served                   float32 // ideal over guarantee
}

// counted drops what the calculator does not look at.
func (r *round) counted(v resource.Vector) resource.Vector {
	if r.calculator == resource.MemoryOnly {
		v.Vcores = 0
	}
	return v
}

func (r *round) above(total, a, b resource.Vector) bool { return r.with.Rank(total, a, b) > 0 }

func (r *round) lower(total, a, b resource.Vector) resource.Vector {
	if r.above(total, a, b) {
		return b
	}
	return a
}

func (r *round) higher(total, a, b resource.Vector) resource.Vector {
	if r.with.Rank(total, a, b) < 0 {
		return b
	}
	return a
}

// quotient returns a ÷ b. A parent's ideal that lacks a resource has no shares
// to divide, so the cluster's stand in.
func (r *round) quotient(total, a, b resource.Vector) float32 {
	if total.Memory <= 0 || total.Vcores <= 0 {
		total = r.total
	}
	q := r.calculator.Divide(total, a, b)
	if math.IsNaN(float64(q)) {
		return 0
	}
	return q
}

// load copies the snapshot and works out, bottom up, which excess is protected.
func (r *round) load(from *Queue) *queue {
	q := &queue{Queue: from, guaranteed: r.counted(from.Guaranteed), max: r.counted(r.with.Max(from.Max)), used: r.counted(from.Used)}
	r.queues = append(r.queues, q)
	excess := q.used.Sub(q.guaranteed)
	if r.above(r.total, nothing, excess) {
		excess = nothing
	}
	if len(from.Children) == 0 {
		q.pending = r.counted(from.Pending)
		q.netPending = scale.Positive(q.pending.Sub(r.counted(from.Reserved)))
		if from.Protected {
			q.untouchable = excess
		} else {
			q.preemptable = excess
		}
		return q
	}
	var below resource.Vector
	for i := range from.Children {
		child := r.load(&from.Children[i])
		q.children = append(q.children, child)
		q.pending, q.netPending = q.pending.Add(child.pending), q.netPending.Add(r.usableDemand(child))
		below = below.Add(child.preemptable)
	}
	if r.above(r.total, excess, below) {
		q.untouchable = excess.Sub(below)
	}
	q.preemptable = r.lower(r.total, below, excess)
	return q
}

// usableDemand is what a parent may claim for a queue. Were it more than the
// queue's maximum allows, victims would be killed only to get the room back.
func (r *round) usableDemand(q *queue) resource.Vector {
	demand, room := q.netPending, scale.Positive(q.max.Sub(q.used))
	if q.max.Memory < r.total.Memory {
		demand.Memory = min(demand.Memory, room.Memory)
	}
	if q.max.Vcores < r.total.Vcores {
		demand.Vcores = min(demand.Vcores, room.Vcores)
	}
	return demand
}

// assign divides a parent's ideal among the queues below it.
func (r *round) assign(parent *queue) {
	if len(parent.children) == 0 {
		return
	}
	total := parent.ideal
	if r.keepUsage(parent) {
		for _, q := range parent.children {
			q.ideal = q.used
		}
	} else {
		var guaranteed, others []*queue
		for _, q := range parent.children {
			q.ideal = nothing
			if r.above(total, q.guaranteed, nothing) {
				guaranteed = append(guaranteed, q)
			} else {
				others = append(others, q)
			}
		}
		left := r.share(total, total, guaranteed, false)
		if len(others) > 0 && r.above(total, left, nothing) {
			r.share(total, left, others, true)
		}
		r.trimIdeals(total, parent.children)
	}
	r.setSurpluses(total, parent.children)
	for _, q := range parent.children {
		r.assign(q)
	}
}

// keepUsage reports whether nobody has a reason to take from a parent's children.
// Sharing would not always find that out: a small queue's offer can round to
// zero, and under the dominant calculator one queue can accept what another uses.
func (r *round) keepUsage(parent *queue) bool {
	var used resource.Vector
	for _, q := range parent.children {
		if !q.used.Fits(q.max) {
			return false
		}
		used = used.Add(q.used)
	}
	return r.with.KeepUsage(parent.pending) && used.Fits(parent.ideal)
}

// share seeds each queue's ideal, then offers the rest of the pool to the least
// served first. It returns what is left.
func (r *round) share(total, pool resource.Vector, queues []*queue, evenly bool) resource.Vector {
	var wanting []*queue
	for _, q := range queues {
		q.ideal = q.used
		if r.above(total, q.used, q.guaranteed) {
			// An excess that ranks above zero can still be negative in one resource.
			q.ideal = q.guaranteed.Add(scale.Positive(q.untouchable)).Min(q.used)
		}
		pool = pool.Sub(q.ideal)
		if r.above(total, q.used.Add(q.pending), q.ideal) {
			wanting = append(wanting, q)
		}
	}
	seeded := pool
	r.accepted = r.accepted[:0]
	for pass := 0; len(wanting) > 0 && r.above(total, pool, nothing); pass++ {
		if pass == maxPasses {
			r.runaway = true
			break
		}
		var weights resource.Vector
		least := float32(math.Inf(1))
		for _, q := range wanting {
			weights, q.served = weights.Add(q.guaranteed), 0
			if !evenly {
				q.served = r.quotient(total, q.ideal, q.guaranteed)
			}
			least = min(least, q.served)
		}
		start, n := pool, len(wanting)
		wanting = slices.DeleteFunc(wanting, func(q *queue) bool {
			if q.served > least {
				return false
			}
			taken := r.accept(total, q, r.part(start, q.guaranteed, weights, n).Min(pool))
			q.ideal, pool = q.ideal.Add(taken), scale.Positive(pool.Sub(taken))
			r.accepted = append(r.accepted, taken)
			return !r.above(total, taken, nothing)
		})
	}
	return r.with.Leftover(seeded, r.accepted)
}

// part returns a queue's part of the pool: weight out of weights, or one of n
// where nobody has any weight.
func (r *round) part(pool, weight, weights resource.Vector, n int) resource.Vector {
	of := func(k resource.Kind) int64 {
		fraction := 1 / float32(n)
		if weights.Of(k) > 0 {
			fraction = float32(weight.Of(k)) / float32(weights.Of(k))
		}
		return r.roundUp(float64(pool.Of(k)) * float64(fraction))
	}
	return resource.Vector{Memory: of(resource.Memory), Vcores: of(resource.Vcores)}
}

// roundUp rounds as the calculators do: to the nearest unit, or the next.
func (r *round) roundUp(x float64) int64 {
	if r.calculator == resource.MemoryOnly {
		return int64(math.Round(x))
	}
	return int64(math.Ceil(x))
}

// accept returns how much of an offer a queue takes.
func (r *round) accept(total resource.Vector, q *queue, offer resource.Vector) resource.Vector {
	wanted := q.used.Add(q.netPending).Sub(q.ideal)
	taken := r.lower(total, offer, wanted)
	if len(q.children) == 0 && !r.balancing {
		// A leaf may grow past its guarantee, but not at another's expense.
		room := r.higher(total, q.used, q.guaranteed).Sub(q.ideal)
		taken = r.lower(total, taken, r.higher(total, room, nothing))
	}
	// The maximum comes last, or picking a whole vector above could undo it.
	return scale.Positive(taken.Min(offer).Min(q.max.Sub(q.ideal)))
}

// trimIdeals drops the part of each ideal that its queue neither uses nor wants, if that hides every donor.
// Under the dominant calculator a queue can accept such a part of one resource, and then rank below
// an ideal that it passes in the other.
func (r *round) trimIdeals(total resource.Vector, siblings []*queue) {
	usable := func(q *queue) resource.Vector { return q.ideal.Min(q.used.Add(q.netPending)) }
	var needed resource.Vector
	for _, q := range siblings {
		if r.above(total, q.used, q.ideal) {
			return
		}
		needed = needed.Add(q.used.Max(usable(q)))
	}
	if needed.Fits(total) {
		return
	}
	for _, q := range siblings {
		q.ideal = usable(q)
	}
}

// setSurpluses decides what each sibling gives up, scaled to fit the budget.
func (r *round) setSurpluses(total resource.Vector, siblings []*queue) {
	var over resource.Vector
	for _, q := range siblings {
		if r.above(total, q.used, q.ideal) {
			over = over.Add(q.used.Sub(q.ideal))
		}
	}
	fraction := float32(1)
	if r.above(total, over, r.budget) {
		fraction = min(1, r.quotient(total, r.budget, over))
	}
	for _, q := range siblings {
		floor := r.higher(total, r.lower(total, q.used.Add(q.pending), q.guaranteed), q.ideal)
		q.surplus = nothing
		if r.above(total, q.used, floor) {
			q.surplus = scale.Down(q.used.Sub(floor), 100*float64(fraction))
		}
	}
}
