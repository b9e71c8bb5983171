package planfault

import (
	"errors"
	"math"

	"github.com/snag/snag/core/plan"
	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

// fitsInstants reports whether the request fits on top of total and own.
func (a *attempt) fitsInstants(total, own *timeline.Load, capacity, quota resource.Vector) bool {
	_, overCapacity := total.Exceeds(a.Request, capacity)
	_, overQuota := own.Exceeds(a.Request, quota)
	return !overCapacity && !overQuota
}

func capacityHorizon(a *attempt) error {
	if a.Request.Period() == 0 {
		return a.exact.Admit(a.Proposal)
	}
	horizon := a.start + min(a.plan.Config().MaxPeriod, math.MaxInt64-a.start)
	clip := func(r *plan.Reservation) {
		if r.Period == 0 {
			seen, _ := timeline.Add(pattern(*r), timeline.Timeline{}, a.start, horizon)
			r.Intervals = seen.Intervals()
		}
	}
	if !a.fitsInstants(a.sum("", clip), a.sum(a.User, clip), a.Capacity, a.exact.UserLimit(a.Capacity)) {
		return errCapacity
	}
	return a.checkAverage(a.Own)
}

// vectorMin excuses a shortage of vcores when the vector that the calculator
// ranks lowest, among the occurrences and the quota, does not show it.
func vectorMin(a *attempt) error {
	err := a.exact.Admit(a.Proposal)
	refusal, ok := errors.AsType[*policy.Refusal](err)
	if !ok || refusal.Limit == policy.Average {
		return err
	}
	config, quota := a.plan.Config(), a.exact.UserLimit(a.Capacity)
	memoryOf := func(v resource.Vector) resource.Vector {
		return resource.Vector{Memory: v.Memory, Vcores: math.MaxInt64}
	}
	if !a.fitsInstants(a.Total, a.Own, memoryOf(a.Capacity), memoryOf(quota)) {
		return err
	}
	const mostOccurrences = 64
	var instants []int64
	period := a.Request.Period()
	if period > 0 {
		for k := range min(config.MaxPeriod/period, mostOccurrences) {
			instants = append(instants, refusal.From%period+k*period)
		}
	}
	lowest := unbounded
	for _, t := range append(instants, refusal.From) {
		lowest = config.Calculator.Min(a.Capacity, lowest, a.Capacity.Sub(a.Total.At(t)))
		lowest = config.Calculator.Min(a.Capacity, lowest, quota.Sub(a.Own.At(t)))
	}
	if !a.Request.At(refusal.From).Fits(lowest) {
		return err
	}
	return a.checkAverage(a.Own)
}

func floatPercent(a *attempt) error {
	quotas, ok := a.quotas()
	if !ok {
		return a.exact.Admit(a.Proposal)
	}
	if !a.fitsInstants(a.Total, a.Own, a.Capacity, floatShare(quotas.Instantaneous, a.Capacity)) {
		return errCapacity
	}
	average := floatShare(quotas.Average, a.Capacity)
	if average == quotas.Average.Of(a.Capacity) {
		return a.checkAverage(a.Own)
	}
	if _, over := a.Own.ExceedsAverage(a.Request, quotas.Window, timeline.AreaOf(average, quotas.Window)); over {
		return errAverage
	}
	return nil
}

func floatShare(percent policy.Percent, of resource.Vector) resource.Vector {
	factor := float64(float32(float64(percent)/float64(policy.OnePercent)) / 100)
	share := func(n int64) int64 {
		product := float64(n) * factor
		if product < float64(n) {
			return int64(product)
		}
		return n
	}
	return resource.Vector{Memory: share(of.Memory), Vcores: share(of.Vcores)}
}
