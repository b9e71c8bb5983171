// Package report is the result of a hunt, as -json stores it. Every other
// report is drawn from this value. Fields may be added, never changed.
package report

import (
	"time"

	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// Version is the format that this program writes, and the newest that it reads.
const Version = 1

// Report is everything that one hunt, or a merge of shards, found.
type Report struct {
	Version int    `json:"version"`
	Seed    string `json:"seed"`
	Tool    string `json:"tool,omitempty"`
	Go      string `json:"go,omitempty"`
	// Date, Count, Vary and Flags decide, with Seed, each run's conditions. Shards must agree on them.
	// Count is 0 if the runs went on until the budget was used.
	Date  string    `json:"date,omitempty"`
	Count int       `json:"count"`
	Vary  []string  `json:"vary"`
	Flags []string  `json:"flags,omitempty"`
	Shard cli.Shard `json:"shard,omitzero"`
	// Source is a digest of the code that was tested.
	Source string `json:"source,omitempty"`

	// MinRuns is -min-runs, and Required the sources that -vary named. DelayMicros is -delay, if any run was delayed.
	MinRuns     int      `json:"min_runs,omitempty"`
	Required    []string `json:"required,omitempty"`
	DelayMicros int64    `json:"delay_us,omitempty"`
	// Coverage is derived from those and from the packages.
	Coverage Coverage `json:"coverage,omitzero"`

	// Stopped is set when -failfast ended the runs.
	Stopped bool `json:"stopped,omitempty"`
	// Unaffected is set when -changed left no package to hunt.
	Unaffected  bool      `json:"unaffected,omitempty"`
	Interrupted bool      `json:"interrupted,omitempty"`
	Began       time.Time `json:"began,omitzero"`
	Seconds     float64   `json:"seconds"`
	// Logs is the directory that holds the failing runs' output.
	Logs string `json:"logs,omitempty"`

	Packages []Package `json:"packages"`
	Tests    []Test    `json:"tests"`
	Findings []Finding `json:"findings"`
	Notes    []Note    `json:"notes"`
	// Margins are the tests that passed, but fail with more lateness than -delay. The tightest come first.
	Margins []Margin `json:"margins,omitempty"`
	// Quarantine has the entries of the configuration file.
	Quarantine []Quarantine `json:"quarantine,omitempty"`
	// Hunts names those that a baseline has grown from.
	Hunts []string `json:"hunts,omitempty"`
	// Gone lists the baseline's findings whose tests ran here without that failure.
	Gone []Finding `json:"gone,omitempty"`
}

// PackageStatus says how a package's hunt ended.
type PackageStatus string

// The statuses of a package.
const (
	OK          PackageStatus = "ok"
	HasFindings PackageStatus = "findings"
	BuildFailed PackageStatus = "build-failed"
	NoTests     PackageStatus = "no-tests"
	NotRun      PackageStatus = "not-run" // it has too few runs, or one of them did not finish
)

// Package is one package's share of the hunt.
type Package struct {
	Package string        `json:"package"`
	Status  PackageStatus `json:"status"`
	Runs    int           `json:"runs"`
	// PlainRuns counts those that `go test` would have run in the same way.
	PlainRuns int `json:"plain_runs,omitempty"`
	// Seconds is the mean time of a run.
	Seconds float64 `json:"seconds,omitempty"`
	// Output is the compiler's or vet's, when the build failed.
	Output string `json:"output,omitempty"`
	// Conditions has one entry for each finished run, by rising index.
	Conditions []Run `json:"conditions,omitempty"`
	// Varied counts the runs that set each source.
	Varied map[string]int `json:"varied,omitempty"`
	// Lost lists the sources that could not be varied, and Unfinished what else kept it from a verdict.
	Lost       []Loss       `json:"lost,omitempty"`
	Unfinished []Unfinished `json:"unfinished,omitempty"`
}

// Loss is a source that could not be varied in a package.
type Loss struct {
	Source string `json:"source"`
	Why    string `json:"why"`
	// Harmless is set if the tests can never meet the source's values, so that no flake is missed.
	Harmless bool `json:"harmless,omitempty"`
}

// Unfinished is a test, or with no test a package, that should have had a verdict and did not get one.
type Unfinished struct {
	Test string `json:"test,omitempty"`
	Why  string `json:"why"`
}

// Run names one run's conditions as -with spells them; a plain run has none.
type Run struct {
	Index int    `json:"run"`
	With  string `json:"with,omitempty"`
	// LeftOut are the tests that it did without, as too slow or as exempt from one of its sources.
	LeftOut []string `json:"left_out,omitempty"`
}

// Verdict sums up one test's runs.
type Verdict string

// The verdicts on a test.
const (
	Stable  Verdict = "stable"
	Flaky   Verdict = "flaky"
	Failing Verdict = "failing"
	Skipped Verdict = "skipped"
	Unknown Verdict = "unknown"
)

// Test counts one test's outcomes, one for each run of its package.
type Test struct {
	Package string `json:"package"`
	Test    string `json:"test"`
	Passed  int    `json:"passed"`
	Failed  int    `json:"failed"`
	Skipped int    `json:"skipped"`
	// SubtestFailed counts runs in which only a subtest failed.
	SubtestFailed int `json:"subtest_failed,omitempty"`
	// Interrupted counts runs in which another test's crash, hang or race cut it short.
	Interrupted int `json:"interrupted,omitempty"`
	// Unreached counts runs in which it never started.
	Unreached int `json:"unreached,omitempty"`
	// Induced counts failures that the hunt itself caused.
	Induced int     `json:"induced,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Seconds is its mean duration. Slow says that it was left out of some runs, to keep the budget for quicker tests.
	Seconds float64 `json:"seconds,omitempty"`
	Slow    bool    `json:"slow,omitempty"`
	// FurtherSeeds counts those that a top-level test got after the runs, and Interleavings the distinct ones that it had in all.
	FurtherSeeds  int `json:"further_seeds,omitempty"`
	Interleavings int `json:"interleavings,omitempty"`
}

// Symptom is how a failure showed.
type Symptom string

// The symptoms.
const (
	Failure  Symptom = "failure"
	Panic    Symptom = "panic"
	Exit     Symptom = "exit"
	Deadlock Symptom = "deadlock"
	Livelock Symptom = "livelock"
	Timeout  Symptom = "timeout"
	Race     Symptom = "race"
	Leak     Symptom = "leak"
)

// Finding is one way in which one test fails.
type Finding struct {
	ID string `json:"id"`
	// FormerID is the id that the first release gave such a failure, if that was another. Baselines may hold it.
	FormerID string `json:"former_id,omitempty"`
	// Group is shared by the findings that are most likely one bug. It is the least of their ids.
	Group   string `json:"group"`
	Package string `json:"package"`
	Test    string `json:"test"`
	// Spec is the Ginkgo spec within Test.
	Spec    string  `json:"spec,omitempty"`
	Symptom Symptom `json:"symptom"`
	// Runs counts the runs in which the test passed or failed; the Plain ones are among them.
	Failed      int `json:"failed"`
	Runs        int `json:"runs"`
	PlainFailed int `json:"plain_failed"`
	PlainRuns   int `json:"plain_runs"`
	// FailedRuns are indexes into the package's runs.
	FailedRuns []int `json:"failed_runs,omitempty"`

	Cause vary.Cause `json:"cause"`
	// Evidence is what the experiments showed, and Detail is that as a sentence.
	Evidence Evidence `json:"evidence,omitzero"`
	Detail   string   `json:"detail,omitempty"`
	// Story tells the schedule of the replay, if that is interleaved.
	Story *Story `json:"story,omitempty"`
	// Advice is derived from the cause, the evidence and the messages.
	Advice Advice `json:"advice,omitzero"`
	// Next says what to do about a finding that has no cause, or whose diagnosis ran out of time.
	Next Next `json:"next,omitzero"`
	// MarginMicros is the least lateness that fails a Schedule finding.
	MarginMicros int64 `json:"margin_us,omitempty"`
	// At is "file:line", relative to the module root.
	At string `json:"at"`
	// FailsAt is the line of the assertion, the panic or the hang, which At is too unless a cause has its own.
	FailsAt string `json:"fails_at,omitempty"`
	// Module is the module root relative to the hunt's directory, if they differ.
	Module   string   `json:"module,omitempty"`
	Excerpt  Excerpt  `json:"excerpt,omitzero"`
	Related  []Place  `json:"related,omitempty"`
	Partners []string `json:"partners"`

	// Says is the failure's message on one line; Outputs are a few failing runs' words in full.
	Says    string   `json:"says,omitempty"`
	Outputs []Output `json:"outputs,omitempty"`
	// Messages are the differently worded messages of all its failures, of which Says is one.
	Messages []string `json:"messages,omitempty"`
	Replay   Replay   `json:"replay"`

	// Known is set when -baseline holds this finding.
	Known bool `json:"known,omitempty"`
	// Changed says why a finding is new although the baseline holds its id.
	Changed string `json:"changed,omitempty"`
	// History is what a baseline that grows knows of it.
	History History `json:"history,omitzero"`
	// Quarantined is set when a quarantine excuses it. QuarantineNote says which, or why one does not.
	Quarantined    bool   `json:"quarantined,omitempty"`
	QuarantineNote string `json:"quarantine_note,omitempty"`
	// Unchanged is set when -gate changed excuses it. Base is given with -changed, for a group's first finding.
	Unchanged bool `json:"unchanged,omitempty"`
	Base      Base `json:"base,omitzero"`
	// Logged says, with -from, whether this is the failure in the log.
	Logged *bool `json:"logged,omitempty"`
}

// Next is a step for the reader to take.
type Next struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
}

// Excerpt is the source around a finding's line.
type Excerpt struct {
	FirstLine int      `json:"first_line"`
	Lines     []string `json:"lines"`
}

// Place is a further line that takes part in a failure.
type Place struct {
	At   string `json:"at"`
	Role string `json:"role"`
}

// Output is what a failing test printed, and in how many runs it said the same.
type Output struct {
	Text  string `json:"text"`
	Count int    `json:"count"`
}

// Replay is a command that repeats a failure, with the rate at which it did. Tried is 0 if it was never run.
type Replay struct {
	Command    string `json:"command"`
	Reproduced int    `json:"reproduced"`
	Tried      int    `json:"tried"`
	// With and Tests are the command's conditions and tests. Nil tests are all that the hunt selected.
	With  string   `json:"with,omitempty"`
	Tests []string `json:"tests,omitempty"`
	// Control is the nearest set of conditions under which the test passed.
	Control string `json:"control,omitempty"`
}

// Note is something worth knowing that is not a finding.
type Note struct {
	Package string `json:"package"`
	Test    string `json:"test"`
	Text    string `json:"text"`
}
