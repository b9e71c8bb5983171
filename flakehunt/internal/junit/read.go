package junit

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/snag/snag/internal/textfile"
)

// Outcome is how a test ended. A larger one outranks a smaller one.
type Outcome int

// The outcomes of a test.
const (
	Skipped Outcome = iota
	Passed
	Failed // in any attempt, even if a rerun passed
)

// A Result is all that one report says about one test, its reruns included.
type Result struct {
	Suite         *Suite
	Class, Name   string
	Outcome       Outcome
	PassedOnRerun bool
	Message       string // of the first failure
	Output        string // its stack trace, and what the test printed
}

// ErrOtherXML marks a well-formed document of another kind.
var ErrOtherXML = errors.New("not JUnit XML")

// Read returns one result for each test of a report, in the report's order.
func Read(r io.Reader) ([]Result, error) {
	var root struct {
		XMLName xml.Name
		Suite
	}
	decoder := xml.NewDecoder(textfile.NewReader(r))
	decoder.CharsetReader = decodeCharset
	switch err := decoder.Decode(&root); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("not JUnit XML: it holds no element")
	case err != nil:
		return nil, fmt.Errorf("not JUnit XML: %w", err)
	case root.XMLName.Local != "testsuites" && root.XMLName.Local != "testsuite":
		return nil, fmt.Errorf("%w: it starts with <%s>, want <testsuites> or <testsuite>", ErrOtherXML, root.XMLName.Local)
	}
	return root.results(false), nil
}

func decodeCharset(name string, r io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(name), "utf") {
		return r, nil // textfile has decoded it
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(r), nil
}

// results joins the cases that share a name, which is how Gradle, gotestsum and pytest write reruns.
func (s *Suite) results(pytest bool) []Result {
	pytest = pytest || s.Name == "pytest" || s.Name == "pytest tests"
	// pytest-rerunfailures writes a failed attempt as a case without a failure,
	// and leaves it out of the suite's count.
	hidesAttempts := pytest && s.Tests != strconv.Itoa(len(s.Cases))
	var results []Result
	seen := map[[2]string]int{}
	for _, c := range s.Cases {
		next := c.result(s)
		i, again := seen[[2]string{c.Class, c.Name}]
		if !again {
			seen[[2]string{c.Class, c.Name}] = len(results)
			results = append(results, next)
			continue
		}
		joined := &results[i]
		switch {
		case next.Outcome > joined.Outcome, next.Outcome == Failed && joined.Message == hiddenAttempt:
			*joined = next
		case hidesAttempts && joined.Outcome == Passed:
			joined.Outcome, joined.Message = Failed, hiddenAttempt
		}
		if joined.Outcome == Failed && next.Outcome == Passed {
			joined.PassedOnRerun = true
		}
	}
	for i := range s.Suites {
		results = append(results, s.Suites[i].results(pytest)...)
	}
	return results
}

const hiddenAttempt = "failed and was rerun; pytest keeps no message for such an attempt"

func (c Case) result(suite *Suite) Result {
	result := Result{Suite: suite, Class: cmp.Or(c.Class, suite.Name), Name: c.Name, Outcome: Passed}
	problems := slices.Concat(c.Failures, c.Errors, c.FlakyFailures, c.FlakyErrors)
	switch {
	case len(problems) > 0:
		first := problems[0]
		trace := strings.TrimSpace(cmp.Or(first.StackTrace, first.Text))
		firstLine, _, _ := strings.Cut(trace, "\n")
		result.Outcome, result.PassedOnRerun = Failed, len(c.Failures)+len(c.Errors) == 0
		result.Message = cmp.Or(first.Message, firstLine, first.Type)
		result.Output = strings.TrimSpace(cmp.Or(trace, first.Message) + "\n" + cmp.Or(first.Output, c.Output))
	case c.Skipped != nil:
		result.Outcome = Skipped
	}
	return result
}
