package failure

import (
	"regexp"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

// Crash is what the runtime prints as it ends the process: a message, then goroutines.
type Crash struct {
	text, message string
	goroutines    []stack
}

var (
	lateCall  = regexp.MustCompile(`in goroutine after (\S+) has completed`)
	recovered = regexp.MustCompile(` \[recovered[^\]]*\]`)
)

// ParseCrash reads output that starts at "panic: ", "fatal error: " or a signal's name.
func ParseCrash(text string) Crash {
	message, _, _ := strings.Cut(text, "\n")
	return Crash{text: text, message: recovered.ReplaceAllString(message, ""), goroutines: parseGoroutines(text)}
}

// Real reports whether there were goroutines, and not just a line that looked like a panic.
func (c Crash) Real() bool { return len(c.goroutines) > 0 }

// TimedOut reports the panic of -test.timeout.
func (c Crash) TimedOut() bool { return strings.HasPrefix(c.message, "panic: test timed out") }

// Deadlocked reports that the runtime found every goroutine blocked.
func (c Crash) Deadlocked() bool { return strings.Contains(c.message, "all goroutines are asleep") }

// OnTestGoroutine reports a panic that the testing package saw, and so reported as a failure first.
func (c Crash) OnTestGoroutine() bool {
	g := c.goroutines[0]
	return strings.HasPrefix(c.message, "panic: ") && (g.calls("testing.tRunner") || g.calls("testing.fRunner") || g.calls("testing.runExample"))
}

// Tests lists the names that the crash points to, the most likely first.
func (c Crash) Tests() []string {
	parts := lateCall.FindStringSubmatch(c.message)
	if parts != nil {
		return parts[1:]
	}
	return c.goroutines[0].tests()
}

// InHooks reports a crash inside the hooks that flakehunt adds to the runtime.
func (c Crash) InHooks() bool {
	for _, frame := range c.goroutines[0].frames {
		name, inRuntime := strings.CutPrefix(frame.Function, "runtime.")
		if !inRuntime && frame.Function != "panic" || strings.HasPrefix(name, "fhStock") {
			return false
		}
		if strings.HasPrefix(name, "fh") {
			return true
		}
	}
	return false
}

// Panic describes the crash as a failure.
func (c Crash) Panic(tree *srcfile.Tree) Failure {
	f := Failure{Symptom: report.Panic, Says: oneLine(c.message), Key: "panic", Output: c.text}
	if strings.Contains(c.message, "unexpected call to os.Exit(0)") {
		f.Symptom, f.Key = report.Exit, "exit"
	}
	g := c.goroutines[0]
	own := g.own(tree)
	if len(own) > 0 {
		f.At = own[0].Line
		f.Key += " " + own[0].name()
	}
	f.ConcurrentMapUse = strings.HasPrefix(c.message, "fatal error: concurrent map")
	if strings.HasSuffix(c.message, "out of memory") {
		f.Key = "out of memory" // whichever allocation came last
	}
	if tree.Owns(g.creator.Line.File) {
		f.Also = g.creator.Line
	}
	return f
}

// Hang describes the goroutine that keeps a test from ending. Busy says whether the process was computing meanwhile.
func (c Crash) Hang(tree *srcfile.Tree, test string, busy bool) Failure {
	f := Failure{Symptom: report.Timeout, Key: HangKey, Output: c.text, Says: "did not finish"}
	var stuck stack
	best := 0
	for _, g := range c.goroutines {
		score := g.hangScore(tree, test, busy)
		if score > best {
			stuck, best = g, score
		}
	}
	if best == 0 {
		return f
	}
	f.Stack = stuck.own(tree)
	f.At = f.Stack[0].Line
	state, _, _ := strings.Cut(stuck.header, ",")
	switch {
	case stuck.spinning() && busy:
		f.Symptom, f.Says = report.Livelock, "never stops running in "+f.Stack[0].name()
	case stuck.blocked():
		f.Symptom, f.Says = report.Deadlock, "blocked forever ("+state+") in "+f.Stack[0].name()
	default:
		f.Says = "still waiting (" + state + ") in " + f.Stack[0].name()
	}
	return f
}

func (s stack) spinning() bool { return strings.HasPrefix(s.header, "runn") }

func (s stack) blocked() bool {
	return slices.ContainsFunc([]string{"chan ", "select", "sync.", "semacquire"}, func(state string) bool { return strings.HasPrefix(s.header, state) })
}

// hangScore scores how well a goroutine explains the hang; 0 is not at all.
func (s stack) hangScore(tree *srcfile.Tree, test string, busy bool) int {
	own := s.own(tree)
	if len(own) == 0 {
		return 0
	}
	// A goroutine that waits inside the testing package only waits for other tests.
	inner := stack{frames: s.frames[:slices.Index(s.frames, own[0])]}
	if inner.calls("testing.") {
		return 0
	}
	score := 1
	if s.spinning() && busy {
		score += 16
	}
	if slices.ContainsFunc(s.tests(), func(name string) bool { return slices.Contains(strings.Split(test, "/"), name) }) {
		score += 8
	}
	if strings.Contains(s.header, "Mutex") {
		score += 4 // other blocked goroutines are probably waiting for this one
	}
	if s.calls("testing.tRunner") {
		score += 2
	}
	return score
}
