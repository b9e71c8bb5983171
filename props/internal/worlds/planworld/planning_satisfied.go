package planworld

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/internal/units"
	"github.com/snag/snag/props/scenario"
)

// unsatisfied says how intervals fall short of a definition, or returns "".
// It shares no logic with the agents.
func unsatisfied(asked *scenario.Definition, step int64, intervals []timeline.Interval) string {
	d := Definition(asked)
	if d.Arrival < 0 || d.Arrival >= d.Deadline || d.Period != 0 && d.Period < d.Deadline-d.Arrival || len(d.Stages) == 0 ||
		slices.ContainsFunc(d.Stages, func(s plan.Stage) bool {
			return min(s.Duration, s.Containers, s.Gang) < 1 || s.Containers%s.Gang != 0 || s.Size.HasNegative() || s.Size.IsZero()
		}) {
		return "" // accepting an invalid definition is another rule's business
	}
	whole, err := timeline.Fold(d.Period, intervals...)
	if err != nil {
		return err.Error()
	}
	inside, err := timeline.Add(whole, timeline.Timeline{}, d.Arrival, d.Deadline)
	if err != nil {
		return err.Error()
	}
	placed := inside.Intervals()
	if areaOf(placed) != areaOf(whole.Intervals()) {
		return "some of that is outside " + units.Span(d.Arrival, d.Deadline-d.Arrival)
	}
	for i := range d.Stages {
		d.Stages[i].Duration = sum(d.Stages[i].Duration, (step-d.Stages[i].Duration%step)%step)
	}
	if d.Interpreter == plan.Any {
		if slices.ContainsFunc(d.Stages, func(s plan.Stage) bool { return unsatisfiedInOrder([]plan.Stage{s}, placed) == "" }) {
			return ""
		}
		return "that is none of its stages"
	}
	problem := wrongArea(d.Stages, areaOf(placed))
	if problem != "" || d.Interpreter == plan.All && len(d.Stages) > 1 {
		return problem
	}
	for i := 1; i < len(placed) && d.Interpreter == plan.OrderNoGap; i++ {
		from, to := placed[i-1].To, placed[i].From
		if from < to {
			return "nothing runs in " + units.Span(from, to-from)
		}
	}
	return unsatisfiedInOrder(d.Stages, placed)
}

func areaOf(intervals []timeline.Interval) (area timeline.Area) {
	for _, in := range intervals {
		area = area.Add(timeline.AreaOf(in.Amount, in.To-in.From))
	}
	return area
}

func wrongArea(stages []plan.Stage, placed timeline.Area) string {
	for _, kind := range []resource.Kind{resource.Memory, resource.Vcores} {
		want := new(big.Int)
		for _, s := range stages {
			one := timeline.AreaOf(s.Size, s.Duration).Of(kind)
			want.Add(want, one.Mul(one, big.NewInt(s.Containers)))
		}
		got := placed.Of(kind)
		if got.Cmp(want) != 0 {
			return fmt.Sprintf("its area is %s %s × ms where the stages need %s", units.Group(got.String()), kind.Unit(), units.Group(want.String()))
		}
	}
	return ""
}

// unsatisfiedInOrder removes the stages from the placement, one after another.
// Within a stage the level says how many gangs run, and so how many have just started.
func unsatisfiedInOrder(stages []plan.Stage, placed []timeline.Interval) string {
	type cohort struct{ end, gangs int64 }
	var at int64
	for i, s := range stages {
		var running []cohort
		for waiting, active := s.Containers/s.Gang, int64(0); waiting > 0 || active > 0; {
			if len(placed) == 0 || active > 0 && placed[0].From > at {
				return fmt.Sprintf("stage %d is unfinished at time %d", i+1, at)
			}
			at = max(at, placed[0].From)
			level := placed[0].Amount
			containers := resource.Dominant.Count(level, s.Size)
			started := containers/s.Gang - active
			if s.Size.Times(containers) != level || containers%s.Gang != 0 || started < 0 || started > waiting {
				return fmt.Sprintf("at time %d it holds %v, which is not stage %d's %d running gangs and up to %d more", at, level, i+1, active, waiting)
			}
			if started > 0 {
				running, waiting, active = append(running, cohort{sum(at, s.Duration), started}), waiting-started, active+started
			}
			at = min(placed[0].To, running[0].end)
			if at == placed[0].To {
				placed = placed[1:]
			}
			if at == running[0].end {
				running, active = running[1:], active-running[0].gangs
			}
		}
	}
	if len(placed) > 0 {
		return fmt.Sprintf("it still holds %v at time %d, after the last stage", placed[0].Amount, max(at, placed[0].From))
	}
	return ""
}
