package hadoop

import (
	"errors"
	"slices"

	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// admissionCause explains the first wrong verdict of a run of adds and updates.
func admissionCause(run *rule.Run) string {
	if run == nil {
		return ""
	}
	wrong := firstWrongVerdict(run)
	if wrong < 0 || reservationOf(run.Scenario.Steps[wrong]) == nil {
		return ""
	}
	t := trial{run: run, Scenario: run.Scenario, got: run.Replies[wrong], want: run.Reference().Replies[wrong]}
	t.Steps = t.Steps[:wrong+1]
	return t.cause()
}

// firstWrongVerdict returns the index of the first step that the reference decides otherwise, or −1.
func firstWrongVerdict(run *rule.Run) int {
	for i, want := range run.Reference().Replies {
		if run.Replies[i].Verdict != want.Verdict {
			return i
		}
	}
	return -1
}

// A trial is a scenario that ends in a wrong verdict on an add or an update. Its
// cause is found by experiment: the triggers of the known defects are taken away
// one after another, until Hadoop answers rightly.
type trial struct {
	scenario.Scenario
	run       *rule.Run
	got, want target.Reply
}

func (t *trial) cause() string {
	if t.got.Verdict == scenario.Invalid || t.want.Verdict == scenario.Invalid {
		return ""
	}
	byAverage := t.byAverage()
	switch {
	case t.got.Code == overflowedAverage:
		return "yarn-7548-overflow"
	case t.got.Code == negativeAvailability:
		return nameIf(wasOverloaded(t.run, len(t.Steps)-1), "overload-refuses-all")
	case t.Steps[len(t.Steps)-1].Update != nil && t.isRightAfter(replaceUpdate):
		return nameIf(byAverage, "update-double-count")
	case t.isRightAfter(t.nudgeQuotas):
		return "float-percent"
	case byAverage && t.isRightAfter(shiftPastWindow):
		return "negative-time-phase"
	case !byAverage && t.isRightAfter(t.copyShortResource):
		return "vector-min"
	case !byAverage:
		return nameIf(t.isRightAfter(t.moveOccurrence), "periodic-capacity-horizon")
	case t.isRightAfter(t.moveOccurrence):
		return "periodic-average-horizon"
	case t.isRightAfter(t.magnify):
		return "average-rounding"
	}
	return t.averageCause()
}

// isRightAfter reports whether Hadoop is right after a change. If it is wrong in the same way, the change is kept.
func (t *trial) isRightAfter(change func(*scenario.Scenario) (applies bool)) bool {
	changed := t.Clone()
	if !change(&changed) {
		return false
	}
	replay := t.run.Replay(changed)
	if replay == nil {
		return false
	}
	last := len(changed.Steps) - 1
	got, want, wrong := replay.Replies[last], replay.Reference().Replies[last], firstWrongVerdict(replay)
	// An overflowed average refuses anything, so it is right only by chance.
	if want.Verdict != t.want.Verdict || got.Code == overflowedAverage || wrong >= 0 && wrong < last {
		return false
	}
	if wrong == last {
		t.Scenario, t.got, t.want = changed, got, want
	}
	return wrong < 0
}

// The codes that the adapter gives a refusal, by the check that made it.
const (
	negativeAvailability = "availability" // while working out what is free, before the request is looked at
	averageQuota         = "average"
	overflowedAverage    = "overflowed-average" // at the time that 2^63−1 plus a window wraps to
	updateUndone         = "update-undone"      // Hadoop gives no reason
)

// wasOverloaded reports whether the plan is over its capacity anywhere before a step.
func wasOverloaded(run *rule.Run, step int) bool {
	held := heldBefore(run, step)
	for _, r := range held.reservations {
		start, end := r.Span()
		if held.anyOverload(start, end+run.Scenario.Plan.MaxPeriod, func(int64, resource.Vector) bool { return true }) {
			return true
		}
	}
	return false
}

// refusal is why the reference refuses the request, or nil.
func (t *trial) refusal() *policy.Refusal {
	refusal, _ := errors.AsType[*policy.Refusal](t.want.Why)
	return refusal
}

// byAverage reports whether the side that refuses does so for the average quota.
func (t *trial) byAverage() bool {
	refusal := t.refusal()
	if refusal != nil {
		return refusal.Limit == policy.Average
	}
	return t.got.Code == averageQuota || t.got.Code == updateUndone
}

// averageCause tells apart the two defects whose trigger no change takes away, by computing the average as each would.
func (t *trial) averageCause() string {
	replay := t.run.Replay(t.Scenario)
	if replay == nil {
		return ""
	}
	request, limits := lastRequest(&t.Scenario), t.Plan.Policy
	held := heldBefore(replay, len(t.Steps)-1)
	held.reservations[request.ID] = request
	var own timeline.Load
	var changes []int64
	var period int64
	for _, r := range held.reservations {
		if r.User != request.User {
			continue
		}
		own.Add(folded(r))
		if r.Period > 0 {
			period = t.Plan.MaxPeriod
		} else {
			changes = append(changes, folded(r).Changes()...)
		}
	}
	start, end := request.Span()
	// Hadoop's samples depend on how it has stored the load, so each way that it may have is tried.
	for _, period := range []int64{0, period, request.Period} {
		for _, changes := range [][]int64{nil, changes} {
			sampled := newSampledAverage(&own, start, end, limits.Window, period, changes)
			if sampled != nil && sampled.exceeds(held.capacity, policy.Percent(limits.Average)) == (t.got.Verdict == scenario.Rejected) {
				return "average-sampling"
			}
		}
	}
	// The overflowed area is subtracted from the first window, so it can also hide an excess.
	return nameIf(t.got.Verdict == scenario.Accepted && !own.At(end+limits.Window).IsZero(), "yarn-7548-overflow")
}

func replaceUpdate(s *scenario.Scenario) bool {
	request := lastRequest(s)
	s.Steps = append(s.Steps[:len(s.Steps)-1], scenario.Step{Delete: &scenario.Ref{ID: request.ID}}, scenario.Step{Add: request})
	return true
}

// nudgeQuotas moves a quota that a float gets wrong by more than a float's error.
func (t *trial) nudgeQuotas(s *scenario.Scenario) bool {
	quota := &s.Plan.Policy.Instantaneous
	if t.byAverage() {
		quota = &s.Plan.Policy.Average
	}
	capacity := s.Plan.Capacity
	for _, step := range s.Steps {
		if step.SetCapacity != nil {
			capacity = *step.SetCapacity
		}
	}
	factor := float64(float32(float64(*quota)/float64(scenario.One)) / 100)
	inFloats := resource.Vector{Memory: int64(float64(capacity.Memory) * factor), Vcores: int64(float64(capacity.Vcores) * factor)}
	if inFloats == policy.Percent(*quota).Of(resource.Vector(capacity)) {
		return false
	}
	if t.got.Verdict == scenario.Rejected {
		*quota++
	} else {
		*quota--
	}
	return true
}

// shiftPastWindow moves everything by whole maximum periods, until no window reaches below time 0.
func shiftPastWindow(s *scenario.Scenario) bool {
	all := reservations(*s)
	start, _ := lastRequest(s).Span()
	if start >= s.Plan.Policy.Window ||
		!slices.ContainsFunc(all, func(r *scenario.Reservation) bool { return r.Period > 0 }) {
		return false
	}
	for _, r := range all {
		shift(r, (s.Plan.Policy.Window/s.Plan.MaxPeriod+1)*s.Plan.MaxPeriod)
	}
	return true
}

// copyShortResource makes every amount of both resources that of the one that is short.
func (t *trial) copyShortResource(s *scenario.Scenario) bool {
	refusal := t.refusal()
	if refusal == nil {
		return false
	}
	copyResource(s, refusal.Resource)
	return true
}

// moveOccurrence makes a periodic request start at the occurrence that breaks the limit.
func (t *trial) moveOccurrence(s *scenario.Scenario) bool {
	request, refusal := lastRequest(s), t.refusal()
	if refusal == nil || request.Period == 0 {
		return false
	}
	start, _ := request.Span()
	breaks := max(0, refusal.From)
	if refusal.Limit == policy.Average {
		breaks += refusal.Duration - 1
	}
	// One whole period from there holds the same pattern, whatever its phase.
	request.Start, request.End = &breaks, new(breaks+request.Period)
	return breaks != start
}

// magnify makes a single unit too small to matter, and takes 1/128 off a request that was wrongly refused.
func (t *trial) magnify(s *scenario.Scenario) bool {
	const magnification, divisor = 256, 128
	eachAmount(s, func(memory, vcores *int64) { *memory, *vcores = *memory*magnification, *vcores*magnification })
	if t.got.Verdict == scenario.Rejected {
		for i := range lastRequest(s).Intervals {
			in := &lastRequest(s).Intervals[i]
			in.Memory, in.Vcores = in.Memory-in.Memory/divisor, in.Vcores-in.Vcores/divisor
		}
	}
	return true
}
