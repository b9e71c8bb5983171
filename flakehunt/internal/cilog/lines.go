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
	text     process             // text names a package only at its end
	streams  map[string]*process // JSON interleaves packages
	recapOf  string              // the package of the gotestsum heading now open
	seeds    map[string]string   // as gotestsum gives them, by package
	sawTests bool
	failures []Failure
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
	if m := match(statusLine, "=== ", line); m != nil {
		r.sawTests, p.owner = true, nil
		if m[1] == "NAME" {
			p.owner = p.tests[m[2]]
		} else if m[2] != "" {
			p.owner = p.test(m[2])
			p.owner.paused = m[1] == "PAUSE"
		}
	} else if m := match(resultLine, "--- ", line); m != nil {
		r.sawTests = true
		if r.recapOf == "" {
			p.finish(m[2], m[1] == "FAIL", at)
		}
	} else if m := match(summaryLine, "=== ", line); m != nil {
		r.sawTests = true
		r.endText()
		if r.recapOf = m[2]; m[1] == "FAIL" {
			p.finish(m[3], true, at)
		}
	} else if m := match(seedLine, "(-test.", line); m != nil {
		r.seeds[m[1]] = m[2]
	} else if m := packageLine.FindStringSubmatch(line); m != nil && r.recapOf == "" && !p.quotes(line) {
		r.endPackage(m[2], m[1] == "FAIL", m[4] != "", at, seconds(m[3]))
	} else if closingLine.MatchString(line) {
		if p.owner = nil; r.recapOf != "" && strings.HasPrefix(line, "DONE") {
			r.endText()
		}
	} else {
		p.write(p.owner, line+"\n")
	}
}

// match skips the expression for most lines, which lack hint.
func match(pattern *regexp.Regexp, hint, line string) []string {
	if !strings.Contains(line, hint) {
		return nil
	}
	return pattern.FindStringSubmatch(line)
}

func (r *lineReader) endPackage(pkg string, failed, unbuilt bool, at time.Time, took time.Duration) {
	r.sawTests = true
	if !at.IsZero() {
		r.text.began = at.Add(-took)
	}
	if unbuilt {
		r.failures = append(r.failures, Failure{Package: pkg, BuildFailed: true})
	} else if failed {
		r.failures = append(r.failures, r.text.failures(pkg, at)...)
	}
	r.text = process{}
}

// endText ends text that has no package line: a gotestsum heading's, or that of a log cut short.
func (r *lineReader) endText() {
	if r.recapOf != "" {
		r.text.tests = nil
		if len(r.text.failed) > 0 {
			r.text.failed[0].output.add(string(r.text.crash))
		}
		r.text.crash = nil
	}
	if len(r.text.failed) > 0 || len(r.text.running()) > 0 {
		r.failures = append(r.failures, r.text.failures(r.recapOf, time.Time{})...)
	}
	r.text, r.recapOf = process{}, ""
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
		if trimmed := strings.TrimSpace(e.Output); !isFraming(trimmed) {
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
		if p := r.streams[pkg]; len(p.failed) > 0 || len(p.running()) > 0 {
			r.failures = append(r.failures, p.failures(pkg, p.began)...)
		}
	}
	placed := map[string]bool{}
	for i, f := range r.failures {
		r.failures[i].Shuffle = cmp.Or(f.Shuffle, r.seeds[f.Package])
		placed[f.Test] = placed[f.Test] || f.Package != ""
	}
	return settle(slices.DeleteFunc(r.failures, func(f Failure) bool { return f.Package == "" && placed[f.Test] }))
}
