package merge

import "github.com/snag/snag/flakehunt/internal/report"

// Baseline marks the findings of r that an earlier report also has, and lists as gone
// the earlier ones whose tests ran in r without that failure. A nil earlier report has none.
func Baseline(r, earlier *report.Report) {
	if earlier == nil {
		earlier = &report.Report{}
	}
	known, current := map[string]bool{}, map[string]bool{}
	for _, f := range earlier.Findings {
		known[f.ID] = true
	}
	for i := range r.Findings {
		r.Findings[i].Known = known[r.Findings[i].ID]
		current[r.Findings[i].ID] = true
	}
	r.Gone = nil
	runs := judgedRuns(r)
	for _, f := range earlier.Findings {
		if !current[f.ID] && runs[testKey{f.Package, f.Test}] > 0 {
			r.Gone = append(r.Gone, f)
		}
	}
}
