package replay

import (
	"cmp"
	"iter"
	"time"

	"github.com/snag/snag/flakehunt/internal/vary"
)

// varied lists the replay's sources that have other values worth trying.
func (r *replayer) varied() vary.Sources {
	varied := r.Conditions.Sources().Where(func(source *vary.Source) bool { return !source.OneValue })
	if r.Conditions.Alone {
		return varied.Without(vary.Order)
	}
	return varied
}

// delay is the total that the replay's own delays come to.
func (r *replayer) delay() (total time.Duration) {
	for _, delay := range r.Conditions.Delays {
		total += delay.By
	}
	return cmp.Or(total, r.Conditions.RoundDelay, r.Conditions.Interleaving.Lateness(), vary.DefaultDelay)
}

// variations yields conditions like the replay's without end. They are the same on every
// call, so a pin cannot become a flaky test itself.
func (r *replayer) variations(varied vary.Sources) iter.Seq[vary.Conditions] {
	exact := r.Conditions
	plan, _ := r.suite.Adapt(vary.Plan{
		Seed: exact.String(), Package: r.suite.Package.ImportPath, Vary: varied, Date: cmp.Or(exact.Clock, time.Now()), Delay: r.delay(),
		RealTime: exact.Interleaving.RealTime, Leaks: exact.Interleaving.Leaks,
	})
	return func(yield func(vary.Conditions) bool) {
		for _, moved := range movedDelays(exact.Delays, r.catalog.Firsts(0), r.Count*2/3) {
			c := exact
			c.Delays = moved
			if !yield(c) {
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
				c.Clock, c.Step = exact.Clock, vary.Step{Read: 2 + n/2, By: exact.Step.By}
			}
			if !yield(c) {
				return
			}
		}
	}
}
