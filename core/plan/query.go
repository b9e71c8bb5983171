package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
)

// Len returns the number of reservations.
func (p *Plan) Len() int { return len(p.entries) }

// Get returns the reservation with an id, if there is one.
func (p *Plan) Get(id int64) (Reservation, bool) {
	e := p.entries[id]
	if e != nil {
		return e.reservation(), true
	}
	return Reservation{}, false
}

// HeldAt returns what one reservation holds at an instant: nothing, if there
// is no such reservation.
func (p *Plan) HeldAt(id, instant int64) resource.Vector {
	e := p.entries[id]
	if e != nil {
		return e.held.At(instant)
	}
	return resource.Vector{}
}

// All returns every reservation, newest first: by time of acceptance, then by id.
func (p *Plan) All() []Reservation { return newestFirst(slices.Collect(maps.Values(p.entries))) }

// List returns, newest first, the reservations that start at or before last
// and end after first, in any of their occurrences. An empty user means any.
func (p *Plan) List(user string, first, last int64) ([]Reservation, error) {
	if last < first {
		return nil, invalid("the range ends at %d, before it starts at %d", last, first)
	}
	found := p.spans().overlapping(first, last)
	return newestFirst(slices.DeleteFunc(found, func(e *entry) bool { return user != "" && e.user != user || !e.spans(first, last) })), nil
}

// Holders returns, newest first, the ids of the reservations that hold
// something at an instant, whatever their start and end.
func (p *Plan) Holders(instant int64) (ids []int64) {
	found := p.holdings().overlapping(instant, instant)
	found = slices.DeleteFunc(found, func(e *entry) bool { return e.held.At(instant).IsZero() })
	slices.SortFunc(found, newer)
	for _, e := range found {
		ids = append(ids, e.id)
	}
	return ids
}

func newer(a, b *entry) int {
	return cmp.Or(cmp.Compare(b.acceptedAt, a.acceptedAt), cmp.Compare(b.id, a.id))
}

func newestFirst(entries []*entry) []Reservation {
	slices.SortFunc(entries, newer)
	out := make([]Reservation, len(entries))
	for i, e := range entries {
		out[i] = e.reservation()
	}
	return out
}

// Span returns the earliest start and the latest end of the one-off
// reservations, or −1 twice if there are none. It visits every reservation.
func (p *Plan) Span() (start, end int64) {
	start, end = math.MaxInt64, -1
	for _, e := range p.entries {
		if e.held.Period() == 0 {
			start, end = min(start, e.start), max(end, e.end)
		}
	}
	if end < 0 {
		return -1, -1
	}
	return start, end
}

// Archive drops the one-off reservations that ended at least the policy's
// retention before now, and returns their ids in order.
func (p *Plan) Archive(now int64) []int64 {
	retention := p.config.Policy.Retention()
	if now < retention {
		return nil
	}
	var ids []int64
	for _, e := range p.spans().endedBy(now - retention) {
		p.remove(e)
		ids = append(ids, e.id)
	}
	slices.Sort(ids)
	return ids
}

// Committed returns the total load, which follows the plan as it changes. The
// caller must not add to it or remove from it.
func (p *Plan) Committed() *timeline.Load { return &p.total }

// LoadAt returns the total committed at an instant.
func (p *Plan) LoadAt(instant int64) resource.Vector { return p.total.At(instant) }

// Load returns the total committed within [from, to).
func (p *Plan) Load(from, to int64) (timeline.Timeline, error) {
	load, err := p.total.Between(from, to)
	return load, pastLimit(err)
}

// UserLoad returns what one user holds within [from, to).
func (p *Plan) UserLoad(user string, from, to int64) (timeline.Timeline, error) {
	load, err := p.account(user).load.Between(from, to)
	return load, pastLimit(err)
}

// Count is a number of reservations that lasts from From until the next Count.
type Count struct {
	From         int64
	Reservations int
}

// UserCount returns how many of a user's reservations are in force over
// [from, to): one-offs between their start and end, periodic ones always.
func (p *Plan) UserCount(user string, from, to int64) []Count {
	if from >= to {
		return nil
	}
	changes := map[int64]int{from: 0}
	for _, e := range p.spans().overlapping(from, to-1) {
		switch {
		case e.user != user:
		case e.held.Period() > 0:
			changes[from]++
		case e.start < e.end:
			changes[max(e.start, from)]++
			changes[e.end]--
		}
	}
	var counts []Count
	n := 0
	for _, at := range slices.Sorted(maps.Keys(changes)) {
		n += changes[at]
		if at == from || at < to && changes[at] != 0 {
			counts = append(counts, Count{at, n})
		}
	}
	return counts
}
