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

// A Failure is one failed test, or a package that failed outside its tests.
// The ancestors of a failed subtest are left out, unless they logged something themselves.
type Failure struct {
	Package     string // as logged; see In
	Test        string // "" if the log names no failed test
	BuildFailed bool
	// SubtestFailed is set for such an ancestor. A log does not show whether its messages were errors.
	SubtestFailed bool
	Output        string // its first 32 KiB
	Shuffle       string // the seed of -shuffle, if it was on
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
	// A message is what a test logged, or the first line of a crash.
	// testify puts its text some lines further down.
	message = regexp.MustCompile(`(?m)(?:^|\s)(\S+\.go):(\d+): ?(?:\s*Error Trace:(?s:.*?)Error:\s*)?(.*)$|` +
		`^(?:panic|fatal error): .*$|WARNING: DATA RACE`)
	number = regexp.MustCompile(`[-+]?\w*\d[\w.]*`)
)

const raceWarning = "WARNING: DATA RACE"

// Raced reports whether the race detector failed the test.
func (f Failure) Raced() bool {
	return strings.Contains(f.Output, raceWarning) || strings.Contains(f.Output, ": race detected during execution of test")
}

// Resembles reports whether the log has the message that a run's output has from the given line or,
// if there is none, whether the output has the log's last message. Two messages match if they come from the
// same line or, since code moves, have the same words and come from the same file. Numbers may differ.
func (f Failure) Resembles(output string, line int) bool {
	if strings.Contains(output, raceWarning) && f.Raced() {
		return true
	}
	logged, made := message.FindAllStringSubmatch(f.Output, -1), message.FindAllStringSubmatch(output, -1)
	if len(logged) == 0 {
		// As for an example or a bare t.Fail. gotestsum can also hide all that a test logged, though not a crash.
		return len(made) == 0 || f.Output == "" && !crashLine.MatchString(output) && !strings.Contains(output, raceWarning)
	}
	want, among := logged[len(logged)-1], made
	i := slices.IndexFunc(made, func(got []string) bool { return got[2] == strconv.Itoa(line) })
	if i >= 0 {
		want, among = made[i], logged
	}
	return slices.ContainsFunc(among, func(got []string) bool {
		if want[1] == "" {
			return withoutNumbers(got[0]) == withoutNumbers(want[0])
		}
		return path.Base(got[1]) == path.Base(want[1]) && (got[2] == want[2] || withoutNumbers(want[3]) != "" && withoutNumbers(got[3]) == withoutNumbers(want[3]))
	})
}

func withoutNumbers(text string) string {
	text, _, _ = strings.Cut(text, " [recovered")
	return strings.Join(strings.Fields(number.ReplaceAllString(text, "0")), " ")
}

// deduplicate leaves one failure for each thing that went wrong. gotestsum files a timeout under
// the package, and lists the tests that it stopped without any output.
func deduplicate(failures []Failure) []Failure {
	failures = dropAncestors(failures)
	movedToTests := map[string]bool{}
	for i, whole := range failures {
		if whole.Test != "" {
			continue
		}
		failures[i].BuildFailed = whole.BuildFailed || strings.Contains(whole.Output, "[build failed]")
		for j, f := range failures {
			if f.Package == whole.Package && f.Test != "" && strings.TrimSpace(f.Output) == "" && crashLine.MatchString(whole.Output) {
				failures[j].Output, failures[j].Shuffle = whole.Output, cmp.Or(f.Shuffle, whole.Shuffle)
				movedToTests[f.Package] = true
			}
		}
	}
	return slices.DeleteFunc(failures, func(f Failure) bool { return f.Test == "" && movedToTests[f.Package] })
}

// dropAncestors drops each failure that only repeats a subtest's. It moves an ancestor's crash
// to the subtest: a subtest's panic is logged under the top-level test.
func dropAncestors(failures []Failure) []Failure {
	type key struct{ pkg, test string }
	index := map[key]int{}
	for i, f := range failures {
		index[key{f.Package, f.Test}] = i
	}
	marked := slices.Clone(failures)
	for i, f := range failures {
		for name := parentOf(f.Test); name != ""; name = parentOf(name) {
			if parent, ok := index[key{f.Package, name}]; ok {
				logged, crash := cutCrash(failures[parent].Output)
				marked[parent].SubtestFailed, marked[parent].Output = true, logged
				if !marked[i].SubtestFailed {
					marked[i].Output += crash
				}
			}
		}
	}
	return slices.DeleteFunc(marked, func(f Failure) bool { return f.SubtestFailed && !hasOwnMessage(f.Output) })
}

func parentOf(test string) string { return test[:max(0, strings.LastIndex(test, "/"))] }

func cutCrash(output string) (before, crash string) {
	at := crashLine.FindStringIndex(output)
	if at == nil {
		return output, ""
	}
	return output[:at[0]], output[at[0]:]
}

// hasOwnMessage passes over what the testing package says of every ancestor, such as that a race was detected.
func hasOwnMessage(output string) bool {
	return slices.ContainsFunc(message.FindAllStringSubmatch(output, -1), func(parts []string) bool {
		return parts[1] != "" && path.Base(parts[1]) != "testing.go"
	})
}
