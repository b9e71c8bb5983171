package diagnose

import (
	"fmt"
	"slices"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/tally"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func isVaried(s tally.Sample) bool { return !s.Conditions.Plain() }

// ruledOut lists the sources that were shown not to decide a failure: the test both passed and failed with one
// value of the source or, if it always fails, it failed with several.
func (e *experiments) ruledOut(pattern report.Pattern) vary.Sources {
	var failed, passed []Trial
	for _, sample := range e.Suspect.Samples {
		failed = append(failed, Trial{Conditions: sample.Conditions, Tests: e.company(sample)})
	}
	for _, r := range e.records {
		t := Trial{Conditions: r.job.Conditions, Tests: r.job.Tests}
		if r.answers[recurs] > 0 && r.job.Split.Kind == "" && !r.job.Marks.On() {
			failed = append(failed, t)
		}
		if r.answers[passes] > 0 && r.job.Split.Kind == "" && !r.job.Marks.On() {
			passed = append(passed, t)
		}
	}
	return e.Plan.Vary.Where(func(source *vary.Source) bool {
		failing := valuesOf(source, failed)
		switch {
		case pattern == report.AlwaysFails:
			return len(failing) > 1
		case source == vary.Schedule: // equal delays do not give equal timing
			return e.sweptAllSites
		}
		return slices.ContainsFunc(valuesOf(source, passed), func(value string) bool { return slices.Contains(failing, value) })
	})
}

// valuesOf lists the distinct values that the trials give a source. Without a seed, a seeded source has no known value.
func valuesOf(source *vary.Source, trials []Trial) []string {
	var values []string
	for _, t := range trials {
		switch {
		case source == vary.Order:
			values = append(values, fmt.Sprint(t.Only(source), t.Tests))
		case t.Uses(source) || !source.Seeded:
			values = append(values, t.Only(source).String())
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
