// Package timeline holds step functions from time to resources, one-off and
// periodic, and answers questions about their sums exactly.
//
// Times are milliseconds and ranges are half-open. A [Timeline] is one
// unchanging function; a [Load] is a running sum of many. Cost follows the
// number of change points touched, never the length of time spanned.
package timeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/core/resource"
)

// MaxPoints is the most change points that a periodic function is unrolled into.
const MaxPoints = 1_000_000

var (
	// ErrMalformed reports an empty interval, or a negative time, amount or period.
	ErrMalformed = errors.New("malformed")
	// ErrOverflow reports a level that int64 cannot hold.
	ErrOverflow = errors.New("the amount is beyond int64")
	// ErrTooManyPoints reports a result that would pass [MaxPoints].
	ErrTooManyPoints = errors.New("over the limit of 1,000,000 periodic change points")
)

// Interval holds Amount from From until just before To.
type Interval struct {
	From, To int64
	Amount   resource.Vector
}

// String formats the interval as "[0, 5) 1024 MB/1 vcores".
func (i Interval) String() string { return fmt.Sprintf("[%d, %d) %v", i.From, i.To, i.Amount) }

// Timeline is an unchanging step function. The zero value is zero everywhere.
type Timeline struct{ steps *layer }

// New returns the sum of the intervals.
func New(intervals ...Interval) (Timeline, error) { return Fold(0, intervals...) }

// Fold wraps the intervals onto a period, laps adding, and repeats the result
// in both directions from time 0. A period of 0 means no repetition.
func Fold(period int64, intervals ...Interval) (Timeline, error) {
	if err := wellFormed(period, intervals); err != nil {
		return Timeline{}, err
	}
	folded, points := newLayer(len(intervals), period)
	for _, in := range intervals {
		if period == 0 {
			points = appendInterval(points, in.From, in.To, in.Amount)
			continue
		}
		length := in.To - in.From
		laps, ok := in.Amount.CheckedTimes(length / period)
		if !ok {
			return Timeline{}, fmt.Errorf("%v makes %d laps of %d ms: %w", in, length/period, period, ErrOverflow)
		}
		points = appendInterval(points, 0, period, laps)
		phase, rest := in.From%period, length%period
		head := min(rest, period-phase)
		points = appendInterval(points, phase, phase+head, in.Amount)
		points = appendInterval(points, 0, rest-head, in.Amount)
	}
	points, err := coalesce(points)
	if err != nil {
		return Timeline{}, err
	}
	return folded.fill(points, period), nil
}

// newLayer returns a layer and room for the points of so many intervals. Most
// timelines are an interval or two, and then take one allocation.
func newLayer(intervals int, period int64) (*layer, []point) {
	if intervals == 1 && period == 0 {
		single := new(struct {
			layer
			room [2]point
		})
		return &single.layer, single.room[:0]
	}
	if intervals <= 2 {
		small := new(struct {
			layer
			room [4]point
		})
		return &small.layer, small.room[:0]
	}
	return new(layer), make([]point, 0, 2*intervals+2)
}

func wellFormed(period int64, intervals []Interval) error {
	if period < 0 {
		return fmt.Errorf("%w period %d: it is negative", ErrMalformed, period)
	}
	for _, in := range intervals {
		switch {
		case in.From < 0:
			return fmt.Errorf("%w interval %v: it starts before time 0", ErrMalformed, in)
		case in.From >= in.To:
			return fmt.Errorf("%w interval %v: it must start before it ends", ErrMalformed, in)
		case in.Amount.HasNegative():
			return fmt.Errorf("%w interval %v: the amount is negative", ErrMalformed, in)
		}
	}
	return nil
}

func appendInterval(points []point, from, to int64, amount resource.Vector) []point {
	if from == to || amount.IsZero() {
		return points
	}
	return append(points, point{from, amount}, point{to, amount.Times(-1)})
}

// coalesce sorts the starts and ends of intervals into one change per instant.
func coalesce(points []point) ([]point, error) {
	if len(points) <= 2 {
		return points, nil
	}
	// Ends sort before starts, so that the running level never overshoots.
	slices.SortFunc(points, func(a, b point) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return cmp.Compare(a.delta.Memory|a.delta.Vcores, b.delta.Memory|b.delta.Vcores)
	})
	out := points[:0]
	var before, now resource.Vector
	for i, p := range points {
		var ok bool
		if now, ok = now.CheckedAdd(p.delta); !ok {
			return nil, fmt.Errorf("intervals overlap at %d: %w", p.at, ErrOverflow)
		}
		if i+1 == len(points) || points[i+1].at != p.at {
			out, before = appendChange(out, p.at, now.Sub(before)), now
		}
	}
	return out, nil
}

func (l *layer) fill(points []point, period int64) Timeline {
	l.root.points, l.period = points, period
	if len(points) > leafSize {
		l.root = build(points)
	}
	l.whole.summarise(&l.root)
	return Timeline{l}
}

func oneOff(points []point) Timeline { return new(layer).fill(points, 0) }

// nothing stands in for the zero Timeline, and is never written.
var nothing layer

func (t Timeline) layer() *layer {
	if t.steps == nil {
		return &nothing
	}
	return t.steps
}

// Period returns how often t repeats, or 0 if it does not.
func (t Timeline) Period() int64 { return t.layer().period }

// IsZero reports whether t is zero everywhere.
func (t Timeline) IsZero() bool { return t.layer().empty() }

// At returns the level at an instant.
func (t Timeline) At(instant int64) resource.Vector {
	at, _ := t.layer().stretch(instant)
	return at
}

// Intervals returns the longest stretches of equal, non-zero level, in order.
// Those of a periodic timeline lie within [0, period).
func (t Timeline) Intervals() []Interval { return intervalsOf(t.layer().root.all()) }

func intervalsOf(points []point) []Interval {
	if len(points) == 0 {
		return nil
	}
	out := make([]Interval, 0, len(points)-1)
	var at resource.Vector
	for i, p := range points[:len(points)-1] {
		at = at.Add(p.delta)
		if !at.IsZero() {
			out = append(out, Interval{p.at, points[i+1].at, at})
		}
	}
	return out
}

// Changes returns the times at which the level changes, in order. Those of a
// periodic timeline lie within [0, period).
func (t Timeline) Changes() []int64 {
	points, period := t.layer().root.all(), t.Period()
	out := make([]int64, 0, len(points))
	if period > 0 && t.At(0) != t.At(-1) {
		out = append(out, 0)
	}
	for _, p := range points {
		if period == 0 || p.at != 0 && p.at != period {
			out = append(out, p.at)
		}
	}
	return out
}

// Equal reports whether t and u have the same period and the same levels.
func (t Timeline) Equal(u Timeline) bool {
	return t.Period() == u.Period() && slices.Equal(t.layer().root.all(), u.layer().root.all())
}

// String lists the intervals and the period.
func (t Timeline) String() string {
	if t.IsZero() {
		return "nothing"
	}
	var parts []string
	for _, in := range t.Intervals() {
		parts = append(parts, in.String())
	}
	text := strings.Join(parts, ", ")
	if t.Period() > 0 {
		text += fmt.Sprintf(" every %d ms", t.Period())
	}
	return text
}
