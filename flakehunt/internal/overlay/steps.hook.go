//go:build ignore

package runtime

// Records for overlay.Interleaving. Every run ends with a summary; the rest only goes out when steps are described.

// What a run involved that its seed does not decide, as in the Unseeded constants in steps.go.
const (
	fhUnseededSystemCall = 1 << iota
	fhUnseededOutside
	fhUnseededComputing
	fhReadFileTime
	fhJumpedPastIO
)

// fhMostSwitchRecords leaves room for corrections beyond vary.MostSwitches, so that a list which is too long shows as such.
const fhMostSwitchRecords = 5000

var fhSteps struct {
	limit           int // steps to describe for each test
	outsideTests    int // steps described that belong to no test
	switches        int
	hash            uint64 // of who took each step, and where it ended
	unseeded        int
	summaryIsOut    bool
	heldLocks       [256]fhHeldLock
	heldLocksLength int
}

func (r *fhRecord) beginFor(tag string, gp *g) {
	r.beginIn(tag, gp.fh.test)
	r.number(int(fhShortID(gp)))
}

func fhRecordStep(gp *g) {
	test, stop := gp.fh.test, &gp.fh.turns.stop
	described := &fhSteps.outsideTests
	if test != nil {
		described = &test.describedSteps
		fhSteps.hash = fhMix(fhSteps.hash+gp.fh.id, uint64(stop.kind)+stop.names)
	}
	if fhRepetition.reported {
		fhTraceStep(gp)
	}
	if *described < fhSteps.limit {
		*described++
		fhWriteStep(gp)
	}
}

//go:noinline
func fhWriteStep(gp *g) {
	var r fhRecord
	r.beginFor("step", gp)
	r.stopPoint(gp)
	r.end()
}

func (r *fhRecord) stopPoint(gp *g) {
	turns := &gp.fh.turns
	r.number(int(turns.count))
	r.number(turns.stop.kind)
	r.line(turns.stop.pc)
	r.number(int(fhNanotime() - fhTime.start))
	r.number(int(turns.timerLength))
	if turns.stop.kind == fhBlocks {
		r.text(gp.waitreason.String())
	} else {
		r.text("")
	}
}

// fhRecordSwitch reports a departure from the default order. A second report of one turn's lateness corrects the first.
func fhRecordSwitch(gp, to *g, late int64) {
	if fhSteps.limit > 0 && fhSteps.switches < fhMostSwitchRecords {
		fhSteps.switches++
		fhWriteSwitch(gp, to, late)
	}
}

//go:noinline
func fhWriteSwitch(gp, to *g, late int64) {
	var r fhRecord
	r.beginFor("switch", gp)
	r.stopPoint(gp)
	if to == nil {
		r.number(0)
	} else {
		r.number(int(fhShortID(to)))
	}
	r.number(int(late))
	r.end()
}

// fhWriteCrashStep describes the turn in which a test's goroutine ended the process.
func fhWriteCrashStep() {
	gp := fhScheduler.current.ptr()
	if gp != nil && gp.fh.test != nil && !fhDrain.began {
		gp.fh.turns.stop = fhStopPoint{kind: fhCrashes}
		fhWriteStep(gp)
	}
}

// fhWriteSummary runs when the process ends, however it ends.
//
//go:noinline
func fhWriteSummary() {
	if fhSteps.summaryIsOut {
		return
	}
	fhSteps.summaryIsOut = true
	fhWriteTestTraces() // of a repetition that crashed
	fhWriteHeldRecords()
	if fhSteps.limit > 0 {
		fhWriteCrashStep()
		fhWriteWaits()
	}
	ended := fhDrain.testsEndedAt
	if ended == 0 {
		ended = fhNanotime()
	}
	var r fhRecord
	r.beginIn("summary", nil)
	r.number(int(fhSteps.hash >> 1))
	r.number(int(fhScheduler.steps))
	r.number(fhSteps.unseeded)
	r.number(int(fhTime.wallStart))
	r.number(int(ended - fhTime.start))
	r.end()
}
