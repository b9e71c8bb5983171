//go:build ignore

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// fhGoroutine is a field of g. A goroutine whose id is 0 is left alone.
type fhGoroutine struct {
	id       uint64  // the same in every run
	test     *fhTest // the test or subtest that it descends from
	childID  uint64  // for the go statement under way
	children uint64
	streams  fhStreams
	// timerClock is set on the scheduler's goroutine while it runs a timer.
	timerClock fhClockAddress

	// Under the interleave source.
	childPC uintptr // the site of the go statement under way
	timers  uint64  // set in a synctest bubble
	turns   fhTurns
}

// fhTest is one run of a test or subtest.
type fhTest struct {
	id      uint64
	name    string
	clock   *fhClock
	delays  []fhDelay
	pending atomic.Int32 // delays still to come
	// A test that counts allocations gets no delays, since a delay allocates a timer.
	countsAllocations atomic.Bool

	// Under the interleave source.
	madeLate       int64
	describedSteps int
	trace          fhTestTrace

	mu      mutex
	streams fhStreams // for draws shared by its goroutines
}

var fhParentlessCount atomic.Uint64

//go:nosplit
func fhActive() bool {
	gp := getg()
	return gp.fh.id != 0 && gp.m.locks == 0 && gp.m.mallocing == 0 && gp.m.preemptoff == ""
}

// fhOnGoroutineStart derives a new goroutine's id from its parent's, or from a process-wide count if the runtime started it.
func fhOnGoroutineStart(child, parent *g) {
	if !fh.on {
		return
	}
	c, p := &child.fh, &parent.fh
	c.streams.reset()
	c.id, c.test, c.childID, c.children = p.childID, p.test, 0, 0
	switch {
	case isSystemGoroutine(child, false):
		c.id, c.test = 0, nil
	case p.id == 0:
		c.id = fhMix(0, fhParentlessCount.Add(1)) | 1
	case c.id == 0:
		p.children++
		c.id = fhMix(p.id, p.children) | 1
	}
	if fhInterleaving {
		c.childPC, c.timers = 0, 0
		p.turns.startedOthers = p.turns.startedOthers || c.id != 0
		fhStartTurns(child, p.childPC)
	}
	p.childID, p.childPC = 0, 0
}

// fhChildID is the id of the goroutine that the caller is about to start.
func fhChildID(at *fhPlace) uint64 {
	state := &getg().fh
	return fhMix(state.id, state.streams.next(fhGo, at)) | 1
}

// fhTimerParent returns the test, id and site for the function of a time.AfterFunc. The id is 0 if the caller belongs to no test.
//
//go:linkname fhTimerParent
func fhTimerParent() (test unsafe.Pointer, id uint64, site uintptr) {
	state := &getg().fh
	if !fhActive() || state.test == nil || state.test.countsAllocations.Load() {
		return nil, 0, 0
	}
	var at fhPlace
	fhLocate(&at)
	return unsafe.Pointer(state.test), fhChildID(&at), at.pc
}

// fhOnTimerFuncStart gives each firing of a timer an id of its own, or they would all draw the same numbers.
//
//go:linkname fhOnTimerFuncStart
func fhOnTimerFuncStart(test unsafe.Pointer, id uint64, site uintptr, firings *uint32) {
	state := &getg().fh
	state.test, state.id = (*fhTest)(test), fhMix(id, uint64(atomic.Xadd(firings, 1)))|1
	if fhInterleaving {
		fhRestartTurns(site)
	}
}

// fhBeginTest derives the goroutine's id from its test's name, so that a seed means the same alone as among others.
//
//go:linkname fhBeginTest
func fhBeginTest(name string, level int) {
	if !fh.on || level == 0 {
		return
	}
	state, test := &getg().fh, fhNew[fhTest]()
	nameHash := fhStableNameHash(name)
	test.id = fhMix(nameHash, fhCountRun(nameHash)) | 1
	if name != "" {
		kept := fhNewSlice[byte](len(name))
		test.name = unsafe.String(&kept[0], copy(kept, name))
	}
	parent := state.test
	if level == 1 {
		parent = nil
	}
	test.clock = fhClockFor(parent)
	fhTraceTest(test, parent)
	fhAssignDelays(test, fhHash(name))
	state.streams.reset()
	state.id, state.test, state.children = test.id, test, 0
	if fhInterleaving {
		fhRestartTurns(0)
	}
}

// fhStableNameHash hashes a name as far as its first long number. That may be the time
// or part of a temporary path, and would give a seed another meaning in every run.
func fhStableNameHash(name string) uint64 {
	const long = 8
	digits := 0
	for i := range len(name) {
		digits++
		if name[i] < '0' || name[i] > '9' {
			digits = 0
		}
		if digits == long {
			return uint64(fhHash(name[:i+1-long]))
		}
	}
	return uint64(fhHash(name))
}

func fhOnReadMemStats() {
	test := getg().fh.test
	if test != nil {
		test.countsAllocations.Store(true)
	}
}
