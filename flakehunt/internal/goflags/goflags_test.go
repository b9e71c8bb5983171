package goflags_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/goflags"
)

func TestNarrowKeepsTheUsersChoiceOfSubtests(t *testing.T) {
	for _, row := range []struct {
		run   string
		tests []string
		want  string
	}{
		{"", []string{"TestA", "TestB"}, "^(TestA|TestB)$"},
		{"A/fast|B", []string{"TestA", "TestB", "TestC"}, "^TestA$/fast|^TestB$"},
		{"(A|B)/[/|]", []string{"TestB"}, "^TestB$/[/|]"},
		{"", []string{"TestA/x+y#01"}, `^TestA$/^x\+y#01$`},
		{"A", []string{"TestB"}, "^$"},
	} {
		require.Equal(t, row.want, goflags.Narrow(row.run, row.tests), "-run %q", row.run)
	}
}

func TestNamedUndoesNarrow(t *testing.T) {
	for _, tests := range [][]string{{"TestA"}, {"TestA", "TestB"}, {"TestA/(x|y)/z.1"}} {
		require.Equal(t, tests, goflags.Named(goflags.Narrow("", tests)))
	}
	require.Empty(t, goflags.Named("TestA|^Test.*$"))
}

func TestTheCommandLineOutranksGOFLAGS(t *testing.T) {
	var flags goflags.Flags
	set := flag.NewFlagSet("test", flag.ContinueOnError)
	flags.Register(set)
	require.NoError(t, set.Parse(flags.CutArgs([]string{"-run", "Mine", "-tags", "a,b", "-args", "-run=x"})))
	require.NoError(t, flags.Inherit(set, "-run=Theirs -short -timeout=1m -mod=mod"))
	require.Equal(t, "Mine", flags.Run)
	require.Equal(t, []string{"-run=x"}, flags.Args)
	require.Equal(t, []string{"-tags=a,b", "-short", "-timeout=1m0s"}, flags.Words())
	require.Equal(t, []string{"-test.short=true"}, flags.Binary())
}
