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

// fanout is the most entries a node holds.
const fanout = 24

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

type branch struct {
	summary
	*node
}

// summary describes a node's points, as though the level before them were zero.
type summary struct {
	first  int64           // time of the first point
	sum    resource.Vector // level after the last
	top    resource.Vector // highest level after any of them
	moment Area            // Σ delta × at
}

var lowest = resource.Vector{Memory: math.MinInt64, Vcores: math.MinInt64}

// build makes a tree of sorted points, taking over the slice.
func build(points []point) node {
	if len(points) <= fanout {
		return node{points: points}
	}
	var branches []branch
	for leaf := range slices.Chunk(points, fanout) {
		branches = append(branches, newBranch(&node{points: leaf}))
	}
	for len(branches) > fanout {
		var parents []branch
		for children := range slices.Chunk(branches, fanout) {
			parents = append(parents, newBranch(&node{branches: children}))
		}
		branches = parents
	}
	return node{branches: branches}
}

func newBranch(n *node) branch { return branch{n.summarise(), n} }

func (n *node) summarise() summary {
	var s summary
	s.measure(n)
	for _, p := range n.points {
		s.moment = s.moment.add(moment(p.delta, p.at))
	}
	for i := range n.branches {
		s.moment = s.moment.add(n.branches[i].moment)
	}
	return s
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

func (n *node) size() int { return len(n.points) + len(n.branches) }

// change adds p, whose moment is m, below n. It may leave n empty or overfull.
func (n *node) change(p point, m Area) {
	if len(n.branches) == 0 {
		n.changeLeaf(p)
		return
	}
	i := len(n.branches) - 1
	for i > 0 && n.branches[i].first > p.at {
		i--
	}
	b := &n.branches[i]
	b.change(p, m)
	switch size := b.size(); {
	case size == 0:
		n.branches = slices.Delete(n.branches, i, i+1)
	case size > fanout:
		right := newBranch(b.split())
		b.summary = b.summarise()
		n.branches = slices.Insert(n.branches, i+1, right)
	default:
		b.measure(b.node)
		b.moment = b.moment.add(m)
	}
}

func (n *node) changeLeaf(p point) {
	i := len(n.points)
	for i > 0 && n.points[i-1].at >= p.at {
		i--
	}
	if i == len(n.points) || n.points[i].at != p.at {
		n.points = append(n.points, p)
		copy(n.points[i+1:], n.points[i:])
		n.points[i] = p
	} else if n.points[i].delta = n.points[i].delta.Add(p.delta); n.points[i].delta.IsZero() {
		n.points = append(n.points[:i], n.points[i+1:]...)
	}
}

// split moves the later half of n into a new node.
func (n *node) split() *node {
	const half = fanout / 2
	var right node
	if len(n.branches) == 0 {
		right.points = append(make([]point, 0, fanout+1), n.points[half:]...)
		n.points = n.points[:half]
	} else {
		right.branches = append(make([]branch, 0, fanout+1), n.branches[half:]...)
		n.branches = slices.Delete(n.branches, half, len(n.branches))
	}
	return &right
}

// levelAt returns the level at t, and the time of the next point after t if
// there is one.
func (n *node) levelAt(t int64) (at resource.Vector, next int64, more bool) {
	for len(n.branches) > 0 {
		i := 0
		for ; i+1 < len(n.branches); i++ {
			if first := n.branches[i+1].first; first > t {
				next, more = first, true
				break
			}
			at = at.Add(n.branches[i].sum)
		}
		n = n.branches[i].node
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

// areaBefore returns the area up to t, which is Σ delta × (t − at) over earlier points.
func (n *node) areaBefore(t int64) Area {
	var sum resource.Vector
	var moments Area
	for len(n.branches) > 0 {
		i := 0
		for ; i+1 < len(n.branches) && n.branches[i+1].first <= t; i++ {
			sum, moments = sum.Add(n.branches[i].sum), moments.add(n.branches[i].moment)
		}
		n = n.branches[i].node
	}
	for i := 0; i < len(n.points) && n.points[i].at < t; i++ {
		p := &n.points[i]
		sum, moments = sum.Add(p.delta), moments.add(moment(p.delta, p.at))
	}
	return moment(sum, t).sub(moments)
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
		n = n.branches[len(n.branches)-1].node
	}
	return n.points[len(n.points)-1].at
}
