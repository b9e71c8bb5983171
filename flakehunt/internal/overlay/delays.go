package overlay

const (
	before      = "fhPauseBefore(false)"
	after       = "fhPauseAfter(false)"
	beforeMutex = "fhPauseBefore(true)"
	afterMutex  = "fhPauseAfter(true)"
)

var delays = patchSet{
	patches: []patch{
		in("time/sleep.go", "t := runtimeNano() + int64(d)", "@ + fhTimerLateness()"),
		in("runtime/chan.go", "\tchansend(c, elem, true, sys.GetCallerPC())", before+"; @; "+after),
		in("runtime/chan.go", "\tchanrecv(c, elem, true)", before+"; @; "+after),
		in("runtime/chan.go", "\t_, received = chanrecv(c, elem, true)", before+"; @; "+after),
		in("runtime/chan.go", "\treturn chansend(c, elem, false, sys.GetCallerPC())", before+"; @"),
		in("runtime/chan.go", "\treturn chanrecv(c, elem, false)", before+"; @"),
		in("runtime/chan.go", "func closechan(c *hchan) {", "@ "+before+"; fhStockClose(c); "+after+" }; func fhStockClose(c *hchan) {"),
		in("runtime/select.go", "block bool) (int, bool) {", "@ "+before+";"),
		in("runtime/select.go", "\treturn casi, recvOK", after+"; @"),
		in("sync/mutex.go", "\tm.mu.Lock()", beforeMutex+"; @"),
		in("sync/mutex.go", "\tm.mu.Unlock()", "@; "+afterMutex),
		// RWMutex.Lock and Unlock go through Mutex.
		in("sync/rwmutex.go", "func (rw *RWMutex) RLock() {", "@ "+beforeMutex+";"),
		in("sync/rwmutex.go", "\t\trw.rUnlockSlow(r)\n\t}", "@; "+afterMutex),
		in("sync/cond.go", "func (c *Cond) Wait() {", "@ "+before+";"),
		in("sync/cond.go", "\truntime_notifyListNotifyOne(&c.notify)", before+"; @; "+after),
		in("sync/cond.go", "\truntime_notifyListNotifyAll(&c.notify)", before+"; @; "+after),
		in("sync/waitgroup.go", "\twg.Add(-1)", before+"; @; "+after),
		in("sync/waitgroup.go", "func (wg *WaitGroup) Wait() {", "@ "+before+";"),
		in("testing/testing.go", "runExamples(m.deps.MatchString, m.examples)", "@; fhWaitForDelayed()"),
		in("runtime/mstats.go", "func ReadMemStats(m *MemStats) {", "@ fhOnReadMemStats();"),
	},
	imports: imports{
		"sync":    {"func fhPauseBefore(onMutex bool)", "func fhPauseAfter(onMutex bool)"},
		"testing": {"func fhWaitForDelayed()"},
		"time":    {"func fhTimerLateness() int64"},
	},
}
