package external

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/snag/snag/flakehunt/internal/junit"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

const (
	// A coin that fails a test half the time passes for a cause, with this many
	// failures and as many passing controls, once in four thousand tries.
	confirmations = 6
	// maxControls is how many failing and passing runs are tried as a starting point.
	maxControls = 4
	// Diagnosis may take as many runs as the hunt, or this many.
	minExperiments = 60
	// windowStep is how closely the failing time of day is measured.
	windowStep = 5 * time.Minute
)

// A diagnoser runs experiments, one at a time. Each runs every test, so all findings share them.
type diagnoser struct {
	*tally
	launch   launcher
	trials   map[string][]map[testKey]verdict // by conditions
	left     int
	deadline time.Time
}

// An inquiry is the diagnosis of one finding.
type inquiry struct {
	*diagnoser
	ctx     context.Context
	finding *report.Finding
}

func (d *diagnoser) explain(ctx context.Context, r *report.Report) {
	for i := range r.Findings {
		f := &r.Findings[i]
		d.Progress.Say(cli.Printable("diagnosing " + f.Package + " " + f.Test))
		inquiry{d, ctx, f}.diagnose()
		if d.Parallel > 1 && f.Replay.Tried > 0 && f.Replay.Reproduced == 0 {
			r.Notes = append(r.Notes, report.Note{Package: f.Package, Test: f.Test,
				Text: "did not fail again in serial runs; the parallel runs of -p may have disturbed each other"})
		}
	}
}

func (q inquiry) diagnose() {
	var failing, passing []vary.Conditions
	for _, r := range q.runs {
		if slices.Contains(q.finding.FailedRuns, r.index) {
			failing = append(failing, q.settled(r))
		} else if q.finding.Test == commandTest && len(passing) < maxControls {
			passing = append(passing, q.settled(r))
		}
	}
	if q.finding.Test != commandTest {
		for _, r := range q.tests[testKey{q.finding.Package, q.finding.Test}].passedIn {
			passing = append(passing, q.settled(r))
		}
	}
	for _, c := range failing[:min(len(failing), maxControls)] {
		// A round time leaves a slow runner minutes, not seconds, to reach the test before the window closes.
		round := c
		round.Clock = c.Clock.Truncate(windowStep)
		for _, c := range []vary.Conditions{round, c} {
			if len(passing) > 0 && !c.Plain() && q.always(junit.Failed, c) && q.isolate(c, passing) {
				return
			}
		}
	}
	q.offerRepeats(failing[0])
}

// settled gives a plain run the time at which it really ran: that may be what failed it.
func (q inquiry) settled(r *run) vary.Conditions {
	c := r.with
	if c.Clock.IsZero() && q.Vary.Has(vary.Clock) {
		c.Clock = r.began.UTC().Truncate(time.Second)
	}
	return c
}

// isolate changes one source at a time in conditions that always fail, until they always pass.
func (q inquiry) isolate(c vary.Conditions, passing []vary.Conditions) bool {
	if local := c.Without(vary.Zone); c.Zone != "" {
		switch {
		case q.always(junit.Failed, local):
			c = local
		case !c.Clock.IsZero() && q.always(junit.Failed, sameWallClock(c)):
			c = sameWallClock(c)
		case q.always(junit.Passed, local):
			if anyTime := c.Without(vary.Clock); q.always(junit.Failed, anyTime) {
				c = anyTime
			}
			q.conclude(report.Timezone, "fails in "+c.Zone, c, "in this machine's zone")
			return true
		default:
			return false
		}
	}
	for _, other := range passing {
		if control := c.With(vary.Clock, other); !control.Clock.Equal(c.Clock) && q.always(junit.Passed, control) {
			q.conclude(report.Clock, q.window(c), c, "with "+control.String())
			return true
		}
		if control := c.With(vary.Zone, other); other.Zone != "" && q.always(junit.Passed, control) {
			q.conclude(report.Timezone, "fails in this machine's zone", c, "in "+other.Zone)
			return true
		}
	}
	return false
}

// sameWallClock moves the conditions to this machine's zone, at the time that their own zone's clocks show.
func sameWallClock(c vary.Conditions) vary.Conditions {
	zone, err := time.LoadLocation(c.Zone)
	if err != nil {
		zone = time.UTC
	}
	_, theirs := c.Clock.In(zone).Zone()
	_, ours := c.Clock.Local().Zone()
	return vary.Conditions{Clock: c.Clock.Add(time.Duration(theirs-ours) * time.Second)}
}

// window describes when the test fails, by bisecting towards a passing time on each side.
func (q inquiry) window(c vary.Conditions) string {
	at := func(t time.Time) junit.Outcome { return q.outcome(vary.Conditions{Clock: t}, 0) }
	const day = 24 * time.Hour
	only := "fails when started at " + c.Clock.Format(time.RFC3339)
	inside := c.Clock.Truncate(windowStep)
	if at(inside) != junit.Failed || at(inside.Add(day)) != junit.Failed {
		return only
	}
	var away time.Duration
	for _, try := range []time.Duration{day / 2, day / 4, 3 * day / 4} {
		if away == 0 && at(inside.Add(try)) == junit.Passed {
			away = try
		}
	}
	edge := func(passes time.Time) (fails, passed time.Time, ok bool) {
		for fails = inside; passes.Sub(fails).Abs() > windowStep; {
			switch middle := fails.Add((passes.Sub(fails) / 2).Truncate(windowStep)); at(middle) {
			case junit.Failed:
				fails = middle
			case junit.Passed:
				passes = middle
			default:
				return fails, passes, false
			}
		}
		return fails, passes, true
	}
	if away == 0 || at(inside.Add(away-day)) != junit.Passed {
		return only
	}
	from, _, foundStart := edge(inside.Add(away - day))
	_, until, foundEnd := edge(inside.Add(away))
	if !foundStart || !foundEnd {
		return only
	}
	return fmt.Sprintf("fails from %s until %s UTC, to within %.0f minutes", from.Format("15:04"), until.Format("15:04"), windowStep.Minutes())
}

func (q inquiry) conclude(cause report.Cause, detail string, c vary.Conditions, control string) {
	q.finding.Cause, q.finding.Detail = cause, detail
	q.finding.Replay = report.Replay{Command: q.replay(c, 1), Reproduced: confirmations, Tried: confirmations, Control: control}
}

// offerRepeats is the replay of a failure without a known cause: enough runs to meet it again 99 times in 100.
func (q inquiry) offerRepeats(c vary.Conditions) {
	f := q.finding
	share := float64(f.Failed) / float64(f.Runs)
	if f.PlainFailed > 0 {
		c = vary.Conditions{}
	}
	count := max(1, int(math.Ceil(math.Log(0.01)/math.Log(1-share))))
	f.Replay.Command = q.replay(c, count)
	for n := range count {
		switch q.outcome(c, n) {
		case junit.Failed:
			f.Replay.Reproduced, f.Replay.Tried = 1, 1
			if n > 0 || f.PlainFailed > 0 && f.PlainFailed < f.PlainRuns {
				f.Detail = cmp.Or(f.Detail, "it both passes and fails under the same conditions")
			}
			return
		case junit.Skipped:
			return
		}
	}
	f.Replay.Tried = 1
}

func (q inquiry) always(want junit.Outcome, c vary.Conditions) bool {
	for n := range confirmations {
		if q.outcome(c, n) != want {
			return false
		}
	}
	return true
}

// outcome is how the finding's test ends in the n-th trial of c; Skipped stands for no answer.
func (q inquiry) outcome(c vary.Conditions, n int) junit.Outcome {
	key := c.String()
	for len(q.trials[key]) <= n {
		if q.left == 0 || !q.deadline.IsZero() && time.Now().After(q.deadline) {
			return junit.Skipped
		}
		q.left--
		r, err := q.launch(q.ctx, c, 0)
		if err != nil {
			q.left = 0
			return junit.Skipped
		}
		q.trials[key] = append(q.trials[key], q.verdicts(r))
	}
	v, judged := q.trials[key][n][testKey{q.finding.Package, q.finding.Test}]
	if !judged && q.finding.Test == commandTest {
		return junit.Passed
	}
	return v.outcome
}

func (q inquiry) replay(c vary.Conditions, count int) string {
	words := []string{"flakehunt", "exec", "-count=" + strconv.Itoa(count)}
	if count > 1 {
		words = append(words, "-failfast")
	}
	words = append(words, "-with", c.String())
	only := ""
	if q.finding.Test != commandTest {
		only = "^" + regexp.QuoteMeta(testKey{q.finding.Package, q.finding.Test}.String()) + "$"
	}
	if q.finding.Symptom == report.Timeout {
		words = append(words, "-timeout", q.Timeout.String())
	}
	return commandLine(append(words, q.selection(only)...))
}

// selection is the arguments that say what to run and to report.
func (h *Hunt) selection(only string) []string {
	var words []string
	if only != "" {
		words = append(words, "-run", only)
	}
	for _, pattern := range h.Results {
		words = append(words, "-results", pattern)
	}
	return slices.Concat(words, []string{"--"}, h.Command)
}
