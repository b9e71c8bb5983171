package policy

import (
	"math/big"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

// Percent is an exact percentage, counted in ten-thousandths of a percent.
// Write 75% as 75 * OnePercent.
type Percent int64

// OnePercent is 1%.
const OnePercent Percent = 10_000

const whole = int64(100 * OnePercent)

// String returns the shortest exact decimal, without a percent sign.
func (p Percent) String() string {
	text := big.NewRat(int64(p), int64(OnePercent)).FloatString(4)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// Of returns p of a non-negative amount, rounded down. Amounts are whole, so
// one fits the result exactly when it is within the unrounded share.
func (p Percent) Of(amount resource.Vector) resource.Vector {
	share := func(n int64) int64 { return n/whole*int64(p) + n%whole*int64(p)/whole }
	return resource.Vector{Memory: share(amount.Memory), Vcores: share(amount.Vcores)}
}

func (p Percent) ofArea(area timeline.Area) timeline.Area {
	return area.Fraction(uint64(p), uint64(whole))
}

func (p Percent) valid() bool { return 0 <= p && p <= 100*OnePercent }
