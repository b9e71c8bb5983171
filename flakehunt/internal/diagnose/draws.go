package diagnose

import (
	"iter"
	"slices"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// drawing describes a seeded source.
type drawing struct {
	kind   vary.Kind
	cause  report.Cause
	detail string
	seed   func(Trial) uint64
}

var drawings = map[vary.Source]drawing{
	vary.Rand:   {vary.RandDraw, report.Random, "fails for some random numbers", func(t Trial) uint64 { return t.Rand }},
	vary.Map:    {vary.MapRange, report.MapOrder, "fails for some orders of iteration", func(t Trial) uint64 { return t.Map }},
	vary.Select: {vary.SelectPick, report.SelectOrder, "fails when select picks another of the ready cases", func(t Trial) uint64 { return t.Select }},
}

// otherSeedTries finds a pass for a test that fails under nine seeds in ten.
const otherSeedTries = 30

// drawnSources lists the seeded sources that the trial draws from. A random number
// can decide a map's keys or a select's cases, so it comes after them.
func (l *lab) drawnSources(t Trial) vary.Sources {
	trace := l.trace(t)
	var drawn vary.Sources
	for _, source := range []vary.Source{vary.Select, vary.Map, vary.Rand} {
		if t.Uses(source) && (len(trace.Sites(drawings[source].kind)) > 0 || source == vary.Rand && t.RapidSeed != 0) {
			drawn = append(drawn, source)
		}
	}
	return drawn
}

// seedsMatter reports whether a failing trial stops failing under other seeds.
func (l *lab) seedsMatter(t Trial) bool {
	if !t.NeedsOverlay() {
		return false
	}
	for range 2 * l.repeats() {
		if l.try(t.reseeded(l.freshSeeds())) != recurs {
			return true
		}
	}
	return false
}

// otherSeeds yields t with one source seeded otherwise: first as in runs that passed.
func (l *lab) otherSeeds(t Trial, source vary.Source) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		passed := l.Passing
		// Most tests pass under most seeds, so a few tries that all fail point to another source.
		tries := min(otherSeedTries, l.repeats()+3*l.Runs/max(1, len(passed)))
		for range tries {
			other := l.freshSeeds()
			for len(passed) > 0 {
				c := passed[0].Conditions
				if passed = passed[1:]; c.Uses(source) {
					other = c
					break
				}
			}
			other.SharedDraws = t.SharedDraws
			if !yield(t.with(source, other)) {
				return
			}
		}
	}
}

func (l *lab) otherSpecOrders(t Trial) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		for range otherSeedTries {
			if t.GinkgoSeed = l.freshSeeds().GinkgoSeed; !yield(t) {
				return
			}
		}
	}
}

// drawn explains a failure that follows one seed.
func (l *lab) drawn(t, passing Trial, source vary.Source) Diagnosis {
	how := drawings[source]
	d := Diagnosis{Cause: how.cause, Detail: how.detail, Replay: t, Control: "with " + only(passing, source)}
	if t.RapidSeed != passing.RapidSeed {
		if ownSeed := t.with(source, passing.Conditions); l.try(ownSeed) == passes {
			if ownSeed.RapidSeed = t.RapidSeed; l.fails(ownSeed) {
				d.Detail, d.Replay.Rand, passing.Rand = "fails for some of rapid's cases", 0, 0
				d.Control = "with " + only(passing, source)
				return d
			}
		}
	}
	trace := l.trace(t)
	// A map's seed sets both where iteration starts and its layout. Layout comes last:
	// what another start cures is the range's fault, not that of the line that made the map.
	others := []uint64{how.seed(passing)}
	for range 2 * l.repeats() {
		others = append(others, how.seed(Trial{Conditions: l.freshSeeds()}))
	}
	for _, other := range others {
		if sites := l.blame(t, trace, overlay.Split{Kind: how.kind, Other: other}); sites != nil {
			return d.pointingTo(sites, trace)
		}
	}
	// The only site needs no telling apart.
	if sites := trace.Sites(how.kind); len(sites) == 1 {
		return d.pointingTo(sites, trace)
	}
	if source == vary.Map {
		if sites := l.blame(t, trace, overlay.Split{Kind: vary.MapLayout, Other: passing.Map}); sites != nil {
			d.Detail += " over the map that this line sets up"
			return d.pointingTo(sites, trace)
		}
	}
	return d
}

// blame finds the fewest sites that must keep the failing setting while all others get
// the split's. It names none unless the failure follows those sites every time.
func (l *lab) blame(t Trial, trace *overlay.Trace, split overlay.Split) []vary.Site {
	return l.decisive(t, trace, split, recurs, passes)
}

// decisive finds the fewest sites that give one answer with the trial's setting, and the other without.
func (l *lab) decisive(t Trial, trace *overlay.Trace, split overlay.Split, with, without answer) []vary.Site {
	sites := trace.Sites(split.Kind)
	job := l.job(t)
	choose := func(chosen []vary.Site, n int, want answer) bool {
		split.Chosen = chosen
		job.Split = split
		return l.every(job, n, want)
	}
	if len(sites) == 0 || !choose(nil, 1, without) {
		return nil
	}
	blamed := minimal(sites, func(chosen []vary.Site) bool { return choose(chosen, 1, with) })
	if !choose(blamed, l.repeats(), with) || !choose(nil, l.repeats()-1, without) {
		return nil
	}
	return blamed
}

// pointingTo makes the first site the diagnosis's line, and the rest related ones.
func (d Diagnosis) pointingTo(sites []vary.Site, trace *overlay.Trace) Diagnosis {
	for i, site := range sites {
		if i > 0 {
			d.Related = append(d.Related, Place{lineOf(site), "takes part too"})
			continue
		}
		d.At = lineOf(site)
		// The site may be in a small wrapper that says little by itself.
		v := slices.IndexFunc(trace.Visits, func(v vary.Visit) bool { return v.Site == site && v.Caller.File != "" })
		if v >= 0 && lineOf(trace.Visits[v].Caller) != d.At {
			d.Related = append(d.Related, Place{lineOf(trace.Visits[v].Caller), "first called from here"})
		}
	}
	return d
}

func lineOf(site vary.Site) srcfile.Line { return srcfile.Line{File: site.File, Number: site.Line} }

// fewestSeeds leaves out of a replay the seeds that make no difference.
func (l *lab) fewestSeeds(d Diagnosis) Trial {
	t := d.Replay
	var idle vary.Sources
	for _, source := range seeded {
		if t.Uses(source) && drawings[source].cause != d.Cause {
			idle = append(idle, source)
		}
	}
	if len(idle) == 0 {
		return t
	}
	// A seed that the test never draws on is surely idle. For another, only a long series of failures tells.
	drawn := l.drawnSources(t)
	t = t.without(idle.Without(drawn...)...)
	if bare := t.without(idle...); bare.String() != t.String() && l.cost() < leastTime/100 && l.always(bare, otherSeedTries) {
		return bare
	}
	return t
}
