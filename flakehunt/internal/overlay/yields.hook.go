//go:build ignore

package runtime

import "unsafe"

// fhNearestSite is a cheaper fhLocate, for every step. via holds the flags of the frames below the site.
//
//go:noinline
func fhNearestSite(kind int) (stop fhStopPoint, via uint64) {
	gp := getg()
	stop.kind = kind
	depth := gp.stack.hi - getfp()
	for left := fhMaxFrames; left > 0 && depth > 0 && depth < gp.stack.hi-gp.stack.lo; left-- {
		saved := *(*[2]uintptr)(unsafe.Pointer(gp.stack.hi - depth))
		depth = gp.stack.hi - saved[0]
		facts, _ := fhLookUp(saved[1])
		if stop.pc == 0 {
			via |= facts & fhFlags
		}
		if facts&fhStop != 0 {
			break
		}
		if facts&fhOwnCode != 0 || facts&fhDependency != 0 && stop.pc == 0 {
			stop.pc, stop.names = saved[1], facts&^fhFlags
		}
		if facts&fhOwnCode != 0 {
			break
		}
	}
	return stop, via
}

// fhMayYield is false for a test that counts allocations, which would count other goroutines' too.
func fhMayYield() bool {
	gp := getg()
	return fhHasTurn(gp) && fhActive() && (gp.fh.test == nil || !gp.fh.test.countsAllocations.Load())
}

// fhYieldAtSite yields at an operation of the user's code or of a dependency. Those inside most
// standard packages are skipped, except for timers: they are many, and they vary with what earlier tests have cached.
func fhYieldAtSite(kind int) {
	if !fhMayYield() {
		return
	}
	stop, via := fhNearestSite(kind)
	if stop.pc == 0 || via&fhViaCollector != 0 || via&fhViaOther != 0 && kind != fhSetsTimer {
		return
	}
	turns := &getg().fh.turns
	if kind == fhAfterSync {
		turns.passedLines |= fhSiteBit(stop.pc)
		if turns.justWoke && turns.stop.pc == stop.pc {
			turns.justWoke = false
			return // this turn began here
		}
	}
	fhYield(stop)
}

func fhSiteBit(pc uintptr) uint64 { return 1 << (fhMix(uint64(pc), 0) % 64) }

//go:linkname fhYieldBefore
func fhYieldBefore() { fhYieldAtSite(fhBeforeSync) }

// fhYieldAtFileCall also yields inside the standard library, as when t.TempDir is removed or a server reads.
func fhYieldAtFileCall(kind int) {
	if fhMayYield() && getg().fh.test != nil {
		stop, _ := fhNearestSite(kind)
		fhYield(stop)
	}
}

//go:linkname fhYieldBeforeFileCall
func fhYieldBeforeFileCall() { fhYieldAtFileCall(fhBeforeFileCall) }

// fhYieldOnGosched reports whether it has done the work of a Gosched. The collector's calls keep the turn.
func fhYieldOnGosched() bool {
	if !fhHasTurn(getg()) || !fhActive() {
		return false
	}
	stop, via := fhNearestSite(fhGivesWay)
	if via&fhViaCollector != 0 {
		return false
	}
	fhYield(stop)
	return true
}

// fhRestartTurns follows a change of the calling goroutine's id.
func fhRestartTurns(startPC uintptr) {
	gp := getg()
	gp.fh.turns = fhTurns{startPC: startPC}
	if fhHasTurn(gp) && fhActive() {
		fhYield(fhStopPoint{kind: fhStarts, pc: startPC})
	}
}

// fhStartTurns is turn 0 of a new goroutine.
func fhStartTurns(gp *g, startPC uintptr) {
	gp.fh.turns = fhTurns{startPC: startPC, stop: fhStopPoint{kind: fhStarts, pc: startPC}}
	if gp.fh.id != 0 {
		fhRecordStep(gp)
	}
}
