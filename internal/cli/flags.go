package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
)

// Parse reads flags as `go test` does, before, between or after the operands,
// and returns the operands. Everything after "--" is an operand.
// For -h it prints help and the flags to out, and returns flag.ErrHelp.
// The flag set's name should be the command as typed, such as "snag check".
func Parse(flags *flag.FlagSet, args []string, help string, out io.Writer) ([]string, error) {
	flags.Init(flags.Name(), flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	var operands []string
	for len(args) > 0 {
		err := flags.Parse(args)
		if errors.Is(err, flag.ErrHelp) {
			printHelp(flags, help, out)
			return nil, err
		}
		if err != nil {
			return nil, fmt.Errorf("%w\nRun '%s -h' for the flags and examples", err, flags.Name())
		}
		rest := flags.Args()
		read := len(args) - len(rest)
		if len(rest) == 0 || read > 0 && args[read-1] == "--" {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
	return operands, nil
}

// printHelp lists the flags that have a usage text; the others are described by help itself.
func printHelp(flags *flag.FlagSet, help string, out io.Writer) {
	fmt.Fprintln(out, strings.TrimSpace(help))
	heading := "\nFlags:\n"
	flags.VisitAll(func(f *flag.Flag) {
		if f.Usage == "" {
			return
		}
		value, usage := flag.UnquoteUsage(f)
		switch f.DefValue {
		case "", "0", "0s", "false":
		default:
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(out, "%s  %-20s %s\n", heading, "-"+f.Name+" "+value, usage)
		heading = ""
	})
}

// Given reports whether the command line set the named flag.
func Given(flags *flag.FlagSet, name string) bool {
	given := false
	flags.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	return given
}
