//go:build ignore

package testing

// The build that package probe instruments calls these hooks around each statement. A step is one such
// call in a test file, on the goroutine of a test that runs before the victim. See probe.Settings.

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	_ "unsafe" // for go:linkname
)

//go:linkname fhGoroutineNumber runtime.fhGoroutineNumber
func fhGoroutineNumber() uint64

//go:linkname fhWriteRecord runtime.fhWriteRecord
func fhWriteRecord(tag, first, second string)

//go:linkname fhDropSpawnsOf runtime.fhDropSpawnsOf
func fhDropSpawnsOf(goroutine uint64)

// The kinds of mark, as in probe/instrument.go.
const (
	fhBeforePlain = iota
	fhBeforeCall
	fhAfterOther
	fhAfterAssignment
)

type fhMark struct {
	file       string
	line, kind int
}

func (m fhMark) String() string { return m.file + ":" + strconv.Itoa(m.line) }

// fhStatementBetween is the statement that ran between two marks. They belong to different
// statements where a function returns, or after the condition of an if or a loop.
func fhStatementBetween(from, to fhMark) fhMark {
	switch {
	case from.kind == fhBeforeCall && to.kind != fhAfterAssignment, to.file == "":
		return from
	case to.kind == fhAfterOther || to.kind == fhAfterAssignment:
		return to
	}
	return from
}

type fhProbedTest struct {
	t      *T
	victim bool
}

var fhProbe struct {
	on         bool
	victim     string
	victimRun  int
	stop, save int
	undo       []string
	watch      string
	temp       string
	symbols    string

	mu                   sync.Mutex
	tests                map[uint64]fhProbedTest // by goroutine
	runs                 int                     // of the victim, so far
	steps, reportedSteps int
	saved                *fhSavedState
	savedAt, lastMark    fhMark
	caller               string
	// watched is the goroutine that is in the saved step, and watchesLeft bounds the comparisons.
	watched     atomic.Uint64
	watchesLeft int
	watchedSum  uint64
}

func init() {
	p := &fhProbe
	text := os.Getenv("FLAKEHUNT_PROBE")
	if text == "" {
		return
	}
	os.Unsetenv("FLAKEHUNT_PROBE")
	p.on, p.tests = true, map[uint64]fhProbedTest{}
	for _, item := range strings.Split(text, "\n") {
		key, value, _ := strings.Cut(item, "=")
		number, _ := strconv.Atoi(value)
		switch key {
		case "victim":
			p.victim = value
		case "run":
			p.victimRun = number
		case "stop":
			p.stop = number
		case "save":
			p.save = number
		case "undo":
			p.undo = append(p.undo, value)
		case "watch":
			p.watch = value
		case "temp":
			p.temp = value
		case "symbols":
			p.symbols = value
		}
	}
}

func fhProbeBegin(t *T) {
	p := &fhProbe
	if !p.on || t.level == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if t.name == p.victim {
		p.runs++
	}
	top, _, _ := strings.Cut(t.name, "/")
	p.tests[fhGoroutineNumber()] = fhProbedTest{t: t, victim: top == p.victim && p.runs >= p.victimRun}
}

// FlakehuntStep marks a statement of a test file.
func FlakehuntStep(file string, line, kind int) {
	if !fhProbe.on {
		return
	}
	stopped := fhTakeStep(fhMark{file, line, kind})
	if stopped != nil {
		stopped.SkipNow()
	}
}

// fhTakeStep returns the test that must end here, if any.
func fhTakeStep(mark fhMark) *T {
	p := &fhProbe
	p.mu.Lock()
	defer p.mu.Unlock()
	test, known := p.tests[fhGoroutineNumber()]
	switch {
	case !known:
		return nil
	case test.victim:
		fhOnVictimStep()
		return nil
	}
	p.steps++
	switch {
	case p.steps == p.save:
		fhBeginSavedStep(mark)
	case p.savedAt.file != "":
		fhEndSavedStep(mark)
	}
	// Deferred calls and cleanups run as they would have.
	if p.steps == p.stop || p.stop > 0 && p.steps > p.stop && !test.t.Skipped() && !test.t.cleanupStarted.Load() {
		return test.t
	}
	return nil
}

func fhBeginSavedStep(mark fhMark) {
	const mostWatches = 2000
	p := &fhProbe
	p.savedAt, p.lastMark, p.caller, p.saved = mark, mark, fhOutermostTestLine(), fhSaveState()
	if slices.ContainsFunc(p.undo, func(state string) bool { return strings.HasPrefix(state, "goroutine ") }) {
		fhDropSpawnsOf(fhGoroutineNumber())
	}
	if p.watch != "" {
		p.watchesLeft, p.watchedSum = mostWatches, p.saved.sum(p.watch)
		p.watched.Store(fhGoroutineNumber())
	}
}

func fhEndSavedStep(mark fhMark) {
	p := &fhProbe
	fhDropSpawnsOf(0)
	if p.watched.Swap(0) != 0 {
		fhReportChange(mark)
	}
	fhWriteRecord("probe", "statement", fhStatementBetween(p.savedAt, mark).String())
	fhWriteRecord("probe", "caller", p.caller)
	p.savedAt = fhMark{}
}

// FlakehuntWatch marks a statement of the code under test.
func FlakehuntWatch(file string, line, kind int) {
	p := &fhProbe
	if p.watched.Load() == fhGoroutineNumber() && p.watchesLeft > 0 {
		fhReportChange(fhMark{file, line, kind})
		p.watchesLeft--
	}
}

func fhReportChange(mark fhMark) {
	p := &fhProbe
	if p.watchesLeft == 0 {
		return
	}
	sum := p.saved.sum(p.watch)
	if sum != p.watchedSum {
		fhWriteRecord("probe", "write", fhStatementBetween(p.lastMark, mark).String())
	}
	p.watchedSum, p.lastMark = sum, mark
}

func fhOnVictimStep() {
	p := &fhProbe
	if p.steps != p.reportedSteps {
		p.reportedSteps = p.steps
		fhWriteRecord("probe", "steps", strconv.Itoa(p.steps))
	}
	if p.savedAt.file != "" {
		fhEndSavedStep(fhMark{})
	}
	if p.saved == nil {
		return
	}
	for _, state := range p.saved.changes() {
		fhWriteRecord("probe", "changed", state)
	}
	p.saved.undo(p.undo)
	p.saved = nil
}

// fhOutermostTestLine is the line of the test's own function from which a helper was reached.
func fhOutermostTestLine() (line string) {
	var pcs [64]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasSuffix(frame.File, "_test.go") {
			line = frame.File + ":" + strconv.Itoa(frame.Line)
		}
	}
	return line
}
