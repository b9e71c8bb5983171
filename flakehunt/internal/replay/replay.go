// Package replay runs tests under given conditions to bring a failure back, or to show that it is gone.
package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/snag/snag/flakehunt/internal/build"
	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/runner/gotest"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// DefaultCount is how many runs a replay goes on for when its exact conditions pass.
const DefaultCount = 100

// Request is one replay.
type Request struct {
	Toolchain  build.Toolchain
	Flags      *goflags.Flags
	Patterns   []string
	Conditions vary.Conditions
	Count      int
	Hang       time.Duration
	// Keep is a directory to leave the binary in, with a script that runs it.
	Keep string
	// Output gets the output of the exact run, and of a later one that fails.
	Output io.Writer
	// Say gets progress.
	Say func(line string)
}

// Outcome is how a replay ended.
type Outcome struct {
	Package build.Package
	// Failures is empty if every run passed.
	Failures []runner.Failure
	// Conditions are those of the failing run.
	Conditions vary.Conditions
	// Skipped counts those of the Runs in which a test that was asked for did not run.
	Runs, Skipped int
	// Varied is what differed between the runs after the exact one.
	Varied vary.Sources
}

// Run replays. A test that is gone or skipped is an error, since it proves nothing.
func Run(ctx context.Context, request Request) (Outcome, error) {
	packages, err := request.Toolchain.List(ctx, request.Flags.List(), request.Patterns)
	if err != nil {
		return Outcome{}, err
	}
	packages = slices.DeleteFunc(packages, func(p build.Package) bool { return !p.HasTests })
	if len(packages) != 1 {
		return Outcome{}, fmt.Errorf("a replay needs one package with tests, and %v names %d", request.Patterns, len(packages))
	}
	c := &request.Conditions
	request.takeShuffle()
	workspace, err := gotest.NewWorkspace(gotest.Options{
		Toolchain: request.Toolchain, Flags: request.Flags, Hang: request.Hang, Overlay: c.NeedsOverlay(), Debuggable: request.Keep != "",
		Say: request.Say, Warn: request.Say,
	})
	if err != nil {
		return Outcome{}, err
	}
	defer workspace.Close()
	r := replayer{Request: request, suite: workspace.Suite(packages[0])}
	if err := r.checkConditions(); err != nil {
		return Outcome{}, err
	}
	outcome, err := r.replay(ctx)
	outcome.Package = packages[0]
	if refused, ok := errors.AsType[*build.Failure](err); ok {
		err = fmt.Errorf("%s does not build:\n%s", packages[0].ImportPath, refused.Output)
	}
	return outcome, err
}

// takeShuffle turns go test's -shuffle into a condition. With "on", the later runs have other orders.
func (r *Request) takeShuffle() {
	c := &r.Conditions
	ordered := c.Shuffle != 0 || len(c.Sequence) > 0
	seed, err := strconv.ParseInt(r.Flags.Shuffle, 10, 64)
	switch {
	case err == nil && ordered && seed != c.Shuffle:
		r.Say(fmt.Sprintf("warning: -shuffle=%d is ignored, because -with gives the order", seed))
	case err == nil:
		c.Shuffle = seed
	case r.Flags.Shuffle == "on" && !ordered:
		c.Shuffle = 1
	}
}

// checkConditions refuses an item that cannot have its effect here.
func (r *replayer) checkConditions() error {
	c, pkg := r.Conditions, r.suite.Package
	for _, source := range c.Sources() {
		why := r.suite.Abilities().Unavailable[source]
		if why != "" {
			return fmt.Errorf("cannot set %s here: %s", source, why)
		}
	}
	switch {
	case c.RapidSeed != 0 && !pkg.Rapid:
		return fmt.Errorf("cannot set rapid.seed: the tests of %s do not use rapid", pkg.ImportPath)
	case c.GinkgoSeed != 0 && !pkg.Ginkgo:
		return fmt.Errorf("cannot set ginkgo.seed: the tests of %s do not use Ginkgo", pkg.ImportPath)
	case c.SharedDraws && c.Rand == 0:
		r.Say("warning: draws=shared has no effect without rand")
	}
	return nil
}

type replayer struct {
	Request
	suite   *gotest.Suite
	catalog vary.Catalog
}

func (r *replayer) replay(ctx context.Context) (Outcome, error) {
	if r.Conditions.Round > 0 {
		if err := r.listSites(ctx); err != nil {
			return Outcome{}, err
		}
	}
	job := r.job(r.Conditions)
	if err := r.keep(ctx, job); err != nil {
		return Outcome{}, err
	}
	job.Echo = r.Output
	result, err := r.suite.Run(ctx, job)
	if err != nil {
		return Outcome{}, err
	}
	if len(result.Failures) > 0 {
		return Outcome{Failures: result.Failures, Conditions: r.Conditions, Runs: 1}, nil
	}
	if err := r.checkRan(result); err != nil {
		return Outcome{}, err
	}
	return r.goOn(ctx)
}

func (r *replayer) job(c vary.Conditions) runner.Job {
	return runner.Job{Conditions: r.catalog.Resolve(c), Groups: r.Count}
}

// goOn varies the replay's sources, because a seed or a site stops meaning the same once code changes.
// The runs are serial: nothing here has shown that copies of the test can share the machine.
func (r *replayer) goOn(ctx context.Context) (Outcome, error) {
	outcome := Outcome{Runs: 1, Varied: r.varied()}
	if outcome.Varied.Has(vary.Schedule) && r.Count > 1 {
		if err := r.listSites(ctx); err != nil {
			return outcome, err
		}
	}
	announce := sync.OnceFunc(func() {
		r.Say(fmt.Sprintf("the exact conditions pass; going on for %d runs", r.Count))
	})
	for variation := range r.variations(outcome.Varied) {
		if outcome.Runs >= r.Count {
			break
		}
		announce()
		job := r.job(variation)
		result, err := r.suite.Run(ctx, job)
		if err != nil {
			return outcome, err
		}
		outcome.Runs++
		if len(result.Failures) == 0 && r.checkRan(result) != nil {
			outcome.Skipped++
		}
		if len(result.Failures) > 0 {
			outcome.Failures, outcome.Conditions = result.Failures, job.Conditions
			_, err := io.WriteString(r.Output, result.Log)
			return outcome, err
		}
	}
	return outcome, nil
}

func (r *replayer) listSites(ctx context.Context) error {
	result, err := r.suite.Run(ctx, runner.Job{Conditions: r.Conditions.Without(vary.Schedule), Trace: true})
	if err == nil {
		r.catalog = vary.NewCatalog(result.Trace.Visits)
	}
	return err
}

// checkRan makes sure that a pass is the pass of every test that was asked for.
func (r *replayer) checkRan(result *runner.Result) error {
	for _, test := range goflags.Named(r.Flags.Run) {
		switch result.Outcomes[test] {
		case 0:
			return fmt.Errorf("%s did not run: it is gone, renamed or left out by -skip", test)
		case runner.Skipped:
			return fmt.Errorf("%s was skipped", test)
		}
	}
	for _, outcome := range result.Outcomes {
		if outcome == runner.Passed && !result.Unmatched {
			return nil
		}
	}
	return errors.New("no test ran: none matches -run, or all were skipped")
}
