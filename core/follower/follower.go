// Package follower keeps a plan and a scheduler's queues in step: it evicts
// what a shrunken cluster cannot hold, and gives each active reservation a queue.
package follower

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
)

// Config describes a follower.
type Config struct {
	// Share is the plan's part of the cluster.
	Share policy.Percent
	// EnforcementWindow is how far ahead [Replan] looks. At 0 nothing is
	// evicted, and entitlements are scaled down instead.
	EnforcementWindow int64
	// KillOnExpiry kills the applications of a retired queue, rather than
	// moving them to the default queue.
	KillOnExpiry bool
}

// Follower drives one plan.
type Follower struct {
	plan    *plan.Plan
	config  Config
	queues  map[int64]resource.Vector // the entitlement of each reservation's queue
	running map[int64]int64           // the reservation of each application outside the default queue
}

// Queue is what one reservation's queue is given.
type Queue struct {
	Reservation int64
	Entitlement resource.Vector
	Ceiling     resource.Vector // the capacity, or the entitlement for a gang
}

// Round is what one run of the follower did, in the order that it did it.
type Round struct {
	At      int64   // the time, rounded up to the step
	Evicted []int64 // reservations, in the order that they were deleted
	Retired []int64 // reservations that lost their queue
	Moved   []int64 // applications sent to the default queue
	Killed  []int64 // applications
	// Queues lists the active reservations, those that shrink before those that grow.
	Queues   []Queue
	Default  resource.Vector // the entitlement of the default queue
	Archived []int64
}

// New returns a follower with only the default queue.
func New(p *plan.Plan, config Config) (*Follower, error) {
	switch {
	case config.Share < 0 || config.Share > 100*policy.OnePercent:
		return nil, fmt.Errorf("share is %v%%; it must be from 0 to 100", config.Share)
	case config.EnforcementWindow < 0:
		return nil, fmt.Errorf("enforcement window is %d ms; it must not be negative", config.EnforcementWindow)
	}
	return &Follower{p, config, map[int64]resource.Vector{}, map[int64]int64{}}, nil
}

// Run advances the plan to now, gives it its share of the cluster, and follows it.
func (f *Follower) Run(now int64, cluster resource.Vector) (Round, error) {
	if cluster.HasNegative() {
		return Round{}, fmt.Errorf("%w: cluster size %v is negative", plan.ErrInvalid, cluster)
	}
	if err := f.plan.Advance(now); err != nil {
		return Round{}, err
	}
	if err := f.plan.SetCapacity(f.config.Share.Of(cluster)); err != nil {
		return Round{}, err
	}
	return f.follow(), nil
}

// Submit is [plan.Plan.Submit], but follows the plan at once if the definition
// arrives within a step. The round is nil if it does not.
func (f *Follower) Submit(id int64, user string, d plan.Definition) (*Round, error) {
	if err := f.plan.Submit(id, user, d); err != nil || d.Arrival-f.plan.Now() >= f.plan.Config().Step {
		return nil, err
	}
	return new(f.follow()), nil
}

// Launch runs an application in a reservation's queue, until that is retired.
func (f *Follower) Launch(application, reservation int64) error {
	if _, ok := f.queues[reservation]; !ok {
		return fmt.Errorf("%w: reservation %d has no queue", plan.ErrInvalid, reservation)
	}
	f.running[application] = reservation
	return nil
}

// Finish forgets an application.
func (f *Follower) Finish(application int64) { delete(f.running, application) }

func (f *Follower) follow() Round {
	p, config := f.plan, f.plan.Config()
	now := p.Now()
	round := Round{At: now + min((config.Step-now%config.Step)%config.Step, math.MaxInt64-now)}
	if !config.Calculator.Fits(p.LoadAt(round.At), config.Capacity) {
		round.Evicted = Replan(p, round.At, f.config.EnforcementWindow)
	}
	before := f.queues
	f.queues = map[int64]resource.Vector{}
	round.Queues, round.Default = f.entitle(round.At)
	for _, q := range round.Queues {
		f.queues[q.Reservation] = q.Entitlement
	}
	slices.SortFunc(round.Queues, func(a, b Queue) int {
		x, y := a.Entitlement.Sub(before[a.Reservation]), b.Entitlement.Sub(before[b.Reservation])
		return cmp.Or(cmp.Compare(x.Memory, y.Memory), cmp.Compare(x.Vcores, y.Vcores), cmp.Compare(a.Reservation, b.Reservation))
	})
	f.retire(before, &round)
	round.Archived = p.Archive(round.At)
	return round
}

// entitle shares the capacity among the reservations that span an instant or hold something at it.
func (f *Follower) entitle(at int64) (queues []Queue, rest resource.Vector) {
	p, capacity := f.plan, f.plan.Capacity()
	load := p.LoadAt(at)
	scaled := !p.Config().Calculator.Fits(load, capacity)
	spanning, _ := p.List("", at, at) // a single instant is a valid range
	active := p.Holders(at)
	for _, r := range spanning {
		if p.HeldAt(r.ID, at).IsZero() {
			active = append(active, r.ID)
		}
	}
	rest = capacity
	for _, id := range active {
		q := Queue{id, p.HeldAt(id, at), capacity}
		if scaled {
			q.Entitlement.Memory = proportion(q.Entitlement.Memory, capacity.Memory, load.Memory)
			q.Entitlement.Vcores = proportion(q.Entitlement.Vcores, capacity.Vcores, load.Vcores)
		}
		r, _ := p.Get(id)
		if r.Gang {
			q.Ceiling = q.Entitlement
		}
		queues, rest = append(queues, q), rest.Sub(q.Entitlement)
	}
	return queues, rest.Max(resource.Vector{})
}

// proportion scales part of a load down, rounding down, so that the load would fit capacity.
func proportion(part, capacity, load int64) int64 {
	if load <= capacity {
		return part
	}
	high, low := bits.Mul64(uint64(part), uint64(capacity))
	scaled, _ := bits.Div64(high, low, uint64(load))
	return int64(scaled)
}

func (f *Follower) retire(before map[int64]resource.Vector, round *Round) {
	for _, id := range slices.Sorted(maps.Keys(before)) {
		if _, active := f.queues[id]; !active {
			round.Retired = append(round.Retired, id)
		}
	}
	var orphans []int64
	for application, id := range f.running {
		if _, active := f.queues[id]; !active {
			orphans = append(orphans, application)
			delete(f.running, application)
		}
	}
	slices.Sort(orphans)
	if f.config.KillOnExpiry {
		round.Killed = orphans
	} else {
		round.Moved = orphans
	}
}
