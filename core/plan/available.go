package plan

import (
	"cmp"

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
		old := p.entries[*q.Replacing]
		if old != nil {
			p.remove(old)
			defer p.reinstate(old)
		}
	}
	own, quota := &p.account(q.User).load, p.config.Policy.UserLimit(p.config.Capacity)
	room := q.flat(cmp.Or(q.Enough, p.config.Capacity))
	request := room
	if q.Period > 0 {
		request, _ = timeline.Fold(q.Period, room.Intervals()...) // at most one lap, so it cannot overflow
	}
	for _, bound := range [...]struct {
		load  *timeline.Load
		limit resource.Vector
	}{{&p.total, p.config.Capacity}, {own, quota}} {
		_, over := bound.load.Exceeds(request, bound.limit)
		if over || request.IsZero() {
			var err error
			if room, err = q.narrow(room, bound.load, bound.limit); err != nil {
				return timeline.Timeline{}, pastLimit(err)
			}
		}
	}
	return room, nil
}

// narrow caps room by limit − load.
func (q Query) narrow(room timeline.Timeline, load *timeline.Load, limit resource.Vector) (left timeline.Timeline, err error) {
	if q.Period > 0 {
		left, err = load.Envelope(q.Period)
	} else {
		left, err = load.Between(q.From, q.To)
	}
	if err == nil {
		left, err = timeline.Sub(q.flat(limit), left, q.From, q.To)
	}
	if err != nil {
		return left, err
	}
	return timeline.Min(room, left, q.From, q.To)
}

func (q Query) flat(amount resource.Vector) timeline.Timeline {
	flat, _ := timeline.New(timeline.Interval{From: q.From, To: q.To, Amount: amount}) // Available checked the range
	return flat
}
