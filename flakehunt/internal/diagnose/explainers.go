package diagnose

import (
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// An Explainer holds the experiments that show one source to be a failure's cause. Each is in a file of its own.
type Explainer struct {
	Source *vary.Source

	// needs reports whether a trial that cannot be simplified further depends on the source.
	// If it is nil, that is whenever the trial sets an unseeded source.
	needs func(e *experiments, t Trial) bool
	// explain takes such a trial, and confirms the cause with a control.
	explain func(e *experiments, t Trial) (Diagnosis, bool)

	// explainUnset takes a trial that fails with nothing set but seeds, and looks for a value of the source that
	// makes it pass. It may be nil. Those with a lower unsetOrder are asked first.
	explainUnset func(e *experiments, t Trial) (Diagnosis, bool)
	unsetOrder   int

	// byRate, if not nil, completes the diagnosis of a failure that the source makes more frequent, but not certain.
	byRate func(e *experiments, d Diagnosis) Diagnosis

	// describe turns the evidence into sentences. The finding points to the line at.
	describe func(d Diagnosis, at string) sentences
}

// sentences are a diagnosis in words.
type sentences struct {
	// detail follows the cause's name, and control follows "passes".
	detail, control string
	related         []report.Place
}

// explainers has one for each source. If a failure needs several sources, the first of them is its cause.
func explainers() []Explainer {
	return []Explainer{
		raceExplainer(), memoryExplainer(), interleaveExplainer(), scheduleExplainer(), orderExplainer(), repeatExplainer(),
		clockExplainer(), zoneExplainer(), ioExplainer(), gcExplainer(), dirExplainer(), envExplainer(), cpuExplainer(),
		// A random number can decide a map's keys or a select's cases, so it comes after them.
		selectExplainer(), mapExplainer(), randExplainer(),
	}
}
