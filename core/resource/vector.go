// Package resource holds the amounts that plans and schedulers hand out, and
// the two calculators that rank them.
package resource

import (
	"fmt"
	"math"
)

// Vector is an amount of memory, in MB, and of virtual cores. Differences may
// be negative. Its arithmetic wraps as int64 does.
type Vector struct {
	Memory int64 `json:"memory"`
	Vcores int64 `json:"vcores"`
}

// Add returns v + w.
func (v Vector) Add(w Vector) Vector { return Vector{v.Memory + w.Memory, v.Vcores + w.Vcores} }

// Sub returns v − w.
func (v Vector) Sub(w Vector) Vector { return Vector{v.Memory - w.Memory, v.Vcores - w.Vcores} }

// Times returns n copies of v.
func (v Vector) Times(n int64) Vector { return Vector{v.Memory * n, v.Vcores * n} }

// Min returns the smaller amount of each resource.
func (v Vector) Min(w Vector) Vector { return Vector{min(v.Memory, w.Memory), min(v.Vcores, w.Vcores)} }

// Max returns the larger amount of each resource.
func (v Vector) Max(w Vector) Vector { return Vector{max(v.Memory, w.Memory), max(v.Vcores, w.Vcores)} }

// Fits reports whether neither component of v is larger than that of room.
func (v Vector) Fits(room Vector) bool { return v.Memory <= room.Memory && v.Vcores <= room.Vcores }

// IsZero reports whether both components are zero.
func (v Vector) IsZero() bool { return v == Vector{} }

// HasNegative reports whether either component is below zero.
func (v Vector) HasNegative() bool { return v.Memory < 0 || v.Vcores < 0 }

// CheckedAdd returns v + w, and whether that is within int64.
func (v Vector) CheckedAdd(w Vector) (Vector, bool) {
	s := v.Add(w)
	return s, (v.Memory^s.Memory)&(w.Memory^s.Memory)|(v.Vcores^s.Vcores)&(w.Vcores^s.Vcores) >= 0
}

// CheckedSub returns v − w, and whether that is within int64.
func (v Vector) CheckedSub(w Vector) (Vector, bool) {
	d := v.Sub(w)
	return d, (v.Memory^w.Memory)&(v.Memory^d.Memory)|(v.Vcores^w.Vcores)&(v.Vcores^d.Vcores) >= 0
}

// CheckedTimes returns n copies of v, and whether that is within int64.
func (v Vector) CheckedTimes(n int64) (Vector, bool) {
	return v.Times(n), productFits(v.Memory, n) && productFits(v.Vcores, n)
}

func productFits(a, n int64) bool {
	if n == -1 {
		return a != math.MinInt64
	}
	return n == 0 || a*n/n == a
}

// String gives the amounts with their units: "4096 MB/2 vcores".
func (v Vector) String() string { return fmt.Sprintf("%d MB/%d vcores", v.Memory, v.Vcores) }

// Kind names one component of a Vector.
type Kind uint8

// The components of a Vector.
const (
	Memory Kind = iota
	Vcores
)

// Of returns one component of v.
func (v Vector) Of(k Kind) int64 {
	if k == Memory {
		return v.Memory
	}
	return v.Vcores
}

// String returns "memory" or "vcores".
func (k Kind) String() string {
	if k == Memory {
		return "memory"
	}
	return "vcores"
}

// Unit returns "MB" or "vcores".
func (k Kind) Unit() string {
	if k == Memory {
		return "MB"
	}
	return "vcores"
}
