// Package command is the snag command: one file for each subcommand.
package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/internal/units"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/schema"
)

var commands = []struct {
	name, does string
	run        cli.Run
}{
	{"check", "generate scenarios, check a target against the rules, and shrink what fails", runCheck},
	{"run", "play scenario files, checking every want and rule", runFiles},
	{"shrink", "minimize a scenario or a Go fuzz crasher", interruptible(runShrink)},
	{"pin", "minimize one and file it as a regression", interruptible(runPin)},
	{"show", "draw a scenario, in the terminal or as a page", interruptible(runShow)},
	{"explain", "say what each queue of your scheduler configuration gets", interruptible(runExplain)},
	{"list", "list rules, faults or targets", runList},
	{"power", "measure how fast each engine finds each fault", runPower},
	{"serve", "answer the protocol on standard input and output", runServe},
}

const examples = `
Examples:
  snag check -target fault:yarn-7548-overflow
  snag check -target 'exec:python3 my_plan.py' -budget 1m -out findings
  snag run regressions

Exit status: 0 nothing found, 1 findings, 2 could not do what was asked, 130 interrupted.
Run 'snag COMMAND -h' for a command's flags, and 'snag version' for the version.`

// Main runs the command on the process's arguments, and exits.
func Main() {
	check.LimitMemory()
	cli.Main("snag", dispatch)
}

func dispatch(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	if len(args) == 0 {
		usage(streams.Err)
		return cli.Trouble, nil
	}
	switch name := strings.TrimLeft(args[0], "-"); {
	case name == "help" && len(args) > 1:
		args = []string{args[1], "-h"}
	case name == "help" || name == "h":
		usage(streams.Out)
		return cli.Clean, nil
	case name == "version":
		fmt.Fprintln(streams.Out, "snag", cli.Version())
		return cli.Clean, nil
	}
	var names []string
	for _, c := range commands {
		names = append(names, c.name)
		if c.name == args[0] {
			return c.run(ctx, streams, args[1:])
		}
	}
	return cli.Trouble, fmt.Errorf("unknown command %q; expected %s", args[0], schema.Either(names))
}

func usage(out io.Writer) {
	fmt.Fprint(out, "Snag finds the smallest scenario in which a cluster scheduler breaks a rule.\n\nUsage: snag COMMAND [flags] [arguments]\n\n")
	for _, c := range commands {
		fmt.Fprintf(out, "  %-7s %s\n", c.name, c.does)
	}
	fmt.Fprintln(out, examples)
}

// parseOne reads the flags of a command that takes exactly one operand.
func parseOne(flags *flag.FlagSet, args []string, help, operand string, out io.Writer) (string, error) {
	operands, err := cli.Parse(flags, args, help, out)
	if err == nil && len(operands) != 1 {
		err = fmt.Errorf("got %d arguments; expected %s\nRun '%s -h' for examples", len(operands), operand, flags.Name())
	}
	if err != nil {
		return "", err
	}
	return operands[0], nil
}

// parseNone reads the flags of a command that takes no operand.
func parseNone(flags *flag.FlagSet, args []string, help string, out io.Writer) error {
	operands, err := cli.Parse(flags, args, help, out)
	if err == nil && len(operands) > 0 {
		return fmt.Errorf("unexpected argument %q; '%s' takes only flags", operands[0], flags.Name())
	}
	return err
}

// names is a flag that takes a comma-separated list, and may be repeated.
type names []string

func (n *names) String() string { return strings.Join(*n, ",") }

func (n *names) Set(text string) error {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ' ' })
	*n = append(*n, words...)
	if len(words) == 0 {
		return errors.New("expected one name or more, with commas between them")
	}
	return nil
}

// indented puts every line of a target's or a user's text after the margin, made safe for a terminal.
func indented(margin, text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i := range lines {
		lines[i] = cli.Printable(lines[i])
	}
	return strings.Join(lines, "\n"+margin)
}

// counted writes "1 case" or "2 cases".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return units.Count(int64(n)) + " " + noun
}
