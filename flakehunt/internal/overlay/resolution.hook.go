//go:build ignore

package runtime

import (
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname
)

const fhMicrosecond = 1000

// fhTick is the reading that a coarse clock still shows. A tick starts at a read, so that whether two
// reads are equal does not depend on chance. It ends early at anything that could tell a stale
// reading from the real time: another goroutine's read, a timer, a file or a socket.
var fhTick struct {
	mu        mutex
	reader    atomic.Uint64 // the goroutine's number; 0 once the tick has ended
	sec, mono int64
	began     int64 // after the hooks' own work, which the first pass through a site makes long
	nsec      int32
}

//go:linkname fhClockIsCoarse
func fhClockIsCoarse() bool { return fhMachine.resolution > fhMicrosecond }

//go:linkname fhEndTick
//go:nosplit
func fhEndTick() {
	if fhMachine.resolution > fhMicrosecond {
		fhTick.reader.Store(0)
	}
}

//go:linkname fhCoarsen
func fhCoarsen(sec int64, nsec int32, mono int64) (int64, int32, int64) {
	if fhMachine.resolution == 0 || fhInBubble(getg()) {
		return sec, nsec, mono
	}
	coarse := fhPassAtSite(fhCoarseRead, 0) > 0
	if coarse {
		nsec -= nsec % fhMicrosecond
	}
	if !fhClockIsCoarse() {
		return sec, nsec, mono
	}
	lock(&fhTick.mu)
	if coarse && fhTick.reader.Load() == getg().goid && mono-fhTick.began < fhMachine.resolution {
		sec, nsec, mono = fhTick.sec, fhTick.nsec, fhTick.mono
	} else {
		fhTick.sec, fhTick.nsec, fhTick.mono, fhTick.began = sec, nsec, mono, fhNanotime()
		fhTick.reader.Store(getg().goid)
	}
	unlock(&fhTick.mu)
	return sec, nsec, mono
}

// fhFileTimesFrom is when the process started. Older files keep their times.
var fhFileTimesFrom int64

func fhRealWall() int64 {
	sec, nsec, _ := time_now()
	return sec*1e9 + int64(nsec)
}

// fhFileTime puts a time that the kernel gave a file on the test's clock, and makes it lag.
// One stamp is always shown as the same time, although the clock's shift can change.
//
//go:linkname fhFileTime
func fhFileTime(stamp int64) (shown int64, lags bool) {
	const kernelLag = 10e6
	fhNoteUse("file-time", "")
	if fhMachine.fileLag == 0 || stamp < fhFileTimesFrom-kernelLag || stamp > fhRealWall() {
		return 0, false
	}
	fhPassAtSite(fhFileTimeRead, 0)
	first := fhWordFor(fhFileTimeTag, uint64(stamp))
	if first == nil {
		return 0, false
	}
	first.CompareAndSwap(0, uint64(stamp+fhCurrentClock().shift.Load()-fhMachine.fileLag))
	return int64(first.Load()), true
}

// fhKeepFileTime has a time that the test gives a file read back as it is.
//
//go:linkname fhKeepFileTime
func fhKeepFileTime(stamp int64) {
	if fhMachine.fileLag == 0 {
		return
	}
	first := fhWordFor(fhFileTimeTag, uint64(stamp))
	if first != nil {
		first.Store(uint64(stamp))
	}
}
