package command

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/pin"
	"github.com/snag/snag/flakehunt/internal/replay"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

const replayHelp = `
Usage: flakehunt replay [-with CONDITIONS] [-run PATTERN] [go test flags] [package]
       flakehunt replay PIN | DIRECTORY ...

Runs tests under the conditions that a hunt printed, and shows their output. If
they pass, it goes on with other values of the same sources, so that a pass means
a fix and not just that the code has moved.

Exit status: 1 the failure came back, 0 it did not, 2 the test is gone or skipped.

Examples:
  flakehunt replay -with 'clock=2026-03-01T23:57:03Z' -run '^TestQuota$' ./plan
  flakehunt replay -with 'schedule=go@pool.go:17+10ms' -run '^TestPool$' -keep /tmp/dbg
  flakehunt replay regressions/
`

const pinHelp = `
Usage: flakehunt pin [-with CONDITIONS] [-run PATTERN] [go test flags] [package]

Takes a replay's arguments, confirms the failure, and writes it as a small file.
'flakehunt replay regressions/' runs every pin. So does go test, through a test that is
written beside the first pin and needs only the standard library and flakehunt.

Example:
  flakehunt pin -with 'map=7' -run '^TestEntries$' .
`

// parseReplay reads the flags that replay and pin share; the request's Patterns are the operands.
func parseReplay(flags *flag.FlagSet, args []string, help string, streams cli.Streams) (request replay.Request, err error) {
	request = replay.Request{Flags: &goflags.Flags{}, Output: streams.Out, Say: func(line string) { fmt.Fprintln(streams.Err, line) }}
	flags.IntVar(&request.Count, "count", replay.DefaultCount, "if the exact conditions pass, go on until `N` runs have")
	flags.DurationVar(&request.Hang, "hang", 0, "a test running for this `TIME` is hung")
	flags.StringVar(&request.Keep, "keep", "", "leave the binary and a script for a debugger in `DIR`")
	flags.Func("with", "the `CONDITIONS`, as key=value between commas", func(text string) (err error) {
		request.Conditions, err = vary.Parse(request.Conditions.String() + "," + text)
		return err
	})
	var interleave interleaveFlags
	interleave.register(flags)
	request.Patterns, err = parseGoTest(flags, request.Flags, args, help, streams)
	if err == nil && request.Count < 1 {
		err = errors.New("-count must be at least 1")
	}
	if err == nil {
		err = interleave.applyToReplay(flags, &request.Conditions.Interleaving)
	}
	return request, err
}

// replayOne runs a request from the command line, and prints what it showed.
func replayOne(ctx context.Context, flags *flag.FlagSet, request *replay.Request, streams cli.Streams) (outcome replay.Outcome, err error) {
	if len(request.Patterns) == 0 {
		request.Patterns = []string{"."}
	}
	if request.Toolchain, err = openToolchain(ctx, flags, request.Flags); err != nil {
		return outcome, err
	}
	for _, source := range request.Conditions.Sources() {
		if !source.OneValue && setsSource(flags, source) {
			request.Say(fmt.Sprintf("warning: the flag -%s overrides the item %v", source.GoTestFlag, request.Conditions.Only(source)))
		}
	}
	if outcome, err = replay.Run(ctx, *request); err == nil {
		printOutcome(streams.Out, "", outcome)
	}
	return outcome, err
}

func printOutcome(out io.Writer, subject string, outcome replay.Outcome) {
	colour := cli.PaletteFor(out)
	label := colour.Good("NOT REPRODUCED")
	if outcome.Failed() {
		label = colour.Bad("REPRODUCED")
	}
	fmt.Fprintf(out, "%s  %s\n", label, cli.Printable(subject+outcome.String()))
}

func statusOf(outcome replay.Outcome) cli.Status {
	if outcome.Failed() {
		return cli.Findings
	}
	return cli.Clean
}

func runReplay(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	flags := flag.NewFlagSet("flakehunt replay", flag.ContinueOnError)
	request, err := parseReplay(flags, args, replayHelp, streams)
	if err != nil {
		return cli.Trouble, err
	}
	explicit := cli.Given(flags, "with") || cli.Given(flags, "run")
	switch {
	case explicit && slices.ContainsFunc(request.Patterns, pin.Is):
		return cli.Trouble, errors.New("a pin has its own conditions and tests: leave out -with and -run")
	case !explicit && len(request.Patterns) == 0:
		return cli.Trouble, errors.New("replay needs -with or -run, or pins: see flakehunt replay -h")
	case !explicit:
		return replayPins(ctx, request, streams)
	}
	outcome, err := replayOne(ctx, flags, &request, streams)
	return statusOf(outcome), err
}

// replayPins runs every pin, even after one that cannot be run. The command line's flags come after each pin's own.
func replayPins(ctx context.Context, given replay.Request, streams cli.Streams) (cli.Status, error) {
	for i, pattern := range given.Patterns {
		if !filepath.IsAbs(pattern) {
			given.Patterns[i] = filepath.Join(given.Flags.Dir, pattern)
		}
	}
	goFlags := given.Flags.Words()
	if given.Flags.Shuffle != "off" {
		goFlags = append(goFlags, "-shuffle="+given.Flags.Shuffle)
	}
	paths, err := pin.Find(given.Patterns)
	if err != nil {
		return cli.Trouble, err
	}
	status := cli.Clean
	var problems []error
	for _, path := range paths {
		request, err := pin.Load(ctx, path, goFlags...)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		request.Count, request.Keep, request.Output, request.Say = given.Count, given.Keep, given.Output, given.Say
		request.Hang, request.Flags.Args = cmp.Or(given.Hang, request.Hang), append(request.Flags.Args, given.Flags.Args...)
		if given.Keep != "" && len(paths) > 1 {
			request.Keep = filepath.Join(given.Keep, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
		}
		outcome, err := replay.Run(ctx, request)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", path, err))
			continue
		}
		printOutcome(streams.Out, path+": ", outcome)
		status = max(status, statusOf(outcome))
	}
	return status, errors.Join(problems...)
}

func runPin(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	flags := flag.NewFlagSet("flakehunt pin", flag.ContinueOnError)
	dir := flags.String("out", "", "write the pin into `DIR` (default: regressions/ in the module's root)")
	request, err := parseReplay(flags, args, pinHelp, streams)
	if err != nil {
		return cli.Trouble, err
	}
	outcome, err := replayOne(ctx, flags, &request, streams)
	if err != nil {
		return cli.Trouble, err
	}
	if !outcome.Failed() {
		return cli.Trouble, errors.New("nothing to pin: the tests did not fail")
	}
	if *dir == "" {
		*dir = filepath.Join(outcome.Package.Module, "regressions")
	}
	path, created, err := pin.Save(*dir, request, outcome)
	if err != nil {
		return cli.Trouble, err
	}
	shorten := func(path string) string {
		if short, err := filepath.Rel(request.Toolchain.Dir, path); err == nil && request.Flags.Dir == "" {
			return short
		}
		return path
	}
	if created {
		fmt.Fprintln(streams.Out, "pinned as", shorten(path))
	} else {
		fmt.Fprintln(streams.Out, "already pinned as", shorten(path))
	}
	test, err := pin.SaveTest(*dir, outcome.Package.Module)
	if test != "" {
		fmt.Fprintln(streams.Out, "go test replays the pins through", shorten(test))
	}
	return cli.Clean, err
}
