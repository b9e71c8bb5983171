package replay

import (
	"cmp"
	"iter"
	"time"

	"github.com/snag/snag/flakehunt/internal/conditions"
)

// varied lists the replay's sources that have other values worth trying.
func (r *replayer) varied() conditions.Sources {
	varied := r.Conditions.Sources().Without(conditions.Repeat, conditions.Race, conditions.Memory)
	if r.Conditions.Alone {
		return varied.Without(conditions.Order)
	}
	return varied
}

// delay is the total that the replay's own delays come to.
func (r *replayer) delay() (total time.Duration) {
	for _, delay := range r.Conditions.Delays {
		total += delay.By
	}
	return cmp.Or(total, conditions.DefaultDelay)
}

// variations yields conditions like the replay's without end. They are the same on every
// call, so a pin cannot become a flaky test itself.
func (r *replayer) variations(varied conditions.Sources) iter.Seq[conditions.Conditions] {
	exact := r.Conditions
	plan := r.suite.Plan(exact.String(), cmp.Or(exact.Clock, time.Now()), varied)
	return func(yield func(conditions.Conditions) bool) {
		for _, moved := range movedDelays(exact.Delays, r.catalog.Firsts(0), r.Count*2/3) {
			c := exact
			if c.Delays = moved; !yield(c) {
				return
			}
		}
		for n := 0; ; n++ {
			c := exact
			for i, source := range varied {
				// With several sources, every other run changes only one of them.
				if n%2 == 0 || n/2%len(varied) == i {
					c = plan.Turn(c, source, n)
				}
			}
			if exact.Step.Read != 0 && n%2 == 1 { // the same boundary, at each read in turn
				c.Clock, c.Step = exact.Clock, conditions.Step{Read: 2 + n/2, By: exact.Step.By}
			}
			if !yield(c) {
				return
			}
		}
	}
}
