package command

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/leanovate/gopter"
	"golang.org/x/sync/errgroup"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/units"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/engine"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/fault"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

const powerHelp = `
Usage: snag power [flags] [FAULT...]

Searches for each fault with each engine, from several seeds. A cell gives the median number of cases
up to the first failure, and the number of seeds that found one. The exit status is 1 if any did not.

Engines:
  check    the generator of 'snag check'; the last column is the median size of its first failure, once shrunk
  rapid    props.Rapid
  gopter   props.Gopter
  fuzz     the decoder of props.Fuzz, fed random bytes with no guidance from coverage
  go-fuzz  go test -fuzz itself; slow, needs Go and a clone of Snag as the working directory, and is off by default

With -mutate it measures the scheduler rules against bugs that nobody chose. Arguments then narrow it
to the settings or files that start with them.
  settings  a target behind the protocol ignores each setting in turn; the status is 1 if one is not caught
  code      every small change to core/capacity, core/fair and core/preempt; the status is 1 if the rules catch
            less than 90% of those that change an answer. It needs Go and a clone of Snag as the working directory

Examples:
  snag power -mutate settings
  snag power -mutate code core/fair/preempt.go
  snag power -world plan
  snag power -engines check,go-fuzz -seeds 5 yarn-7548-overflow`

// A generator returns the cases of one seed, in order.
type generator func(seed string, worlds []*world.World, c target.Capabilities) func(index int) scenario.Scenario

var generators = map[string]generator{
	"check": func(seed string, worlds []*world.World, c target.Capabilities) func(int) scenario.Scenario {
		return func(i int) scenario.Scenario {
			return worlds[0].Generate(gen.New(gen.Seeded(seed, i)), world.Options{Capabilities: c})
		}
	},
	"rapid": func(seed string, worlds []*world.World, c target.Capabilities) func(int) scenario.Scenario {
		scenarios := engine.Rapid(worlds, c)
		return func(i int) scenario.Scenario { return scenarios.Example(int(scramble(seed)) + i) }
	},
	"gopter": func(seed string, worlds []*world.World, c target.Capabilities) func(int) scenario.Scenario {
		scenarios, parameters := engine.Gopter(worlds, c), gopter.DefaultGenParameters().CloneWithSeed(scramble(seed))
		// Sizes rise over a hundred cases, as they do in a run with gopter's defaults.
		return func(i int) scenario.Scenario {
			return scenarios(parameters.WithSize(i % 100)).Result.(scenario.Scenario)
		}
	},
	"fuzz": func(seed string, worlds []*world.World, c target.Capabilities) func(int) scenario.Scenario {
		return func(i int) scenario.Scenario {
			return catalog.Draw(gen.Bytes(engine.RandomBytes(gen.Seeded(seed, i))), worlds, c)
		}
	},
}

func scramble(seed string) int64 {
	sum := sha256.Sum256([]byte(seed))
	return int64(binary.BigEndian.Uint32(sum[:]) >> 2)
}

// A trial is one search for one fault. Cases is 0 if it found nothing.
type trial struct {
	fault        world.Fault
	engine, seed string
	cases, steps int
}

type measuring struct {
	engines                names
	seeds, limit, parallel int
	fuzzer                 *goFuzzer
}

func runPower(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	var m measuring
	flags := flag.NewFlagSet("snag power", flag.ContinueOnError)
	flags.Var(&m.engines, "engines", "the `engines` to measure (default check,rapid,gopter,fuzz)")
	flags.IntVar(&m.seeds, "seeds", 20, "the `number` of seeds; they are 1, 2, 3 and so on")
	flags.IntVar(&m.limit, "cases", 50_000, "give a seed up after this `number` of cases; with -mutate, 1,500 for a setting and 3,000 for a mutant")
	flags.IntVar(&m.parallel, "p", runtime.GOMAXPROCS(0), "`number` of searches at once")
	mutate := mutating{measuring: &m}
	flags.StringVar(&mutate.world, "world", "", "measure only the faults of this `world`")
	flags.Var(&mutate.what, "mutate", "measure the rules against changes to `what`: settings, code or both")
	flags.StringVar(&mutate.seed, "seed", "1", "with -mutate, the `text` that decides the cases")
	flags.BoolVar(&mutate.verbose, "v", false, "with -mutate code, list every mutant and not only the survivors")
	operands, err := cli.Parse(flags, args, powerHelp, streams.Out)
	if err != nil {
		return cli.Trouble, err
	}
	if len(mutate.what) > 0 {
		mutate.prefixes = operands
		return mutate.run(ctx, streams, flags)
	}
	if cli.Given(flags, "seed") || mutate.verbose {
		return cli.Trouble, errors.New("-seed and -v mean nothing without -mutate; -seeds sets the number of seeds")
	}
	faults, err := chooseFaults(operands, mutate.world)
	if err == nil {
		err = m.prepare(ctx, streams.Err)
	}
	if err != nil {
		return cli.Trouble, err
	}
	defer m.fuzzer.remove()
	trials, err := m.measure(ctx, faults, streams.Err)
	if err != nil {
		return cli.Trouble, err
	}
	if err := m.print(streams.Out, trials); err != nil || !slices.ContainsFunc(trials, func(t trial) bool { return t.cases == 0 }) {
		return cli.Clean, err
	}
	return cli.Findings, nil
}

func chooseFaults(named []string, only string) (faults []world.Fault, err error) {
	for _, name := range named {
		f, err := fault.Named(strings.TrimPrefix(name, "fault:"))
		if err != nil {
			return nil, err
		}
		faults = append(faults, f)
	}
	if len(named) == 0 {
		faults = fault.All()
	}
	if only == "" {
		return faults, nil
	}
	w, err := catalog.World(only)
	if err != nil {
		return nil, err
	}
	faults = slices.DeleteFunc(faults, func(f world.Fault) bool { return f.World != w.Name })
	if len(faults) == 0 {
		return nil, fmt.Errorf("none of the faults is in the %s world", w.Name)
	}
	return faults, nil
}

func (m *measuring) prepare(ctx context.Context, stderr io.Writer) (err error) {
	all := []string{"check", "rapid", "gopter", "fuzz", "go-fuzz"}
	if m.engines == nil {
		m.engines = all[:len(all)-1]
	}
	for _, name := range m.engines {
		if !slices.Contains(all, name) {
			return fmt.Errorf("unknown engine %q; expected %s", name, schema.Either(all))
		}
	}
	least := min(m.seeds, m.limit, m.parallel)
	if least < 1 {
		return fmt.Errorf("got %d; expected -seeds, -cases and -p to be at least 1", least)
	}
	// rapid's state machines ask whether -short was given, which panics unless the test flags exist.
	testing.Init()
	if !flag.Parsed() {
		err = flag.CommandLine.Parse(nil)
	}
	if err == nil && slices.Contains(m.engines, "go-fuzz") {
		m.fuzzer, err = buildGoFuzzer(ctx, stderr)
	}
	return err
}

// measure returns the trials by fault, then engine, then seed.
func (m *measuring) measure(ctx context.Context, faults []world.Fault, stderr io.Writer) (trials []trial, err error) {
	for _, f := range faults {
		for _, name := range m.engines {
			for seed := range m.seeds {
				trials = append(trials, trial{fault: f, engine: name, seed: fmt.Sprint(seed + 1)})
			}
		}
	}
	progress := cli.NewProgress(stderr, "searches", int64(len(trials)))
	defer progress.Close()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(m.parallel)
	for i := range trials {
		group.Go(func() error {
			defer progress.Add(1)
			if trials[i].engine == "go-fuzz" {
				return m.fuzzer.search(ctx, &trials[i], m.limit)
			}
			return m.search(ctx, &trials[i])
		})
	}
	return trials, group.Wait()
}

func (m *measuring) search(ctx context.Context, t *trial) error {
	subject := world.Subject{Target: fault.Target(t.fault)}
	worlds, err := catalog.Supported(subject.Capabilities)
	if err != nil {
		return err
	}
	judge, err := check.NewJudge(ctx, catalog.Worlds, subject, check.Selection{})
	if err != nil {
		return err
	}
	defer judge.Close() //nolint:errcheck // in this process
	next := generators[t.engine](t.seed, worlds, subject.Capabilities)
	for i := 0; i < m.limit && ctx.Err() == nil; i++ {
		outcome, err := judge.Screen(next(i), i)
		if err != nil {
			return err
		}
		if !outcome.Failed() {
			continue
		}
		t.cases = i + 1
		if t.engine != "check" {
			return nil
		}
		finding, err := judge.Minimize(ctx, outcome)
		t.steps = len(finding.Run.Scenario.Steps)
		return err
	}
	return ctx.Err()
}

func (m *measuring) print(out io.Writer, trials []trial) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "fault\tworld\t%s", strings.Join(m.engines, "\t"))
	if slices.Contains(m.engines, "check") {
		fmt.Fprint(table, "\tsteps")
	}
	for row := range slices.Chunk(trials, len(m.engines)*m.seeds) {
		fmt.Fprintf(table, "\n%s\t%s", row[0].fault.Name, row[0].fault.World)
		steps := ""
		for cell := range slices.Chunk(row, m.seeds) {
			found := slices.DeleteFunc(slices.Clone(cell), func(t trial) bool { return t.cases == 0 })
			cases := ">" + units.Count(int64(m.limit))
			middle := m.seeds / 2
			if middle < len(found) {
				cases = units.Count(int64(ranked(found, middle, func(t trial) int { return t.cases })))
			}
			fmt.Fprintf(table, "\t%s (%d/%d)", cases, len(found), m.seeds)
			if cell[0].engine == "check" {
				steps = "\t-"
				if len(found) > 0 {
					steps = fmt.Sprint("\t", ranked(found, len(found)/2, func(t trial) int { return t.steps }))
				}
			}
		}
		fmt.Fprint(table, steps)
	}
	fmt.Fprintln(table)
	return table.Flush()
}

// ranked returns the value that has the given number of others below it.
func ranked(trials []trial, rank int, value func(trial) int) int {
	slices.SortFunc(trials, func(a, b trial) int { return cmp.Compare(value(a), value(b)) })
	return value(trials[rank])
}
