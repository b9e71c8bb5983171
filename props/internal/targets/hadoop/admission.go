package hadoop

import (
	"errors"
	"regexp"
	"slices"
	"strings"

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
	case hasPhantom(t.got):
		return "yarn-7548-overflow"
	case isOverloaded(t.got):
		return "overload-refuses-all"
	case t.Steps[len(t.Steps)-1].Update != nil && t.mendedBy(replaceUpdate):
		return pick(byAverage, "update-double-count", "")
	case t.mendedBy(t.nudgeQuotas):
		return "float-percent"
	case byAverage && t.mendedBy(shiftPastWindow):
		return "negative-time-phase"
	case !byAverage && t.mendedBy(t.copyShortResource):
		return "vector-min"
	case t.mendedBy(t.moveOccurrence):
		return pick(byAverage, "periodic-average-horizon", "periodic-capacity-horizon")
	case !byAverage:
		return ""
	case t.mendedBy(t.magnify):
		return "average-rounding"
	}
	return t.averageCause()
}

func pick(condition bool, ifSo, otherwise string) string {
	if condition {
		return ifSo
	}
	return otherwise
}

// mendedBy reports whether Hadoop is right after a change. If it is wrong in the same way, the change is kept.
func (t *trial) mendedBy(change func(*scenario.Scenario) (applies bool)) bool {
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
	// A phantom average refuses anything, so it is right only by chance.
	if want.Verdict != t.want.Verdict || hasPhantom(got) || wrong >= 0 && wrong < last {
		return false
	}
	if wrong == last {
		t.Scenario, t.got, t.want = changed, got, want
	}
	return wrong < 0
}

// phantom matches a refusal at the time that 2^63−1 plus a window wraps to.
var phantom = regexp.MustCompile(`as \(-9\d{18}=`)

func hasPhantom(reply target.Reply) bool { return phantom.MatchString(reply.Reason) }

// isOverloaded recognises a refusal made while working out what is free, before the request is looked at.
func isOverloaded(reply target.Reply) bool { return strings.HasPrefix(reply.Reason, "RLESparse") }

// refusal is why the reference refuses the request, or nil.
func (t *trial) refusal() *policy.Refusal {
	refusal, _ := errors.AsType[*policy.Refusal](t.want.Why)
	return refusal
}

// byAverage reports whether the side that refuses does so for the average quota.
func (t *trial) byAverage() bool {
	if refusal := t.refusal(); refusal != nil {
		return refusal.Limit == policy.Average
	}
	return strings.HasPrefix(t.got.Reason, "Integral") || t.got.Reason == "returned false"
}

// averageCause tells apart the two defects that no experiment takes away, by what each needs.
func (t *trial) averageCause() string {
	request, window := lastRequest(&t.Scenario), t.Plan.Policy.Window
	start, end := request.Span()
	var own timeline.Load
	for _, r := range reservations(t.Scenario) {
		if r.User == request.User {
			own.Add(folded(r))
		}
	}
	// Samples lie on the changes of load and whole windows after them.
	_, first := own.Stretch(start - window)
	for at := first; window > 1 && at <= end+window; _, at = own.Stretch(at) {
		if (at-first)%window != 0 {
			return "average-sampling"
		}
	}
	if window > 1 && own.At(start-window) != (resource.Vector{}) {
		return "average-sampling" // A steady periodic load is sampled from each period's start.
	}
	// The phantom is subtracted from the first window, so it can also hide an excess.
	return pick(t.got.Verdict == scenario.Accepted && own.At(end+window) != (resource.Vector{}), "yarn-7548-overflow", "")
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
	if start, _ := lastRequest(s).Span(); start >= s.Plan.Policy.Window ||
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
	eachAmount(s, func(memory, vcores *int64) {
		short := resource.Vector{Memory: *memory, Vcores: *vcores}.Of(refusal.Resource)
		*memory, *vcores = short, short
	})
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

// magnify makes a single unit too small to matter, and takes a hair off a request that was wrongly refused.
func (t *trial) magnify(s *scenario.Scenario) bool {
	const magnification, hair = 256, 128
	eachAmount(s, func(memory, vcores *int64) { *memory, *vcores = *memory*magnification, *vcores*magnification })
	if t.got.Verdict == scenario.Rejected {
		for i := range lastRequest(s).Intervals {
			in := &lastRequest(s).Intervals[i]
			in.Memory, in.Vcores = in.Memory-in.Memory/hair, in.Vcores-in.Vcores/hair
		}
	}
	return true
}
