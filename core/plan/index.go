package plan

import (
	"math"
	"math/bits"

	"github.com/tidwall/btree"
)

// index finds reservations by a range of time that each one has.
//
// One-offs are sorted by end within classes of similar length. All those that
// overlap a range then end within one class length after it.
type index struct {
	rangeOf  func(*entry) (start, end int64)
	classes  map[int]*btree.BTreeG[item] // by the bit length of end − start
	periodic map[int64]*entry
}

type item struct {
	start, end, id int64
	entry          *entry
}

// spans indexes the reservations by their start and end.
func (p *Plan) spans() *index {
	if p.bySpan == nil {
		p.bySpan = p.newIndex(func(e *entry) (int64, int64) { return e.start, e.end })
	}
	return p.bySpan
}

// holdings indexes the reservations by the hull of what they hold.
func (p *Plan) holdings() *index {
	if p.byHolding == nil {
		p.byHolding = p.newIndex(func(e *entry) (int64, int64) {
			changes := e.held.Changes()
			if len(changes) > 0 {
				return changes[0], changes[len(changes)-1]
			}
			return 0, 0
		})
	}
	return p.byHolding
}

func (p *Plan) newIndex(rangeOf func(*entry) (int64, int64)) *index {
	x := &index{rangeOf, map[int]*btree.BTreeG[item]{}, map[int64]*entry{}}
	for _, e := range p.entries {
		x.insert(e)
	}
	return x
}

func endsBefore(a, b item) bool { return a.end < b.end || a.end == b.end && a.id < b.id }

// locate returns a one-off's item and the tree that it belongs in.
func (x *index) locate(e *entry) (item, *btree.BTreeG[item]) {
	start, end := x.rangeOf(e)
	class := bits.Len64(uint64(max(end-start, 0)))
	if x.classes[class] == nil {
		x.classes[class] = btree.NewBTreeGOptions(endsBefore, btree.Options{NoLocks: true})
	}
	return item{start, end, e.id, e}, x.classes[class]
}

func (x *index) insert(e *entry) {
	switch {
	case x == nil:
	case e.held.Period() > 0:
		x.periodic[e.id] = e
	default:
		it, tree := x.locate(e)
		tree.Set(it)
	}
}

func (x *index) remove(e *entry) {
	switch {
	case x == nil:
	case e.held.Period() > 0:
		delete(x.periodic, e.id)
	default:
		it, tree := x.locate(e)
		tree.Delete(it)
	}
}

// overlapping returns, in no order, every periodic entry and the one-offs with
// start ≤ last and end > first.
func (x *index) overlapping(first, last int64) []*entry {
	var found []*entry
	for _, e := range x.periodic {
		found = append(found, e)
	}
	for class, tree := range x.classes {
		longest := int64(uint64(1)<<class - 1)
		tree.Ascend(item{end: first, id: math.MinInt64}, func(it item) bool {
			if it.start <= last && it.end > first {
				found = append(found, it.entry)
			}
			return it.end-longest <= last
		})
	}
	return found
}

// endedBy returns, in no order, the one-offs with end ≤ t.
func (x *index) endedBy(t int64) []*entry {
	var found []*entry
	for _, tree := range x.classes {
		tree.Scan(func(it item) bool {
			if it.end <= t {
				found = append(found, it.entry)
			}
			return it.end <= t
		})
	}
	return found
}
