// Package props checks an implementation written in Go against Snag's rules, from its own tests.
//
// Check searches for failures, Fuzz hands the search to `go test -fuzz`, and Replay runs
// the scenarios that `snag pin` has filed. Each takes a target, which target.FromPlan makes
// of a reservation plan, and target.FromScheduler of a scheduler. Every failure is reported with a minimal scenario and the command that pins it.
//
//	var mine = target.FromPlan(NewPlan)
//
//	func TestPlan(t *testing.T) { props.Check(t, mine) }
//	func TestPins(t *testing.T) { props.Replay(t, mine, "regressions") }
//	func FuzzPlan(f *testing.F) { props.Fuzz(f, mine) }
//
// Rapid, Gopter and Property are the parts, for use in properties of your own.
// Serve makes a target into a program for the snag command.
//
// The module is not published, so point yours at a clone:
//
//	go mod edit -require=github.com/snag/snag@v0.0.0 -replace=github.com/snag/snag=../snag
package props

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/engine"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// Reference returns Snag's own implementation of every world.
func Reference() target.Target { return catalog.Reference() }

// An Option changes how a target is checked.
type Option func(*settings)

type settings struct {
	cases int
	rules check.Selection
}

// Cases sets how many scenarios Check generates for each world. The default is 10,000, or 1,000 with -short.
func Cases(n int) Option { return func(s *settings) { s.cases = n } }

// SkipRules leaves out rules, by the names that `snag list rules` gives.
func SkipRules(names ...string) Option {
	return func(s *settings) { s.rules.Skip = append(s.rules.Skip, names...) }
}

// AlsoRules adds rules that are off by default, such as agrees-with-reference for a port of a scheduler model.
func AlsoRules(names ...string) Option {
	return func(s *settings) { s.rules.Also = append(s.rules.Also, names...) }
}

// A checker is a target that is ready to be checked.
type checker struct {
	settings
	subject world.Subject
	worlds  []*world.World
}

func newChecker(tgt target.Target, options []Option) (c checker, err error) {
	if tgt.Open == nil {
		return c, errors.New("the target has no Open function; make it with target.FromPlan, target.FromScheduler or target.New")
	}
	c.subject = world.Subject{Target: watched(tgt, hangTimeout)}
	for _, option := range options {
		option(&c.settings)
	}
	unknown := catalog.Worlds.UnknownNames(tgt.Capabilities)
	if len(unknown) > 0 {
		return c, fmt.Errorf("the capabilities of %s have an %s", tgt.Name, strings.Join(unknown, ", and an "))
	}
	if c.worlds, err = catalog.Supported(tgt.Capabilities); err != nil {
		return c, err
	}
	return c, c.rules.Check(catalog.Worlds)
}

func mustChecker(tb testing.TB, tgt target.Target, options []Option) checker {
	tb.Helper()
	c, err := newChecker(tgt, options)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// Check generates scenarios in each world that the target supports, one at a time, and reports every distinct failure.
// The scenarios are the same on every run, unless the environment variable SNAG_SEED, which may be any text, changes.
func Check(tb testing.TB, tgt target.Target, options ...Option) {
	tb.Helper()
	c := mustChecker(tb, tgt, options)
	cases := check.DefaultCases
	if testing.Short() {
		cases /= 10
	}
	for _, w := range c.worlds {
		search := check.Search{World: w, Subject: c.subject, Rules: c.rules, Cases: cmp.Or(c.cases, cases), Seed: os.Getenv("SNAG_SEED")}
		result, err := search.Run(tb.Context())
		for _, f := range result.Findings {
			tb.Error(report(f))
		}
		if err != nil {
			tb.Fatal(err)
		}
		tb.Logf("%s world: %d of %d cases failed, and %d more were skipped", w.Name, result.Failed, result.Cases, result.Skipped)
	}
}

// Fuzz makes f a fuzz target that decodes every input into a scenario and applies all rules.
// `snag pin` takes the crashers that `go test -fuzz` saves.
func Fuzz(f *testing.F, tgt target.Target, options ...Option) {
	f.Helper()
	c := mustChecker(f, tgt, options)
	for _, data := range engine.Corpus() {
		f.Add(data)
	}
	judge := c.memoized(3 * time.Second) // Go's fuzzer takes an input for hung after ten
	f.Fuzz(func(t *testing.T, data []byte) {
		s := catalog.Draw(gen.Bytes(data), c.worlds, tgt.Capabilities)
		finding, err := judge(s)
		path := os.Getenv(engine.HandOverEnv)
		if path != "" && err == nil {
			if finding != nil {
				s = finding.Scenario()
			}
			err = os.WriteFile(path, []byte(s.String()), 0o600)
		}
		switch {
		case errors.Is(err, errors.ErrUnsupported):
			t.Skip(err)
		case err != nil:
			t.Fatal(err)
		case finding != nil:
			t.Fatal(report(*finding))
		}
	})
}

// Replay plays each scenario file in and below dir as a subtest, checking its wants and all rules.
// A file that the target's capabilities rule out is skipped, and so is the test if there is no file yet.
func Replay(t *testing.T, tgt target.Target, dir string, options ...Option) {
	t.Helper()
	c := mustChecker(t, tgt, options)
	listing, err := check.Find(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(listing.Scenarios) == 0 {
		t.Skipf("nothing is pinned in %s yet", dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range listing.OtherJSON {
		t.Logf("%s is not a scenario, and is left out", path)
	}
	for _, path := range listing.Scenarios {
		name, _ := filepath.Rel(dir, path)
		t.Run(filepath.ToSlash(strings.TrimSuffix(name, filepath.Ext(name))), func(t *testing.T) { c.replay(t, path) })
	}
}

func (c checker) replay(t *testing.T, path string) {
	s, err := scenario.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	judge, err := check.NewJudge(t.Context(), catalog.Worlds, c.subject, c.rules)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := judge.Examine(s)
	if err := errors.Join(err, judge.Close()); err != nil {
		t.Fatal(err)
	}
	if outcome.Skipped != nil {
		t.Skip(outcome.Skipped)
	}
	for _, v := range outcome.Violations {
		t.Errorf("\n%s: rule %s: %s", outcome.Locate(check.File{Path: path, Scenario: s}, v), v.Rule, v.Message)
	}
}
