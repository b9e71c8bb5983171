// Package hadoop runs Apache Hadoop's own reservation and scheduler classes as a
// target, through the Java adapter embedded here.
package hadoop

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Versions are the releases that the adapter is tested with. The first is the default.
var Versions = []string{"3.5.0", "3.3.6"}

// versionPattern keeps a version fit for a directory name and a Maven property.
var versionPattern = regexp.MustCompile(`^[0-9]+\.[0-9]+\.[0-9]+(-[A-Za-z0-9.]+)?$`)

// Command returns the command that answers the protocol with a release of
// Hadoop, after building it if need be. Classes on classpath, a list as `java
// -cp` takes, replace the release's.
func Command(ctx context.Context, version, classpath string, progress io.Writer) ([]string, error) {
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
		// Hadoop breaks ties by the order of hash sets. Equal identity hashes make that order repeat.
		"-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2",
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
