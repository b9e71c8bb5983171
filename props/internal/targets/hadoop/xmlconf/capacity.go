package xmlconf

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/scenario"
)

const (
	capacityPrefix   = "yarn.scheduler.capacity."
	preemptionPrefix = "yarn.resourcemanager.monitor.capacity.preemption."
	fairPrefix       = "yarn.scheduler.fair."
)

func (r *reader) capacity(root *element) *scenario.Capacity {
	get := func(key string) *value { return r.get(capacityPrefix + key) }
	c := &scenario.Capacity{
		Calculator: r.calculator(get("resource-calculator")), Allocation: r.allocation(1),
		ContinueLooking: r.boolean(get("reservations-continue-look-all-nodes"), true),
		MaxAssignments:  r.integer(get("per-node-heartbeat.maximum-container-assignments"), -1, math.MaxInt32, 100),
		MaxOffSwitch:    r.integer(get("per-node-heartbeat.maximum-offswitch-assignments"), 1, math.MaxInt32, 1),
		Preemption:      r.capacityPreemption(),
	}
	if !r.boolean(get("per-node-heartbeat.multiple-assignments-enabled"), true) {
		c.MaxAssignments = 1
	}
	if get("root.queues") == nil {
		r.fail(root.place, "%sroot.queues is not set; expected capacity-scheduler.xml or fair-scheduler.xml", capacityPrefix)
	}
	r.number(get("root.capacity"), 100, 100, 100)
	if v := get("root.maximum-capacity"); r.numberOrNone(v, 100, -1) != -1 {
		r.number(v, 100, 100, 100)
	}
	c.Queues = r.capacityChildren("root", r.boolean(get("root.disable_preemption"), false), 100, 100)
	r.leafSettings(&scenario.CapacityQueue{Name: "root"}, false)
	r.noteUnread(root.file, fairPrefix)
	return c
}

func (r *reader) calculator(v *value) string {
	if v == nil {
		return "memory"
	}
	switch strings.ToLower(v.text[strings.LastIndex(v.text, ".")+1:]) {
	case "dominantresourcecalculator":
		return "dominant"
	case "defaultresourcecalculator":
	default:
		r.fail(v.place, "got %.100q; expected org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator or DominantResourceCalculator", v.text)
	}
	return "memory"
}

func (r *reader) capacityPreemption() *scenario.CapacityPreemption {
	get := func(key string) *value { return r.get(preemptionPrefix + key) }
	p := scenario.CapacityPreemption{
		Enabled:     r.boolean(r.get("yarn.resourcemanager.scheduler.monitor.enable"), false),
		Wait:        r.integer(get("max_wait_before_kill"), 0, year, 15000),
		PerRound:    r.fraction(get("total_preemption_per_round"), 0.1),
		DeadZone:    decimal(100 * r.number(get("max_ignored_over_capacity"), 0, 10000, 0.1)),
		Termination: r.fraction(get("natural_termination_factor"), 0.2),
		ObserveOnly: r.boolean(get("observe_only"), false),
		Balance:     r.boolean(get("preemption-to-balance-queue-after-satisfied.enabled"), false),
	}
	if v := r.get("yarn.resourcemanager.scheduler.monitor.policies"); v != nil && !strings.Contains(v.text, "ProportionalCapacityPreemptionPolicy") {
		r.note(v.place, "only ProportionalCapacityPreemptionPolicy is modelled; the check runs with preemption off")
		p.Enabled = false
	}
	if p == (scenario.CapacityPreemption{Wait: 15000, PerRound: decimal(10), DeadZone: decimal(10), Termination: decimal(20)}) {
		return nil
	}
	return &p
}

// capacityChildren reads the queues below one that has these percentages of the cluster.
func (r *reader) capacityChildren(parent string, protected bool, guaranteed, most float64) (queues []scenario.CapacityQueue) {
	list := r.get(capacityPrefix + parent + ".queues")
	if list == nil || r.err != nil {
		return nil
	}
	names := r.childNames(parent, list)
	for i, percent := range r.capacities(list, names, guaranteed == 0) {
		q := scenario.NewCapacityQueue(names[i], percent)
		r.declare(q.Name, list.place)
		limit := r.get(capacityPrefix + q.Name + ".maximum-capacity")
		q.Max = r.maximumCapacity(limit)
		ownGuarantee, ownMost := guaranteed*float64(q.Capacity)/float64(decimal(100)), most*float64(q.Max)/float64(decimal(100))
		if limit != nil && ownMost < ownGuarantee-1e-9 {
			r.fail(limit.place, "queue %s would have a maximum of %.6g%% of the cluster, below its guarantee of %.6g%%", q.Name, ownMost, ownGuarantee)
		}
		// A child may switch preemption back on, so only leaves are marked.
		disabled := r.boolean(r.get(capacityPrefix+q.Name+".disable_preemption"), protected)
		below := r.capacityChildren(q.Name, disabled, ownGuarantee, ownMost)
		q.Protected = disabled && len(below) == 0
		r.leafSettings(&q, len(below) == 0)
		queues = append(append(queues, q), below...)
	}
	return queues
}

func (r *reader) childNames(parent string, list *value) (names []string) {
	seen := map[string]bool{}
	for name := range strings.SplitSeq(list.text, ",") {
		switch name = strings.TrimSpace(name); {
		case name == "":
		case strings.ContainsAny(name, ".; \t\r\n"):
			r.fail(list.place, "%.40q is no queue name; separate names with commas, and use no dots", name)
		case seen[name]:
			r.fail(list.place, "%s is listed twice", name)
		case strings.Count(parent, ".") >= queuetree.MaxDepth:
			r.fail(list.place, "queues are nested past the limit of %d", queuetree.MaxDepth)
		default:
			seen[name], names = true, append(names, parent+"."+name)
		}
	}
	return names
}

var absoluteMemory = regexp.MustCompile(`(?i)^\[.*\bmemory(?:-mb)?\s*=\s*(\d+)\s*([mgt]i?)?\s*[,\]]`)

// capacities reads siblings' percentages, or derives them from weights or absolute amounts.
func (r *reader) capacities(list *value, names []string, mayBeZero bool) []scenario.Decimal {
	numbers, sum, firstForm := make([]float64, len(names)), 0.0, ""
	var listed []string
	for i, name := range names {
		v := r.get(capacityPrefix + name + ".capacity")
		if v == nil {
			r.fail(list.place, "queue %s is listed, and %s%s.capacity is not set", name, capacityPrefix, name)
			return nil
		}
		var form string
		if numbers[i], form = r.capacityOf(v); i == 0 {
			firstForm = form
		} else if form != firstForm {
			r.fail(v.place, "this is %s, and its sibling %s has %s; mixed forms are not modelled", form, names[0], firstForm)
		}
		if sum += numbers[i]; len(listed) < 10 {
			listed = append(listed, name+" "+v.text+" (line "+strconv.Itoa(v.line)+")")
		}
	}
	if firstForm == "a percentage" && math.Abs(sum-100) > 0.05+1e-9 && (sum > 0 || !mayBeZero) || sum == 0 && !mayBeZero {
		r.fail(list.place, "the capacity keys of these queues total %.6g, not 100: %s", sum, strings.Join(listed, ", "))
	}
	percents, given := make([]scenario.Decimal, len(names)), scenario.Decimal(0)
	for i, x := range numbers {
		if firstForm != "a percentage" && sum > 0 {
			x *= 100 / sum
		}
		percents[i] = decimal(x)
		given += percents[i]
	}
	if firstForm != "a percentage" && given > 0 {
		percents[slices.Index(percents, slices.Max(percents))] += decimal(100) - given
	}
	return percents
}

func (r *reader) capacityOf(v *value) (x float64, form string) {
	if match := absoluteMemory.FindStringSubmatch(v.text); match != nil {
		r.note(v.place, "absolute capacities are not modelled; siblings get percentages in proportion to their memory")
		x, _ = strconv.ParseFloat(match[1], 64) // digits only
		return x * math.Pow(1024, float64(strings.Index("mgt", strings.ToLower(match[2] + "m")[:1]))), "an amount"
	}
	if text, ok := strings.CutSuffix(strings.ToLower(v.text), "w"); ok {
		return r.number(&value{v.place, strings.TrimSpace(text)}, 0, 10000, 0), "a weight"
	}
	return r.number(&value{v.place, strings.TrimSpace(strings.TrimSuffix(v.text, "%"))}, 0, 100, 0), "a percentage"
}

func (r *reader) maximumCapacity(v *value) scenario.Decimal {
	if v != nil && strings.HasPrefix(v.text, "[") {
		r.note(v.place, "absolute capacities are not modelled; the check runs as if this maximum were not set")
		v = nil
	}
	if v != nil {
		v.text = strings.TrimSpace(strings.TrimSuffix(v.text, "%"))
	}
	if x := r.numberOrNone(v, 100, -1); x >= 0 {
		return decimal(x)
	}
	return decimal(100)
}

// leafSettings reads what applies to leaves. On a parent Hadoop ignores it, and so do we.
func (r *reader) leafSettings(q *scenario.CapacityQueue, leaf bool) {
	get := func(key string) *value { return r.get(capacityPrefix+q.Name+"."+key, capacityPrefix+key) }
	userLimit := decimal(r.number(get("minimum-user-limit-percent"), 0, 100, 100))
	factor := decimal(r.numberOrNone(get("user-limit-factor"), 1e6, 1))
	amLimit := r.fraction(get("maximum-am-resource-percent"), 0.1)
	if leaf {
		q.UserLimit, q.UserLimitFactor, q.AMLimit = userLimit, factor, amLimit
	}
	v := r.get(capacityPrefix + q.Name + ".ordering-policy")
	if v == nil {
		return
	}
	switch policy := strings.ToLower(v.text); {
	case policy == "fifo" || policy == "fair":
		if leaf {
			q.Ordering = policy
		}
	case policy == "utilization" && !leaf:
	case slices.Contains([]string{"priority-utilization", "fifo-with-partitions", "fifo-for-pending-apps"}, policy) || strings.Contains(policy, "."):
		r.note(v.place, "%.100q is not modelled; the check runs with the default order", v.text)
	default:
		r.fail(v.place, "got %.40q; expected fifo or fair on a leaf, and utilization or priority-utilization on a parent", v.text)
	}
}
