package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// ID names a finding by what stays the same across hunts. The key tells one
// test's failures apart, and must hold no line number and no message's values.
func ID(pkg, test, key string) string {
	sum := sha256.Sum256([]byte(pkg + "\x00" + test + "\x00" + key))
	return hex.EncodeToString(sum[:4])
}

// Derive works out the verdicts, statuses, groups and coverage from the counts, and puts every list in its order.
func (r *Report) Derive() {
	r.Version = Version
	slices.SortFunc(r.Packages, func(a, b Package) int { return cmp.Compare(a.Package, b.Package) })
	slices.SortFunc(r.Tests, func(a, b Test) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test))
	})
	slices.SortFunc(r.Notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test), cmp.Compare(a.Text, b.Text))
	})
	slices.SortFunc(r.Margins, func(a, b Margin) int {
		return cmp.Or(cmp.Compare(a.Micros, b.Micros), cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test))
	})
	hasFindings, tooFewRuns := map[string]bool{}, map[string]bool{}
	for i := range r.Findings {
		f := &r.Findings[i]
		hasFindings[f.Package] = true
		f.Partners = orEmpty(f.Partners)
		f.Cause = cmp.Or(f.Cause, vary.UnknownCause)
		f.Advice = f.advice()
	}
	for i := range r.Packages {
		p := &r.Packages[i]
		tooFewRuns[p.Package] = r.hasTooFewRuns(*p)
		p.Status = r.statusOf(*p, hasFindings[p.Package])
	}
	for i := range r.Tests {
		test := &r.Tests[i]
		test.Verdict = test.verdict()
		if test.Verdict == Stable && (tooFewRuns[test.Package] || r.isTooSlow(*test)) {
			test.Verdict = Unknown
		}
	}
	r.skipEmptyParents()
	r.applyQuarantine()
	r.Findings = slices.Concat(orderGroups(group(r.Findings))...)
	r.Coverage = r.coverage()
	r.Vary, r.Packages, r.Tests = orEmpty(r.Vary), orEmpty(r.Packages), orEmpty(r.Tests)
	r.Findings, r.Notes = orEmpty(r.Findings), orEmpty(slices.Compact(r.Notes))
}

// skipEmptyParents calls every test skipped if the only ones that passed are the parents of skipped subtests.
func (r *Report) skipEmptyParents() {
	isParent := map[TestID]bool{}
	for _, test := range r.Tests {
		for name := test.Test; strings.Contains(name, "/"); {
			name = name[:strings.LastIndexByte(name, '/')]
			isParent[TestID{test.Package, name}] = true
		}
	}
	ran := func(t Test) bool {
		return t.Verdict != Skipped && (t.Verdict != Stable || !isParent[TestID{t.Package, t.Test}])
	}
	if !slices.ContainsFunc(r.Tests, ran) {
		for i := range r.Tests {
			r.Tests[i].Verdict = Skipped
		}
	}
}

func (r *Report) statusOf(p Package, hasFindings bool) PackageStatus {
	switch {
	case p.Status == BuildFailed:
		return BuildFailed
	case hasFindings:
		return HasFindings
	case r.hasTooFewRuns(p) || len(p.Unfinished) > 0:
		return NotRun
	case p.Status == NotRun && r.MinRuns > 0 && p.Runs > 0:
		return OK // each shard had too few runs, but together they have enough
	}
	return p.Status
}

// orEmpty keeps null out of the JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func (t Test) verdict() Verdict {
	switch {
	case t.Failed > 0 && t.Passed+t.SubtestFailed == 0:
		return Failing
	case t.Failed > 0:
		return Flaky
	case t.Passed > 0:
		return Stable
	case t.Skipped > 0 && t.SubtestFailed+t.Interrupted+t.Induced == 0:
		return Skipped
	}
	return Unknown
}

// Search says what a test had besides its counted runs, or is "" if that is nothing.
func (t Test) Search() string {
	var parts []string
	if t.Interleavings > 1 {
		parts = append(parts, Plural(t.Interleavings, "distinct interleaving"))
	}
	if t.FurtherSeeds > 0 {
		parts = append(parts, Plural(t.FurtherSeeds, "seed")+" after the runs")
	}
	return strings.Join(parts, ", ")
}

// Line is the source text at f.At, or "".
func (f Finding) Line() string {
	line, _ := strconv.Atoi(f.At[strings.LastIndexByte(f.At, ':')+1:])
	i := line - f.Excerpt.FirstLine
	if i >= 0 && i < len(f.Excerpt.Lines) {
		return strings.TrimSpace(f.Excerpt.Lines[i])
	}
	return ""
}

// Plural counts a regular noun: "1 test", "2 tests".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// List joins the first few names, and counts the rest.
func List(names []string) string {
	const most = 10
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
	}
	return strings.Join(names, ", ")
}

// TestID names a test in a report.
type TestID struct{ Package, Test string }

// JudgedRuns counts the runs in which each test passed or failed, and each package's under the test "".
func (r *Report) JudgedRuns() map[TestID]int {
	runs := map[TestID]int{}
	for _, p := range r.Packages {
		runs[TestID{p.Package, ""}] = p.Runs
	}
	for _, t := range r.Tests {
		runs[TestID{t.Package, t.Test}] = t.Passed + t.Failed + t.SubtestFailed
	}
	return runs
}

// Replayed says how the finding's replay did.
func (f Finding) Replayed() string {
	switch {
	case f.Replay.Tried == 0 && f.Known:
		return "from the baseline; not tried again"
	case f.Replay.Tried == 0:
		return "never tried"
	}
	text := "reproduced " + strconv.Itoa(f.Replay.Reproduced) + " of " + strconv.Itoa(f.Replay.Tried)
	if f.Diagnosed() && f.Replay.Control != "" {
		text += "; passes " + f.Replay.Control
	}
	return text
}

// HuntID tells one hunt's report from another's.
func (r *Report) HuntID() string {
	return ID(r.Seed, r.Shard.String(), fmt.Sprint(r.Began.UnixNano(), r.Seconds))
}
