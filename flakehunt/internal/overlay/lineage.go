package overlay

// lineage is what every hook needs: the settings, each goroutine's id and test,
// and the stock functions under the names that the hooks call.
var lineage = patchSet{
	patches: []patch{
		in("runtime/runtime2.go", "\tgcAssistBytes int64", "@; fh fhGoroutine").until(24),
		in("runtime/runtime2.go", "\tvalgrindStackID uintptr", "@; fh fhGoroutine").since(25),
		in("runtime/proc.go", "\tgoenvs()", "@; fhInit()"),
		in("runtime/proc.go", "\tnewg.startpc = fn.fn", "@; fhOnGoroutineStart(newg, callergp)"),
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
		in("time/sleep.go", "goFunc, f, nil)", "goFunc, fhWrapAfterFunc(f), nil)"),
	},
	imports: imports{"testing": {"func fhBeginTest(name string, level int)"}},
}
