package hunt

import (
	"math/bits"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// chance is how much a test leaves to a seed. It is the weight of its share of the search's time.
type chance int

const (
	noChance chance = 0
	// littleChance is that of a test that ranges over maps, which seldom have a rare order, or that has stopped showing new interleavings.
	littleChance chance = 1
	muchChance   chance = 8
)

// A candidate is a top-level test that the search may give further seeds.
type candidate struct {
	name string
	// drawn is the chance from its random numbers and maps, and scheduled that from its goroutines.
	drawn, scheduled chance
	// onlyLocks says that it neither starts a goroutine nor waits for one of several things. Only parallel tests can then interleave with it.
	onlyLocks, listens bool

	// seedsLeft is how many more it may get. cost is that of one, and used that of all so far.
	seedsLeft  int
	cost, used time.Duration
	// needsOwnProcess is set once a repetition has not gone as it does in a fresh process.
	needsOwnProcess bool
}

func (c *candidate) weight() chance {
	if c.seedsLeft <= 0 {
		return noChance
	}
	return max(c.drawn, c.scheduled)
}

// findCandidates lists the tests that left something to chance in a traced run.
func findCandidates(order []string, trace *overlay.Trace) []*candidate {
	byName := map[string]*candidate{}
	for _, name := range order {
		byName[name] = &candidate{name: name, onlyLocks: true, listens: trace.Listens(name)}
	}
	note := func(test string, kind vary.Kind) {
		c := byName[vary.TopLevel(test)]
		switch {
		case c == nil:
		case kind == vary.RandDraw:
			c.drawn = muchChance
		case kind == vary.MapRange:
			c.drawn = max(c.drawn, littleChance)
		case kind == vary.Go, kind == vary.SelectPick, kind == vary.Timer:
			c.scheduled, c.onlyLocks = muchChance, false
		case kind == vary.Before, kind == vary.After:
			c.scheduled = muchChance
		}
	}
	for _, visit := range trace.Visits {
		note(visit.Test, visit.Kind)
	}
	for _, test := range trace.CryptoUsers() {
		note(test, vary.RandDraw)
	}
	var candidates []*candidate
	for _, name := range order {
		c := byName[name]
		delete(byName, name)
		if c != nil && max(c.drawn, c.scheduled) > noChance {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// nextRound picks the tests that can afford the most seeds, up to a limit, if each is to get its weight's share of all the time.
// The seeds are a power of two, so that tests of similar cost share a round. They are 0 if no test can afford any.
func nextRound(candidates []*candidate, left time.Duration, limit int) (tests []*candidate, seeds int) {
	active := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.weight() == noChance })
	var weights chance
	total := left
	for _, c := range active {
		weights, total = weights+c.weight(), total+c.used
	}
	affordable := func(c *candidate) int {
		allowance := min(left, total/time.Duration(weights)*time.Duration(c.weight())-c.used)
		return min(limit, max(0, int(allowance/max(c.cost, time.Microsecond))))
	}
	var first *candidate
	for _, c := range active {
		if affordable(c) > seeds {
			first, seeds = c, affordable(c)
		}
	}
	if first == nil {
		return nil, 0
	}
	seeds = 1 << (bits.Len(uint(seeds)) - 1)
	tests = slices.DeleteFunc(active, func(c *candidate) bool { return affordable(c) < seeds || c.needsOwnProcess != first.needsOwnProcess })
	for _, c := range tests {
		seeds = min(seeds, c.seedsLeft)
	}
	return tests, seeds
}

func namesOf(tests []*candidate) []string {
	names := make([]string, len(tests))
	for i, c := range tests {
		names[i] = c.name
	}
	return names
}
