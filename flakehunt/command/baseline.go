package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/baseline"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

const baselineHelp = `
Usage: flakehunt baseline [flags] BASELINE REPORT...

Adds the findings of JSON reports to a baseline, which it makes if there is none.
Each finding keeps the days on which it was first and last seen, and its rate
over all the hunts. Any earlier JSON report can be the baseline.

Example:
  flakehunt -budget 1h -json tonight.json
  flakehunt baseline flakes.json tonight.json
  flakehunt -baseline flakes.json
`

func runBaseline(_ context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	flags := flag.NewFlagSet("flakehunt baseline", flag.ContinueOnError)
	forget := flags.Int("forget", 0, "drop the findings that were last seen more than `DAYS` ago")
	files, err := cli.Parse(flags, args, baselineHelp, streams.Out)
	switch {
	case err != nil:
		return cli.Trouble, err
	case len(files) < 2:
		return cli.Trouble, errors.New("baseline needs the baseline and a report, as in: flakehunt baseline flakes.json tonight.json")
	case *forget < 0:
		return cli.Trouble, errors.New("-forget must not be negative")
	}
	if err := cli.CheckReport(files[0], report.Kind, files[1:]...); err != nil {
		return cli.Trouble, err
	}
	grown, err := report.Read(files[0])
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cli.Trouble, err
	}
	for _, file := range files[1:] {
		if grown, err = growWith(grown, file, streams); err != nil {
			return cli.Trouble, err
		}
	}
	if *forget > 0 {
		oldest := time.Now().UTC().AddDate(0, 0, -*forget).Format(time.DateOnly)
		grown.Findings = slices.DeleteFunc(grown.Findings, func(f report.Finding) bool { return f.History.Runs > 0 && f.History.LastSeen < oldest })
		grown.Derive()
	}
	if err := cli.WriteReport(files[0], streams.Out, grown.WriteJSON); err != nil {
		return cli.Trouble, err
	}
	for _, f := range grown.Findings {
		fmt.Fprintln(streams.Out, cli.Printable(fmt.Sprintf("%s %s: %s; %v", f.Package, f.Test, f.Cause, f.History)))
	}
	fmt.Fprintf(streams.Out, "%s has %s from %s\n", files[0], report.Plural(len(grown.Findings), "finding"), report.Plural(max(1, len(grown.Hunts)), "hunt"))
	return cli.Clean, nil
}

func growWith(earlier *report.Report, file string, streams cli.Streams) (*report.Report, error) {
	later, err := report.Read(file)
	if err != nil {
		return nil, err
	}
	grown, err := baseline.Grow(earlier, later, time.Now())
	if errors.Is(err, baseline.ErrJoined) {
		fmt.Fprintf(streams.Err, "warning: %s is left out: %v\n", file, err)
		return earlier, nil
	}
	return grown, err
}
