package resource

import (
	"cmp"
	"math"
)

// Calculator ranks vectors, which have no order of their own. The zero value
// is MemoryOnly.
type Calculator uint8

const (
	// MemoryOnly ignores vcores, as YARN's DefaultResourceCalculator does.
	MemoryOnly Calculator = iota
	// Dominant ranks by the largest share of a total, as YARN's
	// DominantResourceCalculator does. Ranking no higher does not imply fitting.
	Dominant
)

// String returns "memory" or "dominant".
func (c Calculator) String() string {
	if c == Dominant {
		return "dominant"
	}
	return "memory"
}

// Compare returns −1, 0 or +1 as a ranks below, with or above b.
//
// Dominant compares float64 shares of total, the largest first. If total lacks
// a resource there are no shares: a is then above b only when it is larger
// somewhere and smaller nowhere.
func (c Calculator) Compare(total, a, b Vector) int {
	if c == MemoryOnly {
		return cmp.Compare(a.Memory, b.Memory)
	}
	if total.Memory == 0 || total.Vcores == 0 {
		return cmp.Compare(cmp.Compare(a.Memory, b.Memory)+cmp.Compare(a.Vcores, b.Vcores), 0)
	}
	aHigh, aLow := shares(total, a)
	bHigh, bLow := shares(total, b)
	if aHigh != bHigh {
		return cmp.Compare(aHigh, bHigh)
	}
	return cmp.Compare(aLow, bLow)
}

func shares(total, v Vector) (high, low float64) {
	memory, vcores := float64(v.Memory)/float64(total.Memory), float64(v.Vcores)/float64(total.Vcores)
	if memory < vcores {
		return vcores, memory
	}
	return memory, vcores
}

// Min returns the operand that ranks lower, a on a tie.
func (c Calculator) Min(total, a, b Vector) Vector {
	if c.Compare(total, a, b) <= 0 {
		return a
	}
	return b
}

// Max returns the operand that ranks higher, a on a tie.
func (c Calculator) Max(total, a, b Vector) Vector {
	if c.Compare(total, a, b) >= 0 {
		return a
	}
	return b
}

// Fits reports whether v fits room in the resources that c looks at.
func (c Calculator) Fits(v, room Vector) bool {
	return v.Memory <= room.Memory && (c == MemoryOnly || v.Vcores <= room.Vcores)
}

// Count returns how many copies of size fit room in the resources that c looks
// at: none if room is negative there, math.MaxInt64 if size takes nothing.
func (c Calculator) Count(room, size Vector) int64 {
	n := copies(room.Memory, size.Memory)
	if c == Dominant {
		n = min(n, copies(room.Vcores, size.Vcores))
	}
	return n
}

func copies(room, size int64) int64 {
	switch {
	case room < 0:
		return 0
	case size <= 0:
		return math.MaxInt64
	}
	return room / size
}

// Divide returns a ÷ b: the quotient of their memory, or of their largest
// shares of total. A zero divisor gives an infinity or NaN.
func (c Calculator) Divide(total, a, b Vector) float32 {
	if c == MemoryOnly {
		return float32(a.Memory) / float32(b.Memory)
	}
	return float32(largestShare(total, a) / largestShare(total, b))
}

// largestShare skips a share of 0/0, since NaN is larger than nothing.
func largestShare(total, v Vector) float64 {
	largest := 0.0
	for _, k := range [...]Kind{Memory, Vcores} {
		share := float64(v.Of(k)) / float64(total.Of(k))
		if share > largest {
			largest = share
		}
	}
	return largest
}
