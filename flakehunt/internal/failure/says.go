package failure

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/snag/snag/flakehunt/internal/srcfile"
)

// maxSays is the most characters of a message that a summary shows.
const maxSays = 240

// oneLine fits a message into a summary.
func oneLine(text string) string {
	runes := []rune(singleSpaced(text))
	if len(runes) > maxSays {
		return string(runes[:maxSays]) + "…"
	}
	return string(runes)
}

func singleSpaced(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "?")), " ")
}

var (
	testifyLabels   = regexp.MustCompile(`(?s)Error Trace:.*?\n\s*Error:|\n\s*Test:[^\n]*`)
	testifyDiff     = regexp.MustCompile(`(?s)\n\s*Diff:.*?(\n\s*Messages:|$)`)
	testifyOperands = regexp.MustCompile(`(?s)\n\s*expected: .*?\n\s*Diff:`)
)

// summarize puts a message on one line. Of a message with many lines, it keeps those that say what is wrong.
func summarize(tree *srcfile.Tree, text string) string {
	if leak, ok := parseLeak(tree, text); ok {
		return oneLine(leak.says)
	}
	text = testifyLabels.ReplaceAllString(text, "")
	if testifyOperands.MatchString(text) {
		short := singleSpaced(testifyDiff.ReplaceAllString(text, "$1"))
		if utf8.RuneCountInString(short) <= maxSays {
			return short
		}
		text = testifyOperands.ReplaceAllString(text, "")
	}
	if changes, ok := changedLines(text); ok {
		return oneLine(changes)
	}
	if difference, ok := firstDifference(text); ok {
		return oneLine(difference)
	}
	return oneLine(text)
}

var (
	// diffSign matches the legend of go-cmp's users, such as "(-want +got)", and the heading of a unified diff.
	diffSign    = regexp.MustCompile(`-\w+,? \+\w+|(?m)^\s*(?:@@ -\d|--- .*\n\s*\+\+\+ )`)
	diffHeading = regexp.MustCompile(`^(?:---|\+\+\+)(?: |$)|^@@ -\d`)
)

// changedLines shortens a diff to the message's first line and the lines that differ.
func changedLines(text string) (string, bool) {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	var changes []string
	removed, added, note := false, false, ""
	for line := range strings.Lines(rest) {
		line = singleSpaced(line)
		switch {
		case line == "" || diffHeading.MatchString(line):
		case line[0] == '-' || line[0] == '+':
			removed, added = removed || line[0] == '-', added || line[0] == '+'
			changes = append(changes, line[:1]+" "+strings.TrimSpace(strings.TrimSuffix(line[1:], ",")))
		case strings.HasPrefix(line, "Messages:"):
			note = " " + line
		}
	}
	if len(changes) == 0 || !diffSign.MatchString(text) && (!removed || !added) {
		return "", false
	}
	for i := 1; i < len(changes); i++ {
		if changes[i-1][0] == '-' && changes[i][0] == '+' {
			before, after := aroundDifference(changes[i-1][2:], changes[i][2:])
			changes[i-1], changes[i] = "- "+before, "+ "+after
		}
	}
	return first + " " + strings.Join(changes, " | ") + note, true
}

var gotAndWant = regexp.MustCompile(`(?is)^(.*?)\b(got|want|actual|expected): *\n(.*?)\n\s*(got|want|actual|expected): *\n(.*)$`)

// firstDifference shortens two texts under headings such as "got:" and "want:" to the first line in which they differ.
func firstDifference(text string) (string, bool) {
	parts := gotAndWant.FindStringSubmatch(text)
	if parts == nil {
		return "", false
	}
	a, b := strings.Split(strings.TrimSpace(parts[3]), "\n"), strings.Split(strings.TrimSpace(parts[5]), "\n")
	lineAt := func(lines []string, i int) string {
		if i >= len(lines) {
			return "(no line)"
		}
		return strings.TrimSpace(lines[i])
	}
	longest := max(len(a), len(b))
	for i := 0; longest > 1 && i < longest; i++ {
		if lineAt(a, i) != lineAt(b, i) {
			first, second := aroundDifference(lineAt(a, i), lineAt(b, i))
			return fmt.Sprintf("%s at line %d, %s: %s | %s: %s", parts[1], i+1, parts[2], first, parts[4], second), true
		}
	}
	return "", false
}

// aroundDifference shortens two long lines to the part in which they start to differ.
func aroundDifference(a, b string) (string, string) {
	const context, longest = 20, 80
	x, y := []rune(a), []rune(b)
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	isLong := max(len(x), len(y)) > longest
	shorten := func(line []rune) string {
		if isLong && same > context {
			line = append([]rune("…"), line[same-context:]...)
		}
		if len(line) > longest {
			return string(line[:longest]) + "…"
		}
		return string(line)
	}
	return shorten(x), shorten(y)
}

// A leak is goleak's list of the goroutines that a test left running.
type leak struct {
	says string
	// started is the go statement of the first one, if that is in the user's code.
	started srcfile.Line
}

var leakedGoroutine = regexp.MustCompile(`Goroutine \d+ in state (.+?), with \S+ on top of the stack:`)

func parseLeak(tree *srcfile.Tree, text string) (leak, bool) {
	_, list, found := strings.Cut(text, "found unexpected goroutines:")
	if !found {
		return leak{}, false
	}
	goroutines := parseStacks(list, func(line string) string {
		parts := leakedGoroutine.FindStringSubmatch(line)
		if parts == nil {
			return ""
		}
		return parts[1]
	})
	var l leak
	var described []string
	for _, g := range goroutines {
		frames := append(g.own(tree), g.frames...)
		if len(frames) == 0 {
			continue
		}
		state, _, _ := strings.Cut(g.header, ",")
		description := fmt.Sprintf("%s (%s)", path.Base(frames[0].Function), state)
		if tree.Owns(g.creator.Line.File) {
			description += ", started at " + tree.At(g.creator.Line)
			if l.started.File == "" {
				l.started = g.creator.Line
			}
		}
		if !slices.Contains(described, description) {
			described = append(described, description)
		}
	}
	l.says = fmt.Sprintf("goleak found goroutines still running (%d): %s", len(goroutines), strings.Join(described, "; "))
	return l, len(described) > 0
}
