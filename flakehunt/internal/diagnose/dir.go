package diagnose

import (
	"slices"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func dirExplainer() Explainer {
	return Explainer{
		Source:       vary.Dir,
		explain:      (*experiments).explainDirOrder,
		unsetOrder:   3,
		explainUnset: (*experiments).explainDirOrder,
		describe: func(d Diagnosis, _ string) sentences {
			return sentences{detail: "fails for some orders in which a directory lists its entries", control: d.controlWith(vary.Dir)}
		},
	}
}

// explainDirOrder gives both the replay and the control an order of their own where it can, since the file system's differs between machines.
func (e *experiments) explainDirOrder(t Trial) (Diagnosis, bool) {
	if !e.mayVary(vary.Dir) {
		return Diagnosis{}, false
	}
	const orders = 6
	var ordered []Trial
	for n := range orders {
		ordered = append(ordered, t.with(vary.Dir, e.Plan.Turn(vary.Conditions{}, vary.Dir, n)))
	}
	if len(e.trace(ordered[0]).Sites(vary.DirRead)) == 0 {
		return Diagnosis{}, false
	}
	passing, found := first(slices.Values(append(ordered, t.without(vary.Dir))), e.alwaysPasses)
	if !found {
		return Diagnosis{}, false
	}
	if t.DirOrder == 0 {
		if failing, found := first(slices.Values(ordered), e.alwaysFails); found {
			t = failing
		}
	}
	if !e.alwaysFails(t) || !e.differs(t, passing) {
		return Diagnosis{}, false
	}
	d := Diagnosis{Cause: vary.Dir.Cause, Replay: t, Control: &passing}
	return e.withReadingLine(d, t, overlay.Split{Kind: vary.DirRead, Other: uint64(passing.DirOrder)}), true
}
