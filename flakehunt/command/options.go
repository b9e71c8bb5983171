package command

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/hunt"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// sharedFlags are those that a Go hunt and exec both have.
type sharedFlags struct {
	options hunt.Options
	outputs outputs
	quiet   bool
}

func (s *sharedFlags) register(flags *flag.FlagSet, sources vary.Sources) {
	o := &s.options
	o.Began, o.Plan.Date, o.Plan.Vary = time.Now(), time.Now().UTC(), sources
	s.outputs.register(flags)
	flags.IntVar(&o.Count, "count", 100, "make `N` runs; if only -budget is given, as many as fit")
	flags.IntVar(&o.MinRuns, "min-runs", report.DefaultMinRuns, "exit 2 if a package gets fewer than `N` runs, or than -count if that is less")
	flags.DurationVar(&o.Budget, "budget", 0, "stop after this `TIME` in all, a third of it kept for diagnosis when needed")
	flags.BoolVar(&o.FailFast, "failfast", false, "diagnose the first failure at once, then stop")
	flags.BoolVar(&s.quiet, "q", false, "print no progress, only the results")
	flags.StringVar(&o.DiagnoseOnly, "diagnose", "", "diagnose only this `TEST`, for as long as that takes")
	flags.Var(&o.Shard, "shard", "do only share `I/N` of the runs, I from 0; needs -seed")
	flags.StringVar(&o.Plan.Seed, "seed", "", "any `TEXT`; it decides every run's conditions (default: random)")
	flags.Func("date", "the `DAY` near which clock instants lie, as 2026-03-01 (default: today)", func(text string) (err error) {
		o.Plan.Date, err = time.Parse(time.DateOnly, text)
		if err != nil || o.Plan.Date.Year() < 1973 || o.Plan.Date.Year() > 2190 {
			return errors.New("want a day from 1973 to 2190, such as 2026-03-01")
		}
		return nil
	})
}

// complete checks the flags against each other, and fills in the defaults that depend on others.
func (s *sharedFlags) complete(flags *flag.FlagSet, inputs ...string) error {
	o := &s.options
	switch {
	case o.Count < 1 || o.MinRuns < 1:
		return errors.New("-count and -min-runs must be at least 1")
	case o.Budget < 0:
		return errors.New("-budget must not be negative")
	case o.Shard.Of > 0 && o.Plan.Seed == "":
		return errors.New("-shard needs -seed, the same on every machine")
	}
	if o.Budget > 0 && !cli.Given(flags, "count") {
		o.Count = 0
	}
	if o.Count > 0 && o.Shard.Of > o.Count {
		return fmt.Errorf("%d shards cannot share %d runs: raise -count", o.Shard.Of, o.Count)
	}
	if o.Plan.Seed == "" {
		o.Plan.Seed = strings.ToLower(rand.Text()[:8])
	}
	err := s.outputs.check(inputs...)
	o.Baseline = s.outputs.baseline
	return err
}

// repeatFlags has a later hunt get those of the named flags that this one was given.
func (s *sharedFlags) repeatFlags(flags *flag.FlagSet, names ...string) {
	for _, name := range names {
		if cli.Given(flags, name) {
			s.options.Flags = append(s.options.Flags, "-"+name+"="+flags.Lookup(name).Value.String())
		}
	}
}

// sourcesFlag is -vary. Its value is the text that the user gave.
type sourcesFlag struct {
	options *hunt.Options
	text    string
}

func (f *sourcesFlag) String() string { return f.text }

func (f *sourcesFlag) Set(text string) (err error) {
	f.text = text
	f.options.Plan.Vary, f.options.Named, err = vary.ParseSources(text)
	return err
}

// hunt runs the suites with a progress display.
func (s *sharedFlags) hunt(ctx context.Context, progress *cli.Progress, suites []runner.Suite) (*report.Report, error) {
	defer progress.Close()
	return hunt.Run(ctx, s.options, suites, progress)
}

func (s *sharedFlags) progressStream(streams cli.Streams) io.Writer {
	if s.quiet {
		return io.Discard
	}
	return streams.Err
}
