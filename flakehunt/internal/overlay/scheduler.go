package overlay

// ifInterleaving guards a statement, so that it costs one load and a branch while the source is off.
func ifInterleaving(statement string) string { return "if fhInterleaving { " + statement + " }" }

const importInterleaving = "var fhInterleaving bool"

// scheduler sends every way to a user's goroutine through fhPick, and tells it when a turn ends.
var scheduler = patchSet{patches: []patch{
	in("runtime/proc.go", "\tif procresize(procs) != nil {", "\tprocs = fhStartScheduler(procs); @"),
	in("runtime/debug.go", "func GOMAXPROCS(n int) int {", "@ "+ifInterleaving("return fhSetProcs(n)")+";"),
	in("runtime/debug.go", "func SetDefaultGOMAXPROCS() {", "@ "+ifInterleaving("return")+";").since(25),

	// In findRunnable.
	in("runtime/proc.go", "\tnow, pollUntil, _ := pp.timers.check(0)",
		"\tvar now, pollUntil int64; if !fhInterleaving { now, pollUntil, _ = pp.timers.check(0) }").until(24),
	in("runtime/proc.go", "\tnow, pollUntil, _ := pp.timers.check(0, nil)",
		"\tvar now, pollUntil int64; if !fhInterleaving { now, pollUntil, _ = pp.timers.check(0, nil) }").since(25),
	in("runtime/proc.go", "if pp.schedtick%61 == 0 &&", "@ !fhInterleaving &&"),
	in("runtime/proc.go", "\t// local runq\n", "\t"+ifInterleaving("next := fhPick(pp); if next != nil { return next, false, false }; goto fhNothingToRun")+"@"),
	in("runtime/proc.go", "\t// We have nothing to do.\n", "fhNothingToRun:@"),
	in("runtime/proc.go", "\tgp, otherReady := beforeIdle(now, pollUntil)", "\t"+ifInterleaving("fhIdle(pp); goto top")+"; @"),

	in("runtime/proc.go", "func runqput(pp *p, gp *g, next bool) {", "@ if fhInterleaving && fhAdmit(gp) { return };"),
	// The P then never goes idle.
	in("runtime/proc.go", "func runqempty(pp *p) bool {", "@ "+ifInterleaving("return false")+";"),
	in("runtime/proc.go", "\toldp := gp.m.oldp.ptr()", "@; if fhLostTurn(gp) { oldp = nil }"),
	// sysmon takes the P from a blocked system call, and nothing else runs until it does.
	in("runtime/proc.go", "\t\tusleep(delay)", "\t\t"+ifInterleaving("delay = min(delay, 1000)")+"; @"),

	in("runtime/proc.go", "\tmp.waitlock = lock\n", "\t"+ifInterleaving("fhBeforePark()")+"; @"),
	in("runtime/proc.go", "\t\t\texecute(gp, true) // Schedule it back, never returns.\n\t\t}\n\t}", "@; "+ifInterleaving("fhAfterPark(gp)")),
	in("runtime/proc.go", "func gdestroy(gp *g) {", "@ "+ifInterleaving("fhOnGoroutineExit(gp)")+";"),
	in("runtime/coro.go", "\tgogo(&gnext.sched)", "\t"+ifInterleaving("fhOnCoroutineSwitch(gp, gnext)")+"; @"),
	in("runtime/sigqueue.go", "func signal_recv() uint32 {", "@ getg().fh.turns.awaitsSignal = true;"),

	// When the collector runs depends on real time, so only runtime.GC empties a sync.Pool.
	in("runtime/mgc.go", "\tif poolcleanup != nil", "@ && (work.userForced || !fhInterleaving)"),
}}
