package xmlconf

import (
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/scenario"
)

// A capacityReader reads capacity-scheduler.xml.
type capacityReader struct {
	*reader
	calculator resource.Calculator
	// legacyMode is Hadoop's default, in which siblings cannot mix percentages, weights and amounts.
	legacyMode        bool
	smallest, largest resource.Vector
	labels            map[string][]string // by queue
}

func (r *reader) capacity(file *element) *scenario.Capacity {
	smallest, largest := r.containerSizes()
	r.load(file)
	r.checkOlderSizeKeys(1)
	r.warnOfSizesInOwnFile()
	get := func(key string) *value { return r.get(capacityPrefix + key) }
	c := &capacityReader{
		reader: r, calculator: r.calculator(get("resource-calculator"), file.place), legacyMode: r.boolean(get("legacy-queue-mode.enabled"), true),
		smallest: resource.Vector(smallest), largest: resource.Vector(largest),
	}
	setup := &scenario.Capacity{
		Calculator: c.calculator.String(), Allocation: allocation(smallest, largest),
		ContinueLooking: r.boolean(get("reservations-continue-look-all-nodes"), true),
		MaxAssignments:  r.integer(get("per-node-heartbeat.maximum-container-assignments"), javaInt, 100),
		MaxOffSwitch:    max(1, r.integer(get("per-node-heartbeat.maximum-offswitch-assignments"), javaInt, 1)),
		Preemption:      r.capacityPreemption(),
	}
	// A heartbeat always makes one assignment, and only -1 lifts the cap.
	if !r.boolean(get("per-node-heartbeat.multiple-assignments-enabled"), true) || setup.MaxAssignments == 0 || setup.MaxAssignments < -1 {
		setup.MaxAssignments = 1
	}
	// Hadoop parses these defaults even if every leaf overrides them.
	for _, key := range []string{"maximum-am-resource-percent", "minimum-user-limit-percent", "user-limit-factor"} {
		r.float(get(key), 0)
	}
	r.checkQueueMappings()
	if get("root.queues") == nil && !c.createsChildren("root") {
		r.fail(file.place, "%sroot.queues is not set; expected capacity-scheduler.xml or fair-scheduler.xml", capacityPrefix)
	}
	c.labels = c.readLabels()
	root := c.readQueue("root", file.place, nil)
	if r.err != nil {
		return setup
	}
	c.computeShares(root)
	setup.Queues = c.modelQueues(root)
	return setup
}

const calculatorPackage = "org.apache.hadoop.yarn.util.resource."

func (r *reader) calculator(v *value, file place) resource.Calculator {
	if v != nil {
		file = v.place
		if v.text == calculatorPackage+"DominantResourceCalculator" {
			return resource.Dominant
		}
		if v.text != calculatorPackage+"DefaultResourceCalculator" {
			r.fail(v.place, "got %.100q; expected %[2]sDefaultResourceCalculator or %[2]sDominantResourceCalculator", v.text, calculatorPackage)
		}
	}
	if len(r.extraResources) > 0 {
		r.fail(file, "%s adds %s, so %sresource-calculator must be %sDominantResourceCalculator",
			resourceTypesKey, r.extraResources[0], capacityPrefix, calculatorPackage)
	}
	return resource.MemoryOnly
}

const proportionalPolicy = "org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy"

func (r *reader) capacityPreemption() *scenario.CapacityPreemption {
	if !r.boolean(r.get(monitorPrefix+"enable"), false) || !r.runsProportionalPolicy() {
		return nil // Hadoop then reads none of the keys below
	}
	get := func(key string) *value { return r.get(preemptionPrefix + key) }
	balance := get("preemption-to-balance-queue-after-satisfied.enabled")
	p := &scenario.CapacityPreemption{
		Enabled:     true,
		Wait:        r.milliseconds(get("max_wait_before_kill"), javaLong, 15000),
		PerRound:    r.fraction(get("total_preemption_per_round"), 0.1),
		DeadZone:    decimal(100 * r.floatUpTo(get("max_ignored_over_capacity"), 10000, 0.1)),
		Termination: r.fraction(get("natural_termination_factor"), 0.2),
		ObserveOnly: r.boolean(get("observe_only"), false),
		Balance:     r.boolean(balance, false),
	}
	r.config.MonitorInterval = r.milliseconds(get("monitoring_interval"), javaLong, 0)
	balanceWait := r.milliseconds(get("preemption-to-balance-queue-after-satisfied.max-wait-before-kill"), javaLong, 300_000)
	if p.Balance && balanceWait != p.Wait {
		r.warn(balance.place, "when it balances, Hadoop waits %s s before a kill; the model has one wait, and uses max_wait_before_kill, %s s",
			plain(float64(balanceWait)/1000), plain(float64(p.Wait)/1000))
	}
	return p
}

func (r *reader) runsProportionalPolicy() (runs bool) {
	v := r.get(monitorPrefix + "policies")
	if v == nil {
		return true
	}
	for class := range strings.SplitSeq(v.text, ",") {
		class = javaTrim(class)
		switch {
		case class == proportionalPolicy:
			runs = true
		case strings.HasSuffix(proportionalPolicy, "."+class) || distance(class, proportionalPolicy) <= typingDistance:
			r.fail(v.place, "there is no class %.200s; expected %s", class, proportionalPolicy)
		case class != "":
			r.skipSetting("the monitor " + class[strings.LastIndex(class, ".")+1:])
		}
	}
	if !runs {
		r.warn(v.place, "ProportionalCapacityPreemptionPolicy is not listed, so Snag runs with preemption off")
	}
	return runs
}
