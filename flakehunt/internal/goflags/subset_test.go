package goflags_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/snag/snag/flakehunt/internal/goflags"
)

func TestSubsetSelectsWhatNarrowSelects(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfDistinct(rapid.StringMatching(`Test[AB_é]{0,4}`), rapid.ID).Draw(t, "all")
		tests := slices.DeleteFunc(slices.Clone(all), func(string) bool { return rapid.Bool().Draw(t, "left out") })
		run := rapid.SampledFrom([]string{"", "A", "A|B$"}).Draw(t, "run")
		subset, narrow := goflags.Selects(goflags.Subset(run, tests, all)), goflags.Selects(goflags.Narrow(run, tests))
		for _, test := range all {
			require.Equal(t, narrow(test), subset(test), test)
		}
	})
}

func TestSubsetIsShortAndKeepsTheChoiceOfSubtests(t *testing.T) {
	var all []string
	for i := range 1200 {
		all = append(all, fmt.Sprintf("TestCase%04dDoesItsJob", i))
	}
	require.Equal(t, "^TestCase0(?:0|1|2|3|4|5)", goflags.Subset("", all[:600], all))
	require.Equal(t, "^TestCase0000/fast|^TestCase0001", goflags.Subset("0000/fast|0001", all[:2], all))
	require.Equal(t, "^TestCase0000|^TestX$/^y$", goflags.Subset("", []string{all[0], "TestX/y"}, all))
}

func TestUnskippedKeepsOnlyWhatStillMatters(t *testing.T) {
	tests := []string{"TestA", "TestB", "TestC/x"}
	remaining, skip := goflags.Unskipped("TestA|TestB/slow|TestD/slow|TestC", tests)
	require.Equal(t, []string{"TestB"}, remaining)
	require.Equal(t, "TestB/slow", skip)
	remaining, skip = goflags.Unskipped("/slow|TestA", tests)
	require.Equal(t, tests, remaining, "go test runs TestA, since /slow matches it in part")
	require.Equal(t, "/slow|TestA", skip)
}

func TestSkipAlsoComesBeforeAlternativesWithMoreLevels(t *testing.T) {
	require.Equal(t, "^TestB$|^TestA$/^x$|/slow", goflags.SkipAlso("/slow", []string{"TestA/x", "TestB"}))
}

func TestShareFirstLevelSkipsTheSameSubtests(t *testing.T) {
	tests := []string{"TestA", "TestB"}
	for skip, want := range map[string]string{"/slow": "^Test(?:A|B)/slow", "TestA/slow": "TestA/slow", "/a|/b": "/a|/b", "": ""} {
		require.Equal(t, want, goflags.ShareFirstLevel("^Test(?:A|B)", skip, tests))
	}
}
