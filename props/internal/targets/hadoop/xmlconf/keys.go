package xmlconf

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	capacityPrefix    = "yarn.scheduler.capacity."
	preemptionPrefix  = "yarn.resourcemanager.monitor.capacity.preemption."
	schedulerClassKey = "yarn.resourcemanager.scheduler.class"
	fairPrefix        = "yarn.scheduler.fair."
	monitorPrefix     = "yarn.resourcemanager.scheduler.monitor."
)

func isSchedulerKey(name string) bool {
	return slices.ContainsFunc([]string{"yarn.scheduler.", preemptionPrefix, monitorPrefix, resourceTypesKey}, func(prefix string) bool {
		return strings.HasPrefix(strings.ToLower(name), prefix)
	})
}

// skipSetting adds to the one line of settings that Hadoop reads and the model lacks.
func (r *reader) skipSetting(name string) {
	if !slices.Contains(r.notModelled, name) {
		r.notModelled = append(r.notModelled, name)
	}
}

// reportUnreadKeys sorts the keys that nothing has read into those that the model lacks and those that Hadoop does not know.
func (r *reader) reportUnreadKeys() {
	unlisted := map[string]bool{}
	for _, p := range r.loaded {
		if r.err != nil {
			return
		}
		if p.read || r.properties[p.name] != p || r.isForOtherScheduler(p.name) || r.isForExtraResource(p.name) {
			continue
		}
		if known, ok := clusterKeys.find(p.name); ok {
			r.reportKnownKey(p, shortName(p.name), known)
		} else if path, ok := strings.CutPrefix(p.name, capacityPrefix); ok && strings.HasPrefix(path, "root.") {
			r.reportQueueKey(p, path, unlisted)
		} else {
			r.reportUnknownKey(p)
		}
	}
	if len(r.notModelled) > 0 {
		r.warnOfFile("not modelled, so Snag runs as if these were not set: %s", strings.Join(r.notModelled, ", "))
	}
}

func (r *reader) isForOtherScheduler(key string) bool {
	if r.config.Fair != nil {
		return strings.HasPrefix(key, capacityPrefix) || strings.HasPrefix(key, preemptionPrefix) || strings.HasPrefix(key, monitorPrefix)
	}
	return strings.HasPrefix(key, fairPrefix) || strings.Contains(key, ".increment-allocation")
}

func (r *reader) isForExtraResource(key string) bool {
	return slices.ContainsFunc(r.extraResources, func(name string) bool { return strings.HasPrefix(key, resourceTypesKey+"."+name+".") })
}

func shortName(key string) string {
	for _, prefix := range []string{capacityPrefix, preemptionPrefix, fairPrefix} {
		key = strings.TrimPrefix(key, prefix)
	}
	return key
}

func (r *reader) reportKnownKey(p *property, name string, known knownKey) {
	if known.use == irrelevant {
		return
	}
	v := r.get(p.name)
	switch known.syntax {
	case wholeNumber:
		r.integer(v, javaLong, 0)
	case anyNumber:
		r.float(v, 0)
	}
	if !slices.Contains(known.neutral, strings.ToLower(v.text)) {
		r.skipSetting(name)
	}
}

// reportQueueKey takes a key's path from "root" on. It warns once of each queue that is not listed.
func (r *reader) reportQueueKey(p *property, path string, unlisted map[string]bool) {
	queue, setting := r.splitAtQueue(path)
	if known, ok := queueKeys.find(setting); ok {
		if known.use == leavesOnly {
			r.warn(p.place, "ignored: Hadoop reads this on leaves only, and children do not inherit it")
		} else {
			r.reportKnownKey(p, known.label(setting), known)
		}
		return
	}
	child, rest, _ := strings.Cut(setting, ".")
	for more := true; more; _, rest, more = strings.Cut(rest, ".") {
		if _, ok := queueKeys.find(rest); ok {
			if !unlisted[queue+"."+child] {
				r.warn(p.place, "ignored, with any other key of this queue: %s.queues does not list %s", queue, child)
			}
			unlisted[queue+"."+child] = true
			return
		}
	}
	suggestion := capacityPrefix + queue + "." + nearest(setting, queueKeys.names())
	if _, ok := clusterKeys.find(capacityPrefix + setting); ok {
		suggestion = capacityPrefix + setting
	}
	r.warnOfUnknown(p.place, "key", suggestion)
}

// splitAtQueue cuts a path after the deepest queue that exists.
func (r *reader) splitAtQueue(path string) (queue, setting string) {
	queue, setting, _ = strings.Cut(path, ".")
	for {
		child, rest, more := strings.Cut(setting, ".")
		_, exists := r.queueAt[queue+"."+child]
		if !more || !exists {
			return queue, setting
		}
		queue, setting = queue+"."+child, rest
	}
}

// typingDistance is how far from a scheduler's key any other key may be, to be taken for a misspelling of it.
const typingDistance = 2

// reportUnknownKey passes over the site's keys that have nothing to do with scheduling.
func (r *reader) reportUnknownKey(p *property) {
	candidates := clusterKeys.names()
	if _, path, ok := strings.Cut(p.name, ".capacity."); ok && r.config.Capacity != nil {
		queue, setting := r.splitAtQueue("root." + strings.TrimPrefix(strings.TrimPrefix(path, "root."), "Root."))
		candidates = append(candidates, capacityPrefix+queue+"."+nearest(setting, queueKeys.names()))
	}
	suggestion := nearest(p.name, candidates)
	switch {
	case isSchedulerKey(p.name) || distance(p.name, suggestion) <= typingDistance:
		r.warnOfUnknown(p.place, "key", suggestion)
	case p.inOwnFile:
		r.warn(p.place, "ignored: the scheduler reads no such key")
	}
}

func (r *reader) warnOfUnknown(at place, kind, suggestion string) {
	r.warn(at, "Hadoop does not know this %s, and ignores it; the nearest that it knows is %s", kind, suggestion)
}

func nearest(word string, candidates []string) string {
	best, least := "", -1
	for _, candidate := range candidates {
		d := distance(word, candidate)
		if least < 0 || d < least {
			best, least = candidate, d
		}
	}
	return best
}

// distance ignores letter case, and what lies beyond the length of any real key.
func distance(a, b string) int {
	return levenshtein.ComputeDistance(strings.ToLower(fmt.Sprintf("%.200s", a)), strings.ToLower(fmt.Sprintf("%.200s", b)))
}

// A knownKey says what to do with a key that Hadoop reads, if the reader has not.
type knownKey struct {
	use    keyUse
	syntax keySyntax
	// neutral lists, in lower case, the values at which Hadoop behaves as the model does.
	neutral []string
	// family is set on an entry that stands for every key with this beginning.
	family string
}

type keyUse int

const (
	unmodelled keyUse = iota
	irrelevant        // it cannot change what Snag reports
	leavesOnly
)

type keySyntax int

const (
	anyText keySyntax = iota
	wholeNumber
	anyNumber
)

func (k knownKey) label(name string) string {
	if k.family != "" {
		return k.family + "*"
	}
	return name
}

// A keyTable holds known keys by name. A name that ends in a dot stands for a family.
type keyTable map[string]knownKey

// add enters names, separated by spaces, after a prefix.
func (t keyTable) add(prefix string, known knownKey, names string) keyTable {
	for name := range strings.FieldsSeq(names) {
		t[prefix+name] = known
	}
	return t
}

func (t keyTable) find(name string) (knownKey, bool) {
	if known, ok := t[name]; ok {
		return known, true
	}
	for end := strings.LastIndexByte(name, '.'); end > 0; end = strings.LastIndexByte(name[:end], '.') {
		if known, ok := t[name[:end+1]]; ok {
			known.family = name[:end+1]
			return known, true
		}
	}
	return knownKey{}, false
}

// names leaves out the families.
func (t keyTable) names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(name string) bool { return strings.HasSuffix(name, ".") })
}
