package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// A run is a report's run with its conditions parsed.
type run struct {
	index int
	vary.Conditions
	sources vary.Sources
}

func runsOf(p report.Package) []run {
	var runs []run
	for _, r := range p.Conditions {
		// A newer flakehunt may have written conditions that this one cannot draw.
		if c, err := vary.Parse(r.With); err == nil {
			runs = append(runs, run{r.Index, c, c.Sources()})
		}
	}
	return runs
}

// A strip shows one finding's failures among the runs that had each condition.
type strip struct {
	Rows  []stripRow
	Width int // the most runs in a row
	// SVG paths with a tick for each minute of the day at which a run's clock started.
	FailedAt, PassedAt string
}

type stripRow struct {
	Label        string
	Failed, Runs int
	Blamed       bool
}

// maxValues bounds the rows for single values of a source.
const maxValues = 8

func drawStrip(f report.Finding, runs []run) *strip {
	if len(runs) == 0 {
		return nil
	}
	failed, blamed := map[int]bool{}, f.Cause.Source()
	for _, index := range f.FailedRuns {
		failed[index] = true
	}
	bySource, byValue := map[string]stripRow{}, map[string]stripRow{}
	failedMinutes, passedMinutes := map[int]bool{}, map[int]bool{}
	for _, r := range runs {
		if len(r.sources) == 0 {
			count(bySource, "plain", failed[r.index])
		}
		for _, label := range r.labels(blamed) {
			count(bySource, label, failed[r.index])
		}
		clock := r.Clock.UTC()
		switch {
		case blamed != nil && blamed.FewValues && r.Uses(blamed):
			count(byValue, r.Only(blamed).String(), failed[r.index])
		case blamed == vary.Clock && !clock.IsZero() && failed[r.index]:
			failedMinutes[clock.Hour()*60+clock.Minute()] = true
		case f.Cause == vary.Clock.Cause && !clock.IsZero():
			passedMinutes[clock.Hour()*60+clock.Minute()] = true
		}
	}
	s := &strip{FailedAt: tickPath(failedMinutes, 0), PassedAt: tickPath(passedMinutes, 1)}
	if row, ok := bySource[fmt.Sprint(blamed)]; ok {
		row.Blamed = true
		s.Rows = append([]stripRow{row}, worstFirst(byValue)[:min(len(byValue), maxValues)]...)
		delete(bySource, row.Label)
	}
	s.Rows = append(s.Rows, worstFirst(bySource)...)
	for _, row := range s.Rows {
		s.Width = max(s.Width, row.Runs)
	}
	return s
}

// labels names the run's sources. The three seeds mostly come together, so they share a row unless one is blamed.
func (r run) labels(blamed *vary.Source) []string {
	seeds := vary.All().Seeded()
	labels := r.sources.Without(seeds.Without(blamed)...).Strings()
	if !seeds.Has(blamed) && slices.ContainsFunc(r.sources, seeds.Has) {
		labels = append(labels, "seeded")
	}
	return labels
}

func count(rows map[string]stripRow, label string, failed bool) {
	row := rows[label]
	row.Label = label
	row.Runs++
	if failed {
		row.Failed++
	}
	rows[label] = row
}

func worstFirst(rows map[string]stripRow) []stripRow {
	return slices.SortedFunc(maps.Values(rows), func(a, b stripRow) int {
		return cmp.Or(cmp.Compare(b.Failed*a.Runs, a.Failed*b.Runs), cmp.Compare(a.Label, b.Label))
	})
}

func tickPath(minutes map[int]bool, lane int) string {
	var path strings.Builder
	for _, minute := range slices.Sorted(maps.Keys(minutes)) {
		fmt.Fprintf(&path, "M%d %dv.85", minute, lane)
	}
	return path.String()
}
