// Package hadoop runs Apache Hadoop's own reservation and scheduler classes as a
// target, through the Java adapter embedded here.
package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/snag/snag/props/internal/targets/protocol"
	"github.com/snag/snag/props/internal/world"
)

// Versions are the releases that the adapter is tested with. The first is the default.
var Versions = []string{"3.5.0", "3.3.6"}

// versionPattern keeps a version fit for a directory name and a Maven property.
var versionPattern = regexp.MustCompile(`^[0-9]+\.[0-9]+\.[0-9]+(-[A-Za-z0-9.]+)?$`)

// Options say which Hadoop to run, and how.
type Options struct {
	// Version is a release. Empty means the newest of Versions.
	Version string
	// Classpath, a list as `java -cp` takes, holds classes that replace the release's.
	Classpath string
	// Timeout bounds the wait for one reply.
	Timeout time.Duration
	// Progress hears of the first build.
	Progress io.Writer
}

// startup is how long a JVM may take to load Hadoop on a busy machine.
const startup = 2 * time.Minute

// Connect builds the adapter if need be, and starts it.
func Connect(ctx context.Context, o Options) (world.Subject, error) {
	o.Version = cmp.Or(o.Version, Versions[0])
	subject, err := connect(ctx, o)
	if err != nil {
		return subject, err
	}
	subject.Attach = junitWriter{o.Version}.attach
	subject.Cause = cause
	if o.Classpath == "" {
		return subject, nil
	}
	o.Classpath = ""
	stock := &release{ctx: ctx, options: o}
	closeOwn := subject.Close
	subject.Name += " with -classpath"
	subject.Cause = stock.sharedCause
	subject.Close = func() error { return errors.Join(closeOwn(), stock.close()) }
	return subject, nil
}

func connect(ctx context.Context, o Options) (world.Subject, error) {
	command, err := command(ctx, o.Version, o.Classpath, o.Progress)
	if err != nil {
		return world.Subject{}, err
	}
	program := protocol.Program{Command: command, Timeout: o.Timeout, Startup: startup, LoadsLazily: true, Pipelined: true}
	return program.Connect(ctx, o.Progress)
}

const (
	// In a search of a few minutes the optimizing compiler costs more than it saves.
	quickCompiler = "-XX:TieredStopAtLevel=1"
	// Hadoop breaks ties by the order of hash sets. Equal identity hashes make that order repeat.
	equalHashes = "-XX:hashCode=2"
)

// command returns the command that answers the protocol with a release of Hadoop.
func command(ctx context.Context, version, classpath string, progress io.Writer) ([]string, error) {
	if !versionPattern.MatchString(version) {
		return nil, fmt.Errorf("%q is not a Hadoop version; try hadoop:%s", version, strings.Join(Versions, " or hadoop:"))
	}
	own, err := splitClasspath(classpath)
	if err != nil {
		return nil, err
	}
	java, err := jdkTool("java")
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("finding where to keep Hadoop: %w", err)
	}
	built, err := builder{version, filepath.Join(cache, "snag", "hadoop"), progress}.build(ctx)
	if err != nil {
		return nil, err
	}
	return []string{
		java,
		// Each worker has a JVM to itself, so each should use one core and little memory.
		"-XX:+UseSerialGC", "-Xmx1g", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData",
		// The JVM writes its own messages to stdout unless told otherwise.
		"-XX:+DisplayVMOutputToStderr", "-Xlog:disable", "-Xlog:all=warning:stderr",
		// Without this, an exception that is thrown often loses its stack and message.
		"-XX:-OmitStackTraceInFastThrow",
		quickCompiler, "-XX:+UnlockExperimentalVMOptions", equalHashes,
		"-cp", strings.Join(append(own, built...), string(os.PathListSeparator)),
		"snag.Adapter",
	}, nil
}

// splitClasspath refuses entries that do not exist. Java would ignore them, and
// the release would be checked in place of the user's build.
func splitClasspath(classpath string) ([]string, error) {
	var entries []string
	for _, entry := range filepath.SplitList(classpath) {
		if entry == "" {
			continue
		}
		if _, err := os.Stat(filepath.Clean(strings.TrimSuffix(entry, "*"))); err != nil {
			return nil, fmt.Errorf("-classpath: %w", err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
