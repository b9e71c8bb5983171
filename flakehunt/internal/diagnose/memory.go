package diagnose

import "github.com/snag/snag/flakehunt/internal/vary"

func memoryExplainer() Explainer {
	return Explainer{
		Source:  vary.Memory,
		explain: func(e *experiments, t Trial) (Diagnosis, bool) { return e.confirm(t, vary.Memory) },
		describe: func(d Diagnosis, _ string) sentences {
			return sentences{detail: "needs more than " + d.Replay.Memory.String(), control: "without the cap"}
		},
	}
}
