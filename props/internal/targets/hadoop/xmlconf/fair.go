package xmlconf

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/props/scenario"
)

func (r *reader) fair(allocations *element) *scenario.Fair {
	get := func(key string) *value { return r.get(fairPrefix + key) }
	f := &scenario.Fair{
		Allocation: r.allocation(0), AssignMultiple: r.boolean(get("assignmultiple"), false),
		DynamicAssign:   r.boolean(get("dynamic.max.assign"), true),
		MaxAssign:       r.integer(get("max.assign"), -1, math.MaxInt32, -1),
		ReservableNodes: r.fraction(get("reservable-nodes"), 0.05),
	}
	usual := scenario.Resource{Memory: 1024, Vcores: 1}
	if step := r.amount("increment", "yarn.scheduler.increment-allocation", 1, usual); step != usual {
		f.Increment = &step
	}
	if p := (scenario.FairPreemption{
		Enabled:     r.boolean(get("preemption"), false),
		Utilization: r.fraction(get("preemption.cluster-utilization-threshold"), 0.8),
		Wait:        r.integer(get("waitTimeBeforeKill"), 0, year, 15000),
		Recheck:     r.integer(get("waitTimeBeforeNextStarvationCheck"), 0, year, 10000),
	}); p.Enabled {
		f.Preemption = &p
	}

	top := r.settingsOf(allocations)
	defaults := scenario.NewFairQueue("root")
	defaults.Policy = r.policy(top.get("defaultQueueSchedulingPolicy", "defaultQueueSchedulingMode"), "fair", false)
	defaults.Max = r.resources(top.get("queueMaxResourcesDefault"), cluster.MaxAmount)
	defaults.MaxApps = r.maxApps(top.get("queueMaxAppsDefault"), -1)
	defaults.AMShare = r.amShare(top.get("queueMaxAMShareDefault"), defaults.AMShare)
	inherited := defaults
	inherited.MinTimeout = r.timeout(top.get("defaultMinSharePreemptionTimeout"), -1)
	inherited.FairTimeout = r.timeout(top.get("defaultFairSharePreemptionTimeout", "fairSharePreemptionTimeout"), -1)
	inherited.Threshold = r.fraction(top.get("defaultFairSharePreemptionThreshold"), 0.5)
	top.get("queuePlacementPolicy") // generated apps name their leaf
	r.noteLeftOver(top)

	root := &element{place: allocations.place, children: top.queues}
	if i := slices.IndexFunc(top.queues, func(e *element) bool { return strings.EqualFold(e.attributes["name"], "root") }); i >= 0 {
		if root = top.queues[i]; len(top.queues) > 1 {
			r.fail(root.place, "root is declared, so every other queue must be inside it")
		}
	}
	if !slices.ContainsFunc(root.children, isQueue) {
		root.children = append(root.children, &element{place: place{root.file, root.line, "queue"}, attributes: map[string]string{"name": "default"}})
	}
	f.Queues = r.fairQueue("root", root, defaults, inherited)
	r.noteUnread("", capacityPrefix)
	return f
}

func isQueue(e *element) bool { return e.name == "queue" || e.name == "pool" }

// settings are an element's children, to be taken by name.
type settings struct {
	queues, rest []*element
}

func (r *reader) settingsOf(parent *element) *settings {
	s, lines := &settings{}, map[string]int{}
	if parent.text != "" {
		r.note(parent.place, "the text %.40q stands outside any setting, and is ignored", parent.text)
	}
	for _, e := range parent.children {
		if isQueue(e) {
			s.queues = append(s.queues, e)
			continue
		}
		if line := lines[e.name]; line > 0 && e.name != "user" {
			r.note(e.place, "also set on line %d; this later value wins", line)
		}
		s.rest, lines[e.name] = append(s.rest, e), e.line
	}
	return s
}

// get takes out the elements with any of these names, and returns the last.
func (s *settings) get(names ...string) (last *value) {
	s.rest = slices.DeleteFunc(s.rest, func(e *element) bool {
		if !slices.Contains(names, e.name) {
			return false
		}
		last = &value{e.place, e.text}
		return true
	})
	return last
}

func (r *reader) noteLeftOver(s *settings) {
	for _, e := range s.rest {
		r.note(e.place, "not modelled, or not an element that Hadoop reads here (letter case counts); the check runs as if it were not set")
	}
}

// fairQueue reads a queue and those below it. Preemption's settings come from the parent, and the rest from the defaults.
func (r *reader) fairQueue(name string, e *element, defaults, parent scenario.FairQueue) []scenario.FairQueue {
	r.declare(name, e.place)
	s, q := r.settingsOf(e), defaults
	leaf := len(s.queues) == 0
	q.Name, q.Policy = name, r.policy(s.get("schedulingPolicy", "schedulingMode"), defaults.Policy, leaf)
	q.Weight = r.weight(s.get("weight"))
	q.MaxApps = r.maxApps(s.get("maxRunningApps"), defaults.MaxApps)
	q.AMShare = r.amShare(s.get("maxAMShare"), defaults.AMShare)
	q.MinTimeout = r.timeout(s.get("minSharePreemptionTimeout"), parent.MinTimeout)
	q.FairTimeout = r.timeout(s.get("fairSharePreemptionTimeout"), parent.FairTimeout)
	q.Threshold = r.fraction(s.get("fairSharePreemptionThreshold"), float64(parent.Threshold)/float64(decimal(100)))
	q.Protected = !r.boolean(s.get("allowPreemptionFrom"), true)
	r.bounds(&q, s)
	s.get("aclSubmitApps", "aclAdministerApps", "aclAdministerReservations", "aclListReservations", "aclSubmitReservations")
	r.noteLeftOver(s)
	for _, attribute := range slices.Sorted(maps.Keys(e.attributes)) {
		if attribute != "name" && attribute != "type" {
			r.note(e.place, "the attribute %s is not read; a setting is an element inside its queue", attribute)
		}
	}
	if leaf && strings.EqualFold(e.attributes["type"], "parent") {
		r.note(e.place, "queues created at run time are not modelled; %s is checked as a leaf", name)
	}

	queues := []scenario.FairQueue{q}
	if !leaf {
		own, plain := &queues[0], scenario.NewFairQueue(name)
		own.AMShare, own.MinTimeout, own.FairTimeout, own.Threshold = plain.AMShare, plain.MinTimeout, plain.FairTimeout, plain.Threshold
	}
	for _, child := range s.queues {
		switch own := child.attributes["name"]; {
		case own == "" || strings.Contains(own, "."):
			r.fail(child.place, `expected a name with no dots, as in <queue name="etl">`)
		case r.queueAt[name+"."+own] != nil:
			r.fail(child.place, "%s.%s is also declared on line %d", name, own, r.queueAt[name+"."+own].line)
		default:
			queues = append(queues, r.fairQueue(name+"."+own, child, defaults, q)...)
		}
	}
	return queues
}

func (r *reader) bounds(q *scenario.FairQueue, s *settings) {
	if least := r.resources(s.get("minResources"), 0); least != nil {
		q.Min = *least
	}
	v := s.get("maxResources")
	if v != nil {
		q.Max = r.resources(v, cluster.MaxAmount)
	}
	if q.Max == nil {
		return
	}
	at := *r.queueAt[q.Name]
	if v != nil {
		at = v.place
	}
	switch {
	case q.Max.Memory < q.Min.Memory:
		r.fail(at, "queue %s has a maximum below its minResources in memory: %d < %d MB", q.Name, q.Max.Memory, q.Min.Memory)
	case q.Max.Vcores < q.Min.Vcores:
		r.fail(at, "queue %s has a maximum below its minResources in vcores: %d < %d", q.Name, q.Max.Vcores, q.Min.Vcores)
	case min(q.Max.Memory, q.Max.Vcores) == 0:
		r.note(at, "queue %s has a maximum of %d MB and %d vcores, so no container can run there", q.Name, q.Max.Memory, q.Max.Vcores)
	}
}

func (r *reader) policy(v *value, fallback string, leaf bool) string {
	if v == nil {
		return fallback
	}
	classes := map[string]string{"fairsharepolicy": "fair", "dominantresourcefairnesspolicy": "drf", "fifopolicy": "fifo"}
	policy := strings.ToLower(v.text)
	if short, ok := classes[policy[strings.LastIndex(policy, ".")+1:]]; ok {
		policy = short
	}
	switch {
	case policy == "fair" || policy == "drf" || policy == "fifo" && leaf:
		return policy
	case policy == "fifo":
		r.fail(v.place, "fifo is only for leaves")
	case strings.Contains(policy, "."):
		r.note(v.place, "%.100q is not modelled; the check runs with %s", v.text, fallback)
	default:
		r.fail(v.place, "got %.40q; expected fair, drf or fifo", v.text)
	}
	return fallback
}

func (r *reader) weight(v *value) scenario.Decimal {
	x := r.number(v, 0, 1e9, 1)
	if x > 0 && decimal(x) == 0 {
		r.note(v.place, "weights have four decimals; the check runs with 0.0001")
		return 1
	}
	return decimal(x)
}

func (r *reader) maxApps(v *value, fallback int64) int64 {
	return r.integer(v, 0, math.MaxInt32, fallback)
}

func (r *reader) amShare(v *value, fallback scenario.Decimal) scenario.Decimal {
	if v == nil {
		return fallback
	}
	if x := r.numberOrNone(v, 1, 0); x >= 0 {
		return decimal(100 * x)
	}
	return -scenario.One
}

// timeout reads seconds as ms. More than a year is how operators write never.
func (r *reader) timeout(v *value, fallback int64) int64 {
	switch seconds := r.integer(v, -1, math.MaxInt64, -1); {
	case seconds < 0:
		return fallback
	case seconds > year/1000:
		return -1
	default:
		return 1000 * seconds
	}
}

var (
	olderAmount = regexp.MustCompile(`^[\s,]*(\d+)(?:\.\d*)?\s*(mb|vcores)\b[\s,]*`)
	newerAmount = regexp.MustCompile(`^[\s,]*([\w./-]+)\s*=\s*(\d+)\s*(?:,|$)\s*`)
)

// resources reads "4096 mb, 4 vcores" or "memory-mb=4096, vcores=4". What the second form leaves out is missing.
func (r *reader) resources(v *value, missing int64) *scenario.Resource {
	if v == nil {
		return nil
	}
	text := strings.Join(strings.Fields(strings.ToLower(v.text)), " ")
	if strings.Contains(text, "%") {
		r.note(v.place, "percentages of the cluster are not modelled; the check runs as if it were not set")
		return nil
	}
	amount, newer, seen := scenario.Resource{Memory: missing, Vcores: missing}, strings.Contains(text, "="), map[string]bool{}
	for text != "" {
		var kind, digits string
		if match := newerAmount.FindStringSubmatch(text); newer && match != nil {
			kind, digits, text = match[1], match[2], text[len(match[0]):]
		} else if match := olderAmount.FindStringSubmatch(text); !newer && match != nil {
			kind, digits, text = match[2], match[1], text[len(match[0]):]
		}
		if kind == "" || seen[kind] {
			seen = nil
			break
		}
		seen[kind] = true
		switch n := min(cluster.MaxAmount, r.integer(&value{v.place, digits}, 0, math.MaxInt64, 0)); kind {
		case "mb", "memory-mb":
			amount.Memory = n
		case "vcores":
			amount.Vcores = n
		default:
			r.note(v.place, "only memory-mb and vcores are modelled; the check runs without %s", kind)
		}
	}
	if len(seen) == 0 || !newer && len(seen) < 2 {
		r.fail(v.place, `got %.60q; expected the likes of "4096 mb, 4 vcores" or "memory-mb=4096, vcores=4", the only units that Hadoop reads`, v.text)
	}
	return &amount
}
