// Package external hunts for flakes with any test runner: it repeats a command
// under varied zones and clocks, and reads its JUnit XML or just its exit status.
package external

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/snag/snag/flakehunt/internal/replay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// A Hunt is a command and how to repeat it.
type Hunt struct {
	Command []string
	Results []string       // patterns for its JUnit XML; without any, the command is the one test
	Only    *regexp.Regexp // which tests to report, as "class.name"

	Count, Parallel int
	Timeout, Budget time.Duration // of one run, and of the hunt; 0 is no limit
	FailFast        bool
	Known           map[string]bool // the ids of findings that FailFast passes over
	Shard           cli.Shard

	Seed string
	Date time.Time
	Vary vary.Sources
	// With, if not nil, gives every run these conditions and turns diagnosis off.
	With *vary.Conditions
	// Faketime is libfaketime's path, which any clock condition needs.
	Faketime string

	Progress *cli.Progress
}

// Run returns the settled report. When ctx is cancelled, that covers the runs so far.
func (h *Hunt) Run(ctx context.Context) (*report.Report, error) {
	return h.run(ctx, h.launch)
}

// A launcher runs the command once, as one of the parallel workers.
type launcher func(ctx context.Context, c vary.Conditions, worker int) (*run, error)

func (h *Hunt) run(ctx context.Context, launch launcher) (*report.Report, error) {
	if h.Parallel > 1 && slices.ContainsFunc(h.Results, func(p string) bool { return !strings.Contains(p, workerVariable) }) {
		return nil, fmt.Errorf("with -p %d the runs would overwrite each other's results: put $%s in the command's output path and in -results", h.Parallel, workerVariable)
	}
	began := time.Now()
	t := newTally(h)
	if err := h.repeat(ctx, launch, t, began); err != nil && ctx.Err() == nil {
		if len(t.runs) == 0 {
			return nil, err
		}
		t.trouble = err
	}
	r := t.report()
	if h.With == nil {
		d := diagnoser{tally: t, launch: launch, trials: map[string][]map[testKey]verdict{}, left: max(h.Count, minExperiments)}
		if h.Budget > 0 {
			d.deadline = began.Add(h.Budget)
		}
		d.explain(ctx, r)
	}
	r.Interrupted, r.Seconds = ctx.Err() != nil, time.Since(began).Seconds()
	r.Settle()
	return r, nil
}

// repeat makes the counted runs. The first goes alone, since it may compile and download.
func (h *Hunt) repeat(ctx context.Context, launch launcher, t *tally, began time.Time) error {
	var mu sync.Mutex
	next := 0
	take := func() (int, bool) {
		mu.Lock()
		defer mu.Unlock()
		for next < h.Count && !h.Shard.Owns(next) {
			next++
		}
		next++
		budget := h.Budget
		if len(t.failures) > 0 {
			budget -= budget / 3 // for diagnosis
		}
		stop := h.FailFast && t.hasNew() || h.Budget > 0 && len(t.runs) > 0 && time.Since(began) >= budget
		return next - 1, next <= h.Count && !stop
	}
	work := func(ctx context.Context, worker, most int) error {
		for range most {
			index, ok := take()
			if !ok {
				break
			}
			r, err := launch(ctx, h.conditions(index), worker)
			if err != nil {
				return err
			}
			r.index = index
			mu.Lock()
			err = t.add(r)
			mu.Unlock()
			if err != nil {
				return err
			}
			h.Progress.Add(1)
		}
		return nil
	}
	if err := work(ctx, 0, 1); err != nil {
		return err
	}
	took := time.Since(began)
	if h.Count > 1 {
		if err := t.calibrate(ctx, launch); err != nil {
			return err
		}
	}
	if runs := h.Count / max(h.Shard.Of, 1); runs > 1 && h.Budget == 0 {
		h.Progress.Say(fmt.Sprintf("the first run took %s; %d will take about %s",
			took.Round(time.Millisecond), runs, (took * time.Duration(runs) / time.Duration(h.Parallel)).Round(time.Second)))
	}
	workers, ctx := errgroup.WithContext(ctx)
	for worker := range h.Parallel {
		workers.Go(func() error { return work(ctx, worker, h.Count) })
	}
	return workers.Wait()
}

func (h *Hunt) conditions(index int) vary.Conditions {
	if h.With != nil {
		return *h.With
	}
	c := vary.Plan{Seed: h.Seed, Package: h.name(), Vary: h.Vary, Date: h.Date}.Run(index)
	// libfaketime cannot step at a given read, so the run starts on the far side of the edge.
	c.Clock, c.Step = c.Clock.Add(c.Step.By), vary.Step{}
	return c
}

// name stands for the command where a report wants a package.
func (h *Hunt) name() string { return commandLine(h.Command) }

var bareWord = regexp.MustCompile(`^[\w./=,:+@-]+$`)

func commandLine(words []string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if !bareWord.MatchString(word) {
			words[i] = replay.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// Sources lists what can be varied for another runner.
func Sources() vary.Sources { return vary.Sources{vary.Clock, vary.Zone} }
