// Package cilog finds the failed Go tests in a CI log: the text or JSON of
// `go test` or gotestsum, under whatever a CI system adds to each line, or JUnit XML.
package cilog

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snag/snag/internal/textfile"
)

// A Failure is one failed test, without its failed ancestors, or a package that failed outside its tests.
type Failure struct {
	Package     string // as logged; see In
	Test        string // "" if the log blames no test
	BuildFailed bool
	Output      string // its first 32 KiB
	Shuffle     string // the seed of -shuffle, if it was on
	// Began and Ended are when the package's process started and when the failure was logged.
	// They are zero in a log without times.
	Began, Ended time.Time
}

// Read returns the log's failures in order, or an error if it has none. Memory
// use does not grow with the log. Times without a zone are taken as UTC, and
// times without a date as being on day.
func Read(r io.Reader, day time.Time) ([]Failure, error) {
	text := bufio.NewReaderSize(textfile.NewReader(r), maxLine)
	head, err := text.Peek(1024)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var failures []Failure
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) && xmlStart.Match(head) {
		failures, err = readJUnit(text, day)
	} else {
		failures, err = readLines(text, day)
	}
	if err == nil && len(failures) == 0 {
		err = errors.New("no test or package failed in this log")
	}
	return failures, err
}

var xmlStart = regexp.MustCompile(`<\?xml|<testsuite`)

// In reports whether the failure may belong to the package importPath of the given module.
// gotestsum logs paths relative to the module, and a log that was cut short names no package.
func (f Failure) In(module, importPath string) bool {
	return f.Package == "" || f.Package == importPath || path.Join(module, f.Package) == importPath
}

// Concerns reports whether test is the failed test, or a subtest or ancestor of it.
func (f Failure) Concerns(test string) bool {
	return f.Test == "" || f.Test == test || isBelow(test, f.Test) || isBelow(f.Test, test)
}

func isBelow(test, ancestor string) bool { return strings.HasPrefix(test, ancestor+"/") }

var (
	// A complaint is what a test logged, or what the runtime said as it died.
	// testify puts its words some lines further down.
	complaint = regexp.MustCompile(`(?m)(?:^|\s)(\S+\.go):(\d+): ?(?:\s*Error Trace:(?s:.*?)Error:\s*)?(.*)$|` +
		`^(?:panic|fatal error): .*$|WARNING: DATA RACE`)
	number = regexp.MustCompile(`[-+]?\w*\d[\w.]*`)
)

const raceWarning = "WARNING: DATA RACE"

// Raced reports whether the race detector failed the test.
func (f Failure) Raced() bool {
	return strings.Contains(f.Output, raceWarning) || strings.Contains(f.Output, ": race detected during execution of test")
}

// Resembles reports whether the log has the complaint that a run's output makes from the given line or,
// failing that, whether the output has the log's last complaint. Alike are those from the same
// line, or, since code moves, in the same words from the same file. Numbers may differ.
func (f Failure) Resembles(output string, line int) bool {
	if strings.Contains(output, raceWarning) && f.Raced() {
		return true
	}
	logged, made := complaint.FindAllStringSubmatch(f.Output, -1), complaint.FindAllStringSubmatch(output, -1)
	if len(logged) == 0 {
		return len(made) == 0 // as for an example, or a bare t.Fail
	}
	want, among := logged[len(logged)-1], made
	if i := slices.IndexFunc(made, func(got []string) bool { return got[2] == strconv.Itoa(line) }); i >= 0 {
		want, among = made[i], logged
	}
	return slices.ContainsFunc(among, func(got []string) bool {
		if want[1] == "" {
			return words(got[0]) == words(want[0])
		}
		return path.Base(got[1]) == path.Base(want[1]) && (got[2] == want[2] || words(want[3]) != "" && words(got[3]) == words(want[3]))
	})
}

func words(message string) string {
	message, _, _ = strings.Cut(message, " [recovered")
	return strings.Join(strings.Fields(number.ReplaceAllString(message, "0")), " ")
}

// settle leaves one failure for each thing that went wrong. gotestsum files a timeout under
// the package, and lists the tests that it stopped without any output.
func settle(failures []Failure) []Failure {
	failures = leaves(failures)
	handedOn := map[string]bool{}
	for i, whole := range failures {
		if whole.Test != "" {
			continue
		}
		failures[i].BuildFailed = whole.BuildFailed || strings.Contains(whole.Output, "[build failed]")
		for j, f := range failures {
			if f.Package == whole.Package && f.Test != "" && strings.TrimSpace(f.Output) == "" && crashLine.MatchString(whole.Output) {
				failures[j].Output, failures[j].Shuffle = whole.Output, cmp.Or(f.Shuffle, whole.Shuffle)
				handedOn[f.Package] = true
			}
		}
	}
	return slices.DeleteFunc(failures, func(f Failure) bool { return f.Test == "" && handedOn[f.Package] })
}

// leaves drops each failure that only repeats a subtest's, and hands its output down:
// a subtest's panic is logged under the top-level test.
func leaves(failures []Failure) []Failure {
	type key struct{ pkg, test string }
	index := map[key]int{}
	for i, f := range failures {
		index[key{f.Package, f.Test}] = i
	}
	isParent := make([]bool, len(failures))
	for i, f := range failures {
		for name := f.Test; strings.Contains(name, "/"); {
			name = name[:strings.LastIndex(name, "/")]
			if parent, ok := index[key{f.Package, name}]; ok {
				isParent[parent] = true
				if at := crashLine.FindStringIndex(failures[parent].Output); at != nil {
					failures[i].Output += failures[parent].Output[at[0]:]
				}
			}
		}
	}
	var kept []Failure
	for i, f := range failures {
		if !isParent[i] {
			kept = append(kept, f)
		}
	}
	return kept
}
