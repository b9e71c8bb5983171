package agent

import (
	"container/heap"
	"math/big"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

// Aligned spreads the load. It cuts a stage's range into slots of the stage's
// duration, anchored at the favoured end, and puts one batch of gangs after
// another into the least loaded slot that has room.
type Aligned struct {
	Latest bool
	// Smoothness is about how many batches go to a slot. Below 1 it means 10.
	Smoothness int64
}

// Place implements [plan.Agent].
func (a Aligned) Place(r plan.Request) error { return place(r, a.Latest, a.placeStage) }

func (a Aligned) placeStage(j *job, t *task) ([]batch, error) {
	if j.Definition.Interpreter.Ordered() {
		j.shareSlack(t)
		if t.tooLong() {
			return nil, nil
		}
	}
	count := (t.to - t.from) / t.duration
	if count > timeline.MaxPoints || j.calculator == resource.Dominant {
		// The work then follows the load's change points, which have a limit.
		if _, err := j.Plan.Load(t.from, t.to); err != nil {
			return nil, err
		}
	}
	smoothness := a.Smoothness
	if smoothness < 1 {
		smoothness = 10
	}
	size := max(1, t.gangs/count/smoothness)
	open := j.cut(t, count)
	heap.Init(open)
	batches := make([]batch, 0, min(t.gangs, 16))
	for left := t.gangs; left > 0 && open.Len() > 0; {
		s := open.takeCheapest(t.duration)
		gangs := min(size, left, s.room)
		batches, left = append(batches, batch{s.start, gangs}), left-gangs
		s.room -= gangs
		if s.room > 0 && left > 0 {
			more := t.Size.Times(gangs * t.Gang)
			s.added = s.added.Add(more)
			if j.calculator == resource.MemoryOnly {
				s.cost.area = s.cost.area.Add(timeline.AreaOf(more, t.duration))
			} else {
				s.cost = j.dominantCost(s.start, s.start+t.duration, s.added)
			}
			open.put(s)
		}
	}
	return batches, nil
}

// shareSlack narrows an ordered stage's range to its duration plus a share of
// the slack, in proportion to its weight among the stages still to be placed.
func (j *job) shareSlack(t *task) {
	stages := len(j.Definition.Stages)
	n := t.index
	if j.latest {
		n = stages - 1 - n
	}
	slack, total := t.to-t.from, new(big.Int)
	for i := n; i < stages; i++ {
		later := j.task(i, 0, slack)
		if later.tooLong() {
			slack = 0
			break
		}
		slack -= later.duration
		total.Add(total, weight(later.Stage))
	}
	share := slack / int64(stages-n) // equal shares, if no stage takes memory
	if total.Sign() > 0 {
		own := weight(t.Stage)
		share = own.Mul(own, big.NewInt(slack)).Quo(own, total).Int64()
	}
	// The free edge rounds inward.
	length := t.duration + share
	if j.latest {
		t.from = t.to - length
		t.from += min((j.step-t.from%j.step)%j.step, length)
	} else {
		t.to = max(t.from, t.from+length-(t.from+length)%j.step)
	}
}

func weight(s plan.Stage) *big.Int {
	w := timeline.AreaOf(s.Size, s.Duration).Of(resource.Memory)
	return w.Mul(w, big.NewInt(s.Containers))
}

// cut returns the slots with room. Neighbours in which nothing changes are kept as one run.
func (j *job) cut(t *task, count int64) *slots {
	room := t.room(j.freeFor(t), j.calculator)
	start := t.from
	if j.latest {
		start = t.to - count*t.duration
	}
	open := &slots{latest: j.latest, runs: make([]run, 0, min(count, 16))}
	for count > 0 {
		for room[0].to <= start {
			room = room[1:]
		}
		r := run{start: start, slots: 1, room: room[0].gangs}
		end := start + t.duration
		for i := 0; room[i].to < end; i++ {
			r.room = min(r.room, room[i+1].gangs)
		}
		if count > 2 && (room[0].to-start)/2 >= t.duration {
			_, until := j.loadAt(start)
			r.slots = max(1, min(count, (min(until, room[0].to)-start)/t.duration))
		}
		if r.room > 0 {
			r.cost = j.cost(start, end)
			open.runs = append(open.runs, r)
		}
		start, count = start+r.slots*t.duration, count-r.slots
	}
	return open
}

// loadAt returns the load with this job's earlier stages, and a time until which it lasts.
func (j *job) loadAt(at int64) (resource.Vector, int64) {
	committed, until := j.Plan.Committed().Stretch(at)
	taken, takenUntil := j.taken.Stretch(at)
	return committed.Add(taken), min(until, takenUntil)
}

// cost is proportional to the integral of load ÷ capacity, and exact.
type cost struct {
	area   timeline.Area // for the memory calculator
	shares *big.Int      // for the dominant one
}

func (j *job) cost(from, to int64) cost {
	if j.calculator == resource.Dominant {
		return j.dominantCost(from, to, resource.Vector{})
	}
	return cost{area: j.Plan.Committed().Area(from, to).Add(j.taken.Area(from, to))}
}

func (j *job) dominantCost(from, to int64, added resource.Vector) cost {
	// Multiplying by both capacities leaves memory × vcores of capacity, or the reverse.
	capacity := j.Plan.Capacity().Max(resource.Vector{Memory: 1, Vcores: 1})
	var memory, vcores timeline.Area // over the times at which each dominates
	for from < to {
		load, until := j.loadAt(from)
		load, until = load.Add(added), min(until, to)
		byMemory := timeline.AreaOf(resource.Vector{Memory: load.Memory}, capacity.Vcores)
		byVcores := timeline.AreaOf(resource.Vector{Memory: load.Vcores}, capacity.Memory)
		area := timeline.AreaOf(load, until-from)
		if byMemory.Compare(resource.Memory, byVcores) >= 0 {
			memory = memory.Add(area)
		} else {
			vcores = vcores.Add(area)
		}
		from = until
	}
	m, v := memory.Of(resource.Memory), vcores.Of(resource.Vcores)
	return cost{shares: m.Add(m.Mul(m, big.NewInt(capacity.Vcores)), v.Mul(v, big.NewInt(capacity.Memory)))}
}

func (c *cost) compare(d *cost) int {
	if c.shares != nil {
		return c.shares.Cmp(d.shares)
	}
	return c.area.Compare(resource.Memory, d.area)
}
