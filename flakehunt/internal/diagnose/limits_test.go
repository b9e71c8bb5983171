package diagnose_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/diagnose"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/runner/fake"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func oneTest(body func(*fake.T)) *fake.Suite {
	return fake.New(noon, fake.Test{Name: "TestIt", Body: body})
}

func TestWhatTheHuntCausedIsInduced(t *testing.T) {
	for name, c := range map[string]struct {
		body func(t *fake.T)
		note string
	}{
		"a file's time": {
			func(t *fake.T) { t.Check(t.Now(1).Sub(t.RealTime()).Abs() < time.Minute, 99, "stale") }, "whenever the clock is shifted",
		},
		"an age of a week": {
			func(t *fake.T) { t.Check(t.Now(1).Sub(t.RealTime()) < 7*24*time.Hour, 99, "stale") }, "whenever the clock is shifted",
		},
		"a margin between two reads that is above -delay": {
			func(t *fake.T) {
				start := t.Now(1)
				t.Check(t.Now(2).Sub(start) < 15*time.Millisecond, 99, "slow")
			}, "the way that flakehunt steps the clock",
		},
		"the overlay build":   {func(t *fake.T) { t.Check(!t.Instrumented, 99, "path") }, "fails with the instrument even when nothing is varied"},
		"the hunt's own load": {func(t *fake.T) { t.Check(!t.Crowded || !t.OneIn(4), 99, "slow") }, "only beside flakehunt's other runs"},
	} {
		t.Run(name, func(t *testing.T) {
			suite := oneTest(c.body)
			suite.Crowded = true
			hunted := caseOf(t, suite, released, 100)
			d := diagnose.Diagnose(t.Context(), hunted)
			require.NotNil(t, d.Induced, "it was given the cause %s", d.Cause)
			require.Contains(t, d.Induced.Note, c.note)
			require.Positive(t, hunted.Suspect.Discount(d.Induced.In))
		})
	}
}

func TestChanceGetsNoCauseAndAPlainReplay(t *testing.T) {
	for _, odds := range []int{2, 3, 5, 10} {
		f, d := findingOf(t, caseOf(t, oneTest(func(t *fake.T) { t.Check(!t.OneIn(odds), 99, "EOF") }), released, 100))
		assert.Equal(t, vary.UnknownCause, f.Cause, "1 in %d: %s", odds, f.Detail)
		assert.Equal(t, report.FailsByChance, f.Evidence.Pattern, "1 in %d", odds)
		assert.Subset(t, f.Evidence.RuledOut, []string{"rand", "map", "select", "tz", "order", "cpu"}, "1 in %d", odds)
		assert.Empty(t, d.Replay.String(), "1 in %d: no condition matters", odds)
	}
}

func TestABrokenTestTakesFewExperiments(t *testing.T) {
	for name, c := range map[string]struct {
		symptom    report.Symptom
		runs, most int
		cost       time.Duration
	}{
		"a hang in 5 runs":    {report.Deadlock, 5, 8, 3 * time.Second},
		"a failure in 100":    {report.Failure, 100, 20, time.Millisecond},
		"a failure in 3 runs": {report.Failure, 3, 50, time.Millisecond},
	} {
		suite := oneTest(func(t *fake.T) { t.Fail(c.symptom, 99, "broken") })
		suite.Cost = c.cost
		f, _ := findingOf(t, caseOf(t, suite, released, c.runs))
		assert.Equal(t, report.AlwaysFails, f.Evidence.Pattern, name)
		assert.LessOrEqual(t, f.Evidence.Experiments, c.most, "%s: experiments", name)
	}
}

func TestTimeEndsADiagnosisAndItSaysSo(t *testing.T) {
	const cost = 2 * time.Second
	late := func(t *fake.T) { t.Check(t.Now(2).Hour() != 23, 99, "late") }
	for limit, want := range map[time.Duration]vary.Cause{5 * time.Second: vary.UnknownCause, time.Minute: vary.Clock.Cause} {
		suite := oneTest(late)
		suite.Cost = cost
		c := caseOf(t, suite, released, 100)
		c.TimeLimit = limit
		began := suite.Clock.Now()
		f, _ := findingOf(t, c)
		assert.LessOrEqual(t, suite.Clock.Now().Sub(began), limit+cost, "the limit of %v, and the run that was under way", limit)
		assert.Equal(t, want, f.Cause, "within %v", limit)
		assert.True(t, f.Evidence.CutShort, "within %v", limit)
		assert.Zero(t, f.Evidence.Window, "within %v, there was no time to measure one", limit)
	}
}

// withoutHooks makes a suite like another language's: every run has all the tests, and only the clock and the zone can be set.
func withoutHooks(suite *fake.Suite) (*fake.Suite, vary.Sources) {
	suite.Can, suite.Cost = runner.Abilities{ClockResolution: 5 * time.Minute, Instrument: "libfaketime"}, 10*time.Second
	return suite, vary.Sources{vary.Clock, vary.Zone}
}

func TestAnotherRunnerGetsTheSameDiagnosis(t *testing.T) {
	t.Setenv("TZ", "UTC")
	for name, c := range map[string]struct {
		now    time.Time
		body   func(t *fake.T)
		cause  vary.Cause
		detail string
	}{
		"an hour": {noon, func(t *fake.T) { t.Check(t.Now(1).Hour() != 23, 99, "late") }, "clock", "fails from 23:00 until 00:00 UTC, every day, to within 5 minutes"},
		"the present hour": {
			noon.Add(11*time.Hour + time.Minute), func(t *fake.T) { t.Check(t.Now(1).Hour() != 23, 99, "late") },
			"clock", "fails from 23:00 until 00:00 UTC, every day, to within 5 minutes",
		},
		"a date":         {noon, func(t *fake.T) { t.Check(t.Now(1).Year() < 2027, 99, "expired") }, "clock", "fails from 2027-01-01 00:00 UTC on, to within 5 minutes"},
		"a zone":         {noon, func(t *fake.T) { t.Check(t.Zone != "Asia/Kathmandu", 99, "offset") }, "timezone", "fails in Asia/Kathmandu; passes in UTC"},
		"the local zone": {noon, func(t *fake.T) { t.Check(t.Zone != "" && t.Zone != "UTC", 99, "offset") }, "timezone", "fails in UTC; passes in "},
		"a coin":         {noon, func(t *fake.T) { t.Check(t.OneIn(2), 99, "tails") }, "unknown", "it both passes and fails under the same conditions"},
	} {
		t.Run(name, func(t *testing.T) {
			suite, sources := withoutHooks(fake.New(c.now, fake.Test{Name: "TestIt", Body: c.body}))
			f, _ := findingOf(t, caseOf(t, suite, sources, 30))
			assert.Equal(t, c.cause, f.Cause)
			assert.Contains(t, f.Detail, c.detail)
			assert.Less(t, f.Evidence.Experiments, 100, "experiments, each of which may take a whole Maven run")
		})
	}
}
