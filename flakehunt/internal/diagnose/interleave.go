package diagnose

import (
	"cmp"
	"iter"
	"slices"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/interleave"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// An interleaved run repeats exactly, so its failure is shrunk, where others are tried again and again.
// That happens here, and the other explainers never see a trial with this source.

func interleaveExplainer() Explainer {
	return Explainer{Source: vary.Interleave, describe: describeInterleaving}
}

// diagnose prefers an interleaving, which replays exactly, unless another source turns out to be the cause.
func (e *experiments) diagnose() Diagnosis {
	if d, induced := e.causedByInstrument(); induced {
		return d
	}
	if d, shown := e.explainBeforeInterleaving(); shown {
		return d
	}
	onlyInterleaved := e.allSamples(isInterleaved)
	var interleaved Diagnosis
	found := false
	// A goroutine that spins takes as long to catch in virtual time, so shrinking its schedule comes last.
	if onlyInterleaved || e.sample.Symptom != report.Livelock {
		interleaved, found = e.explainSampledInterleaving()
	}
	if !found && onlyInterleaved {
		interleaved, found = e.explainUnrepeatable()
	}
	if found && !interleaved.tentative {
		return e.withStory(interleaved)
	}
	if found && needsMore(interleaved.Replay) {
		e.simplified = []Trial{interleaved.Replay.interleaved(vary.Interleaving{})}
	}
	if d, shown := e.diagnoseInVirtualTime(); shown {
		return d
	}
	d := e.diagnoseUninterleaved()
	if d.Induced != nil && (!onlyInterleaved || d.Control != nil) || d.reliable() && d.Cause != vary.UnknownCause && d.Cause != vary.Schedule.Cause {
		return d
	}
	if !found && !onlyInterleaved && d.Evidence.Pattern != report.AlwaysFails {
		interleaved, found = e.explainFreshInterleaving()
	}
	if !found || interleaved.Induced != nil {
		return d
	}
	// A test that is simply broken needs no story, unless another goroutine takes part.
	broken := d.Evidence.Pattern == report.AlwaysFails && e.sample.Also.File == "" && !e.needsScheduler()
	if interleaved.Cause == vary.UnknownCause && d.Cause == vary.UnknownCause && !broken {
		interleaved = e.explainDefaultOrder(interleaved.Replay)
	}
	if interleaved.Cause != vary.UnknownCause || d.Cause == vary.UnknownCause && !broken {
		return e.withStory(interleaved)
	}
	return d
}

func isInterleaved(sample tally.Sample) bool { return sample.Conditions.Uses(vary.Interleave) }

// needsScheduler reports a failure that is far better repeated with the scheduler, whatever its cause:
// a leak is seen only there, a hang takes no time there, and a race needs its order.
func (e *experiments) needsScheduler() bool {
	return e.sample.Symptom == report.Leak || e.sample.Key == failure.HangKey || e.sample.Symptom == report.Race
}

// withSeedsSpelled gives the draws the seed that the hooks would give them, so that they stay the same under another order, or none.
func withSeedsSpelled(t Trial) Trial {
	seed := t.Interleaving.Seed
	t.Rand, t.Map, t.Select = cmp.Or(t.Rand, seed), cmp.Or(t.Map, seed), cmp.Or(t.Select, seed)
	return t
}

func (t Trial) interleaved(in vary.Interleaving) Trial {
	t.Interleaving = in
	return t
}

// interleavedSamples lists the samples' own interleavings: with the test alone, and then in its company.
func (e *experiments) interleavedSamples() (trials []Trial) {
	samples := slices.DeleteFunc(slices.Clone(e.Suspect.Samples), func(s tally.Sample) bool { return !isInterleaved(s) })
	slices.SortStableFunc(samples, func(a, b tally.Sample) int { return cmp.Compare(sampleCost(a), sampleCost(b)) })
	for _, tests := range e.selections() {
		for _, sample := range samples {
			trials = append(trials, e.asSampled(sample, tests).interleaved(sample.Conditions.Interleaving))
		}
	}
	for _, sample := range samples {
		t := e.asSampled(sample, e.company(sample)).interleaved(sample.Conditions.Interleaving)
		if len(t.Tests) > 1 {
			trials = append(trials, t.delayedBy(slices.Concat(t.Delays, sample.Neighbours)...))
		}
	}
	return trials
}

// sampleCost puts first the samples whose failure the seed alone gave.
func sampleCost(sample tally.Sample) int {
	cost := min(1, len(sample.Conditions.Delays))
	if sample.Conditions.Repeat > 1 {
		cost += 2
	}
	if sample.Conditions.Race {
		cost += 4
	}
	return cost
}

func (e *experiments) explainSampledInterleaving() (Diagnosis, bool) {
	t, found := first(slices.Values(e.interleavedSamples()), func(t Trial) bool { return !e.past(searchUntil) && e.failsTimes(t, 2) })
	if !found {
		return Diagnosis{}, false
	}
	return e.explainInterleaving(t)
}

// explainFreshInterleaving searches seeds for a failure that the hunt's own interleavings did not show.
func (e *experiments) explainFreshInterleaving() (Diagnosis, bool) {
	const most = 200
	if !e.mayVary(vary.Interleave) || e.outOfTime() {
		return Diagnosis{}, false
	}
	base, goOn := e.leastVaried(e.widest()).without(vary.Schedule), e.within(4)
	for n := 0; n < most && goOn() && !e.outOfTime(); n++ {
		t := base.reseeded(e.freshSeeds())
		t.Conditions = e.Plan.Turn(t.Conditions, vary.Interleave, n)
		if e.failsTimes(t, 2) {
			return e.explainInterleaving(t)
		}
	}
	return Diagnosis{}, false
}

// trialOf runs t under other interleavings, for package interleave.
func (e *experiments) trialOf(t Trial, want answer) interleave.Trial {
	return func(in vary.Interleaving) (bool, *overlay.Interleaving) {
		in.Describe = interleave.DescribedSteps
		got := e.try(t.interleaved(in))
		return got == want, &e.last.Trace.Interleaving
	}
}

// explainInterleaving takes apart a trial that fails. The result is tentative if another source may be the cause.
func (e *experiments) explainInterleaving(t Trial) (Diagnosis, bool) {
	t = e.withFewestConditions(withSeedsSpelled(t))
	t = e.withSeedThatNeedsLess(t)
	shrunk, isForced := interleave.Shrink(e.trialOf(t, recurs), t.Interleaving)
	t = e.withFewestConditions(t.interleaved(shrunk))
	if len(t.Delays) > 0 {
		t = e.withDelaysAsOneLateTurn(t)
	}
	failed, run := e.trialOf(t, recurs)(t.Interleaving)
	if !failed && e.cutShort && (e.needsScheduler() || e.allSamples(isInterleaved)) {
		return e.unknown(t), true // out of time: t is the simplest trial that failed, and it still replays
	}
	if !failed {
		return Diagnosis{}, false
	}
	var d Diagnosis
	switch {
	case e.raceWasCaught():
		d = e.dataRace(t)
	case isForced && len(t.Interleaving.Switches) == 0 && !e.needsScheduler() && (needsMore(t) || len(e.drawnSources(t)) > 0 && e.seedsMatter(t)):
		d = Diagnosis{Cause: vary.UnknownCause, Replay: t, tentative: true} // most likely the order plays no part
	case isForced && len(t.Interleaving.Switches) == 0:
		d = e.explainDefaultOrder(t)
	default:
		d = e.explainSwitches(t, run)
	}
	if induced, found := e.causedByScheduler(d, run); found {
		return induced, true
	}
	return d, true
}

func (e *experiments) withFewestConditions(t Trial) Trial {
	sources := droppable().Without(vary.Interleave)
	if e.raceWasCaught() {
		sources = sources.Without(vary.Race)
	}
	bare := t.without(sources...)
	if !bare.sameConditions(t) && e.failsTimes(bare, 2) {
		t = bare
	}
	t = e.dropNeedless(t, sources)
	if len(t.Tests) > 1 {
		t = e.fewestPartners(t)
	}
	return t
}

// needsMore reports a trial with other tests or other unseeded sources than the interleaving.
func needsMore(t Trial) bool { return len(t.Sources().Unseeded()) > 1 || len(t.Tests) > 1 }

// withSeedThatNeedsLess does without a second run or other tests, which may only have given the test another order.
func (e *experiments) withSeedThatNeedsLess(t Trial) Trial {
	const seeds = 60
	if t.Repeat <= 1 && len(t.Tests) <= 1 {
		return t
	}
	failsInDefaultOrder, _ := e.trialOf(t, recurs)(t.Interleaving.Following())
	if failsInDefaultOrder {
		return t
	}
	alone := t.without(vary.Repeat, vary.Order, vary.Schedule)
	alone.Tests = e.widest()
	for n, goOn := 0, e.within(8); n < seeds && goOn(); n++ {
		alone = alone.reseeded(e.freshSeeds())
		alone.Conditions = e.Plan.Turn(alone.Conditions, vary.Interleave, n)
		if e.failsTimes(alone, 2) {
			return withSeedsSpelled(alone)
		}
	}
	return t
}

// withDelaysAsOneLateTurn lets the story tell what the schedule source's delays did.
func (e *experiments) withDelaysAsOneLateTurn(t Trial) Trial {
	undelayed := t.without(vary.Schedule)
	try := e.trialOf(undelayed, recurs)
	late, found := interleave.FindLateTurn(try, t.Interleaving, min(t.totalDelay(), e.Plan.Delay))
	if !found {
		return t
	}
	late, _ = interleave.Shrink(try, late)
	return undelayed.interleaved(late)
}

// explainSwitches explains a trial that passes in the default order.
func (e *experiments) explainSwitches(t Trial, run *overlay.Interleaving) Diagnosis {
	control := t.interleaved(t.Interleaving.Following())
	d := Diagnosis{Cause: vary.Interleave.Cause, Replay: t, Site: srcfile.Line(interleave.WindowLine(run))}
	if e.every(control.job(), 2, passes) { // or else it fails in another way
		d.Control = &control
	}
	if len(t.Tests) > 1 && len(e.partners(t)) <= vary.MaxSequence {
		d.Evidence.Partners = e.partners(t)
	}
	d.Evidence.Repeated = t.Repeat > 1
	if len(run.Departures) == 1 && run.Departures[0].Late > 0 {
		d = e.asLateness(d, run)
	}
	// The order may only have decided which goroutine takes which random number.
	d.tentative = !e.needsScheduler() && e.drawnSources(t).Has(vary.Rand) && e.seedsMatter(t)
	if len(t.Delays) > 0 && d.Site.File == "" {
		d.Site = lineOf(t.Delays[0].Site)
	}
	return d
}

// asLateness describes a lone late turn as the schedule source describes a delay.
func (e *experiments) asLateness(d Diagnosis, run *overlay.Interleaving) Diagnosis {
	late := run.Departures[0]
	kind := vary.Before
	switch {
	case late.From.Kind == overlay.Starts:
		kind = vary.Go
	case late.From.Reason == "sleep", late.From.Kind == overlay.SetsTimer:
		kind = vary.Timer
	case late.From.Kind == overlay.Blocks, late.From.Kind == overlay.AfterSync, late.From.Kind == overlay.AfterFileCall:
		kind = vary.After
	}
	d.Cause, d.Evidence.MarginMicros = vary.Schedule.Cause, max(1, late.Late.Microseconds())
	d.Evidence.Delays = []report.Delay{{Kind: string(kind), At: e.Tree.At(d.Site), Pass: interleave.Pass(run, late.From), Micros: d.Evidence.MarginMicros}}
	deadline := srcfile.Line(interleave.Deadline(run))
	switch {
	case deadline.File == "":
	case late.From.Kind == overlay.ReadsClock:
		d.Related, d.Site = []Place{{d.Site, "reads the clock too late"}}, deadline
	default:
		d.Related = []Place{{deadline, "sets the deadline"}}
	}
	d.Evidence.Deadline, d.Evidence.Select = e.Tree.At(deadline), e.decidingSelect(d.Replay)
	// At the margin itself, the smallest edit would make the replay pass.
	longer := late.Switch
	longer.Late = min(2*late.Late, max(e.Plan.Delay, late.Late))
	roomier := d.Replay.interleaved(d.Replay.Interleaving.Following(longer))
	if e.failsTimes(roomier, 2) {
		d.Replay = roomier
	}
	return d
}

// explainDefaultOrder explains a trial that fails with no forced switch, by finding what makes it pass.
func (e *experiments) explainDefaultOrder(t Trial) Diagnosis {
	d := Diagnosis{Cause: vary.UnknownCause, Replay: t, tentative: e.sample.Symptom != report.Leak}
	if needsMore(t) {
		return d
	}
	for _, explainer := range []Explainer{selectExplainer(), mapExplainer(), randExplainer()} {
		if byDraw, shown := explainer.explainUnset(e, t); shown {
			return byDraw
		}
	}
	passing, found := first(e.withOtherOrders(t), func(other Trial) bool { return e.every(other.job(), 2, passes) })
	if !found && e.cutShort {
		d.tentative = d.tentative && !e.needsScheduler()
		return d
	}
	if !found {
		// A failure that real runs get past depends on something that no interleaving gives.
		d.Evidence.Pattern, d.tentative = report.AlwaysFails, d.tentative && (e.sample.Key != failure.HangKey || len(e.Passing) > 0)
		return d
	}
	passing.Interleaving, _ = interleave.Shrink(e.trialOf(passing, passes), passing.Interleaving)
	_, run := e.trialOf(passing, passes)(passing.Interleaving)
	return Diagnosis{
		Cause: vary.Interleave.Cause, Replay: t, Control: &passing, Site: srcfile.Line(interleave.WindowLine(run)),
		Evidence: report.Evidence{Pattern: report.FailsUnlessPaused},
	}
}

// withOtherOrders yields t with each goroutine starting before the others, and then with fresh seeds.
func (e *experiments) withOtherOrders(t Trial) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		_, run := e.trialOf(t, recurs)(t.Interleaving)
		var orders []vary.Interleaving
		for _, switches := range interleave.EachStartingFirst(run) {
			orders = append(orders, t.Interleaving.Following(switches...))
		}
		for n := range otherSeedTries {
			orders = append(orders, e.Plan.Turn(vary.Conditions{}, vary.Interleave, n).Interleaving)
		}
		goOn := e.within(8)
		for _, order := range orders {
			if !goOn() || !yield(t.interleaved(order)) {
				return
			}
		}
	}
}

// withoutIdleSeeds makes the replay shorter: a draw with no seed of its own takes the interleaving's.
func (e *experiments) withoutIdleSeeds(d Diagnosis) Diagnosis {
	bare := d.Replay.without(vary.All().Seeded().Without(d.Cause.Source())...)
	bare.RapidSeed = d.Replay.RapidSeed
	if e.failsTimes(bare, 2) {
		d.Replay = bare
		return d
	}
	d.Replay = d.Replay.without(vary.All().Seeded().Without(e.drawnSources(d.Replay)...)...)
	return d
}
