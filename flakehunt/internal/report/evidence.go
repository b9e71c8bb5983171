package report

import "time"

// Evidence is what the experiments on one failure showed. Its lines are "file:line", as a finding's At is.
type Evidence struct {
	// Pattern tells apart the ways in which one cause can show.
	Pattern Pattern `json:"pattern,omitempty"`
	// Site is the line at which the cause was shown to act.
	Site string `json:"site,omitempty"`
	// Accesses are the lines of a data race.
	Accesses []string `json:"accesses,omitempty"`

	// Window is when the test fails. Where its edges were not found, Instant is one failing time.
	Window  Window    `json:"window,omitzero"`
	Instant time.Time `json:"instant,omitzero"`
	// Boundary is what must begin between two reads of the clock: "second", "minute", "hour", "day" or a date.
	Boundary string `json:"boundary,omitempty"`
	// Zone is the time zone that a failure by the clock needs too.
	Zone string `json:"zone,omitempty"`

	// Zones are the time zones that were tried, and Values those of any other source.
	Zones  Tried `json:"zones,omitzero"`
	Values Tried `json:"values,omitzero"`

	// MarginMicros is the least lateness that fails the test, and Delays say where, the longest first.
	MarginMicros int64   `json:"margin_us,omitempty"`
	Delays       []Delay `json:"delays,omitempty"`
	// Deadline is the line that set the time which the late goroutine misses.
	Deadline string `json:"deadline,omitempty"`
	// Select is the line of a select whose choice decides, once the delays have left it one.
	Select string `json:"select,omitempty"`

	// Partners are the other tests that the failure, or the pass, needs in its process.
	Partners []string `json:"partners,omitempty"`
	// States are what Site changes, such that undoing the change undoes its effect on the test.
	States []State `json:"states,omitempty"`
	// Repeated is set if a failure with another cause also needs a second run in one process.
	Repeated bool `json:"repeated,omitempty"`

	// Rates are given where a condition makes the failure more frequent, but not certain.
	Rates Rates `json:"rates,omitzero"`
	// RuledOut names the sources that were shown not to decide a failure of unknown cause.
	RuledOut []string `json:"ruled_out,omitempty"`
	// PassedOnRerun is set if the test's own runner tried it again, and it passed.
	PassedOnRerun bool `json:"passed_on_rerun,omitempty"`

	// Experiments counts the runs that diagnosis made. CutShort is set if time ended it.
	Experiments int  `json:"experiments,omitempty"`
	CutShort    bool `json:"cut_short,omitempty"`
}

// Pattern is one way in which a cause shows. Most causes have only one, and leave it empty.
type Pattern string

// The patterns.
const (
	AlwaysFails       Pattern = "always-fails"        // no condition made it pass
	FailsByChance     Pattern = "fails-by-chance"     // it both passes and fails under the same conditions
	DidNotRecur       Pattern = "did-not-recur"       // no experiment brought the failure back
	FailsAfter        Pattern = "fails-after"         // the partners run before it
	FailsBeside       Pattern = "fails-beside"        // the partners run beside or after it
	OutlivesTest      Pattern = "outlives-test"       // its goroutine panics while a partner keeps the process alive
	NeedsPartners     Pattern = "needs-partners"      // it passes only after the partners
	ManyPartners      Pattern = "many-partners"       // it needs other tests, but no small set of them
	SpecOrder         Pattern = "spec-order"          // the order of Ginkgo's specs decides
	RapidCase         Pattern = "rapid-case"          // rapid's seed decides
	MapLayout         Pattern = "map-layout"          // Site makes the map, and does not iterate over it
	FailsUnlessLate   Pattern = "fails-unless-late"   // the first of Delays makes it pass
	FailsUnlessPaused Pattern = "fails-unless-paused" // it fails in the default order, and passes if another goroutine runs at Site
	NotWaitedFor      Pattern = "not-waited-for"      // it fails unless the goroutine of Site runs at once
)

// The patterns of io, gc, env and the clock's resolution.
const (
	ShortRead          Pattern = "short-read"           // the read at Site returns less than was asked for
	PortTaken          Pattern = "port-taken"           // the port that Site releases is taken
	ForkedWhileWriting Pattern = "forked-while-writing" // a child inherits the descriptor with which Site writes a program
	PoolDropped        Pattern = "pool-dropped"         // the sync.Pool at Site has dropped its item
	Collected          Pattern = "collected"            // the collector and its finalizers run at Site
	Umask              Pattern = "umask"                // the umask decides, and no variable
	EqualReads         Pattern = "equal-reads"          // the clock shows at Site what it showed before
	WholeMicroseconds  Pattern = "whole-microseconds"   // the clock's nanoseconds end in zeros
	FileTimeLags       Pattern = "file-time-lags"       // a new file's time is earlier than the clock was
)

// Window is a span of time in which a test fails. An end that was not found is zero.
type Window struct {
	// From and To are the first and the last failing start that was tried.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// EverySeconds is how often the window comes again; 0 is never, or irregularly.
	EverySeconds int64 `json:"every_s,omitempty"`
	// ResolutionSeconds is how closely the ends were measured.
	ResolutionSeconds int64 `json:"resolution_s"`
}

// Tried divides the values of a source by whether the test failed with them.
type Tried struct {
	Failing []string `json:"failing"`
	Passing []string `json:"passing"`
}

// Delay is one late pass through a line.
type Delay struct {
	Kind   string `json:"kind"` // as in -with: go, timer, before or after
	At     string `json:"at"`
	Pass   int    `json:"pass"`
	Micros int64  `json:"us"`
}

// Rates compares the runs that had a condition, spelled as in -with, to those without it.
type Rates struct {
	With          string `json:"with"`
	Failed        int    `json:"failed"`
	Runs          int    `json:"runs"`
	ControlFailed int    `json:"control_failed"`
	ControlRuns   int    `json:"control_runs"`
}
