package gen

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
)

// Seeded returns the source of one case. It depends only on the seed and the case's number.
func Seeded(seed string, index int) Source {
	sum := sha256.Sum256(binary.BigEndian.AppendUint64([]byte(seed), uint64(index)))
	return seeded{rand.New(rand.NewPCG(binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:])))}
}

type seeded struct{ random *rand.Rand }

func (s seeded) Upto(most uint64) uint64 {
	if most == math.MaxUint64 {
		return s.random.Uint64()
	}
	return s.random.Uint64N(most + 1)
}

func (s seeded) Repeat(usual int, step func()) {
	for range 1 + s.random.IntN(2*usual-1) {
		step()
	}
}

// Bytes returns a source that decodes any byte string. A choice takes as few
// bytes as can express it, so that a fuzzer's mutations stay local.
func Bytes(data []byte) Source { return &byteSource{data} }

type byteSource struct{ rest []byte }

func (b *byteSource) Upto(most uint64) uint64 {
	var n uint64
	size := min((bits.Len64(most)+7)/8, len(b.rest))
	for _, next := range b.rest[:size] {
		n = n<<8 | uint64(next)
	}
	b.rest = b.rest[size:]
	if most == math.MaxUint64 {
		return n
	}
	return n % (most + 1)
}

// Repeat goes on while there are bytes, so a longer input is a longer scenario.
func (b *byteSource) Repeat(usual int, step func()) {
	step()
	for done := 1; done < 4*usual && len(b.rest) > 0; done++ {
		step()
	}
}
