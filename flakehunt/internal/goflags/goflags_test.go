package goflags_test

import (
	"flag"
	"strings"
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

func TestTheCommandLineOverridesGOFLAGS(t *testing.T) {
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

func parse(t *testing.T, line, environment string) (*goflags.Flags, *flag.FlagSet) {
	t.Helper()
	flags, set := &goflags.Flags{}, flag.NewFlagSet("test", flag.ContinueOnError)
	set.Int("count", 100, "")
	flags.Register(set)
	require.NoError(t, set.Parse(flags.CutArgs(strings.Fields(line))))
	require.NoError(t, flags.Inherit(set, environment))
	return flags, set
}

func TestGOFLAGSIsSplitAsTheGoCommandSplitsIt(t *testing.T) {
	for environment, want := range map[string]string{
		`-run=^Test(Good|Case\d)$`: `^Test(Good|Case\d)$`,
		`-short '-run=A B\.'  -v`:  `A B\.`,
		`"-test.run=it's"`:         `it's`,
		`-run=it's -tags="a`:       `it's`,
	} {
		flags, _ := parse(t, "", environment)
		require.Equal(t, want, flags.Run, environment)
	}
	flags, _ := parse(t, "", `"-exec=C:\bin\wrap 'a b'"`)
	require.Equal(t, []string{`C:\bin\wrap`, "a b"}, flags.ExecWords())
}

func TestFlagsMayBeSpeltAsTheBinarySpellsThem(t *testing.T) {
	for _, line := range []string{
		"-test.v -test.short -test.paniconexit0 -test.run A -test.count=7 --test.timeout 1m -args -mine 1 -- -test.run=B",
		"-short -args -test.v=test2json -mine 1 -test.run A --test.count=7 -test.timeout=1m -- -test.run=B",
	} {
		flags, set := parse(t, line, "-run=Theirs")
		require.Equal(t, "A", flags.Run, line)
		require.Equal(t, "7", set.Lookup("count").Value.String(), line)
		require.Equal(t, []string{"-short", "-timeout=1m0s"}, flags.Words(), line)
		require.Equal(t, []string{"-mine", "1", "--", "-test.run=B"}, flags.Args, line)
	}
}
