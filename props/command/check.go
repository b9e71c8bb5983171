package command

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
)

const checkHelp = `
Usage: snag check [flags]

Generates scenarios, plays them on a target and applies the rules. Then it shrinks the failures,
for up to a minute more, and reports each distinct one once, most severe first.
Given only one of -cases and -budget, the other is unlimited; given neither, it plays 10,000 cases.

Examples:
  snag check -target fault:yarn-7548-overflow
  snag check -target 'exec:python3 my_plan.py' -budget 1m -out findings
  snag check -target hadoop -world plan -known regressions/hadoop -json report.json
  snag check -target yunikorn -known regressions/yunikorn -out findings
  snag check -config capacity-scheduler.xml`

type checking struct {
	*playing
	search                          check.Search
	world, config, known, out, json string
	verbose                         bool
}

func runCheck(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	c := checking{playing: newPlaying("check")}
	c.inParallel()
	c.flags.StringVar(&c.world, "world", "", "the `world` to search: "+strings.Join(catalog.Names(), ", ")+" (default: that of -config, or the target's first)")
	c.flags.StringVar(&c.config, "config", "", "hold the setup in this `file` fixed, and generate only the steps")
	c.flags.IntVar(&c.search.Cases, "cases", 0, "stop after this `number` of cases, all shards together")
	c.flags.DurationVar(&c.search.Budget, "budget", 0, "stop generating after this much `time`")
	c.flags.StringVar(&c.search.Seed, "seed", "", "any `text`; it decides every case (default: a new one)")
	c.flags.Var(&c.search.Shard, "shard", "play only share `I/N` of the cases, I counting from 0; needs -seed")
	c.flags.StringVar(&c.known, "known", "", "a `directory` of pinned findings, which then do not count")
	c.flags.StringVar(&c.out, "out", "", "write a scenario file for each new finding into this `directory`")
	c.flags.StringVar(&c.json, "json", "", "write the report to this `file`; - is stdout")
	c.flags.BoolVar(&c.verbose, "v", false, "count the cases that reached each situation")
	if err := parseNone(c.flags, args, checkHelp, streams.Out); err != nil {
		return cli.Trouble, err
	}
	if err := c.prepare(streams.Err); err != nil {
		return cli.Trouble, err
	}
	status := cli.Clean
	err := c.with(ctx, streams.Err, func(subject world.Subject) error {
		if err := c.chooseWorld(subject); err != nil {
			return err
		}
		result, err := c.run(ctx, streams.Err)
		if result.New() > 0 {
			status = cli.Findings
		}
		if result.Situations == nil && ctx.Err() == nil {
			return err // the search never began
		}
		return errors.Join(err, c.report(streams, result, err))
	})
	return status, err
}

// prepare refuses what it can before the search, so that none is lost to a typing mistake.
func (c *checking) prepare(stderr io.Writer) (err error) {
	switch {
	case cli.Given(c.flags, "cases") && c.search.Cases < 1:
		return fmt.Errorf("-cases is %d; expected at least 1", c.search.Cases)
	case cli.Given(c.flags, "budget") && c.search.Budget <= 0:
		return fmt.Errorf("-budget is %v; expected more than zero", c.search.Budget)
	case cli.Given(c.flags, "shard") && c.search.Seed == "":
		return errors.New("-shard needs -seed, so that all shards divide the same cases")
	case c.search.Seed == "":
		c.search.Seed = strings.ToLower(rand.Text()[:8])
	}
	if c.config != "" {
		setup, err := loadConfig(c.config, func(warning string) { fmt.Fprintln(stderr, "warning:", cli.Printable(warning)) })
		if err != nil {
			return err
		}
		c.search.Setup = &setup
	}
	if c.known != "" {
		if c.search.Known, err = check.LoadAll(c.known); err != nil {
			return err
		}
	}
	if c.out != "" {
		if err := os.MkdirAll(c.out, 0o755); err != nil {
			return err
		}
		if err := cli.CheckWritable(filepath.Join(c.out, "finding.yaml")); err != nil {
			return err
		}
	}
	return cli.CheckReport(c.json, cli.JSONReport("a report from snag check -json", "version", "world", "findings"), c.config)
}

func (c *checking) chooseWorld(subject world.Subject) (err error) {
	c.search.Subject, c.search.Rules, c.search.Parallel = subject, c.rules, c.parallel
	name, setup := c.world, c.search.Setup
	switch {
	case setup != nil && name != "" && !strings.EqualFold(name, setup.World()):
		return fmt.Errorf("-world is %s, but %s describes the %s world", name, c.config, setup.World())
	case setup != nil:
		name = setup.World()
	case name == "":
		supported, err := catalog.Supported(subject.Capabilities)
		if err != nil {
			return err
		}
		name = supported[0].Name
	}
	if c.search.World, err = catalog.World(name); err != nil || setup == nil {
		return err
	}
	return c.search.World.Suits(subject.Capabilities, scenario.Scenario{Setup: *setup})
}

func (c *checking) run(ctx context.Context, stderr io.Writer) (check.Result, error) {
	search, total := c.search, c.search.Cases
	if total == 0 && search.Budget == 0 {
		total = check.DefaultCases
	}
	fmt.Fprintf(stderr, "checking the %s world of %s with seed %s\n", search.World.Name, cli.Printable(search.Subject.Name), cli.Printable(search.Seed))
	progress, started := cli.NewProgress(stderr, "cases", int64(total/max(1, search.Shard.Of))), time.Now()
	search.Played, search.Say = func() { progress.Add(1) }, func(line string) { progress.Say(cli.Printable(line)) }
	defer check.TuneCollector()()
	result, err := search.Run(ctx)
	progress.Close()
	if result.Cases > 0 {
		fmt.Fprintf(stderr, "done in %v\n", time.Since(started).Round(10*time.Millisecond))
	}
	return result, err
}

// file writes a finding's scenario, and whatever the target attaches to it, and returns the scenario's path.
func (c *checking) file(f check.Finding) (string, error) {
	if c.out == "" || f.Known != "" {
		return "", nil
	}
	path := filepath.Join(c.out, f.Stem()+".yaml")
	_, statErr := os.Stat(path)
	foundBefore := statErr == nil
	if err := writeFile(path, findingFile, []byte(f.Scenario().String())); err != nil {
		return "", err
	}
	if c.search.Subject.Attach == nil {
		return path, nil
	}
	attachment := cli.ReportKind{Name: "part of an earlier finding", Matches: func(io.Reader) bool { return foundBefore }}
	for name, content := range c.search.Subject.Attach(f.Stem(), f.Run, f.Violation) {
		if err := writeFile(filepath.Join(c.out, name), attachment, content); err != nil {
			return path, err
		}
	}
	return path, nil
}

var findingFile = cli.ReportKind{Name: "a scenario", Matches: func(content io.Reader) bool {
	_, err := scenario.Parse("", content)
	return err == nil
}}

func writeFile(path string, kind cli.ReportKind, content []byte) error {
	if err := cli.CheckReport(path, kind); err != nil {
		return err
	}
	return cli.WriteReport(path, nil, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
