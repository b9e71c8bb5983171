package agent

import (
	"container/heap"

	"github.com/snag/snag/core/resource"
)

// run is one or more neighbouring slots with the same room and cost.
type run struct {
	start, slots int64
	room         int64           // gangs that still fit each
	added        resource.Vector // by the present stage
	cost         cost
}

// slots is a heap of runs: the cheapest first, then the nearest to the favoured end.
type slots struct {
	runs   []run
	latest bool
}

// takeCheapest removes and returns a single slot.
func (s *slots) takeCheapest(duration int64) run {
	top := &s.runs[0]
	one := *top
	one.slots = 1
	top.slots--
	switch {
	case top.slots == 0:
		heap.Pop(s)
	case s.latest:
		one.start += top.slots * duration
	default:
		top.start += duration
	}
	return one
}

func (s *slots) put(r run) {
	s.runs = append(s.runs, r)
	heap.Fix(s, len(s.runs)-1)
}

func (s *slots) Len() int      { return len(s.runs) }
func (s *slots) Swap(a, b int) { s.runs[a], s.runs[b] = s.runs[b], s.runs[a] }

func (s *slots) Less(a, b int) bool {
	order := s.runs[a].cost.compare(&s.runs[b].cost)
	if order != 0 {
		return order < 0
	}
	return s.runs[a].start < s.runs[b].start != s.latest
}

func (s *slots) Push(r any) { s.runs = append(s.runs, r.(run)) }

// Pop returns nothing, since takeCheapest has read the run already.
func (s *slots) Pop() any {
	s.runs = s.runs[:len(s.runs)-1]
	return nil
}
