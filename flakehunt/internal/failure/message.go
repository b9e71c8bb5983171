package failure

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

// ErrorMark starts an error's text from Go 1.27 on; before, errors and logs look alike.
const ErrorMark = "\x0f"

var (
	// MessageStart matches the prefix that t.Log and t.Error give a message.
	MessageStart = regexp.MustCompile(`^\x0f?( {4,})\x0f?((?:[A-Za-z]:)?[^\s:][^:]*\.go):(\d+): ?`)
	// messageAfterPrint finds a message that follows output with no newline of its own.
	messageAfterPrint = regexp.MustCompile(`^[^\s\x0f].*?(\x0f? {4}\x0f?[^\s:]+\.go:\d+: )`)
	asserts           = regexp.MustCompile(`\.(Error|Fatal|Fail)\w*\(|(?i)\b(assert|require|expect|check|must|verify)`)
	logs              = regexp.MustCompile(`\.(Log|Skip)f?\(|(?i)^[\w.]*(log|print|debug|info|warn)\w*[.(]`)
	testifyNoise      = regexp.MustCompile(`(?s)Error Trace:.*?\n\s*Error:|\n\s*Test:[^\n]*|\n\s*Diff:.*`)
	rapidHeader       = regexp.MustCompile(`^\[rapid\] (?:failed|panic) after \d+ tests: `)
)

type message struct {
	at     srcfile.Line
	text   string
	marked bool
}

func messages(output string) []message {
	var found []message
	indent := ""
	for line := range strings.Lines(output) {
		at := messageAfterPrint.FindStringSubmatchIndex(line)
		if at != nil {
			line, indent = line[at[2]:], ""
		}
		parts := MessageStart.FindStringSubmatch(line)
		switch {
		case indent != "" && strings.HasPrefix(line, indent):
			found[len(found)-1].text += line
		case parts != nil:
			number, _ := strconv.Atoi(parts[3])
			found = append(found, message{srcfile.Line{File: parts[2], Number: number}, line[len(parts[0]):], strings.Contains(parts[0], ErrorMark)})
			indent = parts[1] + "    "
		default:
			indent = ""
		}
	}
	return found
}

// The ranks of a message, from certainly a log line to certainly an error.
const (
	surelyLog = iota
	unsure
	likelyError
	surelyError
)

func (m message) rank(tree *srcfile.Tree) int {
	code := tree.Text(m.at)
	switch {
	case m.marked || m.onlyRace() || rapidHeader.MatchString(m.text):
		return surelyError
	case logs.MatchString(code) && !strings.Contains(code, ".Error(") && !strings.Contains(code, ".Fatal"):
		return surelyLog
	case asserts.MatchString(code) || strings.Contains(m.text, "Error Trace:"):
		return likelyError
	}
	return unsure
}

func (m message) onlyRace() bool {
	return strings.HasPrefix(m.text, "race detected during execution of test")
}

// Blame says how much of a failure a test's own output explains.
type Blame int

// The degrees of blame.
const (
	Silent   Blame = iota // nothing in it looks like an error
	RaceOnly              // it only says that a race was detected while it ran
	Asserted
)

// Failed describes a test that the testing package reported as failed, by its first error.
func Failed(tree *srcfile.Tree, output string) (Failure, Blame) {
	var first message
	best, blame := -1, Silent
	all := messages(output)
	for _, m := range all {
		if m.onlyRace() {
			blame = RaceOnly
			continue
		}
		rank := m.rank(tree)
		if rank > best {
			first, best = m, rank
		}
	}
	if best >= likelyError {
		blame = Asserted
	}
	output = strings.ReplaceAll(output, ErrorMark, "")
	f := Failure{Symptom: report.Failure, Key: "failure", Output: output, Says: summarize(tree, output)}
	if spec, ok := ginkgoFailure(tree, output); ok {
		return spec, Asserted
	}
	if best >= 0 {
		text, _, _ := strings.Cut(rapidHeader.ReplaceAllString(first.text, ""), "To reproduce, specify")
		f.Says = summarize(tree, text)
		last := all[len(all)-1]
		if rapidHeader.MatchString(first.text) && strings.Contains(last.text, oneLine(testifyNoise.ReplaceAllString(text, ""))) {
			first.at = last.at // rapid ends by running the smallest case again, and that shows the assertion's own line
		}
		f.Key += " " + cmp.Or(tree.Identity(first.at), path.Base(first.at.File))
		if tree.Owns(first.at.File) {
			f.At = first.at
		}
	}
	return f, blame
}
