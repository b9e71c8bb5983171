package diagnose_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/diagnose"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/runner/fake"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

// released are the sources that the fake runner simulates.
var released = vary.Sources{vary.Rand, vary.Map, vary.Select, vary.Clock, vary.Zone, vary.Order, vary.Repeat, vary.Schedule, vary.Race, vary.CPU, vary.Memory}

// caseOf gives a suite the runs of a hunt, and returns the case of TestIt's first failure.
func caseOf(t *testing.T, suite *fake.Suite, sources vary.Sources, runs int) diagnose.Case {
	t.Helper()
	return caseSeeing(t, suite, sources, runs, vary.Seen{})
}

func caseSeeing(t *testing.T, suite *fake.Suite, sources vary.Sources, runs int, seen vary.Seen) diagnose.Case {
	t.Helper()
	plan, _ := suite.Adapt(vary.Plan{Seed: "1", Package: "p", Vary: sources, Date: noon, Delay: vary.DefaultDelay, Memory: 64, Seen: seen})
	counts := tally.New()
	var catalog vary.Catalog
	var order []string
	for i := range runs {
		job := runner.Job{Conditions: catalog.Resolve(plan.Run(i)), Trace: i == 0 && suite.Can.Traces}
		result, err := suite.Run(t.Context(), job)
		require.NoError(t, err)
		if i == 0 {
			catalog, order = vary.NewCatalog(result.Trace.Visits), result.Order
		}
		counts.Add(tally.Run{Index: i, Conditions: plan.Run(i), Plain: plan.Run(i).Plain()}, job.Conditions.Delays, result)
	}
	i := slices.IndexFunc(counts.Suspects, func(s *tally.Suspect) bool { return s.Test == "TestIt" })
	require.GreaterOrEqual(t, i, 0, "TestIt never failed in %d runs", runs)
	return diagnose.Case{
		Runner: suite, Tree: suite.Info().Tree, Suspect: counts.Suspects[i], Runs: runs, Passing: counts.Passing("TestIt"),
		Order: order, Plan: plan, Clock: suite.Clock,
	}
}

func findingOf(t *testing.T, c diagnose.Case) (report.Finding, diagnose.Diagnosis) {
	t.Helper()
	d := diagnose.Diagnose(t.Context(), c)
	require.Nil(t, d.Induced)
	var f report.Finding
	d.Fill(&f, c.Tree)
	return f, d
}

func bystanders(n int) (tests []fake.Test) {
	for i := range n {
		tests = append(tests, fake.Test{Name: fmt.Sprint("TestBystander", i), Body: func(*fake.T) {}})
	}
	return tests
}

func setting(name, variable string) fake.Test {
	return fake.Test{Name: name, Body: func(t *fake.T) { t.State[variable] = 1 }}
}

func zoneAt(t *fake.T, line int) string {
	if _, hidden := t.Visit(vary.ZoneRead, line); hidden {
		return "UTC"
	}
	return cmp.Or(t.Zone, "UTC")
}

func procsAt(t *fake.T, line int) int {
	if other, split := t.Visit(vary.ProcsRead, line); split {
		return int(other)
	}
	return t.CPU
}

// Each test fails at line 99. Where it has two sites of a kind, the one at line 1 plays no part.
var causes = map[string]struct {
	before, after []fake.Test
	body          func(t *fake.T)

	cause      vary.Cause
	at, detail string
	replay     string // a pattern for the conditions and the tests
	evidence   func(t *testing.T, e report.Evidence)
}{
	"a random number": {
		body: func(t *fake.T) {
			t.Draw(vary.RandDraw, t.Rand, 1, 5)
			t.Check(t.Draw(vary.RandDraw, t.Rand, 2, 5) != 0, 99, "zero")
		},
		cause: "random", at: "a.go:2", detail: "fails for some random numbers", replay: `^rand=\d+ \[TestIt\]$`,
	},
	"the order of a map": {
		body: func(t *fake.T) {
			t.Draw(vary.RandDraw, t.Rand, 1, 5)
			t.Check(t.Draw(vary.MapRange, t.Map, 2, 3) != 0, 99, "order")
		},
		cause: "map-order", at: "a.go:2", detail: "fails for some orders of iteration", replay: `^map=\d+ \[TestIt\]$`,
	},
	"the layout of a map": {
		body: func(t *fake.T) {
			t.Draw(vary.MapRange, t.Map, 1, 3)
			t.Draw(vary.MapRange, t.Map, 3, 3)
			t.Check(t.Draw(vary.MapLayout, t.Map, 2, 3) != 0, 99, "order")
		},
		cause: "map-order", at: "a.go:2", detail: "fails for some orders of iteration over the map that this line sets up", replay: `^map=\d+ `,
	},
	"a select": {
		body:  func(t *fake.T) { t.Check(t.Draw(vary.SelectPick, t.Select, 2, 2) == 0, 99, "other case") },
		cause: "select-order", at: "a.go:2", detail: "fails when select picks another of the ready cases", replay: `^select=\d+ \[TestIt\]$`,
	},
	"an hour of the day": {
		body: func(t *fake.T) {
			t.Now(1)
			t.Check(t.Now(2).Hour() != 23, 99, "late")
		},
		cause: "clock", at: "a.go:2", detail: "fails from 23:00:00 to 23:59:59 UTC, every day", replay: `^clock=\S+T23:30:00Z \[TestIt\]$`,
		evidence: func(t *testing.T, e report.Evidence) {
			assert.Equal(t, time.Hour-time.Second, e.Window.To.Sub(e.Window.From), "the first and the last failing second of an hour")
			assert.EqualValues(t, 24*60*60, e.Window.EverySeconds)
		},
	},
	"the present hour": {
		body:  func(t *fake.T) { t.Check(t.Now(2).Hour() != noon.Hour(), 99, "noon") },
		cause: "clock", at: "a.go:2", detail: "fails from 12:00:00 to 12:59:59 UTC, every day", replay: `^clock=\S+T12:30:00Z `,
	},
	"a date of expiry": {
		body:  func(t *fake.T) { t.Check(t.Now(2).Year() < 2027, 99, "expired") },
		cause: "clock", at: "a.go:2", detail: "fails from 2027-01-01 00:00:00 UTC on", replay: `^clock=202[78]-`,
	},
	"midnight between two reads": {
		body:  func(t *fake.T) { t.Check(t.Now(1).Day() == t.Now(2).Day(), 99, "two days") },
		cause: "clock", at: "a.go:2", detail: "fails when a new day begins between two reads of the clock", replay: `^clock=\S+,step=2\+`,
	},
	"a margin between two reads that is within -delay": {
		body: func(t *fake.T) {
			start := t.Now(1)
			t.Check(t.Now(2).Sub(start) < 5*time.Millisecond, 99, "slow")
		},
		cause: "clock", at: "a.go:2", detail: "fails when 10ms pass between two reads of the clock", replay: `step=2\+10ms `,
	},
	"a crash that a stepped clock only triggers": {
		body: func(t *fake.T) {
			start := t.Now(1)
			if t.Now(2).Sub(start) > 15*time.Millisecond {
				t.Fail(report.Panic, 99, "panic: non-positive interval")
			}
		},
		cause: "clock", at: "a.go:2", detail: "fails when 20ms pass between two reads of the clock", replay: `step=2\+20ms `,
	},
	"a zone": {
		body: func(t *fake.T) {
			zoneAt(t, 1)
			t.Check(zoneAt(t, 2) != "Asia/Kathmandu", 99, "offset")
		},
		cause: "timezone", at: "a.go:2", detail: "fails in Asia/Kathmandu; passes in UTC, America/Los_Angeles, Pacific/Kiritimati and 11 more tried",
		replay:   `^tz=Asia/Kathmandu \[TestIt\]$`,
		evidence: func(t *testing.T, e report.Evidence) { assert.Equal(t, []string{"Asia/Kathmandu"}, e.Zones.Failing) },
	},
	"a polluter": {
		after: slices.Concat(bystanders(1200), []fake.Test{setting("TestPolluter", "dirty")}),
		body:  func(t *fake.T) { t.Check(t.State["dirty"] == 0, 99, "dirty") },
		cause: "test-order", at: "a.go:99", detail: "fails after TestPolluter", replay: `^order=TestPolluter\+TestIt \[TestPolluter TestIt\]$`,
		evidence: func(t *testing.T, e report.Evidence) { assert.Equal(t, []string{"TestPolluter"}, e.Partners) },
	},
	"two polluters together": {
		before: slices.Concat([]fake.Test{setting("TestOne", "a")}, bystanders(9), []fake.Test{setting("TestTwo", "b")}),
		body:   func(t *fake.T) { t.Check(t.State["a"]+t.State["b"] < 2, 99, "dirty") },
		cause:  "test-order", at: "a.go:99", detail: "fails after TestOne and TestTwo", replay: `^order=TestOne\+TestTwo\+TestIt `,
	},
	"a missing set-up": {
		before: slices.Concat([]fake.Test{setting("TestSetUp", "ready")}, bystanders(5)),
		body:   func(t *fake.T) { t.Check(t.State["ready"] == 1, 99, "not ready") },
		cause:  "test-order", at: "a.go:99", detail: "fails unless it runs after TestSetUp", replay: `^order=alone \[TestIt\]$`,
	},
	"a second run": {
		body: func(t *fake.T) {
			t.State["runs"]++
			t.Check(t.State["runs"] == 1, 99, "again")
		},
		cause: "repeat", at: "a.go:99", detail: "fails when run a second time in one process, as with go test -count=2", replay: `^repeat=2 \[TestIt\]$`,
	},
	"a late goroutine": {
		body: func(t *fake.T) {
			t.Late(vary.Go, 1)
			t.Check(t.Late(vary.Go, 2) < 3*time.Millisecond, 99, "not done")
		},
		cause: "schedule", at: "a.go:2", detail: "fails when this goroutine starts 3 ms late", replay: `^schedule=go@a.go:2\+[\d.]+ms \[TestIt\]$`,
		evidence: func(t *testing.T, e report.Evidence) {
			assert.InDelta(t, 3000, e.MarginMicros, 625, "3 ms, to a sixteenth of the longest delay")
		},
	},
	"a late goroutine that leaves a hang": {
		body: func(t *fake.T) {
			if t.Late(vary.Go, 2) >= 3*time.Millisecond {
				t.Fail(report.Deadlock, 99, "blocked")
			}
		},
		cause: "schedule", at: "a.go:99", detail: "fails when the goroutine of a.go:2 starts 3 ms late", replay: `^schedule=go@a.go:2`,
	},
	"a late neighbour on a busy machine": {
		before: slices.Concat(bystanders(3), []fake.Test{{Name: "TestNeighbour", Body: func(t *fake.T) {
			if t.Late(vary.Timer, 2) > 4*time.Millisecond && !t.OneIn(25) { // now and then, load makes the delay miss
				t.State["busy"] = 1
			}
		}}}),
		after: []fake.Test{setting("TestLater", "other")},
		body:  func(t *fake.T) { t.Check(t.State["busy"] == 0, 99, "busy") },
		cause: "schedule", at: "a.go:2", replay: `\[TestNeighbour TestIt\]$`,
		evidence: func(t *testing.T, e report.Evidence) { assert.Equal(t, []string{"TestNeighbour"}, e.Partners) },
	},
	"a timer that must be late": {
		body:  func(t *fake.T) { t.Check(t.Late(vary.Timer, 2) > 0, 99, "too early") },
		cause: "schedule", at: "a.go:2", detail: "fails unless this timer or sleep ends 10 ms late", replay: `\[TestIt\]$`,
	},
	"a data race": {
		body: func(t *fake.T) {
			if t.Race {
				t.Fail(report.Race, 99, "data race")
			}
		},
		cause: "data-race", at: "a.go:99", replay: `^race=on \[TestIt\]$`,
	},
	"the race build without a race": {
		body:  func(t *fake.T) { t.Check(!t.Race, 99, "allocates") },
		cause: "race-build", at: "a.go:99", detail: "fails only when built with -race, though the detector reports no race", replay: `^race=on \[TestIt\]$`,
	},
	"one processor": {
		body: func(t *fake.T) {
			procsAt(t, 1)
			t.Check(procsAt(t, 2) != 7, 99, "uneven")
		},
		cause: "cpu-count", at: "a.go:2", replay: `^cpu=7 \[TestIt\]$`,
		evidence: func(t *testing.T, e report.Evidence) { assert.Equal(t, []string{"7"}, e.Values.Failing) },
	},
	"a memory cap": {
		body:  func(t *fake.T) { t.Check(t.Memory == 0, 99, "out of memory") },
		cause: "memory", at: "a.go:99", detail: "needs more than 64MB", replay: `^memory=64MB \[TestIt\]$`,
	},
}

func TestEachCauseIsNamedWithItsLineAndReplay(t *testing.T) {
	t.Setenv("TZ", "UTC")
	named := map[*vary.Source]bool{}
	for name, c := range causes {
		named[c.cause.Source()] = true
		t.Run(name, func(t *testing.T) {
			suite := fake.New(noon, slices.Concat(c.before, []fake.Test{{Name: "TestIt", Body: c.body}}, c.after)...)
			f, d := findingOf(t, caseOf(t, suite, released, 100))
			assert.Equal(t, c.cause, f.Cause)
			assert.Equal(t, c.at, f.At)
			assert.Equal(t, cmp.Or(c.detail, f.Detail), f.Detail)
			assert.Regexp(t, c.replay, fmt.Sprint(d.Replay.Conditions, " ", d.Replay.Tests))
			assert.GreaterOrEqual(t, f.Replay.Reproduced, 9, "of %d replays", f.Replay.Tried)
			assert.Less(t, f.Evidence.Experiments, 400, "experiments, where the hunt had 100 runs")
			if c.evidence != nil {
				c.evidence(t, f.Evidence)
			}
		})
	}
	for _, source := range released {
		assert.True(t, named[source], "no row has the cause %s", source.Cause)
	}
}

func TestASearchAmongManyTestsDropsTheRaceDetectorFirst(t *testing.T) {
	victim := fake.Test{Name: "TestIt", Body: func(t *fake.T) { t.Check(t.State["dirty"] == 0, 99, "dirty") }}
	suite := fake.New(noon, slices.Concat([]fake.Test{victim}, bystanders(100), []fake.Test{setting("TestPolluter", "dirty")})...)
	c := caseOf(t, suite, vary.Sources{vary.Order, vary.Race}, 100)
	c.Suspect.Discount(func(o tally.Occurrence) bool { return !o.Run.Conditions.Race })
	require.Positive(t, c.Suspect.Count(), "failures in runs with the race detector")
	hunted := len(suite.Jobs())
	f, _ := findingOf(t, c)
	require.Equal(t, []string{"TestPolluter"}, f.Partners)
	for _, job := range suite.Jobs()[hunted:] {
		require.False(t, job.Conditions.Race && len(job.Tests) > 1, "a search ran %d tests with the race detector", len(job.Tests))
	}
}
