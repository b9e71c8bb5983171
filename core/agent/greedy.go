package agent

import (
	"slices"

	"github.com/snag/snag/core/plan"
)

// Greedy starts every gang as early as it fits, or ends it as late. If the
// gangs of a lone stage fit at all, it places them.
type Greedy struct {
	Latest bool
}

// Place implements [plan.Agent].
func (g Greedy) Place(r plan.Request) error { return place(r, g.Latest, greedily) }

func greedily(j *job, t *task) ([]batch, error) {
	room := t.room(j.freeFor(t), j.calculator)
	if !j.latest {
		return earliest(t, room), nil
	}
	// Placing late is placing early with time reversed.
	mirror := func(at int64) int64 { return t.to - (at - t.from) }
	from := t.from
	for i := range room {
		from, room[i].to = room[i].to, mirror(from)
	}
	slices.Reverse(room)
	batches := earliest(t, room)
	for i, b := range batches {
		batches[i].start = mirror(b.start + t.duration)
	}
	return batches, nil
}

// earliest slides a slot along the room. At each stop it starts as many gangs
// as the slot's tightest point allows, then moves past its last tightest
// stretch. Every stop starts a gang or passes a stretch.
func earliest(t *task, room []stretch) []batch {
	s := slider{room: room, duration: t.duration, seen: t.from}
	var started int64
	for at := t.from; started < t.gangs && at <= t.to-t.duration; {
		tightest := s.tightest(at)
		next := tightest.to
		more := min(tightest.gangs, t.gangs) - started
		if more > 0 {
			s.batches, started = append(s.batches, batch{at, more}), started+more
		} else if next == s.seen {
			next = s.stretchAt(next - 1).to // the blockage goes on past the slot
		}
		at = next
	}
	return s.batches
}

// slider keeps the minimum over a moving slot. What it minimises is how many
// gangs may have started by each instant: the room there, plus those already over.
type slider struct {
	room     []stretch
	duration int64
	batches  []batch
	ended    int       // how many batches are over
	released int64     // and their gangs
	seen     int64     // the end of the slot
	rising   []stretch // those of the slot that no later one is as tight as
}

// tightest moves the slot to start, and returns its last tightest stretch.
func (s *slider) tightest(start int64) stretch {
	for s.seen = max(s.seen, start); s.seen < start+s.duration; {
		next := s.stretchAt(s.seen)
		next.to = min(next.to, start+s.duration)
		for len(s.rising) > 0 && s.rising[len(s.rising)-1].gangs >= next.gangs {
			s.rising = s.rising[:len(s.rising)-1]
		}
		s.rising, s.seen = append(s.rising, next), next.to
	}
	for s.rising[0].to <= start {
		s.rising = s.rising[1:]
	}
	return s.rising[0]
}

// stretchAt must be asked about instants in order.
func (s *slider) stretchAt(at int64) stretch {
	for s.room[0].to <= at {
		s.room = s.room[1:]
	}
	to := s.room[0].to
	for ; s.ended < len(s.batches); s.ended++ {
		b := s.batches[s.ended]
		end := b.start + s.duration
		if end > at {
			to = min(to, end)
			break
		}
		s.released += b.gangs
	}
	return stretch{to, s.room[0].gangs + s.released}
}
