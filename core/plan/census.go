package plan

import (
	"fmt"
	"slices"

	"github.com/snag/snag/core/timeline"
)

// census counts periodic change points, to keep the work of one admission
// bounded. It counts the offsets at which any reservation changes, rather than
// those at which their sum does, so that deleting never raises the count.
type census struct {
	periods []tally
	sharers map[change]int // how many reservations change at each offset
}

type tally struct {
	period       int64
	reservations int
	offsets      int64
}

type change struct{ period, offset int64 }

// enter counts e, unless that would pass the limit.
func (c *census) enter(e *entry) error {
	if e.held.Period() == 0 {
		return nil
	}
	c.count(e, 1)
	cycle := int64(1) // divides the maximum period, so it cannot overflow
	for _, t := range c.periods {
		cycle *= t.period / gcd(cycle, t.period)
	}
	left := int64(timeline.MaxPoints)
	for _, t := range c.periods {
		// There are no more offsets than milliseconds, so the product is at most cycle.
		if left -= t.offsets * (cycle / t.period); left < 0 {
			c.leave(e)
			return pastLimit(fmt.Errorf("with a period of %d ms the plan would repeat every %d ms, %w",
				e.held.Period(), cycle, timeline.ErrTooManyPoints))
		}
	}
	return nil
}

func (c *census) leave(e *entry) { c.count(e, -1) }

func (c *census) count(e *entry, by int) {
	period := e.held.Period()
	if period == 0 {
		return
	}
	if c.sharers == nil {
		c.sharers = map[change]int{}
	}
	i := slices.IndexFunc(c.periods, func(t tally) bool { return t.period == period })
	if i < 0 {
		i, c.periods = len(c.periods), append(c.periods, tally{period: period})
	}
	t := &c.periods[i]
	for _, offset := range e.held.Changes() {
		key := change{period, offset}
		before := c.sharers[key]
		if before+by == 0 {
			delete(c.sharers, key)
		} else {
			c.sharers[key] = before + by
		}
		if before == 0 || before+by == 0 {
			t.offsets += int64(by)
		}
	}
	if t.reservations += by; t.reservations == 0 {
		c.periods = slices.Delete(c.periods, i, i+1)
	}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
