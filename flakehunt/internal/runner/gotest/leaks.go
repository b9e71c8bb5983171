package gotest

import (
	"fmt"
	"slices"

	"github.com/snag/snag/flakehunt/internal/failure"
	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/runner"
	"github.com/snag/snag/flakehunt/internal/srcfile"
	"github.com/snag/snag/flakehunt/internal/vary"
)

// mostListedLeaks bounds the remarks of one process on goroutines that are no failures.
const mostListedLeaks = 5

// chargeLeaks fails the tests that left goroutines blocked, and lists the other unreachable ones.
// A test that failed may have skipped its clean-up, so what it left is not judged.
func (v *verdicts) chargeLeaks(into *runner.Result) {
	leaks := v.trace.Interleaving.Leaks
	v.trace.Interleaving.Leaks = nil // the run's next process has its own
	failed := map[string]bool{}
	for _, f := range v.failures {
		failed[vary.TopLevel(f.Test)] = true
	}
	var listed []string
	for _, leak := range leaks {
		f := leakFailure(v.tree, leak)
		remark := fmt.Sprintf("%s leaves a goroutine that nothing can wake, started at %s; -leaks=all fails on it", vary.TopLevel(leak.Test), v.tree.At(f.Also))
		switch {
		case failed[vary.TopLevel(leak.Test)]:
		case leak.Stuck || v.leaks == vary.AllLeaks:
			v.add(f, leak.Test)
		case len(listed) < mostListedLeaks && !slices.Contains(listed, remark):
			listed = append(listed, remark)
		}
	}
	into.Remarks = append(into.Remarks, listed...)
}

func leakFailure(tree *srcfile.Tree, leak overlay.Leak) failure.Failure {
	f := failure.Failure{Symptom: report.Leak, At: srcfile.Line(leak.At), Also: srcfile.Line(leak.Started)}
	where := "in the standard library"
	if f.At.File == "" {
		f.At = f.Also
	} else {
		where = "at " + tree.At(f.At)
	}
	f.Key = "leak " + tree.Identity(f.At)
	f.Says = fmt.Sprintf("leaves a goroutine blocked forever (%s) %s, started at %s", leak.Reason, where, tree.At(f.Also))
	f.Output = f.Says + "\n"
	return f
}
