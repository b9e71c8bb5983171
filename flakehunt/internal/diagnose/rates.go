package diagnose

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/snag/snag/flakehunt/internal/report"
)

// explainByRate names a condition that makes a rechecked failure much more frequent, though never certain.
func (e *experiments) explainByRate(d Diagnosis) (Diagnosis, bool) {
	const fewestFailures, significant = 5, 0.005
	for _, explainer := range explainers() {
		source := explainer.Source
		if explainer.byRate == nil || d.Reproduced < fewestFailures || !d.Replay.Uses(source) {
			continue
		}
		rates := report.Rates{With: d.Replay.spellable().Only(source).String(), Failed: d.Reproduced, Runs: d.Tried}
		control := d.Replay.without(source).exclusiveJob()
		for ; rates.ControlRuns < d.Tried+10 && rates.ControlFailed < d.Reproduced/2 && !e.outOfTime(); rates.ControlRuns++ {
			if e.run(control) == recurs {
				rates.ControlFailed++
			}
		}
		if fisher(rates.Failed, rates.Runs, rates.ControlFailed, rates.ControlRuns) < significant {
			d.Cause, d.Evidence = source.Cause, report.Evidence{Rates: rates}
			return explainer.byRate(e, d), true
		}
	}
	return d, false
}

// fisher is the chance that the first of two series would get at least its share of the failures if their rates were equal.
func fisher(failed, runs, controlFailed, controlRuns int) (p float64) {
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	all := failed + controlFailed
	for k := failed; k <= min(all, runs); k++ {
		p += math.Exp(choose(runs, k) + choose(controlRuns, all-k) - choose(runs+controlRuns, all))
	}
	return p
}
