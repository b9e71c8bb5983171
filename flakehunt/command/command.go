// Package command is the flakehunt command line. It is outside internal/ only so that cmd/flakehunt can reach it.
package command

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/internal/cli"
)

// Main runs flakehunt with the process's arguments, and exits.
func Main() {
	if !vetTool(os.Args[1:]) {
		cli.Main("flakehunt", dispatch)
	}
}

func dispatch(ctx context.Context, streams cli.Streams, args []string) (cli.Status, error) {
	subcommands := map[string]cli.Run{
		"quarantine": runQuarantine, "baseline": runBaseline, "replay": runReplay, "pin": runPin, "merge": runMerge, "lint": runLint, "exec": runExec,
	}
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "-h")
	}
	if len(args) > 0 && subcommands[args[0]] != nil {
		return subcommands[args[0]](ctx, streams, args[1:])
	}
	return runHunt(ctx, streams, args)
}

// parseGoTest reads a command line that may hold any of `go test`'s flags, and returns its operands.
func parseGoTest(flags *flag.FlagSet, goFlags *goflags.Flags, args []string, help string, streams cli.Streams) ([]string, error) {
	goFlags.Register(flags)
	operands, err := cli.Parse(flags, goFlags.CutArgs(args), help, streams.Out)
	if goFlags.CoverProfile != "" {
		goFlags.Ignored, goFlags.CoverProfile = append(goFlags.Ignored, "-coverprofile="+goFlags.CoverProfile), ""
	}
	warnOfIgnored(goFlags.Ignored, streams)
	return operands, err
}

func warnOfIgnored(flags []string, streams cli.Streams) {
	for _, ignored := range flags {
		fmt.Fprintf(streams.Err, "warning: %s is ignored: only a hunt writes a profile, and only that of -coverprofile\n", ignored)
	}
}

// openToolchain finds the go command's settings, and completes the flags from them.
func openToolchain(ctx context.Context, flags *flag.FlagSet, goFlags *goflags.Flags) (build.Toolchain, error) {
	dir, err := filepath.Abs(goFlags.Dir)
	if err != nil {
		return build.Toolchain{}, err
	}
	toolchain, err := build.Open(ctx, dir)
	if err != nil {
		return toolchain, err
	}
	return toolchain, goFlags.Inherit(flags, toolchain.GOFLAGS)
}
