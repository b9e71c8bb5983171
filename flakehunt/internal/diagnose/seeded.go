package diagnose

import (
	"iter"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// This file holds the experiments that the seeded sources share, and what is particular to each of them.

const (
	// otherSeedTries finds a pass for a test that fails under nine seeds in ten.
	otherSeedTries = 30
	// maxSeedSearch finds a failure as rare as 1% nineteen times in twenty.
	maxSeedSearch = 300
)

// A draw is what happens at the sites of a seeded source.
type draw struct {
	source *vary.Source
	kind   vary.Kind
	seed   func(vary.Conditions) uint64
}

var (
	selectDraw = draw{vary.Select, vary.SelectPick, func(c vary.Conditions) uint64 { return c.Select }}
	mapDraw    = draw{vary.Map, vary.MapRange, func(c vary.Conditions) uint64 { return c.Map }}
	randDraw   = draw{vary.Rand, vary.RandDraw, func(c vary.Conditions) uint64 { return c.Rand }}
)

func selectExplainer() Explainer {
	return seededExplainer(selectDraw,
		func(e *experiments, t, passing Trial) Diagnosis { return e.explainDraw(selectDraw, t, passing) },
		func(Diagnosis, string) string { return "fails when select picks another of the ready cases" })
}

func mapExplainer() Explainer {
	return seededExplainer(mapDraw, (*experiments).explainMapOrder, func(d Diagnosis, at string) string {
		if d.Evidence.Pattern == report.MapLayout {
			return "fails for some orders of iteration over the map that " + lineInWords(d.Evidence.Site, at) + " sets up"
		}
		return "fails for some orders of iteration"
	})
}

func randExplainer() Explainer {
	return seededExplainer(randDraw, (*experiments).explainRandom, func(d Diagnosis, _ string) string {
		if d.Evidence.Pattern == report.RapidCase {
			return "fails for some of rapid's cases"
		}
		return "fails for some random numbers"
	})
}

func seededExplainer(how draw, explain func(e *experiments, t, passing Trial) Diagnosis, detail func(d Diagnosis, at string) string) Explainer {
	return Explainer{
		Source: how.source,
		explainUnset: func(e *experiments, t Trial) (Diagnosis, bool) {
			if !e.drawnSources(t).Has(how.source) {
				return Diagnosis{}, false
			}
			passing, found := first(e.withOtherSeeds(t, how.source), e.alwaysPasses)
			if !found || !e.alwaysFails(t) {
				return Diagnosis{}, false
			}
			return explain(e, t, passing), true
		},
		describe: func(d Diagnosis, at string) sentences {
			return sentences{detail: detail(d, at), control: d.controlWith(how.source)}
		},
	}
}

// explainDraw finds the site of a failure that follows one seed.
func (e *experiments) explainDraw(how draw, t, passing Trial) Diagnosis {
	d, trace := Diagnosis{Cause: how.source.Cause, Replay: t, Control: &passing}, e.trace(t)
	other := how.seed(passing.Conditions)
	for range 1 + 2*e.repeats() {
		if d, blamed := e.withBlamedSites(d, t, trace, overlay.Split{Kind: how.kind, Other: other}); blamed {
			return d
		}
		other = how.seed(e.freshSeeds())
	}
	return d.pointingToOnlySite(how.kind, trace)
}

// explainMapOrder tries the layout last. The seed sets both that and where iteration starts, and
// if another start makes the test pass, the range is to blame and not the line that made the map.
func (e *experiments) explainMapOrder(t, passing Trial) Diagnosis {
	d := e.explainDraw(mapDraw, t, passing)
	if d.Site.File != "" {
		return d
	}
	d, blamed := e.withBlamedSites(d, t, e.trace(t), overlay.Split{Kind: vary.MapLayout, Other: passing.Map})
	if blamed {
		d.Evidence.Pattern = report.MapLayout
	}
	return d
}

// explainRandom first asks whether rapid's own seed is all that matters.
func (e *experiments) explainRandom(t, passing Trial) Diagnosis {
	onlyRapidAsBefore := passing
	onlyRapidAsBefore.RapidSeed = t.RapidSeed
	if t.RapidSeed == passing.RapidSeed || !e.alwaysFails(onlyRapidAsBefore) {
		return e.explainDraw(randDraw, t, passing)
	}
	t, passing = t.with(vary.Rand, vary.Conditions{RapidSeed: t.RapidSeed}), passing.with(vary.Rand, vary.Conditions{RapidSeed: passing.RapidSeed})
	return Diagnosis{Cause: vary.Rand.Cause, Evidence: report.Evidence{Pattern: report.RapidCase}, Replay: t, Control: &passing}
}

// drawnSources lists the seeded sources that the trial sets and draws from.
func (e *experiments) drawnSources(t Trial) vary.Sources {
	if len(t.Sources().Seeded()) == 0 {
		return nil
	}
	job := t.job()
	job.Trace = true
	r := e.recordOf(job)
	if r.drawn != nil {
		return r.drawn
	}
	trace := e.trace(t)
	r.drawn = vary.Sources{}
	for _, how := range []draw{selectDraw, mapDraw, randDraw} {
		if t.Uses(how.source) && (len(trace.Sites(how.kind)) > 0 || how.source == vary.Rand && t.RapidSeed != 0) {
			r.drawn = append(r.drawn, how.source)
		}
	}
	return r.drawn
}

// seedsMatter reports whether a failing trial stops failing under other seeds.
func (e *experiments) seedsMatter(t Trial) bool {
	if !t.NeedsOverlay() {
		return false
	}
	for range 2 * e.repeats() {
		if e.try(t.reseeded(e.freshSeeds())) != recurs {
			return true
		}
	}
	return false
}

// withOtherSeeds yields t with one source seeded otherwise: first as in runs that passed.
func (e *experiments) withOtherSeeds(t Trial, source *vary.Source) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		// Most tests pass under most seeds, so a few tries that all fail point to another source.
		tries := min(otherSeedTries, e.repeats()+3*e.Runs/max(1, len(e.Passing)))
		var seeds []vary.Conditions
		for _, r := range e.Passing {
			if len(seeds) < tries && r.Conditions.Uses(source) {
				seeds = append(seeds, r.Conditions)
			}
		}
		for len(seeds) < tries {
			seeds = append(seeds, e.freshSeeds())
		}
		for _, other := range seeds {
			other.SharedDraws, other.Crypto, other.PointerKeys = t.SharedDraws, t.Crypto, t.PointerKeys
			if !yield(t.with(source, other)) {
				return
			}
		}
	}
}

// withFailingSeeds yields t under fresh seeds that have failed once, if the test draws anything.
func (e *experiments) withFailingSeeds(t Trial) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		t := t.without(vary.Race)
		if len(e.drawnSources(t.reseeded(e.freshSeeds()))) == 0 {
			return
		}
		// The rarer the failure, the longer the search.
		tries, goOn := min(maxSeedSearch, max(otherSeedTries, 10*e.Runs/e.Suspect.Count())), e.within(1)
		for i := 0; i < tries && goOn() && !e.past(searchUntil); i++ {
			t = t.reseeded(e.freshSeeds())
			t.SharedDraws = t.Rand != 0 && i%2 == 1
			if e.try(t) == recurs && !yield(t) {
				return
			}
		}
	}
}

// fewestSeeds leaves out of a replay the seeds that make no difference.
func (e *experiments) fewestSeeds(d Diagnosis) Trial {
	t := d.Replay
	others := t.Sources().Seeded().Without(d.Cause.Source())
	if len(others) == 0 || e.Clock.Now().Sub(e.began) > e.TimeLimit*4/5 && e.TimeLimit > 0 {
		return t
	}
	// A seed that the test never draws on surely makes none. For another, only a long series of failures tells.
	t = t.without(others.Without(e.drawnSources(t)...)...)
	unseeded := t.without(others...)
	if !unseeded.sameConditions(t) && e.cost() < leastEffort/100 && e.failsTimes(unseeded, otherSeedTries) {
		return unseeded
	}
	return t
}
