package fuzz

import (
	"math/rand/v2"
	"testing"

	"github.com/snag/snag/internal/plantest"
)

// addNoise seeds the corpus with inputs that are long enough to make whole cases.
func addNoise(f *testing.F, length int) {
	random := rand.NewChaCha8([32]byte{})
	for range 16 {
		noise := make([]byte, length)
		_, _ = random.Read(noise) // it never fails
		f.Add(noise)
	}
}

// FuzzAdmissionAgainstOracle plays a small case on the per-millisecond oracle,
// and on the reference at every scale up to the edge of int64.
func FuzzAdmissionAgainstOracle(f *testing.F) {
	addNoise(f, 192)
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := plantest.Draw(plantest.Bytes(data)).Compare(); err != nil {
			t.Fatal(err)
		}
	})
}

// FuzzMerges sets the five merges of timelines against plain arithmetic.
func FuzzMerges(f *testing.F) {
	addNoise(f, 48)
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := plantest.DrawMerge(plantest.Bytes(data)).Compare(); err != nil {
			t.Fatal(err)
		}
	})
}
