package gen

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACaseDependsOnItsSeedAndNumberAlone(t *testing.T) {
	first := func(seed string, index int) uint64 { return Seeded(seed, index).Upto(math.MaxUint64) }
	assert.Equal(t, first("a", 1), first("a", 1))
	seen := map[uint64]bool{}
	for _, seed := range []string{"", "1", "2", "11"} {
		for index := range 50 {
			seen[first(seed, index)] = true
		}
	}
	assert.Len(t, seen, 200, "neighbouring seeds must share no case")
}

func TestBytesThatHaveRunOutGiveTheSimplestChoices(t *testing.T) {
	r := New(Bytes([]byte{7, 1, 2}))
	assert.Equal(t, 2, r.Index(5))
	assert.Equal(t, int64(258-1000), r.Between(-1000, 1000), "a wide range takes two bytes")
	assert.False(t, r.OneIn(2))
	assert.Equal(t, 1, r.Weighted(0, 3, 1))
	assert.Equal(t, int64(math.MinInt64), r.Between(math.MinInt64, math.MaxInt64))
}

func TestRepeatStaysWithinItsBounds(t *testing.T) {
	for length, want := range map[int]int{0: 1, 5: 5, 1000: 12} {
		r, steps := New(Bytes(make([]byte, length))), 0
		r.Repeat(3, func() { steps += 1 + r.Index(2) })
		assert.Equal(t, want, steps, "steps from %d bytes, one byte each", length)
	}
}
