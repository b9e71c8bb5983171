package cilog

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

const maxOutput = 32 << 10

var (
	crashLine    = regexp.MustCompile(`(?m)^(?:panic|fatal error): `)
	shuffleLine  = regexp.MustCompile(`-test\.shuffle (-?\d+)`)
	timedOutLine = regexp.MustCompile(`^\s+((?:Test|Fuzz|Example)\S*) \(\d[\w.]*\)$`)
	testFrame    = regexp.MustCompile(`(?m)^(?:created by )?\S+\.((?:Test|Fuzz)\w*)[.( ]`)
)

// A process is what the log has said so far about one run of one package.
type process struct {
	shuffle         string
	began           time.Time
	tests           map[string]*test // the unfinished ones
	failed          []*test
	owner           *test   // of the next line, in a text log
	before          excerpt // the latest lines that no test owns
	crash           excerpt // from the first line of a crash on
	listingTimedOut bool    // the lines now coming list the tests that timed out
}

type test struct {
	name   string
	paused bool
	indent int // of its result line, in a text log
	output excerpt
	ended  time.Time
}

// An excerpt keeps the first maxOutput bytes.
type excerpt []byte

func (e *excerpt) add(text string) {
	*e = append(*e, text[:min(len(text), maxOutput-len(*e))]...)
}

func (p *process) test(name string) *test {
	if p.tests == nil {
		p.tests = map[string]*test{}
	}
	if p.tests[name] == nil {
		p.tests[name] = &test{name: name}
	}
	return p.tests[name]
}

func (p *process) finish(name string, failed bool, at time.Time) {
	p.owner = nil
	if failed {
		p.owner = p.test(name) // without -v, its output follows
		p.owner.ended = at
		p.failed = append(p.failed, p.owner)
	}
	delete(p.tests, name)
}

// setStatus takes a line such as "=== RUN TestA".
func (p *process) setStatus(verb, name string) {
	p.owner = nil
	if verb == "NAME" {
		p.owner = p.tests[name]
	} else if name != "" {
		p.owner = p.test(name)
		p.owner.paused = verb == "PAUSE"
	}
}

// followIndent returns to an ancestor of the last finished subtest. Without -v,
// only its smaller indent shows that a message is the ancestor's.
func (p *process) followIndent(indent int) {
	if p.owner == nil || indent == 0 || indent > p.owner.indent {
		return
	}
	for _, t := range slices.Backward(p.failed) {
		if t.indent < indent && isBelow(p.owner.name, t.name) {
			p.owner = t
			return
		}
	}
}

func shuffleSeed(text string) string {
	m := shuffleLine.FindStringSubmatch(text)
	if m == nil {
		return ""
	}
	return m[1]
}

// quotes reports a line that is part of a test's message, whatever it looks like.
func (p *process) quotes(line string) bool {
	return p.owner != nil && strings.HasPrefix(line, "    ")
}

// write takes output, with its newline, of owner or (if nil) of no test.
func (p *process) write(owner *test, text string) {
	if p.listingTimedOut {
		m := timedOutLine.FindStringSubmatch(strings.TrimRight(text, "\n"))
		if m != nil {
			p.test(m[1])
		}
		p.listingTimedOut = !strings.HasPrefix(text, "goroutine ")
	}
	// A test's own panic is "recovered", and has been reported as its failure.
	if len(p.crash) > 0 || crashLine.MatchString(text) && !strings.Contains(text, "[recovered") {
		p.listingTimedOut = p.listingTimedOut || strings.HasPrefix(text, "panic: test timed out")
		p.crash.add(text)
		return
	}
	seed := shuffleSeed(text)
	if seed != "" {
		p.shuffle, p.before = seed, nil
		return
	}
	if owner != nil {
		owner.output.add(text)
		return
	}
	if len(p.before)+len(text) > maxOutput {
		p.before = p.before[len(p.before)/2:]
	}
	p.before.add(text)
}

// failures ends a process that failed.
func (p *process) failures(pkg string, at time.Time) []Failure {
	var failures []Failure
	add := func(name, output string, ended time.Time) {
		failures = append(failures, Failure{Package: pkg, Test: name, Output: output, Shuffle: p.shuffle, Began: p.began, Ended: ended})
	}
	for _, t := range p.failed {
		add(t.name, string(t.output), t.ended)
	}
	failures = dropAncestors(failures)
	running := p.running()
	switch {
	case len(running) > 0:
		for _, t := range running {
			add(t.name, string(t.output)+string(p.crash), at)
		}
	case len(p.crash) > 0:
		name := ""
		m := testFrame.FindSubmatch(p.crash)
		if m != nil && string(m[1]) != "TestMain" {
			name = string(m[1])
		}
		add(name, string(p.crash), at)
	case len(failures) == 0:
		add("", string(p.before), at)
	}
	for i, f := range failures {
		if f.Began.IsZero() {
			failures[i].Began = f.Ended
		}
	}
	return failures
}

// running lists the innermost tests that had neither finished nor paused.
func (p *process) running() []*test {
	hasChild := map[string]bool{}
	for name := range p.tests {
		for parent := parentOf(name); parent != ""; parent = parentOf(parent) {
			hasChild[parent] = true
		}
	}
	var running []*test
	for name, t := range p.tests {
		if !t.paused && !hasChild[name] {
			running = append(running, t)
		}
	}
	slices.SortFunc(running, func(a, b *test) int { return strings.Compare(a.name, b.name) })
	return running
}
