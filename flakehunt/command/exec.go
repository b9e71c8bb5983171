package command

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/merge"
	"github.com/snag/snag/flakehunt/internal/runner/external"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

const execHelp = `
Usage: flakehunt exec [flags] -- COMMAND [ARGUMENT...]

Repeats any test command in varied time zones and, where libfaketime is installed,
at varied times. It judges each test by the command's JUnit XML or, without
-results, the whole command by its exit status.

Examples:
  flakehunt exec -count=100 -results 'target/surefire-reports/*.xml' -- mvn test
  flakehunt exec -results '**/build/test-results/test/*.xml' -- ./gradlew test --rerun
  flakehunt exec -results out.xml -- pytest --junitxml=out.xml
  flakehunt exec -count=20 -vary none -- make check
`

func runExec(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	hunt := external.Hunt{Vary: external.Sources(), Date: time.Now().UTC(), Only: regexp.MustCompile("")}
	flags := execFlags(&hunt)
	var out outputs
	out.register(flags)
	// The command's own flags follow "--"; words before it would be a pattern that the shell expanded.
	dashes := slices.Index(args, "--")
	if dashes < 0 {
		dashes = len(args)
	}
	strays, err := cli.Parse(flags, args[:dashes], execHelp, streams.Out)
	hunt.Command = args[min(dashes+1, len(args)):]
	switch {
	case err != nil:
	case len(hunt.Command) == 0:
		err = errors.New("exec needs a command after --, as in: flakehunt exec -count=100 -- make test")
	case len(strays) > 0:
		err = fmt.Errorf("unexpected %s before --; put the pattern of -results in quotes", strays[0])
	case hunt.Count < 1 || hunt.Parallel < 1 || hunt.Timeout < 0 || hunt.Budget < 0:
		err = errors.New("-count and -p must be at least 1, and -timeout and -budget not negative")
	case cli.Given(flags, "run") && len(hunt.Results) == 0:
		err = errors.New("-run chooses among the tests in -results; without those, the command is the one test")
	case hunt.Shard.Of > 0 && !cli.Given(flags, "seed"):
		err = errors.New("-shard needs -seed, the same on every machine")
	default:
		err = errors.Join(out.check(), findClock(ctx, &hunt, cli.Given(flags, "vary"), streams))
	}
	if err != nil {
		return cli.Trouble, err
	}
	if !cli.Given(flags, "seed") {
		hunt.Seed = strings.ToLower(rand.Text()[:10])
	}
	hunt.Known = merge.IDs(out.baseline)
	hunt.Progress = cli.NewProgress(streams.Err, "runs", int64(hunt.Count/max(hunt.Shard.Of, 1)))
	r, err := hunt.Run(ctx)
	hunt.Progress.Close()
	if err != nil {
		return cli.Trouble, err
	}
	return out.deliver(r, streams)
}

func execFlags(hunt *external.Hunt) *flag.FlagSet {
	flags := flag.NewFlagSet("flakehunt exec", flag.ContinueOnError)
	flags.IntVar(&hunt.Count, "count", 100, "run the command `N` times")
	flags.IntVar(&hunt.Parallel, "p", 1, "run `N` copies at once; each gets FLAKEHUNT_WORKER, which -results must then use")
	flags.DurationVar(&hunt.Timeout, "timeout", 30*time.Minute, "stop a run, as hung, after this `TIME`; 0 is never")
	flags.DurationVar(&hunt.Budget, "budget", 0, "start no run after this `TIME`")
	flags.BoolVar(&hunt.FailFast, "failfast", false, "diagnose the first failure, then stop")
	flags.StringVar(&hunt.Seed, "seed", "", "any `TEXT`; one seed and date give the same conditions")
	flags.Var(&hunt.Shard, "shard", "make only share `I/N` of the runs, for flakehunt merge")
	flags.Func("results", "read JUnit XML from the files that match `PATTERN` (** spans folders); may be repeated", func(pattern string) error {
		hunt.Results = append(hunt.Results, pattern)
		return nil
	})
	flags.Func("run", "report only the tests whose CLASS.NAME matches `REGEXP`", func(text string) (err error) {
		hunt.Only, err = regexp.Compile(text)
		return err
	})
	flags.Func("date", "the `DAY` near which clock instants lie (default today)", func(text string) (err error) {
		if hunt.Date, err = time.Parse(time.DateOnly, text); err != nil {
			return errors.New("want a day such as 2026-03-01")
		}
		return nil
	})
	flags.Func("vary", "the `SOURCES`: tz, clock or none (default tz,clock)", func(text string) (err error) {
		if hunt.Vary, err = vary.ParseSources(text); strings.EqualFold(text, "all") {
			hunt.Vary = external.Sources()
		}
		if err != nil || len(hunt.Vary.Without(external.Sources()...)) > 0 {
			return errors.New("exec can vary tz, clock or none")
		}
		return nil
	})
	flags.Func("with", "give every run these `CONDITIONS`, such as tz=Asia/Kolkata, and diagnose nothing", func(text string) error {
		c, err := vary.Parse(text)
		if hunt.With = &c; err == nil && (!c.Without(external.Sources()...).Plain() || c.Step.Read != 0) {
			return errors.New("exec can set only tz and clock")
		}
		return err
	})
	return flags
}

// findClock looks for libfaketime. Its absence is an error only if the clock was asked for by name.
func findClock(ctx context.Context, hunt *external.Hunt, named bool, streams cli.Streams) (err error) {
	if hunt.With != nil {
		hunt.Vary, named = hunt.With.Sources(), true
	}
	if !hunt.Vary.Has(vary.Clock) {
		return nil
	}
	if hunt.Faketime, err = external.FindFaketime(ctx); err != nil && named {
		return fmt.Errorf("cannot set the clock: %w", err)
	} else if err != nil {
		fmt.Fprintf(streams.Err, "the clock is not varied: %v\n", err)
		hunt.Vary = hunt.Vary.Without(vary.Clock)
	}
	return nil
}
