// Package shrink minimizes a failing scenario by editing the scenario itself,
// so it works on one from any generator, fuzzer or file.
//
// The passes here know only the tags of a scenario's structs. A world adds
// passes for what they cannot see, such as merging two users.
package shrink

import (
	"cmp"
	"math/bits"
	"reflect"
	"slices"

	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/scenario"
)

// A Pass offers simpler scenarios to Try. It is repeated while anything shrinks.
type Pass func(*State)

// A Space is what a world tells the shrinker.
type Space struct {
	Passes []Pass
	// LastResorts are passes that take many tries, so they wait until all others are stuck.
	LastResorts []Pass
	// Weight, if set, counts what makes a scenario hard to read, such as periodic
	// reservations. It ranks below the number of steps and above everything else.
	Weight func(scenario.Scenario) int
	// Plausible, if set, reports whether a scenario is realistic. Shrinking never turns one that is into one that is not.
	Plausible func(scenario.Scenario) bool
}

// A State holds the smallest failing scenario so far.
type State struct {
	space Space
	best  scenario.Scenario
	size  size
	fails func(scenario.Scenario) bool
	stop  func() bool
	tried map[uint64]bool
}

// Best returns the smallest failing scenario so far, which must not be changed.
func (s *State) Best() scenario.Scenario { return s.best }

// Try edits a copy of the best scenario, and keeps it if it is smaller, is a
// good file, suits the target and fails in the same way. So an edit need not keep the scenario valid.
func (s *State) Try(edit func(*scenario.Scenario)) bool {
	if s.stop() {
		return false
	}
	candidate := s.best.Clone()
	edit(&candidate)
	if candidate.Check() != nil {
		return false
	}
	measured := s.space.measure(&candidate)
	if measured.compare(s.size) >= 0 || s.tried[measured.hash] {
		return false
	}
	s.tried[measured.hash] = true
	plausible := s.space.Plausible
	if plausible != nil && !plausible(candidate) && plausible(s.best) || !s.fails(candidate) {
		return false
	}
	s.best, s.size = candidate, measured
	return true
}

// A size orders scenarios so that shrinking must end.
type size struct {
	// Steps, the world's weight, parts, distinct names, and the numbers' total length in bits.
	ranks   [5]int
	numbers []uint64
	names   []string
	hash    uint64
}

func (a size) compare(b size) int {
	return cmp.Or(slices.Compare(a.ranks[:], b.ranks[:]), slices.Compare(a.numbers, b.numbers), slices.Compare(a.names, b.names))
}

// Compare orders scenarios as shrinking does, the simpler first.
func (space Space) Compare(a, b scenario.Scenario) int {
	return space.measure(&a).compare(space.measure(&b))
}

func (space Space) measure(candidate *scenario.Scenario) size {
	m := size{hash: 14695981039346656037}
	mix := func(n uint64) { m.hash = bits.RotateLeft64((m.hash^n)*0x9e3779b97f4a7c15, 29) }
	mixText := func(text string) {
		for i := range len(text) {
			mix(uint64(text[i]))
		}
	}
	m.ranks[0] = len(candidate.Steps)
	if space.Weight != nil {
		m.ranks[1] = space.Weight(*candidate)
	}
	schema.Walk(candidate, func(part schema.Part) {
		m.ranks[2]++
		mixText(part.Key)
		switch part.Value.Kind() {
		case reflect.Int64:
			n := distance(part)
			m.ranks[4] += bits.Len64(n)
			m.numbers = append(m.numbers, n)
			mix(uint64(part.Value.Int()))
		case reflect.Bool:
			if !part.Value.Equal(part.Default()) {
				m.ranks[4]++
				mix(1)
			}
		case reflect.String:
			name := part.Value.String()
			mixText(name)
			if part.Words() != nil {
				m.ranks[4] += max(0, slices.Index(part.Words(), name))
			} else if !slices.Contains(m.names, name) {
				m.names = append(m.names, name)
				m.ranks[3]++
			}
		}
	})
	return m
}

// simplest is the value that a number shrinks towards: its default if it is a
// decimal or a percentage that has one, and otherwise the nearest to zero.
func simplest(part schema.Part) int64 {
	fallback := part.Default()
	if fallback.IsValid() && isDecimal(part) {
		return fallback.Int()
	}
	return max(0, part.Min())
}

func isDecimal(part schema.Part) bool {
	return part.Unit == schema.Decimal || part.Unit == schema.Percent
}

// roundness lists what a decimal may be a multiple of, roundest first.
var roundness = []int64{500_000, 250_000, 100_000, 50_000, 10_000, 5_000, 1_000, 100, 10, 1}

// distance says how far a number is from simple. Decimals are simple when they are round.
func distance(part schema.Part) uint64 {
	n := part.Value.Int()
	switch {
	case isDecimal(part) && n == simplest(part):
		return 0
	case isDecimal(part) && n >= 0:
		digits := slices.IndexFunc(roundness, func(step int64) bool { return n%step == 0 })
		return uint64(n/roundness[digits]+1) << digits
	case n < 0:
		return uint64(-n) | 1
	}
	return uint64(n)
}
