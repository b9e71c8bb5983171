package external

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/junit"
)

// markTestNGRetries turns into failures the attempts that TestNG retried, which its JUnit XML shows as
// skipped. TestNG's own report, in or above dir, says which skips those are. Without it, a skip
// that is followed by a pass of the same name counts as one.
func markTestNGRetries(results []junit.Result, dir string) ([]junit.Result, error) {
	if !slices.ContainsFunc(results, wasSkipped) {
		return results, nil
	}
	if filepath.Base(dir) == "junitreports" {
		dir = filepath.Dir(dir)
	}
	retries, err := readFile(filepath.Join(dir, junit.TestNGFile), junit.ReadTestNGRetries)
	hasOwnReport := !errors.Is(err, fs.ErrNotExist)
	if err != nil && hasOwnReport {
		return results, fmt.Errorf("%s beside it: %w", junit.TestNGFile, err)
	}
	for i := range results {
		r := &results[i]
		retry := slices.IndexFunc(retries, func(retry junit.Result) bool { return isRetry(*r, retry) })
		switch {
		case retry >= 0:
			r.PassedOnRerun = !slices.ContainsFunc(results, func(other junit.Result) bool {
				return other.Outcome == junit.Failed && !other.PassedOnRerun && other.Class == r.Class && methodOf(other) == methodOf(*r)
			})
			r.Outcome, r.Message, r.Output = junit.Failed, retries[retry].Message, retries[retry].Output
		case r.SkippedThenPassed && !hasOwnReport:
			r.Outcome, r.PassedOnRerun, r.Message = junit.Failed, true, cmp.Or(r.Message, junit.TestNGRerun)
		}
	}
	return results, nil
}

func wasSkipped(r junit.Result) bool { return r.Outcome == junit.Skipped || r.SkippedThenPassed }

func isRetry(r, retry junit.Result) bool {
	return wasSkipped(r) && r.Class == retry.Class && methodOf(r) == retry.Name &&
		(r.Message == "" || strings.TrimSpace(r.Message) == retry.Message)
}

// methodOf leaves out the arguments that Surefire adds for a data provider, as in "sum[1, 2](3)".
func methodOf(r junit.Result) string {
	method, _, _ := strings.Cut(r.Name, "[")
	return method
}

// pytestListsReruns is the environment entry that makes pytest name the tests that it ran again, besides the
// failed ones that it names by default. Before version 16.7, pytest-rerunfailures leaves no trace in the XML.
func pytestListsReruns() string {
	return "PYTEST_ADDOPTS=" + strings.TrimSpace("-rfER "+os.Getenv("PYTEST_ADDOPTS"))
}

var (
	colourCode = regexp.MustCompile(`\x1b\[[\d;]*m`)
	// pytest names a rerun in its summary and, with -v, after the test.
	pytestRerunLine = regexp.MustCompile(`(?m)(?:^|\] )RERUN (\S+\.py::.*?) *\r?$|^(\S+\.py::.*?) RERUN\b`)
	pytestTotals    = regexp.MustCompile(`(?m)^(?:=+ )?(?:\d+ \w+, )*\d+ reruns?\b.* in [\d.]+ ?s.*$`)
)

// markPytestReruns turns into failures the passed tests that the output of pytest shows were run again.
func markPytestReruns(results []junit.Result, output string) []junit.Result {
	output = colourCode.ReplaceAllString(output, "")
	for _, line := range pytestRerunLine.FindAllStringSubmatch(output, -1) {
		class, name := pytestCase(cmp.Or(line[1], line[2]))
		for i, r := range results {
			// --junit-prefix lengthens the class.
			if r.Outcome == junit.Passed && r.Name == name && strings.HasSuffix("."+r.Class, "."+class) {
				results[i].Outcome, results[i].PassedOnRerun, results[i].Message = junit.Failed, true, junit.PytestRerun
			}
		}
	}
	totals := strings.Trim(pytestTotals.FindString(output), "= \r")
	if totals == "" || len(results) == 0 || slices.ContainsFunc(results, func(r junit.Result) bool { return r.Outcome == junit.Failed }) {
		return results
	}
	return append(results, junit.Result{
		Class: "pytest", Name: junit.OutsideCases, Outcome: junit.Failed, PassedOnRerun: true, Output: totals,
		Message: "a test failed and was rerun; add R to pytest's -r option to see which",
	})
}

// pytestCase gives the class and name in the XML for an id such as "tests/test_a.py::TestB::test_c[1]".
func pytestCase(id string) (class, name string) {
	path, parameters, hasParameters := strings.Cut(id, "[")
	parts := strings.Split(path, "::")
	parts[0] = strings.ReplaceAll(strings.TrimSuffix(parts[0], ".py"), "/", ".")
	name = parts[len(parts)-1]
	if hasParameters {
		name += "[" + parameters
	}
	return strings.Join(parts[:len(parts)-1], "."), name
}

// ruleOutReruns is for a command that failed. If only a rerun that passed could have failed it, then
// cases of the same name were different tests, and no rerun.
func ruleOutReruns(results []junit.Result) {
	if slices.ContainsFunc(results, func(r junit.Result) bool { return r.Outcome == junit.Failed && !r.PassedOnRerun }) {
		return
	}
	for i := range results {
		if results[i].SameName {
			results[i].PassedOnRerun = false
		}
	}
}
