//go:build ignore

package runtime

// Who holds and who waits for each lock, for the story of a deadlock or a leak.

import "unsafe"

// What happens to a lock. The patches in locks.go pass these numbers.
const (
	fhWantsLock = iota
	fhTakesLock
	fhTakesSharedLock
	fhReleasesLock
	fhReleasesSharedLock
)

type fhHeldLock struct {
	address, pc uintptr
	goroutine   uint32
	shared      bool
}

//go:linkname fhOnLockEvent
func fhOnLockEvent(mutex unsafe.Pointer, event int) {
	gp := getg()
	if fhSteps.limit == 0 || !fhHasTurn(gp) {
		return
	}
	lock := fhHeldLock{address: uintptr(mutex), goroutine: fhShortID(gp), shared: event == fhTakesSharedLock || event == fhReleasesSharedLock}
	switch event {
	case fhWantsLock:
		gp.fh.turns.wantedLock = lock.address
	case fhTakesLock, fhTakesSharedLock:
		stop, _ := fhNearestSite(fhAfterSync)
		lock.pc = stop.pc
		if fhSteps.heldLocksLength < len(fhSteps.heldLocks) {
			fhSteps.heldLocks[fhSteps.heldLocksLength] = lock
			fhSteps.heldLocksLength++
		}
	default:
		fhForgetLock(lock)
	}
}

// fhForgetLock prefers the releasing goroutine's own hold, but any goroutine may release a lock.
func fhForgetLock(released fhHeldLock) {
	held, found := fhSteps.heldLocks[:fhSteps.heldLocksLength], -1
	for i, lock := range held {
		if lock.address == released.address && lock.shared == released.shared && (found < 0 || lock.goroutine == released.goroutine) {
			found = i
		}
	}
	if found >= 0 {
		copy(held[found:], held[found+1:])
		fhSteps.heldLocksLength--
	}
}

func fhWaitsForLock(gp *g) bool {
	return gp.waitreason == waitReasonSyncMutexLock || gp.waitreason == waitReasonSyncRWMutexLock || gp.waitreason == waitReasonSyncRWMutexRLock
}

// fhIsBlocked reports whether the goroutine waits on a channel or on package sync.
func fhIsBlocked(gp *g) bool {
	if readgstatus(gp)&^_Gscan != _Gwaiting && !fhIsUnreachable(gp) {
		return false
	}
	reason := gp.waitreason.String()
	return fhHasPrefix(reason, "chan ") || fhHasPrefix(reason, "select") || fhHasPrefix(reason, "sync.")
}

func fhWriteWaits() {
	forEachGRace(func(gp *g) {
		if gp.fh.id == 0 || gp.fh.turns.stop.pc == 0 || !fhIsBlocked(gp) {
			return
		}
		var r fhRecord
		r.beginFor("wait", gp)
		r.stopPoint(gp)
		r.end()
		for _, lock := range fhSteps.heldLocks[:fhSteps.heldLocksLength] {
			if !fhWaitsForLock(gp) || lock.address != gp.fh.turns.wantedLock {
				continue
			}
			// A writer that waits for readers has taken the inner mutex already.
			if gp.waitreason != waitReasonSyncRWMutexLock || lock.shared {
				r.beginIn("holder", nil)
				r.number(int(lock.goroutine))
				r.line(lock.pc)
				r.end()
			}
		}
	})
}
