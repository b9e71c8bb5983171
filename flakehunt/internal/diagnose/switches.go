package diagnose

import (
	"slices"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// This file explains the sources that are made of a few switches: io and gc.

// A part is one switch of a source.
type part struct {
	only    vary.Conditions
	kind    vary.Kind
	pattern report.Pattern
	detail  func(line string) string
}

func ioExplainer() Explainer {
	return partsExplainer(vary.IO,
		part{vary.Conditions{ShortReads: true}, vary.StreamRead, report.ShortRead, func(line string) string {
			return "fails when the read at " + line + " returns only the first of several writes"
		}},
		part{vary.Conditions{TakenPorts: true}, vary.PortRelease, report.PortTaken, func(line string) string {
			return "fails when something else takes the port that " + line + " releases"
		}},
		part{vary.Conditions{LateExec: true}, vary.ProgramWrite, report.ForkedWhileWriting, func(line string) string {
			return "fails when another goroutine starts a process while " + line + " writes a program"
		}})
}

func gcExplainer() Explainer {
	return partsExplainer(vary.GC,
		part{vary.Conditions{DropsPooled: true}, vary.PoolGet, report.PoolDropped, func(line string) string {
			return "fails when the sync.Pool at " + line + " has dropped what it was given"
		}},
		part{vary.Conditions{Collects: true}, vary.Collection, report.Collected, func(line string) string {
			return "fails when a collection, with its finalizers, runs at " + line
		}})
}

func partsExplainer(source *vary.Source, parts ...part) Explainer {
	return Explainer{
		Source: source,
		explain: func(e *experiments, t Trial) (Diagnosis, bool) {
			for _, p := range parts {
				single := t.with(source, p.only)
				if !single.sameConditions(t) && !e.alwaysFails(single) {
					continue
				}
				d, shown := e.confirm(single, source)
				if !shown {
					return d, false
				}
				d.Evidence.Pattern = p.pattern
				return e.withReadingLine(d, single, overlay.Split{Kind: p.kind}), true
			}
			d, shown := e.confirm(t, source)
			if !shown {
				return d, false
			}
			return e.withOnlyActivePart(d, parts), true
		},
		byRate: func(e *experiments, d Diagnosis) Diagnosis { return e.withOnlyActivePart(d, parts) },
		describe: func(d Diagnosis, at string) sentences {
			s := sentences{detail: "fails with " + d.Replay.Only(source).String(), control: "without that"}
			i := slices.IndexFunc(parts, func(p part) bool { return p.pattern == d.Evidence.Pattern })
			switch {
			case i >= 0 && d.Evidence.Site != "":
				s.detail = parts[i].detail(lineInWords(d.Evidence.Site, at))
			case i >= 0:
				s.detail = parts[i].detail("some line")
			}
			return s
		},
	}
}

// withOnlyActivePart is for a failure that no single part makes certain. A part that the test never meets cannot be the reason.
func (e *experiments) withOnlyActivePart(d Diagnosis, parts []part) Diagnosis {
	trace := e.trace(d.Replay)
	active := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return len(trace.Sites(p.kind)) == 0 })
	if len(active) != 1 {
		return d
	}
	d.Evidence.Pattern = active[0].pattern
	return d.pointingToOnlySite(active[0].kind, trace)
}
