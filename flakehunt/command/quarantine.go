package command

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/config"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/internal/cli"
)

const quarantineHelp = `
Usage: flakehunt quarantine [flags] REPORT

Adds the flaky tests of a JSON report to the module's .flakehunt.yaml, and keeps
every line that is there. A quarantined test is still hunted and shown, but fails
the hunt only after its last day, or if it fails in every run.

Example:
  flakehunt -json flakes.json
  flakehunt quarantine -owner @net-team -until 2027-03-01 flakes.json
`

const defaultQuarantineDays = 30

func runQuarantine(_ context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	flags := flag.NewFlagSet("flakehunt quarantine", flag.ContinueOnError)
	entry := config.Quarantine{Until: time.Now().UTC().AddDate(0, 0, defaultQuarantineDays)}
	flags.StringVar(&entry.Owner, "owner", "", "the `NAME` of who will fix the tests")
	flags.StringVar(&entry.Reason, "reason", "", "any `TEXT` (default: each finding's cause and line)")
	flags.Func("until", fmt.Sprintf("the last `DAY`, as 2027-03-01 (default: in %d days)", defaultQuarantineDays), func(text string) (err error) {
		entry.Until, err = config.ParseDay(text)
		return err
	})
	dir := flags.String("C", "", "use the module around `DIR`")
	files, err := cli.Parse(flags, args, quarantineHelp, streams.Out)
	if err != nil {
		return cli.Trouble, err
	}
	if len(files) != 1 {
		return cli.Trouble, errors.New("quarantine needs one JSON report, as in: flakehunt quarantine flakes.json")
	}
	r, err := report.Read(files[0])
	if err != nil {
		return cli.Trouble, err
	}
	c, err := openConfig("", *dir)
	if err != nil {
		return cli.Trouble, err
	}
	entries, lines := c.entriesFor(r, entry)
	if len(entries) > 0 {
		if err := config.AddQuarantine(c.Path, entries); err != nil {
			return cli.Trouble, err
		}
	}
	for _, line := range lines {
		fmt.Fprintln(streams.Out, cli.Printable(line))
	}
	fmt.Fprintf(streams.Out, "%s added to %s\n", report.Plural(len(entries), "test"), config.FileName)
	return cli.Clean, nil
}

// entriesFor makes an entry like the given one for each flaky test that has none, and a line about each test.
func (c moduleConfig) entriesFor(r *report.Report, like config.Quarantine) (entries []config.Quarantine, lines []string) {
	seen := map[report.TestID]bool{}
	for _, f := range r.Findings {
		id := report.TestID{Package: f.Package, Test: f.Test}
		if seen[id] {
			continue
		}
		seen[id] = true
		dir, inModule := c.relative(f.Package)
		existing := slices.IndexFunc(c.Quarantine, func(q config.Quarantine) bool {
			return c.ImportPath(q.Selector, c.modulePath) == f.Package && report.Within(f.Test, q.Test)
		})
		outcome := "quarantined until " + like.Until.Format(time.DateOnly)
		switch {
		case !inModule:
			outcome = "left out: it is not in this module"
		case f.Failed == f.Runs:
			outcome = "left out: it failed in every run, which no quarantine covers"
		case existing >= 0:
			outcome = fmt.Sprintf("has an entry already, until %s (%s)", c.Quarantine[existing].Until.Format(time.DateOnly), c.Place(c.Quarantine[existing].Line))
		default:
			entry := like
			entry.Package, entry.Test = dir, f.Test
			entry.Reason = cmp.Or(like.Reason, fmt.Sprintf("%s at %s", f.Cause, cmp.Or(f.At, "an unknown line")))
			entries = append(entries, entry)
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", dir, f.Test, outcome))
	}
	return entries, lines
}
