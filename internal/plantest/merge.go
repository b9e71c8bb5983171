package plantest

import (
	"errors"
	"fmt"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/internal/oracle"
)

// Shape is a small step function, which the oracle and core can both read.
type Shape struct{ oracle.Reservation }

// DrawShape makes a one-off or periodic shape.
func DrawShape(draw Source) (s Shape) {
	s.Period = pick(draw, 0, 0, 1+draw(12))
	for range draw(5) {
		from := draw(horizon / 2)
		s.Intervals = append(s.Intervals, oracle.Interval{From: from, To: from + 1 + draw(horizon/2), Amount: oracle.Amount{draw(4), draw(4)}})
	}
	return s
}

// Timeline returns the shape as core folds it.
func (s Shape) Timeline() timeline.Timeline {
	var intervals []timeline.Interval
	for _, in := range s.Intervals {
		intervals = append(intervals, timeline.Interval{From: in.From, To: in.To, Amount: Unscaled.vector(in.Amount)})
	}
	folded, err := timeline.Fold(s.Period, intervals...)
	if err != nil {
		panic(err) // a shape is small and well formed
	}
	return folded
}

// Merge is two shapes and a range to merge them over.
type Merge struct {
	A, B     Shape
	From, To int64
}

// DrawMerge makes a merge whose range may be empty or start below zero.
func DrawMerge(draw Source) Merge {
	m := Merge{A: DrawShape(draw), B: DrawShape(draw), From: draw(horizon/2) - 8}
	m.To = m.From + draw(horizon)
	return m
}

var merges = []struct {
	name  string
	merge func(a, b timeline.Timeline, from, to int64) (timeline.Timeline, error)
	naive func(x, y int64) int64
}{
	{"Add", timeline.Add, func(x, y int64) int64 { return x + y }},
	{"Sub", timeline.Sub, func(x, y int64) int64 { return x - y }},
	{"CheckedSub", timeline.CheckedSub, func(x, y int64) int64 { return x - y }},
	{"Min", timeline.Min, func(x, y int64) int64 { return min(x, y) }},
	{"Max", timeline.Max, func(x, y int64) int64 { return max(x, y) }},
}

// Compare reports any millisecond at which one of the five merges differs from plain arithmetic.
func (m Merge) Compare() error {
	a, b := m.A.Timeline(), m.B.Timeline()
	var x, y []oracle.Amount
	for t := m.From; t < m.To; t++ {
		x, y = append(x, m.A.At(t)), append(y, m.B.At(t))
	}
	for _, op := range merges {
		got, err := op.merge(a, b, m.From, m.To)
		want, mustFail := make([]resource.Vector, len(x)+2), false // with a zero on either side
		for i := range x {
			want[i+1] = resource.Vector{Memory: op.naive(x[i][0], y[i][0]), Vcores: op.naive(x[i][1], y[i][1])}
			mustFail = mustFail || op.name == "CheckedSub" && want[i+1].HasNegative()
		}
		if mustFail && errors.Is(err, timeline.ErrNegative) {
			continue
		}
		if mustFail || err != nil {
			return fmt.Errorf("%s of %+v: must fail: %t, but the error is %w", op.name, m, mustFail, err)
		}
		for i := range want {
			t := m.From - 1 + int64(i)
			if got.At(t) != want[i] {
				return fmt.Errorf("%s of %+v at %d: want %v, got %v", op.name, m, t, want[i], got.At(t))
			}
		}
	}
	return nil
}
