package check

import (
	"math"
	"runtime/debug"
)

// LimitMemory makes garbage collection work harder as the process nears 1 GB, unless GOMEMLIMIT
// is set. It would otherwise let the heap grow to twice what a long scenario needs.
func LimitMemory() (restore func()) {
	const softLimit = 850 << 20
	old := debug.SetMemoryLimit(-1)
	if old == math.MaxInt64 {
		debug.SetMemoryLimit(softLimit)
	}
	return func() { debug.SetMemoryLimit(old) }
}

// TuneCollector makes garbage collection rarer until the returned function is called.
// A search keeps almost nothing and allocates fast, so it would otherwise collect every few milliseconds.
func TuneCollector() (restore func()) {
	const percent = 800
	oldPercent, restoreLimit := debug.SetGCPercent(percent), LimitMemory()
	return func() {
		debug.SetGCPercent(oldPercent)
		restoreLimit()
	}
}
