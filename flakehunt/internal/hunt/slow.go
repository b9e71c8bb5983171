package hunt

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// slowTests gives, for each top-level test that is too slow for all of a package's runs, its share of them.
type slowTests map[string]float64

// findSlowTests shares the time of a package's runs among its tests, given the first run. No test gets more
// time than another unless it needs that for the least runs that give a verdict, and the time allows them.
func findSlowTests(first *runner.Result, runs, leastRuns int, available time.Duration) slowTests {
	if first.Wall*time.Duration(runs) <= available {
		return nil
	}
	var sum time.Duration
	for _, test := range first.Order {
		sum += first.Durations[test]
	}
	// Parallel tests overlap, so their durations can add up to more than the run's.
	scale := min(1, first.Wall.Seconds()/sum.Seconds())
	seconds := map[string]float64{}
	for _, test := range first.Order {
		seconds[test] = scale * first.Durations[test].Seconds()
	}
	left := available.Seconds() - float64(runs)*(first.Wall.Seconds()-scale*sum.Seconds())
	quickestFirst := slices.SortedFunc(maps.Keys(seconds), func(a, b string) int { return cmp.Or(cmp.Compare(seconds[a], seconds[b]), cmp.Compare(a, b)) })
	for i, test := range quickestFirst {
		each := left / float64(len(quickestFirst)-i)
		if float64(runs)*seconds[test] <= each {
			left -= float64(runs) * seconds[test]
			continue
		}
		if i == 0 {
			return nil // no test is quick enough to gain from leaving others out
		}
		return sharesOf(quickestFirst[i:], seconds, runs, leastRuns, left)
	}
	return nil
}

func sharesOf(tests []string, seconds map[string]float64, runs, leastRuns int, left float64) slowTests {
	var oneRun float64
	for _, test := range tests {
		oneRun += seconds[test]
	}
	sure := 0.0
	if float64(leastRuns)*oneRun <= left {
		sure, left = float64(leastRuns), left-float64(leastRuns)*oneRun
	}
	slow := slowTests{}
	for _, test := range tests {
		slow[test] = (sure + left/float64(len(tests))/seconds[test]) / float64(runs)
	}
	return slow
}

// leftOutOf lists the tests that run i does without. Multiples of the golden ratio spread a test's
// runs evenly, and over every slot of the rotation.
func (s slowTests) leftOutOf(i int) (tests []string) {
	_, turn := math.Modf(float64(i) * math.Phi)
	for test, share := range s {
		if turn >= share && i > 0 {
			tests = append(tests, test)
		}
	}
	slices.Sort(tests)
	return tests
}

// shareTime keeps a package's slow tests from using up the budget that its quick ones need.
// Leaving a test out changes what runs before the others, so it is done only if the order may vary.
func (p *packageHunt) shareTime(first *runner.Result) {
	options := p.hunt.options
	if options.Budget == 0 || !p.plan.Vary.Has(vary.Order) || !p.suite.Abilities().SelectsTests {
		return
	}
	// Runs with conditions take about a third longer than the first, which had none.
	available := p.hunt.budget.partLeft() * time.Duration(p.suite.Parallelism()) * 3 / 4
	p.slow = findSlowTests(first, cmp.Or(p.hunt.plannedRuns(), usualCount), options.MinRuns, available)
}
