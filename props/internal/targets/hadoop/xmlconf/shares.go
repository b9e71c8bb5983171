package xmlconf

import (
	"math"

	"github.com/snag/snag/core/resource"
)

// amounts holds MB and vcores, by resource.Kind, without rounding.
type amounts [2]float64

func amountsOf(v resource.Vector) amounts { return amounts{float64(v.Memory), float64(v.Vcores)} }

func (a amounts) vector() resource.Vector {
	return resource.Vector{Memory: int64(math.Round(a[0])), Vcores: int64(math.Round(a[1]))}
}

func (a amounts) plus(b amounts) amounts { return amounts{a[0] + b[0], a[1] + b[1]} }

func (a amounts) times(x float64) amounts { return amounts{a[0] * x, a[1] * x} }

// computeShares works out every queue's guarantee and maximum as Hadoop does.
func (c *capacityReader) computeShares(root *capacityQueue) {
	if c.Cluster.IsZero() {
		c.assumeClusterFor(root)
	}
	root.guaranteed, root.most = amountsOf(c.Cluster), amountsOf(c.Cluster)
	c.divide(root)
}

// assumeClusterFor picks a cluster that holds the absolute capacities exactly, or twice over if other queues need room beside them.
func (c *capacityReader) assumeClusterFor(root *capacityQueue) {
	c.Cluster = c.largest.Times(assumedContainers)
	dependent := firstAbsolute(root.children, c.legacyMode)
	if dependent == nil {
		return
	}
	needed, factor := neededBy(root.children), 1.0
	for _, q := range root.children {
		if !q.capacity.isAbsolute() && q.capacity.number() > 0 {
			factor = 2
		}
	}
	size := needed.times(factor).vector()
	if size.Memory == 0 {
		size.Memory = c.Cluster.Memory
	}
	if size.Vcores == 0 {
		size.Vcores = max(1, size.Memory/c.smallest.Memory*c.smallest.Vcores)
	}
	c.assumeCluster(size, dependent.place)
}

func firstAbsolute(queues []*capacityQueue, legacyMode bool) *value {
	for _, q := range queues {
		for kind := range q.capacity.parts {
			if q.capacity.parts[kind].form == absolute {
				return q.capacity.value
			}
			if q.maximum.parts[kind].form == absolute && !legacyMode {
				return q.maximum.value
			}
		}
		v := firstAbsolute(q.children, legacyMode)
		if v != nil {
			return v
		}
	}
	return nil
}

// neededBy totals the outermost absolute capacities.
func neededBy(queues []*capacityQueue) (sum amounts) {
	for _, q := range queues {
		own := neededBy(q.children)
		for kind, part := range q.capacity.parts {
			if part.form == absolute {
				own[kind] = part.x
			}
		}
		sum = sum.plus(own)
	}
	return sum
}

func (c *capacityReader) divide(parent *capacityQueue) {
	if c.legacyMode {
		c.divideLegacy(parent)
	} else {
		divideMixed(parent, resource.Memory)
		divideMixed(parent, resource.Vcores)
	}
	for _, child := range parent.children {
		c.divide(child)
	}
}

func (c *capacityReader) divideLegacy(parent *capacityQueue) {
	weights, configured := 0.0, sumOfAmounts(parent.children)
	for _, q := range parent.children {
		if q.capacity.form() == weight {
			weights += q.capacity.number()
		}
	}
	overbooked := c.calculator.Compare(c.Cluster, parent.guaranteed.vector(), configured.vector()) < 0
	if overbooked {
		c.warn(parent.children[0].at, "these queues total %v, but %s has %v on this cluster, so Hadoop scales them down",
			configured.vector(), parent.Name, parent.guaranteed.vector())
	}
	for _, q := range parent.children {
		switch q.capacity.form() {
		case percentage:
			q.guaranteed = parent.guaranteed.times(q.capacity.number() / 100)
		case weight:
			q.guaranteed = parent.guaranteed.times(ratio(q.capacity.number(), weights))
		case absolute:
			q.guaranteed = q.capacity.amounts()
			for kind := range q.guaranteed {
				if overbooked {
					q.guaranteed[kind] *= ratio(parent.guaranteed[kind], configured[kind])
				}
			}
		}
		q.most = c.legacyMaximum(q, parent)
	}
}

// legacyMaximum heeds an absolute maximum only beside an absolute capacity, and a percentage only beside the other forms.
func (c *capacityReader) legacyMaximum(q, parent *capacityQueue) amounts {
	if q.maximum.value != nil && q.maximum.isAbsolute() != q.capacity.isAbsolute() && (q.maximum.isAbsolute() || q.maximum.number() < 100) {
		c.warn(q.maximum.place, "ignored: the queue's capacity is %v, and Hadoop mixes the forms only if %slegacy-queue-mode.enabled is false",
			q.capacity.form(), capacityPrefix)
	}
	most := parent.most
	if !q.capacity.isAbsolute() {
		if parent.Name == "root" && !parent.maximum.isAbsolute() {
			most = most.times(parent.maximum.number() / 100)
		}
		if !q.maximum.isAbsolute() {
			most = most.times(q.maximum.number() / 100)
		}
		return most
	}
	if parent.configuredMax != (amounts{}) {
		most = parent.configuredMax
	}
	if q.configuredMax != (amounts{}) && c.calculator.Compare(c.Cluster, q.configuredMax.vector(), most.vector()) <= 0 {
		return q.configuredMax
	}
	return most
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

// divideMixed gives out one resource: first the amounts, then percentages of what is left, then the rest by weight.
func divideMixed(parent *capacityQueue, kind resource.Kind) {
	var totals [3]float64 // by form
	for _, q := range parent.children {
		totals[q.capacity.parts[kind].form] += q.capacity.parts[kind].x
	}
	left := parent.guaranteed[kind]
	for _, f := range []form{absolute, percentage, weight} {
		pool := left
		scale := [...]float64{absolute: min(1, ratio(pool, totals[absolute])), percentage: pool / 100, weight: ratio(pool, totals[weight])}[f]
		for _, q := range parent.children {
			part := q.capacity.parts[kind]
			// A queue with no capacity key is left with no maximum either, so that nothing runs there.
			if part.form != f || q.capacity.value == nil {
				continue
			}
			q.most[kind] = mixedMaximum(q.maximum.parts[kind], parent.most[kind])
			if kind == resource.Memory || q.guaranteed[resource.Memory] > 0 {
				q.guaranteed[kind] = min(part.x*scale, q.most[kind], left)
			}
			left -= q.guaranteed[kind]
		}
	}
}

// mixedMaximum takes a maximum of zero for none.
func mixedMaximum(part capacityPart, ofParent float64) float64 {
	most := part.x
	if part.form == percentage {
		most *= ofParent / 100
	}
	if most == 0 {
		return ofParent
	}
	return min(most, ofParent)
}
