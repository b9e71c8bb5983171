package plan

import (
	"errors"
	"math"

	"github.com/snag/snag/core/timeline"
)

// Reservation is resources held by a user.
type Reservation struct {
	ID   int64
	User string
	// Intervals add where they overlap. With a Period they are folded onto it,
	// laps adding, and repeat in both directions from time 0. A plan returns
	// them folded, sorted and disjoint.
	Intervals []timeline.Interval
	Period    int64
	// Start and End serve listing and archiving, never a verdict. If both are
	// 0 they become the hull of the intervals.
	Start, End int64
	// AcceptedAt is the plan's clock when it last accepted the reservation.
	AcceptedAt int64
	// Gang marks a reservation whose queue may not grow past what it holds.
	Gang bool
	// Definition is what an agent was asked to place, if it was.
	Definition *Definition
}

// entry is a reservation as the plan keeps it.
type entry struct {
	id         int64
	user       string
	held       timeline.Timeline
	start, end int64
	acceptedAt int64
	gang       bool
	ends       int32 // of its intervals: no fewer than its changes, unless past the limit on those
	definition *Definition
}

func newEntry(r *Reservation, maxPeriod int64) (entry, error) {
	switch {
	case r.User == "":
		return entry{}, invalid("reservation %d has no user", r.ID)
	case len(r.Intervals) == 0:
		return entry{}, invalid("reservation %d has no intervals", r.ID)
	case r.Start < 0 || r.End < 0:
		return entry{}, invalid("reservation %d has a negative start or end: [%d, %d)", r.ID, r.Start, r.End)
	case r.Period > 0 && maxPeriod%r.Period != 0:
		return entry{}, invalid("period %d ms does not divide the maximum period, %d ms", r.Period, maxPeriod)
	}
	held, err := timeline.Fold(r.Period, r.Intervals...)
	if err != nil {
		if errors.Is(err, timeline.ErrOverflow) {
			return entry{}, rejected(err)
		}
		return entry{}, &verdictError{ErrInvalid, err}
	}
	ends := int32(min(2*len(r.Intervals), timeline.MaxPoints+1))
	e := entry{r.ID, r.User, held, r.Start, r.End, r.AcceptedAt, r.Gang, ends, r.Definition.clone()}
	if e.start == 0 && e.end == 0 {
		e.start = math.MaxInt64
		for _, in := range r.Intervals {
			e.start, e.end = min(e.start, in.From), max(e.end, in.To)
		}
	}
	return e, nil
}

func (e *entry) reservation() Reservation {
	intervals := e.held.Intervals()
	if intervals == nil {
		intervals = []timeline.Interval{{To: 1}} // so that it can be submitted again
	}
	return Reservation{e.id, e.user, intervals, e.held.Period(), e.start, e.end, e.acceptedAt, e.gang, e.definition.clone()}
}

// spans reports whether an occurrence of [start, end) overlaps [first, last].
func (e *entry) spans(first, last int64) bool {
	period := e.held.Period()
	if period == 0 {
		return e.start <= last && e.end > first
	}
	sinceStart := phase(phase(first, period)-e.start%period, period)
	return sinceStart < e.end-e.start || e.start < e.end && uint64(period-sinceStart) <= uint64(last-first)
}

func phase(t, period int64) int64 {
	t %= period
	if t < 0 {
		return t + period
	}
	return t
}
