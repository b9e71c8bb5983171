//go:build ignore

package runtime

import _ "unsafe" // for go:linkname

// A collection takes time, so a test gets few.
const fhCollectionsAfterEach, fhMostCollections = 4, 24

// fhAwaitCleanups is nil where cleanups share the queue of finalizers.
var fhAwaitCleanups func(timeout int64)

// fhDropsPooled leaves alone the standard library's pools, and a test that counts allocations.
//
//go:linkname fhDropsPooled
func fhDropsPooled() bool {
	const mostDrops = 8 // a pool's items can be slow to make
	if !fhMachine.dropsPooled || fhCountsAllocations() {
		return false
	}
	pass := fhPassAtSite(fhPoolGet, fhViaOther)
	return pass > 0 && pass <= mostDrops
}

// fhOnLifetimeMatters is called by the functions through which a program can tell when an object
// is collected. If their caller is outside the standard library, the test's next sites collect.
//
//go:linkname fhOnLifetimeMatters
func fhOnLifetimeMatters() {
	if !fhMachine.collects || !fhActive() || getg().fh.test == nil || fhCountsAllocations() {
		return
	}
	var caller [1]uintptr
	if callers(2, caller[:]) == 0 {
		return
	}
	file, _ := funcline(findfunc(caller[0]-1), caller[0]-1)
	left := fhWordFor(fhCollectionsLeftTag, fhTestAddress())
	if left != nil && !fhHasPrefix(file, fh.goroot) {
		left.Store(fhCollectionsAfterEach)
	}
}

//go:linkname fhMayCollect
func fhMayCollect() {
	if fhMachine.collects && fhActive() && !fhInBubble(getg()) && !fhCountsAllocations() {
		fhCollectAtNewSite()
	}
}

// fhCollectAtNewSite counts the sites that a split leaves out too, so that the others stay the same.
func fhCollectAtNewSite() {
	const longestWait = 100e6 // a finalizer may need a lock that this goroutine holds
	left, done := fhWordFor(fhCollectionsLeftTag, fhTestAddress()), fhWordFor(fhCollectionsDoneTag, fhTestAddress())
	if left == nil || done == nil || int64(left.Load()) <= 0 || done.Load() >= fhMostCollections {
		return
	}
	var at fhPlace
	fhLocate(&at)
	if at.pc == 0 || fhCountPass(fhCollection, &at) > 1 {
		return
	}
	left.Add(-1)
	done.Add(1)
	fhTraceVisit(fhCollection, &at, false)
	if !fhSiteGetsOther(fhCollection, &at) {
		GC()
		blockUntilEmptyFinalizerQueue(longestWait)
		if fhAwaitCleanups != nil {
			fhAwaitCleanups(longestWait)
		}
	}
}
