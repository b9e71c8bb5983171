package merge

import "github.com/snag/snag/flakehunt/internal/report"

// Baseline marks the findings of r that an earlier report also has, and lists as gone
// the earlier ones whose tests ran in r without that failure. A nil earlier report has none.
func Baseline(r, earlier *report.Report) {
	if earlier == nil {
		earlier = &report.Report{}
	}
	known, current := IDs(earlier), IDs(r)
	for i := range r.Findings {
		r.Findings[i].Known = known[r.Findings[i].ID]
	}
	r.Gone = nil
	runs := judgedRuns(r)
	for _, f := range earlier.Findings {
		if !current[f.ID] && runs[testKey{f.Package, f.Test}] > 0 {
			r.Gone = append(r.Gone, f)
		}
	}
}

// IDs is the set of a report's findings. A nil report has none.
func IDs(r *report.Report) map[string]bool {
	ids := map[string]bool{}
	if r != nil {
		for _, f := range r.Findings {
			ids[f.ID] = true
		}
	}
	return ids
}
