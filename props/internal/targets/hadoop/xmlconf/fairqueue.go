package xmlconf

import (
	"maps"
	"slices"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/scenario"
)

// A fairQueue gathers what one or more <queue> elements of the same path say.
type fairQueue struct {
	scenario.FairQueue
	at       place
	children []*fairQueue
	// given holds the last element of each name.
	given    map[string]*element
	isParent bool
}

type queueElementReader func(f *fairReader, q *fairQueue, v *value)

// queueElements are the settings that a <queue> may hold.
var queueElements = map[string]queueElementReader{
	"minResources":                 func(f *fairReader, q *fairQueue, v *value) { q.Min = f.minResources(v) },
	"maxResources":                 func(f *fairReader, q *fairQueue, v *value) { q.Max = f.maxResources(v) },
	"maxRunningApps":               func(f *fairReader, q *fairQueue, v *value) { q.MaxApps = f.maxApps(v) },
	"maxAMShare":                   func(f *fairReader, q *fairQueue, v *value) { q.AMShare = f.amShare(v) },
	"weight":                       func(f *fairReader, q *fairQueue, v *value) { q.Weight = f.weight(v) },
	"minSharePreemptionTimeout":    func(f *fairReader, q *fairQueue, v *value) { q.MinTimeout = f.timeout(v) },
	"fairSharePreemptionTimeout":   func(f *fairReader, q *fairQueue, v *value) { q.FairTimeout = f.timeout(v) },
	"fairSharePreemptionThreshold": func(f *fairReader, q *fairQueue, v *value) { q.Threshold = f.fraction(v, 0) },
	"schedulingPolicy":             readPolicy,
	"schedulingMode":               readPolicy,
	"allowPreemptionFrom":          readAllowPreemption,
	"maxChildResources":            skipResources,
	"maxContainerAllocation":       skipResources,
	"aclSubmitApps":                skipACL,
	"aclAdministerApps":            skipACL,
	"aclAdministerReservations":    skipACL,
	"aclListReservations":          skipACL,
	"aclSubmitReservations":        skipACL,
}

func readPolicy(f *fairReader, q *fairQueue, v *value) { q.Policy = f.policy(v, q.Policy) }

// readAllowPreemption takes anything but true for false, and lets no later element undo that.
func readAllowPreemption(f *fairReader, q *fairQueue, v *value) {
	q.Protected = q.Protected || !f.boolean(v, false)
}

func skipResources(f *fairReader, _ *fairQueue, v *value) {
	f.resources(v, 0)
	f.skipSetting(v.name)
}

func skipACL(*fairReader, *fairQueue, *value) {}

// queue returns the queue with this path, which starts with the defaults.
func (f *fairReader) queue(name string, at place) *fairQueue {
	if f.queues[name] == nil {
		f.queues[name] = &fairQueue{FairQueue: f.defaults, at: at, given: map[string]*element{}}
		f.queues[name].Name, f.queueAt[name] = name, at
	}
	return f.queues[name]
}

func (f *fairReader) readChild(parent *fairQueue, e *element) {
	name := strings.TrimSpace(e.attributes["name"])
	if name == "" || strings.Contains(name, ".") {
		f.fail(e.place, `expected a name with no dots, as in <queue name="etl">`)
		return
	}
	name = parent.Name + "." + name
	earlier := f.queues[name]
	if earlier != nil {
		f.warn(e.place, "%s is also declared on line %d; Hadoop merges the two", name, earlier.at.line)
	} else {
		parent.children = append(parent.children, f.queue(name, e.place))
	}
	f.readQueue(f.queues[name], e)
}

func (f *fairReader) readQueue(q *fairQueue, queue *element) {
	f.warnOfOddities(queue)
	isParent := queue.attributes["type"] == "parent" || slices.ContainsFunc(queue.children, isQueue)
	q.isParent = q.isParent || isParent
	for _, e := range queue.children {
		read, isKnown := queueElements[e.name]
		switch {
		case isQueue(e):
			f.readChild(q, e)
		case isParent && (e.name == "maxAMShare" || e.name == "reservation"):
			f.fail(e.place, "%s is a parent, and Hadoop allows this only on a leaf", q.Name)
		case e.name == "reservation":
			f.skipSetting(e.name)
		case isKnown:
			read(f, q, f.content(e))
			q.given[e.name] = e
		default:
			f.warnOfUnknownElement(e, queueElementNames, topElementNames, "directly inside <allocations>")
		}
	}
	for _, attribute := range slices.Sorted(maps.Keys(queue.attributes)) {
		if attribute != "name" && attribute != "type" {
			f.warn(queue.place, "Hadoop ignores the attribute %s; a setting is an element inside its queue", attribute)
		}
	}
}

// modelQueues returns a queue and those below it, with preemption's settings handed down to the leaves.
func (f *fairReader) modelQueues(q *fairQueue, parent scenario.FairQueue) []scenario.FairQueue {
	if q.given["minSharePreemptionTimeout"] == nil {
		q.MinTimeout = parent.MinTimeout
	}
	if q.given["fairSharePreemptionTimeout"] == nil {
		q.FairTimeout = parent.FairTimeout
	}
	if q.given["fairSharePreemptionThreshold"] == nil {
		q.Threshold = parent.Threshold
	}
	f.raiseMaximumToMinimum(q)
	if q.Name == "root" && q.Policy == "fifo" {
		f.fail(q.at, "root has the policy fifo, which is only for leaves, so Hadoop creates no queue")
	}
	var below []scenario.FairQueue
	for _, child := range q.children {
		if f.isCreated(child, q) {
			below = append(below, f.modelQueues(child, q.FairQueue)...)
		}
	}
	if len(below) == 0 && q.Name == "root" {
		standIn := f.queue("root.default", q.at)
		standIn.Policy, standIn.children, standIn.isParent = q.Policy, nil, false
		below = f.modelQueues(standIn, q.FairQueue)
	}
	if len(below) == 0 {
		if q.isParent {
			f.warn(q.at, "queues created at run time are not modelled, so %s is taken for one leaf", q.Name)
		}
		return []scenario.FairQueue{q.FairQueue}
	}
	own, plain := q.FairQueue, scenario.NewFairQueue(q.Name)
	own.AMShare, own.MinTimeout, own.FairTimeout, own.Threshold = plain.AMShare, plain.MinTimeout, plain.FairTimeout, plain.Threshold
	return append([]scenario.FairQueue{own}, below...)
}

// isCreated warns of a queue that Hadoop leaves out with only a line in its log.
func (f *fairReader) isCreated(q, parent *fairQueue) bool {
	switch {
	case q.Policy == "drf" && parent.Policy == "fair":
		f.warn(q.at, "Hadoop does not create %s, so Snag leaves it out: drf cannot sit under fair; give %s the policy drf too", q.Name, parent.Name)
	case q.Policy == "fifo" && q.isParent:
		f.warn(q.at, "Hadoop does not create %s, so Snag leaves it out: fifo is only for leaves", q.Name)
	default:
		return true
	}
	return false
}

func (f *fairReader) raiseMaximumToMinimum(q *fairQueue) {
	if q.Max == nil {
		return
	}
	at, most := q.at, resource.Vector(*q.Max)
	e := q.given["maxResources"]
	if e != nil {
		at = e.place
	}
	raised := most.Max(resource.Vector(q.Min))
	q.Max = new(scenario.Resource(raised))
	if raised != most {
		f.warn(at, "%s has a maximum below its minResources, so Hadoop raises the maximum to %v", q.Name, raised)
	}
	if min(raised.Memory, raised.Vcores) == 0 && !f.AppliesLeaves {
		f.warn(at, "%s has a maximum of %v, so no container can run there", q.Name, raised)
	}
}
