package overlay

import "github.com/snag/snag/flakehunt/internal/vary"

// A patch changes one place in the standard library. Its anchor must occur
// exactly once, and its replacement adds no line, so tracebacks stay true.
type patch struct {
	// files are under GOROOT/src; the first that exists is patched.
	files  []string
	anchor string
	// replacement has @ where the anchor goes.
	replacement string
}

func in(file, anchor, replacement string) patch { return patch{[]string{file}, anchor, replacement} }

// A group is the patches behind one ability. They go in together or not at all.
type group struct {
	// source is turned off if the group does not fit. Without one, loss says what goes missing.
	source  vary.Source
	loss    string
	patches []patch
}

const (
	before      = "fhPauseBefore(false)"
	after       = "fhPauseAfter(false)"
	beforeMutex = "fhPauseBefore(true)"
	afterMutex  = "fhPauseAfter(true)"
)

// foundation is what every hook needs: the settings, each goroutine's lineage,
// and the stock functions under the names that the hooks call.
var foundation = []patch{
	in("runtime/runtime2.go", "\tvalgrindStackID uintptr", "@; fh fhGoroutine"),
	in("runtime/proc.go", "\tgoenvs()", "@; fhInit()"),
	in("runtime/proc.go", "\tnewg.startpc = fn.fn", "@; fhBorn(newg, callergp)"),
	in("runtime/proc.go", "func newproc(fn *funcval) {\n\tgp := getg()\n\tpc := sys.GetCallerPC()",
		"func newproc(fn *funcval) { fhSpawn(fn, sys.GetCallerPC()) }\nfunc fhStockSpawn(fn *funcval, pc uintptr) {\n\tgp := getg()"),
	in("runtime/rand.go", "func rand() uint64 {",
		"@ if fhActive() { return fhDrawOrStock(fhLayout) }; return fhStockRand() }; func fhStockRand() uint64 {"),
	in("runtime/rand.go", "uint64(uint32(rand()))", "uint64(uint32(fhStockRand()))"),
	in("runtime/time.go", "func timeSleep(ns int64) {",
		"@ if ns > 0 && ns < 1<<62 { ns += fhTimerLateness() }; fhStockSleep(ns) }; func fhStockSleep(ns int64) {"),
	in("os/tempfile.go", "runtime_rand runtime.rand", "runtime_rand runtime.fhUnseededRand"),
	in("testing/testing.go", "\tfn(t)\n", "\tfhBeginTest(t.name, t.level); fn(t)\n"),
	in("testing/fuzz.go", "\tfn(f)\n", "\tfhBeginTest(f.name, 1); fn(f)\n"),
	in("testing/run_example.go", "\teg.F()", "\tfhBeginTest(eg.Name, 1); @"),
	in("time/sleep.go", "goFunc, f, nil)", "goFunc, fhBequeath(f), nil)"),
}

// hashKeyFiles: the key moved in Go 1.27.
var hashKeyFiles = []string{"internal/runtime/maps/runtime_alg.go", "runtime/alg.go"}

var groups = []group{
	{source: vary.Map, patches: []patch{
		in("internal/runtime/maps/table.go", "it.entryOffset = rand()", "it.entryOffset = fhMapOffset()"),
		in("internal/runtime/maps/table.go", "it.dirOffset = rand()", "it.dirOffset = it.entryOffset >> 32"),
		// Its order comes from the layout alone; the draw only makes the call a site.
		in("sync/map.go", "func (m *Map) Range(f func(key, value any) bool) {", "@ fhMapOffset();"),
		// A fixed hash key and heap base make a large map's layout follow the seed.
		{hashKeyFiles, "key[i] = bootstrapRand()", "key[i] = uint64(i+1) * 0x9e3779b97f4a7c15"},
		{hashKeyFiles, "key[i] = uintptr(bootstrapRand())", "key[i] = uintptr(uint64(i+1) * 0x9e3779b97f4a7c15)"},
		in("runtime/malloc.go", "= uintptr(bootstrapRand()), 64", "= 0, 64"),
	}},
	{source: vary.Select, patches: []patch{
		in("runtime/select.go", "cheaprandn(uint32(norder + 1))", "fhPickCase(uint32(norder + 1))"),
	}},
	{source: vary.Rand, patches: []patch{
		in("math/rand/rand.go", "runtime_rand runtime.rand", "runtime_rand runtime.fhMathRand"),
		in("math/rand/rng.go", "\trng.tap = 0", "@; seed = int64(fhReseed(uint64(seed)))"),
		in("math/rand/v2/rand.go", "runtime_rand runtime.rand", "runtime_rand runtime.fhMathRand"),
		in("math/rand/v2/pcg.go", "&PCG{seed1, seed2}", "&PCG{fhReseed(seed1), fhReseed(seed2)}"),
		in("math/rand/v2/pcg.go", "func (p *PCG) Seed(seed1, seed2 uint64) {", "@ seed1, seed2 = fhReseed(seed1), fhReseed(seed2);"),
	}},
	{source: vary.Clock, patches: []patch{
		in("runtime/time.go", "\treturn time_now()", "\treturn fhNow()"),
	}},
	{source: vary.Schedule, patches: []patch{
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
		in("testing/testing.go", "runExamples(m.deps.MatchString, m.examples)", "@; fhAwaitLate()"),
		in("runtime/mstats.go", "func ReadMemStats(m *MemStats) {", "@ fhCountsAllocations();"),
	}},
	{source: vary.Memory, patches: []patch{
		in("runtime/mheap.go", "func (h *mheap) alloc(npages uintptr, spanclass spanClass) *mspan {", `@ if fhOverCap(npages) { throw("out of memory") };`),
	}},
	{loss: "the line that reads the time zone", patches: []patch{
		in("time/zoneinfo.go", "\tif l == &localLoc {\n\t\tlocalOnce.Do(initLocal)",
			"\tif l == &localLoc { if fhZoneHidden() { return &utcLoc }\n\t\tlocalOnce.Do(initLocal)"),
	}},
	{loss: "the line that reads the CPU count", patches: []patch{
		in("runtime/debug.go", "\tif n <= 0 {\n\t\tunlock(&sched.lock)\n\t\treturn ret", "\tif n <= 0 {\n\t\tunlock(&sched.lock)\n\t\treturn fhProcs(ret)"),
	}},
	{loss: "the test whose goroutine panics or exits", patches: []patch{
		in("runtime/proc.go", "func os_beforeExit(exitCode int) {", "@ fhTraceCrash();"),
		in("runtime/panic.go", "func fatalpanic(msgs *_panic) {", "@ fhTraceCrash();"),
	}},
	{loss: "which services the tests connect to", patches: []patch{
		in("net/sock_posix.go", "\ts, err := sysSocket(family, sotype, proto)", "\tdefer func() { fhOpened(fd, laddr, raddr) }(); @"),
	}},
}

// imports lists, by package, the runtime's hooks that its patches call.
var imports = map[string][]string{
	"internal/runtime/maps": {"fhMapOffset() uint64"},
	"math/rand":             {"fhReseed(seed uint64) uint64"},
	"math/rand/v2":          {"fhReseed(seed uint64) uint64"},
	"sync":                  {"fhPauseBefore(onMutex bool)", "fhPauseAfter(onMutex bool)", "fhMapOffset() uint64"},
	"testing":               {"fhBeginTest(name string, level int)", "fhAwaitLate()"},
	"time":                  {"fhTimerLateness() int64", "fhZoneHidden() bool"},
}
