package overlay

import "fmt"

// What happens to a lock, in the order of the constants in locks.hook.go.
const (
	wantsLock = iota
	takesLock
	takesSharedLock
	releasesLock
	releasesSharedLock
)

func lockEvent(mutex string, event int) string {
	return ifInterleaving(fmt.Sprintf("fhOnLockEvent(%s, %d)", mutex, event))
}

// locks follows who holds each lock. An RWMutex is known by its inner Mutex, which its writers take.
var locks = patchSet{
	patches: []patch{
		in("sync/mutex.go", beforeMutex+"; \tm.mu.Lock()", lockEvent("m", wantsLock)+"; @; "+lockEvent("m", takesLock)),
		in("sync/mutex.go", "\treturn m.mu.TryLock()", "\tif !m.mu.TryLock() { return false }; "+lockEvent("m", takesLock)+"; return true"),
		in("sync/mutex.go", "\tm.mu.Unlock()", lockEvent("m", releasesLock)+"; @"),
		in("sync/rwmutex.go", "\t\truntime_SemacquireRWMutexR(&rw.readerSem, false, 0)\n\t}",
			lockEvent("&rw.w", wantsLock)+"; @; "+lockEvent("&rw.w", takesSharedLock)),
		in("sync/rwmutex.go", "func (rw *RWMutex) RUnlock() {", "@ "+lockEvent("&rw.w", releasesSharedLock)+";"),
	},
	imports: imports{"sync": {"func fhOnLockEvent(mutex *Mutex, event int)"}},
}
