package external

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/junit"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

// maxOutputs bounds the different outputs kept for a finding.
const maxOutputs = 3

// A testKey names a test. The command as a whole is the test commandTest of a package named after it.
type testKey struct{ class, name string }

const commandTest = "(command)"

// A verdict is how one test ended in one run.
type verdict struct {
	outcome         junit.Outcome
	passedOnRerun   bool
	symptom         report.Symptom
	message, output string
}

// verdicts judges each test of a run once. The command itself is judged if it has no results to
// read, or if it failed in a way that no test accounts for.
func (h *Hunt) verdicts(r *run) map[testKey]verdict {
	verdicts := map[testKey]verdict{}
	explained := false
	for _, result := range r.results {
		key := testKey{result.Class, result.Name}
		explained = explained || result.Outcome == junit.Failed && !result.PassedOnRerun
		if earlier, seen := verdicts[key]; seen && earlier.outcome >= result.Outcome || !h.Only.MatchString(key.String()) {
			continue
		}
		verdicts[key] = verdict{result.Outcome, result.PassedOnRerun, report.Failure, result.Message, result.Output[:min(len(result.Output), maxOutput)]}
	}
	switch {
	case r.symptom == report.Timeout, r.killed, r.symptom != "" && !explained:
		verdicts[testKey{h.name(), commandTest}] = verdict{outcome: junit.Failed, symptom: r.symptom, message: r.ending, output: r.output}
	case len(h.Results) == 0:
		verdicts[testKey{h.name(), commandTest}] = verdict{outcome: junit.Passed}
	}
	return verdicts
}

func (k testKey) String() string { return k.class + "." + k.name }

// A tally counts the runs' verdicts.
type tally struct {
	*Hunt
	runs     []*run
	tests    map[testKey]*counts
	failures map[failureKey]*report.Finding
	trouble  error // what ended the hunt early
	// unshiftable tests fail under libfaketime at any time, so runs with a clock say nothing of them.
	unshiftable map[testKey]bool
}

type failureKey struct {
	testKey
	symptom report.Symptom
}

type counts struct {
	report.Test
	plainRuns int
	passedIn  []*run // a few, as controls for diagnosis
}

func newTally(h *Hunt) *tally {
	return &tally{Hunt: h, tests: map[testKey]*counts{}, failures: map[failureKey]*report.Finding{}}
}

func (t *tally) add(r *run) error {
	switch {
	case len(t.Results) == 0 || len(r.results) > 0:
	case r.symptom == "":
		return fmt.Errorf("the command passed but wrote no test results to %s in run %d; files from before a run do not count (Gradle needs --rerun)",
			strings.Join(t.Results, " or "), len(t.runs)+1)
	case len(t.runs) == 0:
		return fmt.Errorf("the command ended (%s) without writing test results to %s:\n%s", r.ending, strings.Join(t.Results, " or "), lastLines(r.output))
	}
	for key, v := range t.verdicts(r) {
		c := t.tests[key]
		if c == nil {
			c = &counts{Test: report.Test{Package: key.class, Test: key.name}}
			t.tests[key] = c
		}
		if t.unshiftable[key] && !r.with.Clock.IsZero() {
			c.Induced++
			continue
		}
		switch v.outcome {
		case junit.Skipped:
			c.Skipped++
			continue
		case junit.Passed:
			c.Passed++
			if len(c.passedIn) < maxControls {
				c.passedIn = append(c.passedIn, r)
			}
		case junit.Failed:
			c.Failed++
			t.addFailure(key, v, r)
		}
		if r.with.Plain() {
			c.plainRuns++
		}
	}
	r.results, r.output = nil, ""
	t.runs = append(t.runs, r)
	return nil
}

func (t *tally) addFailure(key testKey, v verdict, r *run) {
	f := t.failures[failureKey{key, v.symptom}]
	if f == nil {
		says, _, _ := strings.Cut(v.message, "\n")
		f = &report.Finding{ID: report.ID(key.class, key.name, string(v.symptom)), Package: key.class, Test: key.name, Symptom: v.symptom, Says: says}
		f.At, f.Excerpt = locate(key.class, v.output)
		t.failures[failureKey{key, v.symptom}] = f
		t.Progress.Say(cli.Printable(fmt.Sprintf("failed in run %d: %s %s: %s", len(t.runs)+1, key.class, key.name, says)))
	}
	f.Failed++
	f.FailedRuns = append(f.FailedRuns, r.index)
	if r.with.Plain() {
		f.PlainFailed++
	}
	if v.passedOnRerun {
		f.Detail = "passed when the runner tried it again"
	}
	if i := slices.IndexFunc(f.Outputs, func(o report.Output) bool { return o.Text == v.output }); i >= 0 {
		f.Outputs[i].Count++
	} else if len(f.Outputs) < maxOutputs && v.output != "" {
		f.Outputs = append(f.Outputs, report.Output{Text: v.output, Count: 1})
	}
}

// hasNew reports a failure that the baseline lacks.
func (t *tally) hasNew() bool {
	for _, f := range t.failures {
		if !t.Known[f.ID] {
			return true
		}
	}
	return false
}

func (t *tally) report() *report.Report {
	r := &report.Report{
		Seed: t.Seed, Tool: cli.Version(), Count: t.Count, Vary: t.Vary.Strings(), Shard: t.Shard,
		Flags: slices.Concat([]string{"exec"}, t.selection(t.Only.String())),
	}
	if len(t.Vary) > 0 {
		r.Date = t.Date.Format(time.DateOnly)
	}
	slices.SortFunc(t.runs, func(a, b *run) int { return cmp.Compare(a.index, b.index) })
	var runs []report.Run
	plainRuns := 0
	for _, run := range t.runs {
		runs = append(runs, report.Run{Index: run.index, With: run.with.String()})
		if run.with.Plain() {
			plainRuns++
		}
	}
	if c := t.tests[testKey{t.name(), commandTest}]; c != nil {
		c.Passed, c.plainRuns = len(runs)-c.Failed-c.Induced, plainRuns
	}
	classes := map[string]bool{t.name(): true}
	for _, c := range t.tests {
		c.Unreached = len(runs) - c.Passed - c.Failed - c.Skipped - c.Induced
		if c.Induced > 0 {
			r.Notes = append(r.Notes, report.Note{Package: c.Package, Test: c.Test.Test,
				Text: "fails under libfaketime even at the real time, so its runs with a clock do not count; -vary tz tries it in more zones"})
		}
		classes[c.Package] = true
		r.Tests = append(r.Tests, c.Test)
	}
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		p := report.Package{Package: class, Status: report.OK, Runs: len(runs), Conditions: runs}
		if class == t.name() && t.trouble != nil {
			p.Status, p.Output = report.BuildFailed, t.trouble.Error()
		}
		r.Packages = append(r.Packages, p)
	}
	for key, f := range t.failures {
		c := t.tests[key.testKey]
		f.Runs, f.PlainRuns = c.Passed+c.Failed, c.plainRuns
		slices.Sort(f.FailedRuns)
		r.Findings = append(r.Findings, *f)
	}
	r.Settle()
	return r
}

func lastLines(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	lines = lines[max(0, len(lines)-30):]
	for i, line := range lines {
		lines[i] = "  " + cli.Printable(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
