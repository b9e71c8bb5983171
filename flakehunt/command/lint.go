package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/snag/snag/flakehunt/internal/lint"
	"github.com/snag/snag/internal/cli"
)

const lintHelp = `
Usage: flakehunt lint [flags] [packages]

Reads tests, without running them, for code that tends to flake. The comment
//flakehunt:ignore on or above a line silences its warning.

Examples:
  flakehunt lint ./...
  flakehunt lint -fix ./...
  flakehunt lint -global=false -tags integration ./...
  go vet -vettool="$(command -v flakehunt)" ./...
`

func runLint(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	flags := flag.NewFlagSet("flakehunt lint", flag.ContinueOnError)
	tags := flags.String("tags", "", "build `TAGS`, as for go test")
	fix := flags.Bool("fix", false, "change the tests, where a warning has a fix")
	on := map[*analysis.Analyzer]*bool{}
	for _, check := range lint.Checks() {
		finds, _, _ := strings.Cut(check.Doc, "\n")
		on[check] = flags.Bool(check.Name, false, finds)
	}
	patterns, err := cli.Parse(flags, args, lintHelp, streams.Out)
	if err != nil {
		return cli.Trouble, err
	}
	// As in go vet, -NAME runs only the named checks, and -NAME=false all the others.
	checks := slices.DeleteFunc(lint.Checks(), func(c *analysis.Analyzer) bool { return !*on[c] })
	if len(checks) == 0 {
		checks = slices.DeleteFunc(lint.Checks(), func(c *analysis.Analyzer) bool { return cli.Given(flags, c.Name) })
	}
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	var buildFlags []string
	if cli.Given(flags, "tags") {
		buildFlags = []string{"-tags=" + *tags}
	}
	warnings, err := lint.Run(ctx, checks, buildFlags, patterns)
	if *fix {
		err = errors.Join(err, lint.Fix(warnings))
	}
	return printWarnings(streams, warnings), err
}

// printWarnings returns Findings if any warning is not fixed.
func printWarnings(streams cli.Streams, warnings []lint.Warning) cli.Status {
	here, _ := os.Getwd() // without it, paths stay absolute
	status, fixable := cli.Clean, 0
	for _, w := range warnings {
		if w.Fixed {
			w.Message = "fixed: " + w.Message
		} else {
			status = cli.Findings
		}
		if w.Fixable() && !w.Fixed {
			fixable++
		}
		if short, err := filepath.Rel(here, w.Filename); err == nil {
			w.Filename = short
		}
		fmt.Fprintln(streams.Out, cli.Printable(fmt.Sprintf("%s: %s (%s)", w.Position, w.Message, w.Check)))
	}
	if fixable > 0 {
		fmt.Fprintf(streams.Err, "flakehunt lint -fix can fix %d of these\n", fixable)
	}
	return status
}

// vetTool answers `go vet -vettool`, if that is the caller.
func vetTool(args []string) bool {
	if !lint.CalledByVet(args) {
		return false
	}
	lint.ServeVet()
	return true
}
