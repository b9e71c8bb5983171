package check

import "runtime/debug"

// TuneCollector makes garbage collection rarer until the returned function is called.
// A search keeps almost nothing and allocates fast, so it would otherwise collect every few milliseconds.
func TuneCollector() (restore func()) {
	const percent, softLimit = 800, 1 << 30
	oldPercent, oldLimit := debug.SetGCPercent(percent), debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(oldLimit, softLimit))
	return func() {
		debug.SetGCPercent(oldPercent)
		debug.SetMemoryLimit(oldLimit)
	}
}
