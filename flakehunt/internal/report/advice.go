package report

import (
	"cmp"
	"strings"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// Advice says what to do about a finding.
type Advice struct {
	// In says whose line the cause was shown to act at. It is empty if no line was shown.
	In Owner `json:"in,omitempty"`
	// Fix is written from the evidence, and is empty for an unknown cause.
	Fix string `json:"fix,omitempty"`
	// Hint is the usual explanation of a well-known message, which no experiment confirmed.
	Hint string `json:"hint,omitempty"`
}

// Owner is the kind of code that a line is in.
type Owner string

// The owners.
const (
	InTest       Owner = "test"
	InCode       Owner = "code" // under test
	InDependency Owner = "dependency"
)

var ownerInWords = map[Owner]string{
	InTest: "The line is in the test. ", InCode: "The line is in the code under test. ", InDependency: "The line is in a dependency. ",
}

// ownerOf knows Go files only.
func ownerOf(at string) Owner {
	switch {
	case !strings.Contains(at, ".go:"):
		return ""
	case strings.Contains(at, "@v") || strings.HasPrefix(at, "vendor/") || strings.HasPrefix(at, "../"):
		return InDependency
	case strings.Contains(at, "_test.go:"):
		return InTest
	}
	return InCode
}

func (f Finding) advice() Advice {
	known := wellKnownMessage(f)
	if !f.Diagnosed() {
		return Advice{Hint: known.explanation}
	}
	a := Advice{In: ownerOf(f.Evidence.Site)}
	a.Fix = f.fix(a.In)
	if known.confirmedBy != nil && known.confirmedBy(f) {
		a.Fix = known.explanation
	} else {
		a.Hint = known.explanation
	}
	if f.Evidence.Site == f.At {
		a.Fix = ownerInWords[a.In] + a.Fix
	}
	return a
}

func remedyFor(in Owner, r vary.Remedy) string {
	if in == InCode {
		return cmp.Or(r.InCode, r.InTest)
	}
	return r.InTest
}

var remedyOfPattern = map[Pattern]vary.Remedy{
	RapidCase: {InTest: "rapid found a case that fails: fix the code or the property, and keep the case as a test of its own."},
	SpecOrder: {InTest: "Set up each spec's state in a BeforeEach, or mark the container Ordered if its specs are steps of one story."},
	OutlivesTest: {
		InTest: "Stop the goroutine and wait for it before the test returns, in a t.Cleanup.",
	},
	ShortRead:          {InTest: "One Read may return only part of what was sent: use io.ReadFull, or read up to a delimiter or a length."},
	PortTaken:          {InTest: "Keep the listener open and hand it on, or have the server listen on port 0 and ask it for its address."},
	ForkedWhileWriting: {InTest: "Write the program before the parallel tests start, or hold syscall.ForkLock.RLock while writing it."},
	PoolDropped: {
		InTest: "A sync.Pool may drop any item: do not assert on reuse, or give the test a pool of its own that keeps them.",
		InCode: "A sync.Pool may drop any item. If the code needs the item back, use a free list; if only the test does, do not assert on reuse.",
	},
	Collected: {InTest: "An object can be collected once its last use has passed: keep it with runtime.KeepAlive, or close it yourself, after what depends on it."},
	Umask: {
		InTest: "The umask clears bits of a new file's mode: call Chmod, or compare only the bits that matter.",
		InCode: "The umask clears bits of a new file's mode: call Chmod if the mode must be exact, or else have the test compare only the bits that matter.",
	},
	EqualReads: {
		InTest: "Two readings can be equal: accept that in the comparison, or pass in a clock that the test advances.",
		InCode: "Two readings can be equal: break ties with a counter if order or uniqueness matters, or let the test pass in a clock.",
	},
	WholeMicroseconds: {InTest: "Do not count on nanosecond digits: format with a fixed width, and compare times with Equal."},
	FileTimeLags:      {InTest: "A file's time comes from a coarser clock than time.Now: allow a second or two, or set it with os.Chtimes."},
}

func (f Finding) fix(in Owner) string {
	e := f.Evidence
	if r, known := remedyOfPattern[e.Pattern]; known {
		return remedyFor(in, r)
	}
	source := f.Cause.Source()
	switch {
	case source == nil: // a newer release's
		return ""
	case f.Cause == vary.RaceBuild:
		return "With -race, code is slower and allocates more, and sync.Pool drops items: allow for that, or skip the check in that build."
	case source == vary.Order || source == vary.Repeat:
		return f.fixSharedState(in)
	case source == vary.Schedule || source == vary.Interleave:
		return f.fixTiming(in)
	case source == vary.Clock && e.Boundary != "":
		return "Read the clock once, and derive both values from that reading."
	case source == vary.Clock && e.MarginMicros > 0:
		return "Time passes between the two reads: read the clock once, or allow for any gap."
	case source == vary.Clock && !e.Window.From.IsZero() && e.Window.To.IsZero():
		return "Something expires on that date: derive it from the present time, or pass in a fixed time."
	}
	return remedyFor(in, source.Remedy)
}

func (f Finding) fixSharedState(in Owner) string {
	e := f.Evidence
	if e.Pattern == NeedsPartners {
		return "Have " + vary.TopLevel(f.Test) + " do this set-up itself, or move it into a helper that both tests call."
	}
	if len(e.States) == 0 {
		return "Have each test set up the state it needs, and restore what it changes with t.Cleanup."
	}
	switch state := e.States[0]; state.Kind {
	case EnvironmentState:
		return remedyFor(in, vary.Remedy{
			InTest: "Use t.Setenv, which restores " + state.Name + " when the test ends.",
			InCode: "Call t.Setenv for " + state.Name + " in the test that gets here, which restores it, or keep the code from changing the environment.",
		})
	case DirectoryState:
		return remedyFor(in, vary.Remedy{
			InTest: "Use t.Chdir, which goes back when the test ends.",
			InCode: "Have the code use paths instead of changing directory, or call t.Chdir in the test that gets here.",
		})
	case FileState:
		return "Put the file under t.TempDir, which each run of a test has to itself."
	case GoroutineState:
		return remedyFor(in, vary.Remedy{
			InTest: "Stop the goroutine and wait for it in a t.Cleanup.",
			InCode: "Give the code a way to stop the goroutine and wait for it, and call that in a t.Cleanup.",
		})
	default:
		return remedyFor(in, vary.Remedy{
			InTest: "Give the test a value of its own in place of " + state.Name + ", or restore it in a t.Cleanup.",
			InCode: "Let callers pass in a value of their own in place of " + state.Name + ", or reset it in a t.Cleanup of the test that gets here.",
		})
	}
}

// fixTiming never tells a test to wait for what the code under test gets wrong.
func (f Finding) fixTiming(in Owner) string {
	e := f.Evidence
	startsLate := len(e.Delays) > 0 && (e.Delays[0].Kind == string(vary.Go) || e.Delays[0].Kind == string(vary.Timer))
	switch {
	case f.Symptom != Failure && ownerOf(f.FailsAt) == InCode:
		return "The code itself crashes or blocks in this order of events, which production can meet too. Order the steps there with a lock or a channel; a wait in the test would hide the bug."
	case e.Deadline != "":
		return "The time set at " + e.Deadline + " leaves too little room: make it far longer, or use testing/synctest or a fake clock."
	case e.Select != "":
		return "The select at " + e.Select + " then has several ready cases, and picks at random: check first the one that must win."
	case in == InCode && (startsLate || e.Pattern == NotWaitedFor):
		return "If the call promises that this work is done when it returns, have it wait for the work. If not, give the test an event to wait for, never a sleep."
	case in == InCode:
		return "Another goroutine can act between two steps here. Make them one operation, hold one lock across them, or signal only after the last; a wait in the test would hide the bug."
	}
	return "Wait for the event itself (a channel, a WaitGroup, synctest), not for an amount of time or an order that nothing ensures."
}
