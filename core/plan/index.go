package plan

import (
	"math"
	"math/bits"

	"github.com/tidwall/btree"
)

// index finds reservations by their start and end. A plan that only admits
// never needs one, so it is built by the first query and kept up from then on.
//
// One-offs are sorted by end within classes of similar length. All those that
// overlap a range then end within one class length after it.
type index struct {
	classes  map[int]*btree.BTreeG[*entry] // by the bit length of end − start
	periodic map[int64]*entry
}

func (p *Plan) indexed() *index {
	if p.index == nil {
		p.index = &index{map[int]*btree.BTreeG[*entry]{}, map[int64]*entry{}}
		for _, e := range p.entries {
			p.index.insert(e)
		}
	}
	return p.index
}

func endsBefore(a, b *entry) bool { return a.end < b.end || a.end == b.end && a.id < b.id }

func class(e *entry) int { return bits.Len64(uint64(max(e.end-e.start, 0))) }

func (x *index) insert(e *entry) {
	switch {
	case x == nil:
	case e.held.Period() > 0:
		x.periodic[e.id] = e
	default:
		tree := x.classes[class(e)]
		if tree == nil {
			tree = btree.NewBTreeGOptions(endsBefore, btree.Options{NoLocks: true})
			x.classes[class(e)] = tree
		}
		tree.Set(e)
	}
}

func (x *index) remove(e *entry) {
	switch {
	case x == nil:
	case e.held.Period() > 0:
		delete(x.periodic, e.id)
	default:
		x.classes[class(e)].Delete(e)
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
		tree.Ascend(&entry{end: first, id: math.MinInt64}, func(e *entry) bool {
			if e.start <= last && e.end > first {
				found = append(found, e)
			}
			return e.end-longest <= last
		})
	}
	return found
}

// endedBy returns, in no order, the one-offs with end ≤ t.
func (x *index) endedBy(t int64) []*entry {
	var found []*entry
	for _, tree := range x.classes {
		tree.Scan(func(e *entry) bool {
			if e.end <= t {
				found = append(found, e)
			}
			return e.end <= t
		})
	}
	return found
}
