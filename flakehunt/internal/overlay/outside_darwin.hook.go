//go:build ignore

package runtime

// What Linux can be asked is estimated here from real time, so replays are less often exact.

// fhLoopbackTime is how long bytes may take to cross the loopback interface, in nanoseconds.
const fhLoopbackTime = 1e6

func fhProcessorTime() int64 { return nanotime() }

func fhHasUnsentBytes(int) bool { return false }

func fhThreadSleeps(_ *m, stalled int64) bool { return stalled > 5e6 }
