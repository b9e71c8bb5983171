package plan

import (
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

// Query asks what a user could reserve within [From, To).
type Query struct {
	User     string
	From, To int64
	// Period, if positive, asks what is free at every occurrence. The range
	// may not be longer than it.
	Period int64
	// Replacing, if set, is the id of a reservation to count as absent.
	Replacing *int64
	// Enough, if not zero, caps the answer. That is much cheaper when so much
	// is free throughout.
	Enough resource.Vector
}

// Available returns the capacity less the committed load, capped by what is
// left of the user's instantaneous quota. It is negative where the plan is
// already over either.
func (p *Plan) Available(q Query) (timeline.Timeline, error) {
	switch {
	case q.From < 0 || q.From >= q.To:
		return timeline.Timeline{}, invalid("[%d, %d) is not a range of time", q.From, q.To)
	case q.Period < 0 || q.Period > 0 && q.To-q.From > q.Period:
		return timeline.Timeline{}, invalid("[%d, %d) does not fit a period of %d ms", q.From, q.To, q.Period)
	case q.Period > 0 && p.config.MaxPeriod%q.Period != 0:
		return timeline.Timeline{}, invalid("period %d ms does not divide the maximum period, %d ms", q.Period, p.config.MaxPeriod)
	case q.Enough.HasNegative():
		return timeline.Timeline{}, invalid("%v is negative", q.Enough)
	}
	if q.Replacing != nil {
		if old := p.entries[*q.Replacing]; old != nil {
			p.remove(old)
			defer p.reinstate(old)
		}
	}
	free, err := q.room(&p.total, p.config.Capacity)
	if err != nil {
		return timeline.Timeline{}, pastLimit(err)
	}
	quota, err := q.room(&p.account(q.User).load, p.config.Policy.UserLimit(p.config.Capacity))
	if err != nil || free.Equal(quota) {
		return quota, pastLimit(err)
	}
	return timeline.Min(free, quota, q.From, q.To)
}

// room returns limit − load over the query's range.
func (q Query) room(load *timeline.Load, limit resource.Vector) (timeline.Timeline, error) {
	enough := timeline.Interval{From: q.From, To: q.To, Amount: q.Enough}
	if !q.Enough.IsZero() && !q.exceeds(load, enough, limit) {
		return timeline.New(enough)
	}
	var used timeline.Timeline
	var err error
	if q.Period > 0 {
		used, err = load.Envelope(q.Period)
	} else {
		used, err = load.Between(q.From, q.To)
	}
	if err != nil {
		return timeline.Timeline{}, err
	}
	room, err := timeline.Sub(q.flat(limit), used, q.From, q.To)
	if err != nil || q.Enough.IsZero() {
		return room, err
	}
	return timeline.Min(room, q.flat(q.Enough), q.From, q.To)
}

func (q Query) flat(amount resource.Vector) timeline.Timeline {
	flat, _ := timeline.New(timeline.Interval{From: q.From, To: q.To, Amount: amount}) // Available checked the range
	return flat
}

func (q Query) exceeds(load *timeline.Load, in timeline.Interval, limit resource.Vector) bool {
	request, _ := timeline.Fold(q.Period, in) // at most one lap, so it cannot overflow
	_, over := load.Exceeds(request, limit)
	return over
}
