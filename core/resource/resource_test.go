package resource

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheckedArithmeticAgreesWithBigIntegers(t *testing.T) {
	edges := []int64{math.MinInt64, math.MinInt64 + 1, -1 << 32, -2, -1, 0, 1, 2, 1 << 31, 1 << 32, 1 << 62, math.MaxInt64}
	for _, a := range edges {
		for _, b := range edges {
			x, y := big.NewInt(a), big.NewInt(b)
			for _, pair := range [][2]Vector{{{a, 0}, {b, 0}}, {{0, a}, {0, b}}} {
				_, ok := pair[0].CheckedAdd(pair[1])
				assert.Equal(t, new(big.Int).Add(x, y).IsInt64(), ok, "%d + %d", a, b)
				_, ok = pair[0].CheckedSub(pair[1])
				assert.Equal(t, new(big.Int).Sub(x, y).IsInt64(), ok, "%d - %d", a, b)
				_, ok = pair[0].CheckedTimes(b)
				assert.Equal(t, new(big.Int).Mul(x, y).IsInt64(), ok, "%d * %d", a, b)
			}
		}
	}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		name             string
		total, a, b      Vector
		memory, dominant int
	}{
		{"vcores dominate", Vector{100, 10}, Vector{10, 5}, Vector{40, 1}, -1, 1},
		{"second share decides", Vector{100, 10}, Vector{50, 1}, Vector{50, 2}, 0, -1},
		{"mirrored shares tie", Vector{100, 10}, Vector{50, 1}, Vector{10, 5}, 1, 0},
		{"no shares, mixed", Vector{100, 0}, Vector{50, 1}, Vector{10, 5}, 1, 0},
		{"no shares, larger", Vector{0, 10}, Vector{50, 6}, Vector{10, 5}, 1, 1},
	} {
		assert.Equal(t, c.memory, MemoryOnly.Compare(c.total, c.a, c.b), c.name)
		assert.Equal(t, c.dominant, Dominant.Compare(c.total, c.a, c.b), c.name)
		assert.Equal(t, -c.dominant, Dominant.Compare(c.total, c.b, c.a), c.name)
	}
}

func TestMinAndMaxReturnTheFirstOperandOnATie(t *testing.T) {
	total, a, b := Vector{8, 8}, Vector{4, 1}, Vector{4, 7}
	assert.Equal(t, a, MemoryOnly.Min(total, a, b))
	assert.Equal(t, a, MemoryOnly.Max(total, a, b))
	assert.Equal(t, a, Dominant.Min(total, b, a))
	assert.Equal(t, b, Dominant.Max(total, a, b))
}

func TestFitsAndCount(t *testing.T) {
	assert.True(t, MemoryOnly.Fits(Vector{4, 9}, Vector{4, 1}))
	assert.False(t, Dominant.Fits(Vector{4, 9}, Vector{4, 1}))
	assert.EqualValues(t, 3, MemoryOnly.Count(Vector{3276, 1}, Vector{1024, 1}))
	assert.EqualValues(t, 1, Dominant.Count(Vector{3276, 1}, Vector{1024, 1}))
	assert.EqualValues(t, 3, Dominant.Count(Vector{3276, 0}, Vector{1024, 0}))
	assert.Zero(t, Dominant.Count(Vector{3276, -1}, Vector{1024, 0}))
}

func TestDivide(t *testing.T) {
	assert.Equal(t, float32(0.25), MemoryOnly.Divide(Vector{}, Vector{1, 8}, Vector{4, 1}))
	assert.Equal(t, float32(2), Dominant.Divide(Vector{8, 8}, Vector{1, 8}, Vector{4, 1}))
	assert.Equal(t, float32(0.25), Dominant.Divide(Vector{8, 0}, Vector{1, 0}, Vector{4, 0}), "0/0 is no share")
}
