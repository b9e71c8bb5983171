package diagnose

import (
	"slices"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func lineOf(site vary.Site) srcfile.Line { return srcfile.Line{File: site.File, Number: site.Line} }

// splitGives reports whether n runs give the answer when only the chosen sites keep the trial's setting.
func (e *experiments) splitGives(t Trial, split overlay.Split, chosen []vary.Site, n int, want answer) bool {
	job := t.job()
	job.Split = split
	job.Split.Chosen = chosen
	return e.every(job, n, want)
}

// decisiveSites finds the fewest sites that give one answer with the trial's setting, and the other without.
// It names none unless the answer follows those sites every time.
func (e *experiments) decisiveSites(t Trial, trace *overlay.Trace, split overlay.Split, with, without answer) []vary.Site {
	sites := trace.Sites(split.Kind)
	if len(sites) == 0 || !e.splitGives(t, split, nil, 1, without) {
		return nil
	}
	sites = minimal(sites, func(chosen []vary.Site) bool { return e.splitGives(t, split, chosen, 1, with) })
	if !e.splitGives(t, split, sites, e.repeats(), with) || !e.splitGives(t, split, nil, e.repeats()-1, without) {
		return nil
	}
	return sites
}

// withBlamedSites points a diagnosis to the sites that must keep the failing setting while all others get the split's.
func (e *experiments) withBlamedSites(d Diagnosis, t Trial, trace *overlay.Trace, split overlay.Split) (Diagnosis, bool) {
	split.Chosen = e.decisiveSites(t, trace, split, recurs, passes)
	if split.Chosen == nil {
		return d, false
	}
	d.split = split
	return d.pointingTo(split.Chosen, trace), true
}

// withReadingLine points a diagnosis to the line whose reading of the setting matters, where that can be shown.
func (e *experiments) withReadingLine(d Diagnosis, t Trial, split overlay.Split) Diagnosis {
	trace := e.trace(t)
	d, blamed := e.withBlamedSites(d, t, trace, split)
	if blamed {
		return d
	}
	return d.pointingToOnlySite(split.Kind, trace)
}

// pointingToOnlySite points to the site of a kind if the trace has just one, which needs no telling apart.
func (d Diagnosis) pointingToOnlySite(kind vary.Kind, trace *overlay.Trace) Diagnosis {
	sites := trace.Sites(kind)
	if len(sites) != 1 {
		return d
	}
	return d.pointingTo(sites, trace)
}

// pointingTo makes the first site the diagnosis's line, and the rest related ones.
func (d Diagnosis) pointingTo(sites []vary.Site, trace *overlay.Trace) Diagnosis {
	if len(sites) == 0 {
		return d
	}
	d.Site = lineOf(sites[0])
	// The site may be in a small wrapper that says little by itself.
	i := slices.IndexFunc(trace.Visits, func(v vary.Visit) bool { return v.Site == sites[0] && v.Caller.File != "" })
	if i >= 0 && lineOf(trace.Visits[i].Caller) != d.Site {
		d.Related = append(d.Related, Place{lineOf(trace.Visits[i].Caller), "first called from here"})
	}
	for _, site := range sites[1:] {
		d.Related = append(d.Related, Place{lineOf(site), "takes part too"})
	}
	return d
}
