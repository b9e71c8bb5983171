package timeline

import (
	"math"
	"slices"

	"github.com/snag/snag/core/resource"
)

// A step function is stored as its changes, in a B-tree. Holding changes
// rather than levels makes adding an interval two point updates, however many
// points it spans. Each branch is summarised, so the level at an instant, the
// peak over a range and the area under it each take one descent. A small
// function is a single leaf, which is a plain sorted slice.

// The most entries that a node holds.
const (
	leafSize = 62
	fanout   = 32
)

// point says that the level changes by delta, never zero, at a time.
type point struct {
	at    int64
	delta resource.Vector
}

// node is a leaf, holding points, or else holds branches.
type node struct {
	points   []point
	branches []branch
}

// branch holds its node in place, which saves a cache miss at every level of a descent.
type branch struct {
	node
	summary
}

// summary describes a node's points, as though the level before them were zero.
type summary struct {
	first  int64           // time of the first point
	sum    resource.Vector // level after the last
	top    resource.Vector // highest level after any of them
	moment Area            // Σ delta × at
}

var lowest = resource.Vector{Memory: math.MinInt64, Vcores: math.MinInt64}

// build makes a tree of more sorted points than a leaf holds, taking over the slice.
func build(points []point) node {
	var branches []branch
	for leaf := range slices.Chunk(points, leafSize) {
		branches = append(branches, newBranch(node{points: leaf}))
	}
	for len(branches) > fanout {
		var parents []branch
		for children := range slices.Chunk(branches, fanout) {
			parents = append(parents, newBranch(node{branches: children}))
		}
		branches = parents
	}
	return node{branches: branches}
}

func newBranch(n node) branch {
	b := branch{node: n}
	b.summarise(&b.node)
	return b
}

func (s *summary) summarise(n *node) {
	s.measure(n)
	s.moment = momentOf(n.points)
	for i := range n.branches {
		s.moment = s.moment.add(n.branches[i].moment)
	}
}

// measure refreshes all but the moment, which is cheaper to keep up by addition.
func (s *summary) measure(n *node) {
	sum, top := resource.Vector{}, lowest
	if len(n.points) > 0 {
		s.first = n.points[0].at
		for i := range n.points {
			sum = sum.Add(n.points[i].delta)
			top = top.Max(sum)
		}
	} else if len(n.branches) > 0 {
		s.first = n.branches[0].first
		for i := range n.branches {
			b := &n.branches[i]
			top = top.Max(sum.Add(b.top))
			sum = sum.Add(b.sum)
		}
	}
	s.sum, s.top = sum, top
}

func (n *node) empty() bool    { return len(n.points)+len(n.branches) == 0 }
func (n *node) overfull() bool { return len(n.points) > leafSize || len(n.branches) > fanout }

// change adds one or two sorted points below n. It may leave n empty or overfull.
// The ends of a short interval share most of their path, and so its upkeep.
func (n *node) change(points []point) {
	if len(n.branches) == 0 {
		for _, p := range points {
			n.changeLeaf(p)
		}
		return
	}
	// Going backwards keeps the indices of earlier branches good.
	for i := len(n.branches) - 1; len(points) > 0; i-- {
		b, mine := &n.branches[i], len(points)
		for mine > 0 && (i == 0 || points[mine-1].at >= b.first) {
			mine--
		}
		if mine == len(points) {
			continue
		}
		b.change(points[mine:])
		switch {
		case b.empty():
			n.branches = slices.Delete(n.branches, i, i+1)
		case b.overfull():
			right := newBranch(b.split())
			b.summarise(&b.node)
			n.branches = slices.Insert(n.branches, i+1, right)
		default:
			b.measure(&b.node)
			b.moment = b.moment.add(momentOf(points[mine:]))
		}
		points = points[:mine]
	}
}

func momentOf(points []point) (sum Area) {
	for _, p := range points {
		sum = sum.add(moment(p.delta, p.at))
	}
	return sum
}

func (n *node) changeLeaf(p point) {
	// Counting has no branch to mispredict, and fetches all of a cold leaf at once.
	i := 0
	for k := range n.points {
		if n.points[k].at < p.at {
			i++
		}
	}
	if i == len(n.points) || n.points[i].at != p.at {
		n.points = append(n.points, p)
		copy(n.points[i+1:], n.points[i:])
		n.points[i] = p
	} else {
		n.points[i].delta = n.points[i].delta.Add(p.delta)
		if n.points[i].delta.IsZero() {
			n.points = append(n.points[:i], n.points[i+1:]...)
		}
	}
}

// split moves the later half of n into a new node.
func (n *node) split() (right node) {
	half := (len(n.points) + len(n.branches)) / 2
	if len(n.branches) == 0 {
		right.points, n.points = append(make([]point, 0, leafSize+2), n.points[half:]...), n.points[:half]
	} else {
		right.branches = append(make([]branch, 0, fanout+2), n.branches[half:]...)
		n.branches = slices.Delete(n.branches, half, len(n.branches))
	}
	return right
}

// levelAt returns the level at t, and the time of the next point after t if
// there is one.
func (n *node) levelAt(t int64) (at resource.Vector, next int64, more bool) {
	for len(n.branches) > 0 {
		i := 0
		for ; i+1 < len(n.branches); i++ {
			first := n.branches[i+1].first
			if first > t {
				next, more = first, true
				break
			}
			at = at.Add(n.branches[i].sum)
		}
		n = &n.branches[i].node
	}
	for i := range n.points {
		p := &n.points[i]
		if p.at > t {
			return at, p.at, true
		}
		at = at.Add(p.delta)
	}
	return at, next, more
}

// highest returns the peak of a non-negative function over [from, to). The
// level before n is base, and n's points all lie before end.
func (n *node) highest(from, to, end int64, base resource.Vector) resource.Vector {
	if len(n.branches) == 0 {
		i := 0
		for ; i < len(n.points) && n.points[i].at <= from; i++ {
			base = base.Add(n.points[i].delta)
		}
		peak := base
		for ; i < len(n.points) && n.points[i].at < to; i++ {
			base = base.Add(n.points[i].delta)
			peak = peak.Max(base)
		}
		return peak
	}
	var peak resource.Vector
	for i := range n.branches {
		b, next := &n.branches[i], end
		if b.first >= to {
			break
		}
		if i+1 < len(n.branches) {
			next = n.branches[i+1].first
		}
		switch {
		case next <= from:
		case b.first >= from && next <= to:
			peak = peak.Max(base.Add(b.top))
		default:
			peak = peak.Max(b.highest(from, to, next, base))
		}
		base = base.Add(b.sum)
	}
	return peak
}

// area returns the area over [from, to): that of the level at from, plus
// delta × (to − at) for each later point.
func (n *node) area(from, to int64) Area {
	var t tally
	n.tally(&t, from, to, math.MaxInt64)
	return widen(t.start).times(distance(from, to)).add(moment(t.inside, to)).sub(t.moment)
}

// tally sums the points up to the start of a range, and those inside it.
type tally struct {
	start, inside resource.Vector
	moment        Area // of those inside
}

// tally counts n's points, which lie before end or at math.MaxInt64.
func (n *node) tally(t *tally, from, to, end int64) {
	for i := 0; i < len(n.points) && n.points[i].at < to; i++ {
		p := &n.points[i]
		if p.at <= from {
			t.start = t.start.Add(p.delta)
		} else {
			t.inside, t.moment = t.inside.Add(p.delta), t.moment.add(moment(p.delta, p.at))
		}
	}
	for i := 0; i < len(n.branches) && n.branches[i].first < to; i++ {
		b, next := &n.branches[i], end
		if i+1 < len(n.branches) {
			next = n.branches[i+1].first
		}
		switch {
		case next <= from:
			t.start = t.start.Add(b.sum)
		case b.first > from && next <= to:
			t.inside, t.moment = t.inside.Add(b.sum), t.moment.add(b.moment)
		default:
			b.tally(t, from, to, next)
		}
	}
}

// appendPoints appends the points in [first, last], moved later by shift.
func (n *node) appendPoints(out []point, first, last, shift int64) []point {
	for _, p := range n.points {
		if first <= p.at && p.at <= last {
			out = append(out, point{p.at + shift, p.delta})
		}
	}
	for i := 0; i < len(n.branches) && n.branches[i].first <= last; i++ {
		if i+1 == len(n.branches) || n.branches[i+1].first > first {
			out = n.branches[i].appendPoints(out, first, last, shift)
		}
	}
	return out
}

// all returns every point. The caller must not change them.
func (n *node) all() []point {
	if len(n.branches) == 0 {
		return n.points
	}
	return n.appendPoints(nil, math.MinInt64, math.MaxInt64, 0)
}

// last returns the time of the last point of a tree that has one.
func (n *node) last() int64 {
	for len(n.branches) > 0 {
		n = &n.branches[len(n.branches)-1].node
	}
	return n.points[len(n.points)-1].at
}
