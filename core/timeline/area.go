package timeline

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"

	"github.com/snag/snag/core/resource"
)

// Area is resources multiplied by milliseconds. Each component has 128 bits,
// enough for any int64 amount held for any int64 time.
type Area struct{ memory, vcores uint128 }

// AreaOf returns amount × duration. Neither may be negative.
func AreaOf(amount resource.Vector, duration int64) Area {
	return widen(amount).times(uint64(duration))
}

// Fraction returns a × numerator/denominator, rounded down. The fraction must
// be at most 1.
func (a Area) Fraction(numerator, denominator uint64) Area {
	return Area{a.memory.fraction(numerator, denominator), a.vcores.fraction(numerator, denominator)}
}

// Of returns one component of a.
func (a Area) Of(kind resource.Kind) *big.Int {
	u := a.memory
	if kind == resource.Vcores {
		u = a.vcores
	}
	n := new(big.Int).SetUint64(u.high)
	return n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(u.low))
}

// Compare returns −1, 0 or +1 as one component of a is below, at or above that of b.
func (a Area) Compare(kind resource.Kind, b Area) int {
	x, y := a.memory, b.memory
	if kind == resource.Vcores {
		x, y = a.vcores, b.vcores
	}
	return cmp.Or(cmp.Compare(x.high, y.high), cmp.Compare(x.low, y.low))
}

// Add returns a + b. The sum of two areas under int64 amounts cannot overflow.
func (a Area) Add(b Area) Area { return a.add(b) }

// add and sub wrap, so a difference of running totals is exact even when the
// totals are not.
func (a Area) add(b Area) Area { return Area{a.memory.add(b.memory), a.vcores.add(b.vcores)} }
func (a Area) sub(b Area) Area { return Area{a.memory.sub(b.memory), a.vcores.sub(b.vcores)} }

// addBound saturates, so that a sum of upper bounds is still one.
func (a Area) addBound(b Area) Area {
	return Area{a.memory.addBound(b.memory), a.vcores.addBound(b.vcores)}
}

func (a Area) times(n uint64) Area { return Area{a.memory.times(n), a.vcores.times(n)} }
func (a Area) min(b Area) Area     { return Area{a.memory.min(b.memory), a.vcores.min(b.vcores)} }

func (a Area) fits(limit Area) bool {
	return !limit.memory.less(a.memory) && !limit.vcores.less(a.vcores)
}

// moment returns delta × at in two's complement.
func moment(delta resource.Vector, at int64) Area {
	return Area{signedProduct(delta.Memory, at), signedProduct(delta.Vcores, at)}
}

// level is a non-negative vector with room for the sum of two int64 amounts.
// Larger sums saturate.
type level struct{ memory, vcores uint64 }

func widen(v resource.Vector) level { return level{uint64(v.Memory), uint64(v.Vcores)} }

func (l level) add(v resource.Vector) level {
	return level{saturatingAdd(l.memory, uint64(v.Memory)), saturatingAdd(l.vcores, uint64(v.Vcores))}
}

func (l level) fits(limit level) bool { return l.memory <= limit.memory && l.vcores <= limit.vcores }

func (l level) times(n uint64) Area { return Area{product(l.memory, n), product(l.vcores, n)} }

func saturatingAdd(a, b uint64) uint64 {
	sum, carry := bits.Add64(a, b, 0)
	return sum | -carry
}

type uint128 struct{ high, low uint64 }

func product(a, b uint64) uint128 {
	high, low := bits.Mul64(a, b)
	return uint128{high, low}
}

func signedProduct(a, b int64) uint128 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return uint128{high - uint64(a>>63&b) - uint64(b>>63&a), low}
}

func (u uint128) add(v uint128) uint128 {
	low, carry := bits.Add64(u.low, v.low, 0)
	return uint128{u.high + v.high + carry, low}
}

func (u uint128) sub(v uint128) uint128 {
	low, borrow := bits.Sub64(u.low, v.low, 0)
	return uint128{u.high - v.high - borrow, low}
}

func (u uint128) addBound(v uint128) uint128 {
	sum := u.add(v)
	if !sum.less(u) {
		return sum
	}
	return uint128{math.MaxUint64, math.MaxUint64}
}

func (u uint128) times(n uint64) uint128 {
	p := product(u.low, n)
	p.high += u.high * n
	return p
}

func (u uint128) less(v uint128) bool { return u.high < v.high || u.high == v.high && u.low < v.low }

func (u uint128) min(v uint128) uint128 {
	if v.less(u) {
		return v
	}
	return u
}

// fraction multiplies into 192 bits before it divides.
func (u uint128) fraction(numerator, denominator uint64) uint128 {
	low := product(u.low, numerator)
	upper := product(u.high, numerator).add(uint128{0, low.high})
	if upper == (uint128{}) {
		return uint128{0, low.low / denominator}
	}
	high, rest := bits.Div64(upper.high, upper.low, denominator)
	quotient, _ := bits.Div64(rest, low.low, denominator)
	return uint128{high, quotient}
}
