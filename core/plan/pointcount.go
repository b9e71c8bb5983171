package plan

import (
	"fmt"
	"slices"

	"github.com/snag/snag/core/timeline"
)

// pointCount counts periodic change points, to keep the work of one admission
// bounded. It counts the offsets at which any reservation changes, rather than
// those at which their sum does, so that deleting never raises the count.
//
// Few plans come near the limit, so it only keeps an upper bound until that is passed.
type pointCount struct {
	periods []tally
	sharers map[change]int // how many reservations change at each offset; nil while a bound will do
}

type tally struct {
	period       int64
	reservations int
	offsets      int64
}

type change struct{ period, offset int64 }

// enter counts e, which is not yet among the entries, unless that would pass the limit.
func (c *pointCount) enter(e *entry, entries map[int64]*entry) error {
	if e.held.Period() == 0 {
		return nil
	}
	c.count(e, 1)
	cycle, over := c.measure()
	if over && c.sharers == nil {
		*c = pointCount{sharers: map[change]int{}}
		for _, other := range entries {
			c.count(other, 1)
		}
		return c.enter(e, entries)
	}
	if over {
		c.leave(e)
		return pastLimit(fmt.Errorf("with a period of %d ms the plan would repeat every %d ms, %w",
			e.held.Period(), cycle, timeline.ErrTooManyPoints))
	}
	return nil
}

// measure returns how often the plan repeats, and whether it changes too often in that time.
func (c *pointCount) measure() (cycle int64, over bool) {
	cycle = 1 // divides the maximum period, so it cannot overflow
	for _, t := range c.periods {
		cycle *= t.period / gcd(cycle, t.period)
	}
	left := int64(timeline.MaxPoints)
	for _, t := range c.periods {
		// There are no more offsets than milliseconds, so the product is at most cycle.
		left -= min(t.offsets, t.period) * (cycle / t.period)
		if left < 0 {
			return cycle, true
		}
	}
	return cycle, false
}

func (c *pointCount) leave(e *entry) { c.count(e, -1) }

func (c *pointCount) count(e *entry, by int) {
	period := e.held.Period()
	if period == 0 {
		return
	}
	i := slices.IndexFunc(c.periods, func(t tally) bool { return t.period == period })
	if i < 0 {
		i, c.periods = len(c.periods), append(c.periods, tally{period: period})
	}
	t := &c.periods[i]
	if c.sharers == nil {
		t.offsets += int64(by) * int64(e.ends)
	} else {
		t.offsets += c.share(e, by)
	}
	t.reservations += by
	if t.reservations == 0 {
		c.periods = slices.Delete(c.periods, i, i+1)
	}
}

// share counts e's offsets in or out, and returns how many more distinct ones there are.
func (c *pointCount) share(e *entry, by int) (more int64) {
	for _, offset := range e.held.Changes() {
		key := change{e.held.Period(), offset}
		before := c.sharers[key]
		if before+by == 0 {
			delete(c.sharers, key)
		} else {
			c.sharers[key] = before + by
		}
		if before == 0 || before+by == 0 {
			more += int64(by)
		}
	}
	return more
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
