package report

// Cause is what an experiment showed a failure to depend on.
type Cause string

// The causes.
const (
	Random       Cause = "random"
	MapOrder     Cause = "map-order"
	SelectOrder  Cause = "select-order"
	Clock        Cause = "clock"
	Timezone     Cause = "timezone"
	TestOrder    Cause = "test-order"
	Repeat       Cause = "repeat"
	Schedule     Cause = "schedule"
	DataRace     Cause = "data-race"
	CPUCount     Cause = "cpu-count"
	Memory       Cause = "memory"
	UnknownCause Cause = "unknown"
)

var usualFixes = map[Cause]string{
	Random:      "Mend the code or the assertion for the values that fail; give the test a generator with a fixed seed.",
	MapOrder:    "Sort the keys before using them, or compare without regard to order.",
	SelectOrder: "select picks at random among ready cases: check the one that must win first, or accept either.",
	Clock:       "Pass in a fixed time, and read the clock once where two reads must agree.",
	Timezone:    "Name the zone (UTC, ParseInLocation, In) instead of relying on the machine's.",
	TestOrder:   "Have each test set up the state it needs, and restore what it changes with t.Cleanup.",
	Repeat:      "Reset the global state that the test leaves behind, or make that state local.",
	Schedule:    "Wait for the event itself (a channel, a WaitGroup, synctest), not for an amount of time or a lucky order.",
	DataRace:    "Guard both accesses with one mutex, or hand the value over on a channel.",
	CPUCount:    "Pass in the number of workers, and wait for goroutines instead of assuming that they run at once.",
	Memory:      "Stream the data or shrink the input, so that less is held at once.",
}

// Fix is a sentence on the usual remedy; it is empty for an unknown cause.
func (c Cause) Fix() string { return usualFixes[c] }
