package diagnose

import (
	"time"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// This file explains failures that need a coarse clock, or file times that lag it.

// explainResolution takes a trial that needs its resolution.
func (e *experiments) explainResolution(t Trial) (Diagnosis, bool) {
	for _, simpler := range []vary.Conditions{{Resolution: time.Microsecond}, {Resolution: t.Resolution}} {
		if e.alwaysFails(t.with(vary.Clock, simpler)) {
			t = t.with(vary.Clock, simpler)
			break
		}
	}
	fine := t
	fine.Resolution = 0
	if !e.differs(t, fine) {
		return Diagnosis{}, false
	}
	d := Diagnosis{Cause: vary.Clock.Cause, Evidence: report.Evidence{Pattern: report.EqualReads}, Replay: t, Control: &fine}
	if t.Resolution <= time.Microsecond {
		d.Evidence.Pattern = report.WholeMicroseconds
	}
	return e.withReadingLine(d, t, overlay.Split{Kind: vary.CoarseRead}), true
}

// explainFileLag shows that a test compares a file's time with the clock: at the start of a second, or at any time.
func (e *experiments) explainFileLag(t Trial) (Diagnosis, bool) {
	trace := e.trace(t)
	fileReads := trace.Sites(vary.FileTimeRead)
	if len(fileReads) == 0 {
		return Diagnosis{}, false
	}
	d := Diagnosis{Cause: vary.Clock.Cause, Evidence: report.Evidence{Pattern: report.FileTimeLags}}
	anyTime, unlagged := t.with(vary.Clock, vary.Conditions{FileLag: t.FileLag}), t.without(vary.Clock)
	if e.alwaysFails(anyTime) {
		d.Replay, d.Control = anyTime, &unlagged
		return d.pointingTo(fileReads, trace), e.differs(anyTime, unlagged)
	}
	t.Step = vary.Step{Read: 1, By: time.Nanosecond}
	t = e.dropNeedless(t, vary.Sources{vary.Zone})
	midSecond := t.at(t.Clock.Add(time.Second / 2))
	if t.Clock.IsZero() || !e.alwaysFails(t) || !e.differs(t, midSecond) {
		return Diagnosis{}, false
	}
	d.Replay, d.Control, d.Evidence.Boundary = t, &midSecond, "second"
	reads := e.trace(t).Reads
	if len(reads) > 0 {
		d.Site, d.Related = lineOf(reads[0].Site), []Place{{lineOf(fileReads[0]), "reads the file's time"}}
	}
	return d, true
}

func describeResolution(d Diagnosis) (s sentences, described bool) {
	switch ev := d.Evidence; {
	case ev.Pattern == report.EqualReads:
		return sentences{detail: "fails when two reads of the clock are equal, as they can be on Windows and macOS", control: "with this machine's clock"}, true
	case ev.Pattern == report.WholeMicroseconds:
		return sentences{detail: "fails when the clock shows whole microseconds, as it does on macOS", control: "with this machine's clock"}, true
	case ev.Pattern == report.FileTimeLags && ev.Boundary != "":
		return sentences{
			detail:  "fails at the start of a second, when a new file's time lags the clock and falls in the second before",
			control: "in the middle of a second",
		}, true
	case ev.Pattern == report.FileTimeLags:
		return sentences{detail: "fails when a new file's time lags the clock by " + d.Replay.FileLag.String() + ", as it can on Linux", control: "without the lag"}, true
	}
	return sentences{}, false
}
