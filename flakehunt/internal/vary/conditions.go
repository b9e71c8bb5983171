// Package vary says what differs from one run to the next: the value
// that -with spells, and the plan that gives each run of a hunt its own.
package vary

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Source is one thing that a hunt can vary.
type Source string

// The sources.
const (
	Rand     Source = "rand"
	Map      Source = "map"
	Select   Source = "select"
	Clock    Source = "clock"
	Zone     Source = "tz"
	Order    Source = "order"
	Repeat   Source = "repeat"
	Schedule Source = "schedule"
	Race     Source = "race"
	CPU      Source = "cpu"
	Memory   Source = "memory"
)

// Sources is a set of sources.
type Sources []Source

// All lists every source.
func All() Sources {
	return Sources{Rand, Map, Select, Clock, Zone, Order, Repeat, Schedule, Race, CPU, Memory}
}

// Overlaid lists the sources that need the patched standard library.
func Overlaid() Sources { return Sources{Rand, Map, Select, Clock, Schedule, Memory} }

// Has reports whether source is in the set.
func (s Sources) Has(source Source) bool { return slices.Contains(s, source) }

// Without returns the set less the given sources.
func (s Sources) Without(drop ...Source) Sources {
	return slices.DeleteFunc(slices.Clone(s), Sources(drop).Has)
}

// Strings returns the names.
func (s Sources) Strings() []string {
	names := make([]string, len(s))
	for i, source := range s {
		names[i] = string(source)
	}
	return names
}

func (s Sources) String() string { return strings.Join(s.Strings(), ", ") }

// ParseSources reads the value of -vary: names, "all" or "none".
func ParseSources(text string) (Sources, error) {
	var named Sources
	names := splitList(strings.ToLower(text))
	if len(names) == 0 {
		return nil, fmt.Errorf("want none, all, or some of %v", All())
	}
	for _, name := range names {
		switch source := Source(name); {
		case name == "all":
			named = All().Without(Memory)
		case name == "none" && len(names) == 1:
		case All().Has(source):
			named = append(named, source)
		default:
			return nil, fmt.Errorf("unknown source %q: want none, all, or some of %v", name, All())
		}
	}
	return All().Without(All().Without(named...)...), nil
}

// Conditions are one run's settings. The zero value is a plain run, and a zero
// field leaves its source as `go test` would.
type Conditions struct {
	// Seeds of the global and clock-seeded generators, of map order and of select.
	Rand, Map, Select uint64
	// SharedDraws has a test's goroutines take Rand's numbers from one sequence, as suits
	// workers on a job queue. Otherwise each has its own.
	SharedDraws bool
	// The frameworks' own seeds, which belong to Rand and Order.
	RapidSeed, GinkgoSeed uint64

	Clock time.Time // the wall clock when the first test starts
	Step  Step
	Zone  string

	Shuffle  int64    // the seed for -test.shuffle
	Sequence []string // top-level tests, in the order in which they must run
	Alone    bool     // tests get processes of their own
	Repeat   int

	Round  int // which round of the sweep over each test's sites; see Catalog
	Delays []Delay

	Race   bool
	CPU    int
	Memory Size
}

// Step moves the wall clock forward at one of the tests' reads. The first read shows Clock.
type Step struct {
	Read int // from 1
	By   time.Duration
	// Each gives every test a clock of its own, and so a first read of its own. One run then
	// tries them all, but time can seem to run backwards, so a failure must be confirmed without.
	Each bool
}

func (s Step) String() string {
	text := fmt.Sprintf("%d+%s", s.Read, formatDuration(s.By))
	if s.Each {
		return "each:" + text
	}
	return text
}

// Uses reports whether the source is set.
func (c Conditions) Uses(source Source) bool {
	return c.Without(source).String() != c.String()
}

// Sources lists the sources that are set.
func (c Conditions) Sources() Sources {
	return slices.DeleteFunc(All(), func(s Source) bool { return !c.Uses(s) })
}

// Plain reports whether nothing is set.
func (c Conditions) Plain() bool { return c.String() == "" }

// NeedsOverlay reports whether a stock binary cannot provide the conditions.
func (c Conditions) NeedsOverlay() bool {
	return c.Rand|c.Map|c.Select != 0 || !c.Clock.IsZero() || c.Round != 0 || len(c.Delays) > 0 || c.Memory != 0
}

// Without returns c with the sources unset.
func (c Conditions) Without(sources ...Source) Conditions {
	for _, source := range sources {
		c = c.With(source, Conditions{})
	}
	return c
}

// With returns c with one source set as it is in from.
func (c Conditions) With(source Source, from Conditions) Conditions {
	switch source {
	case Rand:
		c.Rand, c.SharedDraws, c.RapidSeed = from.Rand, from.SharedDraws, from.RapidSeed
	case Map:
		c.Map = from.Map
	case Select:
		c.Select = from.Select
	case Clock:
		c.Clock, c.Step = from.Clock, from.Step
	case Zone:
		c.Zone = from.Zone
	case Order:
		c.Shuffle, c.Sequence, c.Alone, c.GinkgoSeed = from.Shuffle, from.Sequence, from.Alone, from.GinkgoSeed
	case Repeat:
		c.Repeat = from.Repeat
	case Schedule:
		c.Round, c.Delays = from.Round, from.Delays
	case Race:
		c.Race = from.Race
	case CPU:
		c.CPU = from.CPU
	case Memory:
		c.Memory = from.Memory
	}
	return c
}
