package diagnose

import "github.com/snag/snag/flakehunt/internal/vary"

func repeatExplainer() Explainer {
	return Explainer{
		Source: vary.Repeat,
		explain: func(e *experiments, t Trial) (Diagnosis, bool) {
			d, shown := e.confirm(t, vary.Repeat)
			if !shown {
				return d, false
			}
			return e.withPollutingLine(d, t, recurs), true
		},
		describe: func(d Diagnosis, at string) sentences {
			return sentences{detail: "fails when run a second time in one process, as with go test -count=2" + describeStates(d, at), control: "the first time"}
		},
	}
}
