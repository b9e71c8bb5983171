package merge_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/snag/snag/flakehunt/internal/baseline"
	"github.com/snag/snag/flakehunt/internal/merge"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// hunt is the report of twelve runs, or of a shard of them. Even runs are plain, and runs 1 and 6 fail.
func hunt(shard cli.Shard) *report.Report {
	p := report.Package{Package: "p", Status: report.OK}
	test := report.Test{Package: "p", Test: "TestA"}
	f := report.Finding{ID: "a", Package: "p", Test: "TestA", Outputs: []report.Output{{Text: "no"}}}
	for i := range 12 {
		if !shard.Owns(i) {
			continue
		}
		plain := 1 - i%2
		p.Conditions = append(p.Conditions, report.Run{Index: i, With: []string{"cpu=1", ""}[plain]})
		p.Runs, f.Runs, f.PlainRuns = p.Runs+1, f.Runs+1, f.PlainRuns+plain
		if i != 1 && i != 6 {
			test.Passed++
			continue
		}
		test.Failed, f.Failed, f.PlainFailed = test.Failed+1, f.Failed+1, f.PlainFailed+plain
		f.FailedRuns = append(f.FailedRuns, i)
		f.Outputs[0].Count++
		if i == 1 { // only this run's diagnosis succeeds
			f.Cause, f.At = vary.CPU.Cause, "a_test.go:3"
		}
	}
	r := &report.Report{Seed: "s", Count: 12, Shard: shard, Packages: []report.Package{p}, Tests: []report.Test{test},
		Notes: []report.Note{{Package: "p", Text: "runs are serial"}}}
	if f.Failed > 0 {
		r.Findings = []report.Finding{f}
	}
	r.Derive()
	return r
}

func shards(of int, indexes ...int) (all []merge.Shard) {
	for n, index := range indexes {
		all = append(all, merge.Shard{File: fmt.Sprintf("%c.json", 'a'+n), Report: hunt(cli.Shard{Index: index, Of: of})})
	}
	return all
}

func TestShardsAddUpToTheWholeHunt(t *testing.T) {
	for _, parts := range [][]merge.Shard{shards(0, 0), shards(1, 0), shards(3, 2, 0, 1), shards(4, 0, 1, 2, 3)} {
		whole, err := merge.Shards(parts)
		require.NoError(t, err)
		require.Equal(t, hunt(cli.Shard{}), whole, "%d shards", len(parts))
	}
}

func TestOneShardsTroubleIsTheWholes(t *testing.T) {
	for want, spoil := range map[cli.Status]func(merge.Shard){
		cli.Interrupted: func(s merge.Shard) { s.Interrupted = true },
		cli.Trouble:     func(s merge.Shard) { s.Packages[0].Status = report.BuildFailed },
	} {
		parts := shards(3, 0, 1, 2)
		spoil(parts[2])
		whole, err := merge.Shards(parts)
		require.NoError(t, err)
		status, _ := whole.Status()
		require.Equal(t, want, status)
	}
}

func TestCoverageAndGroupsAreThoseOfTheWholeHunt(t *testing.T) {
	parts := shards(2, 0, 1)
	for i, s := range parts {
		s.Vary, s.Required, s.MinRuns = []string{"cpu", "race"}, []string{"cpu", "race"}, 10
		s.Packages[0].Varied = map[string]int{"cpu": 3, "race": i}
		s.Findings[0].ID, s.Findings[0].Cause, s.Findings[0].Evidence.Site = fmt.Sprint(i), vary.CPU.Cause, "a_test.go:3"
		s.Findings[0].FailsAt = fmt.Sprint("a_test.go:", 10+i)
		s.Derive()
	}
	whole, err := merge.Shards(parts)
	require.NoError(t, err)
	require.Equal(t, []report.SourceRuns{{Source: "cpu", Runs: 6}, {Source: "race", Runs: 1}}, whole.Coverage.Sources)
	require.Empty(t, whole.Coverage.Gaps, "the shards' 6 runs each add up to more than 10")
	require.Len(t, whole.Findings, 2)
	require.Len(t, whole.Groups(), 1, "each shard saw another failure of one bug")

	parts[0].Packages[0].Lost = []report.Loss{{Source: "race", Why: "no cgo"}}
	whole, err = merge.Shards(parts)
	require.NoError(t, err)
	_, err = whole.Status()
	require.ErrorContains(t, err, "not varied: race (no cgo)")
}

func TestRefusesByName(t *testing.T) {
	spoiled := func(spoil func(merge.Shard)) []merge.Shard {
		parts := shards(2, 0, 1)
		spoil(parts[1])
		return parts
	}
	otherSource := shards(2, 0, 1)
	otherSource[0].Source, otherSource[1].Source = "1a", "2b"
	for want, parts := range map[string][]merge.Shard{
		"missing 2 shards: 1/4, 3/4":                               shards(4, 0, 2),
		"missing 999999999 shards: 1/1000000000,":                  shards(1e9, 0),
		"shard 0/2 is doubled: a.json and c.json":                  shards(2, 0, 1, 0),
		"b.json is a whole hunt":                                   shards(0, 0, 0),
		"b.json claims to be shard 2/2":                            shards(2, 0, 2),
		"b.json is shard 1/3, but a.json is shard 0/2":             spoiled(func(s merge.Shard) { s.Shard.Of = 3 }),
		`b.json (shard 1/2) has -seed "t", but a.json has "s"`:     spoiled(func(s merge.Shard) { s.Seed = "t" }),
		`b.json (shard 1/2) has -count "13", but a.json has "12"`:  spoiled(func(s merge.Shard) { s.Count++ }),
		`b.json (shard 1/2) has -date "2026-03-02", but a.json`:    spoiled(func(s merge.Shard) { s.Date = "2026-03-02" }),
		`b.json (shard 1/2) has the flags "-short", but a.json ha`: spoiled(func(s merge.Shard) { s.Flags = []string{"-short"} }),
		`b.json (shard 1/2) has -min-runs "3", but a.json has "0"`: spoiled(func(s merge.Shard) { s.MinRuns = 3 }),
		"b.json (shard 1/2) tested other source code than a.json":  otherSource,
		"a.json has the package p, but b.json does not":            spoiled(func(s merge.Shard) { s.Packages = nil }),
	} {
		_, err := merge.Shards(parts)
		require.ErrorContains(t, err, want)
	}
}

func TestBaseline(t *testing.T) {
	earlier := hunt(cli.Shard{})
	earlier.Findings = append(earlier.Findings,
		report.Finding{ID: "fixed", Package: "p", Test: "TestA"},
		report.Finding{ID: "not hunted this time", Package: "q", Test: "TestA"})
	r := hunt(cli.Shard{})
	baseline.Of(earlier).Mark(r)
	status, _ := r.Status()
	require.Equal(t, cli.Clean, status)
	require.Equal(t, earlier.Findings[1:2], r.Gone)

	r.Findings = append(r.Findings, report.Finding{ID: "new", Package: "p", Test: "TestA"})
	baseline.Of(earlier).Mark(r)
	status, _ = r.Status()
	require.Equal(t, cli.Findings, status)

	(*baseline.Baseline)(nil).Mark(r)
	require.False(t, r.Findings[0].Known, "a shard's own baseline does not outlive a merge without one")
	require.Empty(t, r.Gone)
}
