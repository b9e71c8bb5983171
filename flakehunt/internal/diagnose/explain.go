package diagnose

import (
	"cmp"
	"iter"
	"slices"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// explain takes a trial that always fails apart, and names the cause if a control confirms one.
func (e *experiments) explain(t Trial) (Diagnosis, bool) {
	// In a large package, leaving tests out makes every later experiment cheaper.
	const manyTests = 30
	if len(t.Tests) > manyTests {
		t = e.fewestPartners(e.dropNeedless(t, droppable().Where(func(source *vary.Source) bool { return source.Costly })))
	}
	t = e.simplify(t)
	if len(t.Tests) > 1 {
		t = e.fewestPartners(t)
	}
	// Another test, or a first run, may only have used up some draws.
	if (len(t.Tests) > 1 || t.Repeat > 1) && e.seedsMatter(t) {
		alone := t.without(vary.Repeat, vary.Order)
		alone.Tests = e.widest()
		if simpler, found := first(e.withFailingSeeds(alone), e.alwaysFails); found {
			t = e.simplify(simpler)
		}
	}
	// A delay may only have decided which goroutine takes which random number.
	if len(t.Delays) > 0 && e.drawnSources(t).Has(vary.Rand) && e.seedsMatter(t) {
		if simpler, found := first(e.withFailingSeeds(t.without(vary.Schedule)), e.failsReliably); found {
			t = e.simplify(simpler)
		}
	}
	d, shown := e.findCause(t)
	if shown && d.Induced == nil {
		d.Replay = e.fewestSeeds(d)
	}
	return d, shown
}

// droppable lists the unseeded sources in the order in which a trial tries to do without them:
// the costly ones, and then those that would be the least particular cause.
func droppable() vary.Sources {
	var costly, others vary.Sources
	for _, explainer := range explainers() {
		switch source := explainer.Source; {
		case source.Costly:
			costly = append(costly, source)
		case !source.Seeded:
			others = slices.Insert(others, 0, source)
		}
	}
	return append(costly, others...)
}

// simplify drops every condition that the failure does not need.
func (e *experiments) simplify(t Trial) Trial {
	sources := droppable()
	if e.sample.Symptom == report.Race {
		sources = sources.Without(vary.Race)
	}
	seedsOnly := t.without(sources...)
	if seedsOnly.sameConditions(t) || e.alwaysFails(seedsOnly) {
		return seedsOnly
	}
	t = e.dropNeedless(t, sources)
	unstepped := t
	unstepped.Step = vary.Step{}
	if t.Step.Read != 0 && e.alwaysFails(unstepped) {
		return unstepped
	}
	return t
}

func (e *experiments) dropNeedless(t Trial, sources vary.Sources) Trial {
	for _, source := range sources {
		simpler := t.without(source)
		noEffect := source == vary.Order && len(t.Tests) == 1
		if !simpler.sameConditions(t) && (noEffect || e.alwaysFails(simpler)) {
			t = simpler
		}
	}
	return t
}

// findCause names the most particular condition that a simplified trial still needs.
func (e *experiments) findCause(t Trial) (Diagnosis, bool) {
	for _, explainer := range explainers() {
		needed := !explainer.Source.Seeded && t.Uses(explainer.Source)
		if explainer.needs != nil {
			needed = explainer.needs(e, t)
		}
		if needed {
			return explainer.explain(e, t)
		}
	}
	return e.explainWithoutConditions(t)
}

// confirm is the whole experiment for a source that is only set or unset.
func (e *experiments) confirm(t Trial, source *vary.Source) (Diagnosis, bool) {
	control := t.without(source)
	return Diagnosis{Cause: source.Cause, Replay: t, Control: &control}, e.differs(t, control)
}

// explainWithoutConditions explains a trial that fails with nothing but seeds, by finding what makes it pass.
func (e *experiments) explainWithoutConditions(t Trial) (Diagnosis, bool) {
	broken := Diagnosis{Cause: vary.UnknownCause, Evidence: report.Evidence{Pattern: report.AlwaysFails}, Replay: t}
	if e.isSurelyBroken(t) {
		return broken, true
	}
	byUnsetOrder := func(a, b Explainer) int { return cmp.Compare(a.unsetOrder, b.unsetOrder) }
	for _, explainer := range slices.SortedStableFunc(slices.Values(explainers()), byUnsetOrder) {
		if explainer.explainUnset == nil {
			continue
		}
		if d, shown := explainer.explainUnset(e, t); shown {
			return d, true
		}
		// A trial that has now passed is no basis for the next source: look for a surer one.
		if e.recordOf(t.job()).answers[passes] > 0 {
			return Diagnosis{}, false
		}
	}
	return broken, !e.hasEverPassed() && !e.cutShort
}

// isSurelyBroken reports a test that has failed too often, and never passed, to be merely unlucky.
// Less is asked of a hang, since each of its runs takes seconds.
func (e *experiments) isSurelyBroken(t Trial) bool {
	const ampleFailures, ampleHangs, otherSeeds = 20, 3, 2
	switch {
	case e.hasEverPassed():
		return false
	case e.Suspect.Count() >= ampleFailures:
		return true
	case e.sample.Key != failure.HangKey || e.Suspect.Count() < ampleHangs:
		return false
	}
	for range otherSeeds {
		if e.try(t.reseeded(e.freshSeeds())) != recurs {
			return false
		}
	}
	return true
}

func (e *experiments) hasEverPassed() bool {
	for _, r := range e.records {
		if r.answers[passes] > 0 {
			return true
		}
	}
	return len(e.Passing) > 0
}

// otherValues yields t with other values of a source that it takes from the machine: first those that
// passed in the hunt, then the n-th fresh one for a few n.
func (e *experiments) otherValues(t Trial, source *vary.Source, fresh func(n int) vary.Conditions) iter.Seq[Trial] {
	const fromHunt, freshValues = 4, 5
	var trials []Trial
	for _, r := range e.Passing {
		if len(trials) < fromHunt && r.Conditions.Uses(source) && r.Conditions.Only(source).Step.Read == 0 {
			trials = append(trials, t.with(source, r.Conditions))
		}
	}
	for n := 0; n < freshValues && e.mayVary(source); n++ {
		trials = append(trials, t.with(source, fresh(n)))
	}
	return slices.Values(trials)
}

// passingValue finds a value in the source's rotation with which a failing trial passes.
func (e *experiments) passingValue(t Trial, source *vary.Source) (passing Trial, found bool) {
	fresh := func(n int) vary.Conditions { return e.Plan.Turn(vary.Conditions{}, source, n) }
	passing, found = first(e.otherValues(t, source, fresh), e.alwaysPasses)
	return passing, found && e.alwaysFails(t)
}

// survey tries each value once.
func (e *experiments) survey(values []string, trial func(value string) Trial) report.Tried {
	tried, goOn := report.Tried{Failing: []string{}, Passing: []string{}}, e.within(5)
	for i, value := range values {
		if value == "" || slices.Index(values, value) < i || !goOn() {
			continue
		}
		switch e.try(trial(value)) {
		case recurs:
			tried.Failing = append(tried.Failing, value)
		case passes:
			tried.Passing = append(tried.Passing, value)
		}
	}
	return tried
}
