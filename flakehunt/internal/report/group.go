package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// Groups returns the findings of a derived report by group, those to look at first coming first.
// A group's first finding is the one with the best diagnosis.
func (r *Report) Groups() [][]Finding {
	var groups [][]Finding
	start := 0
	for i, f := range r.Findings {
		if i+1 == len(r.Findings) || r.Findings[i+1].Group != f.Group || r.Findings[i+1].Excused() != f.Excused() {
			groups, start = append(groups, r.Findings[start:i+1]), i+1
		}
	}
	return groups
}

// Partition puts items into one part if they share a key, directly or through other items.
// The parts, and the items in each, keep their order.
func Partition[T any](items []T, keys func(T) []string) [][]T {
	parent := make([]int, len(items))
	root := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	firstWith := map[string]int{}
	for i, item := range items {
		parent[i] = i
		for _, key := range keys(item) {
			if other, seen := firstWith[key]; seen {
				a, b := root(i), root(other)
				parent[max(a, b)] = min(a, b)
			} else {
				firstWith[key] = i
			}
		}
	}
	var parts [][]T
	partOf := make([]int, len(items))
	for i, item := range items {
		if root(i) == i {
			partOf[i], parts = len(parts), append(parts, nil)
		}
		parts[partOf[root(i)]] = append(parts[partOf[root(i)]], item)
	}
	return parts
}

// group gathers the findings that are most likely one bug, and sets their Group. Findings with
// a cause are joined by it. One without joins at most one such group, so it never links two bugs.
func group(findings []Finding) [][]Finding {
	findings = slices.SortedFunc(slices.Values(findings), compareWithinGroup)
	firstUnknown := slices.IndexFunc(append(findings, Finding{Cause: vary.UnknownCause}), func(f Finding) bool { return !f.Diagnosed() })
	groups := Partition(findings[:firstUnknown], Finding.causeKeys)
	groupWith := map[string]int{}
	for i, members := range slices.Backward(groups) {
		for _, f := range members {
			for _, key := range f.appearanceKeys() {
				groupWith[key] = i
			}
		}
	}
	unknowns := Partition(findings[firstUnknown:], Finding.appearanceKeys)
	slices.SortStableFunc(unknowns, func(a, b []Finding) int { return cmp.Compare(b[0].Failed, a[0].Failed) })
	for _, unknown := range unknowns {
		i, found := groupFor(unknown, groups, groupWith)
		if found {
			groups[i] = append(groups[i], unknown...)
		} else {
			groups = append(groups, unknown)
		}
	}
	for _, members := range groups {
		id := slices.MinFunc(members, func(a, b Finding) int { return cmp.Compare(a.ID, b.ID) }).ID
		for i := range members {
			members[i].Group = id
		}
	}
	return groups
}

func groupFor(unknown []Finding, groups [][]Finding, groupWith map[string]int) (index int, found bool) {
	for _, f := range unknown {
		for _, key := range f.appearanceKeys() {
			if i, ok := groupWith[key]; ok {
				return i, true
			}
		}
	}
	index = slices.IndexFunc(groups, func(members []Finding) bool { return unknown[0].failsOnlyWith(members[0]) })
	return index, index >= 0
}

// Diagnosed reports whether the finding has a cause.
func (f Finding) Diagnosed() bool { return f.Cause != vary.UnknownCause }

// causeKeys are equal for findings whose diagnoses point to the same bug.
func (f Finding) causeKeys() []string {
	e := f.Evidence
	site := e.Site
	if f.FailsAt == "" && e.Experiments == 0 {
		site = f.At // a report from before findings had evidence
	}
	var keys []string
	for _, line := range append([]string{site}, e.Accesses...) {
		if line != "" {
			keys = append(keys, key("line", f.Module, line, fmt.Sprint(e.Window, e.Boundary)))
		}
	}
	if len(f.Partners) > 0 && len(e.Delays) == 0 {
		keys = append(keys, key("partners", f.Package, fmt.Sprint(f.Partners, e.Pattern == NeedsPartners)))
	}
	if f.Symptom == Race { // one missing lock shows as a race on each field
		keys = append(keys, key("races", f.Package, vary.TopLevel(f.Test)))
	}
	for _, line := range f.lineKeys() {
		if len(e.Delays) > 0 { // many late lines expose one timing bug
			keys = append(keys, line)
		} else {
			keys = append(keys, key(line, site))
		}
	}
	for _, message := range f.messageKeys() {
		keys = append(keys, key(message, site))
	}
	for i := range keys {
		keys[i] = key(keys[i], string(f.Cause), fmt.Sprint(f.Excused()))
	}
	return keys
}

// lineKeys are equal for failures that come from the same line.
func (f Finding) lineKeys() []string {
	switch {
	case f.FailsAt == "":
		return nil
	case f.Symptom == Failure: // unrelated tests can fail in one helper
		return []string{key("assertion", f.Package, vary.TopLevel(f.Test), f.FailsAt)}
	}
	return []string{key(string(f.Symptom), f.Module, f.FailsAt)}
}

// messageKeys are equal for failures that say the same.
func (f Finding) messageKeys() []string {
	wording := DistinctWording(f.Says)
	if wording == "" || f.Symptom != Failure && f.Symptom != Exit {
		return nil
	}
	return []string{key("message", f.Package, wording)}
}

// appearanceKeys are equal for failures that look alike without any diagnosis.
func (f Finding) appearanceKeys() []string {
	keys := append(f.lineKeys(), f.messageKeys()...)
	if len(f.FailedRuns) > 0 && f.Failed < f.Runs {
		keys = append(keys, key("runs", f.Package, fmt.Sprint(f.FailedRuns)))
	}
	for i := range keys {
		keys[i] = key(keys[i], fmt.Sprint(f.Excused()))
	}
	return keys
}

// failsOnlyWith reports that f failed only in runs in which other failed too, and that chance is an unlikely reason.
func (f Finding) failsOnlyWith(other Finding) bool {
	const unlikely = 0.02
	if f.Package != other.Package || f.Excused() != other.Excused() || len(f.FailedRuns) == 0 ||
		math.Pow(other.rate(), float64(len(f.FailedRuns))) > unlikely {
		return false
	}
	return !slices.ContainsFunc(f.FailedRuns, func(run int) bool {
		_, found := slices.BinarySearch(other.FailedRuns, run)
		return !found
	})
}

func key(parts ...string) string { return fmt.Sprintf("%q", parts) }

func (f Finding) rate() float64 { return float64(f.Failed) / float64(max(1, f.Runs)) }

// likelihood estimates how often the finding strikes in ordinary CI runs.
func (f Finding) likelihood() float64 {
	source := f.Cause.Source()
	switch {
	case f.PlainFailed > 0:
		return 1 + float64(f.PlainFailed)/float64(max(1, f.PlainRuns)) // what has struck comes before any estimate
	case source == nil:
		return f.rate()
	case source.Seeded:
		return source.Exposure * f.rate()
	}
	return source.Exposure / 100 // the hunt's own rate says only how often it tried the failing values
}

func compareTrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func compareWithinGroup(a, b Finding) int {
	return cmp.Or(
		compareTrueFirst(a.Diagnosed(), b.Diagnosed()),
		compareTrueFirst(a.Replay.Reproduced > 0, b.Replay.Reproduced > 0),
		compareTrueFirst(a.Replay.Reproduced == a.Replay.Tried, b.Replay.Reproduced == b.Replay.Tried),
		compareTrueFirst(!a.Evidence.Repeated, !b.Evidence.Repeated),
		cmp.Compare(b.Evidence.Experiments, a.Evidence.Experiments),
		cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test),
		cmp.Compare(b.Failed, a.Failed), cmp.Compare(a.ID, b.ID))
}

// orderGroups puts new before excused, diagnosed before unknown, likely before unlikely, and tight margins before wide ones.
func orderGroups(groups [][]Finding) [][]Finding {
	likelihood := map[string]float64{}
	for _, members := range groups {
		for _, f := range members {
			likelihood[f.Group] = max(likelihood[f.Group], f.likelihood())
		}
	}
	slices.SortFunc(groups, func(x, y []Finding) int {
		a, b := x[0], y[0]
		return cmp.Or(
			compareTrueFirst(!a.Excused(), !b.Excused()), compareTrueFirst(a.Diagnosed(), b.Diagnosed()),
			cmp.Compare(likelihood[b.Group], likelihood[a.Group]), cmp.Compare(a.MarginMicros, b.MarginMicros),
			cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test), cmp.Compare(a.ID, b.ID))
	})
	return groups
}
