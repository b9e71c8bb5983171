// Package scale holds the rounding that the schedulers apply to resources.
package scale

import (
	"math"

	"github.com/snag/snag/core/resource"
)

// slack absorbs the error of a float64 product, so that 70% of 10,240 is 7,168.
const slack = 1e-6

// Down returns percent of v, truncated toward zero.
func Down(v resource.Vector, percent float64) resource.Vector {
	part := func(n int64) int64 {
		x := float64(n) * percent / 100
		return int64(x + math.Copysign(slack, x))
	}
	return resource.Vector{Memory: part(v.Memory), Vcores: part(v.Vcores)}
}

// Up returns percent of v, rounded up.
func Up(v resource.Vector, percent float64) resource.Vector {
	part := func(n int64) int64 { return int64(math.Ceil(float64(n)*percent/100 - slack)) }
	return resource.Vector{Memory: part(v.Memory), Vcores: part(v.Vcores)}
}

// FloorTo truncates v to a whole number of steps, which must be positive.
func FloorTo(v, step resource.Vector) resource.Vector {
	return resource.Vector{Memory: v.Memory - v.Memory%step.Memory, Vcores: v.Vcores - v.Vcores%step.Vcores}
}

// CeilTo raises v, which must not be negative, to a whole number of steps.
func CeilTo(v, step resource.Vector) resource.Vector {
	return FloorTo(v.Add(step).Sub(resource.Vector{Memory: 1, Vcores: 1}), step)
}

// Split returns one of n equal parts of v, rounded up.
func Split(v resource.Vector, n int64) resource.Vector {
	return resource.Vector{Memory: (v.Memory + n - 1) / n, Vcores: (v.Vcores + n - 1) / n}
}

// Positive replaces the negative components of v with zero.
func Positive(v resource.Vector) resource.Vector { return v.Max(resource.Vector{}) }

// Largest returns v's largest share of total, leaving out what total lacks.
func Largest(total, v resource.Vector) float64 {
	largest := 0.0
	if total.Memory > 0 {
		largest = float64(v.Memory) / float64(total.Memory)
	}
	if total.Vcores > 0 {
		largest = max(largest, float64(v.Vcores)/float64(total.Vcores))
	}
	return largest
}
