package overlay

import (
	"fmt"
	"time"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// repetitions loops around all that testing.M runs, examples included, so that each repetition has its own -test.timeout.
var repetitions = patchSet{
	patches: []patch{
		in("testing/testing.go", "\t\tdeadline := m.startAlarm()\n", "\tfhRepeat: fhBeginRepetition(); @"),
		in("testing/testing.go", "fhOnTestsEnd()\n", "fhOnTestsEnd(); if fhEndRepetition(testOk && fuzzTargetsOk && exampleOk) { goto fhRepeat }\n"),
		in("testing/testing.go", "func (c *common) Fail() {", "@ fhOnTestFails();"),
		in("testing/testing.go", "func (c *common) SkipNow() {", "@ fhOnTestSkips();"),
	},
	imports: imports{"testing": {"func fhBeginRepetition()", "func fhEndRepetition(passed bool) bool", "func fhOnTestFails()", "func fhOnTestSkips()"}},
}

// MostRepetitions is how many seeds one process takes. They must fit into an environment variable.
const MostRepetitions = 2000

// Repeat asks an interleaved process in virtual time to report its repetitions. With a TimeLimit it goes on, after its
// own conditions, with each of Further in turn. It stops at the first repetition that is not clean, or once the time is used.
type Repeat struct {
	Report    bool
	TimeLimit time.Duration
	// Further gives a repetition's seed to its draws too.
	Further []vary.Interleaving
}

// InOneProcess reports whether the process may have more than one repetition.
func (r Repeat) InOneProcess() bool { return r.TimeLimit > 0 }

func (r Repeat) hooks(leaks vary.Leaks) (items []string) {
	if r.Report {
		items = append(items, "report=1")
	}
	if r.InOneProcess() {
		anyLeftoverEnds := 0
		if leaks == vary.AllLeaks {
			anyLeftoverEnds = 1
		}
		items = append(items, fmt.Sprintf("repeat=%d:%d", int64(r.TimeLimit), anyLeftoverEnds))
	}
	for _, in := range r.Further {
		items = append(items, fmt.Sprintf("next=%d:%d", in.Seed, int64(in.Late)))
	}
	return items
}

// Repetition is one pass over a process's tests.
type Repetition struct {
	// Tests are in the order in which they began.
	Tests []TestTrace
	// Clean says that all passed, and left no goroutine that may be a leak. Only Repeat.InOneProcess looks.
	Clean bool
	// LeftBy is a test that left such a goroutine, or one that keeps running.
	LeftBy string
}

// Blamed lists the top-level tests that most likely kept the repetition from being clean.
func (r Repetition) Blamed() (tests []string) {
	for _, test := range r.Tests {
		if test.Failed || test.Test == r.LeftBy {
			tests = append(tests, vary.TopLevel(test.Test))
		}
	}
	if len(tests) == 0 && len(r.Tests) > 0 { // it crashed or hung
		tests = []string{vary.TopLevel(r.Tests[len(r.Tests)-1].Test)}
	}
	return tests
}

// TestTrace is what one test did in one repetition.
type TestTrace struct {
	Test            string
	Failed, Skipped bool
	// Path and Busy are set for a top-level test, and cover its subtests.
	Path Path
	Busy time.Duration
}

// Path is equal for runs of a test that went the same way, as far as the hooks can see.
type Path struct {
	// Steps is a hash of which goroutine took each step, and in what function.
	Steps uint64
	// Draws counts the random numbers, the iterations over maps and the choices of selects.
	Draws int
}

// openRepetition is the one that the next record belongs to.
func (t *Trace) openRepetition() *Repetition {
	if len(t.Repetitions) == 0 || t.Repetitions[len(t.Repetitions)-1].Clean {
		t.Repetitions = append(t.Repetitions, Repetition{})
	}
	return &t.Repetitions[len(t.Repetitions)-1]
}

func (t *Trace) addTestTrace(fields []string) {
	repetition := t.openRepetition()
	repetition.Tests = append(repetition.Tests, TestTrace{
		Test: intern(fields[1]), Failed: fields[2] == "failed", Skipped: fields[2] == "skipped",
		Path: Path{Steps: uint64(number(fields[3])), Draws: int(number(fields[4]))}, Busy: time.Duration(number(fields[5])),
	})
}
