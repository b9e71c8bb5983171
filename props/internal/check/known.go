package check

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/scenario"
)

// Known is what a target does with findings that were pinned earlier.
type Known struct {
	// Fixed lists the files that now pass.
	Fixed []string
	// Changed says which files fail in another way than they were pinned for. They do not count as known.
	Changed []string
	// Each failing file is here as it stands and as it shrinks, with its path in Known.
	findings []Finding
}

// FileOf returns the known file that is taken to have the same cause as the finding, or "".
func (k Known) FileOf(f Finding) string {
	at := slices.IndexFunc(k.findings, func(known Finding) bool { return known.key() == f.key() })
	if at < 0 {
		at = slices.IndexFunc(k.findings, func(known Finding) bool { return known.covers(f) })
	}
	if at < 0 {
		return ""
	}
	return k.findings[at].Known
}

// Explains returns the known file that has the same cause as a failure, or "". A rule that the failure
// breaks and that file does not must have a known cause too.
func (k Known) Explains(ctx context.Context, judge *Judge, failure Outcome) (string, error) {
	if len(k.findings) == 0 {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, ShrinkTime)
	defer cancel()
	worker := &shrinker{Judge: judge, ctx: ctx}
	main := judge.newFinding(failure)
	var file string
	at := slices.IndexFunc(k.findings, func(known Finding) bool { return Same(known.Run.Scenario, failure.Run.Scenario) })
	if at >= 0 {
		file = k.findings[at].Known
	} else {
		file = k.FileOf(worker.minimize(main))
	}
	for _, v := range failure.Violations {
		if file == "" || v.Rule == main.Rule || v.Rule == wanted || k.breaks(file, v.Rule) {
			continue
		}
		// If this only follows from the known bug, the smallest scenario for it still shows that bug.
		alone := judge.newFinding(Outcome{World: failure.World, Run: failure.Run, Violations: []rule.Violation{v}})
		if k.FileOf(worker.minimize(worker.reduce(alone, shrink.Space.Minimize))) == "" {
			file = ""
		}
	}
	return file, worker.err
}

func (k Known) breaks(file, ruleName string) bool {
	return slices.ContainsFunc(k.findings, func(f Finding) bool {
		return f.Known == file && (f.Rule == ruleName || slices.Contains(f.alsoBroken, ruleName))
	})
}

// releaseHeadline matches the comment in which the first release recorded what a file breaks.
var releaseHeadline = regexp.MustCompile(`^Rule ([a-z-]+): ([^(.]*[^ (.])`)

// unexpectedViolation returns how a file fails that it was not pinned for, or nil.
func unexpectedViolation(file File, outcome Outcome) *rule.Violation {
	main := &outcome.Violations[outcome.mainViolation()]
	pinned := file.Scenario.Breaks
	if pinned == nil {
		headline := releaseHeadline.FindStringSubmatch(file.Scenario.Comment)
		if headline == nil {
			return nil
		}
		pinned = &scenario.Breach{Rule: headline[1], Kind: headline[2]}
	}
	if main.Rule != wanted && !slices.ContainsFunc(outcome.Violations, func(v rule.Violation) bool { return v.Kind == pinned.Kind }) {
		return main
	}
	for i, v := range outcome.Violations {
		expected := v.Rule == pinned.Rule || v.Rule == wanted || v.Rule == deterministic || slices.Contains(pinned.Also, v.Rule)
		if !expected && file.Scenario.Breaks != nil { // the comment did not list the other rules
			return &outcome.Violations[i]
		}
	}
	return nil
}

// Recall plays the known files. Each that still fails is known both as it stands and as it shrinks.
func (p *Pool) Recall(ctx context.Context, files []File) (Known, error) {
	shrinking, cancel := context.WithTimeout(ctx, ShrinkTime)
	defer cancel()
	passed, changed, findings := make([]bool, len(files)), make([]string, len(files)), make([][]Finding, len(files))
	err := p.Each(ctx, len(files), func(judge *Judge, i int) error {
		outcome, err := judge.Examine(files[i].Scenario)
		if err != nil || !outcome.Failed() {
			passed[i] = err == nil && outcome.Skipped == nil
			return err
		}
		unexpected := unexpectedViolation(files[i], outcome)
		if unexpected != nil {
			changed[i] = fmt.Sprintf("%s now fails with %q, which is not what it was pinned for, so it does not count as known", files[i].Path, unexpected.Kind)
			return nil
		}
		worker, f := &shrinker{Judge: judge, ctx: shrinking}, judge.newFinding(outcome)
		worker.name(&f)
		findings[i] = []Finding{f}
		if !f.hangs() {
			findings[i] = append(findings[i], worker.minimize(f))
		}
		return worker.err
	})
	var known Known
	for i, file := range files {
		if passed[i] {
			known.Fixed = append(known.Fixed, file.Path)
		}
		if changed[i] != "" {
			known.Changed = append(known.Changed, changed[i])
		}
		for _, f := range findings[i] {
			f.Known = file.Path
			known.findings = append(known.findings, f)
		}
	}
	return known, err
}
