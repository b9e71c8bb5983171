package failure

import (
	"regexp"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

var timeOfLine = regexp.MustCompile(`^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d(\.\d+)? `)

// Exited describes a process that ended with no result from the testing package. Status is
// as os.ProcessState spells it, and when says at which point it ended.
//
// Exits differ by their status, and by the message that came with them if there is one.
func Exited(tree *srcfile.Tree, status, when, output string) Failure {
	f := Failure{
		Symptom: report.Exit, Says: status + " " + when, Output: output,
		Key: "exit, " + strings.TrimSuffix(status, " (core dumped)"), FormerKey: "exit",
	}
	if leak, ok := parseLeak(tree, output); ok && strings.Contains(output, "goleak: Errors on successful test run") {
		f.Key, f.Says, f.At = f.Key+", goleak", oneLine(leak.says), leak.started
		return f
	}
	lines := lastLines(output)
	if len(lines) == 0 {
		return f
	}
	last := lines[0]
	if !strings.HasPrefix(status, "signal") {
		var reason string
		last, reason, f.At = exitMessage(tree, lines)
		f.Key = strings.TrimSuffix(f.Key+", "+reason, ", ")
	}
	f.Says = oneLine(f.Says + ", after: " + timeOfLine.ReplaceAllString(last, ""))
	return f
}

// lastLines lists the last few lines that are not the testing package's own, the last one first.
// Other goroutines may print between an exit's message and the exit.
func lastLines(output string) (lines []string) {
	const most = 5
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		line = strings.TrimRight(line, " \t\r")
		text := strings.TrimSpace(line)
		if text != "" && text != "PASS" && text != "FAIL" && !strings.HasPrefix(text, "=== ") && !strings.HasPrefix(text, "--- ") {
			lines = append(lines, line)
		}
		if len(lines) == most {
			break
		}
	}
	return lines
}

// exitMessage finds the line that says why the process exits. The reason is that line without
// its values, or "" if the line may be one of many that the test prints in any case.
func exitMessage(tree *srcfile.Tree, lines []string) (line, reason string, at srcfile.Line) {
	for _, line := range lines {
		if m, ok := tree.MessageFor(line); ok && m.Use == srcfile.BeforeExit && !MessageStart.MatchString(line) {
			return line, m.Format, m.At
		}
	}
	line = lines[0]
	m, known := tree.MessageFor(line)
	switch {
	case !timeOfLine.MatchString(line): // not from log.Fatal
	case known && m.Use == srcfile.InError:
		reason = m.Format
	case !known:
		reason = Shape(line)
	}
	return line, reason, srcfile.Line{}
}
