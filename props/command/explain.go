package command

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/page"
	"github.com/snag/snag/props/internal/explain"
	"github.com/snag/snag/props/internal/targets/hadoop/xmlconf"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
)

const explainHelp = `
Usage: snag explain -config FILE -nodes COUNTxMEMORY/VCORES [flags]

Prints, for each leaf queue: its guarantee, the most that the queue and one user can get, how many
apps can run at once, and how long it waits for its guarantee on a full cluster. Each answer comes
from a scenario that was played. The exit status is 1 if there is a queue in which no job can run.

Examples:
  snag explain -config etc/hadoop/capacity-scheduler.xml -nodes 20x64GB/16
  snag explain -config fair-scheduler.xml -nodes 20x64GB/16,4x256GB/64 -am 2GB -html queues.html
  snag explain -config capacity-scheduler.xml -nodes 20x64GB/16 -target hadoop -out scenarios`

type explaining struct {
	*playing
	explain.Options
	config, out, html, json string
}

func runExplain(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	x := newExplaining()
	if err := parseNone(x.flags, args, explainHelp, streams.Out); err != nil {
		return cli.Trouble, err
	}
	config, err := x.prepare()
	if err != nil {
		return cli.Trouble, err
	}
	for _, warning := range config.Warnings {
		fmt.Fprintln(streams.Err, "warning:", cli.Printable(warning))
	}
	var report explain.Report
	err = x.with(ctx, streams.Err, func(subject world.Subject) (err error) {
		report, err = x.play(ctx, subject, config, streams.Err)
		return err
	})
	if len(report.Queues) > 0 {
		err = errors.Join(err, x.write(report, streams))
	}
	if report.HasFindings() {
		return cli.Findings, err
	}
	return cli.Clean, err
}

func newExplaining() *explaining {
	x := &explaining{playing: &playing{flags: flag.NewFlagSet("snag explain", flag.ContinueOnError), parallel: 1}}
	x.flags.StringVar(&x.config, "config", "", "capacity-scheduler.xml, fair-scheduler.xml or a scenario `file`")
	x.flags.Var(&x.Nodes, "nodes", "the `cluster`, as in 20x64GB/16 or 20x64GB/16,4x256GB/64")
	x.flags.Var(&x.AM, "am", "the `size` of an application master, as in 2GB or 2GB/1 (default: the smallest container)")
	x.flags.Var(&x.Container, "container", "the `size` of every other container (default: whatever suits the question)")
	x.flags.Func("queue", "explain only the leaves at or below these `paths`", func(paths string) error {
		x.Queues = append(x.Queues, strings.FieldsFunc(paths, func(r rune) bool { return r == ',' || r == ' ' })...)
		return nil
	})
	x.flags.StringVar(&x.target, "target", "reference", "the `implementation` to play on; see 'snag list targets'")
	x.flags.StringVar(&x.classpath, "classpath", "", "with -target hadoop, the `path` of your own build, which goes before the release")
	x.flags.DurationVar(&x.timeout, "timeout", time.Minute, "the longest `wait` for one reply from another process")
	x.flags.StringVar(&x.out, "out", "", "write the scenario behind each answer into this `directory`")
	x.flags.StringVar(&x.html, "html", "", "also write a self-contained page to this `file`; - is stdout")
	x.flags.StringVar(&x.json, "json", "", "also write the answers to this `file`; - is stdout")
	return x
}

// prepare refuses what it can before anything is played.
func (x *explaining) prepare() (config xmlconf.Config, err error) {
	switch {
	case x.config == "":
		return config, errors.New("-config is missing; expected capacity-scheduler.xml or fair-scheduler.xml")
	case len(x.Nodes) == 0:
		return config, errors.New("-nodes is missing; expected the cluster, as in -nodes 20x64GB/16")
	case x.html != "" && filepath.Clean(x.html) == filepath.Clean(x.json):
		return config, fmt.Errorf("-html and -json are both %s", x.html)
	}
	reading := xmlconf.Options{Cluster: x.Nodes.Total(), AppliesLeaves: true}
	if config, err = readConfig(x.config, reading); err != nil {
		return config, err
	}
	if _, err := explain.Leaves(config, x.Options); err != nil {
		return config, err
	}
	// The containers' size depends on the files, and how their amounts become percentages depends on that size.
	if reading.Container, err = explain.UsualContainer(config.Setup, x.Options); err != nil {
		return config, err
	}
	if config, err = readConfig(x.config, reading); err != nil {
		return config, err
	}
	jsonReport := cli.JSONReport("a report from snag explain -json", "version", "scheduler", "queues")
	if err := errors.Join(cli.CheckReport(x.html, page.Kind, x.config), cli.CheckReport(x.json, jsonReport, x.config)); err != nil || x.out == "" {
		return config, err
	}
	if err := os.MkdirAll(x.out, 0o755); err != nil {
		return config, err
	}
	return config, cli.CheckWritable(filepath.Join(x.out, "scenario.yaml"))
}

func (x *explaining) play(ctx context.Context, subject world.Subject, config xmlconf.Config, stderr io.Writer) (explain.Report, error) {
	w, err := catalog.World(config.World())
	if err == nil {
		err = w.Suits(subject.Capabilities, scenario.Scenario{Setup: config.Setup})
	}
	if err != nil {
		return explain.Report{}, err
	}
	session, err := subject.Open(ctx)
	if err != nil {
		return explain.Report{}, err
	}
	leaves, _ := explain.Leaves(config, x.Options) // prepare has checked them
	progress := cli.NewProgress(stderr, "queues", int64(len(leaves)))
	report, err := explain.Explain(ctx, session, config, x.Options, func() { progress.Add(1) })
	progress.Close()
	report.Config, report.Target = x.config, subject.Name
	return report, errors.Join(err, session.Close())
}

func (x *explaining) write(report explain.Report, streams cli.Streams) error {
	text := streams.Out
	if x.html == "-" || x.json == "-" {
		text = streams.Err
	}
	writeJSON := func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	}
	return errors.Join(
		report.WriteText(text),
		cli.WriteReport(x.html, streams.Out, report.WritePage),
		cli.WriteReport(x.json, streams.Out, writeJSON),
		x.writeScenarios(report),
	)
}

var unfitForFileNames = regexp.MustCompile(`[^\pL\pN._-]+`)

// writeScenarios names each file QUEUE-QUESTION.yaml.
func (x *explaining) writeScenarios(report explain.Report) error {
	if x.out == "" {
		return nil
	}
	uses := map[string]int{} // in lower case, as some file systems compare names
	for _, q := range report.Queues {
		stem := fmt.Sprintf("%.50s", unfitForFileNames.ReplaceAllString(q.Name, "_"))
		key := strings.ToLower(stem)
		uses[key]++
		if uses[key] > 1 {
			stem += fmt.Sprint("~", uses[key])
		}
		for _, evidence := range q.Scenarios {
			path := filepath.Join(x.out, stem+"-"+evidence.Question+".yaml")
			if err := cli.CheckWritable(path, x.config); err != nil {
				return err
			}
			if err := writeFile(path, findingFile, []byte(evidence.String())); err != nil {
				return err
			}
		}
	}
	return nil
}
