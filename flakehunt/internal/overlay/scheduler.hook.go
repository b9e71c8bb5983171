//go:build ignore

package runtime

// Under the interleave source there is one P, and the user's goroutines take turns on it. A
// turn ends at a yield point, when the goroutine blocks, or when it exits. Preemption and the
// collector may interrupt a turn, but no other user goroutine runs until that turn is over.
// This file runs the turns; order.hook.go decides who gets the next one.

import _ "unsafe" // for go:linkname

// fhInterleaving is all that the hooks look at while the source is off.
//
//go:linkname fhInterleaving
var fhInterleaving bool

// Why a turn ended, in the order of the StepKind constants in steps.go.
const (
	fhStarts = iota // turn 0 ends where the goroutine is started
	fhBeforeSync
	fhAfterSync
	fhReadsClock
	fhSetsTimer
	fhBeforeFileCall
	fhAfterFileCall
	fhGivesWay
	fhBlocks
	fhExits
	fhCrashes
)

// fhStopPoint is where and why a turn ended.
type fhStopPoint struct {
	kind  int
	pc    uintptr // in the user's code or a dependency; 0 if the stack has neither
	names uint64  // a hash of the functions at pc
}

// fhTurns is a field of fhGoroutine. It holds no pointer that the collector must see.
type fhTurns struct {
	count   uint32 // turns begun
	stop    fhStopPoint
	startPC uintptr
	fhQueued

	parks         bool  // the park under way ends the turn
	justWoke      bool  // nothing has happened since it was last blocked
	startedOthers bool  // since it was last blocked
	inSystemCall  bool  // it lost its turn there
	awaitsSignal  bool  // it is os/signal's loop, which is always in a system call
	writesOutput  bool  // its system call writes to standard output or error
	timerLength   int64 // of the timer that it is about to set
	endedAtStep   int64
	passedLines   uint64  // a Bloom filter of the sites whose operation it has completed
	wantedLock    uintptr // known only while steps are described
}

var fhScheduler struct {
	current      guintptr // whose turn it is
	currentReady bool     // it is runnable, and in no queue
	stalledSince int64    // real time since which it has been in a system call or waiting for the runtime
	steps        int64    // turns ended
	procs        int      // what GOMAXPROCS reports
}

// fhStartScheduler takes the number of Ps that the runtime wants, and returns the number to use.
func fhStartScheduler(procs int32) int32 {
	if !fhInterleaving {
		return procs
	}
	fhScheduler.procs = int(procs)
	fhOrder.byAge.links = fhAgeLinks
	fhKeepProcs()
	// To the runtime this means that another thread waits in the poller, so only fhPoll polls.
	sched.lastpoll.Store(0)
	sched.pollUntil.Store(1)
	return 1
}

// fhSetProcs stands in for GOMAXPROCS.
func fhSetProcs(procs int) int {
	old := fhScheduler.procs
	if procs <= 0 {
		return fhProcs(old)
	}
	fhScheduler.procs = procs
	return old
}

//go:nosplit
func fhHasTurn(gp *g) bool { return fhScheduler.current.ptr() == gp }

// fhAdmit takes charge of a goroutine that has become runnable. It leaves the runtime's own to the stock queues.
func fhAdmit(gp *g) bool {
	if gp.fh.id == 0 {
		return false
	}
	if fhHasTurn(gp) {
		fhScheduler.currentReady = true
		return true
	}
	if gp.fh.turns.inSystemCall {
		gp.fh.turns.inSystemCall = false
		fhOutside.systemCalls--
	}
	fhEnqueue(gp)
	return true
}

func fhBeginTurn(gp *g) {
	turns := &gp.fh.turns
	turns.count++
	turns.justWoke = turns.stop.kind == fhBlocks
	fhScheduler.current.set(gp)
	fhScheduler.currentReady = true
}

// fhEndTurn expects the goroutine's stop point to be set.
func fhEndTurn(gp *g) {
	fhScheduler.current, fhScheduler.currentReady, fhScheduler.stalledSince = 0, false, 0
	fhScheduler.steps++
	gp.fh.turns.endedAtStep = fhScheduler.steps
	fhChargeStep(gp.fh.turns.stop.kind)
	fhRecordStep(gp)
}

// fhYield ends the calling goroutine's turn, and returns in its next one.
func fhYield(stop fhStopPoint) {
	mp := acquirem()
	gp := mp.curg
	gp.fh.turns.stop = stop
	fhEndTurn(gp)
	fhEnqueue(gp)
	// Timers and the poller need the scheduler's stack. Without them, a goroutine that goes on saves the trip.
	if stop.kind != fhGivesWay && !fhTimeIsDue(mp.p.ptr()) && !fhPollIsDue() {
		fhChooseNext()
	}
	goesOn := fhHasTurn(gp)
	if goesOn {
		fhScheduler.currentReady = false
	}
	releasem(mp)
	if !goesOn {
		mcall(fhDeschedule)
	}
}

// fhDeschedule is goyield_m for a goroutine that is queued already.
func fhDeschedule(gp *g) {
	trace := traceAcquire()
	if trace.ok() {
		trace.GoPreempt()
	}
	casgstatus(gp, _Grunning, _Grunnable)
	if trace.ok() {
		traceRelease(trace)
	}
	dropg()
	schedule()
}

// fhBeforePark notes where the goroutine blocks. Waiting for the collector does not end a
// turn, since when that happens depends on real time.
func fhBeforePark() {
	gp := getg()
	if !fhHasTurn(gp) {
		return
	}
	stop, via := fhNearestSite(fhBlocks)
	gp.fh.turns.parks = via&fhViaCollector == 0
	if gp.fh.turns.parks {
		gp.fh.turns.stop = stop
	}
}

// fhAfterPark runs once a park can no longer be called off.
func fhAfterPark(gp *g) {
	if fhHasTurn(gp) && gp.fh.turns.parks && !fhScheduler.currentReady {
		fhEndTurn(gp)
	}
}

func fhOnGoroutineExit(gp *g) {
	if fhHasTurn(gp) {
		gp.fh.turns.stop = fhStopPoint{kind: fhExits}
		fhEndTurn(gp)
	}
}

// fhOnCoroutineSwitch passes the turn along with the thread. from is nil if it has exited.
func fhOnCoroutineSwitch(from, to *g) {
	if fhHasTurn(from) {
		fhScheduler.current = 0
		if to.fh.id != 0 {
			fhScheduler.current.set(to)
		}
	}
}

// fhPick replaces the run queues in findRunnable. The runtime's own goroutines go first.
func fhPick(pp *p) *g {
	for {
		gp, _ := runqget(pp)
		if gp == nil {
			gp = fhPopGlobalQueue(pp)
		}
		if gp == nil {
			break
		}
		if !fhAdmit(gp) {
			return gp
		}
	}
	stepless := fhChargeComputing()
	current := fhScheduler.current.ptr()
	switch {
	case current == nil:
	case !fhScheduler.currentReady:
		fhCheckStalled(current)
	case stepless:
		// It may be spinning on memory that only another goroutine will change.
		current.fh.turns.stop = fhStopPoint{kind: fhGivesWay}
		fhEndTurn(current)
		fhEnqueue(current)
	}
	if fhScheduler.current == 0 {
		if fhPollIsDue() {
			fhPoll(0)
		}
		fhRunDueTimers(pp)
		fhLimitDrain()
		fhChooseNext()
	}
	if !fhScheduler.currentReady {
		gp, _ := runqget(pp) // a timer may have woken one of the runtime's
		return gp
	}
	fhScheduler.currentReady, fhScheduler.stalledSince = false, 0
	return fhScheduler.current.ptr()
}

// fhCheckStalled ends the turn of a goroutine that may be waiting for another one in a way that the
// scheduler cannot see. A system call that only waits for the disk or a processor keeps the turn.
func fhCheckStalled(gp *g) {
	const longestStall = 500e6
	if fhScheduler.stalledSince == 0 {
		fhScheduler.stalledSince = nanotime()
	}
	turns, stalled := &gp.fh.turns, nanotime()-fhScheduler.stalledSince
	inSystemCall := func() bool { return readgstatus(gp)&^_Gscan == _Gsyscall }
	switch {
	case !inSystemCall():
		if stalled < longestStall || gcphase != _GCoff {
			return
		}
		fhSteps.unseeded |= fhUnseededComputing
	case turns.awaitsSignal:
	case stalled >= longestStall || !turns.writesOutput && fhThreadSleeps(gp.m, stalled) && inSystemCall():
		turns.inSystemCall = true
		fhOutside.systemCalls++
		fhSteps.unseeded |= fhUnseededSystemCall
	default:
		return
	}
	turns.stop = fhStopPoint{kind: fhBlocks}
	fhEndTurn(gp)
}

// fhLostTurn reports that a goroutine comes back from a system call in another's turn, and so must not take the P.
//
//go:nosplit
func fhLostTurn(gp *g) bool { return fhInterleaving && gp.fh.id != 0 && !fhHasTurn(gp) }
