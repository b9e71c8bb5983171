// Package vary says what differs from one run to the next: the sources of variation, the
// conditions that -with spells, and the plan that gives each run of a hunt its own.
//
// A source is one Source value in one file. This file is the only other place that names it.
package vary

import "time"

// All lists every source.
func All() Sources {
	return Sources{Rand, Map, Select, Clock, Zone, Order, Repeat, Schedule, Interleave, Race, CPU, Memory, IO, GC, Dir, Env}
}

// Conditions are one run's settings. The zero value is a plain run, and a zero
// field leaves its source as `go test` would.
type Conditions struct {
	// Seeds of the global and clock-seeded generators, of map order and of select.
	Rand, Map, Select uint64
	// SharedDraws has a test's goroutines take Rand's numbers from one sequence, as suits
	// workers on a job queue. Otherwise each has its own.
	SharedDraws bool
	// Crypto has Rand seed crypto/rand too, and PointerKeys has Map decide the order of maps with pointer keys.
	Crypto, PointerKeys bool
	// The frameworks' own seeds, which belong to Rand and Order.
	RapidSeed, GinkgoSeed uint64

	Clock time.Time // the wall clock when the first test starts
	Step  Step
	// Resolution makes the clock coarse. FileLag puts the times of new files on that clock, and this far behind it.
	Resolution, FileLag time.Duration
	Zone                string

	Shuffle  int64    // the seed for -test.shuffle
	Sequence []string // top-level tests, in the order in which they must run
	Alone    bool     // tests get processes of their own
	Repeat   int

	Round      int           // which round of the sweep over each test's sites; see Catalog
	RoundDelay time.Duration // the most that the round adds to one test; 0 is DefaultDelay
	Delays     []Delay

	Interleaving Interleaving

	Race   bool
	CPU    int
	Memory Size

	ShortReads, TakenPorts, LateExec bool
	DropsPooled, Collects            bool
	DirOrder                         DirOrder
	Variables                        []string // each as NAME:VALUE
	Umask                            string   // three octal digits
}

// mixes is the rotation of runs that are neither plain nor under the race detector.
// All of them also get fresh seeds, which cost nothing and make a failure replayable.
// Schedule is in most, because its sweep tries only one site of a test in a run.
// Interleave is not in all, because it hides what needs real time or several processors at once.
// It is in those with Repeat, which would otherwise be the longest runs of a suite that sleeps.
var mixes = []Sources{
	{Clock, Schedule, IO},
	{Order, Zone, Schedule, IO, GC},
	{Repeat, CPU, Clock, Interleave},
	{Schedule, Zone, Clock, Interleave},
	{Order, Schedule, Memory, Interleave, Dir, Env},
	{Schedule, Clock, Repeat, Interleave},
	{CPU, Order, Zone, Dir, Env},
}

// raceMixes is the rotation of the runs under the race detector.
var raceMixes = []Sources{{Race, Interleave}, {Race, Order, Interleave}, {Race, CPU, Interleave}}
