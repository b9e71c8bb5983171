package xmlconf

import (
	"math"
	"slices"
	"strings"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/scenario"
)

// A capacityQueue is a queue as the file describes it.
type capacityQueue struct {
	scenario.CapacityQueue
	at                place
	children          []*capacityQueue
	capacity, maximum capacitySetting
	// configuredMax is the absolute maximum, its own or an inherited one, or zero.
	configuredMax amounts
	stopped       bool
	labelled      bool
	preemptionOff bool
	// parallelApps is the lowest max-parallel-apps here and above.
	parallelApps int64
	// dynamic marks a parent whose children are all created at run time. It is modelled as a leaf.
	dynamic bool

	// guaranteed and most are what Hadoop makes of capacity and maximum on the cluster.
	guaranteed, most amounts
}

func (c *capacityReader) setting(queue, key string) *value {
	return c.get(capacityPrefix + queue + "." + key)
}

// peek is setting for a key that must still be listed as not modelled.
func (c *capacityReader) peek(queue, key string) *value {
	p := c.properties[capacityPrefix+queue+"."+key]
	if p == nil {
		return nil
	}
	return newValue(p.place, c.expand(p))
}

func (c *capacityReader) isOn(queue, key string) bool {
	v := c.peek(queue, key)
	return v != nil && strings.EqualFold(v.text, "true")
}

func (c *capacityReader) createsChildren(queue string) bool {
	return c.isOn(queue, "auto-create-child-queue.enabled") || c.isOn(queue, "auto-queue-creation-v2.enabled")
}

// readQueue reads a queue and those below it. The parent of root is nil.
func (c *capacityReader) readQueue(name string, at place, parent *capacityQueue) *capacityQueue {
	c.queueAt[name] = at
	q := &capacityQueue{CapacityQueue: scenario.NewCapacityQueue(name, 0), at: at, parallelApps: math.MaxInt32}
	if parent != nil {
		q.stopped, q.preemptionOff, q.parallelApps = parent.stopped, parent.preemptionOff, parent.parallelApps
	}
	q.capacity, q.maximum = c.readCapacity(name), c.readMaximum(name)
	if !c.legacyMode && parent != nil {
		q.capacity, q.maximum = c.unlessSkipped(q.capacity, 0), c.unlessSkipped(q.maximum, 100)
	}
	q.preemptionOff = c.boolean(c.setting(name, "disable_preemption"), q.preemptionOff)
	q.parallelApps = min(q.parallelApps, max(0, c.maxParallelApps(name)))
	c.readState(q)
	c.readLabelCapacities(q)
	c.checkLargestContainer(name)
	c.checkMaximumAmounts(q, parent)

	list := c.setting(name, "queues")
	for _, child := range c.childNames(name, list) {
		if c.err == nil {
			q.children = append(q.children, c.readQueue(child, list.place, q))
		}
	}
	q.dynamic = len(q.children) == 0 && c.createsChildren(name)
	switch {
	case len(q.children) == 0 && !q.dynamic && parent == nil:
		c.fail(at, "%sroot.queues lists no queue", capacityPrefix)
	case len(q.children) == 0 && !q.dynamic:
		c.readLeafSettings(q)
	default:
		c.readParentSettings(q)
	}
	if len(q.children) > 0 && c.legacyMode {
		c.checkSiblings(q, list)
	}
	return q
}

func (c *capacityReader) childNames(parent string, list *value) (names []string) {
	if list == nil {
		return nil
	}
	seen := map[string]bool{}
	for name := range strings.SplitSeq(list.text, ",") {
		name = javaTrim(name)
		switch {
		case name == "":
		case strings.Contains(name, "."):
			c.fail(list.place, "%.40q has a dot; list only the last part of each child's path", name)
		case seen[name]:
			c.fail(list.place, "%s is listed twice", name)
		case strings.Count(parent, ".") >= queuetree.MaxDepth:
			c.fail(list.place, "queues are nested past the limit of %d", queuetree.MaxDepth)
		default:
			seen[name], names = true, append(names, parent+"."+name)
		}
	}
	return names
}

func (c *capacityReader) maxParallelApps(queue string) int64 {
	general, own := c.get(capacityPrefix+"max-parallel-apps"), c.setting(queue, "max-parallel-apps")
	if own == nil {
		return c.integer(general, javaInt, math.MaxInt32)
	}
	if own.text != own.untrimmed {
		c.refuse(own, "a whole number with no spaces around it")
	}
	return c.decimalInteger(own, javaInt, 0)
}

func (c *capacityReader) readState(q *capacityQueue) {
	v := c.setting(q.Name, "state")
	if v == nil {
		return
	}
	switch strings.ToUpper(v.untrimmed) {
	case "STOPPED":
		q.stopped = true
		if !c.AppliesLeaves {
			c.skipSetting("state")
		}
	case "RUNNING":
		if q.stopped {
			c.fail(v.place, "a queue cannot be RUNNING below one that is STOPPED")
		}
	default:
		c.refuse(v, "RUNNING or STOPPED, with no spaces around it")
	}
}

func (c *capacityReader) checkLargestContainer(queue string) {
	for _, key := range resourceKeys {
		v := c.peek(queue, "maximum-allocation"+key.suffix)
		if v == nil {
			continue
		}
		// Unlike the cluster's own limit, this one is taken from all files.
		limit, _ := c.containerBound(key, "maximum", c.largest.Of(key.kind))
		own := c.integer(v, javaInt, -1)
		if own > limit {
			c.fail(v.place, "%d is above the cluster's %s, which is %d", own, key.older("maximum"), limit)
		}
	}
}

const (
	appOrderPackage   = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy."
	queueOrderPackage = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy."
)

func (c *capacityReader) readLeafSettings(q *capacityQueue) {
	get := func(key string) *value { return c.get(capacityPrefix+q.Name+"."+key, capacityPrefix+key) }
	q.UserLimit = decimal(c.floatUpTo(get("minimum-user-limit-percent"), 100, 100))
	q.UserLimitFactor = -scenario.One
	factor := get("user-limit-factor")
	if c.float(factor, 1) != -1 {
		q.UserLimitFactor = decimal(c.floatUpTo(factor, 1e6, 1))
	}
	q.AMLimit = c.fraction(get("maximum-am-resource-percent"), 0.1)

	v := c.setting(q.Name, "ordering-policy")
	switch {
	case v == nil || v.text == "fifo" || v.untrimmed == appOrderPackage+"FifoOrderingPolicy":
	case v.text == "fair" || v.untrimmed == appOrderPackage+"FairOrderingPolicy":
		q.Ordering = "fair"
	case slices.Contains([]string{"fifo-with-partitions", "fifo-for-pending-apps"}, v.text) || isClassName(v.text, queueOrderPackage):
		c.skipSetting("ordering-policy " + v.text)
	default:
		c.refuse(v, "fifo or fair, in lower case, since "+q.Name+" is a leaf")
	}
}

func (c *capacityReader) readParentSettings(q *capacityQueue) {
	c.float(c.peek(q.Name, "maximum-am-resource-percent"), 0) // Hadoop parses it here too
	if c.isOn(q.Name, "reservable") {
		c.fail(c.peek(q.Name, "reservable").place, "only a leaf can be reservable")
	}
	if q.dynamic {
		q.UserLimitFactor = -scenario.One
		c.warn(q.at, "queues created at run time are not modelled, so %s is taken for one leaf with no limit per user", q.Name)
	}
	v := c.setting(q.Name, "ordering-policy")
	switch {
	case v == nil || v.text == "utilization":
	case v.text == "priority-utilization" || isClassName(v.text, appOrderPackage):
		c.skipSetting("ordering-policy " + v.text)
	default:
		c.refuse(v, "utilization or priority-utilization, since "+q.Name+" is a parent; fifo and fair are for leaves")
	}
}

// isClassName takes any class for granted, except those of a package that holds the wrong kind.
func isClassName(text, wrongPackage string) bool {
	return strings.Contains(text, ".") && !strings.HasPrefix(text, wrongPackage)
}

// manyApps is more than any generated workload submits.
const manyApps = 1000

// describeLeaf records whether a leaf takes apps, and how many. The share is its guarantee as a fraction of the cluster.
func (c *capacityReader) describeLeaf(q *capacityQueue, share float64) {
	leaf := Leaf{Stopped: q.stopped, Labelled: q.labelled}
	limit := AppLimit{q.parallelApps, "max-parallel-apps"}
	total, isDerived := c.maxApplications(q, share)
	// Labelled nodes and children made at run time add to a derived limit.
	if total.Apps < limit.Apps && (!isDerived || !leaf.Labelled && !q.dynamic) {
		limit = total
	}
	if limit.Apps < manyApps {
		leaf.AppLimit = &limit
		if !c.AppliesLeaves && limit.Apps > 0 && limit.Apps < manyApps/10 {
			c.skipSetting(strings.Fields(limit.Setting)[0])
		}
		if !c.AppliesLeaves && limit.Apps == 0 {
			c.warn(q.at, "Hadoop runs no app in %s, because of %s; the model has no such limit", q.Name, limit.Setting)
		}
	}
	c.config.Leaves[q.Name] = leaf
}

func (c *capacityReader) maxApplications(q *capacityQueue, share float64) (limit AppLimit, isDerived bool) {
	system := c.integer(c.get(capacityPrefix+"maximum-applications"), javaInt, 10000)
	perQueue := c.integer(c.get(capacityPrefix+"global-queue-max-application"), javaInt, -1)
	limit = AppLimit{c.integer(c.setting(q.Name, "maximum-applications"), javaInt, -1), "maximum-applications"}
	if perQueue > 0 {
		system = min(system, perQueue)
	}
	switch {
	case limit.Apps >= 0:
	case perQueue > 0 && !q.capacity.isAbsolute():
		limit = AppLimit{max(system, 0), "global-queue-max-application"}
	default:
		limit, isDerived = AppLimit{int64(max(0, float64(system)*share) + 1e-6), "maximum-applications times its share of the cluster"}, true
	}
	perUser := float64(limit.Apps) * float64(q.UserLimit) / float64(100*scenario.One) * float64(q.UserLimitFactor) / float64(scenario.One)
	if limit.Apps > 0 && q.UserLimitFactor >= 0 && perUser < 1-1e-6 {
		limit = AppLimit{0, "maximum-applications times minimum-user-limit-percent times user-limit-factor"}
	}
	return limit, isDerived
}
