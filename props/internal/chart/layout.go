package chart

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/snag/snag/internal/units"
)

// An axis places the instants at which anything changes, from 0 to 1.
type axis struct {
	xs []int64
	at []float64
}

// A stretch this many times longer than the median one is drawn no longer than that,
// so that a millisecond stays visible beside a year.
const squeeze = 12

func (p Panel) axis() axis {
	from, to := p.From, p.To
	if to <= from {
		to = min(from, math.MaxInt64-1) + 1
		from = to - 1
	}
	xs := []int64{from, to}
	for _, s := range p.Series {
		for _, point := range s.Points {
			xs = append(xs, min(max(point.X, from), to))
		}
	}
	for _, m := range p.Marks {
		xs = append(xs, min(max(m.From, from), to), min(max(m.To, m.From, from), to))
	}
	slices.Sort(xs)
	a := axis{xs: slices.Compact(xs), at: []float64{0}}
	lengths := make([]float64, len(a.xs)-1)
	for i := range lengths {
		lengths[i] = float64(uint64(a.xs[i+1] - a.xs[i]))
	}
	median := slices.Sorted(slices.Values(lengths))[(len(lengths)-1)/2]
	for i, length := range lengths {
		a.at = append(a.at, a.at[i]+min(max(length, median/squeeze*2), median*squeeze))
	}
	for i := range a.at {
		a.at[i] /= a.at[len(a.at)-1]
	}
	return a
}

// place returns the position of one of the axis's own instants, or of the nearest end.
func (a axis) place(x int64) float64 {
	i, _ := slices.BinarySearch(a.xs, x)
	return a.at[min(i, len(a.at)-1)]
}

// stretchAt returns the index of the stretch that covers a position.
func (a axis) stretchAt(position float64) int {
	return min(max(sort.SearchFloat64s(a.at, position), 1), len(a.at)-1) - 1
}

func (s Series) level(x int64) float64 {
	i, exact := slices.BinarySearchFunc(s.Points, x, func(p Point, x int64) int { return cmp.Compare(p.X, x) })
	for exact && i < len(s.Points) && s.Points[i].X == x {
		i++
	}
	if i == 0 {
		return 0
	}
	return s.Points[i-1].Y
}

// stack returns the top of each series at an instant. A limit stands alone.
func (p Panel) stack(x int64) []float64 {
	tops, total := make([]float64, len(p.Series)), 0.0
	for i, s := range p.Series {
		tops[i] = s.level(x)
		if s.Role != Limit {
			total += tops[i]
			tops[i] = total
		}
	}
	return tops
}

// highest returns the top of the plot, which is positive.
func (p Panel) highest(a axis) (top float64) {
	for _, x := range a.xs[:len(a.xs)-1] {
		top = max(top, slices.Max(append(p.stack(x), 0)))
	}
	return cmp.Or(top, 1)
}

// A tick is a label on the axis.
type tick struct {
	at   float64
	text string
}

// ticks labels as many instants as fit, given the share of the axis that one character takes.
func (p Panel) ticks(a axis, character float64) (ticks []tick) {
	label := p.labeller(a)
	last := tick{1, label(a.xs[len(a.xs)-1])}
	free := 0.0
	for i, x := range a.xs[:len(a.xs)-1] {
		text := label(x)
		end := a.at[i] + float64(len(text)+2)*character
		if a.at[i] >= free && (i == 0 || end <= 1-float64(len(last.text))*character) {
			ticks, free = append(ticks, tick{a.at[i], text}), end
		}
	}
	return append(ticks, last)
}

// labeller writes instants as dates, as durations or as bare numbers.
func (p Panel) labeller(a axis) func(int64) string {
	divides := func(unit int64) bool { return !slices.ContainsFunc(a.xs, func(x int64) bool { return x%unit != 0 }) }
	first, last := time.UnixMilli(a.xs[0]).UTC(), time.UnixMilli(a.xs[len(a.xs)-1]).UTC()
	if !p.Steps && first.Year() >= 2000 && last.Year() < 2200 {
		layout := "Jan 2 15:04:05.000Z"
		if divides(60_000) {
			layout = "Jan 2 15:04Z"
		}
		return func(x int64) string { return time.UnixMilli(x).UTC().Format(layout) }
	}
	return func(x int64) string {
		if p.Steps || x%1000 != 0 || x == 0 {
			return strconv.FormatInt(x, 10)
		}
		return Duration(x)
	}
}

// Duration writes milliseconds as a scenario file may: "23h30m", or "1500ms".
func Duration(ms int64) (text string) {
	if ms <= 0 || ms%1000 != 0 {
		return strconv.FormatInt(ms, 10) + "ms"
	}
	for i, length := range []int64{3_600_000, 60_000, 1000} {
		if ms >= length {
			text, ms = text+strconv.FormatInt(ms/length, 10)+"hms"[i:i+1], ms%length
		}
	}
	return text
}

func (p Panel) heading() string {
	if p.Steps {
		return p.Title + " (" + p.Unit + ", by step)"
	}
	return p.Title + " (" + p.Unit + ")"
}

func number(y float64) string {
	if y == math.Trunc(y) && math.Abs(y) < 1e15 {
		return units.Count(int64(y))
	}
	return strconv.FormatFloat(y, 'g', 6, 64)
}

// legend names a series, with its level if that is a constant limit.
func (s Series) legend() string {
	if s.Role == Limit && len(s.Points) == 1 {
		return s.Name + ": " + number(s.Points[0].Y)
	}
	return s.Name
}
