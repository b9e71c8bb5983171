package scale

import (
	"fmt"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/resource"
)

// Sizes says how requests are rounded: up to Min, then to a Step, within Max.
type Sizes struct{ Min, Step, Max resource.Vector }

// Validate refuses sizes that nothing could be rounded to.
func (s Sizes) Validate() error {
	one := resource.Vector{Memory: 1, Vcores: 1}
	switch {
	case !one.Fits(s.Min) || !one.Fits(s.Step):
		return fmt.Errorf("the minimum allocation (%v) and its step (%v) must be at least %v", s.Min, s.Step, one)
	case !s.Min.Fits(s.Max):
		return fmt.Errorf("the minimum allocation (%v) is above the maximum (%v)", s.Min, s.Max)
	}
	return CheckAmount("the maximum allocation or its step", s.Max.Max(s.Step))
}

// Round returns the size of the container that a request of this size gets.
func (s Sizes) Round(size resource.Vector) resource.Vector {
	return CeilTo(size.Max(s.Min), s.Step).Min(s.Max)
}

// CheckAmount refuses an amount that is negative or past cluster.MaxAmount.
func CheckAmount(what string, v resource.Vector) error {
	if v.HasNegative() || max(v.Memory, v.Vcores) > cluster.MaxAmount {
		return fmt.Errorf("%s is %v; amounts run from 0 to %d", what, v, int64(cluster.MaxAmount))
	}
	return nil
}
