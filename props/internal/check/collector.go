package check

import "runtime"

// TuneCollector makes garbage collection rarer until the returned function is called.
// A search keeps almost nothing and allocates fast, so it would otherwise collect every few
// milliseconds. The collector counts the ballast as live, but its pages are never touched.
func TuneCollector() (restore func()) {
	ballast := make([]byte, 32<<20)
	return func() { runtime.KeepAlive(ballast) }
}
