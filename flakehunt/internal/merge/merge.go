// Package merge joins the reports of one hunt's shards.
package merge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// A Shard is one machine's report, and the file that it came from.
type Shard struct {
	File string
	*report.Report
}

// Shards returns the report that one machine would have given, or an error
// that names each missing, doubled or mismatched shard.
func Shards(shards []Shard) (*report.Report, error) {
	if err := validate(shards); err != nil {
		return nil, err
	}
	shards = slices.SortedFunc(slices.Values(shards), func(a, b Shard) int { return cmp.Compare(a.Shard.Index, b.Shard.Index) })
	return sum(shards, cli.Shard{}), nil
}

// Resumed returns the report of a hunt that was made in two parts.
func Resumed(first, rest *report.Report) *report.Report {
	whole := sum([]Shard{{Report: rest}, {Report: first}}, rest.Shard)
	whole.Logs, whole.Seconds = rest.Logs, first.Seconds+rest.Seconds
	return whole
}

// sum adds up reports of different runs, and takes the settings of the first.
func sum(shards []Shard, share cli.Shard) *report.Report {
	whole := *shards[0].Report
	whole.Shard, whole.Logs, whole.Notes, whole.Gone = share, "", nil, nil
	for _, s := range shards {
		whole.Interrupted = whole.Interrupted || s.Interrupted
		whole.Stopped, whole.DelayMicros = whole.Stopped || s.Stopped, max(whole.DelayMicros, s.DelayMicros)
		whole.Seconds = max(whole.Seconds, s.Seconds)
		whole.Notes = append(whole.Notes, s.Notes...)
	}
	whole.Packages = join(shards, func(s Shard) []report.Package { return s.Packages },
		func(p report.Package) string { return p.Package }, addPackage)
	whole.Tests = join(shards, func(s Shard) []report.Test { return s.Tests },
		func(t report.Test) report.TestID { return report.TestID{Package: t.Package, Test: t.Test} }, addTest)
	whole.Findings = join(shards, func(s Shard) []report.Finding { return s.Findings },
		func(f report.Finding) string { return f.ID }, addFinding)
	whole.Margins = join(shards, func(s Shard) []report.Margin { return s.Margins },
		func(m report.Margin) report.TestID { return report.TestID{Package: m.Package, Test: m.Test} }, tighterMargin)
	for _, s := range shards {
		countCleanRuns(whole.Findings, s.Report)
	}
	whole.Derive()
	return &whole
}

// join adds up the items of all shards that share a key.
func join[T any, K comparable](shards []Shard, items func(Shard) []T, key func(T) K, add func(T, T) T) []T {
	var joined []T
	index := map[K]int{}
	for _, s := range shards {
		for _, item := range items(s) {
			if i, ok := index[key(item)]; ok {
				joined[i] = add(joined[i], item)
			} else {
				index[key(item)] = len(joined)
				joined = append(joined, item)
			}
		}
	}
	return joined
}

func addPackage(a, b report.Package) report.Package {
	byPrecedence := []report.PackageStatus{report.NotRun, report.NoTests, report.OK, report.HasFindings, report.BuildFailed}
	if slices.Index(byPrecedence, b.Status) > slices.Index(byPrecedence, a.Status) {
		a.Status = b.Status
	}
	a.Seconds = meanOf(a.Seconds, a.Runs, b.Seconds, b.Runs)
	a.Runs, a.PlainRuns = a.Runs+b.Runs, a.PlainRuns+b.PlainRuns
	a.Lost, a.Unfinished = slices.Concat(a.Lost, b.Lost), slices.Concat(a.Unfinished, b.Unfinished)
	if len(b.Varied) > 0 {
		varied := maps.Clone(b.Varied)
		for source, runs := range a.Varied {
			varied[source] += runs
		}
		a.Varied = varied
	}
	a.Output = cmp.Or(a.Output, b.Output)
	a.Conditions = slices.Concat(a.Conditions, b.Conditions)
	slices.SortFunc(a.Conditions, func(x, y report.Run) int { return cmp.Compare(x.Index, y.Index) })
	return a
}

func tighterMargin(a, b report.Margin) report.Margin {
	if b.Micros < a.Micros {
		return b
	}
	return a
}

func meanOf(a float64, aRuns int, b float64, bRuns int) float64 {
	return (a*float64(aRuns) + b*float64(bRuns)) / float64(max(1, aRuns+bRuns))
}

func addTest(a, b report.Test) report.Test {
	a.Seconds, a.Slow = meanOf(a.Seconds, a.Passed+a.Failed, b.Seconds, b.Passed+b.Failed), a.Slow || b.Slow
	a.Passed += b.Passed
	a.Failed += b.Failed
	a.Skipped += b.Skipped
	a.SubtestFailed += b.SubtestFailed
	a.Interrupted += b.Interrupted
	a.Unreached += b.Unreached
	a.Induced += b.Induced
	// Shards may have had the same interleavings.
	a.FurtherSeeds, a.Interleavings = a.FurtherSeeds+b.FurtherSeeds, max(a.Interleavings, b.Interleavings)
	return a
}

// addFinding keeps the better diagnosis whole, since its parts come from one experiment.
func addFinding(a, b report.Finding) report.Finding {
	if slices.Compare(diagnosisRank(b), diagnosisRank(a)) > 0 {
		a, b = b, a
	}
	a.Failed += b.Failed
	a.Runs += b.Runs
	a.PlainFailed += b.PlainFailed
	a.PlainRuns += b.PlainRuns
	a.FailedRuns = slices.Sorted(slices.Values(slices.Concat(a.FailedRuns, b.FailedRuns)))
	a.Messages = report.DifferentlyWorded(slices.Concat([]string{a.Says, b.Says}, a.Messages, b.Messages))
	a.Outputs = slices.Clone(a.Outputs)
	for _, output := range b.Outputs {
		i := slices.IndexFunc(a.Outputs, func(o report.Output) bool { return o.Text == output.Text })
		if i >= 0 {
			a.Outputs[i].Count += output.Count
		} else {
			a.Outputs = append(a.Outputs, output)
		}
	}
	slices.SortStableFunc(a.Outputs, func(x, y report.Output) int { return cmp.Compare(y.Count, x.Count) })
	return a
}

func diagnosisRank(f report.Finding) []int {
	explained := 0
	if f.Cause != vary.UnknownCause {
		explained = 1
	}
	return []int{explained, min(len(f.At), 1), 1000 * f.Replay.Reproduced / max(f.Replay.Tried, 1)}
}

// countCleanRuns adds a shard's runs to the findings that it does not have.
func countCleanRuns(findings []report.Finding, shard *report.Report) {
	found := map[string]bool{}
	for _, f := range shard.Findings {
		found[f.ID] = true
	}
	plain := map[string]int{}
	for _, p := range shard.Packages {
		plain[p.Package] = p.PlainRuns
		for _, run := range p.Conditions {
			if run.With == "" && shard.MinRuns == 0 { // the first release wrote neither count
				plain[p.Package]++
			}
		}
	}
	runs := shard.JudgedRuns()
	for i := range findings {
		f := &findings[i]
		if !found[f.ID] {
			n := runs[report.TestID{Package: f.Package, Test: f.Test}]
			f.Runs += n
			f.PlainRuns += min(n, plain[f.Package])
		}
	}
}
