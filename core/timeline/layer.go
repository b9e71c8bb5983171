package timeline

import (
	"fmt"
	"math"

	"github.com/snag/snag/core/resource"
)

// forever is the length of a stretch that does not end.
const forever = math.MaxUint64

// layer is one step function: a tree that starts and ends at level zero and,
// given a period, repeats from [0, period] in both directions.
//
// Its methods take a range as a start and an unsigned length, because a window
// may begin below zero or end past math.MaxInt64.
type layer struct {
	root   node
	whole  summary
	period int64
}

func (l *layer) empty() bool { return l.root.empty() }

// constant reports whether the level never changes.
func (l *layer) constant() bool {
	p := l.root.points
	return l.empty() || len(p) == 2 && p[0].at == 0 && p[1].at == l.period
}

// add adds sign × other, which has the same period.
func (l *layer) add(other *layer, sign int64) {
	if l.root.points == nil && l.root.branches == nil {
		l.root.points = make([]point, 0, 8)
	}
	for points := other.root.all(); len(points) > 0; {
		var pair [2]point
		n := copy(pair[:], points)
		pair[0].delta, pair[1].delta, points = pair[0].delta.Times(sign), pair[1].delta.Times(sign), points[n:]
		l.root.change(pair[:n])
		if l.root.overfull() {
			left := l.root
			right := left.split()
			l.root = node{branches: []branch{newBranch(left), newBranch(right)}}
		}
		for len(l.root.branches) == 1 {
			l.root = l.root.branches[0].node
		}
	}
	l.whole.measure(&l.root)
	if sign > 0 {
		l.whole.moment = l.whole.moment.add(other.whole.moment)
	} else {
		l.whole.moment = l.whole.moment.sub(other.whole.moment)
	}
}

// phase returns where t falls in the period.
func (l *layer) phase(t int64) int64 {
	if uint64(t) < uint64(l.period) {
		return t
	}
	t %= l.period
	if t < 0 {
		t += l.period
	}
	return t
}

// after returns a time at which l behaves as it does at t + n.
func (l *layer) after(t int64, n uint64) int64 {
	if l.period == 0 {
		return t + int64(min(n, distance(t, math.MaxInt64)))
	}
	return int64((uint64(l.phase(t)) + n%uint64(l.period)) % uint64(l.period))
}

// distance returns to − from, which may exceed math.MaxInt64.
func distance(from, to int64) uint64 { return uint64(to) - uint64(from) }

// stretch returns the level at t, and a positive time for which it lasts.
func (l *layer) stretch(t int64) (resource.Vector, uint64) {
	if l.period == 0 {
		at, next, more := l.root.levelAt(t)
		if !more {
			return at, forever
		}
		return at, distance(t, next)
	}
	t = l.phase(t)
	at, next, more := l.root.levelAt(t)
	switch {
	case l.constant():
		return at, forever
	case !more:
		return at, distance(t, l.period) + uint64(l.whole.first)
	}
	return at, distance(t, next)
}

// peak returns the highest level of each resource in the n instants from t.
func (l *layer) peak(t int64, n uint64) resource.Vector {
	switch {
	case l.empty():
		return resource.Vector{}
	case l.period == 0:
		return l.root.highest(t, l.after(t, n), math.MaxInt64, resource.Vector{})
	case n >= uint64(l.period):
		return l.whole.top
	}
	t = l.phase(t)
	rest := distance(t, l.period)
	peak := l.root.highest(t, t+int64(min(n, rest)), math.MaxInt64, resource.Vector{})
	if n > rest {
		peak = peak.Max(l.root.highest(0, int64(n-rest), math.MaxInt64, resource.Vector{}))
	}
	return peak
}

// top returns the highest level of each resource.
func (l *layer) top() resource.Vector { return l.whole.top.Max(resource.Vector{}) }

// lap returns the area of one period.
func (l *layer) lap() Area { return Area{}.sub(l.whole.moment) }

// area returns the area of the n instants from t.
func (l *layer) area(t int64, n uint64) Area {
	if l.empty() {
		return Area{}
	}
	if l.period == 0 {
		return l.root.area(t, l.after(t, n))
	}
	period := uint64(l.period)
	laps, rest := n/period, n%period
	if rest == 0 {
		return l.lap().times(laps)
	}
	t = l.phase(t)
	head := distance(t, l.period)
	if rest > head {
		// One more lap, less the part that the range does not reach.
		return l.lap().times(laps + 1).sub(l.root.area(int64(rest-head), t))
	}
	return l.lap().times(laps).add(l.root.area(t, t+int64(rest)))
}

// windowBound returns an area that no window starting in the n instants from t exceeds.
func (l *layer) windowBound(t int64, n, window uint64) Area {
	if l.empty() {
		return Area{}
	}
	var laps Area
	period := uint64(l.period)
	if period > 0 {
		laps = l.lap().times(window / period)
		window %= period
		if window == 0 {
			return laps
		}
		if saturatingAdd(n-1, window) >= period {
			return laps.add(l.lap().min(widen(l.whole.top).times(window)))
		}
	}
	span := saturatingAdd(n-1, window)
	return laps.add(l.area(t, span).min(widen(l.peak(t, span)).times(window)))
}

// clip returns the points of the one-off function that is l within [from, to)
// and zero elsewhere.
func (l *layer) clip(from, to int64) ([]point, error) {
	if from >= to || l.empty() {
		return nil, nil
	}
	start, _ := l.stretch(from)
	end, _ := l.stretch(to - 1)
	out := appendChange(make([]point, 0, 8), from, start)
	if l.period == 0 {
		out = l.root.appendPoints(out, from+1, to-1, 0)
	} else if !l.constant() {
		out = l.unroll(out, from, distance(from, to))
		if out == nil {
			return nil, fmt.Errorf("%w: a period of %d ms repeated over [%d, %d)", ErrTooManyPoints, l.period, from, to)
		}
	}
	return appendChange(out, to, end.Times(-1)), nil
}

// unroll appends the changes that follow t within n instants, or returns nil
// if there are too many.
func (l *layer) unroll(out []point, t int64, n uint64) []point {
	if n/uint64(l.period) > MaxPoints/2 {
		return nil
	}
	opening, _, _ := l.root.levelAt(0)
	closing, _, _ := l.root.levelAt(l.period - 1)
	for phase := l.phase(t); len(out) <= MaxPoints; phase = 0 {
		rest := distance(phase, l.period)
		out = l.root.appendPoints(out, phase+1, phase+int64(min(n, rest))-1, t-phase)
		if n <= rest {
			return out
		}
		t, n = t+int64(rest), n-rest
		out = appendChange(out, t, opening.Sub(closing))
	}
	return nil
}

func appendChange(points []point, at int64, delta resource.Vector) []point {
	if delta.IsZero() {
		return points
	}
	return append(points, point{at, delta})
}
