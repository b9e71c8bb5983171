package command

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/changed"
	"github.com/snag/snag/flakehunt/internal/cilog"
	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/hunt"
	"github.com/snag/snag/flakehunt/internal/merge"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

const huntHelp = `
Usage: flakehunt [flags] [packages] [-args test flags]
       flakehunt replay | pin | merge | lint | exec ...   (each has -h)

Runs unmodified Go tests many times under varied conditions. For each failure it
names the cause and the line, and gives a command that brings the failure back.
go test's build and test flags (-run, -skip, -tags, -short, -timeout, ...) keep
their meaning. Packages default to ./...

Exit status: 0 nothing found, 1 findings, 2 could not hunt, 130 interrupted.

Examples:
  flakehunt -count=100
  flakehunt -run TestQuota -vary clock,tz ./plan
  flakehunt -count=1000 -budget 5m -changed origin/main -html flakes.html
  flakehunt -from last-night.log
`

// huntFlags are a hunt's command line.
type huntFlags struct {
	hunt.Options
	outputs
	from, changed string
	version       bool
}

func (h *huntFlags) register(flags *flag.FlagSet) {
	h.outputs.register(flags)
	flags.IntVar(&h.Count, "count", 100, "run each package `N` times")
	flags.DurationVar(&h.Budget, "budget", 0, "stop after this `TIME` in all, a third of it kept for diagnosis when needed")
	flags.BoolVar(&h.FailFast, "failfast", false, "diagnose the first failure at once, then stop")
	flags.DurationVar(&h.Hang, "hang", 0, "a test running for this `TIME` is hung (default: judged from its other runs)")
	flags.DurationVar(&h.Delay, "delay", vary.DefaultDelay, "the most `TIME` that schedule adds to one test")
	flags.Var(&h.Memory, "memory", "cap some runs' memory at `SIZE`, such as 512MB")
	flags.IntVar(&h.Processes, "p", 0, "run `N` processes at once (default: enough to keep the cores busy)")
	flags.Var(&h.Shard, "shard", "do only share `I/N` of the runs, I from 0; needs -seed")
	flags.StringVar(&h.Seed, "seed", "", "any `TEXT`; it decides every run's conditions (default: random)")
	flags.StringVar(&h.from, "from", "", "hunt what failed in this CI `LOG`")
	flags.StringVar(&h.changed, "changed", "", "hunt only packages affected by the change since this git `REF`")
	flags.BoolVar(&h.version, "version", false, "print what was built")
	flags.Func("vary", "the `SOURCES` to vary, or none (default: all of "+vary.All().String()+")", func(text string) (err error) {
		h.Vary, err = vary.ParseSources(text)
		h.VaryGiven = true
		return err
	})
	flags.Func("date", "the `DAY` near which clock instants lie, as 2026-03-01 (default: today)", func(text string) (err error) {
		if h.Date, err = time.Parse(time.DateOnly, text); err != nil || h.Date.Year() < 1973 || h.Date.Year() > 2190 {
			return errors.New("want a day from 1973 to 2190, such as 2026-03-01")
		}
		return nil
	})
}

// settle checks the flags against each other, and fills in the defaults that depend on others.
func (h *huntFlags) settle(flags *flag.FlagSet) error {
	switch {
	case h.Count < 1 || cli.Given(flags, "p") && h.Processes < 1:
		return errors.New("-count and -p must be at least 1")
	case h.Processes > 4096:
		return errors.New("-p is limited to 4096")
	case h.Budget < 0 || h.Hang < 0 || h.Delay < 0:
		return errors.New("-budget, -hang and -delay must not be negative")
	case h.Shard.Of > 0 && h.Seed == "":
		return errors.New("-shard needs -seed, the same on every machine")
	case h.Shard.Of > h.Count:
		return fmt.Errorf("%d shards cannot share %d runs: raise -count", h.Shard.Of, h.Count)
	case h.Vary.Has(vary.Memory) && h.Memory == 0:
		return errors.New("-vary memory needs -memory, the cap")
	case strings.HasSuffix(h.json, "...") || strings.HasPrefix(h.json, "-") && h.json != "-":
		return fmt.Errorf("-json takes a file here, unlike go test's, and %s does not look like one; use -json - for stdout", h.json)
	}
	if !h.VaryGiven {
		h.Vary = vary.All()
	}
	if h.Memory == 0 {
		h.Vary = h.Vary.Without(vary.Memory)
	}
	if h.Delay == 0 {
		h.Vary = h.Vary.Without(vary.Schedule)
	}
	if h.Seed == "" {
		h.Seed = strings.ToLower(rand.Text()[:8])
	}
	return h.check(h.from)
}

func runHunt(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	h := huntFlags{Options: hunt.Options{Flags: &goflags.Flags{}, Began: time.Now(), Date: time.Now().UTC()}}
	flags := flag.NewFlagSet("flakehunt", flag.ContinueOnError)
	h.register(flags)
	patterns, err := parseGoTest(flags, h.Flags, args, huntHelp, streams)
	if err != nil {
		return cli.Trouble, err
	}
	if h.version {
		fmt.Fprintln(streams.Out, "flakehunt", cli.Version())
		return cli.Clean, nil
	}
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	if err := h.settle(flags); err != nil {
		return cli.Trouble, err
	}
	if h.Toolchain, err = openToolchain(ctx, flags, h.Flags); err != nil {
		return cli.Trouble, err
	}
	if err := h.choosePackages(ctx, patterns, streams); err != nil {
		return cli.Trouble, err
	}
	for _, ignored := range h.Flags.Ignored {
		fmt.Fprintf(streams.Err, "warning: %s is ignored: a hunt writes no profiles\n", ignored)
	}
	h.Known = merge.IDs(h.baseline)
	progress := cli.NewProgress(streams.Err, "runs", 0)
	r, err := hunt.Run(ctx, h.Options, progress)
	progress.Close()
	if err != nil {
		return cli.Trouble, err
	}
	r.Unaffected = h.changed != "" && len(h.Packages) == 0
	return h.deliver(r, streams)
}

func (h *huntFlags) choosePackages(ctx context.Context, patterns []string, streams cli.Streams) (err error) {
	if h.Packages, err = h.Toolchain.List(ctx, h.Flags.List(), patterns); err != nil {
		return err
	}
	if h.from != "" {
		if h.Logged, err = readLog(h.from, h.Date, streams); err != nil {
			return fmt.Errorf("-from %s: %w", h.from, err)
		}
		h.Packages = slices.DeleteFunc(h.Packages, func(p build.Package) bool {
			return !slices.ContainsFunc(h.Logged, func(f cilog.Failure) bool { return f.In(p.ModulePath, p.ImportPath) })
		})
		if len(h.Packages) == 0 {
			return fmt.Errorf("-from %s: its failures are in %s, which is not among %s", h.from, h.Logged[0].Package, strings.Join(patterns, " "))
		}
		for _, f := range h.Logged {
			if !slices.ContainsFunc(h.Packages, func(p build.Package) bool { return f.In(p.ModulePath, p.ImportPath) }) {
				fmt.Fprintln(streams.Err, cli.Printable(fmt.Sprintf("warning: %s %s failed in the log too, but is not among %s", f.Package, f.Test, strings.Join(patterns, " "))))
			}
		}
	}
	if h.changed != "" {
		affected, err := changed.Affected(ctx, changed.Query{Dir: h.Toolchain.Dir, Ref: h.changed, BuildFlags: h.Flags.List(), Patterns: patterns})
		if err != nil {
			return fmt.Errorf("-changed: %w", err)
		}
		h.Packages = slices.DeleteFunc(h.Packages, func(p build.Package) bool { return affected[p.ImportPath] == "" || !p.HasTests })
	}
	return nil
}

func readLog(path string, day time.Time, streams cli.Streams) ([]cilog.Failure, error) {
	if path == "-" {
		return cilog.Read(streams.In, day)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // read only
	return cilog.Read(file, day)
}
