package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func (t Trial) delay() (total time.Duration) {
	for _, delay := range t.Delays {
		total += delay.By
	}
	return total
}

func (t Trial) scaled(factor float64) Trial {
	t.Delays = slices.Clone(t.Delays)
	for i, delay := range t.Delays {
		t.Delays[i].By = max(time.Microsecond, time.Duration(float64(delay.By)*factor).Round(time.Microsecond))
	}
	return t
}

// late explains a failure that needs delays, if they fit within -delay.
func (l *lab) late(t Trial) (Diagnosis, bool) {
	d, shown := l.lateBy(t)
	// The margin is measured to within a quarter.
	if !shown || d.Margin > l.Delay+l.Delay/4 {
		return d, false
	}
	// Load can spoil a few runs of the test alone, and so make bystanders seem needed.
	if alone := l.among(d.Replay, nil).without(vary.Order); len(t.Tests) > 1 && 2*l.count(l.job(alone), l.repeats(), recurs) > l.repeats() {
		d.Replay, t.Tests = alone, alone.Tests
	}
	if partners := l.partners(t); len(t.Tests) > 1 && len(partners) <= gotest.MaxSequence {
		d.Partners, d.Detail = partners, "with "+and(partners)+" in its process, "+d.Detail
	} else if t.Repeat > 1 {
		d.Detail = "when run twice in one process, " + d.Detail
	}
	return l.withSelect(d), true
}

// withSelect adds the select, if the lateness only leaves it a choice and one case fails.
func (l *lab) withSelect(d Diagnosis) Diagnosis {
	if !l.drawnSources(d.Replay).Has(vary.Select) {
		return d
	}
	passing, found := first(l.otherSeeds(d.Replay, vary.Select), l.holds)
	if !found {
		return d
	}
	if choice := l.drawn(d.Replay, passing, vary.Select).At; choice.File != "" {
		d.Detail += ", and a select then picks another of its ready cases"
		if choice != d.At {
			d.Related = append(d.Related, Place{choice, "the select"})
		}
	}
	return d
}

func (l *lab) lateBy(t Trial) (Diagnosis, bool) {
	delayed := func(delays []vary.Delay) Trial {
		with := t
		with.Delays = delays
		return with
	}
	t = delayed(minimal(t.Delays, func(delays []vary.Delay) bool { return l.always(delayed(delays), 2) }))
	t = l.plainestSite(t)
	if !l.differs(t, t.without(vary.Schedule)) {
		return Diagnosis{}, false
	}
	d := Diagnosis{Cause: report.Schedule, Margin: l.margin(t), Replay: t, Control: "with no delay"}
	// A replay near the margin would depend on the machine's load.
	if roomy := t.scaled(2); 2*d.Margin > t.delay() && l.fails(roomy) {
		d.Replay = l.simplify(roomy)
	}
	longest := slices.MaxFunc(t.Delays, func(a, b vary.Delay) int { return cmp.Compare(a.By, b.By) })
	share := func(delay vary.Delay) time.Duration {
		return time.Duration(float64(d.Margin) * float64(delay.By) / float64(t.delay()))
	}
	d.At = lineOf(longest.Site)
	d.Detail = "fails when " + describeDelay(longest, share(longest))
	for _, delay := range t.Delays {
		if delay != longest {
			d.Related = append(d.Related, Place{lineOf(delay.Site), "and " + describeDelay(delay, share(delay))})
		}
	}
	return d, true
}

// plainestSite swaps a pause at a lock or channel for a late goroutine or timer that
// gives the same failure: every step of a goroutine that nobody waits for would do.
func (l *lab) plainestSite(t Trial) Trial {
	if len(t.Delays) == 1 && t.Delays[0].Kind == vary.Go {
		return t
	}
	base := t.without(vary.Schedule)
	for _, delay := range vary.NewCatalog(l.trace(base).Visits).Firsts(t.delay()) {
		if delay.Kind != vary.Go && (delay.Kind != vary.Timer || len(t.Delays) == 1 && t.Delays[0].Kind == vary.Timer) {
			break
		}
		if base.Delays = []vary.Delay{delay}; l.always(base, 2*l.repeats()) {
			return base
		}
	}
	return t
}

// margin is the least total delay that fails, to a sixteenth of the trial's.
func (l *lab) margin(t Trial) time.Duration {
	passing, failing := 0.0, 1.0
	for range 4 {
		if middle := (passing + failing) / 2; l.always(t.scaled(middle), 2) {
			failing = middle
		} else {
			passing = middle
		}
	}
	return time.Duration(failing * float64(t.delay()))
}

func describeDelay(delay vary.Delay, by time.Duration) string {
	amount := fmt.Sprintf("%.0f ms", by.Seconds()*1000)
	if by < 2*time.Millisecond {
		amount = fmt.Sprintf("%.2g ms", by.Seconds()*1000)
	}
	text := fmt.Sprintf(map[vary.Kind]string{
		vary.Go:     "this goroutine starts %s late",
		vary.Timer:  "this timer or sleep ends %s late",
		vary.Before: "a goroutine stalls for %s just before this line",
		vary.After:  "a goroutine stalls for %s just after this line",
	}[delay.Kind], amount)
	if delay.Hit > 1 {
		text += fmt.Sprintf(" (on pass %d)", delay.Hit)
	}
	return text
}

// early explains a test that fails by itself and passes with a delay: it needs luck that it seldom has.
func (l *lab) early(t, passing Trial) (Diagnosis, bool) {
	cure := passing.Delays[0]
	d := Diagnosis{
		Cause: report.Schedule, At: lineOf(cure.Site), Replay: t,
		Detail: "fails unless " + describeDelay(cure, cure.By), Control: "with " + only(offered(passing), vary.Schedule),
	}
	// The opposite delay turns a likely failure into a sure one.
	if sure, found := first(l.swept(t, l.Delay), func(sure Trial) bool { return l.always(sure, 4*l.repeats()) }); found {
		d.Replay = sure
		if delay := sure.Delays[0]; delay.Kind == vary.Go {
			d.At, d.Detail = lineOf(delay.Site), "fails unless this goroutine runs at once: nothing waits for it"
		}
	}
	return d, l.differs(d.Replay, passing)
}
