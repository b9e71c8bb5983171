package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
)

const runHelp = `
Usage: snag run [flags] FILE|DIR...

Plays scenarios on a target, and checks every want and every rule.
A directory stands for the .yaml and .json scenarios in and below it, and - for standard input.

Examples:
  snag run regressions
  snag run -v -target fault:yarn-7548-overflow regressions/yarn-7548-overflow.yaml
  snag run -target hadoop -known regressions/hadoop`

// A played file is one that was judged, if it was reached at all.
type played struct {
	check.File
	check.Outcome
	known string
}

func runFiles(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	p := newPlaying("run")
	p.inParallel()
	knownDir := p.flags.String("known", "", "a `directory` of pinned findings: failures like them do not count, and those that pass are listed as fixed")
	verbose := p.flags.Bool("v", false, "print every step and its answer")
	operands, err := cli.Parse(p.flags, args, runHelp, streams.Out)
	if err != nil {
		return cli.Trouble, err
	}
	var knownFiles []check.File
	if *knownDir != "" {
		if knownFiles, err = untilInterrupted(ctx, func() ([]check.File, error) { return check.LoadAll(*knownDir) }); err != nil {
			return cli.Trouble, err
		}
		if len(operands) == 0 {
			operands = []string{*knownDir}
		}
	}
	files, loadErr := untilInterrupted(ctx, func() ([]check.File, error) { return loadOperands(operands, streams) })
	if len(files) == 0 {
		return cli.Trouble, loadErr
	}
	status := cli.Clean
	err = p.with(ctx, streams.Err, func(subject world.Subject) error {
		r := &runResults{files: make([]played, len(files))}
		_, playErr := untilInterrupted(ctx, func() (struct{}, error) {
			pool := check.NewPool(ctx, catalog.Worlds, subject, p.rules, p.parallel)
			return struct{}{}, errors.Join(r.play(ctx, pool, files, knownFiles), pool.Close())
		})
		r.Lock()
		defer r.Unlock()
		status, err = printPlayed(streams.Out, r.files, r.known, *verbose)
		return errors.Join(playErr, err)
	})
	return status, errors.Join(loadErr, err)
}

// runResults are those so far. After an interrupt they are printed while a scenario may still be playing.
type runResults struct {
	sync.Mutex
	known check.Known
	files []played
}

func (r *runResults) play(ctx context.Context, pool *check.Pool, files, knownFiles []check.File) error {
	known, err := pool.Recall(ctx, knownFiles)
	if err != nil {
		return err
	}
	r.Lock()
	r.known = known
	r.Unlock()
	return pool.Each(ctx, len(files), func(judge *check.Judge, i int) (err error) {
		result := played{File: files[i]}
		result.Outcome, err = judge.Examine(files[i].Scenario)
		if err == nil && result.Failed() {
			result.known, err = known.Explains(ctx, judge, result.Outcome)
		}
		if err == nil {
			r.Lock()
			defer r.Unlock()
			r.files[i] = result
		}
		return err
	})
}

// loadOperands returns the good files along with the errors of the others.
func loadOperands(operands []string, streams cli.Streams) (files []check.File, err error) {
	for _, operand := range operands {
		switch {
		case filepath.Ext(operand) == ".pin": // flakehunt's, which a shell pattern may well take in
		case isInline(operand):
			file, readErr := readScenario(operand, streams.In)
			err = errors.Join(err, readErr)
			if readErr == nil {
				files = append(files, file)
			}
		default:
			more, loadErr := loadPath(operand, streams.Err)
			files, err = append(files, more...), errors.Join(err, loadErr)
		}
	}
	if len(files) == 0 && err == nil {
		err = errors.New("no scenario was named; expected files or directories\nRun 'snag run -h' for examples")
	}
	return files, err
}

func loadPath(path string, stderr io.Writer) ([]check.File, error) {
	listing, err := check.Find(path)
	if err != nil {
		return nil, err
	}
	for _, other := range listing.OtherJSON {
		fmt.Fprintf(stderr, "note: %s is not a scenario, and is left out\n", cli.Printable(other))
	}
	if len(listing.Scenarios) == 0 {
		return nil, fmt.Errorf("%s holds no .yaml or .json scenario", path)
	}
	return listing.Load()
}

func isInline(operand string) bool { return operand == "-" || strings.HasPrefix(operand, "{") }

// readScenario reads a file, standard input, or a scenario that is itself the operand.
func readScenario(operand string, stdin io.Reader) (file check.File, err error) {
	file.Path = operand
	switch {
	case operand == "-":
		file.Path = "stdin"
		file.Scenario, err = scenario.Parse(file.Path, stdin)
	case isInline(operand):
		file.Path = "argument"
		file.Scenario, err = scenario.Parse(file.Path, strings.NewReader(operand))
	default:
		file.Scenario, err = scenario.Load(operand)
	}
	return file, err
}

func printPlayed(out io.Writer, results []played, known check.Known, verbose bool) (cli.Status, error) {
	colour, status := cli.PaletteFor(out), cli.Clean
	counts := map[string]int{}
	for _, r := range slices.DeleteFunc(results, func(r played) bool { return r.Path == "" }) {
		switch path := cli.Printable(r.Path); {
		case r.Skipped != nil:
			counts["skipped"]++
			fmt.Fprintf(out, "%s   %s: %s\n", colour.Warn("SKIP"), path, indented("  ", r.Skipped.Error()))
			continue
		case r.known != "":
			counts["known"]++
			fmt.Fprintf(out, "%s  %s: %s\n", colour.Warn("KNOWN"), path, r.Violations[0].Kind)
		case r.Failed():
			counts["failed"]++
			status = cli.Findings
			fmt.Fprintf(out, "%s   %s\n", colour.Bad("FAIL"), path)
			printViolations(out, r.File, r.Outcome)
		default:
			counts["passed"]++
			fmt.Fprintf(out, "%s     %s (%s)\n", colour.Good("ok"), path, counted(len(r.Scenario.Steps), "step"))
		}
		if verbose {
			printSteps(out, stepRows(r.Outcome))
		}
	}
	printFixed(out, known.Fixed)
	printNotes(out, known.Changed)
	parts := []string{fmt.Sprintf("%d passed, %d failed", counts["passed"], counts["failed"])}
	for _, name := range []string{"known", "skipped"} {
		if counts[name] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[name], name))
		}
	}
	if len(counts) > 0 {
		fmt.Fprintln(out, strings.Join(parts, ", "))
	}
	if len(counts) == 1 && counts["skipped"] > 0 {
		return cli.Trouble, errors.New("every scenario was skipped")
	}
	return status, nil
}

func printViolations(out io.Writer, file check.File, outcome check.Outcome) {
	for _, v := range outcome.Violations {
		fmt.Fprintf(out, "  %s: rule %s\n    %s\n", cli.Printable(outcome.Locate(file, v)), v.Rule, indented("    ", check.Wrap(v.Message)))
	}
}

// A stepRow is one step of a run, in words.
type stepRow struct {
	Number                  int
	Request, Answer, Reason string
	Wrong                   bool
}

func stepRows(outcome check.Outcome) []stepRow {
	run := outcome.Run
	rows := make([]stepRow, len(run.Scenario.Steps))
	replyTo := run.Reader()
	for i, step := range run.Scenario.Steps {
		step.Want = scenario.Want{}
		request := schema.Inline(&step)
		rows[i] = stepRow{Number: i + 1, Request: request[1 : len(request)-1], Answer: "no answer", Wrong: outcome.Failed() && outcome.Violations[0].Step == i}
		if i < len(run.Replies) {
			reply := replyTo(i)
			rows[i].Reason = reply.Explain()
			if outcome.World.Summary != nil {
				rows[i].Answer = outcome.World.Summary(step, reply)
			} else {
				rows[i].Answer = check.Describe(reply)
			}
		}
	}
	return rows
}

func printSteps(out io.Writer, rows []stepRow) {
	colour := cli.PaletteFor(out)
	for _, row := range rows {
		answer := cli.Printable(row.Answer)
		if row.Reason != "" {
			answer += ": " + cli.Printable(row.Reason)
		}
		if row.Wrong {
			answer = colour.Bad(answer + "  ✗")
		}
		fmt.Fprintf(out, "  %3d  %s\n       → %s\n", row.Number, cli.Printable(row.Request), answer)
	}
}
