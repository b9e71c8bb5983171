//go:build ignore

package runtime

// These hooks shift the wall clock. They leave the monotonic clock alone.

import (
	"internal/runtime/atomic"
	"unsafe"
)

type fhClock struct{ shift, reads atomic.Int64 }

var (
	fhProcessClock   fhClock
	fhFirstTestBegan atomic.Uint32
)

func fhWall() int64 {
	sec, nsec, _ := fhTimeNow()
	return sec*1e9 + int64(nsec)
}

// fhStartClock has package initialisers run a second before the first test.
func fhStartClock() {
	if fh.clock != 0 {
		fhProcessClock.shift.Store(fh.clock - 1e9 - fhWall())
	}
}

// advanceTo never turns the clock back: correct tests rely on that.
func (c *fhClock) advanceTo(shift int64) {
	if shift > c.shift.Load() {
		c.shift.Store(shift)
	}
}

// fhClockFor returns a new test's clock. Clocks of their own let all of a process's
// tests meet one boundary; a subtest whose parent has read the time stays on the parent's.
func fhClockFor(parent *fhTest) *fhClock {
	if fh.clock != 0 && fh.stepRead == 0 && fhFirstTestBegan.CompareAndSwap(0, 1) {
		fhProcessClock.advanceTo(fh.clock - fhWall())
	}
	if !fh.clockEach {
		return &fhProcessClock
	}
	if parent != nil && parent.clock.reads.Load() > 0 {
		return parent.clock
	}
	clock := fhNew[fhClock]()
	clock.shift.Store(fh.clock - 1e9 - fhWall())
	return clock
}

// fhClockAddress is a *fhClock that needs no write barrier. Clocks are never on the heap.
type fhClockAddress uintptr

func fhClockAddressOf(gp *g) fhClockAddress {
	if gp.fh.test == nil {
		return 0
	}
	return fhClockAddress(unsafe.Pointer(gp.fh.test.clock))
}

func fhCurrentClock() *fhClock {
	state := &getg().fh
	switch {
	case state.timerClock != 0:
		return (*fhClock)(unsafe.Pointer(state.timerClock))
	case state.test != nil:
		return state.test.clock
	}
	return &fhProcessClock
}

func fhNow() (sec int64, nsec int32, mono int64) {
	sec, nsec, mono = fhTimeNow()
	if fh.clock == 0 && !fh.trace {
		return sec, nsec, mono
	}
	now, clock := sec*1e9+int64(nsec), fhCurrentClock()
	stepping := getg().fh.test != nil && clock.reads.Load() < fh.stepRead
	var other int64
	if (stepping || fh.trace || fh.split == fhClockRead) && fhActive() {
		var at fhPlace
		fhLocate(&at)
		fhTraceVisit(fhClockRead, &at, false)
		if stepping && at.pc != 0 && at.via == 0 {
			clock.countRead(now, &at)
		}
		if fhSiteGetsOther(fhClockRead, &at) {
			other = int64(fh.other)
		}
	}
	now += clock.shift.Load() + other
	return now / 1e9, int32(now % 1e9), mono
}

func (c *fhClock) countRead(now int64, at *fhPlace) {
	read := c.reads.Add(1)
	if read == 1 {
		c.advanceTo(fh.clock - now)
	}
	if read == fh.stepRead {
		c.shift.Add(fh.stepBy)
	}
	if fh.trace {
		fhTraceRead(at)
	}
}
