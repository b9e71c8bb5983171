package vary

import (
	"cmp"
	"maps"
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

	oneGoroutine bool // the test has one goroutine, so a stall only lets time pass
}

// Limits on one run's delays, which keep a large package's runs short.
const (
	maxDelayedSubtests = 6   // of one top-level test
	maxDelayedTests    = 200 // of a package
)

// Catalog holds the sites that each test could be delayed at, and turns a
// round of the sweep into delays.
type Catalog struct {
	topLevelTests [][][]Visit // by top-level test, then by test or subtest
}

// NewCatalog keeps the visits of the tests that do anything concurrent. Of a test that only
// takes locks and reads the clock, as one of a cache with expiry does, it keeps those that take a lock.
func NewCatalog(visits []Visit) Catalog {
	concurrent, timed := map[string]bool{}, map[string]bool{}
	for _, visit := range visits {
		top := TopLevel(visit.Test)
		concurrent[top] = concurrent[top] || visit.Kind.Delayable() && !visit.Lock
		timed[top] = timed[top] || visit.Kind == ClockRead
	}
	byTest := map[string][]Visit{}
	for _, visit := range visits {
		top := TopLevel(visit.Test)
		visit.oneGoroutine = !concurrent[top]
		if visit.Test != "" && (concurrent[top] && visit.Kind.Delayable() || timed[top] && visit.Kind == Before) {
			byTest[visit.Test] = append(byTest[visit.Test], visit)
		}
	}
	byTopLevel := map[string][][]Visit{}
	for _, test := range slices.Sorted(maps.Keys(byTest)) {
		slices.SortFunc(byTest[test], compareVisits)
		byTopLevel[TopLevel(test)] = append(byTopLevel[TopLevel(test)], byTest[test])
	}
	var catalog Catalog
	for _, top := range slices.Sorted(maps.Keys(byTopLevel)) {
		catalog.topLevelTests = append(catalog.topLevelTests, byTopLevel[top])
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
	visits := slices.Concat(slices.Concat(c.topLevelTests...)...)
	slices.SortStableFunc(visits, compareVisits)
	delays := make([]Delay, len(visits))
	for i, visit := range visits {
		delays[i] = visit.delay(1, by)
	}
	return delays
}

// Resolve turns the conditions' round of the sweep, if they have one, into further delays. No test's
// add up to more than RoundDelay. The conditions' seeds choose among the random mixes.
func (c Catalog) Resolve(with Conditions) Conditions {
	if with.Round == 0 {
		return with
	}
	round, seed := with.Round, with.Rand+with.Map+with.Select
	budget := cmp.Or(with.RoundDelay, DefaultDelay)
	with.Round, with.RoundDelay, with.Delays = 0, 0, slices.Clone(with.Delays)
	forTurn(c.topLevelTests, round-1, maxDelayedTests, func(subtests [][]Visit, turn int) {
		forTurn(subtests, turn, maxDelayedSubtests, func(visits []Visit, turn int) {
			with.Delays = append(with.Delays, sweep(visits, turn, seed, budget)...)
		})
	})
	return with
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

func (v Visit) delay(hit int, by time.Duration) Delay {
	return Delay{Site: v.Site, Hit: hit, By: by, Test: v.Test}
}
