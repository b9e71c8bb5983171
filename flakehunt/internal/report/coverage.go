package report

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/internal/cli"
)

// DefaultMinRuns is the fewest runs that give a package a verdict, unless -min-runs says otherwise.
const DefaultMinRuns = 10

// Coverage says what a hunt tested and what it did not. It decides whether the exit status is 2,
// and every output shows it.
type Coverage struct {
	// Packages counts those that had a run, and Runs all their runs.
	Packages int `json:"packages"`
	Runs     int `json:"runs"`
	// Passed counts the tests that never failed. They passed from FewestPasses to MostPasses runs.
	Passed       int `json:"passed"`
	FewestPasses int `json:"fewest_passes"`
	MostPasses   int `json:"most_passes"`
	// Sources are those that some run set.
	Sources []SourceRuns `json:"sources"`
	// Summary is a sentence on what the passes rule out, or "" if no test passed.
	Summary string `json:"summary,omitempty"`
	Gaps    []Gap  `json:"gaps"`
}

// SourceRuns counts the runs that set one source, in all packages.
type SourceRuns struct {
	Source string `json:"source"`
	Runs   int    `json:"runs"`
}

// Gap is something that the hunt did not test.
type Gap struct {
	// Packages is empty if the gap is the whole hunt's.
	Packages []string `json:"packages,omitempty"`
	Test     string   `json:"test,omitempty"`
	// Sources are those that were not varied, if that is the gap.
	Sources []string `json:"sources,omitempty"`
	Text    string   `json:"text"`
	// Blocking gaps make the exit status 2.
	Blocking bool `json:"blocking"`
}

// Subject names what the gap is in, or is "" for the whole hunt.
func (g Gap) Subject() string { return strings.TrimSpace(List(g.Packages) + " " + g.Test) }

func (g Gap) String() string {
	if g.Subject() == "" {
		return g.Text
	}
	return g.Subject() + ": " + g.Text
}

// Status is the exit status that the report calls for, with the reason if that is Trouble.
func (r *Report) Status() (cli.Status, error) {
	if r.Interrupted {
		return cli.Interrupted, nil
	}
	blocking := slices.DeleteFunc(r.coverage().Gaps, func(g Gap) bool { return !g.Blocking })
	switch {
	case len(blocking) == 1:
		return cli.Trouble, errors.New(blocking[0].String())
	case len(blocking) > 1:
		return cli.Trouble, fmt.Errorf("%v (the first of %d things that were not tested)", blocking[0], len(blocking))
	case r.hasNewFinding():
		return cli.Findings, nil
	}
	return cli.Clean, nil
}

// requiredRuns is MinRuns, or all that the hunt or its shard was asked for if that is less.
func (r *Report) requiredRuns() int {
	shards := max(1, r.Shard.Of)
	required := (r.MinRuns + shards - 1) / shards
	if r.Count > 0 {
		required = min(required, r.Shard.Share(r.Count))
	}
	return required
}

func (r *Report) hasTooFewRuns(p Package) bool {
	return p.Status != BuildFailed && p.Status != NoTests && p.Runs < r.requiredRuns()
}

// stoppedAtFailure reports that -failfast ended the hunt, and that its status is 1 anyway.
func (r *Report) stoppedAtFailure() bool { return r.Stopped && r.hasNewFinding() }

func (r *Report) hasNewFinding() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return !f.Excused() })
}

// seldomRun lists by package the top-level tests that passed, but that too few runs had.
func (r *Report) seldomRun() map[string][]string {
	tests := map[string][]string{}
	for _, t := range r.Tests {
		had := t.Passed + t.Skipped + t.Interrupted + t.Induced + t.SubtestFailed
		if t.Verdict == Stable && t.Unreached > 0 && had < r.requiredRuns() && !strings.Contains(t.Test, "/") {
			tests[t.Package] = append(tests[t.Package], t.Test)
		}
	}
	return tests
}

// isTooSlow reports a test that was left out of so many runs that it has too few.
func (r *Report) isTooSlow(t Test) bool {
	return t.Slow && t.Passed+t.Failed+t.SubtestFailed+t.Skipped < r.requiredRuns()
}

func (r *Report) coverage() Coverage {
	c := Coverage{Sources: []SourceRuns{}, Gaps: []Gap{}}
	varied := map[string]int{}
	for _, p := range r.Packages {
		c.Packages += min(1, p.Runs)
		c.Runs += p.Runs
		for source, runs := range p.Varied {
			varied[source] += runs
		}
	}
	for _, source := range r.Vary {
		if varied[source] > 0 {
			c.Sources = append(c.Sources, SourceRuns{source, varied[source]})
		}
	}
	for _, test := range r.Tests {
		if test.Verdict != Stable || test.SubtestFailed > 0 {
			continue
		}
		if c.Passed == 0 {
			c.FewestPasses = test.Passed
		}
		c.Passed++
		c.FewestPasses, c.MostPasses = min(c.FewestPasses, test.Passed), max(c.MostPasses, test.Passed)
	}
	c.Summary, c.Gaps = r.summarize(c), append(c.Gaps, r.gaps()...)
	return c
}

func (r *Report) summarize(c Coverage) string {
	if c.Passed == 0 {
		return ""
	}
	text := fmt.Sprintf("%s passed all %s", Plural(c.Passed, "test"), Plural(c.MostPasses, "run"))
	if c.FewestPasses < c.MostPasses {
		text = fmt.Sprintf("%s passed all their runs (%d to %d each)", Plural(c.Passed, "test"), c.FewestPasses, c.MostPasses)
	}
	switch {
	case c.FewestPasses >= FewestTellingRuns && 2*c.FewestPasses > c.MostPasses:
		text += fmt.Sprintf(", which rules out a flake that strikes %s of such runs or more", Ceiling(c.FewestPasses))
	case c.MostPasses >= FewestTellingRuns:
		text += fmt.Sprintf(", which for those with %d rules out a flake that strikes %s of such runs or more", c.MostPasses, Ceiling(c.MostPasses))
	default:
		text += ", which is too few to rule out a flake"
	}
	if r.DelayMicros == 0 {
		return text + "; timing margins were not tried"
	}
	return text + fmt.Sprintf("; timing margins above %v (-delay) were not tried", time.Duration(r.DelayMicros)*time.Microsecond)
}

// gaps lists the blocking ones first. Packages that have the same gap share an entry.
func (r *Report) gaps() []Gap {
	var gaps []Gap
	index := map[string]int{}
	for _, p := range r.Packages {
		for _, gap := range r.gapsOf(p) {
			i, seen := index[key(gap.Test, gap.Text)]
			if !seen {
				i, gaps = len(gaps), append(gaps, gap)
				index[key(gap.Test, gap.Text)] = i
			}
			if !slices.Contains(gaps[i].Packages, p.Package) {
				gaps[i].Packages = append(gaps[i].Packages, p.Package)
			}
		}
	}
	for _, test := range r.Tests {
		if r.isTooSlow(test) && !strings.Contains(test.Test, "/") && !r.stoppedAtFailure() {
			gaps = append(gaps, Gap{Packages: []string{test.Package}, Test: test.Test, Blocking: true, Text: fmt.Sprintf(
				"takes %.2gs, so the budget gave it %s, and a verdict needs %d (-min-runs)", test.Seconds, Plural(test.Passed+test.Failed+test.SubtestFailed, "run"), r.requiredRuns())})
		}
	}
	seldom := r.seldomRun()
	for _, pkg := range slices.Sorted(maps.Keys(seldom)) {
		gaps = append(gaps, Gap{Packages: []string{pkg}, Test: List(seldom[pkg]), Text: fmt.Sprintf("ran in fewer than %d of the runs (-min-runs)", r.requiredRuns())})
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int { return compareTrueFirst(a.Blocking, b.Blocking) })
	switch {
	case r.Unaffected, len(gaps) > 0 && gaps[0].Blocking, len(r.Findings) > 0:
	case len(r.Tests) == 0:
		gaps = slices.Insert(gaps, 0, Gap{Text: "no test ran: nothing matched the packages and -run", Blocking: true})
	case !slices.ContainsFunc(r.Tests, func(t Test) bool { return t.Passed+t.Failed > 0 && t.Verdict != Skipped }):
		gaps = slices.Insert(gaps, 0, Gap{Text: "no test ran to its end: every one was skipped or cut short", Blocking: true})
	}
	return gaps
}

func (r *Report) gapsOf(p Package) []Gap {
	if p.Status == BuildFailed {
		return []Gap{{Text: "did not build", Blocking: true}}
	}
	var gaps []Gap
	for _, unfinished := range p.Unfinished {
		gaps = append(gaps, Gap{Test: unfinished.Test, Text: unfinished.Why, Blocking: true})
	}
	switch {
	case p.Status == NoTests, p.Runs == 0 && len(gaps) > 0:
		return gaps
	case r.hasTooFewRuns(p) && r.stoppedAtFailure():
		return append(gaps, Gap{Text: "-failfast ended the hunt before it had enough runs for a verdict"})
	case r.hasTooFewRuns(p):
		gaps = append(gaps, Gap{Blocking: true, Text: fmt.Sprintf("had %s, and a verdict needs %d (-min-runs)", Plural(p.Runs, "run"), r.requiredRuns())})
	case p.Status == NotRun && len(gaps) == 0:
		gaps = append(gaps, Gap{Text: "the hunt ended before it had a verdict", Blocking: true})
	}
	return append(gaps, r.sourceGaps(p)...)
}

// sourceGaps has one gap for each reason why sources were not varied in a package.
func (r *Report) sourceGaps(p Package) []Gap {
	losses := slices.Clone(p.Lost)
	for _, source := range r.Vary {
		explained := slices.ContainsFunc(p.Lost, func(loss Loss) bool { return loss.Source == source })
		// Another shard may have the runs that this one lacks, and a report of the first format has no counts.
		if !explained && p.Varied[source] == 0 && r.MinRuns > 0 && r.Shard.Of <= 1 && !r.stoppedAtFailure() && !r.hasTooFewRuns(p) {
			losses = append(losses, Loss{Source: source, Why: "no test ran with it"})
		}
	}
	var gaps []Gap
	for _, alike := range Partition(losses, func(loss Loss) []string { return []string{loss.Why} }) {
		var gap Gap
		for _, loss := range alike {
			if !slices.Contains(gap.Sources, loss.Source) {
				gap.Sources = append(gap.Sources, loss.Source)
			}
			gap.Blocking = gap.Blocking || !loss.Harmless && slices.Contains(r.Required, loss.Source)
		}
		gap.Text = fmt.Sprintf("not varied: %s (%s)", strings.Join(gap.Sources, ", "), alike[0].Why)
		gaps = append(gaps, gap)
	}
	return gaps
}
