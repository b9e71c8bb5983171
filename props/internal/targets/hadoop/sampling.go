package hadoop

import (
	"slices"

	"github.com/snag/snag/core/policy"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

// A sampledAverage is a user's average load as a reader of samples would compute it. If that
// gives Hadoop's wrong verdict, sampling is the cause.
type sampledAverage struct {
	load     *timeline.Load
	window   int64
	from, to int64
	// samples lie on the changes of load, and whole windows after each.
	samples []int64
}

// newSampledAverage covers one window on either side of the request. Hadoop also takes each start of a period for a change.
// It returns nil if there are too many samples.
func newSampledAverage(load *timeline.Load, start, end, window, period int64, changes []int64) *sampledAverage {
	a := &sampledAverage{load: load, window: window, from: start - window, to: end + window}
	for _, change := range changes {
		if change <= start-window && (a.from == start-window || change > a.from) {
			a.from = change
		}
	}
	for at := a.from; at <= a.to; {
		_, next := load.Stretch(at)
		if period > 0 {
			next = min(next, at-((at%period)+period)%period+period)
		}
		for ; at < next && at <= a.to; at += window {
			a.samples = append(a.samples, at)
			if len(a.samples) > maxStretches {
				return nil
			}
		}
		at = next
	}
	return a
}

// lastSample returns the latest sample at or before an instant, or the first of all.
func (a *sampledAverage) lastSample(at int64) int64 {
	after, _ := slices.BinarySearch(a.samples, at+1)
	return a.samples[max(0, after-1)]
}

// exceeds reports whether the area between the samples at the two ends of some window is above the quota.
func (a *sampledAverage) exceeds(capacity resource.Vector, quota policy.Percent) bool {
	limit := timeline.AreaOf(capacity, a.window).Fraction(uint64(quota), uint64(100*policy.OnePercent))
	for _, sample := range a.samples {
		for _, at := range []int64{sample, sample + a.window} {
			if at >= a.to {
				continue
			}
			area := a.load.Area(a.lastSample(at-a.window), a.lastSample(at))
			if area.Compare(resource.Memory, limit) > 0 || area.Compare(resource.Vcores, limit) > 0 {
				return true
			}
		}
	}
	return false
}
