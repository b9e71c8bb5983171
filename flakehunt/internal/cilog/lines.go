package cilog

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// maxLine is where a longer line is cut in two.
const maxLine = 64 << 10

// These are unanchored: a line may have a prefix that we do not know, or follow output that lacked its newline.
var (
	statusLine  = regexp.MustCompile(`=== (RUN|PAUSE|CONT|NAME)(?:\s+(\S+))?$`)
	resultLine  = regexp.MustCompile(`--- (PASS|FAIL|SKIP): (\S+) \(-?[\d.]+s\)$`)
	packageLine = regexp.MustCompile(`(?:^|\s)(ok|FAIL|\?)\s+(\S+)\s+(?:([\d.]+)s\b|\(cached\)|\[(build|setup) failed\]|\[no test files\])`)
	// gotestsum repeats each failure under such a heading.
	summaryLine = regexp.MustCompile(`=== (FAIL|SKIP): (\S+) +(\S*)(?: \(re-run \d+\))? \((?:[\d.]+s|unknown)\)$`)
	seedLine    = regexp.MustCompile(`(\S+)(?: \([^)]*\))* \(-test\.shuffle (-?\d+)\)$`)
	closingLine = regexp.MustCompile(`^(?:PASS|FAIL|exit status \d+|DONE \d+ .*|=== (?:Failed|Skipped|Errors))$`)
)

type lineReader struct {
	text      process             // text names a package only at its end
	streams   map[string]*process // JSON interleaves packages
	summaryOf string              // the package of the gotestsum heading now open
	seeds     map[string]string   // as gotestsum gives them, by package
	sawTests  bool
	failures  []Failure
}

func readLines(text *bufio.Reader, day time.Time) ([]Failure, error) {
	r := lineReader{streams: map[string]*process{}, seeds: map[string]string{}}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 2*maxLine)
	lines.Split(splitLines)
	for lines.Scan() {
		line, at := undecorate(lines.Text(), day)
		if !r.event(line, at) {
			r.line(line, at)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if !r.sawTests {
		return nil, errors.New("found no test results: want the text or JSON of `go test`, or JUnit XML")
	}
	return r.close(), nil
}

// splitLines ends a line at LF, CRLF or CR, and after maxLine bytes.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end >= 0 && data[end] == '\r' && end+1 == len(data) && !atEOF && len(data) < maxLine:
		return 0, nil, nil // an LF may follow
	case end >= 0 && bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	case end >= 0:
		return end + 1, data[:end], nil
	case len(data) >= maxLine, atEOF && len(data) > 0:
		return len(data), data, nil
	}
	return 0, nil, nil
}

// line takes a line of text.
func (r *lineReader) line(line string, at time.Time) {
	p := &r.text
	status, result := match(statusLine, "=== ", line), match(resultLine, "--- ", line)
	summary, seed := match(summaryLine, "=== ", line), match(seedLine, "(-test.", line)
	pkg := packageLine.FindStringSubmatch(line)
	switch {
	case status != nil:
		r.sawTests = true
		p.setStatus(status[1], status[2])
	case result != nil:
		r.sawTests = true
		if r.summaryOf == "" {
			p.finish(result[2], result[1] == "FAIL", at)
			if p.owner != nil {
				p.owner.indent = indentOf(line)
			}
		}
	case summary != nil:
		r.sawTests = true
		r.endText()
		r.summaryOf = summary[2]
		if summary[1] == "FAIL" {
			p.finish(summary[3], true, at)
		}
	case seed != nil:
		r.seeds[seed[1]] = seed[2]
	case pkg != nil && r.summaryOf == "" && !p.quotes(line):
		r.endPackage(pkg[2], pkg[1] == "FAIL", pkg[4] != "", at, seconds(pkg[3]))
	case closingLine.MatchString(line):
		p.owner = nil
		if r.summaryOf != "" && strings.HasPrefix(line, "DONE") {
			r.endText()
		}
	default:
		p.followIndent(indentOf(line))
		p.write(p.owner, line+"\n")
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// match skips the expression for most lines, which lack hint.
func match(pattern *regexp.Regexp, hint, line string) []string {
	if !strings.Contains(line, hint) {
		return nil
	}
	return pattern.FindStringSubmatch(line)
}

func (r *lineReader) endPackage(pkg string, failed, buildFailed bool, at time.Time, took time.Duration) {
	r.sawTests = true
	if !at.IsZero() {
		r.text.began = at.Add(-took)
	}
	if buildFailed {
		r.failures = append(r.failures, Failure{Package: pkg, BuildFailed: true})
	} else if failed {
		r.failures = append(r.failures, r.text.failures(pkg, at)...)
	}
	r.text = process{}
}

// endText ends text that has no package line: a gotestsum heading's, or that of a log cut short.
func (r *lineReader) endText() {
	if r.summaryOf != "" {
		r.text.tests = nil
		if len(r.text.failed) > 0 {
			r.text.failed[0].output.add(string(r.text.crash))
		}
		r.text.crash = nil
	}
	if len(r.text.failed) > 0 || len(r.text.running()) > 0 {
		r.failures = append(r.failures, r.text.failures(r.summaryOf, time.Time{})...)
	}
	r.text, r.summaryOf = process{}, ""
}

// event takes a line of `go test -json`, and reports whether it was one.
func (r *lineReader) event(line string, at time.Time) bool {
	var e struct {
		Time                                       time.Time
		Action, Package, Test, Output, FailedBuild string
	}
	start := strings.Index(line, `{"`)
	if start < 0 || !strings.Contains(line, `"Action"`) || json.Unmarshal([]byte(line[start:]), &e) != nil || e.Action == "" {
		return false
	}
	if strings.HasPrefix(e.Action, "build-") {
		return true
	}
	if !e.Time.IsZero() {
		at = e.Time.UTC()
	}
	if r.streams[e.Package] == nil {
		r.streams[e.Package] = &process{began: at}
	}
	r.sawTests = true
	p := r.streams[e.Package]
	switch e.Action {
	case "output":
		if !isFraming(strings.TrimSpace(e.Output)) {
			p.write(p.tests[e.Test], escape.ReplaceAllString(e.Output, ""))
		}
	case "run", "cont", "pause":
		p.test(e.Test).paused = e.Action == "pause"
	case "pass", "skip", "fail":
		if e.Test != "" {
			p.finish(e.Test, e.Action == "fail", at)
			break
		}
		if e.FailedBuild != "" {
			r.failures = append(r.failures, Failure{Package: e.Package, BuildFailed: true})
		} else if e.Action == "fail" {
			r.failures = append(r.failures, p.failures(e.Package, at)...)
		}
		delete(r.streams, e.Package)
	}
	return true
}

func isFraming(line string) bool {
	return match(statusLine, "=== ", line) != nil || match(resultLine, "--- ", line) != nil ||
		match(packageLine, "FAIL", line) != nil || closingLine.MatchString(line)
}

// close adds what a log that was cut short left open, and drops what gotestsum said twice.
func (r *lineReader) close() []Failure {
	r.endText()
	for _, pkg := range slices.Sorted(maps.Keys(r.streams)) {
		p := r.streams[pkg]
		if len(p.failed) > 0 || len(p.running()) > 0 {
			r.failures = append(r.failures, p.failures(pkg, p.began)...)
		}
	}
	hasPackage := map[string]bool{}
	for i, f := range r.failures {
		r.failures[i].Shuffle = cmp.Or(f.Shuffle, r.seeds[f.Package])
		hasPackage[f.Test] = hasPackage[f.Test] || f.Package != ""
	}
	return deduplicate(slices.DeleteFunc(r.failures, func(f Failure) bool { return f.Package == "" && hasPackage[f.Test] }))
}
