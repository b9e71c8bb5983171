//go:build ignore

package runtime

// When the process is about to exit after its last test, what the tests left behind is drained: it gets
// virtual time to finish. Under go test that code would never run, so its output and crashes are dropped.

import "unsafe"

// Limits on one drain.
const (
	fhDrainTime     = 600e9
	fhDrainSteps    = 20_000
	fhDrainRealTime = 20e6
)

var fhDrain struct {
	wanted, began bool
	testsEndedAt  int64
	exitCode      int32

	waiter guintptr
	// When the drain began: in virtual time, in steps and in processor time.
	since, atSteps, atUsed int64
	outsideSince           int64 // real time
	jumps                  int
	cutShort               bool // something might still have happened
}

//go:linkname fhOnTestsEnd
func fhOnTestsEnd() { fhDrain.testsEndedAt, fhTime.alarm = fhNanotime(), 0 }

func fhBeforeExit(code int) {
	if fhDrain.began {
		fhBeforeCrash()
	}
	// The detector reports earlier races only on the ordinary way out.
	if fhDrain.wanted && fhDrain.testsEndedAt != 0 && fhHasTurn(getg()) && fhRaceErrors() == 0 && fhAnyLeftover(fhIsAlive) {
		fhDrain.began, fhDrain.exitCode = true, int32(code)
		fhDiscardOutput()
		fhFindLeaks()
		fhBeforeCrash()
	}
	fhWriteSummary()
}

func fhBeforeCrash() {
	fhWriteSummary()
	if fhDrain.began {
		exit(fhDrain.exitCode)
	}
}

// fhDiscardOutput keeps a copy of standard error for the records.
func fhDiscardOutput() {
	const duplicate, writeOnly = 0, 1
	fhRecordDescriptor, _ = fcntl(2, duplicate, 3)
	for fd := int32(1); fd <= 2; fd++ {
		closefd(fd)
		open(unsafe.StringData("/dev/null\x00"), writeOnly, 0)
	}
}

func fhIsAlive(gp *g) bool { return readgstatus(gp) != _Gdead }

func fhIsLeftover(gp *g) bool { return gp.fh.test != nil && gp != getg() && gp.fh.turns.startPC != 0 }

func fhAnyLeftover(matches func(*g) bool) (found bool) {
	forEachGRace(func(gp *g) { found = found || fhIsLeftover(gp) && matches(gp) })
	return found
}

func fhFindLeaks() {
	if fhTime.real {
		fhTime.now, fhTime.real = nanotime(), false
	}
	fhRunDrain()
	if !fhAnyLeftover(fhIsBlocked) {
		return
	}
	GC() // finalizers may stop workers
	fhRunDrain()
	if !fhAnyLeftover(fhIsBlocked) {
		return
	}
	fhMarkUnreachable()
	forEachGRace(func(gp *g) {
		if fhIsLeftover(gp) && fhIsBlocked(gp) && (fhIsUnreachable(gp) || fhIsStuck(gp)) {
			fhWriteLeak(gp)
		}
	})
}

func fhWaitsToSend(gp *g) bool {
	return gp.waitreason == waitReasonChanSend || gp.waitreason == waitReasonChanSendNilChan
}

// fhIsStuck reports a goroutine that is blocked for ever in a lock or a send.
func fhIsStuck(gp *g) bool {
	turns, sends := &gp.fh.turns, fhWaitsToSend(gp)
	switch {
	case turns.stop.pc == 0 || !sends && !fhWaitsForLock(gp):
		return false
	case fhIsUnreachable(gp):
		return true
	case sends && turns.passedLines&fhSiteBit(turns.stop.pc) != 0:
		return false // a producer that has served others, on a channel that is still in use
	}
	return !fhDrain.cutShort && turns.endedAtStep <= fhDrain.atSteps
}

//go:noinline
func fhWriteLeak(gp *g) {
	var r fhRecord
	r.beginFor("leak", gp)
	r.stopPoint(gp)
	r.line(gp.fh.turns.startPC)
	if fhIsStuck(gp) {
		r.text("stuck")
	} else {
		r.text("unreachable")
	}
	r.end()
}

func fhRunDrain() {
	fhDrain.since, fhDrain.atSteps, fhDrain.atUsed = fhTime.now, fhScheduler.steps, fhProcessorTime()
	fhDrain.outsideSince, fhDrain.jumps = 0, 0
	fhDrain.waiter.set(getg())
	gopark(nil, nil, waitReasonSleep, traceBlockSleep, 1)
}

func fhEndDrain(cutShort bool) {
	gp := fhDrain.waiter.ptr()
	fhDrain.waiter, fhDrain.cutShort = 0, cutShort
	ready(gp, 0, false)
}

// fhLimitDrain ends a drain in which goroutines keep running.
func fhLimitDrain() {
	if fhDrain.waiter != 0 && (fhScheduler.steps-fhDrain.atSteps > fhDrainSteps || fhTime.computingSince-fhDrain.atUsed > fhComputingSlice) {
		fhEndDrain(true)
	}
}

func fhEndDrainIfIdle(next int64, outside bool) bool {
	if fhDrain.waiter == 0 {
		return false
	}
	if outside && fhDrain.outsideSince == 0 {
		fhDrain.outsideSince = nanotime()
	}
	fhDrain.jumps++
	switch {
	case outside && nanotime()-fhDrain.outsideSince > fhDrainRealTime || fhDrain.jumps > fhDrainSteps:
		fhEndDrain(true)
	case !outside && next-fhDrain.since > fhDrainTime:
		fhEndDrain(false)
	}
	return fhDrain.waiter == 0
}
