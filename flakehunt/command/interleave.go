package command

import (
	"cmp"
	"errors"
	"flag"

	"github.com/snag/snag/flakehunt/internal/interleave"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// interleaveFlags are -time and -leaks.
type interleaveFlags struct {
	time  timeFlag
	leaks leaksFlag
}

type timeFlag struct{ isReal bool }

func (f *timeFlag) Set(text string) (err error) {
	f.isReal, err = vary.ParseTime(text)
	return err
}

func (f *timeFlag) String() string {
	if f.isReal {
		return "real"
	}
	return "virtual"
}

type leaksFlag struct{ vary.Leaks }

func (f *leaksFlag) Set(text string) (err error) {
	f.Leaks, err = vary.ParseLeaks(text)
	return err
}

func (f *leaksFlag) String() string { return cmp.Or(string(f.Leaks), "stuck") }

func (f *interleaveFlags) register(flags *flag.FlagSet) {
	flags.Var(&f.time, "time", "the `CLOCK` of interleaved runs: virtual (the default), in which sleeps take no time, or real")
	flags.Var(&f.leaks, "leaks", "which leaked goroutines are findings, as `WHICH`: stuck (the default: blocked forever in a lock or a send), all or off")
}

// applyToHunt also widens -delay for a failure from a CI log: that machine may have been far slower than this one.
func (f *interleaveFlags) applyToHunt(flags *flag.FlagSet, plan *vary.Plan) error {
	plan.RealTime, plan.Leaks = f.time.isReal, f.leaks.Leaks
	interleaves := plan.Vary.Has(vary.Interleave)
	if !interleaves && cli.Given(flags, "leaks") && plan.Leaks != vary.NoLeaks {
		return errors.New("-leaks needs interleave in -vary: only interleaved runs look for leaks")
	}
	if interleaves && cli.Given(flags, "from") && !cli.Given(flags, "delay") && plan.Delay > 0 {
		plan.Delay = interleave.WidestMargin
	}
	return nil
}

// applyToReplay lets the flags override the items of -with.
func (f *interleaveFlags) applyToReplay(flags *flag.FlagSet, in *vary.Interleaving) error {
	if cli.Given(flags, "time") {
		in.RealTime = f.time.isReal
	}
	if cli.Given(flags, "leaks") {
		in.Leaks = f.leaks.Leaks
	}
	if in.Check() != nil {
		return errors.New("-time and -leaks need interleave=SEED in -with")
	}
	return nil
}

// recorded are those that shards of one hunt must share. The defaults are left out, as in reports of releases without them.
func (f *interleaveFlags) recorded() (words []string) {
	if f.time.isReal {
		words = append(words, "-time=real")
	}
	if f.leaks.Leaks != vary.StuckLeaks {
		words = append(words, "-leaks="+f.leaks.String())
	}
	return words
}
