package timeline

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/snag/snag/core/resource"
)

// Load is a running sum of timelines made by [New] and [Fold]. The zero value
// is empty. A Load must not be copied once used.
//
// It keeps one tree for the one-offs and one for each period, so adding or
// removing a timeline costs a logarithm per change point, whatever the periods.
type Load struct {
	once     layer
	periodic []*layer
	cycle    uint64 // least common multiple of the periods; unset when there are none
}

// Add adds t. The sum must stay within int64, which [Load.Exceeds] can check first.
func (l *Load) Add(t Timeline) { l.change(t.layer(), 1) }

// Remove takes away a timeline that was added.
func (l *Load) Remove(t Timeline) { l.change(t.layer(), -1) }

func (l *Load) change(by *layer, sign int64) {
	if by.empty() {
		return
	}
	if by.period == 0 {
		l.once.add(by, sign)
		return
	}
	i := slices.IndexFunc(l.periodic, func(p *layer) bool { return p.period == by.period })
	if i < 0 {
		i, l.cycle = len(l.periodic), l.cycleWith(by.period)
		added, room := newLayer(2, by.period)
		added.period, added.root.points = by.period, room
		l.periodic = append(l.periodic, added)
	}
	l.periodic[i].add(by, sign)
	if l.periodic[i].empty() {
		l.periodic, l.cycle = slices.Delete(l.periodic, i, i+1), 1
		for _, p := range l.periodic {
			l.cycle = lcm(l.cycle, uint64(p.period))
		}
	}
}

// cycleWith returns after how long the periodic part repeats, were it to
// include one more period (none if 0).
func (l *Load) cycleWith(period int64) uint64 {
	return lcm(max(l.cycle, 1), uint64(max(period, 1)))
}

// lcm returns the least common multiple, or forever if that is too large.
func lcm(a, b uint64) uint64 {
	if a == 1 || b == 1 {
		return a * b
	}
	divisor := a
	for rest := b; rest != 0; {
		divisor, rest = rest, divisor%rest
	}
	high, low := bits.Mul64(a/divisor, b)
	if high != 0 {
		return forever
	}
	return low
}

// ceiling returns a level that the load plus request never passes. It costs no
// descent, and is all that a plan with room to spare ever needs.
func (l *Load) ceiling(request *layer) level {
	bound := widen(request.top()).add(l.once.top())
	for _, p := range l.periodic {
		bound = bound.add(p.top())
	}
	return bound
}

// IsZero reports whether the load is zero everywhere.
func (l *Load) IsZero() bool { return l.once.empty() && len(l.periodic) == 0 }

// At returns the level at an instant.
func (l *Load) At(instant int64) resource.Vector {
	at, _ := l.Stretch(instant)
	return at
}

// Stretch returns the level at an instant, and a later time until which it
// surely lasts (at most math.MaxInt64).
func (l *Load) Stretch(instant int64) (at resource.Vector, until int64) {
	at, run := l.once.stretch(instant)
	for _, p := range l.periodic {
		more, lasts := p.stretch(instant)
		at, run = at.Add(more), min(run, lasts)
	}
	return at, l.once.after(instant, run)
}

// Area returns the area under the load over [from, to).
func (l *Load) Area(from, to int64) Area {
	if from >= to {
		return Area{}
	}
	area := l.once.area(from, distance(from, to))
	for _, p := range l.periodic {
		area = area.add(p.area(from, distance(from, to)))
	}
	return area
}

// Between returns the load within [from, to) as a one-off timeline. It fails
// with [ErrTooManyPoints] if the periodic part changes too often in that range.
func (l *Load) Between(from, to int64) (Timeline, error) {
	once, _ := l.once.clip(from, to)
	points, err := l.addPeriodic(once, from, to)
	return oneOff(points), err
}

func (l *Load) addPeriodic(once []point, from, to int64) ([]point, error) {
	if len(l.periodic) == 0 {
		return once, nil
	}
	functions, unrolled := [][]point{once}, 0
	for _, p := range l.periodic {
		points, err := p.clip(from, to)
		if err != nil {
			return nil, err
		}
		// The two ends of the range are not changes of the periodic load.
		unrolled += len(points) - 2
		if unrolled > MaxPoints {
			return nil, fmt.Errorf("%w: in [%d, %d)", ErrTooManyPoints, from, to)
		}
		functions = append(functions, points)
	}
	return mergeAll(functions, plus)
}

// Envelope returns the periodic timeline whose level at t is the most of each
// resource that the load holds at any t + k × period. The period is positive.
func (l *Load) Envelope(period int64) (Timeline, error) {
	cycle := l.cycleWith(period)
	if cycle > math.MaxInt64 {
		return Timeline{}, fmt.Errorf("%w: the periods have no common multiple within int64", ErrTooManyPoints)
	}
	// The periodic part is the same in every cycle, so it can be added once,
	// after the one-offs have been reduced to a single cycle.
	points, err := l.addPeriodic(envelope(l.once.root.all(), int64(cycle)), 0, int64(cycle))
	return new(layer).fill(envelope(points, period), period), err
}

// envelope cuts a non-negative function into laps and returns their maximum.
func envelope(points []point, period int64) []point {
	var laps [][]point
	var lap []point
	var floor resource.Vector // the most that any interval holds for a whole lap
	place := func(from, to int64, amount resource.Vector) {
		last := len(lap) - 1
		if last >= 0 && from == lap[last].at {
			lap = appendChange(lap[:last], from, amount.Add(lap[last].delta))
			lap = append(lap, point{to, amount.Times(-1)})
			return
		} else if last >= 0 && from < lap[last].at {
			laps, lap = append(laps, lap), nil
		}
		lap = appendInterval(lap, from, to, amount)
	}
	for _, in := range intervalsOf(points) {
		phase, length := in.From%period, in.To-in.From
		if length >= period {
			floor = floor.Max(in.Amount)
			continue
		}
		head := min(length, period-phase)
		place(phase, phase+head, in.Amount)
		if head < length {
			place(0, length-head, in.Amount)
		}
	}
	highest, _ := mergeAll(append(laps, lap, appendInterval(nil, 0, period, floor)), larger)
	return highest
}
