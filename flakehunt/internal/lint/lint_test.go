//go:build e2e

package lint_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/snag/snag/flakehunt/internal/lint"
)

// Each check has a package in testdata, where a "want" comment marks every line that it must
// warn of. A .golden file holds the result of the fixes.
func TestChecks(t *testing.T) {
	for _, check := range lint.Checks() {
		t.Run(check.Name, func(t *testing.T) {
			t.Parallel()
			analysistest.RunWithSuggestedFixes(t, analysistest.TestData(), check, "./"+check.Name)
		})
	}
}
