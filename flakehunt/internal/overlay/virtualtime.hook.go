//go:build ignore

package runtime

// Virtual time is what timers, deadlines and package time see under the interleave source.
// The collector and sysmon keep real time.

import _ "unsafe" // for go:linkname

// What things take, in nanoseconds of virtual time. They are near the real costs, so that a loop
// that waits for the clock ends, and a long computation does not miss its deadline.
const (
	fhStepTime      = 20
	fhClockReadTime = 100
	fhGoschedTime   = 500
	// A real timer fires a little late, and so do those due just after it.
	fhTimerSlack = 20e3
	// Computing without a pause moves the clock in amounts of this much processor time.
	fhComputingSlice = 100e6
)

var fhTime struct {
	real             bool
	now              int64
	start, wallStart int64
	alarm            int64 // when -test.timeout ends; 0 if it is not pending

	checkedAt, checkedAtStep int64 // the last look at the processor time, in real time and in steps
	// Processor time and steps when the present stretch of computing was first noticed. The time is 0 until then.
	computingSince, computingSinceStep int64
}

func fhStartVirtualTime() {
	sec, nsec, _ := time_now()
	fhTime.start, fhTime.wallStart = nanotime(), sec*1e9+int64(nsec)
	fhTime.now, fhTime.checkedAt = fhTime.start, fhTime.start
}

// fhNanotime replaces nanotime for timers and deadlines.
func fhNanotime() int64 {
	if fhInterleaving && !fhTime.real {
		return fhTime.now
	}
	return nanotime()
}

// fhTimeNow replaces time_now.
func fhTimeNow() (sec int64, nsec int32, mono int64) {
	if !fhInterleaving || fhTime.real {
		return time_now()
	}
	wall := fhTime.wallStart + fhTime.now - fhTime.start
	return wall / 1e9, int32(wall % 1e9), fhTime.now
}

// fhBeforeClockRead is a yield point, and makes every reading differ from the last.
func fhBeforeClockRead() {
	fhTime.now += fhClockReadTime
	turns := &getg().fh.turns
	if turns.timerLength == 0 {
		fhYieldAtSite(fhReadsClock)
		return
	}
	fhYieldAtSite(fhSetsTimer)
	turns.timerLength = 0
}

// fhOnTimerSet marks the next clock read as the start of a timer.
//
//go:linkname fhOnTimerSet
func fhOnTimerSet(length int64) {
	if !fhInBubble(getg()) {
		getg().fh.turns.timerLength = max(length, 0)
	}
}

func fhBeforeSleep(length int64) {
	if length > 0 && !fhInBubble(getg()) {
		fhOnTimerSet(length)
		fhBeforeClockRead()
	}
}

//go:linkname fhOnAlarmSet
func fhOnAlarmSet(timeout int64) { fhTime.alarm = fhNanotime() + timeout }

// fhTimerTieBreak orders a synctest bubble's timers that are due at the same instant.
func fhTimerTieBreak() uint32 {
	if !fhInterleaving {
		return cheaprand()
	}
	gp := getg()
	gp.fh.timers++
	return uint32(fhMix(fhTurnDraw(gp, 2), gp.fh.timers))
}

func fhChargeStep(kind int) {
	if kind == fhGivesWay {
		fhTime.now += fhGoschedTime
	} else {
		fhTime.now += fhStepTime
	}
}

// fhChargeComputing moves the clock while goroutines compute without a pause, or a loop that
// works until a deadline might never end. It reports whether they did so without taking a step.
func fhChargeComputing() (stepless bool) {
	const checkEvery = 10e6
	real, steps := nanotime(), fhScheduler.steps
	if real-fhTime.checkedAt < checkEvery {
		return false
	}
	stepless = steps == fhTime.checkedAtStep
	fhTime.checkedAt, fhTime.checkedAtStep = real, steps
	used := fhProcessorTime()
	if fhTime.computingSince == 0 {
		fhTime.computingSince, fhTime.computingSinceStep = used, steps
	}
	if used-fhTime.computingSince-(steps-fhTime.computingSinceStep)*fhStepOverhead() < fhComputingSlice {
		return false
	}
	fhTime.computingSince, fhTime.computingSinceStep = used, steps
	fhTime.now += fhComputingSlice
	fhSteps.unseeded |= fhUnseededComputing
	return stepless
}

// fhStepOverhead is a generous bound on the processor time that the hooks add to a step. It is not the test's own.
func fhStepOverhead() int64 {
	if fhSteps.limit > 0 {
		return 20e3
	}
	return 1e3
}

// fhNextWake is when the next timer or late goroutine is due, or maxWhen.
func fhNextWake(pp *p) int64 {
	next := pp.timers.wakeTime()
	if next == 0 {
		next = maxWhen
	}
	if fhOrder.late.size > 0 {
		next = min(next, int64(fhOrder.late.first().fh.turns.key))
	}
	return next
}

func fhTimeIsDue(pp *p) bool {
	next := fhNextWake(pp)
	return next != maxWhen && next <= fhNanotime()
}

func fhRunDueTimers(pp *p) {
	if !fhTimeIsDue(pp) {
		return
	}
	now := fhNanotime()
	fhCheckTimers(pp, now)
	for fhOrder.late.size > 0 && int64(fhOrder.late.first().fh.turns.key) <= now {
		gp := fhOrder.late.first()
		fhOrder.late.remove(gp)
		fhMakeReady(gp, &fhOrder.woken)
	}
}

// fhJumpTo moves the clock to the next thing that is due. A late goroutine may be set to wake
// together with a timer, which no fixed lateness would hit, so that the two interleave.
func fhJumpTo(next int64) {
	gp := fhOrder.late.first()
	if gp != nil && gp.fh.turns.wakesWithTimer && next > gp.fh.turns.lateSince && uint64(next) < gp.fh.turns.key {
		gp.fh.turns.key = uint64(next)
		fhRecordSwitch(gp, nil, next-gp.fh.turns.lateSince)
	}
	fhTime.now = max(fhTime.now, next+fhTimerSlack)
	fhTime.computingSince = 0
}

// fhIdle runs when nothing is runnable. It keeps the P, so that no goroutine gets past fhPick.
func fhIdle(pp *p) {
	if fhScheduler.current != 0 {
		usleep(20) // it is in a system call, or waits for the collector
		return
	}
	// Asked before polling: a child's last output has arrived by the time that it is gone.
	outside := fhOutsideMayAnswer()
	fhPollBeforeJump()
	if fhAnyRunnable() {
		return
	}
	next := fhNextWake(pp)
	switch {
	case fhEndDrainIfIdle(next, outside):
	case outside:
		fhSteps.unseeded |= fhUnseededOutside
		fhWaitInRealTime(next)
	case fhOnlyAlarmIsPending(pp, next) && (!fhTime.real || fhNothingCanWake()):
		fatal("all goroutines are asleep - deadlock!")
	case fhTime.real:
		fhWaitInRealTime(next)
	default:
		fhJumpTo(next)
	}
}

func fhOnlyAlarmIsPending(pp *p, next int64) bool {
	const never = maxWhen - fhTimerSlack
	live := int(pp.timers.len.Load()) - int(pp.timers.zombies.Load())
	return next >= never || fhTime.alarm != 0 && next >= fhTime.alarm && live == 1 && fhOrder.late.size == 0
}

func fhWaitInRealTime(until int64) {
	began := nanotime()
	fhPoll(max(until-fhNanotime(), 1))
	fhTime.now += nanotime() - began
	fhTime.computingSince = 0
}
