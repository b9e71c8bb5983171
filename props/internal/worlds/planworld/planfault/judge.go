package planfault

import (
	"errors"
	"math"
	"slices"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/internal/worlds/planworld"
)

var (
	errCapacity = errors.New("over capacity or the instantaneous quota")
	errAverage  = errors.New("over the average quota")
	unbounded   = resource.Vector{Memory: math.MaxInt64, Vcores: math.MaxInt64}
)

// attempt is a proposal with what a faulty policy wrongly takes into account.
type attempt struct {
	plan.Proposal
	plan       *plan.Plan
	exact      plan.Policy
	start, end int64
	old        *plan.Reservation // the version being replaced
}

// judged is a plan whose policy is a faulty function.
type judged struct {
	planworld.Reference
	next attempt
}

type faultyPolicy struct {
	plan.Policy
	owner *judged
	judge func(*attempt) error
}

func (f faultyPolicy) Admit(p plan.Proposal) error {
	if p.Request.IsZero() {
		return nil
	}
	if _, over := p.Total.Exceeds(p.Request, unbounded); over {
		return errCapacity
	}
	a := f.owner.next
	a.Proposal, a.plan, a.exact = p, f.owner.Plan, f.Policy
	return f.judge(&a)
}

func judgedBy(judge func(*attempt) error) constructor {
	return func(config plan.Config) (planworld.Plan, error) { return newJudged(config, judge) }
}

func newJudged(config plan.Config, judge func(*attempt) error) (j *judged, err error) {
	j = new(judged)
	config.Policy = faultyPolicy{config.Policy, j, judge}
	j.Reference, err = planworld.NewReference(config)
	return j, err
}

func (j *judged) expect(id, start, end int64, intervals []timeline.Interval) {
	if start == 0 && end == 0 && len(intervals) > 0 {
		start = math.MaxInt64
		for _, in := range intervals {
			start, end = min(start, in.From), max(end, in.To)
		}
	}
	j.next = attempt{start: start, end: end}
	if old, ok := j.Get(id); ok {
		j.next.old = &old
	}
}

func (j *judged) Add(r plan.Reservation) error {
	j.expect(r.ID, r.Start, r.End, r.Intervals)
	return j.Plan.Add(r)
}

func (j *judged) Update(r plan.Reservation) error {
	j.expect(r.ID, r.Start, r.End, r.Intervals)
	return j.Plan.Update(r)
}

func (j *judged) Submit(id int64, user string, d plan.Definition) error {
	j.expect(id, d.Arrival, d.Deadline, nil)
	return j.Plan.Submit(id, user, d)
}

func (j *judged) Revise(id int64, user string, d plan.Definition) error {
	j.expect(id, d.Arrival, d.Deadline, nil)
	return j.Plan.Revise(id, user, d)
}

// quotas returns the policy's quotas, if it has any.
func (a *attempt) quotas() (policy.CapacityOverTime, bool) {
	quotas, ok := a.exact.(policy.CapacityOverTime)
	return quotas, ok
}

// withAverage judges the instants exactly, and then the average by over, which
// is given the exact answer.
func (a *attempt) withAverage(over func(quotas policy.CapacityOverTime, exactly bool) bool) error {
	err := a.exact.Admit(a.Proposal)
	quotas, ok := a.quotas()
	refusal, refused := errors.AsType[*policy.Refusal](err)
	if !ok || refused && refusal.Limit != policy.Average {
		return err
	}
	if over(quotas, err != nil) {
		return errAverage
	}
	return nil
}

// checkAverage judges only the average, exactly, on top of own.
func (a *attempt) checkAverage(own *timeline.Load) error {
	quotas, ok := a.quotas()
	if !ok {
		return nil
	}
	limit := timeline.AreaOf(a.Capacity, quotas.Window).Fraction(uint64(quotas.Average), uint64(100*policy.OnePercent))
	if _, over := own.ExceedsAverage(a.Request, quotas.Window, limit); over {
		return errAverage
	}
	return nil
}

// sum adds up the plan's reservations of one user, or of all if user is empty,
// after edit has changed each.
func (a *attempt) sum(user string, edit func(*plan.Reservation)) *timeline.Load {
	load := new(timeline.Load)
	for _, r := range a.plan.All() {
		if user == "" || r.User == user {
			edit(&r)
			load.Add(pattern(r))
		}
	}
	return load
}

// pattern returns what a reservation that a plan has accepted holds.
func pattern(r plan.Reservation) timeline.Timeline {
	held, _ := timeline.Fold(r.Period, r.Intervals...)
	return held
}

// lapLoser folds intervals wrongly before it judges them.
type lapLoser struct{ planworld.Reference }

func (l lapLoser) Add(r plan.Reservation) error    { return l.Plan.Add(loseLaps(r)) }
func (l lapLoser) Update(r plan.Reservation) error { return l.Plan.Update(loseLaps(r)) }

func loseLaps(r plan.Reservation) plan.Reservation {
	r.Intervals = slices.Clone(r.Intervals)
	for i, in := range r.Intervals {
		length := in.To - in.From
		if r.Period > 0 && 0 <= in.From && in.From < in.To &&
			length > r.Period && length%r.Period >= r.Period-in.From%r.Period {
			r.Intervals[i].To -= r.Period
		}
	}
	return r
}

// losingUpdates is a plan that undoes a refused update by adding the old version again.
func losingUpdates(config plan.Config) (planworld.Plan, error) {
	l := new(updateLoser)
	var err error
	l.judged, err = newJudged(config, func(a *attempt) error {
		if l.updating {
			return overflow(a)
		}
		return a.exact.Admit(a.Proposal)
	})
	return l, err
}

type updateLoser struct {
	*judged
	updating bool
}

func (l *updateLoser) Update(r plan.Reservation) error {
	l.updating = true
	defer func() { l.updating = false }()
	old, _ := l.Get(r.ID)
	err := l.judged.Update(r)
	if errors.Is(err, plan.ErrRejected) && l.judged.Update(old) != nil {
		return errors.Join(err, l.Delete(r.ID))
	}
	return err
}
