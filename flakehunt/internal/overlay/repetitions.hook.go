//go:build ignore

package runtime

// One process can go through its tests many times, with a seed for each repetition. A repetition
// resets what the seeds' meaning depends on, so that it does what a fresh process would do with
// its seed, unless the tests themselves keep state. The records let overlay.Repetition show that.

import "unsafe"

type fhRepetitionSeed struct {
	seed uint64
	late int64
}

var fhRepetition struct {
	reported bool
	// repeats says that the process may go on with further, for timeLimit of real time.
	repeats         bool
	further         []fhRepetitionSeed
	timeLimit       int64
	anyLeftoverEnds bool

	number      uint64 // of the present one, from 0
	first, last *fhTest
	written     bool  // their traces are
	began       int64 // real time, of the first repetition
	turnEndedAt int64 // real time

	// The records go out together, since a write costs as much as a small test.
	records       [4096]byte
	recordsLength int
}

// fhTestTrace is a field of fhTest. Only a top-level test's has hash, draws and busy, which cover its subtests.
type fhTestTrace struct {
	top, next       *fhTest
	repetition      uint64
	hash            uint64
	draws           int
	busy            int64
	failed, skipped bool
}

//go:linkname fhBeginRepetition
func fhBeginRepetition() {
	if !fhInterleaving {
		return
	}
	// The order in which parallel tests start depends on the main goroutine's id and turns.
	main := &getg().fh
	main.streams.reset()
	main.id, main.test, main.children, main.turns = fhMix(0, 0)|1, nil, 0, fhTurns{}
	fhDrain.testsEndedAt, fhTime.computingSince = 0, 0
	fhRepetition.first, fhRepetition.written = nil, false
	fhRepetition.turnEndedAt = nanotime()
	if fhRepetition.number == 0 {
		fhRepetition.began = fhRepetition.turnEndedAt
	}
}

// fhCountRun says which run of a test within this repetition begins, from 1.
func fhCountRun(nameHash uint64) uint64 {
	runs := fhWordFor(0, nameHash)
	if runs == nil {
		return 1
	}
	if runs.Load()>>32 != fhRepetition.number {
		runs.Store(fhRepetition.number << 32)
	}
	return uint64(uint32(runs.Add(1)))
}

func fhTraceTest(test, parent *fhTest) {
	if !fhRepetition.reported {
		return
	}
	test.trace.top, test.trace.repetition = test, fhRepetition.number
	if parent != nil {
		test.trace.top = parent.trace.top
	}
	if fhRepetition.first == nil {
		fhRepetition.first = test
	} else {
		fhRepetition.last.trace.next = test
	}
	fhRepetition.last = test
}

// fhTraceStep leaves steps inside the standard library out of the hash. They vary with what it has cached.
func fhTraceStep(gp *g) {
	now, since := nanotime(), fhRepetition.turnEndedAt
	fhRepetition.turnEndedAt = now
	if gp.fh.test == nil {
		return
	}
	trace, stop := &gp.fh.test.trace.top.trace, &gp.fh.turns.stop
	trace.busy += now - since
	if stop.pc != 0 {
		trace.hash = fhMix(trace.hash+gp.fh.id, uint64(stop.kind)+stop.names)
	}
}

func fhTraceDraw(kind int, at *fhPlace) {
	test := getg().fh.test
	if test != nil && at.pc != 0 && (kind == fhRand || kind != fhLayout && at.via == 0) {
		test.trace.top.trace.draws++
	}
}

//go:linkname fhOnTestFails
func fhOnTestFails() {
	test := getg().fh.test
	if test != nil {
		test.trace.failed = true
	}
}

//go:linkname fhOnTestSkips
func fhOnTestSkips() {
	test := getg().fh.test
	if test != nil {
		test.trace.skipped = true
	}
}

// fhEndRepetition reports whether another one follows.
//
//go:linkname fhEndRepetition
func fhEndRepetition(passed bool) bool {
	if !fhRepetition.reported {
		return false
	}
	fhWriteTestTraces()
	clean := fhRepetition.repeats && passed && fhRaceErrors() == 0 && fhLeftoversAreHarmless()
	if clean {
		var r fhRecord
		r.beginIn("clean", nil)
		fhHoldRecord(&r)
	}
	fhWriteHeldRecords()
	if !clean || len(fhRepetition.further) == 0 || nanotime()-fhRepetition.began > fhRepetition.timeLimit {
		return false
	}
	next := fhRepetition.further[0]
	fhRepetition.further = fhRepetition.further[1:]
	fhRepetition.number++
	fhOrder.seed, fhOrder.mostLate = next.seed, next.late
	for kind := range fh.seeds {
		fh.seeds[kind] = next.seed
	}
	return true
}

// fhLeftoversAreHarmless lets the goroutines that the tests left finish. Those that may be
// leaks are for a fresh process to judge, and those that keep running would slow every repetition.
func fhLeftoversAreHarmless() bool {
	if !fhAnyLeftover(fhIsFromThisRepetition) {
		return true
	}
	fhRunDrain()
	harmless := true
	forEachGRace(func(gp *g) {
		if fhIsLeftover(gp) && fhIsFromThisRepetition(gp) && (fhDrain.cutShort || fhMayBeLeak(gp)) && harmless {
			harmless = false
			var r fhRecord
			r.beginIn("left", gp.fh.test)
			fhHoldRecord(&r)
		}
	})
	return harmless && !fhDrain.cutShort
}

func fhIsFromThisRepetition(gp *g) bool {
	return fhIsAlive(gp) && gp.fh.test.trace.repetition == fhRepetition.number
}

func fhMayBeLeak(gp *g) bool {
	return fhDrain.wanted && fhIsBlocked(gp) &&
		(fhRepetition.anyLeftoverEnds || gp.fh.turns.stop.pc != 0 && (fhWaitsToSend(gp) || fhWaitsForLock(gp)))
}

//go:noinline
func fhWriteTestTraces() {
	var r fhRecord
	for test := fhRepetition.first; test != nil && !fhRepetition.written; test = test.trace.next {
		r.beginIn("ran", test)
		switch {
		case test.trace.failed:
			r.text("failed")
		case test.trace.skipped:
			r.text("skipped")
		default:
			r.text("passed")
		}
		r.number(int(test.trace.hash >> 1))
		r.number(test.trace.draws)
		r.number(int(test.trace.busy))
		fhHoldRecord(&r)
	}
	fhRepetition.written = true
}

func fhHoldRecord(r *fhRecord) {
	r.bytes[r.n] = '\n'
	if fhRepetition.recordsLength+r.n+1 > len(fhRepetition.records) {
		fhWriteHeldRecords()
	}
	fhRepetition.recordsLength += copy(fhRepetition.records[fhRepetition.recordsLength:], r.bytes[:r.n+1])
}

func fhWriteHeldRecords() {
	if fhRepetition.recordsLength > 0 {
		write(uintptr(fhRecordDescriptor), unsafe.Pointer(&fhRepetition.records), int32(fhRepetition.recordsLength))
	}
	fhRepetition.recordsLength = 0
}
