package gotest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// Info describes the package.
func (s *Suite) Info() runner.Info {
	info := runner.Info{Name: s.Package.ImportPath, HasTests: s.Package.HasTests, Tree: s.Tree, WatchedDir: s.Package.Dir}
	if module, err := filepath.Rel(s.workspace.Toolchain.Dir, s.Package.Module); err == nil && module != "." {
		info.Module = filepath.ToSlash(module)
	}
	return info
}

// Identify returns the import path and the test's own name.
func (s *Suite) Identify(test string) (pkg, name string) { return s.Package.ImportPath, test }

// Abilities are the workspace's, less the overlay if Prepare found that the package does not build with it.
// A silent package's tests have no names to select them by.
func (s *Suite) Abilities() runner.Abilities {
	abilities := s.abilities
	abilities.SelectsTests = !s.silent.Load()
	abilities.Repeats = abilities.Traces && abilities.SelectsTests
	return abilities
}

// Prepare builds the stock binary, whose failure is the package's, and the overlay's, whose failure only costs sources.
func (s *Suite) Prepare(ctx context.Context) error {
	var building sync.WaitGroup
	var overlayErr error
	if s.abilities.Traces && s.Package.HasTests {
		building.Go(func() { _, overlayErr = s.Binary(ctx, build.Variant{Overlay: true}) })
	}
	_, err := s.Binary(ctx, build.Variant{})
	building.Wait()
	if refused, ok := errors.AsType[*build.Failure](overlayErr); ok && err == nil {
		s.abilities.Traces = false
		for _, source := range overlaidSources() {
			s.abilities.Unavailable[source] = "the package does not build with the overlay: " + refused.Output
		}
	}
	return err
}

// Build makes the binary that a run under the conditions needs.
func (s *Suite) Build(ctx context.Context, c vary.Conditions) error {
	_, err := s.Binary(ctx, variantOf(runner.Job{Conditions: c}))
	return err
}

// Adapt fits a plan to the package's frameworks and the user's flags.
func (s *Suite) Adapt(plan vary.Plan) (vary.Plan, []report.Loss) {
	flags := s.workspace.Flags
	plan.Rapid = s.Package.Rapid && !flags.HasArg("rapid.seed") && os.Getenv("RAPID_SEED") == ""
	plan.Ginkgo = s.Package.Ginkgo && !flags.HasArg("ginkgo.seed")
	if !s.Package.Ginkgo || !plan.Vary.Has(vary.Repeat) {
		return plan, nil
	}
	plan.Vary = plan.Vary.Without(vary.Repeat)
	return plan, []report.Loss{{Source: vary.Repeat.Name, Why: "Ginkgo refuses a second run in one process", Harmless: true}}
}
