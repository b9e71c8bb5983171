package hunt

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// After a package's runs, the tests that leave something to chance get further seeds, many in each process,
// to find flakes that are too rare for -count. Only a failure that a fresh process repeats is counted.

const (
	// seedsPerRun is the most further seeds that a test gets for each run of -count. With 80, the usual
	// hundred runs find 98% of the flakes that strike one run in 1,000, even if only half of the seeds can show them.
	seedsPerRun = 80
	// listenerSeedsPerRun is lower, because each connection holds a port for a minute after it is closed.
	listenerSeedsPerRun = 3
	// The search may use a part of the processor time that the runs did, or timePerRun for each if that is more.
	searchTimeParts = 5
	timePerRun      = 10 * time.Millisecond
	// firstSeeds is the size of the first round, which shows what each test costs. Each later one may be roundGrowth times the last.
	firstSeeds, roundGrowth = 16, 4
	// tellingSeeds without a second interleaving show that a test has only one.
	tellingSeeds = 64
)

// search is one package's search for rare flakes.
type search struct {
	p     *packageHunt
	plan  vary.Plan
	spent func() bool

	mu         sync.Mutex
	candidates []*candidate
	left       time.Duration
	drawn      int // seeds so far
}

// searchSeeds leaves out a package that affects things outside its process, and the tests that have failed anyway.
func (p *packageHunt) searchSeeds(ctx context.Context, spent func() bool) {
	options, runs := p.hunt.options, len(p.tally.Runs)
	if !p.canRepeat() || p.affectsOutside || runs < report.DefaultMinRuns {
		return
	}
	s := &search{p: p, plan: p.plan, spent: spent, left: max(p.busy/searchTimeParts, time.Duration(min(runs, usualCount))*timePerRun)}
	mostSeeds := seedsPerRun * min(runs, usualCount*usualCount)
	switch {
	case options.Count == 0:
		s.left, mostSeeds = p.hunt.budget.partLeft()/searchTimeParts*time.Duration(options.Cores), math.MaxInt
	case p.plan.IsSearched(options.Count - 1):
		mostSeeds = seedsPerRun*usualCount - runs // the runs were such a search
	}
	for _, c := range p.candidates {
		c.seedsLeft, c.cost = mostSeeds, p.quickest[c.name]
		if c.listens {
			c.seedsLeft = min(mostSeeds, listenerSeedsPerRun*runs)
		}
		// A first call often differs from later ones, which gives a second interleaving.
		if c.onlyLocks && p.coverageOf(c.name).interleavings <= 2 {
			c.scheduled = noChance
		}
		if len(p.exemptSources(c.name)) == 0 && !p.hasFailed(func(test string) bool { return vary.TopLevel(test) == c.name }) {
			s.candidates = append(s.candidates, c)
		}
	}
	for limit, allowed := firstSeeds, s.left; s.isWorthGoingOn(allowed) && ctx.Err() == nil && !spent(); limit = min(limit*roundGrowth, overlay.MostRepetitions*options.Cores) {
		tests, seeds := nextRound(s.candidates, s.left, limit)
		if seeds == 0 {
			return
		}
		s.round(ctx, tests, seeds)
	}
}

// isWorthGoingOn ends the search after a quarter of its time if only tests with little chance are left.
func (s *search) isWorthGoingOn(allowed time.Duration) bool {
	hasMuchChance := func(c *candidate) bool { return c.weight() == muchChance }
	return s.left > allowed*3/4 || s.left > 0 && slices.ContainsFunc(s.candidates, hasMuchChance)
}

// round gives the tests that many seeds, spread over the cores.
func (s *search) round(ctx context.Context, tests []*candidate, seeds int) {
	conditions := make([]vary.Conditions, seeds)
	for n := range conditions {
		conditions[n] = s.plan.Searched("search "+s.p.hunt.options.Shard.String(), s.drawn+n)
	}
	s.drawn += seeds
	before := make([]coverage, len(tests))
	for i, c := range tests {
		before[i], c.cost = s.p.coverageOf(c.name), -c.used
	}
	apart, processes := tests[0].needsOwnProcess, min(s.p.hunt.options.Cores, 1+seeds/tellingSeeds)
	var workers sync.WaitGroup
	for share := range slices.Chunk(conditions, (seeds+processes-1)/processes) {
		workers.Go(func() {
			if apart {
				s.runApart(ctx, tests, share)
			} else {
				s.runTogether(ctx, tests, share)
			}
		})
	}
	workers.Wait()
	for i, c := range tests {
		after := s.p.coverageOf(c.name)
		tried := after.seeds - before[i].seeds
		c.cost, c.seedsLeft = (c.cost+c.used)/time.Duration(max(1, tried)), c.seedsLeft-max(1, tried)
		switch {
		case c.scheduled == noChance || tried < tellingSeeds:
		case after.interleavings <= 1 && !after.draws:
			c.scheduled = noChance
		case after.interleavings == before[i].interleavings:
			c.scheduled = littleChance
		default:
			c.scheduled = muchChance
		}
	}
}

func (s *search) runTogether(ctx context.Context, tests []*candidate, conditions []vary.Conditions) {
	result, ran := s.run(ctx, tests, repeatingJob(conditions, namesOf(tests), max(s.timeLeft(), processTime)))
	if !ran {
		return
	}
	repetitions := result.Trace.Repetitions
	if len(repetitions) > 0 && repetitions[len(repetitions)-1].Clean {
		return
	}
	var last overlay.Repetition
	if len(repetitions) > 0 {
		last = repetitions[len(repetitions)-1]
	}
	if s.runFresh(ctx, tests, conditions[min(max(len(repetitions), 1), len(conditions))-1]) {
		return
	}
	blamed := last.Blamed()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range tests {
		c.needsOwnProcess = c.needsOwnProcess || len(blamed) == 0 || slices.Contains(blamed, c.name)
	}
}

func (s *search) runApart(ctx context.Context, tests []*candidate, conditions []vary.Conditions) {
	for _, c := range conditions {
		if s.timeLeft() <= 0 || ctx.Err() != nil || s.spent() || s.runFresh(ctx, tests, c) {
			return
		}
	}
}

// runFresh tries one seed in a process of its own. The tests that fail there are counted, and get no more seeds.
func (s *search) runFresh(ctx context.Context, tests []*candidate, c vary.Conditions) (failed bool) {
	job := runner.Job{Conditions: c, Tests: namesOf(tests), Complete: true, Repeat: overlay.Repeat{Report: true}}
	result, ran := s.run(ctx, tests, job)
	if !ran || len(result.Failures) == 0 {
		return false
	}
	failing := func(c *candidate) bool {
		return slices.ContainsFunc(result.Failures, func(f runner.Failure) bool { return vary.TopLevel(f.Test) == c.name })
	}
	s.mu.Lock()
	outsideTests := !slices.ContainsFunc(tests, failing)
	for _, c := range tests {
		if outsideTests || failing(c) {
			c.seedsLeft = 0
		}
	}
	s.mu.Unlock()
	if s.plan.Vary.Has(vary.Order) {
		s.p.countFurtherRun(ctx, job, result)
	} else { // the other tests' absence may be the cause, and the user did not ask about that
		s.p.runOnceMore(ctx, c)
	}
	return true
}

// run charges a job's time to its tests, in proportion to their work. A job that cannot be judged ends the search.
func (s *search) run(ctx context.Context, tests []*candidate, job runner.Job) (*runner.Result, bool) {
	result, err := s.p.execute(ctx, job)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.left = 0
		return nil, false
	}
	// A busy machine should not shorten the search much, nor waiting for a child process lengthen it.
	took := max(result.Busy, result.Wall/4)
	s.left -= took
	busy, sum := map[string]time.Duration{}, time.Duration(len(tests))
	for _, repetition := range result.Trace.Repetitions {
		for _, test := range repetition.Tests {
			busy[test.Test], sum = busy[test.Test]+test.Busy, sum+test.Busy
		}
	}
	for _, c := range tests {
		c.used += time.Duration(float64(took) * float64(busy[c.name]+1) / float64(sum))
	}
	s.p.mu.Lock()
	defer s.p.mu.Unlock()
	s.p.notePaths(result, true)
	return result, true
}

func (s *search) timeLeft() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.left
}
