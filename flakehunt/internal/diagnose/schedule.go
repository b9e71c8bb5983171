package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func scheduleExplainer() Explainer {
	return Explainer{
		Source:       vary.Schedule,
		explain:      (*experiments).explainLate,
		unsetOrder:   4,
		explainUnset: (*experiments).explainFailsUnlessLate,
		byRate: func(_ *experiments, d Diagnosis) Diagnosis {
			d.Site = lineOf(d.Replay.Delays[0].Site)
			return d
		},
		describe: describeSchedule,
	}
}

func describeSchedule(d Diagnosis, at string) sentences {
	ev := d.Evidence
	switch ev.Pattern {
	case report.FailsUnlessLate:
		return sentences{detail: "fails unless " + describeDelay(ev.Delays[0], at), control: d.controlWith(vary.Schedule)}
	case report.NotWaitedFor:
		return sentences{detail: "fails unless " + goroutineInWords(ev.Site, at) + " runs at once: nothing waits for it", control: d.controlWith(vary.Schedule)}
	}
	s := sentences{detail: "fails when " + describeDelay(ev.Delays[0], at), control: "with no delay"}
	for _, delay := range ev.Delays[1:] {
		s.related = append(s.related, report.Place{At: delay.At, Role: "and " + describeDelay(delay, delay.At)})
	}
	if len(ev.Partners) > 0 {
		s.detail = "with " + and(ev.Partners) + " in its process, " + s.detail
	} else if ev.Repeated {
		s.detail = "when run twice in one process, " + s.detail
	}
	if ev.Deadline != "" {
		s.detail += ", and so misses the deadline of " + lineInWords(ev.Deadline, at)
	}
	if ev.Select != "" {
		s.detail += ", and a select then picks another of its ready cases"
	}
	if ev.Select != "" && ev.Select != ev.Site {
		s.related = append(s.related, report.Place{At: ev.Select, Role: "the select"})
	}
	return s
}

// describeDelay says what is late, to a reader who is looking at the line at.
func describeDelay(delay report.Delay, at string) string {
	amount := fmt.Sprintf("%.0f ms", float64(delay.Micros)/1000)
	if delay.Micros < 2000 {
		amount = fmt.Sprintf("%.2g ms", float64(delay.Micros)/1000)
	}
	var text string
	switch {
	case vary.Kind(delay.Kind) == vary.Go:
		text = goroutineInWords(delay.At, at) + " starts " + amount + " late"
	case vary.Kind(delay.Kind) == vary.Timer && delay.At == at:
		text = "this timer or sleep ends " + amount + " late"
	case vary.Kind(delay.Kind) == vary.Timer:
		text = "the timer or sleep of " + delay.At + " ends " + amount + " late"
	default:
		text = "a goroutine stalls for " + amount + " just " + delay.Kind + " " + lineInWords(delay.At, at)
	}
	if delay.Pass > 1 {
		text += fmt.Sprintf(" (on pass %d)", delay.Pass)
	}
	return text
}

func goroutineInWords(line, at string) string {
	if line == at {
		return "this goroutine"
	}
	return "the goroutine of " + line
}

func (e *experiments) evidenceOf(delay vary.Delay, by time.Duration) report.Delay {
	return report.Delay{Kind: string(delay.Kind), At: e.Tree.At(lineOf(delay.Site)), Pass: delay.Hit, Micros: by.Microseconds()}
}

func (d Diagnosis) margin() time.Duration {
	return time.Duration(d.Evidence.MarginMicros) * time.Microsecond
}

// explainLate explains a failure that needs delays, if they fit within -delay.
func (e *experiments) explainLate(t Trial) (Diagnosis, bool) {
	d, shown := e.findMargin(t)
	// The margin is measured to within a quarter.
	if !shown || d.margin() > e.Plan.Delay+e.Plan.Delay/4 {
		return d, false
	}
	if len(d.Replay.Tests) > 1 {
		d.Replay = e.withoutNeedlessPartners(d.Replay)
		// Load can spoil a few runs of the test alone, and so make other tests seem needed.
		alone := e.among(d.Replay, nil).without(vary.Order)
		if 2*e.count(alone.job(), e.repeats(), recurs) > e.repeats() {
			d.Replay = alone
		}
	}
	if len(d.Replay.Tests) > 1 && len(e.partners(d.Replay)) <= vary.MaxSequence {
		d.Evidence.Partners = e.partners(d.Replay)
	}
	// With surer delays, a condition that seemed needed on a busy machine may turn out not to be.
	d.Replay = e.dropNeedless(e.withSureDelays(d.Replay), droppable().Without(vary.Schedule, vary.Order))
	d.Evidence.Repeated, d.Evidence.Select = d.Replay.Repeat > 1, e.decidingSelect(d.Replay)
	d.Control = new(d.Replay.without(vary.Schedule))
	return d, true
}

// withSureDelays lengthens a replay's delays on a machine where they have missed, until they no longer do.
func (e *experiments) withSureDelays(t Trial) Trial {
	for _, scale := range []float64{1, 3, 9} {
		if e.delaysMissed && e.every(t.scaled(scale).job(), 4*e.repeats(), recurs) {
			return t.scaled(scale)
		}
	}
	return t
}

// decidingSelect is the line of the select, if the lateness only leaves it a choice and one case fails.
func (e *experiments) decidingSelect(t Trial) string {
	if !e.drawnSources(t).Has(vary.Select) {
		return ""
	}
	passing, found := first(e.withOtherSeeds(t, vary.Select), e.alwaysPasses)
	if !found {
		return ""
	}
	return e.Tree.At(e.explainDraw(selectDraw, t, passing).Site)
}

// findMargin finds the fewest delays that fail the test, and how short they can be.
func (e *experiments) findMargin(t Trial) (Diagnosis, bool) {
	t = t.delayedBy(minimal(t.Delays, func(delays []vary.Delay) bool { return e.failsTimes(t.delayedBy(delays...), 2) })...)
	t = e.withPlainestSite(t)
	d, shown := e.confirm(t, vary.Schedule)
	if !shown {
		return d, false
	}
	margin := e.leastFailingDelay(t)
	d.Evidence.MarginMicros = margin.Microseconds()
	// A replay near the margin would depend on the machine's load.
	if 2*margin > t.totalDelay() && e.alwaysFails(t.scaled(2)) {
		d.Replay = e.simplify(t.scaled(2))
	}
	longestFirst := slices.SortedStableFunc(slices.Values(t.Delays), func(a, b vary.Delay) int { return cmp.Compare(b.By, a.By) })
	for _, delay := range longestFirst {
		share := time.Duration(float64(margin) * float64(delay.By) / float64(t.totalDelay()))
		d.Evidence.Delays = append(d.Evidence.Delays, e.evidenceOf(delay, share))
	}
	d.Site = lineOf(longestFirst[0].Site)
	return d, true
}

// withPlainestSite swaps a pause at a lock or channel for a late goroutine or timer that
// gives the same failure: every step of a goroutine that nobody waits for would do.
func (e *experiments) withPlainestSite(t Trial) Trial {
	if len(t.Delays) == 1 && t.Delays[0].Kind == vary.Go {
		return t
	}
	isTimer := len(t.Delays) == 1 && t.Delays[0].Kind == vary.Timer
	goOn := e.within(4)
	for _, delay := range vary.NewCatalog(e.trace(t.without(vary.Schedule)).Visits).Firsts(t.totalDelay()) {
		if delay.Kind != vary.Go && (delay.Kind != vary.Timer || isTimer) || !goOn() {
			break
		}
		plain := t.delayedBy(delay)
		if e.failsTimes(plain, 2*e.repeats()) {
			return plain
		}
		// Near its margin, it fails every time only with a longer delay.
		if e.recordOf(plain.job()).answers[recurs] > 0 && e.failsTimes(plain.scaled(2), 2*e.repeats()) {
			return plain.scaled(2)
		}
	}
	return t
}

// leastFailingDelay is the least total delay that fails, to a sixteenth of the trial's.
func (e *experiments) leastFailingDelay(t Trial) time.Duration {
	passing, failing := 0.0, 1.0
	for range 4 {
		middle := (passing + failing) / 2
		if e.failsTimes(t.scaled(middle), 2) {
			failing = middle
		} else {
			passing = middle
		}
	}
	return time.Duration(failing * float64(t.totalDelay()))
}

// explainFailsUnlessLate explains a test that fails by itself and passes with a delay: it usually loses the race.
func (e *experiments) explainFailsUnlessLate(t Trial) (Diagnosis, bool) {
	passing, found := first(e.withEachSiteLate(t), e.alwaysPasses)
	if !found || !e.alwaysFails(t) {
		return Diagnosis{}, false
	}
	helps := passing.Delays[0]
	d := Diagnosis{
		Cause: vary.Schedule.Cause, Site: lineOf(helps.Site), Replay: t, Control: &passing,
		Evidence: report.Evidence{Pattern: report.FailsUnlessLate, Delays: []report.Delay{e.evidenceOf(helps, helps.By)}},
	}
	// The opposite delay turns a likely failure into a sure one.
	if sure, found := first(e.withEachSiteLate(t), func(sure Trial) bool { return e.failsTimes(sure, 4*e.repeats()) }); found {
		d.Replay = sure
		if sure.Delays[0].Kind == vary.Go {
			d.Site, d.Evidence.Pattern = lineOf(sure.Delays[0].Site), report.NotWaitedFor
		}
	}
	return d, e.differs(d.Replay, passing)
}

// findMarginAboveDelay looks for a lateness greater than -delay that gives the failure.
func (e *experiments) findMarginAboveDelay() (Diagnosis, bool) {
	if !e.mayVary(vary.Schedule) {
		return Diagnosis{}, false
	}
	base, goOn := e.leastVaried(e.widest()).reseeded(e.freshSeeds()).without(vary.Race, vary.Schedule), e.within(2)
	for _, delay := range vary.NewCatalog(e.trace(base).Visits).Firsts(25 * e.Plan.Delay) {
		if goOn() && e.alwaysFails(base.delayedBy(delay)) {
			d, shown := e.findMargin(base.delayedBy(delay))
			d.Replay = e.fewestSeeds(d)
			return d, shown
		}
	}
	return Diagnosis{}, false
}
