package timeline

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/resource"
)

const most = math.MaxInt64

func both(n int64) resource.Vector { return resource.Vector{Memory: n, Vcores: n} }

func fold(t *testing.T, period int64, intervals ...Interval) Timeline {
	t.Helper()
	folded, err := Fold(period, intervals...)
	require.NoError(t, err)
	return folded
}

func TestFold(t *testing.T) {
	assert.Equal(t, "[0, 1) 2 MB/2 vcores, [1, 2) 4 MB/4 vcores every 2 ms", fold(t, 2, Interval{1, 4, both(2)}).String())
	assert.Equal(t, []Interval{{0, 9, both(1)}}, fold(t, 0, Interval{4, 9, both(1)}, Interval{0, 4, both(1)}).Intervals())
	assert.True(t, fold(t, 3, Interval{0, 9, both(0)}).IsZero())
	assert.Empty(t, fold(t, 3, Interval{1, 7, both(1)}).Changes(), "whole laps are flat")
	assert.Equal(t, []int64{1, 2}, fold(t, 3, Interval{2, 4, both(1)}).Changes(), "wrapping is no change")
	assert.Equal(t, []Interval{{0, 1, both(1)}, {most - 2, most - 1, both(1)}}, fold(t, most-1, Interval{most - 2, most, both(1)}).Intervals())
	assert.Equal(t, both(most), fold(t, 0, Interval{0, 1, both(most)}, Interval{1, 2, both(most)}).At(1), "touching is not overlapping")
}

func TestOverflowIsAnError(t *testing.T) {
	_, err := New(Interval{0, 2, both(most)}, Interval{1, 2, resource.Vector{Vcores: 1}})
	assert.ErrorIs(t, err, ErrOverflow)
	_, err = Fold(1, Interval{0, 1 << 32, both(1 << 32)})
	assert.ErrorIs(t, err, ErrOverflow)
	high := fold(t, 0, Interval{0, most, both(most)})
	_, err = Add(high, high, most-1, most)
	assert.ErrorIs(t, err, ErrOverflow)
	low, err := Sub(Timeline{}, high, math.MinInt64, most)
	require.NoError(t, err)
	assert.Equal(t, both(-most), low.At(most-1))
	_, err = Sub(low, high, 0, 1)
	assert.ErrorIs(t, err, ErrOverflow)
}

func TestUnrollingHasALimit(t *testing.T) {
	_, err := Max(fold(t, 2, Interval{0, 1, both(1)}), Timeline{}, 0, most)
	assert.ErrorIs(t, err, ErrTooManyPoints)
	flat, err := Max(fold(t, 2, Interval{0, 2, both(1)}), Timeline{}, math.MinInt64, most)
	require.NoError(t, err)
	assert.Equal(t, []Interval{{math.MinInt64, most, both(1)}}, flat.Intervals())
}

func TestAreaAgreesWithBigIntegers(t *testing.T) {
	edges := []int64{0, 1, 999_999, 1 << 32, 1<<62 + 12345, most}
	for _, amount := range edges {
		for _, duration := range edges {
			for _, numerator := range []int64{0, 1, 333_333, 1_000_000} {
				want := new(big.Int).Mul(big.NewInt(amount), big.NewInt(duration))
				want.Mul(want, big.NewInt(numerator)).Quo(want, big.NewInt(1_000_000))
				got := AreaOf(both(amount), duration).Fraction(uint64(numerator), 1_000_000).Of(resource.Vcores)
				assert.Equal(t, want.String(), got.String(), "%d × %d × %d ppm", amount, duration, numerator)
			}
		}
	}
}

// The trees grow three levels deep here, and then shrink to nothing.
func TestLargeLoadAgreesWithAnArray(t *testing.T) {
	const length, count = 12000, 1600
	random := rand.New(rand.NewPCG(3, 4))
	var load Load
	var levels [length]resource.Vector
	var held []Timeline
	apply := func(by Timeline, sign int64) {
		load.change(by.layer(), sign)
		for _, in := range by.Intervals() {
			for lap := int64(0); lap < length; lap += cmp.Or(by.Period(), length) {
				for at := in.From + lap; at < min(in.To+lap, length); at++ {
					levels[at] = levels[at].Add(in.Amount.Times(sign))
				}
			}
		}
	}
	for round := range 2 * count {
		if round < count {
			from, amount := random.Int64N(length-60), resource.Vector{Memory: random.Int64N(9), Vcores: random.Int64N(9)}
			held = append(held, fold(t, []int64{2000, 800, 0}[min(random.IntN(16), 2)], Interval{from, from + 1 + random.Int64N(59), amount}))
			apply(held[round], 1)
		} else {
			i := random.IntN(len(held))
			apply(held[i], -1)
			held = slices.Delete(held, i, i+1)
		}
		if round == count {
			require.NotEmpty(t, load.once.root.branches[0].branches, "the tree should have a third level")
		}
		if round%16 == 0 {
			from := random.Int64N(length)
			checkRange(t, &load, levels[:], from, from+1+random.Int64N(length-from))
		}
	}
	assert.True(t, load.IsZero())
}

func checkRange(t *testing.T, load *Load, levels []resource.Vector, from, to int64) {
	t.Helper()
	flat, err := load.Between(from, to)
	require.NoError(t, err)
	var area, peak resource.Vector
	var first int64
	for at := from; at < to; at++ {
		if levels[at].Memory > peak.Memory {
			first = at
		}
		area, peak = area.Add(levels[at]), peak.Max(levels[at])
		if at%7 == 0 && (flat.At(at) != levels[at] || load.At(at) != levels[at]) {
			t.Fatalf("at %d: want %v; At gives %v and Between %v", at, levels[at], load.At(at), flat.At(at))
		}
	}
	require.Equal(t, AreaOf(area, 1), load.Area(from, to), "area of [%d, %d)", from, to)
	_, over := load.FirstAbove(peak, from, to)
	require.False(t, over, "the peak of [%d, %d) is %v", from, to, peak)
	if peak.Memory > 0 {
		at, _ := load.FirstAbove(peak.Sub(resource.Vector{Memory: 1}), from, to)
		require.Equal(t, first, at, "first instant at the peak of [%d, %d)", from, to)
	}
}
