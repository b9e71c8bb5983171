package policy

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/internal/units"
)

// Limit names one of the things that a policy enforces.
type Limit uint8

// The limits, in the order they are checked.
const (
	Capacity      Limit = iota // total load at an instant
	Instantaneous              // one user's load at an instant
	Average                    // one user's load over a window
)

// String returns "capacity", "instantaneous" or "average".
func (l Limit) String() string {
	if l > Average {
		return fmt.Sprintf("limit(%d)", l)
	}
	return [...]string{"capacity", "instantaneous", "average"}[l]
}

// Refusal says which limit a request would pass, where, and by how much.
type Refusal struct {
	Limit    Limit
	User     string
	Resource resource.Kind // memory, if both are over
	// From and Duration give the window, or a stretch of constant load. A
	// window may start below zero or end beyond int64.
	From, Duration int64
	Capacity       int64   // of the resource
	Share          Percent // of Capacity that the limit allows
	area           timeline.Area
}

func refuse(limit Limit, p *plan.Proposal, share Percent, excess timeline.Excess) *Refusal {
	kind := resource.Vcores
	if excess.Area.Compare(resource.Memory, share.ofArea(timeline.AreaOf(p.Capacity, excess.Duration))) > 0 {
		kind = resource.Memory
	}
	return &Refusal{limit, p.User, kind, excess.From, excess.Duration, p.Capacity.Of(kind), share, excess.Area}
}

// Load returns the mean amount of the resource that would be held over the range.
func (r *Refusal) Load() *big.Rat {
	return new(big.Rat).SetFrac(r.area.Of(r.Resource), big.NewInt(r.Duration))
}

// Allowed returns the most that Load may be.
func (r *Refusal) Allowed() *big.Rat {
	allowed := big.NewRat(int64(r.Share), whole)
	return allowed.Mul(allowed, big.NewRat(r.Capacity, 1))
}

// Excess returns Load − Allowed in whole units, rounded up. It is at least 1.
func (r *Refusal) Excess() int64 {
	over := new(big.Rat).Sub(r.Load(), r.Allowed())
	up := new(big.Int).Neg(over.Num())
	up.Div(up, over.Denom()).Neg(up)
	if !up.IsInt64() {
		return math.MaxInt64
	}
	return up.Int64()
}

// Error explains the refusal with every number in it.
func (r *Refusal) Error() string {
	load, unit := r.Load(), " "+r.Resource.Unit()
	over := amount(new(big.Rat).Sub(load, r.Allowed()), new(big.Rat)) + unit
	span, capacity := units.Span(r.From, r.Duration), units.Count(r.Capacity)+unit
	switch {
	case r.Limit == Capacity:
		return fmt.Sprintf("the plan would hold %s over %s, which is %s more than its capacity of %s",
			amount(load, r.Allowed())+unit, span, over, capacity)
	case r.Limit == Instantaneous:
		return fmt.Sprintf("user %s would hold %s over %s, which is %s more than the limit, %v%% of %s",
			r.User, amount(load, r.Allowed())+unit, span, over, r.Share, capacity)
	case r.Capacity == 0:
		return fmt.Sprintf("user %s would average %s over %s; the limit is %v%% of %s", r.User, over, span, r.Share, capacity)
	}
	percent := new(big.Rat).Mul(load, big.NewRat(100, r.Capacity))
	return fmt.Sprintf("user %s would average %s%% of %s over %s; the limit is %v%%",
		r.User, above(percent, big.NewRat(int64(r.Share), int64(OnePercent))), capacity, span, r.Share)
}

func amount(value, limit *big.Rat) string {
	if value.IsInt() {
		return units.Group(value.Num().String())
	}
	integer, fraction, _ := strings.Cut(above(value, limit), ".")
	return units.Group(integer) + "." + fraction
}

// above prints a value with the fewest decimals, one at least, that show it to be above limit.
func above(value, limit *big.Rat) string {
	// The smallest excess, one unit of area in the largest window, shows by then.
	const mostDecimals = 48
	for decimals := 1; ; decimals++ {
		text := value.FloatString(decimals)
		shown, _ := new(big.Rat).SetString(text)
		if shown.Cmp(limit) > 0 || decimals == mostDecimals {
			return text
		}
	}
}
