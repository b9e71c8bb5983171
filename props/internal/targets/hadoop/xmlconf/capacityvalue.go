package xmlconf

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/resource"
)

// A form is a way to state a capacity. Hadoop serves siblings in this order.
type form int

const (
	absolute form = iota
	percentage
	weight
)

func (f form) String() string { return [...]string{"an amount", "a percentage", "a weight"}[f] }

// A capacityPart is a capacity in one resource.
type capacityPart struct {
	form form
	x    float64
}

// A capacitySetting is a queue's capacity or maximum-capacity, by resource.Kind.
type capacitySetting struct {
	*value // nil if it is not set
	parts  [2]capacityPart
}

func uniform(v *value, f form, x float64) capacitySetting {
	return capacitySetting{v, [2]capacityPart{{f, x}, {f, x}}}
}

// In the legacy mode both resources have one form.
func (s capacitySetting) form() form { return s.parts[resource.Memory].form }

func (s capacitySetting) number() float64 { return s.parts[resource.Memory].x }

func (s capacitySetting) isAbsolute() bool {
	return s.parts[0].form == absolute && s.parts[1].form == absolute
}

// amounts is zero unless the setting has an amount of memory and no percentage, as in Hadoop.
func (s capacitySetting) amounts() amounts {
	vcores := s.parts[resource.Vcores]
	switch {
	case s.form() != absolute || s.number() == 0 || vcores.form == percentage:
		return amounts{}
	case vcores.form == weight:
		return amounts{s.number(), 0}
	}
	return amounts{s.number(), vcores.x}
}

var (
	absoluteList = regexp.MustCompile(`^\[[\w.,\-=/ ]+\]$`)
	mixedList    = regexp.MustCompile(`^\[([\w.,\-%/]+=[\w.,\-%/]+)+\]$`)
	listedAmount = regexp.MustCompile(`^([0-9.]+)(\D*)$`)
)

func isList(v *value) bool {
	text := strings.TrimSuffix(v.untrimmed, "\n")
	return absoluteList.MatchString(text) || mixedList.MatchString(strings.ReplaceAll(text, " ", ""))
}

const capacityForms = "a number from 0 to 100 with no percent sign, a weight such as 3w, or amounts such as [memory=10Gi,vcores=4], all on one line"

func (c *capacityReader) readCapacity(queue string) capacitySetting {
	v := c.setting(queue, "capacity")
	switch {
	case v != nil && strings.HasSuffix(v.untrimmed, "w"):
		digits, _, _ := strings.Cut(v.untrimmed, "w")
		x, ok := parseFloat(digits)
		if !ok || x < 0 && x != -1 || x > 10000 {
			c.refuse(v, "a weight from 0w to 10000w")
		}
		if x >= 0 {
			return uniform(v, weight, x)
		}
	case v != nil && isList(v):
		return c.readList(v, 0)
	case queue == "root":
		x, _ := parseFloat(textOr(v, "100"))
		if x != 100 {
			c.warn(v.place, "ignored: root always has the whole cluster")
		}
		return uniform(v, percentage, 100)
	case v != nil:
		x, ok := parseFloat(v.text)
		if !ok || x < 0 || x > 100 {
			c.refuse(v, capacityForms)
		}
		return uniform(v, percentage, x)
	}
	return uniform(v, percentage, 0)
}

func textOr(v *value, fallback string) string {
	if v == nil {
		return fallback
	}
	return v.text
}

func (c *capacityReader) readMaximum(queue string) capacitySetting {
	v := c.setting(queue, "maximum-capacity")
	if v != nil && isList(v) {
		s := c.readList(v, 100)
		if s.parts[0].form == weight || s.parts[1].form == weight {
			c.fail(v.place, "a maximum cannot be a weight")
		}
		return s
	}
	x, ok := parseFloat(textOr(v, "-1"))
	if !ok {
		c.refuse(v, "-1, a number from 0 to 100 with no percent sign, or amounts such as [memory=10Gi,vcores=4], all on one line")
	}
	if x == -1 {
		return uniform(nil, percentage, 100)
	}
	return uniform(v, percentage, max(x, 0))
}

var plainCapacity = regexp.MustCompile(`^[0-9.]+w?(\n|$)`)

// unlessSkipped drops a number that the mixed mode's stricter parser passes over, such as 60f or one after a line break.
func (c *capacityReader) unlessSkipped(s capacitySetting, fallback float64) capacitySetting {
	if s.value == nil || isList(s.value) || plainCapacity.MatchString(strings.ReplaceAll(s.untrimmed, " ", "")) {
		return s
	}
	c.warn(s.place, "Hadoop ignores %.40q when legacy-queue-mode.enabled is false; write a plain number on the line of its <value>", s.untrimmed)
	return uniform(nil, percentage, fallback)
}

// readList reads the likes of [memory=4Gi,vcores=50%]. In the legacy mode, one with a percentage counts as the fallback.
func (c *capacityReader) readList(v *value, fallback float64) capacitySetting {
	if c.legacyMode && strings.Contains(v.text, "%") {
		c.warn(v.place, "Hadoop reads this as %s, unless %slegacy-queue-mode.enabled is false", plain(fallback), capacityPrefix)
		return uniform(v, percentage, fallback)
	}
	s := uniform(v, absolute, 0)
	for entry := range strings.SplitSeq(strings.Trim(v.text, "[]"), ",") {
		name, text, _ := strings.Cut(entry, "=")
		name = javaTrim(name)
		switch {
		case text == "":
		case name == "memory" || name == "memory-mb":
			s.parts[resource.Memory] = c.readListed(v, text)
		case name == "vcores":
			s.parts[resource.Vcores] = c.readListed(v, text)
		case !slices.Contains(c.extraResources, name):
			c.warn(v.place, "Hadoop ignores %.40q, which is not memory, vcores or one of %s", name, resourceTypesKey)
		}
	}
	return s
}

func (c *capacityReader) readListed(v *value, text string) capacityPart {
	match := listedAmount.FindStringSubmatch(strings.ReplaceAll(text, " ", ""))
	if match == nil {
		c.refuse(v, "a number for each resource, as in [memory=10Gi,vcores=4]")
		return capacityPart{}
	}
	x, ok := parseFloat(match[1])
	unit := match[2]
	switch {
	case !ok:
		c.refuse(v, "a number for each resource, as in [memory=10Gi,vcores=4]")
	case unit == "%":
		return capacityPart{percentage, x}
	case unit == "w" && c.legacyMode && strings.HasSuffix(v.name, ".capacity") && strings.Count(v.text, "w") > 1:
		c.fail(v.place, "weights in brackets need %slegacy-queue-mode.enabled set to false", capacityPrefix)
	case unit == "w" && !c.legacyMode:
		return capacityPart{weight, x}
	case mebibytesIn[unit] == 0:
		if c.legacyMode {
			x = 0
		}
		c.warn(v.place, "Hadoop does not know the unit %.20q, and reads %.40s as %s; its units are Mi, Gi, Ti and the like", unit, text, plain(x))
	case !strings.Contains(v.text, "%") && strings.ContainsAny(text, ". "):
		c.refuse(v, "whole numbers with no spaces around them, as in [memory=10Gi,vcores=4]")
	case unit != "":
		x = math.Floor(math.Floor(x) * mebibytesIn[unit])
	}
	return capacityPart{absolute, min(x, cluster.MaxAmount)}
}

// exceeds compares as Hadoop does at its start, when the cluster has no nodes yet.
func (c *capacityReader) exceeds(a, limit amounts) bool {
	return limit != amounts{} && c.calculator.Compare(resource.Vector{}, a.vector(), limit.vector()) > 0
}

// checkMaximumAmounts refuses absolute amounts that contradict each other.
func (c *capacityReader) checkMaximumAmounts(q, parent *capacityQueue) {
	q.configuredMax = q.maximum.amounts()
	if parent != nil {
		if c.exceeds(q.configuredMax, parent.configuredMax) {
			c.fail(q.maximum.place, "%v is above the maximum of %s, %v", q.configuredMax.vector(), parent.Name, parent.configuredMax.vector())
		}
		if q.configuredMax == (amounts{}) && q.capacity.amounts() != (amounts{}) {
			q.configuredMax = parent.configuredMax
		}
	}
	if c.exceeds(q.capacity.amounts(), q.configuredMax) {
		c.fail(q.capacity.place, "%v is above the maximum of %s, %v", q.capacity.amounts().vector(), q.Name, q.configuredMax.vector())
	}
}

// sumTolerance is how far from 100 the percentages of siblings may total.
const sumTolerance = 0.05 + 1e-9

// checkSiblings applies the legacy mode's demands on a parent's children.
func (c *capacityReader) checkSiblings(parent *capacityQueue, list *value) {
	children, own := c.formOfSiblings(parent.children), parent.capacity.form()
	if children == absolute || own == absolute {
		if children != own && parent.Name != "root" {
			c.fail(list.place, "%s has %v and its children have %v; amounts on one level need amounts on the other", parent.Name, own, children)
		}
		sum := sumOfAmounts(parent.children)
		if c.exceeds(sum, parent.capacity.amounts()) {
			c.fail(list.place, "these queues total %v, which is above the capacity of %s, %v", sum.vector(), parent.Name, parent.capacity.amounts().vector())
		}
	}
	allowsZero := c.boolean(c.setting(parent.Name, "allow-zero-capacity-sum"), false)
	if children == percentage {
		strict := own == percentage && !allowsZero
		c.checkSum(parent, list, "capacity", strict)
		c.checkLabelSums(parent, list, strict)
	}
}

// checkSum requires the children's percentages to total 100 or 0. If it is strict, they total 0 just when the parent has 0.
func (c *capacityReader) checkSum(parent *capacityQueue, list *value, key string, strict bool) {
	sum := 0.0
	for _, child := range parent.children {
		sum += child.capacity.number()
	}
	switch {
	case math.Abs(sum-100) <= sumTolerance:
		if strict && parent.capacity.number() == 0 {
			c.fail(list.place, "the %s of %s is 0, so its children's must be 0 too, unless its allow-zero-capacity-sum is true: %s",
				key, parent.Name, listCapacities(append([]*capacityQueue{parent}, parent.children...), key))
		}
	case sum > sumTolerance || strict && parent.capacity.number() > sumTolerance:
		c.fail(list.place, "the %s keys of these queues total %.6g, not 100: %s", key, sum, listCapacities(parent.children, key))
	}
}

// formOfSiblings refuses a mixture. Like Hadoop, it overlooks percentages that come before the last amount.
func (c *capacityReader) formOfSiblings(queues []*capacityQueue) form {
	var first [3]*capacityQueue // by form
	for _, q := range queues {
		f := q.capacity.form()
		if f == absolute {
			first[percentage] = nil
		}
		if first[f] == nil && (f != percentage || q.capacity.number() > 0) {
			first[f] = q
		}
	}
	var found *capacityQueue
	for _, q := range first {
		if q != nil && found != nil {
			c.fail(q.capacity.place, "this is %v, and its sibling %s has %v; mixed forms need %slegacy-queue-mode.enabled set to false",
				q.capacity.form(), found.Name, found.capacity.form(), capacityPrefix)
		}
		if q != nil {
			found = q
		}
	}
	if found == nil {
		return percentage
	}
	return found.capacity.form()
}

func sumOfAmounts(queues []*capacityQueue) (sum amounts) {
	for _, q := range queues {
		sum = sum.plus(q.capacity.amounts())
	}
	return sum
}

func listCapacities(queues []*capacityQueue, key string) string {
	const mostListed = 10
	var listed []string
	for _, q := range queues[:min(len(queues), mostListed)] {
		v := q.capacity.value
		switch {
		case v == nil:
			listed = append(listed, fmt.Sprintf("%s 0 (%[1]s.%s is not set)", q.Name, key))
		case isList(v):
			listed = append(listed, fmt.Sprintf("%s 0 (line %d: %s needs legacy-queue-mode.enabled set to false)", q.Name, v.line, v.text))
		default:
			listed = append(listed, fmt.Sprintf("%s %s (line %d)", q.Name, v.text, v.line))
		}
	}
	return strings.Join(listed, ", ")
}
