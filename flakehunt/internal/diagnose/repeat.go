package diagnose

import "github.com/snag/snag/flakehunt/internal/vary"

func repeatExplainer() Explainer {
	return Explainer{
		Source:  vary.Repeat,
		explain: func(e *experiments, t Trial) (Diagnosis, bool) { return e.confirm(t, vary.Repeat) },
		describe: func(Diagnosis, string) sentences {
			return sentences{detail: "fails when run a second time in one process, as with go test -count=2", control: "the first time"}
		},
	}
}
