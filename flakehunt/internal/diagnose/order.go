package diagnose

import (
	"iter"
	"slices"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func orderExplainer() Explainer {
	return Explainer{
		Source: vary.Order,
		// A failure outside any test has no partners to narrow. Its shuffle is the cause only if nothing else is left.
		needs: func(_ *experiments, t Trial) bool {
			return len(t.Tests) > 1 || t.Shuffle != 0 && len(t.Sources().Unseeded()) == 1
		},
		explain:    (*experiments).explainOrder,
		unsetOrder: 1,
		explainUnset: func(e *experiments, t Trial) (Diagnosis, bool) {
			if d, shown := e.explainSpecOrder(t); shown {
				return d, true
			}
			return e.explainMissingSetUp(t)
		},
		describe: describeOrder,
	}
}

func describeOrder(d Diagnosis, at string) sentences {
	names := and(d.Evidence.Partners)
	switch d.Evidence.Pattern {
	case report.FailsAfter:
		return sentences{detail: "fails after " + names + describeStates(d, at), control: "alone"}
	case report.FailsBeside:
		return sentences{detail: "fails when it runs together with " + names + describeStates(d, at), control: "alone"}
	case report.OutlivesTest:
		return sentences{detail: "its goroutine outlives it, and panics while " + names + " keeps the process alive", control: "alone"}
	case report.ManyPartners:
		return sentences{detail: "fails only among other tests, but no small set of tests causes it", control: "alone"}
	case report.NeedsPartners:
		return sentences{detail: "fails unless it runs after " + names + describeStates(d, at), control: "after " + names}
	case report.SpecOrder:
		return sentences{detail: "fails in some of Ginkgo's orders", control: d.controlWith(vary.Order)}
	}
	return sentences{detail: "fails in some orders of the tests", control: "in source order"}
}

// among is t with only the suspect's top-level test and the given others, in t's own order.
func (e *experiments) among(t Trial, others []string) Trial {
	kept := map[string]bool{vary.TopLevel(e.Suspect.Test): true}
	for _, test := range others {
		kept[test] = true
	}
	dropped := func(test string) bool { return !kept[test] }
	t.Tests, t.Sequence = slices.DeleteFunc(slices.Clone(t.Tests), dropped), slices.DeleteFunc(slices.Clone(t.Sequence), dropped)
	if len(t.Sequence) < 2 {
		t.Sequence = nil
	}
	return t
}

func (e *experiments) partners(t Trial) []string {
	return slices.DeleteFunc(slices.Clone(t.Tests), func(test string) bool { return test == vary.TopLevel(e.Suspect.Test) })
}

// narrowed keeps the fewest other tests that still give the answer. Leaving tests out does not change the order of the rest.
func (e *experiments) narrowed(t Trial, want answer) Trial {
	alone := e.among(t, nil)
	if e.every(alone.job(), e.repeats(), want) {
		return alone
	}
	fewest := e.among(t, minimal(e.partners(t), func(others []string) bool {
		// On a busy machine, a delay can miss in one run.
		return e.try(e.among(t, others)) == want || len(t.Delays) > 0 && e.try(e.among(t, others)) == want
	}))
	if want == recurs {
		fewest = e.withoutNeedlessPartners(fewest)
	}
	if !e.every(fewest.job(), 2, want) && (len(t.Delays) == 0 || !e.failsWithin(fewest, e.repeats())) {
		return t
	}
	// Names outlast a shuffle seed, which means another order once a test is added.
	fewest.Tests = slices.Clone(e.recordOf(fewest.job()).order)
	if len(fewest.Tests) <= vary.MaxSequence {
		fewest.Shuffle, fewest.Sequence = 0, fewest.Tests
	}
	return fewest
}

// withoutNeedlessPartners drops each partner without which the failure comes even once. One run that
// passes by chance is enough to make a search keep a test that plays no part.
func (e *experiments) withoutNeedlessPartners(t Trial) Trial {
	if len(e.partners(t)) > 2*vary.MaxSequence {
		return t
	}
	for _, partner := range e.partners(t) {
		others := slices.DeleteFunc(e.partners(t), func(test string) bool { return test == partner })
		if len(others) > 0 && e.failsWithin(e.among(t, others), e.repeats()+1) {
			t = e.among(t, others)
		}
	}
	return t
}

func (e *experiments) fewestPartners(t Trial) Trial {
	t = e.narrowed(t, recurs)
	if len(t.Tests) == 1 {
		return t.without(vary.Order)
	}
	if t.Repeat <= 1 || t.Sequence == nil {
		return t
	}
	// A later test spoils the second run; put first, it spoils the first.
	once := t.without(vary.Repeat)
	once.Tests = append(e.partners(t), vary.TopLevel(e.Suspect.Test))
	once.Sequence = once.Tests
	if e.alwaysFails(once) {
		return once
	}
	return t
}

// explainOrder explains a failure that needs other tests.
func (e *experiments) explainOrder(t Trial) (Diagnosis, bool) {
	if len(t.Tests) <= 1 {
		return e.confirm(t, vary.Order)
	}
	alone := e.among(t, nil).without(vary.Order)
	d := Diagnosis{Cause: vary.Order.Cause, Evidence: report.Evidence{Partners: e.partners(t)}, Replay: t, Control: &alone}
	switch runsLast := t.Tests[len(t.Tests)-1] == vary.TopLevel(e.Suspect.Test); {
	case len(d.Evidence.Partners) > vary.MaxSequence:
		d.Evidence, d.tentative = report.Evidence{Pattern: report.ManyPartners}, true
	case runsLast:
		d.Evidence.Pattern = report.FailsAfter
	case e.sample.Also.File != "":
		d.Evidence.Pattern = report.OutlivesTest
	default:
		d.Evidence.Pattern = report.FailsBeside
	}
	if !e.differs(t, alone) {
		return d, false
	}
	if d.Evidence.Pattern == report.FailsAfter || d.Evidence.Pattern == report.FailsBeside {
		d = e.withPollutingLine(d, t, recurs)
	}
	return d, true
}

// explainMissingSetUp explains a test that fails alone and passes after certain others.
func (e *experiments) explainMissingSetUp(t Trial) (Diagnosis, bool) {
	const mostOrders = 3
	if !e.abilities.SelectsTests || len(t.Tests) != 1 || t.Tests[0] != vary.TopLevel(t.Tests[0]) || len(e.Order) < 2 {
		return Diagnosis{}, false
	}
	var shuffles []int64
	for _, r := range e.Passing {
		if len(shuffles) < mostOrders && !slices.Contains(shuffles, r.Conditions.Shuffle) {
			shuffles = append(shuffles, r.Conditions.Shuffle)
		}
	}
	for _, shuffle := range shuffles {
		passing := t
		passing.Tests, passing.Shuffle = e.Order, shuffle
		if !e.every(passing.job(), 2, passes) {
			continue
		}
		passing = e.narrowed(passing, passes)
		partners := e.partners(passing)
		if len(partners) > 0 && len(partners) <= vary.MaxSequence && e.differs(t, passing) {
			t.Alone = true
			d := Diagnosis{Cause: vary.Order.Cause, Evidence: report.Evidence{Pattern: report.NeedsPartners, Partners: partners}, Replay: t, Control: &passing}
			return e.withPollutingLine(d, passing, passes), true
		}
	}
	return Diagnosis{}, false
}

func (e *experiments) explainSpecOrder(t Trial) (Diagnosis, bool) {
	if t.GinkgoSeed == 0 {
		return Diagnosis{}, false
	}
	passing, found := first(e.withOtherSpecOrders(t), e.alwaysPasses)
	d := Diagnosis{Cause: vary.Order.Cause, Evidence: report.Evidence{Pattern: report.SpecOrder}, Replay: t, Control: &passing}
	return d, found && e.differs(t, passing)
}

func (e *experiments) withOtherSpecOrders(t Trial) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		for range otherSeedTries {
			t.GinkgoSeed = e.freshSeeds().GinkgoSeed
			if !yield(t) {
				return
			}
		}
	}
}
