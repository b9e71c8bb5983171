package diagnose

import (
	"iter"
	"slices"
	"time"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// AmpleRuns is enough runs without a pass to call a test broken rather than unlucky.
const AmpleRuns = 20

// unprompted explains a trial that fails with nothing but seeds, by finding what makes it pass.
func (l *lab) unprompted(t Trial) (Diagnosis, bool) {
	if l.constant == nil {
		l.constant = &t
	}
	if len(l.Passing) == 0 && l.Suspect.Count() >= AmpleRuns {
		return Diagnosis{Cause: report.UnknownCause, Detail: "no condition made it pass", Replay: t}, true
	}
	for _, source := range l.drawnSources(t) {
		if passing, found := first(l.otherSeeds(t, source), l.holds); found {
			if !l.fails(t) {
				return Diagnosis{}, false // the seed matters, so look for a surer one and not for another cause
			}
			return l.drawn(t, passing, source), true
		}
	}
	if t.GinkgoSeed != 0 {
		if passing, found := first(l.otherSpecOrders(t), l.holds); found && l.differs(t, passing) {
			return Diagnosis{Cause: report.TestOrder, Detail: "fails in some of Ginkgo's orders", Replay: t, Control: "with " + only(passing, vary.Order)}, true
		}
	}
	if d, shown := l.needsSetter(t); shown {
		return d, true
	}
	for _, ambient := range []struct {
		source  vary.Source
		explain func(t, passing Trial) (Diagnosis, bool)
	}{{vary.Zone, l.zone}, {vary.Clock, l.clockNow}, {vary.Schedule, l.early}, {vary.CPU, l.cpus}} {
		if passing, found := first(l.alternatives(t, ambient.source), l.holds); found && l.fails(t) {
			if d, shown := ambient.explain(t, passing); shown {
				return d, true
			}
		}
	}
	return Diagnosis{}, false
}

// alternatives yields t with other values of a source that it takes from the machine: first those that passed in the hunt.
func (l *lab) alternatives(t Trial, source vary.Source) iter.Seq[Trial] {
	if source == vary.Schedule {
		return l.swept(t, l.Delay)
	}
	const fromHunt, fresh = 4, 5
	var values []vary.Conditions
	for _, r := range l.Passing {
		if c := (vary.Conditions{}).With(source, r.Conditions); !c.Plain() && c.Step.Read == 0 && len(values) < fromHunt {
			values = append(values, c)
		}
	}
	for n := 0; n < fresh && l.may(source); n++ {
		c := l.Plan.Turn(vary.Conditions{}, source, n)
		if source == vary.Clock {
			c = vary.Conditions{Clock: time.Now().UTC().Truncate(time.Second).Add(clockProbes[n])}
		}
		values = append(values, c)
	}
	var trials []Trial
	for _, c := range values {
		trials = append(trials, t.with(source, c))
	}
	return slices.Values(trials)
}

// only spells one source of a trial.
func only(t Trial, source vary.Source) string {
	return vary.Conditions{}.With(source, t.Conditions).String()
}
