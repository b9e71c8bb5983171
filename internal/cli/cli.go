// Package cli holds what both commands share: exit statuses, flag parsing,
// progress, colour and report files.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
)

// Status is a command's exit status. A larger one outranks a smaller one.
type Status int

// The exit statuses of both commands.
const (
	Clean       Status = 0   // nothing found
	Findings    Status = 1   // something found
	Trouble     Status = 2   // could not do what was asked
	Interrupted Status = 130 // stopped by a signal, after writing the partial report
)

// Streams are a command's standard streams: results go to Out, progress to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Run is a command or subcommand. An error is printed and means Trouble.
type Run func(ctx context.Context, streams Streams, args []string) (Status, error)

// Main runs a command on the process's arguments and exits with its status.
// A signal cancels the command's context, so that it can clean up and report.
// A closed stdout or stderr, as after `| head`, only makes writes to it fail.
func Main(name string, run Run) {
	// Child processes would inherit signal.Ignore, but not this.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status := Execute(ctx, name, run, Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, os.Args[1:])
	stop()
	os.Exit(int(status))
}

// Execute runs a command, prints its error and returns its exit status.
func Execute(ctx context.Context, name string, run Run, streams Streams, args []string) Status {
	status, err := run(ctx, streams, args)
	if errors.Is(err, flag.ErrHelp) {
		return Clean
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		fmt.Fprintf(streams.Err, "%s: %v\n", name, err)
	}
	switch {
	case ctx.Err() != nil:
		return Interrupted
	case err != nil:
		return Trouble
	}
	return status
}

// release is set by the linker in the archives that `make dist` builds.
var release string

// Version says what was built: the release or commit, the Go version and the platform.
func Version() string {
	version := release
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
