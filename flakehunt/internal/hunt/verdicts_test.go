package hunt_test

import (
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/baseline"
	"github.com/snag/snag/flakehunt/internal/hunt"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/runner/fake"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

var simulated = vary.Sources{vary.Rand, vary.Map, vary.Select, vary.Clock, vary.Zone, vary.Order, vary.Repeat, vary.Schedule, vary.Race}

func huntOf(t *testing.T, suite *fake.Suite, adjust ...func(*hunt.Options)) *report.Report {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	options := hunt.Options{
		Count: 100, MinRuns: report.DefaultMinRuns, Began: time.Now(), Cores: 1, Clock: suite.Clock,
		Plan: vary.Plan{Seed: "1", Vary: simulated, Date: noon, Delay: vary.DefaultDelay},
	}
	for _, change := range adjust {
		change(&options)
	}
	r, err := hunt.Run(t.Context(), options, []runner.Suite{suite}, cli.NewProgress(io.Discard, "runs", 0))
	require.NoError(t, err)
	options.Baseline.Mark(r)
	return r
}

func statusOf(r *report.Report) cli.Status {
	status, _ := r.Status()
	return status
}

// outline spells each group as its cause and its tests.
func outline(r *report.Report) (groups []string) {
	for _, group := range r.Groups() {
		var tests []string
		for _, f := range group {
			tests = append(tests, f.Test)
		}
		slices.Sort(tests)
		groups = append(groups, fmt.Sprint(group[0].Cause, " ", tests))
	}
	return groups
}

// each makes tests with one body, which gets a line of its own to fail at.
func each(body func(t *fake.T, line int), names ...string) (tests []fake.Test) {
	for _, name := range names {
		line := 100 + int(name[len(name)-1])
		tests = append(tests, fake.Test{Name: name, Body: func(t *fake.T) { body(t, line) }})
	}
	return tests
}

func TestOneBugIsOneGroup(t *testing.T) {
	rangeAt := func(site int) func(*fake.T, int) {
		return func(t *fake.T, line int) { t.Check(t.Draw(vary.MapRange, t.Map, site, 3) != 0, line, "not equal") }
	}
	pollutedBy := func(variable string) func(*fake.T, int) {
		return func(t *fake.T, line int) { t.Check(t.State[variable] == 0, line, "not equal") }
	}
	pollutes := func(variable string) func(*fake.T, int) { return func(t *fake.T, _ int) { t.State[variable] = 1 } }
	byChance := func(says string) func(*fake.T, int) {
		return func(t *fake.T, line int) { t.Check(!t.OneIn(4), line, says) }
	}
	for name, c := range map[string]struct {
		tests []fake.Test
		want  []string
	}{
		"one range or another": {
			slices.Concat(each(rangeAt(1), "TestA", "TestB"), each(rangeAt(2), "TestC")), []string{"map-order [TestA TestB]", "map-order [TestC]"},
		},
		"one polluter or another": {
			slices.Concat(each(pollutedBy("x"), "TestA", "TestB"), each(pollutedBy("y"), "TestC"), each(pollutes("x"), "TestX"), each(pollutes("y"), "TestY")),
			[]string{"test-order [TestA TestB]", "test-order [TestC]"},
		},
		"one message or another": {
			slices.Concat(each(byChance("dial: EOF"), "TestA", "TestB"), each(byChance("disk is full"), "TestC")), []string{"unknown [TestA TestB]", "unknown [TestC]"},
		},
		"a message that any assertion has": {each(byChance("Should be true"), "TestA", "TestB"), []string{"unknown [TestA]", "unknown [TestB]"}},
		"the same runs": {
			[]fake.Test{
				{Name: "TestA", Body: func(t *fake.T) {
					if t.OneIn(5) {
						t.State["server is down"] = 1
						t.Check(false, 1, "cannot start")
					}
				}},
				each(pollutedBy("server is down"), "TestB")[0],
			}, []string{"unknown [TestA TestB]"},
		},
		"two bugs that the same runs expose": {
			each(func(t *fake.T, line int) {
				_, hidden := t.Visit(vary.ZoneRead, line-100)
				t.Check(hidden || t.Zone != "Asia/Kathmandu", line, "not equal")
			}, "TestA", "TestB"), []string{"timezone [TestA]", "timezone [TestB]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.ElementsMatch(t, c.want, outline(huntOf(t, fake.New(noon, c.tests...), func(o *hunt.Options) {
				o.Plan.Vary = o.Plan.Vary.Without(vary.Repeat)
			})))
		})
	}
}

func TestLikelyAndDiagnosedGroupsComeFirst(t *testing.T) {
	r := huntOf(t, fake.New(noon,
		fake.Test{Name: "TestA", Body: func(t *fake.T) { t.Check(!t.OneIn(3), 1, "EOF") }},
		fake.Test{Name: "TestB", Body: func(t *fake.T) { t.Check(t.Zone != "Asia/Kathmandu", 2, "offset") }},
		fake.Test{Name: "TestC", Body: func(t *fake.T) { t.Check(t.Late(vary.Go, 3) < 8*time.Millisecond, 4, "wide") }},
		fake.Test{Name: "TestD", Body: func(t *fake.T) { t.Check(t.Late(vary.Go, 5) < time.Millisecond, 6, "tight") }},
		fake.Test{Name: "TestE", Body: func(t *fake.T) { t.Check(t.Draw(vary.MapRange, t.Map, 7, 3) != 0, 8, "order") }},
	))
	require.Equal(t, []string{"map-order [TestE]", "schedule [TestD]", "schedule [TestC]", "timezone [TestB]", "unknown [TestA]"}, outline(r))
	require.NotEmpty(t, r.Findings[4].Next.Text, "a finding without a cause has a next step")
}

func TestTheRowsOfALargeTableShareTheirExperiments(t *testing.T) {
	const rows = 500
	var tests []fake.Test
	for i := range rows {
		tests = append(tests, fake.Test{Name: fmt.Sprint("TestTable/", i), Body: func(t *fake.T) { t.Check(t.Repeat == 0, 9, "again") }})
	}
	suite := fake.New(noon, tests...)
	r := huntOf(t, suite, func(o *hunt.Options) { o.Count, o.Plan.Vary = 10, vary.Sources{vary.Repeat} })
	require.Len(t, r.Groups(), 1)
	require.Len(t, r.Findings, rows)
	for _, f := range r.Findings {
		require.Equal(t, vary.Repeat.Cause, f.Cause, f.Test)
		require.Equal(t, 10, f.Replay.Reproduced, f.Test)
	}
	require.Less(t, len(suite.Jobs()), 100, "runs for the hunt, one diagnosis, and one check of all other rows")
}

func TestWhatFollowsAnInducedFailureDoesNotCount(t *testing.T) {
	stale := fake.Test{Name: "TestStale", Body: func(t *fake.T) {
		if t.Now(1).Sub(t.RealTime()).Abs() > time.Minute {
			t.State["open"] = 1
			t.Check(false, 2, "stale")
		}
	}}
	leaks := each(func(t *fake.T, line int) { t.Check(t.State["open"] == 0, line, "leak") }, "TestB", "TestC")
	for _, failFast := range []bool{false, true} {
		r := huntOf(t, fake.New(noon, append([]fake.Test{stale}, leaks...)...), func(o *hunt.Options) { o.FailFast = failFast })
		require.Empty(t, outline(r), "with -failfast=%v", failFast)
		require.Equal(t, cli.Clean, statusOf(r))
		require.Equal(t, 100, r.Packages[0].Runs)
	}

	late := fake.Test{Name: "TestLate", Body: func(t *fake.T) { t.Check(t.Now(3).Hour() != 23, 4, "late") }}
	require.Equal(t, []string{"clock [TestLate]"}, outline(huntOf(t, fake.New(noon, stale, late))), "it fails without the other test too")
}

func TestABaselineExcusesOnlyItsOwnFlake(t *testing.T) {
	flake := func(odds int, says string) *fake.Suite {
		return fake.New(noon, fake.Test{Name: "TestA", Body: func(t *fake.T) { t.Check(t.Draw(vary.RandDraw, t.Rand, 1, odds) != 0, 2, says) }})
	}
	recorded := baseline.Of(huntOf(t, flake(5, "lookup of 12 keys: timed out")))
	against := func(o *hunt.Options) { o.Baseline = recorded }

	same := flake(5, "lookup of 7 keys: timed out")
	r := huntOf(t, same, against)
	require.Equal(t, cli.Clean, statusOf(r))
	require.Equal(t, vary.Rand.Cause, r.Findings[0].Cause, "the baseline's")
	require.Len(t, same.Jobs(), 100, "the hunt's runs, and no experiment")

	for want, suite := range map[string]*fake.Suite{"now fails in every run": flake(1, "lookup of 12 keys: timed out"), "now says": flake(5, "lookup of 12 keys: corrupt")} {
		r := huntOf(t, suite, against)
		assert.Equal(t, cli.Findings, statusOf(r), want)
		assert.Contains(t, r.Findings[0].Changed, want)
	}
}

func TestALostSourceBlocksOnlyIfItWasNamed(t *testing.T) {
	for want, named := range map[cli.Status]vary.Sources{cli.Clean: {vary.Map}, cli.Trouble: {vary.Clock}} {
		suite := fake.New(noon, fake.Test{Name: "TestA", Body: func(*fake.T) {}})
		suite.Can.Unavailable = map[*vary.Source]string{vary.Clock: "no patch"}
		r := huntOf(t, suite, func(o *hunt.Options) { o.Named = named })
		assert.Equal(t, want, statusOf(r), "naming %v", named)
		assert.Equal(t, "p: not varied: clock (no patch)", r.Coverage.Gaps[0].String())
	}
}

func TestAFindingThatWasNotDiagnosedSaysHowToGoOn(t *testing.T) {
	tests := each(func(t *fake.T, line int) { t.Check(t.Draw(vary.MapRange, t.Map, line-100, 3) != 0, line, "order") }, "TestA", "TestB")
	r := huntOf(t, fake.New(noon, tests...), func(o *hunt.Options) { o.DiagnoseOnly, o.Flags = "TestB", []string{"-p=1"} })
	require.Equal(t, vary.Map.Cause, r.Findings[0].Cause)
	require.Equal(t, "never tried", r.Findings[1].Replayed())
	require.Equal(t, "[-diagnose TestA -count=100 -seed 1 -date 2026-03-04 -p=1] []", r.Findings[1].Next.Command)
}
