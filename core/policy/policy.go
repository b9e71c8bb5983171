// Package policy holds the two sharing policies of a reservation plan.
//
// Both judge only the instants at which a request holds something, and the
// windows that overlap them. Limits apply to each resource; equality passes.
package policy

import (
	"fmt"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

// NoOverCommit admits whatever keeps the total load within capacity.
type NoOverCommit struct{}

// Admit returns a [*Refusal] if the total load would pass the capacity.
func (NoOverCommit) Admit(p plan.Proposal) error {
	if excess, over := p.Total.Exceeds(p.Request, p.Capacity); over {
		return refuse(Capacity, &p, 100*OnePercent, excess)
	}
	return nil
}

// Validate returns nil, there being nothing to set.
func (NoOverCommit) Validate() error { return nil }

// UserLimit returns the whole capacity.
func (NoOverCommit) UserLimit(capacity resource.Vector) resource.Vector { return capacity }

// Retention returns 0.
func (NoOverCommit) Retention() int64 { return 0 }

// CapacityOverTime adds two quotas for each user to [NoOverCommit].
type CapacityOverTime struct {
	Window        int64   // in milliseconds
	Instantaneous Percent // of capacity, at any instant
	Average       Percent // of capacity, over any Window
}

// Admit returns a [*Refusal] for the first limit that would be passed, in the
// order capacity, instantaneous, average.
func (c CapacityOverTime) Admit(p plan.Proposal) error {
	if err := (NoOverCommit{}).Admit(p); err != nil {
		return err
	}
	// At 100% the capacity check has already covered the user's part.
	if c.Instantaneous < 100*OnePercent {
		if excess, over := p.Own.Exceeds(p.Request, c.UserLimit(p.Capacity)); over {
			return refuse(Instantaneous, &p, c.Instantaneous, excess)
		}
	}
	if excess, over := p.Own.ExceedsAverage(p.Request, c.Window, c.Average.ofArea(timeline.AreaOf(p.Capacity, c.Window))); over {
		return refuse(Average, &p, c.Average, excess)
	}
	return nil
}

// Validate requires a positive window and percentages from 0 to 100.
func (c CapacityOverTime) Validate() error {
	switch {
	case c.Window < 1:
		return fmt.Errorf("window is %d ms; it must be at least 1", c.Window)
	case !c.Instantaneous.valid():
		return fmt.Errorf("instantaneous quota is %v%%; it must be from 0 to 100", c.Instantaneous)
	case !c.Average.valid():
		return fmt.Errorf("average quota is %v%%; it must be from 0 to 100", c.Average)
	}
	return nil
}

// UserLimit returns the instantaneous quota.
func (c CapacityOverTime) UserLimit(capacity resource.Vector) resource.Vector {
	return c.Instantaneous.Of(capacity)
}

// Retention returns the window.
func (c CapacityOverTime) Retention() int64 { return c.Window }
