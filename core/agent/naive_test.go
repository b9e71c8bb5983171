package agent

import (
	"maps"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
)

// naive places a definition one millisecond at a time, as the manual words it.
type naive struct {
	plan.Definition
	config          plan.Config
	aligned, latest bool
	smoothness      int64
	free, load      map[int64]resource.Vector
	taken           map[int64]resource.Vector
}

func (n *naive) rounded(s plan.Stage) int64 {
	return (s.Duration + n.config.Step - 1) / n.config.Step * n.config.Step
}

// place returns what the definition is given at each instant, or nil.
func (n *naive) place() map[int64]resource.Vector {
	n.taken = map[int64]resource.Vector{}
	var stages []plan.Stage
	for i := range n.Stages {
		if n.latest {
			i = len(n.Stages) - 1 - i
		}
		stages = append(stages, n.Stages[i])
	}
	from, to := n.Arrival, n.Deadline
	for i, s := range stages {
		before := maps.Clone(n.taken)
		placed := n.greedy
		if n.aligned {
			placed = func(s plan.Stage, from, to int64) bool { return n.alignedStage(s, stages[i:], from, to) }
		}
		switch ok := placed(s, from, to); {
		case ok && n.Interpreter == plan.Any:
			return n.taken
		case n.Interpreter == plan.Any:
			n.taken = before
		case !ok:
			return nil
		}
		first, last := n.Deadline, n.Arrival
		for at := range n.taken {
			first, last = min(first, at), max(last, at+1)
		}
		if n.Interpreter == plan.OrderNoGap && int(last-first) != len(n.taken) {
			return nil
		}
		if n.Interpreter.Ordered() && n.latest {
			to = first
		} else if n.Interpreter.Ordered() {
			from = last
		}
	}
	if n.Interpreter == plan.Any {
		return nil
	}
	return n.taken
}

func (n *naive) room(s plan.Stage, start int64) int64 {
	gangs := s.Containers / s.Gang
	for at := start; at < start+n.rounded(s); at++ {
		gangs = min(gangs, n.config.Calculator.Count(n.free[at].Sub(n.taken[at]), s.Size.Times(s.Gang)))
	}
	return gangs
}

func (n *naive) take(s plan.Stage, start, gangs int64) {
	for at := start; at < start+n.rounded(s) && gangs > 0; at++ {
		n.taken[at] = n.taken[at].Add(s.Size.Times(s.Gang * gangs))
	}
}

// starts lists the starts that are stride apart, from the favoured end.
func (n *naive) starts(s plan.Stage, from, to, stride int64) (starts []int64) {
	for offset := int64(0); offset+n.rounded(s) <= to-from; offset += stride {
		if n.latest {
			starts = append(starts, to-offset-n.rounded(s))
		} else {
			starts = append(starts, from+offset)
		}
	}
	return starts
}

func (n *naive) greedy(s plan.Stage, from, to int64) bool {
	left := s.Containers / s.Gang
	for _, start := range n.starts(s, from, to, 1) {
		gangs := min(left, n.room(s, start))
		n.take(s, start, gangs)
		left -= gangs
	}
	return left == 0
}

func (n *naive) alignedStage(s plan.Stage, unplaced []plan.Stage, from, to int64) bool {
	step := n.config.Step
	if n.Interpreter.Ordered() {
		slack, weights := to-from, int64(0)
		for _, u := range unplaced {
			slack, weights = slack-n.rounded(u), weights+u.Duration*u.Size.Memory*u.Containers
		}
		if slack < 0 {
			return false
		}
		length := n.rounded(s) + slack*s.Duration*s.Size.Memory*s.Containers/weights
		if n.latest {
			from = (to - length + step - 1) / step * step
		} else {
			to = (from + length) / step * step
		}
	}
	slots, left := n.starts(s, from, to, n.rounded(s)), s.Containers/s.Gang
	for left > 0 {
		best, lowest := int64(-1), int64(0)
		for _, start := range slots {
			cost := n.cost(start, start+n.rounded(s))
			if n.room(s, start) > 0 && (best < 0 || cost < lowest) {
				best, lowest = start, cost
			}
		}
		if best < 0 {
			return false
		}
		gangs := min(left, n.room(s, best), max(1, s.Containers/s.Gang/int64(len(slots))/n.smoothness))
		n.take(s, best, gangs)
		left -= gangs
	}
	return true
}

// cost is the sum of load ÷ capacity, times both capacities.
func (n *naive) cost(from, to int64) (total int64) {
	capacity := n.config.Capacity
	for at := from; at < to; at++ {
		load := n.load[at].Add(n.taken[at])
		if n.config.Calculator == resource.MemoryOnly {
			load.Vcores = 0
		}
		total += max(load.Memory*capacity.Vcores, load.Vcores*capacity.Memory)
	}
	return total
}
