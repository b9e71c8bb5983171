//go:build hadoop

package hadoop

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A fileMaker draws a configuration directory. Most values are usual ones, and a few are odd or wrong.
type fileMaker struct {
	*rand.Rand
	files map[string]string
	// oddOneIn is how rare an odd value is.
	oddOneIn int
}

func (m *fileMaker) oneIn(n int) bool { return m.IntN(n) == 0 }

// pick chooses among alternatives that are separated by "|".
func (m *fileMaker) pick(alternatives string) string {
	all := strings.Split(alternatives, "|")
	return all[m.IntN(len(all))]
}

func (m *fileMaker) value(usual, odd string) string {
	if m.oneIn(m.oddOneIn) {
		return m.pick(odd)
	}
	return m.pick(usual)
}

// set adds a property, in one of the ways that Hadoop has to write one.
func (m *fileMaker) set(file, key, value string) {
	property := func(key, value, more string) string {
		return fmt.Sprintf("<property><name>%s</name><value>%s</value>%s</property>\n", key, value, more)
	}
	unique := fmt.Sprint("part", m.Uint32())
	text := property(key, value, "")
	switch m.IntN(60) {
	case 0:
		text = property(key, "\n  "+value+"\n", "")
	case 1:
		text = fmt.Sprintf("<property name=%q value=%q/>\n", key, value)
	case 2:
		text = property(" "+key+"\n", "<![CDATA["+value+"]]><!-- a comment -->", "<discription>misspelt</discription>")
	case 3:
		text = property(key, "${"+unique+"}", "") + property(unique, value, "")
	case 4:
		if !strings.Contains(value, " ") {
			text = property(key, "${env.SNAG_NEVER_SET"+m.pick(":-|-")+value+"}", "")
		}
	case 5:
		text = property(key, value, "<final>true</final>") + property(key, "overridden", "")
	case 6:
		text = property(key, "overridden", m.pick("|<final>TRUE</final>")) + text + property(key, "", "")
	case 7:
		m.files[unique+".xml"] = text
		text = `<xi:include href="` + unique + `.xml"><xi:fallback>` + property(key, "unused", "") + "</xi:fallback></xi:include>\n"
	case 8:
		text = `<xi:include href="missing.xml"><xi:fallback>` + text + "</xi:fallback></xi:include>\n"
	case 9:
		text = "<group>" + text + "</group>"
	}
	m.files[file] += text
}

func (m *fileMaker) maybe(file, key, usual, odd string) {
	if m.oneIn(4) {
		m.set(file, key, m.value(usual, odd))
	}
}

const (
	capacityFile = "capacity-scheduler.xml"
	fairFile     = "fair-scheduler.xml"
	siteFile     = "yarn-site.xml"
)

// drawConfiguration returns files by name. Even seeds give a capacity scheduler, and odd ones a fair one.
func drawConfiguration(seed uint64) map[string]string {
	m := &fileMaker{Rand: rand.New(rand.NewPCG(seed, 1)), files: map[string]string{siteFile: ""}}
	m.oddOneIn = []int{6, 20, 1000}[m.IntN(3)]
	m.maybe(siteFile, "yarn.scheduler.minimum-allocation-mb", "512|2048", "0|-1|1g|0x100|16384|512.0")
	m.maybe(siteFile, "yarn.scheduler.maximum-allocation-mb", "4096|65536", "${env.SNAG_NEVER_SET}|4294967296|256")
	m.maybe(siteFile, "yarn.scheduler.maximum-allocation-vcores", "1|32", "0|+8")
	m.maybe("resource-types.xml", "yarn.resource-types.memory-mb.maximum-allocation", "32768", "-1|32Gi")
	m.maybe("resource-types.xml", "yarn.resource-types.memory-mb.minimum-allocation", "256", "-1")
	if seed%2 == 0 {
		m.capacityScheduler()
	} else {
		m.fairScheduler()
	}
	for name, text := range m.files {
		if name != fairFile {
			m.files[name] = `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + "\n" + text + "</configuration>\n"
		}
	}
	return m.files
}

const capacityKeys = "yarn.scheduler.capacity."

func (m *fileMaker) capacityScheduler() {
	const calculators = "org.apache.hadoop.yarn.util.resource."
	m.set(siteFile, "yarn.resourcemanager.scheduler.monitor.enable", m.value("true|TRUE|false", "yes"))
	m.maybe(siteFile, "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill", "5000", "15s|-1")
	m.maybe(capacityFile, capacityKeys+"resource-calculator", calculators+"DominantResourceCalculator", "DominantResourceCalculator|"+calculators+"DefaultResourceCalculator")
	m.maybe(capacityFile, capacityKeys+"maximum-am-resource-percent", "0.2|1", "20|10%|0,1")
	m.maybe(capacityFile, capacityKeys+"maximum-applications", "100|10000", "0|many")
	m.maybe(capacityFile, capacityKeys+"user-limit-factor", "2|-1", "0")
	m.maybe(capacityFile, capacityKeys+"node-locality-delay", "40", "4.0")
	m.maybe(capacityFile, capacityKeys+"queue-mappings", "u:%user:%user", "u:alice|x:alice:a")
	m.maybe(capacityFile, "yarn.scheduler.minimum-allocation-mb", "128", "0|99999")
	m.maybe(capacityFile, capacityKeys+"root.capacity", "100|1.0w", "50|abc|[memory=409600,vcores=100]")
	m.maybe(capacityFile, capacityKeys+"root.maximum-capacity", "100|-1", "50|100%")
	style := m.pick("percent|percent|weight|absolute|mixed")
	if style == "mixed" || m.oneIn(6) {
		m.set(capacityFile, capacityKeys+"legacy-queue-mode.enabled", "false")
	}
	m.capacityChildren("root", style, 200)
}

// capacityChildren gives absolute siblings up to this many GB each, and a vcore for every 4 GB.
func (m *fileMaker) capacityChildren(parent, style string, gigabytes int) {
	percents := strings.Fields(m.value("100|60 40|33.33 33.33 33.33|70.5 29.5 0|25 25 25 25", "60 30|0 0|50.04 50|50.06 50"))
	m.set(capacityFile, capacityKeys+parent+".queues", strings.Join([]string{"a", "b", "c", "d"}[:len(percents)], m.pick(",|, ")))
	m.maybe(capacityFile, capacityKeys+parent+".ordering-policy", "utilization|priority-utilization", "fair|fifo")
	m.maybe(capacityFile, capacityKeys+parent+".allow-zero-capacity-sum", "true", "false")
	for i, percent := range percents {
		queue := fmt.Sprintf("%s.%c", parent, 'a'+i)
		key, own := capacityKeys+queue+".", gigabytes*(1+m.IntN(2))
		forms := map[string]string{
			"percent": percent, "weight": "1w|3w|2.5w|0w",
			"absolute": fmt.Sprintf("[memory=%d,vcores=%d]|[memory=%dGi, vcores=%[2]d]", own*1024, own/4, own),
		}
		forms["mixed"] = forms["percent"] + "|2w|" + forms["absolute"] + "|[memory=30%,vcores=30%]|[memory=40960,vcores=1w]"
		if !m.oneIn(3 * m.oddOneIn) {
			m.set(capacityFile, key+"capacity", m.value(forms[style], percent+"%|"+percent+"f|101|-1|2W|20000w|[memory=10GB,vcores=2]|[memory=1.5Gi]|"+forms["mixed"]))
		}
		maxima := fmt.Sprintf("[memory=%d,vcores=%d]", 2*own*1024, own/2)
		if style != "absolute" {
			maxima = "100|-1|80|50"
		}
		m.maybe(capacityFile, key+"maximum-capacity", maxima, "0|150|80%|2w|10|[memory=4096,vcores=1]|[memory=50%,vcores=50%]|[memory=1w,vcores=1w]")
		if m.oneIn(5 * m.oddOneIn) {
			m.set(capacityFile, key+"accessible-node-labels.gpu.capacity", m.pick("100|100|40|0|-1"))
		}
		m.maybe(capacityFile, key+"disable_preemption", "true|false", "1")
		m.maybe(capacityFile, key+"state", "RUNNING|running", "STOPPED|DRAINING|on")
		m.maybe(capacityFile, key+"maximum-allocation-mb", "4096", "999999")
		m.maybe(capacityFile, key+"minimum-user-limit-percent", "25|100", "25%|0|150")
		m.maybe(capacityFile, key+"user-limit-factor", "0.5|4|-1", "two")
		m.maybe(capacityFile, key+"maximum-am-resource-percent", "0.5", "50|half")
		if strings.Count(queue, ".") < 3 && m.oneIn(4) {
			m.capacityChildren(queue, style, own/5/4*4+4)
			continue
		}
		m.maybe(capacityFile, key+"ordering-policy", "fair|fifo", "FAIR|utilization|drf")
		m.maybe(capacityFile, key+"maximum-applications", "5|-1", "0|5.0")
		m.maybe(capacityFile, key+"max-parallel-apps", "3", "0")
	}
}

func (m *fileMaker) element(name, usual, odd string) string {
	if !m.oneIn(4) {
		return ""
	}
	return fmt.Sprintf("<%s>%s</%[1]s>\n", name, m.value(usual, odd))
}

const (
	usualResources = "4096 mb, 4 vcores|8192mb,2vcores|vcores=16, memory-mb=20480|memory-mb=1024| 2 VCORES 3000.5 MB |50%|25.5% memory, 10% cpu|memory-mb=30%"
	oddResources   = "4 gb, 4 vcores|4096 mb|memory=1024|memory-mb=4Gi|-1 mb, 1 vcores|0 mb, 0 vcores|50% cpu|150%|vcores=2, memory-mb=50%||4096 mb, 4 vcores, 1 disks"
	oddTimeouts    = "-1|10s|9223372036854775807|9223372036854775|1.5"
)

func (m *fileMaker) fairScheduler() {
	m.maybe(siteFile, "yarn.scheduler.increment-allocation-mb", "512", "0|1g")
	m.maybe(siteFile, "yarn.resource-types.memory-mb.increment-allocation", "256|512Mi|1 Gi|1G", "1GB|512m|-1")
	m.maybe(siteFile, "yarn.resourcemanager.scheduler.monitor.enable", "false", "true")
	text := m.element("defaultQueueSchedulingPolicy", "drf|DRF|fair", "fifo|best") +
		m.element("queueMaxResourcesDefault", usualResources, oddResources) +
		m.element("queueMaxAppsDefault", "50", "-1|0x10") +
		m.element("queueMaxAMShareDefault", "0.3|-1.0", "2|-0.5") +
		m.element("defaultMinSharePreemptionTimeout", "30", oddTimeouts) +
		m.element("defaultFairSharePreemptionTimeout", "60", oddTimeouts) +
		m.element("fairSharePreemptionTimeout", "90", "-1") +
		m.element("defaultFairSharePreemptionThreshold", "0.8", "80") +
		m.element("userMaxAppsDefault", "5", "|five") +
		m.element("queuePlacementPolicy", `<rule name="specified"/><rule name="default"/>|<rule name="user" create="false"/><rule name="reject"/>`,
			`<rule name="specified"/>|<rule name="user"/><rule name="default"/>|<rule name="Default"/>|<rule name="nestedUserQueue"/>|`)
	queues := m.fairQueues(1)
	if m.oneIn(3) {
		queues = `<queue name="root">` + m.element("schedulingPolicy", "drf", "fair") + m.element("minSharePreemptionTimeout", "7", "-1") + queues + "</queue>"
	}
	m.files[fairFile] = m.value(`<?xml version="1.0"?>|`, "\n<?xml version=\"1.0\"?>|<!DOCTYPE allocations>") + "<allocations>\n" + text + queues + "</allocations>\n"
}

func (m *fileMaker) fairQueues(depth int) (text string) {
	for i := range 1 + m.IntN(3) {
		name := string(rune('a' + i))
		inside := m.element("minResources", usualResources, oddResources) +
			m.element("maxResources", usualResources, oddResources) +
			m.element("weight", "2|0.5|0| 3.0f ", "-1|1,5|") +
			m.element("maxRunningApps", "1|20", "0|-1|2.0") +
			m.element("minSharePreemptionTimeout", "0|10", oddTimeouts) +
			m.element("fairSharePreemptionTimeout", "20", oddTimeouts) +
			m.element("fairSharePreemptionThreshold", "0.25|1", "-1|50") +
			m.element("allowPreemptionFrom", "false|true|True", "no") +
			m.element("aclSubmitApps", "*| ", "") +
			m.element("maxChildResources", "1024 mb, 1 vcores", oddResources) +
			m.element("Weight", "9", "")
		if depth < 3 && m.oneIn(3) {
			inside += m.value("", "<maxAMShare>0.5</maxAMShare>") + m.element("schedulingPolicy", "fair|drf", "fifo") + m.fairQueues(depth+1)
		} else {
			inside += m.element("maxAMShare", "0.1|-1|1.5", "-2|50%") + m.element("schedulingMode", "fair|fifo|FIFO", "drf|lifo")
		}
		text += fmt.Sprintf("<%s name=%q>\n%s</%[1]s>\n", m.pick("queue|queue|pool"), m.value(name, " "+name+" |a.b|"), inside)
	}
	return text
}
