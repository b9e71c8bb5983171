package xmlconf

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/units"
	"github.com/snag/snag/props/scenario"
)

const resourceTypesKey = "yarn.resource-types"

var (
	defaultSmallest = scenario.Resource{Memory: 1024, Vcores: 1}
	defaultLargest  = scenario.Resource{Memory: 8192, Vcores: 4}
)

// A resourceKey holds the two spellings of a resource in keys.
type resourceKey struct {
	kind             resource.Kind
	typeName, suffix string
}

var resourceKeys = [...]resourceKey{{resource.Memory, "memory-mb", "-mb"}, {resource.Vcores, "vcores", "-vcores"}}

func (k resourceKey) older(bound string) string {
	return "yarn.scheduler." + bound + "-allocation" + k.suffix
}

func (k resourceKey) newer(bound string) string {
	return resourceTypesKey + "." + k.typeName + "." + bound + "-allocation"
}

// containerSizes reads the least and the most that a container may have.
// Hadoop fixes them before it reads the scheduler's own file, so call this first too.
func (r *reader) containerSizes() (smallest, largest scenario.Resource) {
	r.readResourceTypes()
	var least, most [2]int64
	for i, key := range resourceKeys {
		var leastAt, mostAt *value
		least[i], leastAt = r.containerBound(key, "minimum", resource.Vector(defaultSmallest).Of(key.kind))
		most[i], mostAt = r.containerBound(key, "maximum", resource.Vector(defaultLargest).Of(key.kind))
		if least[i] > most[i] {
			r.fail(firstSet(leastAt, mostAt).place, "the minimum allocation, %d %s, is above the maximum, %d", least[i], key.kind.Unit(), most[i])
		}
	}
	return scenario.Resource{Memory: least[0], Vcores: least[1]}, scenario.Resource{Memory: most[0], Vcores: most[1]}
}

func firstSet(a, b *value) *value {
	if a != nil {
		return a
	}
	return b
}

// containerBound prefers the key of resource types. No request is below 1, so 0 means the same as 1.
func (r *reader) containerBound(key resourceKey, bound string, fallback int64) (int64, *value) {
	v, older := r.get(key.newer(bound)), r.get(key.older(bound))
	n := r.integer(v, javaLong, -1)
	if n == -1 {
		v, n = older, r.integer(older, javaInt, fallback)
	}
	return min(max(n, 1), math.MaxInt32), v
}

// checkOlderSizeKeys applies the scheduler's own check, which looks at the older keys only, in whichever file.
func (r *reader) checkOlderSizeKeys(lowest int64) {
	for _, key := range resourceKeys {
		leastAt, mostAt := r.get(key.older("minimum")), r.get(key.older("maximum"))
		least := r.integer(leastAt, javaInt, resource.Vector(defaultSmallest).Of(key.kind))
		most := r.integer(mostAt, javaInt, resource.Vector(defaultLargest).Of(key.kind))
		if least < lowest {
			r.fail(leastAt.place, "got %d; expected at least %d", least, lowest)
		} else if least > most {
			r.fail(firstSet(leastAt, mostAt).place, "the minimum allocation, %d %s, is above the maximum, %d", least, key.kind.Unit(), most)
		}
	}
}

// warnOfSizesInOwnFile points out container sizes that come too late to count.
func (r *reader) warnOfSizesInOwnFile() {
	for _, key := range resourceKeys {
		for _, name := range []string{key.older("minimum"), key.older("maximum"), key.newer("minimum"), key.newer("maximum")} {
			p := r.properties[name]
			if p != nil && p.inOwnFile {
				p.read = true
				r.warn(p.place, "ignored here: Hadoop takes the cluster's container sizes from %s and %s", siteFile, resourceTypesFile)
			}
		}
	}
}

func (r *reader) readResourceTypes() {
	v := r.get(resourceTypesKey)
	if v == nil {
		return
	}
	for name := range strings.SplitSeq(v.text, ",") {
		name = javaTrim(name)
		switch {
		case name == "" || name == "memory-mb" || name == "vcores":
		case name == "memory" || slices.Contains(r.extraResources, name):
			r.fail(v.place, "%.40q is listed twice, or is a name that Hadoop keeps for itself", name)
		default:
			r.extraResources = append(r.extraResources, name)
			r.skipSetting("the resource " + name)
		}
	}
}

func allocation(smallest, largest scenario.Resource) (a scenario.Allocation) {
	if smallest != defaultSmallest {
		a.MinAllocation = &smallest
	}
	if largest != defaultLargest {
		a.MaxAllocation = &largest
	}
	return a
}

var amountWithUnit = regexp.MustCompile(`^([0-9]+) ?([a-zA-Z]*)$`)

// increment reads the step to which the fair scheduler rounds requests up.
func (r *reader) increment() scenario.Resource {
	var step [2]int64
	for i, key := range resourceKeys {
		v, older := r.get(key.newer("increment")), r.get(key.older("increment"))
		if v != nil {
			step[i] = r.amountInUnits(v, key.kind)
		} else {
			v, step[i] = older, r.integer(older, javaInt, resource.Vector(defaultSmallest).Of(key.kind))
		}
		if step[i] < 1 {
			r.refuse(v, "at least 1 "+strings.TrimSuffix(key.kind.Unit(), "s"))
		}
	}
	return scenario.Resource{Memory: step[0], Vcores: step[1]}
}

func (r *reader) amountInUnits(v *value, kind resource.Kind) int64 {
	match := amountWithUnit.FindStringSubmatch(v.untrimmed)
	if match == nil || mebibytesIn[match[2]] == 0 {
		r.refuse(v, "a whole number with no spaces around it, and perhaps a unit such as Mi or Gi")
		return 1
	}
	x, _ := parseFloat(match[1])
	x *= mebibytesIn[match[2]]
	if kind == resource.Vcores && match[2] != "" {
		x *= 1 << 20
	}
	return int64(min(x, math.MaxInt32))
}

// assumedContainers is the size of an assumed cluster, in containers of the largest size. Generated clusters are about as large.
const assumedContainers = 16

// assumeCluster stands in for a cluster that the caller did not give.
func (r *reader) assumeCluster(size resource.Vector, dependent place) {
	r.Cluster = size
	r.warn(dependent, "this depends on the cluster's size, which is taken to be %s MB and %s vcores; 'snag explain -nodes' uses the real size",
		units.Count(size.Memory), units.Count(size.Vcores))
}
