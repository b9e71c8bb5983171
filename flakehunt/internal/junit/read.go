package junit

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/snag/snag/internal/textfile"
)

// Outcome is how a test ended. Of two for one test, the larger counts.
type Outcome int

// The outcomes of a test.
const (
	Skipped Outcome = iota
	Passed
	Failed // in any attempt, even if a rerun passed
)

// OutsideCases is the name of the result for a suite that failed outside its test cases.
const OutsideCases = "(suite)"

// A Result is all that one report says about one test, its reruns included.
type Result struct {
	Suite         *Suite
	Class, Name   string
	Outcome       Outcome
	PassedOnRerun bool
	// SameName is set if only a later case of the same name suggests the rerun. That case may be another test.
	SameName bool
	// SkippedThenPassed is how TestNG writes a rerun that passed. Message is then the reason for the skip.
	SkippedThenPassed bool
	Message           string // of the first failure
	Output            string // its stack trace, and what the test printed
}

// ErrOtherXML marks a well-formed document of another kind.
var ErrOtherXML = errors.New("not JUnit XML")

// Read returns one result for each test of a report, in the report's order.
// If several reports were written into one file, it reads them all.
func Read(r io.Reader) ([]Result, error) {
	var results []Result
	decoder := newDecoder(r)
	for documents := 0; ; documents++ {
		var root struct {
			XMLName xml.Name
			Suite
		}
		err := decoder.Decode(&root)
		isJUnit := root.XMLName.Local == "testsuites" || root.XMLName.Local == "testsuite"
		switch {
		case errors.Is(err, io.EOF) && documents > 0:
			return results, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("not JUnit XML: it holds no element")
		case err != nil:
			return nil, fmt.Errorf("not JUnit XML: %w", err)
		case !isJUnit && documents > 0:
			line, _ := decoder.InputPos()
			return nil, fmt.Errorf("line %d: <%s> follows the end of the JUnit report", line, root.XMLName.Local)
		case !isJUnit:
			return nil, fmt.Errorf("%w: it starts with <%s>, want <testsuites> or <testsuite>", ErrOtherXML, root.XMLName.Local)
		}
		results = append(results, root.results(false)...)
	}
}

func newDecoder(r io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(textfile.NewReader(r))
	decoder.CharsetReader = func(name string, r io.Reader) (io.Reader, error) {
		// The declaration of a second document must not decode the text again.
		decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
		return decodeCharset(name, r)
	}
	return decoder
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

// results joins the cases that share a name, which is how Gradle, TestNG, gotestsum and pytest write reruns.
func (s *Suite) results(pytest bool) []Result {
	pytest = pytest || s.Name == "pytest" || s.Name == "pytest tests"
	// From version 16.7, pytest-rerunfailures writes a failed attempt as a case
	// without a failure, and leaves it out of the suite's count.
	hidesAttempts := pytest && s.Tests != strconv.Itoa(len(s.Cases))
	var results []Result
	seen := map[[2]string]int{}
	for _, c := range s.Cases {
		i, again := seen[[2]string{c.Class, c.Name}]
		switch {
		case !again:
			seen[[2]string{c.Class, c.Name}] = len(results)
			results = append(results, c.result(s))
		case pytest:
			results[i].joinPytest(c.result(s), hidesAttempts)
		default:
			results[i].join(c.result(s))
		}
	}
	for i := range s.Suites {
		results = append(results, s.Suites[i].results(pytest)...)
	}
	if outside, ok := s.failureOutside(results); ok {
		results = append(results, outside)
	}
	return results
}

// invocationName matches the names that JUnit 5 gives to the invocations of a parameterized
// or repeated test. They lack the method's name, so different tests of a class share them.
var invocationName = regexp.MustCompile(`^\[\d+\]|^repetition \d+ of \d+$`)

func (r *Result) join(next Result) {
	mayBeRerun := next.Outcome == Passed && !invocationName.MatchString(r.Name)
	switch {
	case mayBeRerun && r.Outcome == Skipped:
		r.Outcome, r.SkippedThenPassed = Passed, true
	case mayBeRerun && r.Outcome == Failed && !r.PassedOnRerun:
		r.PassedOnRerun, r.SameName = true, true
	case next.Outcome > r.Outcome:
		*r = next
	case next.Outcome == Failed && !next.PassedOnRerun:
		r.PassedOnRerun, r.SameName = false, false
	}
}

func (r *Result) joinPytest(next Result, hidesAttempts bool) {
	switch {
	case next.Outcome > r.Outcome, next.Outcome == Failed && r.Message == PytestRerun:
		*r = next
	case hidesAttempts && r.Outcome == Passed:
		r.Outcome, r.Message = Failed, PytestRerun
	}
	if r.Outcome == Failed && next.Outcome == Passed {
		r.PassedOnRerun = true
	}
}

// failureOutside finds a failure that the suite reports, or only counts, and that is in none of its results.
func (s *Suite) failureOutside(results []Result) (Result, bool) {
	outside := Case{Name: OutsideCases, Failures: s.OwnFailures, Errors: s.OwnErrors}.result(s)
	if outside.Outcome == Failed {
		return outside, true
	}
	outside.Outcome = Failed
	outside.Message = fmt.Sprintf("the suite counts failures=%d and errors=%d, but none of its cases failed", s.Failures, s.Errors)
	return outside, s.Failures+s.Errors > 0 && !slices.ContainsFunc(results, func(r Result) bool { return r.Outcome == Failed })
}

// PytestRerun is the message of a test that pytest-rerunfailures ran again.
const PytestRerun = "failed and was rerun; pytest keeps no message for such an attempt"

func (c Case) result(suite *Suite) Result {
	result := Result{Suite: suite, Class: cmp.Or(c.Class, suite.Name), Name: c.Name, Outcome: Passed}
	problems := slices.Concat(c.Failures, c.Errors, c.FlakyFailures, c.FlakyErrors)
	status := []string{strings.ToLower(c.Status), strings.ToLower(c.Result)}
	statusIs := func(words ...string) bool {
		return slices.ContainsFunc(status, func(word string) bool { return slices.Contains(words, word) })
	}
	switch {
	case len(problems) > 0:
		first := problems[0]
		trace := strings.TrimSpace(cmp.Or(first.StackTrace, first.Text))
		firstLine, _, _ := strings.Cut(trace, "\n")
		result.Outcome, result.PassedOnRerun = Failed, len(c.Failures)+len(c.Errors) == 0
		result.Message = cmp.Or(first.Message, firstLine, first.Type)
		result.Output = strings.TrimSpace(cmp.Or(trace, first.Message) + "\n" + cmp.Or(first.Output, c.Output))
	case c.Skipped != nil:
		result.Outcome, result.Message = Skipped, c.Skipped.Message
	case statusIs("notrun", "disabled", "skipped", "suppressed", "ignored"):
		result.Outcome = Skipped
	case statusIs("fail", "failed", "failure", "error"):
		result.Outcome, result.Message, result.Output = Failed, "the case's status is "+cmp.Or(c.Status, c.Result), c.Output
	}
	return result
}
