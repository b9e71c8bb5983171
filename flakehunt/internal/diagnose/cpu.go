package diagnose

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func cpuExplainer() Explainer {
	return Explainer{
		Source:  vary.CPU,
		explain: func(e *experiments, t Trial) (Diagnosis, bool) { return e.explainCPU(t, t.without(vary.CPU)) },
		// Last: the count changes the timing of every concurrent test, and a delay says more about those.
		unsetOrder: 5,
		explainUnset: func(e *experiments, t Trial) (Diagnosis, bool) {
			passing, found := e.passingValue(t, vary.CPU)
			if !found {
				return Diagnosis{}, false
			}
			return e.explainCPU(t, passing)
		},
		byRate: func(_ *experiments, d Diagnosis) Diagnosis { return d },
		describe: func(d Diagnosis, _ string) sentences {
			failing := cmp.Or(strings.Join(d.Evidence.Values.Failing, ", "), strconv.Itoa(d.Replay.CPU))
			passing := cmp.Or(strings.Join(d.Evidence.Values.Passing, ", "), strconv.Itoa(d.Control.CPU))
			return sentences{detail: fmt.Sprintf("fails with GOMAXPROCS %s; passes with %s", failing, passing), control: d.controlWith(vary.CPU)}
		},
	}
}

// explainCPU explains a failure that follows GOMAXPROCS.
func (e *experiments) explainCPU(t, passing Trial) (Diagnosis, bool) {
	t.CPU = cmp.Or(t.CPU, runtime.GOMAXPROCS(0))
	passing.CPU = cmp.Or(passing.CPU, runtime.GOMAXPROCS(0))
	if !e.differs(t, passing) {
		return Diagnosis{}, false
	}
	d := e.withReadingLine(Diagnosis{Cause: vary.CPU.Cause, Replay: t, Control: &passing}, t, overlay.Split{Kind: vary.ProcsRead, Other: uint64(passing.CPU)})
	var counts []string
	for _, count := range slices.Sorted(slices.Values([]int{1, 2, 3, 4, 8, 16, t.CPU, passing.CPU})) {
		counts = append(counts, strconv.Itoa(count))
	}
	d.Evidence.Values = e.survey(counts, func(count string) Trial {
		n, _ := strconv.Atoi(count)
		return t.with(vary.CPU, vary.Conditions{CPU: n})
	})
	// If no line reads the count, it may only have changed who runs first, and a delay would say more.
	d.tentative = d.Site.File == ""
	return d, true
}
