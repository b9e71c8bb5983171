package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/units"
	"github.com/snag/snag/props/internal/check"
)

// A jsonReport is what `snag check -json` writes. docs/snag.md describes its fields.
type jsonReport struct {
	Version    int            `json:"version"`
	Target     string         `json:"target"`
	World      string         `json:"world"`
	Seed       string         `json:"seed"`
	Shard      cli.Shard      `json:"shard,omitzero"`
	Complete   bool           `json:"complete"`
	Cases      int            `json:"cases"`
	Failed     int            `json:"failed"`
	Skipped    int            `json:"skipped"`
	Steps      int            `json:"steps"`
	Situations map[string]int `json:"situations"`
	Findings   []jsonFinding  `json:"findings"`
	Fixed      []string       `json:"fixed"`
	Notes      []string       `json:"notes"`
}

type jsonFinding struct {
	ID       string   `json:"id"`
	Rule     string   `json:"rule"`
	Kind     string   `json:"kind"`
	Traits   []string `json:"traits"`
	Cause    string   `json:"cause,omitempty"`
	Severity string   `json:"severity"`
	Case     int      `json:"case"`
	Step     int      `json:"step"`
	Steps    int      `json:"steps"`
	Message  string   `json:"message"`
	Matters  []string `json:"matters"`
	Variants []string `json:"variants"`
	Minimal  bool     `json:"minimal"`
	Known    string   `json:"known,omitempty"`
	File     string   `json:"file,omitempty"`
	Scenario string   `json:"scenario"`
}

// report writes the findings' files, the text and the JSON. The search ended with searchErr.
func (c *checking) report(streams cli.Streams, result check.Result, searchErr error) (err error) {
	report := jsonReport{
		Version: 1, Target: c.target, World: c.search.World.Name, Seed: c.search.Seed, Shard: c.search.Shard, Complete: searchErr == nil,
		Cases: result.Cases, Failed: result.Failed, Skipped: result.Skipped, Steps: result.Steps, Situations: result.Situations,
		Findings: []jsonFinding{}, Fixed: orEmpty(result.Fixed), Notes: orEmpty(result.Notes),
	}
	out := streams.Out
	if c.json == "-" {
		out = streams.Err
	}
	for _, f := range result.Findings {
		path, fileErr := c.file(f)
		err = errors.Join(err, fileErr)
		c.printFinding(out, f, path)
		report.Findings = append(report.Findings, jsonFinding{
			ID: f.ID(), Rule: f.Rule, Kind: f.Kind, Traits: orEmpty(f.Traits), Cause: f.Cause, Severity: f.Severity.String(),
			Case: f.Case + 1, Step: f.Step + 1, Steps: len(f.Run.Scenario.Steps), Message: f.Message, Matters: orEmpty(f.Matters),
			Variants: orEmpty(f.Variants), Minimal: f.Minimal, Known: f.Known, File: path, Scenario: f.Scenario().String(),
		})
	}
	printFixed(out, result.Fixed)
	c.printSummary(out, result, searchErr)
	return errors.Join(err, cli.WriteReport(c.json, streams.Out, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	}))
}

func orEmpty(list []string) []string { return append([]string{}, list...) }

func (c *checking) printFinding(out io.Writer, f check.Finding, path string) {
	colour := cli.PaletteFor(out)
	if f.Known != "" {
		fmt.Fprintf(out, "%s  %s: %s\n", colour.Warn("KNOWN"), f.Title(), cli.Printable(f.Known))
		return
	}
	row := func(label, text string) {
		if text != "" {
			fmt.Fprintf(out, "  %s %s\n", colour.Faint(fmt.Sprintf("%-8s", label)), indented(strings.Repeat(" ", 11), text))
		}
	}
	fmt.Fprintf(out, "%s  %s\n", colour.Bad("FOUND"), f.Title())
	row("rule", fmt.Sprintf("%s (%v), first in case %s", f.Rule, f.Severity, units.Count(int64(f.Case+1))))
	row("cause", check.Wrap(f.Explanation))
	row("says", check.Wrap(check.Where(f.Violation)+": "+f.Message))
	row("matters", check.Wrap(check.ListPaths(f.Matters)))
	if len(f.Variants) > 0 {
		row("also as", counted(len(f.Variants), "variant")+", such as: "+slices.MinFunc(f.Variants, func(a, b string) int { return len(a) - len(b) }))
	}
	s := f.Scenario()
	s.Comment, s.Breaks = "", nil
	row("scenario", s.String())
	row("file", path)
	if path == "" {
		row("pin", f.PinCommand(c.repeat()...))
	}
	fmt.Fprintln(out)
}

func printFixed(out io.Writer, paths []string) {
	for _, path := range paths {
		fmt.Fprintf(out, "%s  %s is among the known findings, but passes\n", cli.PaletteFor(out).Good("FIXED"), cli.Printable(path))
	}
}

func printNotes(out io.Writer, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(out, cli.PaletteFor(out).Warn("note:"), cli.Printable(note))
	}
}

// printSituations names what no case reached, or with -v counts the cases that reached each situation.
func (c *checking) printSituations(out io.Writer, result check.Result) {
	var unreached []string
	if c.verbose {
		fmt.Fprintln(out, "Cases that reached each situation:")
	}
	for _, name := range c.search.World.Situations {
		cases := result.Situations[name]
		if c.verbose {
			fmt.Fprintf(out, "%9s  %s\n", units.Count(int64(cases)), name)
		} else if cases == 0 {
			unreached = append(unreached, name)
		}
	}
	if len(unreached) > 0 {
		fmt.Fprintln(out, cli.PaletteFor(out).Faint(check.Wrap("Never reached: "+strings.Join(unreached, "; ")+".")))
	}
}

func (c *checking) printSummary(out io.Writer, result check.Result, searchErr error) {
	colour := cli.PaletteFor(out)
	if result.Cases == 0 {
		return
	}
	c.printSituations(out, result)
	if result.Skipped > 0 {
		fmt.Fprintf(out, "%s skipped, such as: %s\n", counted(result.Skipped, "case"), cli.Printable(result.WhySkipped.Error()))
	}
	printNotes(out, result.Notes)
	verdict := colour.Good("no rule broken")
	known := len(result.Findings) - result.New()
	if known > 0 {
		verdict = fmt.Sprintf("%s and %d known; %s failed", counted(result.New(), "new finding"), known, counted(result.Failed, "case"))
	} else if result.New() > 0 {
		verdict = fmt.Sprintf("%s; %s failed", colour.Bad(counted(result.New(), "finding")), counted(result.Failed, "case"))
	}
	switch {
	case errors.Is(searchErr, context.Canceled):
		verdict += ", before the interrupt"
	case searchErr != nil:
		verdict += ", before the error"
	}
	fmt.Fprintf(out, "%s of the %s world on %s, seed %s: %s\n", counted(result.Cases, "case"),
		c.search.World.Name, cli.Printable(c.search.Subject.Name), cli.Printable(c.search.Seed), verdict)
}
