package xmlconf

import (
	"math"
	"slices"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/scenario"
)

const hundred = 100 * scenario.One

// A converter turns Hadoop's guarantees and maxima into the model's: one percentage of the
// parent's for both resources, siblings that total 100, and no guarantee above its maximum.
type converter struct {
	*capacityReader
	// scarce is the resource that containers use up first. The percentages are those of this one.
	scarce resource.Kind
	queues []scenario.CapacityQueue
	// uneven lists the queues whose share of the other resource is different.
	uneven []string
}

// A share is a queue's guarantee and maximum as fractions of the cluster.
type share struct{ guaranteed, most float64 }

func (c *capacityReader) modelQueues(root *capacityQueue) []scenario.CapacityQueue {
	if root.dynamic {
		only := *root
		only.Name, only.capacity = "root.default", uniform(nil, percentage, 100)
		root.children = []*capacityQueue{&only}
	}
	v := converter{capacityReader: c}
	if c.Container.IsZero() {
		c.Container = c.smallest
	}
	if c.calculator == resource.Dominant && v.fractionOf(amountsOf(c.Container), resource.Vcores) > v.fractionOf(amountsOf(c.Container), resource.Memory) {
		v.scarce = resource.Vcores
	}
	v.addChildren(root, share{1, 1}, share{1, 1})
	if len(v.uneven) > 0 {
		c.warnOfFile("the model has one percentage for both resources, so it approximates these queues, going by %v: %s", v.scarce, strings.Join(v.uneven, ", "))
	}
	return v.queues
}

func (v *converter) fractionOf(a amounts, kind resource.Kind) float64 {
	return a[kind] / float64(v.Cluster.Of(kind))
}

// shareOf returns the maximum that lets as many containers run as Hadoop's does.
func (v *converter) shareOf(q *capacityQueue, parent share) share {
	s := share{v.fractionOf(q.guaranteed, v.scarce), v.fractionOf(q.most, v.scarce)}
	if v.calculator == resource.Dominant {
		other, size := resource.Memory+resource.Vcores-v.scarce, amountsOf(v.Container)
		// Only whole containers count, so that a cap of one vcore holds one container however much memory it has.
		containers := math.Floor(q.most[other]/size[other] + 1e-9)
		if math.Abs(v.fractionOf(q.guaranteed, other)-s.guaranteed) > 1e-4 || math.Abs(v.fractionOf(q.most, other)-s.most) > 1e-4 {
			v.uneven = append(v.uneven, q.Name)
			s.most = min(s.most, containers*v.fractionOf(size, v.scarce))
		}
	}
	s.most = min(s.most, parent.most)
	if s.guaranteed > s.most+1e-6 && q.maximum.value != nil {
		v.warn(q.maximum.place, "%s has a maximum of %.6g%% of the cluster, below its guarantee of %.6g%%; Hadoop allows that, and Snag lowers the guarantee to match",
			q.Name, 100*s.most, 100*s.guaranteed)
	}
	s.guaranteed = min(s.guaranteed, s.most)
	return s
}

// addChildren is given the parent's share both exactly and as the model's rounded percentages make it.
func (v *converter) addChildren(parent *capacityQueue, exact, rounded share) {
	shares, sum := make([]share, len(parent.children)), 0.0
	for i, q := range parent.children {
		shares[i] = v.shareOf(q, exact)
		sum += shares[i].guaranteed
	}
	if sum > exact.guaranteed*(1+sumTolerance/100) {
		for i := range shares {
			shares[i].guaranteed *= exact.guaranteed / sum
		}
	}
	percents, unassigned := percentsOf(shares, exact)
	for i, q := range parent.children {
		q.Capacity = percents[i]
		own := share{guaranteed: rounded.guaranteed * fractionIn(q.Capacity)}
		q.Max = min(hundred, roundUp(100*max(ratio(shares[i].most, exact.most), ratio(own.guaranteed, rounded.most))))
		own.most = rounded.most * fractionIn(q.Max)
		// A child may switch preemption back on, so only leaves are marked.
		q.Protected = q.preemptionOff && len(q.children) == 0
		v.queues = append(v.queues, q.CapacityQueue)
		if len(q.children) > 0 {
			v.addChildren(q, shares[i], own)
		} else {
			v.describeLeaf(q, max(shares[i].guaranteed, v.fractionOf(q.guaranteed, resource.Memory)))
		}
	}
	if unassigned > 0 && (rounded.guaranteed > 0 || parent.Capacity > 0 || unassigned < hundred) {
		v.addPlaceholder(parent, unassigned)
	}
}

// percentsOf returns the siblings' parts of their parent's guarantee, and what is left if that is more than rounding.
func percentsOf(shares []share, parent share) (percents []scenario.Decimal, unassigned scenario.Decimal) {
	exactSum, unassigned := 0.0, hundred
	for _, s := range shares {
		percent := 100 * ratio(s.guaranteed, parent.guaranteed)
		percents = append(percents, min(hundred, decimal(percent)))
		exactSum, unassigned = exactSum+percent, unassigned-percents[len(percents)-1]
	}
	if exactSum < 100-sumTolerance {
		return percents, unassigned
	}
	// Percentages that were written as 33.33 three times stay so. Thirds that were computed total 100.
	percents[slices.Index(percents, slices.Max(percents))] += unassigned - decimal(100-exactSum)
	for i := range percents {
		percents[i] = min(percents[i], hundred)
	}
	return percents, 0
}

func fractionIn(percent scenario.Decimal) float64 { return float64(percent) / float64(hundred) }

func roundUp(x float64) scenario.Decimal {
	return scenario.Decimal(math.Ceil(x*float64(scenario.One) - 1e-6))
}

func (v *converter) addPlaceholder(parent *capacityQueue, percent scenario.Decimal) {
	name := parent.Name + ".unassigned"
	for v.queueAt[name].file != "" {
		name += "_"
	}
	v.queues = append(v.queues, scenario.NewCapacityQueue(name, percent))
	v.config.Leaves[name] = Leaf{Placeholder: true}
	if !v.AppliesLeaves {
		v.warn(parent.children[0].at, "these queues leave %v%% of the guarantee of %s to no queue; scenarios give it to %s", percent, parent.Name, name)
	}
}
