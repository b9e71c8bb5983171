package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/changed"
	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/replay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
	"github.com/snag/snag/internal/cli"
)

// The values of -gate.
const (
	gateAll     = "all"
	gateChanged = "changed"
)

// A baseCheck compares a hunt's findings with the commit that -changed names.
type baseCheck struct {
	flags     *huntFlags
	toolchain build.Toolchain
	packages  []build.Package
	base      changed.Base
	say       func(line string)
}

// compareWithBase marks the findings that -gate lets pass, and says of each group whether it occurs at the base too.
func (h *huntFlags) compareWithBase(ctx context.Context, r *report.Report, toolchain build.Toolchain, packages []build.Package, say func(string)) error {
	if h.changed == "" || len(r.Findings) == 0 || ctx.Err() != nil {
		return nil
	}
	scratch, err := os.MkdirTemp("", "fh-base")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // a temporary directory
	c := baseCheck{flags: h, toolchain: toolchain, packages: packages, say: say}
	if c.base, err = changed.OpenBase(ctx, toolchain.Dir, h.changed, scratch); err != nil {
		return fmt.Errorf("-changed: cannot read the base: %w", err)
	}
	c.markTests(r.Findings)
	h.outputs.baseline.Mark(r)

	ctx, cancel := context.WithTimeout(ctx, c.timeLimit())
	defer cancel()
	for _, group := range r.Groups() {
		if group[0].Base.Commit == "" && !group[0].Known {
			group[0].Base = c.replay(ctx, group[0])
		}
	}
	return nil
}

// timeLimit is as diagnosis's, or what is left of the budget.
func (c baseCheck) timeLimit() time.Duration {
	o := c.flags.options
	if o.Budget > 0 {
		return o.Budget - time.Since(o.Began)
	}
	return max(time.Minute, time.Since(o.Began))
}

func (c baseCheck) packageOf(f report.Finding) build.Package {
	return c.packages[slices.IndexFunc(c.packages, func(p build.Package) bool { return p.ImportPath == f.Package })]
}

// markTests counts a finding as changed if its test is, or one of its partners.
func (c baseCheck) markTests(findings []report.Finding) {
	var pkg string
	var isNew, isChanged map[string]bool
	byPackage := report.Partition(slices.Collect(pointersTo(findings)), func(f *report.Finding) []string { return []string{f.Package} })
	for _, f := range slices.Concat(byPackage...) {
		if f.Package != pkg {
			pkg = f.Package
			isNew, isChanged = c.base.Tests(c.packageOf(*f).Dir)
		}
		tests := append([]string{vary.TopLevel(f.Test)}, f.Partners...)
		// A test that is no function of these files, such as the package as a whole, cannot be shown to be unchanged.
		mayHaveChanged := func(test string) bool {
			changed, declared := isChanged[test]
			return changed || !declared
		}
		f.Unchanged = c.flags.gate == gateChanged && !slices.ContainsFunc(tests, mayHaveChanged)
		i := slices.IndexFunc(tests, func(test string) bool { return isNew[test] })
		if i >= 0 {
			f.Base = report.Base{Commit: c.base.Commit, Untried: tests[i] + " is new"}
		}
	}
}

func pointersTo(findings []report.Finding) iter.Seq[*report.Finding] {
	return func(yield func(*report.Finding) bool) {
		for i := range findings {
			if !yield(&findings[i]) {
				return
			}
		}
	}
}

// replay runs a finding's replay at the base. As in proving a fix, it goes on with other values of the same sources.
func (c baseCheck) replay(ctx context.Context, f report.Finding) report.Base {
	result := report.Base{Commit: c.base.Commit}
	c.say(cli.Printable(fmt.Sprintf("trying %s %s at the base", f.Package, f.Test)))
	goFlags := c.flags.goFlags
	if f.Replay.Tests != nil {
		goFlags.Run = goflags.Narrow(goFlags.Run, f.Replay.Tests)
	}
	request := replay.Request{
		Toolchain: c.toolchain, Flags: &goFlags, Patterns: []string{"."}, Count: replay.DefaultCount, Hang: c.flags.hang, Output: io.Discard, Say: func(string) {},
	}
	request.Toolchain.Dir = c.base.Path(c.packageOf(f).Dir)
	var outcome replay.Outcome
	conditions, err := vary.Parse(f.Replay.With)
	if err == nil {
		request.Conditions = conditions
		outcome, err = replay.Run(ctx, request)
	}
	sameWay := func(other runner.Failure) bool {
		return report.Within(other.Test, f.Test) && other.Symptom == f.Symptom
	}
	result.Runs, result.Occurs = outcome.Runs, slices.ContainsFunc(outcome.Failures, sameWay)
	switch {
	case ctx.Err() != nil && outcome.Runs >= report.FewestTellingRuns:
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		result.Untried = "time ran out"
	case err != nil:
		result.Untried, _, _ = strings.Cut(err.Error(), "\n")
	case outcome.Failed() && !result.Occurs:
		result.Untried = "there, " + outcome.String()
	}
	return result
}
