package xmlconf

import (
	"maps"
	"slices"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/scenario"
)

// A fairReader reads fair-scheduler.xml.
type fairReader struct {
	*reader
	largest resource.Vector
	// defaults apply to every queue that lacks the setting. Those of preemption are inherited from root instead.
	defaults scenario.FairQueue
	queues   map[string]*fairQueue
}

func (r *reader) fair(allocations *element) *scenario.Fair {
	get := func(key string) *value { return r.get(fairPrefix + key) }
	smallest, largest := r.containerSizes()
	r.checkOlderSizeKeys(0)
	setup := &scenario.Fair{
		Allocation: allocation(smallest, largest), AssignMultiple: r.boolean(get("assignmultiple"), false),
		DynamicAssign:   r.boolean(get("dynamic.max.assign"), true),
		MaxAssign:       max(-1, r.integer(get("max.assign"), javaInt, -1)),
		ReservableNodes: r.fraction(get("reservable-nodes"), 0.05),
	}
	step := r.increment()
	if step != defaultSmallest {
		setup.Increment = &step
	}
	if r.boolean(get("preemption"), false) {
		setup.Preemption = &scenario.FairPreemption{
			Enabled:     true,
			Utilization: r.fraction(get("preemption.cluster-utilization-threshold"), 0.8),
			Wait:        r.milliseconds(get("waitTimeBeforeKill"), javaInt, 15000),
			Recheck:     r.milliseconds(get("waitTimeBeforeNextStarvationCheck"), javaLong, 10000),
		}
	}
	r.checkMonitorIsOff()
	if allocations.doctypeLine > 0 {
		r.fail(place{allocations.file, allocations.doctypeLine, "DOCTYPE"}, "Hadoop allows none in this file")
	}
	f := &fairReader{reader: r, largest: resource.Vector(largest), defaults: scenario.NewFairQueue("root"), queues: map[string]*fairQueue{}}
	setup.Queues = f.readAllocations(allocations)
	return setup
}

// checkMonitorIsOff refuses the capacity scheduler's preemption, unless the site is set up for that scheduler anyway.
func (r *reader) checkMonitorIsOff() {
	enable := r.get(monitorPrefix + "enable")
	usesFair := strings.HasSuffix(textOr(r.get(schedulerClassKey), "FairScheduler"), "FairScheduler")
	if usesFair && r.boolean(enable, false) && strings.Contains(textOr(r.get(monitorPrefix+"policies"), proportionalPolicy), proportionalPolicy) {
		r.fail(enable.place, "this starts the capacity scheduler's preemption, which fails with the fair scheduler; set %spreemption instead", fairPrefix)
	}
}

func isQueue(e *element) bool { return e.name == "queue" || e.name == "pool" }

// topElements are the settings that <allocations> may hold.
var topElements = map[string]func(*fairReader, *element){
	"queueMaxResourcesDefault":            func(f *fairReader, e *element) { f.defaults.Max = f.maxResources(f.content(e)) },
	"queueMaxAppsDefault":                 func(f *fairReader, e *element) { f.defaults.MaxApps = f.maxApps(f.content(e)) },
	"queueMaxAMShareDefault":              func(f *fairReader, e *element) { f.defaults.AMShare = f.amShare(f.content(e)) },
	"defaultMinSharePreemptionTimeout":    func(f *fairReader, e *element) { f.defaults.MinTimeout = f.timeout(f.content(e)) },
	"defaultFairSharePreemptionTimeout":   func(f *fairReader, e *element) { f.defaults.FairTimeout = f.timeout(f.content(e)) },
	"fairSharePreemptionTimeout":          func(f *fairReader, e *element) { f.defaults.FairTimeout = f.timeout(f.content(e)) },
	"defaultFairSharePreemptionThreshold": func(f *fairReader, e *element) { f.defaults.Threshold = f.fraction(f.content(e), 0) },
	"defaultQueueSchedulingPolicy":        (*fairReader).readDefaultPolicy,
	"defaultQueueSchedulingMode":          (*fairReader).readDefaultPolicy,
	"queuePlacementPolicy":                func(f *fairReader, e *element) { f.checkPlacementPolicy(e) },
	"user":                                (*fairReader).readUser,
	"userMaxAppsDefault":                  (*fairReader).readUserLimit,
	"reservation-planner":                 (*fairReader).requireContent,
	"reservation-agent":                   (*fairReader).requireContent,
	"reservation-policy":                  (*fairReader).requireContent,
}

func (f *fairReader) readAllocations(allocations *element) []scenario.FairQueue {
	var queues []*element
	hasNewerTimeout := slices.ContainsFunc(allocations.children, func(e *element) bool { return e.name == "defaultFairSharePreemptionTimeout" })
	f.warnOfOddities(allocations)
	for _, e := range allocations.children {
		read, isKnown := topElements[e.name]
		switch {
		case isQueue(e):
			queues = append(queues, e)
		case e.name == "fairSharePreemptionTimeout" && hasNewerTimeout:
			f.warn(e.place, "ignored, since defaultFairSharePreemptionTimeout is set")
		case isKnown:
			read(f, e)
		default:
			f.warnOfUnknownElement(e, topElementNames, queueElementNames, "inside a <queue>")
		}
	}
	root := f.queue("root", allocations.place)
	for _, e := range queues {
		if !strings.EqualFold(e.attributes["name"], "root") {
			f.readChild(root, e)
			continue
		}
		if len(queues) > 1 {
			f.fail(e.place, "root is declared, so every other queue must be inside it")
		}
		if e.attributes["name"] == "root" {
			f.readQueue(root, e)
		} else {
			f.readChild(root, e)
		}
	}
	return f.modelQueues(root, f.defaults)
}

// warnOfOddities points out stray text, and settings that are given twice.
func (f *fairReader) warnOfOddities(parent *element) {
	text := javaTrim(parent.text)
	if text != "" {
		f.warn(parent.place, "the text %.40q stands outside any setting, and is ignored", text)
	}
	lines := map[string]int{}
	for _, e := range parent.children {
		line := lines[e.name]
		if line > 0 && e.name != "user" && !isQueue(e) {
			f.warn(e.place, "also set on line %d; this later value wins", line)
		}
		lines[e.name] = e.line
	}
}

var (
	topElementNames   = append(slices.Sorted(maps.Keys(topElements)), "queue")
	queueElementNames = append(slices.Sorted(maps.Keys(queueElements)), "queue")
)

func (f *fairReader) warnOfUnknownElement(e *element, knownHere, knownElsewhere []string, elsewhere string) {
	switch {
	case e.name == "include":
		f.warn(e.place, "ignored: Hadoop follows no xi:include in this file")
	case slices.Contains(knownElsewhere, e.name):
		f.warn(e.place, "ignored: Hadoop reads this only %s", elsewhere)
	default:
		f.warnOfUnknown(e.place, "element", nearest(e.name, knownHere))
	}
}

// content returns a setting's text. Hadoop fails on an element that has none.
func (f *fairReader) content(e *element) *value {
	f.requireContent(e)
	return e.value()
}

func (f *fairReader) requireContent(e *element) {
	if e.text == "" {
		f.fail(e.place, "Hadoop cannot read an empty element; give it a value (for an ACL, one space means nobody) or remove it")
	}
}

func (f *fairReader) readDefaultPolicy(e *element) {
	f.defaults.Policy = f.policy(f.content(e), f.defaults.Policy)
	if f.defaults.Policy == "fifo" {
		f.fail(e.place, "fifo is only for leaves, so it cannot be the default")
	}
}

func (f *fairReader) readUser(user *element) {
	for _, e := range user.children {
		if e.name == "maxRunningApps" {
			f.maxApps(f.content(e))
			f.skipSetting("a user's maxRunningApps")
		}
	}
}

func (f *fairReader) readUserLimit(e *element) {
	f.maxApps(f.content(e))
	f.skipSetting(e.name)
}

const fairPolicyPackage = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies."

func (f *fairReader) policy(v *value, fallback string) string {
	name := strings.ToLower(v.text)
	switch {
	case name == "fair" || v.text == fairPolicyPackage+"FairSharePolicy":
		return "fair"
	case name == "drf" || v.text == fairPolicyPackage+"DominantResourceFairnessPolicy":
		return "drf"
	case name == "fifo" || v.text == fairPolicyPackage+"FifoPolicy":
		return "fifo"
	case isClassName(v.text, fairPolicyPackage):
		f.skipSetting("schedulingPolicy " + v.text)
	default:
		f.refuse(v, "fair, drf or fifo")
	}
	return fallback
}

func (f *fairReader) weight(v *value) scenario.Decimal {
	x := f.floatUpTo(v, 1e9, 1)
	if x > 0 && decimal(x) == 0 {
		f.warn(v.place, "the model's weights have four decimals, so this is read as 0.0001")
		return 1
	}
	return decimal(x)
}

func (f *fairReader) maxApps(v *value) int64 {
	n := f.decimalInteger(v, javaInt, 0)
	if n < 0 {
		f.warn(v.place, "a negative number does not lift the limit: Hadoop then runs no app")
	}
	return max(n, 0)
}

func (f *fairReader) amShare(v *value) scenario.Decimal {
	if f.float(v, 0) == -1 {
		return -scenario.One
	}
	return f.fraction(v, 0)
}

// timeout reads seconds as ms, and returns -1 for never. More than a year is how operators write that.
func (f *fairReader) timeout(v *value) int64 {
	ms := 1000 * f.decimalInteger(v, javaLong, 0) // it wraps, as in Java
	switch {
	case ms < 0:
		f.warn(v.place, "Hadoop reads this as %d ms, so it preempts at once; for no preemption, leave the element out", ms)
		return 0
	case ms > year:
		return -1
	}
	return ms / 1000 * 1000
}
