package replay

import (
	"fmt"

	"github.com/snag/snag/flakehunt/internal/report"
)

// Failed reports whether the failure came back.
func (o Outcome) Failed() bool { return len(o.Failures) > 0 }

// String says in a sentence what the replay showed.
func (o Outcome) String() string {
	if !o.Failed() {
		how := "these conditions"
		if len(o.Varied) > 0 && o.Runs > 1 {
			how = fmt.Sprintf("these conditions and other values of %v", o.Varied)
		}
		if o.Skipped > 0 {
			how += fmt.Sprintf(", and was skipped in %d", o.Skipped)
		}
		passed := o.Runs - o.Skipped
		if passed < report.FewestTellingRuns {
			return fmt.Sprintf("passed %s under %s, which is too few to rule out a flake", report.Plural(passed, "run"), how)
		}
		return fmt.Sprintf("passed %s under %s: it fails less than %s of the time (95%% confidence)",
			report.Plural(passed, "run"), how, report.Ceiling(passed))
	}
	f := o.Failures[0]
	switch {
	case o.Runs == 1:
		return fmt.Sprintf("%s failed: %s", f.Test, f.Says)
	case o.Conditions.Plain():
		return fmt.Sprintf("%s failed in run %d: %s", f.Test, o.Runs, f.Says)
	}
	return fmt.Sprintf("%s failed in run %d, with '%v': %s", f.Test, o.Runs, o.Conditions, f.Says)
}
