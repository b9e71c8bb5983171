package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
)

// DefaultCases is the length of a search for which no limit is given.
const DefaultCases = 10_000

const (
	// A search of the default length gives up after this many hangs, each of which costs a timeout.
	hangLimit = 10
	// A search in which more cases than this were skipped for each one played shows too little.
	mostSkippedPerCase = 9
	// After an interrupt, shrinking gets this long so that the partial report is readable.
	grace = 2 * time.Second
)

// A Search says what to look for, and for how long.
type Search struct {
	World   *world.World
	Subject world.Subject
	Rules   Selection
	// Setup, if set, is held fixed.
	Setup *scenario.Setup
	// Seed decides every case. With the same cases, the findings are the same at any Parallel.
	Seed string
	// Cases and Budget end the search; zero is no limit, and both zero is DefaultCases.
	Cases  int
	Budget time.Duration
	// ShrinkFor replaces ShrinkTime, for a result that must not depend on the machine's speed.
	ShrinkFor time.Duration
	// Shard picks this machine's share of the Cases.
	Shard    cli.Shard
	Parallel int
	Known    []File
	// Played and Say, if set, hear of progress from any goroutine.
	Played func()
	Say    func(string)
}

// A Result is what a search did and found.
type Result struct {
	// Cases were played; Failed of them broke a rule. Skipped ones are not among them.
	Cases, Failed, Skipped int
	Steps                  int
	// WhySkipped is the reason for one of the skipped cases.
	WhySkipped error
	// Situations counts the cases that reached each of the world's situations.
	Situations map[string]int
	// Findings are the distinct ones, most severe first.
	Findings []Finding
	// Fixed lists the known findings that no longer fail.
	Fixed []string
	// Notes say where the search did less than was asked.
	Notes []string
}

// New counts the findings that are not known.
func (r Result) New() (count int) {
	for _, f := range r.Findings {
		if f.Known == "" {
			count++
		}
	}
	return count
}

// Run searches, then shrinks and groups what failed. After an error or the
// end of the context, the result holds what had been found.
func (s Search) Run(ctx context.Context) (result Result, err error) {
	if err := s.Rules.searches(s.World); err != nil {
		return result, err
	}
	if !slices.Contains(s.Subject.Supports, s.World.Name) {
		return result, fmt.Errorf("%s does not support the %s world", s.Subject.Name, s.World.Name)
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, end) })()
	pool := NewPool(life, world.List{s.World}, s.Subject, s.Rules, s.Parallel)
	defer func() { err = errors.Join(err, pool.Close()) }()

	s.Known = slices.DeleteFunc(slices.Clone(s.Known), func(file File) bool { return file.Scenario.World() != s.World.Name })
	known, err := pool.Recall(ctx, s.Known)
	if err != nil {
		return result, err
	}
	t := &tally{Result: Result{Situations: map[string]int{}, Fixed: known.Fixed, Notes: known.Changed}, failures: sample{}}
	for _, name := range s.World.Situations {
		t.Situations[name] = 0
	}
	searchErr := s.explore(ctx, pool, t)
	if t.Failed > 0 && s.Say != nil {
		s.Say(fmt.Sprintf("shrinking: %d of %d cases failed", t.Failed, t.Cases))
	}
	t.Findings, err = s.minimizeAll(life, pool, t)
	for i := range t.Findings {
		t.Findings[i].Known = known.FileOf(t.Findings[i])
	}
	slices.SortFunc(t.Findings, bySeverity)
	if searchErr != nil || err != nil || ctx.Err() != nil {
		return t.Result, errors.Join(ctx.Err(), firstError(searchErr, err))
	}
	return t.Result, t.checkCoverage(s)
}

func firstError(a, b error) error {
	if a != nil {
		return a
	}
	return b
}

// A tally gathers the cases of all workers, in a way that does not depend on their order.
type tally struct {
	sync.Mutex
	Result
	failures     sample
	kinds        []string
	hangs        int
	finished     int // cases in which every step was answered
	firstSkipped int
}

// checkCoverage refuses to call a search complete that played next to nothing, or was given up.
func (t *tally) checkCoverage(s Search) error {
	switch {
	case t.Cases == 0 && t.Skipped > 0:
		return fmt.Errorf("%s played none of the %d cases: %w", s.Subject.Name, t.Skipped, t.WhySkipped)
	case t.Cases == 0:
		return errors.New("no case was played; give more cases or time")
	case t.Steps == 0 && t.Failed == 0:
		return fmt.Errorf("no step was played: %s takes none that a case of the %s world can start with", s.Subject.Name, s.World.Name)
	case s.givesUp(t.hangs) && t.New() == 0:
		return errors.New("the search was given up because of known hangs; give -cases or -budget to go on")
	case t.Skipped > mostSkippedPerCase*t.Cases:
		return fmt.Errorf("%s skipped %d of the %d cases, so the search shows too little; one reason: %w", s.Subject.Name, t.Skipped, t.Skipped+t.Cases, t.WhySkipped)
	case s.World.Vacuous != nil && t.finished > 0:
		return s.World.Vacuous(s.Subject.Capabilities, t.Situations)
	}
	return nil
}

func (s Search) givesUp(hangs int) bool { return s.Cases == 0 && s.Budget == 0 && hangs >= hangLimit }

func (s Search) explore(ctx context.Context, pool *Pool, t *tally) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cases := s.Cases
	switch {
	case s.Budget > 0:
		defer time.AfterFunc(s.Budget, stop).Stop()
		if cases == 0 {
			cases = math.MaxInt - len(pool.judges)
		}
	case cases == 0:
		cases = DefaultCases
	}
	options := world.Options{Capabilities: s.Subject.Capabilities, Setup: s.Setup}
	err := pool.Each(ctx, cases, func(judge *Judge, index int) error {
		if !s.Shard.Owns(index) {
			return nil
		}
		draws := gen.New(gen.Seeded(s.Seed, index))
		outcome, err := judge.screenDrawn(s.World, draws, options, index)
		if err != nil {
			return err
		}
		if s.World.Observe != nil && outcome.Run != nil && outcome.Run.Err == nil {
			s.World.Observe(outcome.Run, draws.Reach)
		}
		if s.givesUp(t.record(s, judge, index, outcome, draws.Reached())) {
			stop()
		}
		if s.Played != nil {
			s.Played()
		}
		return nil
	})
	if s.givesUp(t.hangs) {
		t.Notes = append(t.Notes, fmt.Sprintf("the search stopped after %d hangs; give -cases or -budget to go on", t.hangs))
	}
	return err
}

// record returns the number of hangs so far.
func (t *tally) record(s Search, judge *Judge, index int, outcome Outcome, situations []string) int {
	var failure Finding
	if outcome.Failed() {
		failure = judge.newFinding(outcome)
		failure.Case = index
	}
	t.Lock()
	defer t.Unlock()
	if outcome.Skipped != nil {
		t.Skipped++
		if t.Skipped == 1 || index < t.firstSkipped {
			t.WhySkipped, t.firstSkipped = outcome.Skipped, index
		}
		return t.hangs
	}
	t.Cases++
	if outcome.Run.Err == nil {
		t.finished++
	}
	t.Steps += len(outcome.Run.Replies)
	for _, name := range situations {
		t.Situations[name]++
	}
	if !outcome.Failed() {
		return t.hangs
	}
	t.Failed++
	t.failures.add(failure, prunedPerKey)
	if failure.hangs() {
		t.hangs++
	}
	kind := failure.Label()
	if s.Say != nil && !slices.Contains(t.kinds, kind) {
		t.kinds = append(t.kinds, kind)
		s.Say(fmt.Sprintf("case %d breaks %s", index+1, kind))
	}
	return t.hangs
}
