package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/snag/snag/core/resource"
)

// A Calculator says which resources count.
type Calculator uint8

// The calculators.
const (
	MemoryOnly Calculator = iota
	Dominant
)

// Fits reports whether v is within room in each resource that counts.
func (c Calculator) Fits(v, room resource.Vector) bool {
	if c == MemoryOnly {
		v.Vcores = room.Vcores
	}
	return v.Fits(room)
}

// Compare ranks two amounts by memory, or by their larger and then their smaller share of total.
// If total lacks a resource, amounts that are each larger in one resource rank alike.
func (c Calculator) Compare(total, a, b resource.Vector) int {
	byMemory := cmp.Compare(a.Memory, b.Memory)
	switch {
	case c == MemoryOnly:
		return byMemory
	case min(total.Memory, total.Vcores) == 0:
		return max(-1, min(1, byMemory+cmp.Compare(a.Vcores, b.Vcores)))
	}
	aMemory, aVcores := Shares(total, a)
	bMemory, bVcores := Shares(total, b)
	return cmp.Or(cmp.Compare(max(aMemory, aVcores), max(bMemory, bVcores)), cmp.Compare(min(aMemory, aVcores), min(bMemory, bVcores)))
}

// Min returns the amount that ranks lower, a on a tie.
func (c Calculator) Min(total, a, b resource.Vector) resource.Vector {
	if c.Compare(total, b, a) < 0 {
		a = b
	}
	return a
}

// Max returns the amount that ranks higher, a on a tie.
func (c Calculator) Max(total, a, b resource.Vector) resource.Vector {
	if c.Compare(total, b, a) > 0 {
		a = b
	}
	return a
}

// Shares returns v as fractions of total. A resource that total lacks gives 0.
func Shares(total, v resource.Vector) (memory, vcores float64) {
	return Ratio(v.Memory, total.Memory), Ratio(v.Vcores, total.Vcores)
}

// Largest returns the larger of Shares, and at least 0.
func Largest(total, v resource.Vector) float64 {
	memory, vcores := Shares(total, v)
	return max(memory, vcores, 0)
}

// Ratio returns a ÷ b, or 0 if b is not positive.
func Ratio(a, b int64) float64 {
	if b <= 0 {
		return 0
	}
	return float64(a) / float64(b)
}

// percentOf takes a product that is within float64's error of a whole number to be that number.
func percentOf(n int64, percent float64) float64 {
	exact := float64(n) * percent / 100
	whole := math.Round(exact)
	if math.Abs(exact-whole) <= 1e-6 {
		return whole
	}
	return exact
}

// Down returns percent of v, without any fraction.
func Down(v resource.Vector, percent float64) resource.Vector {
	return resource.Vector{Memory: int64(percentOf(v.Memory, percent)), Vcores: int64(percentOf(v.Vcores, percent))}
}

// Up returns percent of v, rounded up.
func Up(v resource.Vector, percent float64) resource.Vector {
	return resource.Vector{Memory: int64(math.Ceil(percentOf(v.Memory, percent))), Vcores: int64(math.Ceil(percentOf(v.Vcores, percent)))}
}

// FloorTo drops what is less than a whole step.
func FloorTo(v, step resource.Vector) resource.Vector {
	return resource.Vector{Memory: v.Memory / step.Memory * step.Memory, Vcores: v.Vcores / step.Vcores * step.Vcores}
}

// CeilTo raises v, which must not be negative, to whole steps.
func CeilTo(v, step resource.Vector) resource.Vector {
	return resource.Vector{Memory: DivideUp(v.Memory, step.Memory) * step.Memory, Vcores: DivideUp(v.Vcores, step.Vcores) * step.Vcores}
}

// Split returns one of n equal parts of v, rounded up.
func Split(v resource.Vector, n int64) resource.Vector {
	return resource.Vector{Memory: DivideUp(v.Memory, n), Vcores: DivideUp(v.Vcores, n)}
}

// DivideUp returns a ÷ b rounded up. Neither may be negative.
func DivideUp(a, b int64) int64 { return (a + b - 1) / b }

// Positive returns v with zero for each negative amount.
func Positive(v resource.Vector) resource.Vector {
	return resource.Vector{Memory: max(v.Memory, 0), Vcores: max(v.Vcores, 0)}
}

// A Portion is one claim on an amount that is divided by weight.
type Portion struct{ Weight, Least, Most float64 }

// Divide gives each portion its weight times one common level, kept between its least and its most.
// The level is the one that uses up the amount, as far as the portions allow.
func Divide(amount float64, portions []Portion) []float64 {
	parts := make([]float64, len(portions))
	totalAt := func(level float64) (sum float64) {
		for i, p := range portions {
			parts[i] = max(p.Least, min(p.Most, p.Weight*level))
			sum += parts[i]
		}
		return sum
	}
	// The total is linear in the level between the levels at which some portion meets a bound.
	levels := make([]float64, 0, 2*len(portions))
	for _, p := range portions {
		if p.Weight > 0 {
			levels = append(levels, p.Least/p.Weight, min(p.Most, amount)/p.Weight)
		}
	}
	slices.Sort(levels)
	low, lowTotal := 0.0, totalAt(0)
	for _, high := range levels {
		if lowTotal >= amount {
			break
		}
		highTotal := totalAt(high)
		if highTotal > amount {
			totalAt(low + (high-low)*(amount-lowTotal)/(highTotal-lowTotal))
			break
		}
		low, lowTotal = high, highTotal
	}
	return parts
}
