//go:build ignore

package runtime

import _ "unsafe" // for go:linkname

// fhDraw returns the seeded value for a call from the user's code.
func fhDraw(kind int) (value uint64, seeded bool) {
	seed := fh.seeds[kind]
	if seed == 0 && !fh.trace || !fhActive() {
		return 0, false
	}
	var at fhPlace
	fhLocate(&at)
	if at.pc == 0 && kind == fhRand {
		return 0, false
	}
	fhTraceVisit(kind, &at, false)
	if fhRepetition.reported {
		fhTraceDraw(kind, &at)
	}
	if fhSiteGetsOther(kind, &at) {
		seed = fh.other
	}
	if seed == 0 {
		return 0, false
	}
	state := &getg().fh
	test := state.test
	if test != nil && fh.shared && kind == fhRand {
		lock(&test.mu)
		value = test.streams.next(kind, &at)
		unlock(&test.mu)
		return fhMix(fhMix(seed, test.id), value), true
	}
	return fhMix(fhMix(seed, state.id), state.streams.next(kind, &at)), true
}

func fhDrawOrStock(kind int) uint64 {
	if value, ok := fhDraw(kind); ok {
		return value
	}
	return fhStockRand()
}

//go:linkname fhMapOffset
func fhMapOffset() uint64 { return fhDrawOrStock(fhRange) }

//go:linkname fhMathRand
func fhMathRand() uint64 { return fhDrawOrStock(fhRand) }

// fhUnseededRand is for temporary files' names, which must differ between copies with one seed.
//
//go:linkname fhUnseededRand
func fhUnseededRand() uint64 { return fhStockRand() }

func fhPickCase(n uint32) uint32 {
	if n > 1 {
		if value, ok := fhDraw(fhSelect); ok {
			return uint32(value % uint64(n))
		}
	}
	return cheaprandn(n)
}

// fhReseed replaces a seed that is the time, in any unit, by a draw. Equal seeds stay equal,
// so the choice is remembered for any seed that is the time within a day of now.
//
//go:linkname fhReseed
func fhReseed(seed uint64) uint64 {
	if !fh.on {
		return seed
	}
	const minute, day = 60e9, 86400e9
	now := fhWall() + fhCurrentClock().shift.Load()
	for unit := int64(1); unit <= 1e9; unit *= 1000 {
		age := now/unit - int64(seed)
		if age < -day/unit || age > day/unit {
			continue
		}
		value := seed
		if -minute/unit <= age && age <= minute/unit {
			if drawn, ok := fhDraw(fhRand); ok {
				value = drawn
			}
		}
		first := fhWordFor(1, seed)
		if first != nil {
			first.CompareAndSwap(0, value)
			return first.Load()
		}
		return value
	}
	return seed
}
