package cli_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/cli"
)

func TestParseTakesFlagsAnywhere(t *testing.T) {
	for line, want := range map[string][]string{
		"-count=7 a b":         {"a", "b"},
		"a -count 7 b":         {"a", "b"},
		"a b --count=7":        {"a", "b"},
		"-count=7 a -- b -x=1": {"a", "b", "-x=1"},
	} {
		flags := flag.NewFlagSet("tool", flag.ExitOnError)
		count := flags.Int("count", 0, "runs")
		operands, err := cli.Parse(flags, strings.Fields(line), "", io.Discard)
		require.NoError(t, err, line)
		require.Equal(t, want, operands, line)
		require.Equal(t, 7, *count, line)
	}
}

func TestExecuteRanksInterruptionOverTroubleOverFindings(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	execute := func(ctx context.Context, err error) cli.Status {
		run := func(context.Context, cli.Streams, []string) (cli.Status, error) { return cli.Findings, err }
		return cli.Execute(ctx, "tool", run, cli.Streams{Err: io.Discard}, nil)
	}
	require.Equal(t, cli.Findings, execute(t.Context(), nil))
	require.Equal(t, cli.Trouble, execute(t.Context(), errors.New("bad")))
	require.Equal(t, cli.Interrupted, execute(stopped, errors.New("bad")))
	require.Equal(t, cli.Clean, execute(t.Context(), flag.ErrHelp))
}

func TestFailedWriteKeepsTheOldReport(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "report.json")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o644))
	err := cli.WriteReport(path, nil, func(io.Writer) error { return errors.New("disk full") })
	require.ErrorContains(t, err, "disk full")
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "old", string(kept))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1, "no temporary file may be left")
}

func TestCheckWritable(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, cli.CheckWritable(filepath.Join(dir, "new.json")))
	require.ErrorContains(t, cli.CheckWritable(dir), "is a directory")
	require.ErrorContains(t, cli.CheckWritable(filepath.Join(dir, "absent", "r.json")), "cannot write")
}

func TestOnlyAnEarlierReportIsReplaced(t *testing.T) {
	kind := cli.JSONReport("a report", "version", "findings")
	for content, replaceable := range map[string]bool{
		``:                               true,
		`{"version": 1, "findings": []}`: true,
		"\ufeff{\"findings\":[],\"version\":1}\r\n":  true,
		`{"version": 1, "findings": []} {"mine": 1}`: false,
		`{"name": "app", "version": "1.0"}`:          false,
		"package x\n":                                false,
	} {
		path := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		paths := []string{path}
		if err := os.Symlink(path, path+".link"); err == nil {
			paths = append(paths, path+".link")
		}
		for _, path := range paths {
			if replaceable {
				require.NoError(t, cli.CheckReport(path, kind), content)
			} else {
				require.ErrorContains(t, cli.CheckReport(path, kind), "it is not a report", content)
			}
		}
	}
	for _, path := range []string{"", "-", os.DevNull, filepath.Join(t.TempDir(), "new.json")} {
		require.NoError(t, cli.CheckReport(path, kind), path)
	}
}

func TestShardsSplitWorkWithoutOverlap(t *testing.T) {
	var shard cli.Shard
	require.True(t, shard.Owns(5), "no -shard means all the work")
	require.NoError(t, shard.Set("1/3"))
	require.True(t, shard.Owns(4))
	require.False(t, shard.Owns(5))
	for _, bad := range []string{"3/3", "-1/3", "1", "a/b", "0/0"} {
		require.Error(t, shard.Set(bad), bad)
	}
}

func TestPrintableSpellsOutControlCharacters(t *testing.T) {
	require.Equal(t, `a\x1b[2J\n::error::é`, cli.Printable("a\x1b[2J\n::error::é"))
	require.Equal(t, `  \::error::x ##\[error]`, cli.Printable("  ::error::x ##[error]"))
	require.Equal(t, `\uffff\u2028`, cli.Printable("\uffff\u2028"), "YAML, as in a pin's heading, refuses the one and breaks the line at the other")
}
