package diagnose

import (
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// among is t with only the suspect's top-level test and the given others, in t's own order.
func (l *lab) among(t Trial, others []string) Trial {
	kept := map[string]bool{vary.TopLevel(l.Suspect.Test): true}
	for _, test := range others {
		kept[test] = true
	}
	t.Tests = slices.DeleteFunc(slices.Clone(t.Tests), func(test string) bool { return !kept[test] })
	return t
}

func (l *lab) partners(t Trial) []string {
	return slices.DeleteFunc(slices.Clone(t.Tests), func(test string) bool { return test == vary.TopLevel(l.Suspect.Test) })
}

// narrowed keeps the fewest other tests that still give the answer. Leaving tests out does not change the order of the rest.
func (l *lab) narrowed(t Trial, want answer) Trial {
	if alone := l.among(t, nil); l.every(l.job(alone), l.repeats(), want) {
		return alone
	}
	fewest := l.among(t, minimal(l.partners(t), func(others []string) bool { return l.try(l.among(t, others)) == want }))
	if !l.every(l.job(fewest), 2, want) {
		return t
	}
	// Names outlast a shuffle seed, which means another order once a test is added.
	fewest.Tests = slices.Clone(l.last.Order)
	if len(fewest.Tests) <= gotest.MaxSequence {
		fewest.Shuffle, fewest.Sequence = 0, fewest.Tests
	}
	return fewest
}

func (l *lab) fewestPartners(t Trial) Trial {
	t = l.narrowed(t, recurs)
	if len(t.Tests) == 1 {
		return t.without(vary.Order)
	}
	// A later test spoils the second run; put first, it spoils the first.
	if once := t.without(vary.Repeat); t.Repeat > 1 && t.Sequence != nil {
		once.Tests = append(l.partners(t), vary.TopLevel(l.Suspect.Test))
		if once.Sequence = once.Tests; l.fails(once) {
			return once
		}
	}
	return t
}

// polluted explains a failure that needs other tests.
func (l *lab) polluted(t Trial) (Diagnosis, bool) {
	d := Diagnosis{Cause: report.TestOrder, Partners: l.partners(t), Replay: t, Control: "alone"}
	names := and(d.Partners)
	switch top := vary.TopLevel(l.Suspect.Test); {
	case len(d.Partners) > gotest.MaxSequence:
		d.Detail, d.Partners, d.tentative = "fails only among other tests, but no few of them are to blame", nil, true
	case l.sample.Also.File != "" && t.Tests[len(t.Tests)-1] != top:
		d.Detail = "its goroutine outlives it, and panics while " + names + " keeps the process alive"
	case t.Tests[len(t.Tests)-1] == top:
		d.Detail = "fails after " + names
	default:
		d.Detail = "fails when it runs together with " + names
	}
	return d, l.differs(t, l.among(t, nil).without(vary.Order))
}

// needsSetter explains a test that fails alone and passes after certain others.
func (l *lab) needsSetter(t Trial) (Diagnosis, bool) {
	const mostOrders = 3
	if len(t.Tests) != 1 || t.Tests[0] != vary.TopLevel(t.Tests[0]) || len(l.Order) < 2 {
		return Diagnosis{}, false
	}
	var tried []int64
	for _, r := range l.Passing {
		among := t
		among.Tests, among.Shuffle = l.Order, r.Conditions.Shuffle
		if slices.Contains(tried, among.Shuffle) || len(tried) == mostOrders {
			continue
		}
		if tried = append(tried, among.Shuffle); !l.every(l.job(among), 2, passes) {
			continue
		}
		among = l.narrowed(among, passes)
		if setters := l.partners(among); len(setters) > 0 && len(setters) <= gotest.MaxSequence && l.differs(t, among) {
			t.Alone = true
			return Diagnosis{
				Cause: report.TestOrder, Detail: "fails unless it runs after " + and(setters),
				Partners: setters, Replay: t, Control: "after " + and(setters),
			}, true
		}
	}
	return Diagnosis{}, false
}

func and(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
