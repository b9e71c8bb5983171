package vary

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode"
)

// A Source is one thing that a hunt can vary. Each is defined in a file of its own, and listed in list.go.
type Source struct {
	// Name is the source's word in -vary.
	Name string
	// Doc says in a few words what varies.
	Doc string
	// Cause is what a failure that depends on the source is reported as.
	Cause Cause
	// Seeded marks a choice that is random in every run anyway. Its seed only makes the choice repeatable.
	Seeded bool
	// NeedsOverlay marks a source that a stock test binary cannot provide.
	NeedsOverlay bool
	// Costly marks a source that makes a run take much longer or fail to start.
	Costly bool
	// FewValues marks a source whose values repeat often enough to count the runs of each.
	FewValues bool
	// OneValue marks a source that is either set or not, with no other values to try.
	OneValue bool
	// GoTestFlag is the flag of `go test` that sets the source for every run, if there is one.
	GoTestFlag string
	// Exposure estimates the share of ordinary CI runs that meet the source's failing values. It only orders findings.
	Exposure float64
	// Remedy is the advice for a finding whose evidence calls for nothing more particular.
	Remedy Remedy

	// otherCauses are those that the source's diagnosis can give besides Cause.
	otherCauses []Cause
	keys        []key
	// check refuses items that make no sense together. It may be nil.
	check func(c Conditions) error
	// copy sets the source's fields to those of from.
	copy func(c *Conditions, from Conditions)
	// rotate sets the source to the n-th value of its rotation.
	rotate func(c *Conditions, plan Plan, n int, random *rand.Rand)
	// adapt, if not nil, adjusts a hunt's run once all its sources are set.
	adapt func(c *Conditions, plan Plan, turnOf func(*Source) int)
	// apply adds to a launch what gives the source's value. It is called only if the source is set.
	apply func(c Conditions, launch *Launch)
}

func (s *Source) String() string { return s.Name }

// A Remedy has a sentence for a line in the test, and one for a line in the code under test if that differs.
type Remedy struct{ InTest, InCode string }

// A key is one kind of item in -with.
type key struct {
	name string
	// write returns the values of the key's items, of which there are none if it is unset.
	write func(c Conditions) []string
	read  func(c *Conditions, value string) error
	// repeats allows several items; read then refuses those that contradict each other.
	repeats bool
	// last puts the items after those of all sources.
	last bool
}

// Launch is how a process must be started to have some conditions.
type Launch struct {
	// Env holds NAME=value pairs, and Flags the test binary's arguments.
	Env, Flags []string
	// Hooks are the settings for the overlay's hooks, each as key=number:number.
	Hooks []string
	// Race asks for the build with the race detector.
	Race bool
	// A test may take Slowdown times as long as usual, plus Added, and is run Repeats times.
	Slowdown, Repeats int
	Added             time.Duration
}

func (l *Launch) addHook(name string, values ...int64) {
	l.Hooks = append(l.Hooks, name+"="+strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ":"))
}

func oneIf(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// Cause is what an experiment showed a failure to depend on.
type Cause string

// UnknownCause says that no experiment showed one.
const UnknownCause Cause = "unknown"

// Source returns the source that the cause belongs to, or nil.
func (c Cause) Source() *Source {
	for _, source := range All() {
		if source.Cause == c || slices.Contains(source.otherCauses, c) {
			return source
		}
	}
	return nil
}

// Sources is a set of sources.
type Sources []*Source

// Has reports whether source is in the set.
func (s Sources) Has(source *Source) bool { return slices.Contains(s, source) }

// Where returns the sources of the set for which keep is true.
func (s Sources) Where(keep func(*Source) bool) Sources {
	return slices.DeleteFunc(slices.Clone(s), func(source *Source) bool { return !keep(source) })
}

// Without returns the set less the given sources.
func (s Sources) Without(drop ...*Source) Sources {
	return slices.DeleteFunc(slices.Clone(s), Sources(drop).Has)
}

// Seeded returns the seeded sources of the set.
func (s Sources) Seeded() Sources { return s.Where(func(source *Source) bool { return source.Seeded }) }

// Unseeded returns the others: those that change what a run is like.
func (s Sources) Unseeded() Sources { return s.Without(s.Seeded()...) }

// Strings returns the names.
func (s Sources) Strings() []string {
	names := make([]string, len(s))
	for i, source := range s {
		names[i] = source.Name
	}
	return names
}

func (s Sources) String() string { return strings.Join(s.Strings(), ", ") }

// Named returns the source with that name, or nil.
func Named(name string) *Source {
	for _, source := range All() {
		if source.Name == name {
			return source
		}
	}
	return nil
}

// ParseSources reads the value of -vary: names, "all" or "none", less any names after a minus. Of the chosen sources, it also
// returns those that were given by name.
func ParseSources(text string) (chosen, named Sources, err error) {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(words) == 0 {
		return nil, nil, fmt.Errorf("want none, all, or some of %v", All())
	}
	var dropped Sources
	for _, word := range words {
		name, minus := strings.CutPrefix(word, "-")
		switch source := Named(name); {
		case minus && source != nil:
			dropped = append(dropped, source)
		case word == "all":
			chosen = append(chosen, All()...)
		case word == "none" && len(words) == 1:
		case source != nil:
			chosen, named = append(chosen, source), append(named, source)
		default:
			return nil, nil, fmt.Errorf("unknown source %q: want none, all, or some of %v", word, All())
		}
	}
	if len(dropped) == len(words) {
		chosen = All()
	}
	return All().Where(chosen.Has).Without(dropped...), All().Where(named.Has).Without(dropped...), nil
}
