package diagnose

import (
	"slices"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// explainBeforeInterleaving tries the two causes that an interleaving can bring about too, but would name less well:
// a reader that wakes between two writes, and a file's time that differs from the clock.
func (e *experiments) explainBeforeInterleaving() (Diagnosis, bool) {
	if !slices.ContainsFunc(e.Suspect.Samples, isInterleaved) {
		return Diagnosis{}, false
	}
	var shortRead, fileLag vary.Conditions
	for _, c := range e.Suspect.Conditions() {
		shortRead.ShortReads = shortRead.ShortReads || c.ShortReads
		if c.FileLag != 0 {
			fileLag = c.Only(vary.Clock)
			fileLag.Step.Each = false
		}
	}
	for _, conditions := range []vary.Conditions{shortRead, fileLag} {
		t := Trial{Conditions: conditions, Tests: e.narrowest()}
		if t.Plain() || !e.failsReliably(t) {
			continue
		}
		d, shown := e.findCause(t)
		if shown && (d.Evidence.Pattern == report.ShortRead || d.Evidence.Pattern == report.FileTimeLags) {
			d = e.measure(d)
			return d, d.reliable()
		}
	}
	return Diagnosis{}, false
}
