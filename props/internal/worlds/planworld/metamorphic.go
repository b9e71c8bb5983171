package planworld

import (
	"fmt"
	"math"
	"slices"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
)

var unchangedUpdateAccepted = rule.Rule{
	Name: "unchanged-update-accepted",
	Doc: "Updating a reservation to what it already is succeeds. Every reservation is tried at the end of the " +
		"scenario, or just before the capacity is first lowered, after which one may no longer fit.",
	Costly: true,
	Check:  checkUnchangedUpdates,
}

var shiftChangesNothing = rule.Rule{
	Name: "shift-changes-nothing",
	Doc: "Moving every time by a whole number of the longest period changes no verdict. " +
		"It does not apply where a time would pass the largest int64.",
	Costly: true,
	Check:  checkShift,
}

var scalingChangesNothing = rule.Rule{
	Name: "scaling-changes-nothing",
	Doc: "Multiplying every time by one number, and every amount by another, changes no verdict. " +
		"It does not apply where a product would pass the largest int64. Times stay as they are if the capacity changes: " +
		"finer time has windows that barely touch a request, and a lowered capacity may leave those over quota.",
	Costly: true,
	Check:  checkScaling,
}

func checkUnchangedUpdates(run *rule.Run) *rule.Violation {
	events, capacity := historyOf(run), vector(run.Scenario.Plan.Capacity)
	for i, e := range events {
		if e.capacity.Memory < capacity.Memory || e.capacity.Vcores < capacity.Vcores {
			events = events[:i]
			break
		}
		capacity = e.capacity
	}
	live := events.live()
	if len(live) == 0 || !world.Takes(run.Capabilities, "update") {
		return nil
	}
	extended := scenario.Scenario{Setup: run.Scenario.Setup, Steps: slices.Grow(slices.Clip(run.Scenario.Steps[:len(events)]), len(live))}
	for _, h := range live {
		extended.Steps = append(extended.Steps, scenario.Step{Update: h.Reservation})
	}
	replay := run.Replay(extended)
	if replay == nil {
		return nil
	}
	for i, reply := range replay.Replies[len(events):] {
		if reply.Verdict != scenario.Accepted {
			v := rule.Broken(len(events)-1, "refuses an unchanged update", "after this step, an update of reservation %d to what it already is was %s", live[i].ID, because(reply))
			v.Witness = &extended
			return v
		}
	}
	return nil
}

func checkShift(run *rule.Run) *rule.Violation {
	period := run.Scenario.Plan.MaxPeriod
	// Towards a real date if there is room, since that is where plans are used.
	for _, by := range []int64{max(1, someMidnight/period) * period, period} {
		shifted, ok := transformed(run.Scenario, func(t int64) (int64, bool) { return t + by, t <= math.MaxInt64-by }, times(1), times(1))
		replay := replayIf(run, shifted, ok)
		if replay != nil {
			return compareVerdicts(run, replay, "a shift changed a verdict", "every time is %d ms later", by)
		}
	}
	return nil
}

func checkScaling(run *rule.Run) *rule.Violation {
	factors := [][2]int64{{1000, 1024}, {1, 3}, {3, 1}}
	if slices.ContainsFunc(run.Scenario.Steps, func(step scenario.Step) bool { return step.SetCapacity != nil }) {
		factors = [][2]int64{{1, 1024}, {1, 3}}
	}
	for _, by := range factors {
		larger, ok := scaled(run.Scenario, by[0], by[1])
		replay := replayIf(run, larger, ok)
		if replay != nil {
			return compareVerdicts(run, replay, "scaling changed a verdict", "times are multiplied by %d and amounts by %d", by[0], by[1])
		}
	}
	return nil
}

func replayIf(run *rule.Run, s scenario.Scenario, ok bool) *rule.Run {
	if !ok {
		return nil
	}
	return run.Replay(s)
}

func compareVerdicts(run, replay *rule.Run, kind, format string, args ...any) *rule.Violation {
	for i, reply := range replay.Replies {
		step := run.Scenario.Steps[i]
		if step.Load == nil && reply.Verdict != run.Replies[i].Verdict {
			// A changed verdict says less than a rule that knows which of the two is wrong, so it ranks below one.
			v := rule.Broken(i, kind, "%s is %s, but %s when %s", describe(step), because(run.Replies[i]), because(reply), fmt.Sprintf(format, args...)).As(rule.Minor)
			v.Witness = &replay.Scenario
			return v
		}
	}
	return nil
}

// A mapping changes a number that is not negative, and reports whether the result fits int64.
type mapping func(int64) (int64, bool)

func times(factor int64) mapping {
	return func(n int64) (int64, bool) { return n * factor, n <= math.MaxInt64/factor }
}

func scaled(s scenario.Scenario, time, amount int64) (scenario.Scenario, bool) {
	return transformed(s, times(time), times(time), times(amount))
}

// transformed returns a copy with its numbers mapped, up to the first step of a kind that
// history does not follow. Negative numbers are kept, so that invalid requests stay invalid.
func transformed(s scenario.Scenario, instant, duration, amount mapping) (scenario.Scenario, bool) {
	ok := true
	apply := func(f mapping, numbers ...*int64) {
		for _, n := range numbers {
			if n != nil && *n >= 0 {
				mapped, fits := f(*n)
				*n, ok = mapped, ok && fits
			}
		}
	}
	p := *s.Plan
	apply(amount, &p.Capacity.Memory, &p.Capacity.Vcores)
	apply(duration, &p.Step, &p.MaxPeriod, &p.Policy.Window)
	copyOf := func(old *scenario.Reservation) *scenario.Reservation {
		r := *old
		r.Intervals = slices.Clone(r.Intervals)
		if r.Start != nil {
			r.Start = new(*r.Start)
		}
		if r.End != nil {
			r.End = new(*r.End)
		}
		apply(duration, &r.Period)
		apply(instant, r.Start, r.End)
		for i := range r.Intervals {
			apply(instant, &r.Intervals[i].From, &r.Intervals[i].To)
			apply(amount, &r.Intervals[i].Memory, &r.Intervals[i].Vcores)
		}
		return &r
	}
	result := scenario.Scenario{Setup: scenario.Setup{Plan: &p}, Steps: make([]scenario.Step, 0, len(s.Steps))}
	for _, old := range s.Steps {
		var step scenario.Step
		switch {
		case old.Add != nil:
			step.Add = copyOf(old.Add)
		case old.Update != nil:
			step.Update = copyOf(old.Update)
		case old.Delete != nil:
			step.Delete = old.Delete
		case old.Load != nil:
			step.Load = new(*old.Load)
			apply(instant, &step.Load.At)
		case old.SetCapacity != nil:
			step.SetCapacity = new(*old.SetCapacity)
			apply(amount, &step.SetCapacity.Memory, &step.SetCapacity.Vcores)
		default:
			return result, ok
		}
		result.Steps = append(result.Steps, step)
	}
	return result, ok
}
