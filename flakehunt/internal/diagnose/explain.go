package diagnose

import (
	"strings"

	"github.com/snag/snag/flakehunt/internal/conditions"
	"github.com/snag/snag/flakehunt/internal/report"
)

// disturbing lists the sources that are not seeds, in the order in which a trial tries to do without them.
var disturbing = conditions.Sources{
	conditions.Memory, conditions.Race, conditions.CPU, conditions.Repeat,
	conditions.Zone, conditions.Clock, conditions.Schedule, conditions.Order,
}

// explain takes a trial that always fails apart, and names the cause if a control confirms one.
func (l *lab) explain(t Trial) (Diagnosis, bool) {
	t = l.simplify(t)
	if len(t.Tests) > 1 {
		t = l.fewestPartners(t)
	}
	// Another test, or a first run, may only have used up some draws.
	if alone := t.without(conditions.Repeat, conditions.Order); (len(t.Tests) > 1 || t.Repeat > 1) && l.seedsMatter(t) {
		alone.Tests = l.selections()[len(l.selections())-1]
		if simpler, found := first(l.searched(alone), l.fails); found {
			t = l.simplify(simpler)
		}
	}
	// A delay may only have decided which goroutine takes which random number.
	if len(t.Delays) > 0 && l.drawnSources(t).Has(conditions.Rand) && l.seedsMatter(t) {
		if simpler, found := first(l.searched(t.without(conditions.Schedule)), l.reliable); found {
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
		if source != conditions.Race || l.sample.Symptom != report.Race {
			calm = calm.without(source)
		}
	}
	if calm.String() == t.String() || l.fails(calm) {
		return calm
	}
	for _, source := range disturbing {
		simpler := t.without(source)
		needless := source == conditions.Order && len(t.Tests) == 1
		if simpler.String() != t.String() && (needless || l.fails(simpler)) {
			t = simpler
		}
	}
	if unstepped := t; t.Step.Read != 0 {
		if unstepped.Step = (conditions.Step{}); l.fails(unstepped) {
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
		return l.needs(t, conditions.Memory, report.Memory, "needs more than "+t.Memory.String(), "without the cap")
	case len(t.Delays) > 0:
		return l.late(t)
	case len(t.Tests) > 1:
		return l.polluted(t)
	case t.Repeat > 1:
		return l.needs(t, conditions.Repeat, report.Repeat, "fails when run a second time in one process, as with go test -count=2", "the first time")
	case !t.Clock.IsZero() && t.Zone == "":
		return l.clock(t)
	case !t.Clock.IsZero():
		return l.clockInZone(t)
	case t.Zone != "":
		return l.zone(t, t.without(conditions.Zone))
	case t.CPU != 0:
		return l.cpus(t, t.without(conditions.CPU))
	case t.Shuffle != 0:
		return l.needs(t, conditions.Order, report.TestOrder, "fails in some orders of the tests", "in source order")
	}
	return l.unprompted(t)
}

func (l *lab) needs(t Trial, source conditions.Source, cause report.Cause, detail, control string) (Diagnosis, bool) {
	return Diagnosis{Cause: cause, Detail: detail, Replay: t, Control: control}, l.differs(t, t.without(source))
}

// underRace explains an ordinary failure that needs the race build, if the detector also speaks up.
func (l *lab) underRace(t Trial) (Diagnosis, bool) {
	l.try(t)
	for _, f := range l.last.Failures {
		if f.Symptom == report.Race && conditions.TopLevel(f.Test) == conditions.TopLevel(l.Suspect.Test) {
			return Diagnosis{Cause: report.DataRace, Detail: f.Says, At: f.At, Replay: t, Control: "without the race detector", tentative: true}, true
		}
	}
	return Diagnosis{}, false
}

// races reports a failure in which the detector or the runtime has itself caught the race.
func (l *lab) races() bool {
	return l.sample.Symptom == report.Race || strings.HasPrefix(l.sample.Says, "fatal error: concurrent map")
}
