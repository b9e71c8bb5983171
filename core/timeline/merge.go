package timeline

import (
	"errors"
	"fmt"

	"github.com/snag/snag/core/resource"
)

// ErrNegative reports a checked subtraction that takes more than there is.
var ErrNegative = errors.New("the result would be negative")

// Add returns a + b within [from, to).
//
// Like every merge it works on each resource separately, unrolls a periodic
// operand, and gives a one-off timeline that is zero outside the range. It
// fails with [ErrOverflow] or [ErrTooManyPoints] rather than be inexact.
func Add(a, b Timeline, from, to int64) (Timeline, error) { return mergeRange(a, b, from, to, plus) }

// Sub returns a − b within [from, to), which may be negative.
func Sub(a, b Timeline, from, to int64) (Timeline, error) { return mergeRange(a, b, from, to, minus) }

// CheckedSub is [Sub], but fails with [ErrNegative] wherever b does not fit a.
func CheckedSub(a, b Timeline, from, to int64) (Timeline, error) {
	return mergeRange(a, b, from, to, func(x, y resource.Vector) (resource.Vector, error) {
		if !y.Fits(x) {
			return x, ErrNegative
		}
		return minus(x, y)
	})
}

// Min returns the smaller amount of each resource within [from, to).
func Min(a, b Timeline, from, to int64) (Timeline, error) { return mergeRange(a, b, from, to, smaller) }

// Max returns the larger amount of each resource within [from, to).
func Max(a, b Timeline, from, to int64) (Timeline, error) { return mergeRange(a, b, from, to, larger) }

// operator combines two levels. It takes two zeros to zero.
type operator func(x, y resource.Vector) (resource.Vector, error)

func plus(x, y resource.Vector) (resource.Vector, error)    { return exact(x.CheckedAdd(y)) }
func minus(x, y resource.Vector) (resource.Vector, error)   { return exact(x.CheckedSub(y)) }
func smaller(x, y resource.Vector) (resource.Vector, error) { return x.Min(y), nil }
func larger(x, y resource.Vector) (resource.Vector, error)  { return x.Max(y), nil }

func exact(v resource.Vector, ok bool) (resource.Vector, error) {
	if !ok {
		return v, ErrOverflow
	}
	return v, nil
}

func mergeRange(a, b Timeline, from, to int64, op operator) (Timeline, error) {
	left, err := a.within(from, to)
	if err != nil {
		return Timeline{}, err
	}
	right, err := b.within(from, to)
	if err != nil {
		return Timeline{}, err
	}
	merged, room := newLayer((len(left)+len(right)+1)/2, 0)
	points, err := merge(room, left, right, op)
	return merged.fill(points, 0), err
}

// within is clip, without the copy where there is nothing to cut. The caller must not change the points.
func (t Timeline) within(from, to int64) ([]point, error) {
	l := t.layer()
	if l.period == 0 && !l.empty() && from <= l.whole.first && l.root.last() <= to {
		return l.root.all(), nil
	}
	return t.layer().clip(from, to)
}

// merge appends its result to out, which is empty.
func merge(out, a, b []point, op operator) ([]point, error) {
	var x, y, before resource.Vector
	for len(a) > 0 || len(b) > 0 {
		var at int64
		if len(b) == 0 || len(a) > 0 && a[0].at <= b[0].at {
			at, x, a = a[0].at, x.Add(a[0].delta), a[1:]
		} else {
			at = b[0].at
		}
		if len(b) > 0 && b[0].at == at {
			y, b = y.Add(b[0].delta), b[1:]
		}
		now, err := op(x, y)
		if err != nil {
			return nil, fmt.Errorf("merging %v with %v at %d: %w", x, y, at, err)
		}
		out, before = appendChange(out, at, now.Sub(before)), now
	}
	return out, nil
}

// mergeAll merges in pairs, so that each point is copied a logarithmic number of times.
func mergeAll(functions [][]point, op operator) ([]point, error) {
	switch len(functions) {
	case 0:
		return nil, nil
	case 1:
		return functions[0], nil
	}
	left, err := mergeAll(functions[:len(functions)/2], op)
	if err != nil {
		return nil, err
	}
	right, err := mergeAll(functions[len(functions)/2:], op)
	if err != nil {
		return nil, err
	}
	return merge(make([]point, 0, len(left)+len(right)), left, right, op)
}
