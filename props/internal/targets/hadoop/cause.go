package hadoop

import (
	"cmp"
	"regexp"

	"github.com/snag/snag/props/internal/rule"
)

// cause names the root cause of a shrunk failure, or returns "" for one that it cannot tell.
func cause(run *rule.Run, v rule.Violation) (name, explanation string) {
	switch {
	case run.Err != nil && overrunsRange(run):
		name = "agent-range-overrun"
	case run.Err != nil:
		name = failureCause(run.Err.Error())
	case run.Scenario.Plan != nil:
		name = planCause(run, v)
	case v.Step < 0:
	case run.Scenario.Capacity != nil:
		name = capacityCause(run, v)
	case run.Scenario.Fair != nil:
		name = fairCause(run, v)
	}
	return name, explanations[name]
}

// frame matches the adapter's account of an exception or a slow request.
var frame = regexp.MustCompile(`(\w+) at (\S+?)\((\w+)\.java`)

// failureCause names an exception or a hang by the place where it happened.
func failureCause(detail string) string {
	places := frame.FindAllStringSubmatch(detail, -1)
	if len(places) == 0 {
		return ""
	}
	place := places[0]
	if place[1] == "busy" {
		place = places[len(places)-1] // Earlier steps may have been slow too.
	}
	name := place[1] + " in " + place[3] + "." + place[2]
	return cmp.Or(tracedFailures[name], name)
}

var tracedFailures = map[string]string{
	"busy in CapacityOverTimePolicy.validate":                  "average-endless-loop",
	"NullPointerException in InMemoryPlan.decrementAllocation": "empty-reservation-delete",
}
