//go:build ignore

package runtime

import (
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname
)

// fhDelay makes one of a test's passes through a site late.
type fhDelay struct {
	test, site uint32 // a test of 0 is every test
	hit, by    int64
	hits       atomic.Int64
}

func fhAssignDelays(test *fhTest, name uint32) {
	n := 0
	for i := range fh.delays {
		d := &fh.delays[i]
		if d.test == 0 || d.test == name {
			n++
		}
	}
	if n == 0 {
		return
	}
	test.pending.Store(int32(n))
	test.delays = fhNewSlice[fhDelay](n)
	for i := range fh.delays {
		d := &fh.delays[i]
		if d.test == 0 || d.test == name {
			n--
			test.delays[n] = fhDelay{site: d.site, hit: d.hit, by: d.by}
		}
	}
}

// fhMayDelay is the cheap check that most operations stop at.
func fhMayDelay() bool {
	gp := getg()
	test := gp.fh.test
	return test != nil && (fh.trace || test.pending.Load() > 0) && !fhInBubble(gp) && fhActive() && !test.countsAllocations.Load()
}

// fhLateness counts a pass through a site and returns its delay in nanoseconds.
func fhLateness(kind int, at *fhPlace, onMutex bool) (late int64) {
	if at.pc == 0 {
		return 0
	}
	fhTraceVisit(kind, at, onMutex)
	test := getg().fh.test
	for i := range test.delays {
		d := &test.delays[i]
		if d.site == at.id(kind) && d.hits.Add(1) == d.hit {
			test.pending.Add(-1)
			late += d.by
		}
	}
	for late > 0 && kind != fhTimer {
		latest, wake := fhLatestWake.Load(), fhNanotime()+late
		if wake <= latest || fhLatestWake.CompareAndSwap(latest, wake) {
			break
		}
	}
	return late
}

// fhLatestWake is when the last goroutine that was held back goes on.
var fhLatestWake atomic.Int64

// fhWaitForDelayed keeps the process alive for those goroutines after the last test, as a further test would.
//
//go:linkname fhWaitForDelayed
func fhWaitForDelayed() {
	const timeToAct = 2e6
	wake := fhLatestWake.Load()
	// In virtual time the tests can end right after a lateness that is long over.
	if wake != 0 && (!fhInterleaving || wake > fhNanotime()) {
		fhStockSleep(wake + timeToAct - fhNanotime())
	}
}

// fhPause may hold the goroutine at a synchronisation point. Those inside most
// standard packages are skipped: there are too many, and they are not the user's to fix.
func fhPause(kind int, onMutex bool) {
	if !fhMayDelay() {
		return
	}
	var at fhPlace
	fhLocate(&at)
	if at.via&fhViaOther == 0 {
		fhStockSleep(fhLateness(kind, &at, onMutex))
	}
}

//go:linkname fhPauseBefore
func fhPauseBefore(onMutex bool) {
	fhPause(fhBefore, onMutex)
	if fhInterleaving {
		fhYieldAtSite(fhBeforeSync)
	}
}

//go:linkname fhPauseAfter
func fhPauseAfter(onMutex bool) {
	fhPause(fhAfter, onMutex)
	if fhInterleaving {
		fhYieldAtSite(fhAfterSync)
	}
}

//go:linkname fhTimerLateness
func fhTimerLateness() int64 {
	if !fhMayDelay() {
		return 0
	}
	var at fhPlace
	fhLocate(&at)
	return fhLateness(fhTimer, &at, false)
}

// fhSpawn is a go statement. It sets the child's id, and may hold back either child or parent.
func fhSpawn(fn *funcval, pc uintptr) {
	if !fhActive() {
		fhStockSpawn(fn, pc)
		return
	}
	gp := getg()
	var at fhPlace
	fhLocate(&at)
	var childLate, parentLate int64
	if fhMayDelay() {
		childLate, parentLate = fhLateness(fhGo, &at, false), fhLateness(fhAfter, &at, false)
	}
	gp.fh.childID, gp.fh.childPC = fhChildID(&at), at.pc
	if childLate == 0 {
		fhStockSpawn(fn, pc)
	} else {
		var child *g
		systemstack(func() { child = newproc1(fn, gp, pc, true, waitReasonSleep) })
		wake := new(timer)
		wake.init(goroutineReady, child)
		wake.reset(fhNanotime()+childLate, 0)
	}
	fhStockSleep(parentLate)
	if fhInterleaving {
		fhYieldAtSite(fhAfterSync)
	}
}
