package gotest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// ending is how a process came to stop.
type ending struct {
	code   int    // -1 after a signal
	status string // in words
	hung   bool   // we stopped it
	busy   bool   // it was computing for much of its last silence
	silent time.Duration
}

// verdicts judges one process by its events and its exit status together.
type verdicts struct {
	*transcript
	tree     *srcfile.Tree
	failures []runner.Failure
	// stoppedBy is the test that ended the process early, if one did.
	stoppedBy string
}

func judge(t *transcript, tree *srcfile.Tree, end ending, into *runner.Result) (stoppedBy string) {
	v := &verdicts{transcript: t, tree: tree}
	var crash failure.Crash
	if t.crash != nil && (end.code == 2 || end.code == -1) {
		crash = failure.ParseCrash(t.crash.String())
	}
	var panicked *attempt
	if crash.Real() && !end.hung && crash.OnTestGoroutine() {
		panicked = v.lastFailedLeaf()
	}
	// A test may print another process's report. The detector's own also reaches the testing package or, if
	// it comes outside the tests or the process ends first, is followed by an exit status other than 0.
	if !t.raceConfirmed {
		t.races = slices.DeleteFunc(t.races, func(race raceReport) bool {
			const raceExit = 66
			return end.code != raceExit && (end.code == 0 || race.during != "" && t.running[race.during] == nil)
		})
	}
	v.raceReports()
	for _, test := range t.failed {
		if test != panicked {
			v.failedTest(test)
		}
	}
	switch {
	case end.hung || crash.TimedOut() || crash.Deadlocked():
		v.hang(crash, end)
	case crash.Real():
		v.panic(crash, panicked)
	case len(t.running) > 0:
		v.exit(end)
	case end.code != 0 && len(v.failures) == 0 && len(t.failed) == 0:
		v.stop(failure.Exited(tree, end.status, "though no test failed", t.outside.String()), failure.OutsideTests, false)
	case end.code == 0 && len(t.failed) > 0:
		into.Remarks = append(into.Remarks, "the process exits with status 0 after a test has failed, so go test passes: TestMain may be dropping m.Run's result")
	}
	v.chargeLeaks(into)
	v.addTo(into)
	return v.stoppedBy
}

func (v *verdicts) add(f failure.Failure, test string) {
	f.Test = test
	v.failures = append(v.failures, runner.Failure{Failure: f})
}

func (v *verdicts) stop(f failure.Failure, test string, guessed bool) {
	f.Guessed = guessed
	v.add(f, test)
	v.stoppedBy = test
}

// failedTest counts a failing subtest once, and not again for each ancestor.
func (v *verdicts) failedTest(test *attempt) {
	output := test.output.String()
	// A subtest that asserts on its parent's T leaves its message there.
	if test.parent != nil && strings.Contains(output, "subtest may have called FailNow on a parent test") {
		output, test.parent.output = test.parent.output.String(), clip{}
	}
	f, blame := failure.Failed(v.tree, output)
	if f.At.File == "" && strings.HasPrefix(test.name, "Example") {
		f.At = failure.ExampleLine(v.tree, test.name)
	}
	switch {
	case test.subtestFailed && blame != failure.Asserted:
		test.outcome = runner.SubtestFailed
	case blame == failure.RaceOnly && len(v.races) > 0:
		test.outcome = runner.Interrupted // unless a race report names it
	default:
		v.add(f, test.name)
	}
}

// lastFailedLeaf is the test that panicked: it and its ancestors are the last to fail.
func (v *verdicts) lastFailedLeaf() *attempt {
	i := len(v.failed) - 1
	if i < 0 {
		return nil
	}
	for i > 0 && v.failed[i-1].parent == v.failed[i] {
		i--
	}
	return v.failed[i]
}

// suspect is the running test that most likely ended the process, or nil.
func (v *verdicts) suspect() *attempt {
	leaves := v.leaves()
	if slices.Contains(leaves, v.current) {
		return v.current
	}
	if len(leaves) > 0 {
		return leaves[0]
	}
	for _, test := range slices.Backward(v.attempts) {
		if test.outcome == 0 {
			return test
		}
	}
	return nil
}

// named finds the test that one of the names from a stack stands for. A name is a
// top-level test's or a suite method's; if current is or is under such a test, it is the one.
func (v *verdicts) named(names []string, current ...string) string {
	for _, name := range names {
		for _, test := range current {
			if test == name || slices.Contains(strings.Split(test, "/"), name) {
				return test
			}
		}
		if slices.ContainsFunc(v.attempts, func(test *attempt) bool { return test.name == name }) {
			return name
		}
	}
	return ""
}

func (v *verdicts) raceReports() {
	for _, race := range v.races {
		f, names := failure.Race(v.tree, string(race.text))
		test := v.named(names, race.during)
		f.Guessed = test == "" && race.during != ""
		v.add(f, cmp.Or(test, race.during, failure.OutsideTests))
	}
}

func (v *verdicts) exit(end ending) {
	// What was printed directly, as by log.Fatal, went to the current test.
	test := v.suspect()
	f := failure.Exited(v.tree, end.status, "in the middle of the test", test.output.String())
	v.stop(f, cmp.Or(v.trace.Crashed, test.name), v.trace.Crashed == "" && len(v.leaves()) > 1)
}

func (v *verdicts) hang(crash failure.Crash, end ending) {
	name, output := failure.OutsideTests, v.outside.String()
	test := v.suspect()
	leaves := v.leaves()
	if len(leaves) > 0 {
		test = slices.MinFunc(leaves, func(a, b *attempt) int { return a.since.Compare(b.since) })
	}
	if test != nil {
		name, output = test.name, test.output.String()
	}
	f := crash.Hang(v.tree, name, end.busy)
	f.Output = output
	if crash.TimedOut() {
		f.Says += " when -timeout ran out"
	}
	v.stop(f, name, false)
}

func (v *verdicts) panic(crash failure.Crash, panicked *attempt) {
	f := crash.Panic(v.tree)
	var running []string
	for _, test := range v.leaves() {
		running = append(running, test.name)
	}
	test := cmp.Or(v.trace.Crashed, v.named(crash.Tests(), running...))
	switch {
	case panicked != nil:
		f.Output = panicked.output.String() + f.Output
		v.stop(f, panicked.name, false)
	case test != "":
		v.stop(f, test, false)
	case v.suspect() != nil:
		v.stop(f, v.suspect().name, true)
	default:
		v.stop(f, failure.OutsideTests, len(v.attempts) > 0)
	}
	v.failures[len(v.failures)-1].InHooks = crash.InHooks()
}

func (v *verdicts) addTo(result *runner.Result) {
	if result.Durations == nil {
		result.Durations = make(map[string]time.Duration, len(v.attempts))
	}
	var company []string
	for _, test := range v.attempts {
		if _, seen := result.Outcomes[test.name]; !seen && test.parent == nil {
			result.Order = append(result.Order, test.name)
		}
		result.Count(test.name, cmp.Or(test.outcome, runner.Interrupted))
		if test.outcome != 0 {
			result.Durations[test.name] = test.active
		}
		if test.parent == nil && len(v.failures) > 0 {
			company = append(company, test.name)
		}
	}
	company = distinct(company)
	type testAndKey struct{ test, key string }
	recorded := map[testAndKey]bool{}
	for _, f := range result.Failures {
		recorded[testAndKey{f.Test, f.Key}] = true
	}
	for _, f := range v.failures {
		f.Company, f.Collided = company, failure.SaysCollision(f.Output)
		f.Output = shorten(strings.ReplaceAll(f.Output, failure.ErrorMark, ""))
		result.Count(f.Test, runner.Failed)
		for name := f.Test; name != vary.TopLevel(name); {
			name = name[:strings.LastIndexByte(name, '/')]
			if result.Outcomes[name] != 0 {
				result.Count(name, runner.SubtestFailed)
			}
		}
		if !recorded[testAndKey{f.Test, f.Key}] {
			recorded[testAndKey{f.Test, f.Key}] = true
			result.Failures = append(result.Failures, f)
		}
	}
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		was := seen[name]
		seen[name] = true
		return was
	})
}

func shorten(output string) string {
	c := clip{limit: maxTestOutput / 2}
	c.add([]byte(output))
	return c.String()
}
