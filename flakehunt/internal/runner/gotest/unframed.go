package gotest

import (
	"bytes"
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// With -test.v=test2json the testing package marks its status lines, but it also points os.Stderr at
// os.Stdout. A package with a test that notices is run with plain -test.v instead, as this file arranges.

var mentionsStderr = regexp.MustCompile(`\bos\.Stderr\b`)

// failsOnlyFramed reports whether one of a run's failures comes with -test.v=test2json every time, and never without.
func (s *Suite) failsOnlyFramed(ctx context.Context, l launch, failures []runner.Failure) bool {
	const mostTried = 3
	failures = slices.DeleteFunc(slices.Clone(failures), func(f runner.Failure) bool { return f.Symptom != report.Failure })
	if len(failures) == 0 {
		return false
	}
	return len(maps.Collect(s.Tree.Search(mentionsStderr))) > 0 &&
		slices.ContainsFunc(failures[:min(len(failures), mostTried)], func(f runner.Failure) bool { return s.followsFraming(ctx, l, f) })
}

// followsFraming alternates the two ways, so that a test which fails for a while and then passes is not taken for one.
func (s *Suite) followsFraming(ctx context.Context, l launch, f runner.Failure) bool {
	l.job = runner.Job{Conditions: l.job.Conditions, Tests: []string{vary.TopLevel(f.Test)}}
	for _, unframed := range []bool{true, false, true, false, true} {
		l.unframed = unframed
		result := &runner.Result{Outcomes: map[string]runner.Outcome{}}
		if _, _, err := s.execute(ctx, l, result); err != nil {
			return false
		}
		failsAlike := slices.ContainsFunc(result.FailuresOf(f.Test), func(other runner.Failure) bool { return other.Key == f.Key })
		if failsAlike == unframed {
			return false
		}
	}
	return true
}

var plainStatus = regexp.MustCompile(`^(?:PASS|FAIL)\r?\n|=== (?:RUN|PAUSE|CONT|NAME) +\S*\r?\n$| *--- (?:PASS|FAIL|SKIP): \S+ \(-?[\d.]+s\)\r?\n$`)

// addFrameMark marks a line of plain -test.v output that looks like a status line.
func addFrameMark(line []byte) []byte {
	at := plainStatus.FindIndex(line)
	// Only the results of subtests are indented; any other indented line is part of a message.
	if at == nil || at[0] > 0 && line[0] == ' ' || failure.MessageStart.Match(line) || bytes.IndexByte(line, frameMark) >= 0 {
		return line
	}
	return slices.Concat(line[:at[0]], []byte{frameMark}, line[at[0]:])
}

// endEarlierSiblings is for plain -test.v, which gives a subtest's result only after that of its top-level
// test. When a subtest starts, the one before it has ended or paused, and so can no longer hang or crash.
func (t *transcript) endEarlierSiblings(test *attempt) {
	for _, earlier := range slices.Backward(t.attempts) {
		if earlier == test.parent {
			return
		}
		if earlier.outcome == 0 && earlier.paused == 0 && earlier.isBelow(test.parent) {
			earlier.paused, earlier.active = 1, earlier.active+t.lastEvent.Sub(earlier.since)
		}
		if earlier.parent == test.parent {
			return
		}
	}
}

// addFailed keeps subtests before their ancestors, although plain -test.v reports them after.
func (t *transcript) addFailed(test *attempt) {
	at := len(t.failed)
	for t.unframed && at > 0 && test.isBelow(t.failed[at-1]) {
		at--
	}
	t.failed = slices.Insert(t.failed, at, test)
}

func (a *attempt) isBelow(ancestor *attempt) bool {
	return a.parent != nil && (a.parent == ancestor || a.parent.isBelow(ancestor))
}
