package xmlconf

import (
	"strings"
)

// Placement decides nothing in a scenario, but a mistake in it keeps the resource manager from starting.

// checkQueueMappings checks the syntax of the capacity scheduler's mappings, not the queues that they name.
func (r *reader) checkQueueMappings() {
	format := r.get(capacityPrefix + "mapping-rule-format")
	if format != nil && format.untrimmed != "legacy" {
		if format.untrimmed != "json" {
			r.refuse(format, "legacy or json")
		}
		return
	}
	v := r.get(capacityPrefix + "queue-mappings")
	if v == nil {
		return
	}
	for _, mapping := range trimmedParts(v.text, ",") {
		parts := trimmedParts(mapping, ":")
		if len(parts) != 3 || parts[0] != "u" && parts[0] != "g" {
			r.fail(v.place, "got %.60q; expected u:USER:QUEUE or g:GROUP:QUEUE, with commas between mappings", mapping)
		}
	}
}

func trimmedParts(text, separator string) (parts []string) {
	for part := range strings.SplitSeq(text, separator) {
		trimmed := javaTrim(part)
		if trimmed != "" {
			parts = append(parts, trimmed)
		}
	}
	return parts
}

// checkPlacementPolicy requires the fair scheduler's last rule, and no other, to place or reject every app.
func (r *reader) checkPlacementPolicy(policy *element) {
	rules := placementRules(policy)
	if policy.text == "" && len(policy.children) == 0 {
		r.fail(policy.place, "it is empty; add a <rule> or remove it")
	}
	allowsUnreachable := r.boolean(r.get(fairPrefix+"no-terminal-rule.check"), false)
	for i, rule := range rules {
		decides, isLast := r.decidesEveryApp(rule), i == len(rules)-1
		if isLast && !decides {
			r.fail(rule.place, `an app could get past this last rule with no queue; end with <rule name="default"/> or <rule name="reject"/>`)
		}
		if !isLast && decides && !allowsUnreachable {
			r.fail(rule.place, `this rule decides every app, so the rules after it are never reached; give it create="false" or move it to the end`)
		}
	}
}

func placementRules(parent *element) (rules []*element) {
	for _, e := range parent.children {
		if strings.EqualFold(e.name, "rule") {
			rules = append(rules, e)
		}
	}
	return rules
}

func (r *reader) decidesEveryApp(rule *element) (decides bool) {
	name, create, nested := rule.attributes["name"], rule.attributes["create"], placementRules(rule)
	switch name {
	case "user", "primaryGroup", "nestedUserQueue", "default":
		decides = create == "" || strings.EqualFold(create, "true")
	case "reject":
		decides = true
	case "specified", "secondaryGroupExistingQueue":
	default:
		r.fail(rule.place, "got the name %.40q; expected specified, user, primaryGroup, secondaryGroupExistingQueue, nestedUserQueue, default or reject", name)
	}
	if len(nested) > 0 {
		return r.decidesEveryApp(nested[len(nested)-1]) && decides
	}
	if name == "nestedUserQueue" {
		r.fail(rule.place, "nestedUserQueue needs a <rule> inside it")
	}
	return decides
}
