//go:build ignore

package ecdsa

import (
	"crypto/elliptic"
	"math/big"
	_ "unsafe" // for go:linkname
)

//go:linkname fhLastCryptoDraw runtime.fhLastCryptoDraw
func fhLastCryptoDraw() uint64

//go:linkname fhWantsLeadingZero runtime.fhWantsLeadingZero
func fhWantsLeadingZero(draw uint64) bool

// fhSeekLeadingZero calls generate once or, if the seed says so, until one of its numbers starts with
// a zero byte. That takes 128 calls on average, which is too slow on the larger curves.
func fhSeekLeadingZero(generate func() (curve elliptic.Curve, a, b *big.Int)) {
	const bits, mostTries = 256, 2000
	before := fhLastCryptoDraw()
	curve, a, b := generate()
	draw := fhLastCryptoDraw()
	if a == nil || draw == before || curve != elliptic.P256() || !fhWantsLeadingZero(draw) {
		return
	}
	for try := 0; try < mostTries && a != nil && min(a.BitLen(), b.BitLen()) > bits-8; try++ {
		_, a, b = generate()
	}
}
