package diagnose

import (
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func raceExplainer() Explainer {
	return Explainer{
		Source:  vary.Race,
		needs:   func(e *experiments, t Trial) bool { return t.Race || e.raceWasCaught() },
		explain: (*experiments).explainRace,
		byRate: func(_ *experiments, d Diagnosis) Diagnosis {
			d.Cause = vary.RaceBuild
			return d
		},
		describe: func(d Diagnosis, _ string) sentences {
			switch {
			case d.Cause == vary.RaceBuild:
				return sentences{detail: "fails only when built with -race, though the detector reports no race", control: "without the race detector"}
			case d.Control != nil:
				return sentences{detail: "the detector also reports a race between " + and(d.Evidence.Accesses), control: "without the race detector"}
			}
			return sentences{}
		},
	}
}

// raceWasCaught reports a failure in which the detector or the runtime has itself caught the race.
func (e *experiments) raceWasCaught() bool {
	return e.sample.Symptom == report.Race || e.sample.ConcurrentMapUse
}

func (e *experiments) dataRace(t Trial) Diagnosis { return e.raceOf(e.sample, t) }

func (e *experiments) raceOf(f runner.Failure, t Trial) Diagnosis {
	d := Diagnosis{Cause: vary.Race.Cause, Site: f.At, Replay: t}
	for _, line := range []srcfile.Line{f.At, f.Also} {
		if line.File != "" && f.Symptom == report.Race {
			d.Evidence.Accesses = append(d.Evidence.Accesses, e.Tree.At(line))
		}
	}
	return d
}

// explainRace explains a race, or an ordinary failure that needs the race build.
// The second is a finding even if the detector reports nothing, because `go test -race` shows it too.
func (e *experiments) explainRace(t Trial) (Diagnosis, bool) {
	if e.raceWasCaught() {
		return e.dataRace(t), true
	}
	e.try(t)
	for _, f := range e.last.Failures {
		if f.Symptom == report.Race && vary.TopLevel(f.Test) == vary.TopLevel(e.Suspect.Test) {
			d := e.raceOf(f, t)
			d.Control, d.tentative = new(t.without(vary.Race)), true
			return d, true
		}
	}
	d, shown := e.confirm(t, vary.Race)
	// The slower build may only have made something late, and a delay would say more.
	d.Cause, d.tentative = vary.RaceBuild, true
	return d, shown
}
