package external

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/junit"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/internal/cli"
)

var outcomes = map[junit.Outcome]runner.Outcome{junit.Skipped: runner.Skipped, junit.Passed: runner.Passed, junit.Failed: runner.Failed}

// judge gives each test of a run one outcome. The command itself is judged if it has no results to
// read, or if it failed in a way that no test accounts for.
func (s *Suite) judge(r *run) (*runner.Result, error) {
	if err := s.checkWroteResults(r); err != nil {
		return nil, err
	}
	result := &runner.Result{Outcomes: map[string]runner.Outcome{}, Remarks: r.remarks, Log: r.output, Began: r.began, Wall: r.took}
	for _, test := range r.results {
		if test.Name == junit.OutsideCases {
			s.addOutsideCases(result, test)
			continue
		}
		id := testID(test.Class, test.Name)
		earlier := result.Outcomes[id]
		if !s.Only.MatchString(test.Class + "." + test.Name) {
			continue
		}
		if earlier == 0 {
			result.Order = append(result.Order, id)
		}
		result.Count(id, outcomes[test.Outcome])
		if test.Outcome == junit.Failed && earlier != runner.Failed {
			result.Failures = append(result.Failures, s.failureOf(id, test))
		}
	}
	whole := failure.OutsideTests
	if len(s.Results) == 0 {
		whole, result.Order = commandTest, []string{commandTest}
		result.Count(whole, runner.Passed)
	}
	accountedFor := slices.ContainsFunc(r.results, func(test junit.Result) bool { return test.Outcome == junit.Failed && !test.PassedOnRerun })
	if r.symptom == report.Timeout || r.killed || r.symptom != "" && !accountedFor {
		result.Count(whole, runner.Failed)
		result.Failures = append(result.Failures, runner.Failure{
			Failure: failure.Failure{Test: whole, Symptom: r.symptom, Key: string(r.symptom), Says: r.ending, Output: r.output, At: locate(s.tree, "", r.output)},
		})
	}
	return result, nil
}

// addOutsideCases counts a failure of a whole class against the command, which has an outcome in every run.
func (s *Suite) addOutsideCases(result *runner.Result, test junit.Result) {
	f := s.failureOf(failure.OutsideTests, test)
	f.Key, f.Says = f.Key+" "+test.Class, strings.TrimPrefix(test.Class+": "+f.Says, ": ")
	if !slices.ContainsFunc(result.Failures, func(other runner.Failure) bool { return other.Key == f.Key }) {
		result.Count(f.Test, runner.Failed)
		result.Failures = append(result.Failures, f)
	}
}

func (s *Suite) failureOf(id string, test junit.Result) runner.Failure {
	says, _, _ := strings.Cut(test.Message, "\n")
	output := test.Output[:min(len(test.Output), maxOutput)]
	return runner.Failure{
		PassedOnRerun: test.PassedOnRerun,
		Failure: failure.Failure{
			Test: id, Symptom: report.Failure, Key: string(report.Failure), Says: says, Output: output, At: locate(s.tree, test.Class, output),
		},
	}
}

// checkWroteResults refuses a run without results, unless the command died and earlier runs show that it can write them.
func (s *Suite) checkWroteResults(r *run) error {
	where := strings.Join(s.Results, " or ")
	switch {
	case len(s.Results) == 0 || len(r.results) > 0:
		s.wroteResults.Store(true)
	case r.symptom == "":
		return fmt.Errorf("the command passed but wrote no test results to %s; files from before a run do not count (Gradle needs --rerun)", where)
	case !s.wroteResults.Load():
		return fmt.Errorf("the command ended (%s) without writing test results to %s:\n%s", r.ending, where, lastLines(r.output))
	}
	return nil
}

func lastLines(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	lines = lines[max(0, len(lines)-30):]
	for i, line := range lines {
		lines[i] = "  " + cli.Printable(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
