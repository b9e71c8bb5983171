package xmlconf

import (
	"maps"
	"slices"
	"strings"
)

// The model has no node labels. They are read only as far as they keep Hadoop from starting, or give a queue other nodes.

const labelsKey = "accessible-node-labels."

// readLabels returns, for each queue, the labels that it has any key for. Root has them all.
func (c *capacityReader) readLabels() map[string][]string {
	labels := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(c.properties)) {
		queue, rest, hasLabel := strings.Cut(strings.TrimPrefix(key, capacityPrefix), "."+labelsKey)
		label, _, _ := strings.Cut(rest, ".")
		for _, owner := range []string{queue, "root"} {
			if hasLabel && strings.HasPrefix(key, capacityPrefix) && !slices.Contains(labels[owner], label) {
				labels[owner] = append(labels[owner], label)
			}
		}
	}
	return labels
}

// labelCapacity returns a queue's capacity on a label's nodes. Of the other forms than a percentage, it tells only the form.
func (c *capacityReader) labelCapacity(queue, label string) capacitySetting {
	v := c.peek(queue, labelsKey+label+".capacity")
	switch {
	case queue == "root":
		return uniform(nil, percentage, 100)
	case v != nil && strings.HasSuffix(v.untrimmed, "w"):
		return uniform(v, weight, 1)
	case v != nil && isList(v):
		return uniform(v, absolute, 1)
	}
	x := c.float(v, 0)
	if x < 0 || x > 100 {
		c.refuse(v, capacityForms)
	}
	return uniform(v, percentage, x)
}

func (c *capacityReader) readLabelCapacities(q *capacityQueue) {
	for _, label := range c.labels[q.Name] {
		onLabel := c.labelCapacity(q.Name, label)
		q.labelled = q.labelled || onLabel.number() > 0
		if c.legacyMode && q.Name != "root" && onLabel.isAbsolute() != q.capacity.isAbsolute() {
			c.fail(q.at, "%s has %v, and %v for the label %s; amounts in one place need amounts in the other", q.Name, q.capacity.form(), onLabel.form(), label)
		}
	}
}

// checkLabelSums applies the demands on siblings' percentages to each of the parent's labels.
func (c *capacityReader) checkLabelSums(parent *capacityQueue, list *value, strict bool) {
	for _, label := range c.labels[parent.Name] {
		onLabel := func(q *capacityQueue) *capacityQueue {
			return &capacityQueue{CapacityQueue: q.CapacityQueue, capacity: c.labelCapacity(q.Name, label)}
		}
		labelled := onLabel(parent)
		for _, child := range parent.children {
			labelled.children = append(labelled.children, onLabel(child))
		}
		if c.formOfSiblings(labelled.children) == percentage {
			c.checkSum(labelled, list, labelsKey+label+".capacity", strict)
		}
	}
}
