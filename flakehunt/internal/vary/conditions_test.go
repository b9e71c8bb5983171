package vary_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/vary"
)

func fullPlan(seed string) vary.Plan {
	return vary.Plan{Seed: seed, Package: "p", Vary: vary.All(), Memory: 256, Date: time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)}
}

func TestParseReadsWhatStringWrites(t *testing.T) {
	const text = "clock=2026-03-01T23:59:59.98Z,step=2+20ms,tz=Europe/Prague,order=TestA+TestB,repeat=2," +
		"schedule=go@a b.go:17+4ms,schedule=after@b.go:3#2+625us,interleave=6,race=on,cpu=3,memory=512MB," +
		"io=short-reads,gc=pool,gc=collect,dir=7,env=TERM:dumb,umask=002,rand=1,draws=shared,crypto=seeded,map=2,pointers=seeded,select=3,rapid.seed=4,ginkgo.seed=5"
	c, err := vary.Parse(text)
	require.NoError(t, err)
	require.Equal(t, text, c.String())
	require.Equal(t, vary.All(), c.Sources())
	require.True(t, c.Without(vary.All()...).Plain())
}

func TestParseTakesOtherSpellings(t *testing.T) {
	const want = "clock=2026-03-01T23:57:00Z,tz=UTC,race=on,memory=2048MB"
	for _, text := range []string{
		"Clock = 2026-03-01t23:57:00z , TZ=utc, race, memory=2 GiB",
		"memory=2g race=true tz=UTC clock=2026-03-02 00:57+01:00",
	} {
		c, err := vary.Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, want, c.String(), text)
	}
}

func TestParseSaysWhatItWanted(t *testing.T) {
	for text, want := range map[string]string{
		"clock=2026-03-01T23:57:00":  "with its zone",
		"clock=9999-01-01T00:00:00Z": "a year from",
		"tz=Mars/Olympus":            "IANA zone",
		"map=0":                      "from 1",
		"map=1,map=2":                "given twice",
		"step=2+1ms":                 "needs a clock",
		"memory=512":                 "with its unit",
		"schedule=go@a.go:1":         "KIND@FILE:LINE",
		"order=first":                "tests in order",
		"order=1,order=TestA":        "given twice",
		"schedule=1,schedule=2":      "given twice",
		"schedule=1+soon":            "ROUND[+DURATION]",
		"colour=red":                 "unknown condition",
	} {
		_, err := vary.Parse(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestEveryRunReadsBackWhateverTheDelayAndShuffle(t *testing.T) {
	plan := fullPlan("any")
	plan.Delay = 50 * time.Millisecond
	for i := range 20 {
		run := plan.Run(i)
		run.Shuffle = -7
		parsed, err := vary.Parse(run.String())
		require.NoError(t, err, "run %d", i)
		require.Equal(t, run, parsed, "run %d", i)
	}
}

func TestARoundKeepsTheDelaysGivenBesideIt(t *testing.T) {
	c, err := vary.Parse("schedule=1+3ms,schedule=timer@b.go:9+1ms")
	require.NoError(t, err)
	resolved := vary.NewCatalog([]vary.Visit{visit("TestA", vary.Go, 2, 1, false)}).Resolve(c)
	require.Equal(t, "schedule=timer@b.go:9+1ms,schedule=go@a.go:2+3ms", resolved.String())
}

func TestAShortHuntReachesTheSourcesThatItNames(t *testing.T) {
	for count := 3; count <= 10; count++ {
		plan, missed := fullPlan("any").Reaching(vary.All(), count), vary.All()
		for i := range count {
			missed = missed.Without(plan.Run(i).Sources()...)
		}
		require.Empty(t, missed.Strings(), "sources that none of %d runs sets", count)
	}
}

func TestVaryCanLeaveSourcesOut(t *testing.T) {
	for text, want := range map[string]vary.Sources{
		"all,-race": vary.All().Without(vary.Race), "-race -TZ": vary.All().Without(vary.Race, vary.Zone), "map,tz,-tz": {vary.Map},
	} {
		chosen, _, err := vary.ParseSources(text)
		require.NoError(t, err, text)
		require.Equal(t, want.Strings(), chosen.Strings(), text)
	}
}

func TestEachSourceIsComplete(t *testing.T) {
	plan := fullPlan("any")
	for _, source := range vary.All() {
		c := plan.Turn(vary.Conditions{}, source, 0)
		require.Equal(t, vary.Sources{source}, c.Sources(), "%v's rotation sets it and nothing else", source)
		require.Equal(t, c, vary.Conditions{}.With(source, c), "%v copies all its fields", source)
		require.Equal(t, source.NeedsOverlay, c.NeedsOverlay(), source.Name)
		require.Same(t, source, source.Cause.Source())
		require.NotEmpty(t, source.Doc, source.Name)
		require.Positive(t, source.Exposure, source.Name)
	}
}

func TestAHundredRunsCoverEverySourceAndTheLastMinuteOfADay(t *testing.T) {
	plan := fullPlan("any")
	uses, plain, lateInUTC := map[*vary.Source]int{}, 0, 0
	for i := range 100 {
		c := plan.Run(i)
		for _, source := range c.Sources() {
			uses[source]++
		}
		if c.Plain() {
			plain++
		}
		if c.Clock.Hour() == 23 && c.Clock.Minute() == 59 {
			lateInUTC++
		}
	}
	require.Equal(t, 20, plain, "a fifth of the runs are plain")
	require.Equal(t, 10, uses[vary.Race], "a tenth have the race detector")
	require.Len(t, uses, len(vary.All()))
	require.GreaterOrEqual(t, lateInUTC, 3, "runs that start in the day's last minute")
	require.Equal(t, vary.Sources{vary.Rand, vary.Map, vary.Select}, plan.Run(0).Sources(), "the first run has only seeds")
}

func TestTheSweepSkipsNoRound(t *testing.T) {
	for _, sources := range []vary.Sources{vary.All(), {vary.Schedule}, {vary.Schedule, vary.Order}} {
		plan, next := fullPlan("any"), 1
		plan.Vary = sources
		for i := range 40 {
			round := plan.Run(i).Round
			if round != 0 {
				require.Equal(t, next, round, "run %d varying %v", i, sources)
				next++
			}
		}
		require.Greater(t, next, 15, "about half of 40 runs sweep")
	}
}

func TestRunsDependOnlyOnSeedAndIndex(t *testing.T) {
	require.Equal(t, fullPlan("a").Run(42), fullPlan("a").Run(42))
	require.NotEqual(t, fullPlan("a").Run(42), fullPlan("b").Run(42))
	none := fullPlan("a")
	none.Vary = nil
	for i := range 20 {
		require.True(t, none.Run(i).Plain(), "run %d with -vary none", i)
	}
}

func visit(test string, kind vary.Kind, line, hits int, lock bool) vary.Visit {
	return vary.Visit{Site: vary.Site{Kind: kind, File: "/m/a.go", Line: line}, Test: test, Hits: hits, Lock: lock}
}

// swept spells the delays of the rounds that a hunt of 100 runs has.
func swept(seed uint64, visits ...vary.Visit) (rounds []string) {
	for round := range 45 {
		c := vary.NewCatalog(visits).Resolve(vary.Conditions{Round: round + 1, RoundDelay: 9 * time.Millisecond, Map: seed})
		rounds = append(rounds, fmt.Sprint(c.Delays))
	}
	return rounds
}

func TestTheSweepStartsWorkersLateTogether(t *testing.T) {
	rounds := swept(1, visit("TestA", vary.Go, 1, 2, false), visit("TestA", vary.Go, 2, 1, false))
	require.Contains(t, rounds, "[go@a.go:1+4.5ms go@a.go:1#2+4.5ms]")
	require.Contains(t, rounds, "[go@a.go:1+3ms go@a.go:1#2+3ms go@a.go:2+3ms]")
}

func TestALoneGoroutineThatReadsTheClockStallsOnceAtEachLock(t *testing.T) {
	rounds := swept(1, visit("TestA", vary.ClockRead, 1, 1, false), visit("TestA", vary.Before, 2, 3, true), visit("TestA", vary.After, 3, 3, true))
	require.Equal(t, []string{"[before@a.go:2+9ms]", "[]"}, slices.Compact(rounds))
}

func TestAHundredRunsCrossTheYearAndReachANearLeapDay(t *testing.T) {
	plan, months, leap := fullPlan("any"), map[time.Month]bool{}, false
	plan.Date = time.Date(2026, 12, 26, 0, 0, 0, 0, time.UTC)
	for i := range 100 {
		at := plan.Run(i).Clock
		if !at.IsZero() {
			months[at.Month()], leap = true, leap || at.Month() == time.February && at.Day() == 29
		}
	}
	require.GreaterOrEqual(t, len(months), 11, "months reached; twelve strides of 29 days may fall short of one")
	require.True(t, leap, "2028-02-29 is less than two years away")
}

func TestTheSweepLetsTestsOvertakeEachOther(t *testing.T) {
	visits := []vary.Visit{visit("TestA", vary.Timer, 1, 1, false), visit("TestB", vary.Timer, 2, 1, false)}
	require.Subset(t, swept(1, visits...), []string{"[timer@a.go:1+9ms]", "[timer@a.go:2+9ms]"})
	require.NotEqual(t, swept(1, visits...), swept(1000, visits...), "another seed tries other mixes")
}

func TestAHundredRunsStartOnBothSidesOfAChangeOfOffset(t *testing.T) {
	var before, after int
	for i := range 100 {
		c := fullPlan("any").Run(i)
		zone, err := time.LoadLocation(c.Zone)
		require.NoError(t, err)
		now := c.Clock.In(zone)
		if now.AddDate(0, 0, 1).Sub(now) != 24*time.Hour {
			before++
		}
		if now.Sub(now.AddDate(0, 0, -1)) != 24*time.Hour {
			after++
		}
	}
	require.GreaterOrEqual(t, before, 2, "runs for which tomorrow is not 24 hours away")
	require.GreaterOrEqual(t, after, 2, "runs for which yesterday is not")
}

func TestCatalogSweepsEachSiteWithinTheBudget(t *testing.T) {
	catalog := vary.NewCatalog([]vary.Visit{
		visit("TestA", vary.Before, 1, 6, true), visit("TestA", vary.Go, 2, 1, false), visit("TestA", vary.MapRange, 3, 1, false),
		visit("TestOnlyLocks", vary.Before, 4, 1, true),
	})
	const budget = vary.DefaultDelay
	for i, want := range []string{"go@a.go:2+10ms", "before@a.go:1+10ms", "before@a.go:1#6+10ms"} {
		delays := catalog.Resolve(vary.Conditions{Round: i + 1}).Delays
		require.Len(t, delays, 1)
		require.Equal(t, want, delays[0].String())
	}
	for round := 1; round < 100; round++ {
		var total time.Duration
		for _, delay := range catalog.Resolve(vary.Conditions{Round: round}).Delays {
			require.Equal(t, "TestA", delay.Test, "a test with one goroutine has no schedule")
			total += delay.By
		}
		require.LessOrEqual(t, total, budget, "round %d", round)
	}
}
