package diagnose

import (
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// disturbing lists the sources that are not seeds, in the order in which a trial tries to do without them.
var disturbing = vary.Sources{
	vary.Memory, vary.Race, vary.CPU, vary.Repeat,
	vary.Zone, vary.Clock, vary.Schedule, vary.Order,
}

// explain takes a trial that always fails apart, and names the cause if a control confirms one.
func (l *lab) explain(t Trial) (Diagnosis, bool) {
	t = l.simplify(t)
	if len(t.Tests) > 1 {
		t = l.fewestPartners(t)
	}
	// Another test, or a first run, may only have used up some draws.
	if alone := t.without(vary.Repeat, vary.Order); (len(t.Tests) > 1 || t.Repeat > 1) && l.seedsMatter(t) {
		alone.Tests = l.selections()[len(l.selections())-1]
		if simpler, found := first(l.searched(alone), l.fails); found {
			t = l.simplify(simpler)
		}
	}
	// A delay may only have decided which goroutine takes which random number.
	if len(t.Delays) > 0 && l.drawnSources(t).Has(vary.Rand) && l.seedsMatter(t) {
		if simpler, found := first(l.searched(t.without(vary.Schedule)), l.reliable); found {
			t = l.simplify(simpler)
		}
	}
	d, shown := l.cause(t)
	if shown && d.Induced == "" {
		d.Replay = l.fewestSeeds(d)
	}
	return d, shown
}

// simplify drops every condition that the failure does not need.
func (l *lab) simplify(t Trial) Trial {
	calm := t
	for _, source := range disturbing {
		if source != vary.Race || l.sample.Symptom != report.Race {
			calm = calm.without(source)
		}
	}
	if calm.String() == t.String() || l.fails(calm) {
		return calm
	}
	for _, source := range disturbing {
		simpler := t.without(source)
		needless := source == vary.Order && len(t.Tests) == 1
		if simpler.String() != t.String() && (needless || l.fails(simpler)) {
			t = simpler
		}
	}
	if unstepped := t; t.Step.Read != 0 {
		if unstepped.Step = (vary.Step{}); l.fails(unstepped) {
			t = unstepped
		}
	}
	return t
}

// cause names the most particular condition that a simplified trial still needs.
func (l *lab) cause(t Trial) (Diagnosis, bool) {
	switch {
	case l.races():
		return Diagnosis{Cause: report.DataRace, At: l.sample.At, Replay: t}, true
	case t.Race:
		return l.underRace(t)
	case t.Memory != 0:
		return l.needs(t, vary.Memory, report.Memory, "needs more than "+t.Memory.String(), "without the cap")
	case len(t.Delays) > 0:
		return l.late(t)
	case len(t.Tests) > 1:
		return l.polluted(t)
	case t.Repeat > 1:
		return l.needs(t, vary.Repeat, report.Repeat, "fails when run a second time in one process, as with go test -count=2", "the first time")
	case !t.Clock.IsZero() && t.Zone == "":
		return l.clock(t)
	case !t.Clock.IsZero():
		return l.clockInZone(t)
	case t.Zone != "":
		return l.zone(t, t.without(vary.Zone))
	case t.CPU != 0:
		return l.cpus(t, t.without(vary.CPU))
	case t.Shuffle != 0:
		return l.needs(t, vary.Order, report.TestOrder, "fails in some orders of the tests", "in source order")
	}
	return l.unprompted(t)
}

func (l *lab) needs(t Trial, source vary.Source, cause report.Cause, detail, control string) (Diagnosis, bool) {
	return Diagnosis{Cause: cause, Detail: detail, Replay: t, Control: control}, l.differs(t, t.without(source))
}

// underRace explains an ordinary failure that needs the race build, if the detector also speaks up.
func (l *lab) underRace(t Trial) (Diagnosis, bool) {
	l.try(t)
	for _, f := range l.last.Failures {
		if f.Symptom == report.Race && vary.TopLevel(f.Test) == vary.TopLevel(l.Suspect.Test) {
			return Diagnosis{Cause: report.DataRace, Detail: f.Says, At: f.At, Replay: t, Control: "without the race detector", tentative: true}, true
		}
	}
	return Diagnosis{}, false
}

// races reports a failure in which the detector or the runtime has itself caught the race.
func (l *lab) races() bool {
	return l.sample.Symptom == report.Race || strings.HasPrefix(l.sample.Says, "fatal error: concurrent map")
}
