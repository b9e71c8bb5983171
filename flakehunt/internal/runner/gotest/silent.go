package gotest

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/goflags"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
)

// A TestMain may point os.Stdout elsewhere, so that no test's result can be read.
// Such a package is silent. It counts as one test, which is judged by the exit status.
const (
	wholePackage = "(package)"
	silentRemark = "its TestMain hides the tests' output, so the package counts as one test and is judged by its exit status"
)

// isSilent is asked after each process. The first one without any status line makes it find out
// whether the tests ran nonetheless: m.Run creates the file of -test.testlogfile.
func (s *Suite) isSilent(ctx context.Context, l launch, t *transcript, end ending) bool {
	if t.sawStatus || end.hung || s.silent.Load() {
		return s.silent.Load()
	}
	silent, _ := s.silenceProbe.get(ctx, func() (bool, error) {
		dir, err := s.workspace.temps.take()
		if err != nil {
			return false, err
		}
		defer s.workspace.temps.giveBack(dir)
		log := filepath.Join(*dir, "testlog")
		l.job, l.skip, l.query = runner.Job{}, nil, []string{"-test.run=^$", "-test.testlogfile=" + log}
		probe, _, err := s.execute(ctx, l, &runner.Result{})
		if err != nil {
			return false, err
		}
		_, err = os.Stat(log)
		return err == nil && !probe.sawStatus, nil
	})
	s.silent.Store(silent)
	return silent
}

// judgeSilent gives the transcript the one test that a silent package counts as, and then judges it.
func judgeSilent(t *transcript, tree *srcfile.Tree, end ending, into *runner.Result) (stoppedBy string) {
	t.attempts, t.failed, t.running, t.trace.Crashed = nil, nil, map[string]*attempt{}, ""
	t.start(wholePackage)
	test := t.current
	for i := range t.races {
		t.races[i].during, t.raceConfirmed = wholePackage, end.code != 0
	}
	switch {
	case end.hung:
	case end.code == 0, t.raceConfirmed && t.crash == nil:
		t.finish(test, runner.Passed)
	case end.code == 1:
		test.output.add([]byte("a test failed, and TestMain hides which one and why\n"))
		t.finish(test, runner.Failed)
	default:
		test.output = t.outside
	}
	into.Remarks = append(into.Remarks, silentRemark)
	if judge(t, tree, end, into) != "" {
		return failure.OutsideTests
	}
	return ""
}

var testDeclaration = regexp.MustCompile(`^func ((?:Test|Fuzz|Example)[\pL\pN_]*)\(`)

// declaredTests stands in for -test.list, whose output a silent package hides too.
func (s *Suite) declaredTests() (tests []string) {
	for _, parts := range s.Tree.Search(testDeclaration) {
		if parts[1] != "TestMain" {
			tests = append(tests, parts[1])
		}
	}
	return distinct(tests)
}

// selectsDeclaredTest reports whether -run and -skip leave a silent package anything to run.
func (s *Suite) selectsDeclaredTest() bool {
	tests, _ := goflags.Unskipped(s.workspace.Flags.Skip, s.declaredTests())
	return slices.ContainsFunc(tests, goflags.Selects(s.workspace.Flags.Run))
}

// withoutWholePackage turns a choice of the one test of a silent package into the user's whole selection.
func withoutWholePackage(tests []string) []string {
	if slices.Contains(tests, wholePackage) {
		return nil
	}
	return tests
}
