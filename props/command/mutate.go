package command

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/units"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/mutation"
	"github.com/snag/snag/props/internal/targets/protocol"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/fault"
)

const (
	// The defaults of -cases with -mutate.
	casesPerSetting = 1_500
	casesPerMutant  = 3_000
	// leastCaughtPercent is the share of mutants below which -mutate code exits with 1.
	leastCaughtPercent = 90
)

// mutating is `snag power -mutate`.
type mutating struct {
	*measuring
	what     names
	seed     string
	world    string
	prefixes []string
	verbose  bool
}

func (m *mutating) run(ctx context.Context, streams cli.Streams, flags *flag.FlagSet) (cli.Status, error) {
	modes := map[string]func(context.Context, cli.Streams) (cli.Status, error){"settings": m.ignoreSettings, "code": m.mutateCode}
	switch {
	case cli.Given(flags, "engines") || cli.Given(flags, "seeds"):
		return cli.Trouble, errors.New("-mutate uses the generator of 'snag check' and one -seed, so -engines and -seeds mean nothing to it")
	case slices.ContainsFunc(m.what, func(name string) bool { return modes[name] == nil }):
		return cli.Trouble, fmt.Errorf("-mutate is %q; expected settings, code or both", m.what.String())
	case min(m.limit, m.parallel) < 1:
		return cli.Trouble, fmt.Errorf("got %d; expected -cases and -p to be at least 1", min(m.limit, m.parallel))
	case m.world != "":
		return cli.Trouble, errors.New("with -mutate, narrow by argument instead of -world: a package or file such as core/fair, or a setting such as fair.weight")
	case !cli.Given(flags, "cases"):
		m.limit = 0
	}
	status := cli.Clean
	for _, name := range m.what {
		modeStatus, err := modes[name](ctx, streams)
		if err != nil {
			return cli.Trouble, err
		}
		status = max(status, modeStatus)
	}
	return status, nil
}

// A settingTrial is a search of a target that ignores one setting.
type settingTrial struct {
	world.Fault
	cases    int
	caughtBy string
}

func (m *mutating) ignoreSettings(ctx context.Context, streams cli.Streams) (cli.Status, error) {
	var trials []settingTrial
	for _, f := range fault.IgnoredSettings() {
		if len(m.prefixes) == 0 || slices.ContainsFunc(m.prefixes, func(prefix string) bool { return strings.HasPrefix(f.Name, prefix) }) {
			trials = append(trials, settingTrial{Fault: f})
		}
	}
	if len(trials) == 0 {
		return cli.Trouble, fmt.Errorf("no setting starts with %s; expected the likes of fair or fair.weight", strings.Join(m.prefixes, " or "))
	}
	progress := cli.NewProgress(streams.Err, "settings", int64(len(trials)))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(m.parallel)
	for i := range trials {
		group.Go(func() error {
			defer progress.Add(1)
			return m.searchBehindProtocol(ctx, &trials[i])
		})
	}
	err := group.Wait()
	progress.Close()
	if err != nil {
		return cli.Trouble, err
	}
	status, table := cli.Clean, tabwriter.NewWriter(streams.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "the target always acts as if\tcases\tcaught by")
	for _, t := range trials {
		if t.caughtBy == "" {
			status = cli.Findings
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", t.Name, units.Count(int64(t.cases)), cmp.Or(t.caughtBy, "NOT CAUGHT"))
	}
	return status, table.Flush()
}

// searchBehindProtocol has this program serve the fault, so that the rules see only what any other program would show them.
func (m *mutating) searchBehindProtocol(ctx context.Context, t *settingTrial) (err error) {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program := protocol.Program{Command: []string{self, "serve", "-target", "fault:" + t.Name}, Timeout: time.Minute, Pipelined: true}
	subject, err := program.Connect(ctx, io.Discard)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, subject.Close()) }()
	w, err := catalog.World(t.World)
	if err != nil {
		return err
	}
	judge, err := check.NewJudge(ctx, world.List{w}, subject, check.Selection{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, judge.Close()) }()
	for ; t.cases < cmp.Or(m.limit, casesPerSetting) && t.caughtBy == ""; t.cases++ {
		outcome, err := judge.Screen(w.Generate(gen.New(gen.Seeded(m.seed, t.cases)), world.Options{Capabilities: subject.Capabilities}), t.cases)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if outcome.Failed() {
			t.caughtBy = outcome.Violations[0].Label()
		}
	}
	return nil
}

func (m *mutating) mutateCode(ctx context.Context, streams cli.Streams) (status cli.Status, err error) {
	fmt.Fprintln(streams.Err, "building the mutants")
	options := mutation.Options{Cases: cmp.Or(m.limit, casesPerMutant), Seed: m.seed, Only: m.prefixes, Parallel: m.parallel}
	build, err := mutation.Compile(ctx, options)
	if err != nil {
		return cli.Trouble, err
	}
	defer func() { err = errors.Join(err, build.Remove()) }()
	progress := cli.NewProgress(streams.Err, "mutants", int64(len(build.Mutants)))
	err = build.Try(ctx, func() { progress.Add(1) })
	progress.Close()
	if err != nil {
		return cli.Trouble, err
	}
	return m.printMutants(streams.Out, build.Mutants, options.Cases), nil
}

func (m *mutating) printMutants(out io.Writer, mutants []mutation.Mutant, cases int) cli.Status {
	var changed, caught int
	byRule := map[string]int{}
	for _, mutant := range mutants {
		switch {
		case mutant.Differing == 0:
			if m.verbose {
				fmt.Fprintf(out, "same      %s: %s\n", mutant.Place, mutant.Change)
			}
			continue
		case mutant.Rule == "":
			fmt.Fprintf(out, "SURVIVED  %s: %s (differs in %s)\n", mutant.Place, mutant.Change, counted(mutant.Differing, "case"))
		default:
			caught++
			byRule[mutant.Rule]++
			if m.verbose {
				fmt.Fprintf(out, "caught    %s: %s (%s)\n", mutant.Place, mutant.Change, mutant.Rule)
			}
		}
		changed++
	}
	for _, name := range slices.Sorted(maps.Keys(byRule)) {
		fmt.Fprintf(out, "%6d  caught first by %s\n", byRule[name], name)
	}
	percent := 100 * float64(caught) / float64(max(changed, 1))
	fmt.Fprintf(out, "%s; %d answer as the reference does in %s of each world; the rules catch %d of the other %d (%.1f%%)\n",
		counted(len(mutants), "mutant"), len(mutants)-changed, counted(cases, "case"), caught, changed, percent)
	if percent < leastCaughtPercent {
		return cli.Findings
	}
	return cli.Clean
}
