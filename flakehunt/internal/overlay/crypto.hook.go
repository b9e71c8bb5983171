//go:build ignore

package runtime

import _ "unsafe" // for go:linkname

// fhCryptoRead fills b from the seed of rand, if the call comes from the user's code.
//
//go:linkname fhCryptoRead
func fhCryptoRead(b []byte) bool {
	fhNoteUse("crypto", "")
	if !fhMachine.crypto {
		return false
	}
	draw, seeded := fhDraw(fhRand)
	if !seeded {
		return false
	}
	for i := range b {
		b[i] = byte(fhMix(draw, uint64(i/8)) >> (i % 8 * 8))
	}
	// Short values meet their edges often enough by themselves.
	const shortest = 4
	if len(b) >= shortest && fhIsFirstCryptoPass(fhRand) {
		switch fhMix(draw, ^uint64(0)) % 8 {
		case 0:
			b[0] = 0
		case 1:
			b[len(b)-1] = 0
		case 2:
			b[0] = 0xff
		}
	}
	draws := fhWordFor(fhCryptoDrawsTag, getg().goid)
	if draws != nil {
		draws.Store(draw)
	}
	return true
}

// fhIsFirstCryptoPass keeps edges to one for each site and test, so that many draws are still uniform.
func fhIsFirstCryptoPass(purpose int) bool {
	var at fhPlace
	fhLocate(&at)
	return at.pc != 0 && fhCountPass(purpose, &at) == 1
}

// fhLastCryptoDraw is 0 if the goroutine has had no seeded bytes.
//
//go:linkname fhLastCryptoDraw
func fhLastCryptoDraw() uint64 {
	if !fhMachine.crypto {
		return 0
	}
	draws := fhWordFor(fhCryptoDrawsTag, getg().goid)
	if draws == nil {
		return 0
	}
	return draws.Load()
}

//go:linkname fhWantsLeadingZero
func fhWantsLeadingZero(draw uint64) bool { return fhIsFirstCryptoPass(fhLayout) && draw%8 == 0 }
