package planworld

import (
	"fmt"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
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
	extended := rule.Script{Setup: run.Scenario.Setup, Groups: len(events) + len(live), Append: func(steps []scenario.Step, i int) []scenario.Step {
		if i < len(events) {
			return append(steps, run.Scenario.Steps[i])
		}
		return append(steps, scenario.Step{Update: live[i-len(events)].Reservation})
	}}
	var v *rule.Violation
	run.ReplayInParts(extended, func(i int, steps []scenario.Step, replies []target.Reply) bool {
		if i >= len(events) && replies[0].Verdict != scenario.Accepted {
			v = rule.Broken(len(events)-1, "refuses an unchanged update", "after this step, an update of reservation %d to what it already is was %s", steps[0].Update.ID, because(replies[0]))
			v.Witness = new(extended.Scenario(extended.Groups))
		}
		return v == nil
	})
	return v
}

func checkShift(run *rule.Run) *rule.Violation {
	period := run.Scenario.Plan.MaxPeriod
	// Towards a real date if there is room, since that is where plans are used.
	for _, by := range []int64{max(1, someMidnight/period) * period, period} {
		changed, played := firstChangedVerdict(run, transformation{shift: by, time: 1, amount: 1})
		if played {
			return changed.violation(run, "a shift changed a verdict", "every time is %d ms later", by)
		}
	}
	return nil
}

func checkScaling(run *rule.Run) *rule.Violation {
	factors := [][2]int64{{1000, 1024}, {1, 3}, {3, 1}}
	if changesCapacity(run.Scenario.Steps) {
		factors = [][2]int64{{1, 1024}, {1, 3}}
	}
	for _, by := range factors {
		changed, played := firstChangedVerdict(run, transformation{time: by[0], amount: by[1]})
		if played {
			return changed.violation(run, "scaling changed a verdict", "times are multiplied by %d and amounts by %d", by[0], by[1])
		}
	}
	return nil
}

func changesCapacity(steps []scenario.Step) bool {
	for i := range steps {
		if steps[i].SetCapacity != nil {
			return true
		}
	}
	return false
}

// A changedVerdict is a step that is answered otherwise in a transformed scenario.
type changedVerdict struct {
	step        int
	reply       target.Reply
	transformed scenario.Scenario
}

// firstChangedVerdict replays a transformed scenario, if its numbers fit and the target takes it. It returns nil if no verdict changed.
func firstChangedVerdict(run *rule.Run, t transformation) (changed *changedVerdict, played bool) {
	script, fits := t.script(run.Scenario)
	played = fits && run.ReplayInParts(script, func(i int, steps []scenario.Step, replies []target.Reply) bool {
		if steps[0].Load == nil && replies[0].Verdict != run.Replies[i].Verdict {
			changed = &changedVerdict{i, replies[0], script.Scenario(script.Groups)}
		}
		return changed == nil
	})
	return changed, played
}

func (c *changedVerdict) violation(run *rule.Run, kind, format string, args ...any) *rule.Violation {
	if c == nil {
		return nil
	}
	// A changed verdict says less than a rule that knows which of the two is wrong, so it ranks below one.
	v := rule.Broken(c.step, kind, "%s is %s, but %s when %s",
		describe(run.Scenario.Steps[c.step]), because(run.Replies[c.step]), because(c.reply), fmt.Sprintf(format, args...)).As(rule.Minor)
	v.Witness = &c.transformed
	return v
}
