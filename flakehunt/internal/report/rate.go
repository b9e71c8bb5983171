package report

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Interval is the 95% Clopper–Pearson interval around a failure rate.
func Interval(failed, runs int) (low, high float64) {
	low, high = 0, 1
	k, n := float64(failed), float64(runs)
	if failed > 0 {
		low = mathext.InvRegIncBeta(k, n-k+1, 0.025)
	}
	if failed < runs {
		high = mathext.InvRegIncBeta(k+1, n-k, 0.975)
	}
	return low, high
}

// Ceiling is the failure rate that this many passes in a row rule out at 95%
// confidence, as a percentage rounded up: "3%" for 100.
func Ceiling(passes int) string {
	percent := 100 * (1 - math.Pow(0.05, 1/float64(passes)))
	scale := 1.0
	for percent*scale < 1 {
		scale *= 10
	}
	return fmt.Sprintf("%g%%", math.Ceil(percent*scale)/scale)
}

// FewestTellingRuns is the least number of passes that rules out anything worth saying.
const FewestTellingRuns = 10
