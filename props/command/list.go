package command

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/world"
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
	// optIn lists the further worlds in which a rule applies only when asked for.
	optIn []string
}

func runList(_ context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	flags := flag.NewFlagSet("snag list", flag.ContinueOnError)
	whole := flags.Bool("v", false, "give the whole description, not only its first sentence")
	only := flags.String("world", "", "list only what this `world` has")
	what, err := parseOne(flags, args, listHelp, "rules, faults or targets", streams.Out)
	if err != nil {
		return cli.Trouble, err
	}
	lister, known := map[string]func(world.List) []entry{"rules": listRules, "faults": listFaults, "targets": listTargets}[strings.ToLower(what)]
	if !known {
		return cli.Trouble, fmt.Errorf("cannot list %q; expected rules, faults or targets", what)
	}
	worlds := catalog.Worlds
	if *only != "" {
		w, err := catalog.World(*only)
		if err != nil {
			return cli.Trouble, err
		}
		worlds = world.List{w}
	}
	table := tabwriter.NewWriter(streams.Out, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, e := range lister(worlds) {
		first, _, more := strings.Cut(e.doc, ". ")
		if more && !*whole {
			e.doc = first + "."
		}
		if len(e.optIn) > 0 {
			e.doc += " In " + strings.Join(e.optIn, " and ") + " it applies only with -also-rules or -rules."
		}
		fmt.Fprintf(table, "%s\v%s\v%s\n", e.name, cmp.Or(strings.Join(e.worlds, ","), strings.Join(e.optIn, ",")), e.doc)
	}
	return cli.Clean, table.Flush()
}

func listRules(worlds world.List) (entries []entry) {
	for _, w := range worlds {
		for _, r := range check.Rules(w) {
			at := slices.IndexFunc(entries, func(e entry) bool { return e.name == r.Name })
			if at < 0 {
				at, entries = len(entries), append(entries, entry{name: r.Name, doc: r.Doc})
			}
			if !r.OptIn && !strings.Contains(entries[at].doc, r.Doc) {
				entries[at].doc += " In the " + w.Name + " world: " + r.Doc
			}
			if r.OptIn {
				entries[at].optIn = append(entries[at].optIn, w.Name)
			} else {
				entries[at].worlds = append(entries[at].worlds, w.Name)
			}
		}
	}
	return entries
}

func listFaults(worlds world.List) (entries []entry) {
	for _, f := range fault.All() {
		if slices.Contains(worlds.Names(), f.World) {
			entries = append(entries, entry{name: f.Name, doc: f.Doc, worlds: []string{f.World}})
		}
	}
	return entries
}

func listTargets(world.List) (entries []entry) {
	for _, kind := range targetKinds {
		entries = append(entries, entry{name: kind.usage, doc: kind.does})
	}
	return entries
}
