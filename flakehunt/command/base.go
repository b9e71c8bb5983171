package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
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

// A baseCheck compares a hunt's findings with the commit that -changed names. It copies that commit on first need.
type baseCheck struct {
	flags     *huntFlags
	toolchain build.Toolchain
	packages  map[string]build.Package
	say       func(line string)

	scratch string
	open    func() (changed.Base, error)
	mu      sync.Mutex
	tests   map[string]testChanges // by package
}

// testChanges says of each function in a package's test files whether it is new, and whether it has changed.
type testChanges struct{ isNew, isChanged map[string]bool }

func (h *huntFlags) newBaseCheck(ctx context.Context, toolchain build.Toolchain, packages []build.Package, progress io.Writer) *baseCheck {
	c := &baseCheck{
		flags: h, toolchain: toolchain, packages: map[string]build.Package{}, tests: map[string]testChanges{},
		say: func(line string) { fmt.Fprintln(progress, cli.Printable(line)) },
	}
	for _, pkg := range packages {
		c.packages[pkg.ImportPath] = pkg
	}
	c.open = sync.OnceValues(func() (base changed.Base, err error) {
		if c.scratch, err = os.MkdirTemp("", "fh-base"); err != nil {
			return base, err
		}
		return changed.OpenBase(ctx, toolchain.Dir, h.changed, c.scratch)
	})
	return c
}

func (c *baseCheck) close() {
	if c.scratch != "" {
		_ = os.RemoveAll(c.scratch)
	}
}

// changesIn is empty for a package that was not hunted, or if the base cannot be read.
func (c *baseCheck) changesIn(pkg string) testChanges {
	c.mu.Lock()
	defer c.mu.Unlock()
	changes, known := c.tests[pkg]
	if base, err := c.open(); err == nil && !known && c.packages[pkg].Dir != "" {
		changes.isNew, changes.isChanged = base.Tests(c.packages[pkg].Dir)
		c.tests[pkg] = changes
	}
	return changes
}

// isUngated reports that -gate lets a test's failures pass. One that is no function of the test files,
// such as the package as a whole, cannot be shown to be unchanged.
func (c *baseCheck) isUngated(pkg, test string) bool {
	if c.flags.gate != gateChanged {
		return false
	}
	changed, declared := c.changesIn(pkg).isChanged[vary.TopLevel(test)]
	return declared && !changed
}

// compare marks the findings that -gate lets pass, and says of each group whether it occurs at the base too.
func (c *baseCheck) compare(ctx context.Context, r *report.Report) error {
	if c.flags.changed == "" || len(r.Findings) == 0 || ctx.Err() != nil {
		return nil
	}
	base, err := c.open()
	if err != nil {
		return fmt.Errorf("-changed: cannot read the base: %w", err)
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		tests := append([]string{vary.TopLevel(f.Test)}, f.Partners...)
		f.Unchanged = !slices.ContainsFunc(tests, func(test string) bool { return !c.isUngated(f.Package, test) })
		added := slices.IndexFunc(tests, func(test string) bool { return c.changesIn(f.Package).isNew[test] })
		if added >= 0 {
			f.Base = report.Base{Commit: base.Commit, Untried: tests[added] + " is new"}
		}
	}
	c.flags.outputs.baseline.Mark(r)

	ctx, cancel := context.WithTimeout(ctx, c.timeLimit())
	defer cancel()
	for _, group := range r.Groups() {
		first := &group[0]
		if first.Base.Commit == "" && !first.Known && c.packages[first.Package].Dir != "" {
			first.Base = c.replay(ctx, base, *first)
		}
	}
	return nil
}

// timeLimit is as diagnosis's, or what is left of the budget.
func (c *baseCheck) timeLimit() time.Duration {
	o := c.flags.options
	if o.Budget > 0 {
		return o.Budget - time.Since(o.Began)
	}
	return max(time.Minute, time.Since(o.Began))
}

// replay runs a finding's replay at the base. As in proving a fix, it goes on with other values of the same sources.
func (c *baseCheck) replay(ctx context.Context, base changed.Base, f report.Finding) report.Base {
	result := report.Base{Commit: base.Commit}
	c.say(fmt.Sprintf("trying %s %s at the base", f.Package, f.Test))
	goFlags := c.flags.goFlags
	if f.Replay.Tests != nil {
		isNew := c.changesIn(f.Package).isNew
		goFlags.Run = goflags.Narrow(goFlags.Run, slices.DeleteFunc(slices.Clone(f.Replay.Tests), func(test string) bool { return isNew[test] }))
	}
	request := replay.Request{
		Toolchain: c.toolchain, Flags: &goFlags, Patterns: []string{"."}, Count: replay.DefaultCount, Hang: c.flags.hang, Output: io.Discard, Say: func(string) {},
	}
	request.Toolchain.Dir = base.Path(c.packages[f.Package].Dir)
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
