package gotest

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// What a transcript keeps, in bytes; a clip keeps that much at either end.
const (
	maxLine       = 64 << 10
	maxLog        = 256 << 10
	maxTestOutput = 16 << 10
	maxCrash      = 512 << 10
	maxRaces      = 100
)

// frameMark comes before each status line under -test.v=test2json.
const frameMark = 0x16

// attempt is one run of one test within a process.
type attempt struct {
	name    string
	parent  *attempt
	outcome runner.Outcome // zero while it runs
	// A package and its _test package may each have a parallel test of this name, and the output does not tell
	// them apart. They are one attempt: copies counts those that have not finished, and paused those that wait.
	copies, paused int
	worst          runner.Outcome // of the finished copies
	children       int            // running now
	subtestFailed  bool
	since          time.Time
	active         time.Duration
	output         clip
}

// raceReport is the detector's text, and the test that was current then.
type raceReport struct {
	text   []byte
	during string
}

// transcript follows one process's output as it arrives, in bounded memory.
type transcript struct {
	mu       sync.Mutex
	unframed bool      // the output is that of plain -test.v
	escapes  bool      // Go 1.27 and later escape control bytes in test logs
	echo     io.Writer // gets the output without marks, if set
	trace    *overlay.Trace

	partial []byte
	log     clip
	outside clip // what was printed while no test was current

	attempts  []*attempt // in order of starting
	running   map[string]*attempt
	current   *attempt // the test that the next output belongs to
	failed    []*attempt
	events    int // status lines so far
	sawStatus bool

	lastEvent time.Time
	idle      time.Duration // the longest time with no test running

	crash *clip
	races []raceReport
	// A race report stands between two rules, and afterRule is set by the first.
	inRace, afterRule bool
	// raceBuild says that the binary has the detector, and raceConfirmed that the testing package reported a race too.
	raceBuild, raceConfirmed bool
	leaks                    vary.Leaks // which of them are failures
	inMessage                bool       // the last line was part of a t.Log
}

func newTranscript(trace *overlay.Trace, escapes bool, echo io.Writer) *transcript {
	return &transcript{
		trace: trace, escapes: escapes, echo: echo, running: map[string]*attempt{}, lastEvent: time.Now(),
		log: clip{limit: maxLog}, outside: clip{limit: maxTestOutput},
	}
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for line := range bytes.Lines(data) {
		if len(t.partial) > 0 || line[len(line)-1] != '\n' {
			t.partial = append(t.partial, line...)
			if line[len(line)-1] != '\n' {
				t.shorten()
				continue
			}
			line, t.partial = t.partial, t.partial[:0]
		}
		t.line(line)
	}
	return len(data), nil
}

// shorten passes on most of a huge line, and keeps what may be the start of a status line.
func (t *transcript) shorten() {
	if len(t.partial) > 2*maxLine {
		cut := len(t.partial) - maxLine
		t.output(t.partial[:cut])
		t.partial = t.partial[:copy(t.partial, t.partial[cut:])]
	}
}

func (t *transcript) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.partial) > 0 {
		t.output(append(t.partial, '\n'))
	}
	t.noteEvent()
}

func (t *transcript) line(line []byte) {
	if t.unframed {
		line = addFrameMark(line)
	}
	mark := bytes.LastIndexByte(line, frameMark)
	if mark < 0 {
		t.output(line)
		return
	}
	before, framed := line[:mark], strings.TrimRight(string(line[mark:]), "\r\n")
	if record, ours := strings.CutPrefix(framed, overlay.RecordMark); ours {
		t.trace.Add(record)
		// The record cut into a line of the test's, which goes on after it.
		t.partial = append(t.partial[:0], before...)
		return
	}
	// A mark inside a logged message is the test's own text.
	if mark > 0 && (failure.MessageStart.Match(before) || t.inMessage && len(before) >= 8 && len(bytes.TrimLeft(before, " ")) == 0 || t.escapes && before[mark-1] == escape) {
		t.output(line)
		return
	}
	if mark > 0 {
		t.output(append(bytes.Clone(before), '\n'))
	}
	status := strings.TrimLeft(framed[1:], " ")
	if !t.event(status) {
		t.output(line[mark+1:])
		return
	}
	t.sawStatus = true
	if !strings.HasPrefix(status, "=== NAME") || t.current != nil {
		t.record(line[mark+1:])
	}
}

// event applies a status line. One about a test that is not running is no event.
func (t *transcript) event(status string) bool {
	if status == "PASS" || status == "FAIL" {
		t.current, t.crash = nil, nil
		t.noteEvent()
		return true
	}
	kind, rest, _ := strings.Cut(status, " ")
	verb, name, _ := strings.Cut(rest, " ")
	name, _, _ = strings.Cut(strings.TrimLeft(name, " "), " ")
	test, outcome := t.running[name], outcomes[verb]
	switch {
	case kind == "===" && verb == "RUN" && test != nil:
		t.noteEvent()
		test.copies, test.since, t.current = test.copies+1, t.lastEvent, test
	case kind == "===" && verb == "RUN" && name != "":
		t.noteEvent()
		t.start(name)
	case kind == "===" && verb == "NAME":
		t.current = test
	case test == nil:
		return false
	case kind == "===" && verb == "PAUSE":
		t.noteEvent()
		test.paused, test.active = test.paused+1, test.active+t.lastEvent.Sub(test.since)
	case kind == "===" && verb == "CONT":
		t.noteEvent()
		test.paused, test.since, t.current = max(0, test.paused-1), t.lastEvent, test
	case kind == "---" && outcome != 0:
		t.noteEvent()
		t.finish(test, outcome)
	default:
		return kind == "==="
	}
	return true
}

var outcomes = map[string]runner.Outcome{"PASS:": runner.Passed, "FAIL:": runner.Failed, "SKIP:": runner.Skipped}

func (t *transcript) noteEvent() {
	now := time.Now()
	if len(t.running) == 0 {
		t.idle = max(t.idle, now.Sub(t.lastEvent))
	}
	t.lastEvent, t.inMessage = now, false
	t.events++
}

func (t *transcript) start(name string) {
	test := &attempt{name: strings.Clone(name), copies: 1, since: t.lastEvent, output: clip{limit: maxTestOutput}}
	// A slash in a name looks like nesting, so the parent is the longest prefix that runs.
	for prefix := name; test.parent == nil && strings.Contains(prefix, "/"); {
		prefix = prefix[:strings.LastIndexByte(prefix, '/')]
		test.parent = t.running[prefix]
	}
	if test.parent != nil {
		test.parent.children++
	}
	if test.parent != nil && t.unframed {
		t.endEarlierSiblings(test)
	}
	t.attempts, t.running[test.name], t.current = append(t.attempts, test), test, test
}

func (t *transcript) finish(test *attempt, outcome runner.Outcome) {
	if outcome == runner.Failed && test.worst != runner.Failed {
		t.addFailed(test)
	}
	test.worst, test.copies = max(test.worst, outcome), test.copies-1
	if test.copies > 0 {
		return
	}
	if test.paused == 0 {
		test.active += t.lastEvent.Sub(test.since)
	}
	test.outcome = test.worst
	delete(t.running, test.name)
	t.current = test.parent
	if test.parent != nil {
		test.parent.children--
		test.parent.subtestFailed = test.parent.subtestFailed || test.outcome == runner.Failed
	}
	switch {
	case test.outcome != runner.Failed:
		test.output = clip{limit: maxTestOutput}
	case strings.HasPrefix(test.name, "Example"):
		t.current = test // its got and want follow the result
	}
}

// leaves lists the tests that are running themselves, not paused or waiting for subtests, oldest first.
func (t *transcript) leaves() []*attempt {
	var leaves []*attempt
	for _, test := range t.attempts {
		if test.outcome == 0 && test.paused < test.copies && test.children == 0 {
			leaves = append(leaves, test)
		}
	}
	return leaves
}

func (t *transcript) output(line []byte) {
	if t.escapes {
		line = unescape(line)
	}
	t.record(line)
	t.inMessage = bytes.HasPrefix(line, []byte("    "))
	t.raceConfirmed = t.raceConfirmed || len(t.races) > 0 && bytes.Contains(line, []byte(": race detected "))
	crashStart := 0
	if len(line) > 0 && line[0] != ' ' && line[0] != '\t' {
		crashStart = t.watchFor(line)
	}
	switch {
	case t.inRace:
		race := &t.races[len(t.races)-1]
		if len(race.text) < maxLine {
			race.text = append(race.text, line...)
		}
	case t.current != nil:
		t.current.output.add(line)
	default:
		t.outside.add(line)
	}
	if t.crash != nil {
		t.crash.add(line[crashStart:])
	}
}

func (t *transcript) record(line []byte) {
	if t.escapes && bytes.Contains(line, []byte(failure.ErrorMark)) {
		line = bytes.ReplaceAll(line, []byte(failure.ErrorMark), nil)
	}
	t.log.add(line)
	if t.echo != nil {
		_, _ = t.echo.Write(line)
	}
}

var crashStarts = [][]byte{[]byte("panic: "), []byte("fatal error: "), []byte("SIGQUIT: "), []byte("SIGSEGV: "), []byte("SIGABRT: "), []byte("SIGBUS: ")}

// watchFor notices where a race report or a crash begins.
func (t *transcript) watchFor(line []byte) (crashStart int) {
	switch {
	case t.raceBuild && t.afterRule && bytes.HasPrefix(line, []byte("WARNING: DATA RACE")) && len(t.races) < maxRaces:
		t.inRace, t.afterRule = true, false
		t.races = append(t.races, raceReport{})
		if t.current != nil {
			t.races[len(t.races)-1].during = t.current.name
		}
	case bytes.HasSuffix(line, []byte("==================\n")): // the test's own output may lack a newline
		t.inRace, t.afterRule = false, !t.inRace
	case bytes.HasPrefix(line, []byte("[signal ")): // part of the panic that it follows
	case bytes.IndexByte(line, ':') >= 0:
		for _, start := range crashStarts {
			i := bytes.Index(line, start)
			if i >= 0 {
				t.crash = &clip{limit: maxCrash}
				return i
			}
		}
	}
	return 0
}

const escape, errorEnd = 0x1b, 0x0e

// unescape undoes Go 1.27's escaping. Only the testing package escapes, so a
// lone escape byte, as in a colour code printed directly, stays.
func unescape(line []byte) []byte {
	if !bytes.ContainsAny(line, "\x1b\x0e") {
		return line
	}
	plain := make([]byte, 0, len(line))
	for i := 0; i < len(line); i++ {
		if line[i] == escape && i+1 < len(line) && bytes.IndexByte([]byte("\x16\x0f\x0e\x1b"), line[i+1]) >= 0 {
			i++
		} else if line[i] == errorEnd {
			continue
		}
		plain = append(plain, line[i])
	}
	return plain
}
