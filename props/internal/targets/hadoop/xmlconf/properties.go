package xmlconf

import (
	"regexp"
	"slices"
	"strings"
)

// A property is one of a Hadoop configuration file.
type property struct {
	value
	final, read bool
}

// load adds a file's properties. As in Hadoop, the last of one name wins unless an earlier one is final.
func (r *reader) load(configuration *element) {
	for _, e := range configuration.children {
		switch e.name {
		case "property":
			r.loadProperty(e)
		case "configuration":
			r.load(e)
		case "include":
			r.note(e.place, "included files are not read; paste the properties of %q here", e.attributes["href"])
		default:
			r.fail(e.place, "expected <property>")
		}
	}
}

func (r *reader) loadProperty(e *element) {
	p := &property{value: value{place{e.file, e.line, e.attributes["name"]}, e.attributes["value"]}, final: e.attributes["final"] == "true"}
	seen := map[string]bool{}
	for _, field := range e.children {
		switch field.name {
		case "name":
			p.name = field.text
		case "value":
			p.text, p.line = field.text, field.line
		case "final":
			p.final = strings.EqualFold(field.text, "true")
		case "description", "source", "tag":
			continue
		default:
			r.fail(field.place, "expected <name>, <value>, <final> or <description>")
		}
		if seen[field.name] {
			r.fail(field.place, "this property already has one; each setting needs a <property> of its own")
		}
		seen[field.name] = true
	}
	earlier := r.properties[p.name]
	switch {
	case p.name == "":
		r.fail(e.place, "it has no <name>")
	case p.text == "": // Hadoop takes an empty value as none
	case earlier != nil && earlier.final:
		r.note(p.place, "ignored, since line %d of %s is final", earlier.line, earlier.file)
	default:
		if earlier != nil && earlier.file == p.file && earlier.text != p.text {
			r.note(p.place, "also set on line %d; this later value wins", earlier.line)
		}
		r.properties[p.name], r.ordered = p, append(r.ordered, p)
	}
}

// get returns the first of the keys that is set, and marks them all as understood.
func (r *reader) get(keys ...string) (found *value) {
	for _, key := range slices.Backward(keys) {
		if p := r.properties[key]; p != nil {
			p.read, found = true, &p.value
		}
	}
	if found == nil {
		return nil
	}
	return &value{found.place, r.expand(found)}
}

var variable = regexp.MustCompile(`\$\{([^}$ ]+)\}`)

// Hadoop's bound on substitutions, and ours on what they may grow to.
const (
	maxSubstitutions = 20
	maxValueLength   = 1 << 20
)

// expand replaces each ${key} with that property's value.
func (r *reader) expand(v *value) string {
	text := v.text
	for range maxSubstitutions {
		at := variable.FindStringSubmatchIndex(text)
		if at == nil {
			return text
		}
		p := r.properties[text[at[2]:at[3]]]
		if p == nil {
			r.fail(v.place, "%s names no property in these files; write the value itself", text[at[0]:at[1]])
			return text
		}
		if p.read, text = true, text[:at[0]]+p.text+text[at[1]:]; len(text) > maxValueLength {
			break
		}
	}
	r.fail(v.place, "its variables nest more than %d deep or grow past 1 MiB", maxSubstitutions)
	return v.text
}

// harmless maps the last part of a key to the values at which it changes nothing
// that the model has. No values means any.
var harmless = map[string][]string{
	// Who may do what, and where apps land: generated apps name their leaf.
	"acl_submit_applications": nil, "acl_administer_queue": nil, "acl_application_max_priority": nil,
	"acl_administer_reservations": nil, "acl_list_reservations": nil, "acl_submit_reservations": nil,
	"queue-mappings": nil, "queue-mappings-override.enable": nil, "workflow-priority-mappings": nil,
	"workflow-priority-mappings-override.enable": nil, "mapping-rule-format": nil, "mapping-rule-json": nil, "mapping-rule-json-file": nil,
	"allocation.file": nil, "user-as-default-queue": nil, "allow-undeclared-pools": nil, "application.fail-fast": nil,
	// How often: scenarios say when a monitor step happens.
	"monitoring_interval": nil, "update-interval-ms": nil,

	"state": {"running"}, "maximum-application-lifetime": {"-1", "0"}, "default-application-lifetime": {"-1", "0"},
	"node-locality-delay": {"-1", "0"}, "rack-locality-additional-delay": {"-1"}, "locality.threshold.node": {"-1", "-1.0"},
	"locality.threshold.rack": {"-1", "-1.0"}, "accessible-node-labels": {"*"}, "priority": {"0"}, "default-application-priority": {"0"},
	"schedule-asynchronously.enable": {"false"}, "continuous-scheduling-enabled": {"false"}, "sizebasedweight": {"false"},
	"enable-size-based-weight": {"false"}, "reservable": {"false"}, "auto-create-child-queue.enabled": {"false"},
	"auto-queue-creation-v2.enabled": {"false"}, "intra-queue-preemption.enabled": {"false"}, "lazy-preemption-enabled": {"false"},
	"select_based_on_reserved_containers": {"false"}, "multi-node-placement-enabled": {"false"}, "legacy-queue-mode.enabled": {"true"},
}

func isHarmless(p *property) bool {
	for rest, more := p.name, true; more; _, rest, more = strings.Cut(rest, ".") {
		if values, ok := harmless[rest]; ok && (values == nil || slices.Contains(values, strings.ToLower(p.text))) {
			return true
		}
	}
	// No generated workload comes near a limit on apps of four digits.
	return strings.HasSuffix(p.name, ".maximum-applications") && len(p.text) >= 4 && strings.Trim(p.text, "0123456789") == ""
}

// noteUnread warns of every key that was not understood and concerns this scheduler, not the other.
func (r *reader) noteUnread(ownFile, otherPrefix string) {
	for _, p := range r.ordered {
		name := strings.ToLower(p.name)
		concerns := p.file == ownFile || slices.ContainsFunc([]string{"yarn.scheduler.", preemptionPrefix, "yarn.resource-types", "yarn.node-labels.enabled"},
			func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		switch {
		case p.read || r.properties[p.name] != p || !concerns || isHarmless(p):
		case p.file != ownFile && (strings.HasPrefix(name, otherPrefix) || otherPrefix == capacityPrefix && strings.HasPrefix(name, preemptionPrefix)):
		case strings.HasPrefix(p.name, capacityPrefix+"root.") && r.unknownQueue(p.name) != "":
			r.note(p.place, "ignored: its parent's queues do not list %s", r.unknownQueue(p.name))
		default:
			r.note(p.place, "not modelled, or not a key of Hadoop's; the check runs as if it were not set")
		}
	}
}

// unknownQueue returns the queue that a key would set a capacity for, if there is no such queue.
func (r *reader) unknownQueue(key string) string {
	queue, ok := strings.CutSuffix(strings.TrimPrefix(key, capacityPrefix), ".capacity")
	if !ok || r.queueAt[queue] != nil || strings.Contains(queue, ".accessible-node-labels.") || strings.HasSuffix(queue, "-template") {
		return ""
	}
	return queue
}
