package planworld

import (
	"errors"
	"fmt"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/internal/units"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

var agreesWithReference = rule.Rule{
	Name: "agrees-with-reference",
	Doc: "Every verdict and load is the one that exact arithmetic gives. Reasons are not compared. " +
		"A wrong verdict is minor if the target gets it right once a single unit is too small to matter.",
	Check: checkAgreement,
}

var withinCapacity = rule.Rule{
	Name: "within-capacity",
	Doc: "An accepted request never takes the total load over capacity. Only the instants at which the request " +
		"holds something count, since a plan whose capacity was lowered may be over it elsewhere.",
	Costly: true,
	Batch:  "excesses",
	Check:  func(run *rule.Run) *rule.Violation { return rule.Shared(run, findExcesses).capacity },
}

var withinQuota = rule.Rule{
	Name: "within-quota",
	Doc: "An accepted request never takes its user over the instantaneous or the average quota. Only the instants " +
		"at which the request holds something count, and the windows that touch them.",
	Costly: true,
	Batch:  "excesses",
	Check:  func(run *rule.Run) *rule.Violation { return rule.Shared(run, findExcesses).quota },
}

const wronglyRejected = "rejected although it fits"

var acceptedOver = [...]string{
	policy.Capacity:      "accepted over capacity",
	policy.Instantaneous: "accepted over the instantaneous quota",
	policy.Average:       "accepted over the average quota",
}

// firstDisagreement returns the index of the first step that the reference answers otherwise, or −1.
func firstDisagreement(run *rule.Run) int {
	answered := 0
	for i, right := range run.ReferenceReplies() {
		if i == len(run.Replies) {
			break
		}
		step, got := &run.Scenario.Steps[i], run.Replies[i]
		if isPlanning(step) {
			if wrong, diverged := comparePlanning(i, step, got, right); diverged {
				return -1
			} else if wrong != nil {
				return i
			}
		} else if step.Load != nil && *got.Resource != *right.Resource || step.Load == nil && got.Verdict != right.Verdict {
			return i
		}
		answered++
	}
	if answered < len(run.Replies) {
		return len(run.Reference().Replies)
	}
	return -1
}

func checkAgreement(run *rule.Run) *rule.Violation {
	i := firstDisagreement(run)
	if i < 0 {
		return nil
	}
	reference, step, got := run.Reference(), run.Scenario.Steps[i], run.Replies[i]
	if i == len(reference.Replies) {
		return rule.Broken(i, "the reference failed", "the reference gave no answer, which is a bug in Snag: %v", reference.Err)
	}
	right := reference.Replies[i]
	if isPlanning(&step) {
		v, _ := comparePlanning(i, &step, got, right)
		return v
	}
	if step.Load != nil {
		v := rule.Broken(i, "wrong load", "the load at %s is given as %s, but the accepted reservations hold %s",
			instant(step.Load.At), amount(*got.Resource), amount(*right.Resource))
		v.Spot = rule.Spot{From: step.Load.At, To: sum(max(0, step.Load.At), 1)}
		return v
	}
	v := rule.Broken(i, string(got.Verdict)+" instead of "+string(right.Verdict), "%s: want %s, got %s", describe(step), because(right), because(got))
	if refusal, ok := errors.AsType[*policy.Refusal](right.Why); ok && got.Verdict == scenario.Accepted {
		v.Kind, v.Severity, v.Spot = acceptedOver[refusal.Limit], rule.Severe, spotOf(refusal)
	} else if got.Verdict == scenario.Accepted && right.Verdict == scenario.Rejected {
		v.Kind, v.Severity = acceptedOver[policy.Capacity], rule.Severe
	} else if got.Verdict == scenario.Rejected && right.Verdict == scenario.Accepted {
		v.Kind = wronglyRejected
	}
	if got.Verdict != scenario.Invalid && right.Verdict != scenario.Invalid && isMarginal(run, i) {
		v.Severity = rule.Minor
	}
	return v
}

// isMarginal reports whether a wrong verdict comes right when all amounts are
// magnified, with a tiny part taken off a request that was wrongly refused.
func isMarginal(run *rule.Run, wrong int) bool {
	const magnification, hair = 1024, 16
	if len(run.Reference().Replies) <= wrong {
		return false
	}
	// So small a share of a huge limit is beyond a float's precision, however it is magnified.
	if refusal, ok := errors.AsType[*policy.Refusal](run.Reference().Replies[wrong].Why); ok && refusal.Excess() < refusal.Capacity>>20 {
		return true
	}
	head := run.Scenario
	head.Steps = head.Steps[:wrong+1]
	magnified, ok := scaled(head, 1, magnification)
	if !ok && run.Replies[wrong].Verdict == scenario.Rejected {
		magnified, ok = scaled(head, 1, 1) // the amounts are large already
	}
	if !ok || len(magnified.Steps) <= wrong || reservationOf(&head.Steps[wrong]) == nil {
		return false
	}
	r := reservationOf(&magnified.Steps[wrong])
	for i := range r.Intervals {
		in := &r.Intervals[i]
		if run.Replies[wrong].Verdict == scenario.Rejected {
			in.Memory, in.Vcores = in.Memory-in.Memory/magnification*hair, in.Vcores-in.Vcores/magnification*hair
		}
	}
	replay := run.Replay(magnified)
	return replay != nil && firstDisagreement(replay) < 0
}

// excesses are the first accepted requests that pass each kind of limit.
type excesses struct{ capacity, quota *rule.Violation }

func findExcesses(run *rule.Run) (found excesses) {
	var accepted ledger
	limits := policyOf(run.Scenario.Plan.Policy)
	for i, e := range historyOf(run) {
		if !e.accepted {
			continue
		}
		accepted.remove(e.held)
		if e.asked.Reservation == nil {
			continue
		}
		load := e.asked.load()
		err := limits.Admit(plan.Proposal{
			ID: e.asked.ID, User: e.asked.User, Request: load,
			Capacity: e.capacity, Total: &accepted.total, Own: accepted.of(e.asked.User),
		})
		if refusal, ok := errors.AsType[*policy.Refusal](err); ok {
			first := &found.quota
			if refusal.Limit == policy.Capacity {
				first = &found.capacity
			}
			if *first == nil {
				*first = rule.Broken(i, acceptedOver[refusal.Limit], "%s was accepted, so %v", describe(*e.Step), refusal)
				(*first).Severity, (*first).Spot = rule.Severe, spotOf(refusal)
				if isMarginal(run, i) {
					(*first).Severity = rule.Minor
				}
			}
			if accepted.overflows(e.asked) {
				break
			}
		}
		accepted.addLoad(e.asked.User, load)
	}
	return found
}

func spotOf(refusal *policy.Refusal) rule.Spot {
	spot := rule.Spot{From: refusal.From, To: refusal.From + refusal.Duration}
	if refusal.From > 0 {
		spot.To = sum(refusal.From, refusal.Duration)
	}
	if refusal.Limit != policy.Capacity {
		spot.Subject = refusal.User
	}
	return spot
}

// describe names a step in a message.
func describe(step scenario.Step) string {
	r := reservationOf(&step)
	if r != nil {
		return fmt.Sprintf("%s of reservation %d", step.Kind(), r.ID)
	}
	d := definitionOf(&step)
	if d != nil {
		return fmt.Sprintf("%s of reservation %d", step.Kind(), d.ID)
	}
	if step.Delete != nil {
		return fmt.Sprintf("delete of reservation %d", step.Delete.ID)
	}
	return step.Kind()
}

func because(reply target.Reply) string {
	reason := reply.Explain()
	if reason != "" && reply.Verdict != scenario.Accepted {
		return fmt.Sprintf("%s (%s)", reply.Verdict, reason)
	}
	return string(reply.Verdict)
}

func amount(r scenario.Resource) string {
	return units.Count(r.Memory) + " MB and " + units.Count(r.Vcores) + " vcores"
}

func instant(t int64) string { return fmt.Sprintf("time %d", t) }
