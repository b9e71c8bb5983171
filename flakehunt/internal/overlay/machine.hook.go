//go:build ignore

package runtime

// What the hooks for the differences between machines share: their settings, sites and records.

import "unsafe"

// Further kinds of site, in the order of laterKinds in vary/site.go.
const (
	fhStreamRead = (iota + 1) << 24
	fhPortRelease
	fhPoolGet
	fhCollection
	fhDirRead
	fhEnvRead
	fhFileCreate
	fhCoarseRead
	fhFileTimeRead
	fhProgramWrite
)

var fhMachine struct {
	crypto                 bool
	shortReads, takenPorts bool
	dropsPooled, collects  bool
	lateExec               bool
	dirOrder               uint64
	resolution, fileLag    int64
}

func fhSetMachine(key string, n [4]uint64) {
	switch key {
	case "crypto":
		fhMachine.crypto = n[0] != 0
	case "pointers":
		if n[0] != 0 {
			fhPointerNames, fhNamesPointers = fhNew[[1 << 16]fhWord](), true
		}
	case "io":
		fhMachine.shortReads, fhMachine.takenPorts, fhMachine.lateExec = n[0] != 0, n[1] != 0, n[2] != 0
	case "gc":
		fhMachine.dropsPooled, fhMachine.collects = n[0] != 0, n[1] != 0
	case "dir":
		fhMachine.dirOrder = n[0]
	case "resolution":
		fhMachine.resolution = int64(n[0])
	case "filelag":
		fhMachine.fileLag, fhFileTimesFrom = int64(n[0]), fhRealWall()
	}
}

// Tags that keep these hooks' words in fhWords apart.
const (
	fhPassesTag = iota + 1<<62
	fhUsesTag
	fhCryptoDrawsTag
	fhCollectionsLeftTag
	fhCollectionsDoneTag
	fhFileTimeTag
)

func fhTestAddress() uint64 { return uint64(uintptr(unsafe.Pointer(getg().fh.test))) }

// fhPassAtSite counts the test's passes through the calling site, from 1. It is 0 if there is
// no site, if the call came by way of skipVia, or if a split leaves the site out.
func fhPassAtSite(kind int, skipVia uint64) uint64 {
	if !fhActive() {
		return 0
	}
	var at fhPlace
	fhLocate(&at)
	if at.pc == 0 || at.via&skipVia != 0 {
		return 0
	}
	fhTraceVisit(kind, &at, false)
	if fhSiteGetsOther(kind, &at) {
		return 0
	}
	return fhCountPass(kind, &at)
}

func fhCountPass(kind int, at *fhPlace) uint64 {
	passes := fhWordFor(fhMix(fhPassesTag, fhTestAddress()), uint64(at.id(kind)))
	if passes == nil {
		return 1 << 32
	}
	return passes.Add(1)
}

func fhCountsAllocations() bool {
	test := getg().fh.test
	return test != nil && test.countsAllocations.Load()
}

// fhNoteUse reports, once for each test and site, that the user's code depends on something that a hunt can vary.
//
//go:linkname fhNoteUse
func fhNoteUse(what, name string) {
	if !fh.trace || !fhActive() {
		return
	}
	var at fhPlace
	fhLocate(&at)
	noted := fhWordFor(fhMix(fhUsesTag, fhTestAddress()), fhMix(uint64(fhHash(what))<<32|uint64(fhHash(name)), uint64(at.line)))
	if at.pc != 0 && noted != nil && noted.CompareAndSwap(0, 1) {
		fhWriteUse(what, name, at.pc)
	}
}

//go:noinline
func fhWriteUse(what, name string, pc uintptr) {
	var r fhRecord
	r.begin("uses")
	r.text(what)
	r.text(name)
	r.line(pc)
	r.end()
}

//go:linkname fhWriteRecord
//go:noinline
func fhWriteRecord(tag, first, second string) {
	var r fhRecord
	r.begin(tag)
	r.text(first)
	r.text(second)
	r.end()
}

//go:linkname fhGoroutineNumber
func fhGoroutineNumber() uint64 { return getg().goid }

//go:linkname fhHasShortReads
func fhHasShortReads() bool { return fhMachine.shortReads }

//go:linkname fhCutsRead
func fhCutsRead() bool { return fhPassAtSite(fhStreamRead, 0) > 0 }

//go:linkname fhHasTakenPorts
func fhHasTakenPorts() bool { return fhMachine.takenPorts }

// fhTakesPort spares all but a site's first port, so that code which tries again succeeds.
//
//go:linkname fhTakesPort
func fhTakesPort() bool { return fhPassAtSite(fhPortRelease, 0) == 1 }

// fhDirOrder is the order of a listing: 0 the file system's, 1 sorted, 2 reversed, or else a seed.
//
//go:linkname fhDirOrder
func fhDirOrder() uint64 {
	if fhMachine.dirOrder != 0 && fhReadGetsOther(fhDirRead, 0) {
		return fh.other
	}
	return fhMachine.dirOrder
}

//go:linkname fhDirRank
func fhDirRank(seed uint64, name string) uint64 { return fhMix(seed, uint64(fhHash(name))) }

//go:linkname fhHidesVariable
func fhHidesVariable() bool { return fhReadGetsOther(fhEnvRead, 0) }

//go:linkname fhHidesUmask
func fhHidesUmask() bool { return fhReadGetsOther(fhFileCreate, 0) }
