package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/changed"
	"github.com/snag/snag/flakehunt/internal/runner"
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

// execFlags are exec's command line.
type execFlags struct {
	sharedFlags
	suite external.Options
}

func (x *execFlags) register(flags *flag.FlagSet) {
	x.sharedFlags.register(flags, external.Sources())
	x.suite.Only = regexp.MustCompile("")
	flags.Var(&sourcesFlag{options: &x.options}, "vary", "the `SOURCES`: tz, clock or none (default tz,clock)")
	flags.IntVar(&x.suite.Parallel, "p", 1, "run `N` copies at once; each gets FLAKEHUNT_WORKER, which -results must then use")
	flags.DurationVar(&x.suite.Timeout, "timeout", 30*time.Minute, "stop a run, as hung, after this `TIME`; 0 is never")
	flags.Func("results", "read JUnit XML from the files that match `PATTERN` (** spans folders); may be repeated", func(pattern string) error {
		x.suite.Results = append(x.suite.Results, pattern)
		return nil
	})
	flags.Func("run", "report only the tests whose CLASS.NAME matches `REGEXP`", func(text string) (err error) {
		x.suite.Only, err = regexp.Compile(text)
		return err
	})
	flags.Func("with", "give every run these `CONDITIONS`, such as tz=Asia/Kolkata, and diagnose nothing", func(text string) error {
		if x.options.Fixed != nil {
			text = x.options.Fixed.String() + "," + text
		}
		c, err := vary.Parse(text)
		if err == nil && (!c.Without(external.Sources()...).Plain() || c.Step.Read != 0) {
			return errors.New("exec can set only tz and clock")
		}
		x.options.Fixed = &c
		return err
	})
}

func (x *execFlags) complete(flags *flag.FlagSet, strays []string) error {
	o := &x.options
	switch {
	case len(x.suite.Command) == 0:
		return errors.New("exec needs a command after --, as in: flakehunt exec -count=100 -- make test")
	case len(strays) > 0:
		return fmt.Errorf("unexpected %s before --; put the pattern of -results in quotes", strays[0])
	case x.suite.Parallel < 1 || x.suite.Timeout < 0:
		return errors.New("-p must be at least 1, and -timeout not negative")
	case cli.Given(flags, "run") && len(x.suite.Results) == 0:
		return errors.New("-run chooses among the tests in -results; without those, the command is the one test")
	case len(o.Named.Without(external.Sources()...)) > 0:
		return errors.New("-vary: exec can vary tz, clock or none")
	}
	o.Plan.Vary, o.Cores = o.Plan.Vary.Where(external.Sources().Has), 1 // one diagnosis at a time, since they share their runs
	if o.Fixed != nil {
		o.Plan.Vary, o.Named = o.Fixed.Sources(), o.Fixed.Sources()
	}
	x.repeatFlags(flags, "vary", "p")
	return x.sharedFlags.complete(flags)
}

// findFaketime looks for libfaketime. Its absence is an error only if the clock was asked for by name.
func (x *execFlags) findFaketime(ctx context.Context) (err error) {
	if !x.options.Plan.Vary.Has(vary.Clock) {
		return nil
	}
	x.suite.Faketime, err = external.FindFaketime(ctx)
	switch {
	case err != nil && x.options.Named.Has(vary.Clock):
		return fmt.Errorf("cannot set the clock: %w", err)
	case err != nil:
		x.suite.NoFaketime = err.Error()
	}
	return nil
}

func runExec(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	var x execFlags
	flags := flag.NewFlagSet("flakehunt exec", flag.ContinueOnError)
	x.register(flags)
	// The command's own flags follow "--"; words before it would be a pattern that the shell expanded.
	dashes := slices.Index(args, "--")
	if dashes < 0 {
		dashes = len(args)
	}
	strays, err := cli.Parse(flags, args[:dashes], execHelp, streams.Out)
	if err != nil {
		return cli.Trouble, err
	}
	x.suite.Command = args[min(dashes+1, len(args)):]
	if err := x.complete(flags, strays); err != nil {
		return cli.Trouble, err
	}
	if err := x.findFaketime(ctx); err != nil {
		return cli.Trouble, err
	}
	suite, err := external.New(x.suite)
	if err != nil {
		return cli.Trouble, err
	}
	defer suite.Close()
	var source string
	if x.options.Shard.Of > 0 {
		source = changed.Digest(ctx, "")
	}
	r, err := x.hunt(ctx, cli.NewProgress(x.progressStream(streams), "runs", 0), []runner.Suite{suite})
	if err != nil {
		return cli.Trouble, err
	}
	r.Source, r.Flags = source, append([]string{"exec"}, suite.Selection(x.suite.Only.String())...)
	if len(r.Vary) == 0 {
		r.Date = "" // nothing depends on it, so shards from different days can be merged
	}
	return x.outputs.deliver(r, streams)
}
