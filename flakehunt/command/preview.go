package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// preview is -n. It times one plain run of each package, and says what the hunt would do.
func (h *huntFlags) preview(ctx context.Context, toolchain build.Toolchain, packages []build.Package, streams cli.Streams) (cli.Status, error) {
	wanted := h.options
	h.options.Count, h.options.Shard, h.options.FailFast, h.options.DiagnoseOnly, h.options.Done = 1, cli.Shard{}, false, "", nil
	h.options.Fixed, h.options.Plan.Vary, h.options.Named, h.options.InEveryRun = &vary.Conditions{}, nil, nil, nil
	h.goFlags.CoverProfile = ""
	r, err := h.huntPackages(ctx, toolchain, packages, streams)
	if err != nil {
		return cli.Trouble, err
	}
	r.Unaffected = h.changed != "" && len(packages) == 0
	writePreview(streams.Out, r, wanted.Shard.Share(wanted.Count), wanted.Budget, h.options.Cores, wanted.Plan.Vary)
	status, err := r.Status()
	if status == cli.Findings { // one run is no verdict
		return cli.Clean, nil
	}
	return status, err
}

func writePreview(out io.Writer, r *report.Report, runs int, budget time.Duration, atOnce int, sources vary.Sources) {
	tests := map[string]int{}
	for _, test := range r.Tests {
		tests[test.Package]++
	}
	var oneRunOfAll time.Duration
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, p := range r.Packages {
		run := time.Duration(p.Seconds * float64(time.Second))
		oneRunOfAll += run
		if p.Runs > 0 {
			fmt.Fprintf(table, "%s\t%s\t%v a run\n", cli.Printable(p.Package), report.Plural(tests[p.Package], "test"), run.Round(time.Millisecond))
		}
	}
	_ = table.Flush()
	each := max(oneRunOfAll/time.Duration(atOnce), time.Millisecond)
	total := each * time.Duration(runs)
	if budget > 0 && (runs == 0 || total > budget) {
		fmt.Fprintf(out, "-budget %v would allow about %s of each", budget, report.Plural(int(budget/each), "run"))
	} else {
		fmt.Fprintf(out, "%s of each would take about %v", report.Plural(runs, "run"), max(time.Second, total.Round(time.Second)))
	}
	fmt.Fprintf(out, ", %d at a time, not counting builds and diagnosis\nvaried: %s\n", atOnce, cmp.Or(sources.String(), "nothing"))
}
