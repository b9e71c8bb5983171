package command

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/fault"
)

const listHelp = `
Usage: snag list [flags] rules|faults|targets

Prints one a line: the name, the worlds that have it, and what it is.

Examples:
  snag list rules -v
  snag list faults -world plan`

type entry struct {
	name, doc string
	worlds    []string
}

func runList(_ context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	flags := flag.NewFlagSet("snag list", flag.ContinueOnError)
	whole := flags.Bool("v", false, "give the whole description, not only its first sentence")
	only := flags.String("world", "", "list only what this `world` has")
	what, err := parseOne(flags, args, listHelp, "rules, faults or targets", streams.Out)
	if err != nil {
		return cli.Trouble, err
	}
	lister, known := map[string]func() []entry{"rules": listRules, "faults": listFaults, "targets": listTargets}[strings.ToLower(what)]
	if !known {
		return cli.Trouble, fmt.Errorf("cannot list %q; expected rules, faults or targets", what)
	}
	entries := lister()
	if *only != "" {
		w, err := catalog.World(*only)
		if err != nil {
			return cli.Trouble, err
		}
		entries = slices.DeleteFunc(entries, func(e entry) bool { return e.worlds != nil && !slices.Contains(e.worlds, w.Name) })
	}
	table := tabwriter.NewWriter(streams.Out, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, e := range entries {
		first, _, more := strings.Cut(e.doc, ". ")
		if more && !*whole {
			e.doc = first + "."
		}
		fmt.Fprintf(table, "%s\v%s\v%s\n", e.name, strings.Join(e.worlds, ","), e.doc)
	}
	return cli.Clean, table.Flush()
}

func listRules() (entries []entry) {
	for _, w := range catalog.Worlds {
		for _, r := range check.Rules(w) {
			at := slices.IndexFunc(entries, func(e entry) bool { return e.name == r.Name })
			if at >= 0 {
				entries[at].worlds = append(entries[at].worlds, w.Name)
			} else {
				entries = append(entries, entry{r.Name, r.Doc, []string{w.Name}})
			}
		}
	}
	return entries
}

func listFaults() (entries []entry) {
	for _, f := range fault.All() {
		entries = append(entries, entry{f.Name, f.Doc, []string{f.World}})
	}
	return entries
}

func listTargets() (entries []entry) {
	for _, kind := range targetKinds {
		entries = append(entries, entry{name: kind.usage, doc: kind.does})
	}
	return entries
}
