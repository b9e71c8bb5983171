package conditions

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// Visit is one test's passes through one site, as a traced run saw them.
type Visit struct {
	Site
	Test   string // "" outside any test
	Hits   int
	Lock   bool // the operation is on a mutex, so it matters only if other goroutines exist
	Caller Site // the user's frame that first called the site's function; its Kind is empty
}

// DefaultDelay is the most that is added to one test, unless -delay says otherwise.
const DefaultDelay = 10 * time.Millisecond

// Limits on one run's delays, which keep a large package's runs short.
const (
	maxDelayedSubtests = 6   // of one top-level test
	maxDelayedTests    = 200 // of a package
)

// Catalog holds the sites that each test could be delayed at, and turns a
// round of the sweep into delays.
type Catalog struct {
	families [][][]Visit // by top-level test, then by test or subtest
}

// NewCatalog keeps the visits of the tests that do anything concurrent.
func NewCatalog(visits []Visit) Catalog {
	byTest := map[string][]Visit{}
	concurrent := map[string]bool{}
	for _, visit := range visits {
		if visit.Kind.Delayable() && visit.Test != "" {
			byTest[visit.Test] = append(byTest[visit.Test], visit)
			concurrent[TopLevel(visit.Test)] = concurrent[TopLevel(visit.Test)] || !visit.Lock
		}
	}
	byFamily := map[string][][]Visit{}
	for _, test := range slices.Sorted(maps.Keys(byTest)) {
		if top := TopLevel(test); concurrent[top] {
			slices.SortFunc(byTest[test], compareVisits)
			byFamily[top] = append(byFamily[top], byTest[test])
		}
	}
	var catalog Catalog
	for _, top := range slices.Sorted(maps.Keys(byFamily)) {
		catalog.families = append(catalog.families, byFamily[top])
	}
	return catalog
}

// TopLevel is the test that a subtest belongs to.
func TopLevel(test string) string {
	top, _, _ := strings.Cut(test, "/")
	return top
}

// compareVisits puts goroutine starts and timers first: they expose the most.
func compareVisits(a, b Visit) int {
	rank := func(v Visit) int { return slices.Index([]Kind{Go, Timer, After, Before}, v.Kind) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

// Firsts lists, for every site of every test, the delay of its first pass.
func (c Catalog) Firsts(by time.Duration) []Delay {
	visits := slices.Concat(slices.Concat(c.families...)...)
	slices.SortStableFunc(visits, compareVisits)
	delays := make([]Delay, len(visits))
	for i, visit := range visits {
		delays[i] = visit.delay(1, by)
	}
	return delays
}

// Round returns the delays of one round, from 1. No test's add up to more than budget.
func (c Catalog) Round(round int, budget time.Duration) []Delay {
	var delays []Delay
	forTurn(c.families, round-1, maxDelayedTests, func(family [][]Visit, turn int) {
		forTurn(family, turn, maxDelayedSubtests, func(visits []Visit, turn int) {
			delays = append(delays, sweep(visits, turn, budget)...)
		})
	})
	return delays
}

// forTurn calls do for at most limit of the items, in rotation, with how often each had a turn before.
func forTurn[T any](items []T, turn, limit int, do func(item T, turn int)) {
	shares := (len(items) + limit - 1) / limit
	for i, item := range items {
		if i%shares == turn%shares {
			do(item, turn/shares)
		}
	}
}

// sweptPasses says, for each lap of the sweep, which pass through a site is delayed; 0 is none.
// Goroutine starts and timers get further laps, as one run can be spoiled by chance or by a crash.
var sweptPasses = []func(Visit) int{
	func(Visit) int { return 1 },
	func(v Visit) int { return onlyIf(v.Hits > 1, v.Hits) },
	func(v Visit) int { return onlyIf(v.Kind == Go || v.Kind == Timer, 1) },
	func(v Visit) int { return onlyIf(v.Hits > 2, 2) },
	func(v Visit) int { return onlyIf(v.Kind == Go || v.Kind == Timer, (v.Hits+1)/2) },
}

func onlyIf(wanted bool, pass int) int {
	if wanted {
		return pass
	}
	return 0
}

// sweep is one test's delays on its n-th turn: single passes first, and from then on a few at random.
func sweep(visits []Visit, n int, budget time.Duration) []Delay {
	later := n
	for _, pass := range sweptPasses {
		for _, visit := range visits {
			if pass(visit) == 0 {
				continue
			}
			if later == 0 {
				return []Delay{visit.delay(pass(visit), budget)}
			}
			later--
		}
	}
	// Once the mixes have outnumbered a small test's passes, most runs leave it at full speed.
	passes := 0
	for _, visit := range visits {
		passes += visit.Hits
	}
	if later >= 2*passes && later%4 != 0 {
		return nil
	}
	random := rand.New(rand.NewPCG(uint64(n), uint64(visits[0].Line)))
	count := min(1+random.IntN(3), len(visits))
	var delays []Delay
	for i, pick := range random.Perm(len(visits))[:count] {
		// Unequal shares also put the delayed events in a definite order.
		share := budget * time.Duration(i+1) / time.Duration(count*(count+1)/2)
		delays = append(delays, visits[pick].delay(1+random.IntN(visits[pick].Hits), share.Truncate(time.Microsecond)))
	}
	return delays
}

func (v Visit) delay(hit int, by time.Duration) Delay {
	return Delay{Site: v.Site, Hit: hit, By: by, Test: v.Test}
}
