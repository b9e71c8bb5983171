package hadoop

import (
	"regexp"
	"slices"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
)

// cause names the root cause of a shrunk failure, or returns "" if no known defect's evidence is there.
func cause(run *rule.Run, v rule.Violation) (name, explanation string) {
	f := failure{run, v}
	switch {
	case run.Err != nil:
		name = stoppedCause(run)
	case v.Step < 0:
	case run.Scenario.Plan != nil:
		name = planCause(f)
	case run.Scenario.Capacity != nil:
		name = f.firstShown(capacityDefects)
	case run.Scenario.Fair != nil:
		name = f.firstShown(fairDefects)
	}
	return name, explanations[name]
}

// A failure is a run that broke a rule.
type failure struct {
	*rule.Run
	violation rule.Violation
}

func (f failure) step() scenario.Step { return f.Scenario.Steps[f.violation.Step] }

// A defect is a known bug of Hadoop's, and the evidence for it.
type defect struct {
	name string
	// rules lists those that it can break.
	rules []string
	// isShown looks for the defect's own traces in Hadoop's answers, or takes its trigger away and sees the failure end.
	// That the scenario has the settings which the defect needs is no evidence.
	isShown func(failure) bool
}

func (f failure) firstShown(defects []defect) string {
	for _, d := range defects {
		if slices.Contains(d.rules, f.violation.Rule) && d.isShown(f) {
			return d.name
		}
	}
	return ""
}

// replayed plays a changed copy of the scenario. It returns nil if Hadoop does not play it to its end.
func (f failure) replayed(change func(*scenario.Scenario)) *rule.Run {
	changed := f.Scenario.Clone()
	change(&changed)
	if changed.Check() != nil {
		return nil
	}
	return f.Replay(changed)
}

// endsAfter reports whether the broken rule holds once the scenario is changed.
func (f failure) endsAfter(change func(*scenario.Scenario)) bool {
	replay := f.replayed(change)
	return replay != nil && holds(f.violation.Rule, replay)
}

func holds(ruleName string, run *rule.Run) bool {
	w, err := catalog.World(run.Scenario.World())
	if err != nil {
		return false
	}
	at := slices.IndexFunc(w.Rules, func(r rule.Rule) bool { return r.Name == ruleName })
	return at >= 0 && w.Rules[at].Check(run) == nil
}

// A stop is where Hadoop threw an exception or was stuck.
type stop struct {
	// kind is the exception's class, or stuck.
	kind          string
	class, method string
}

const stuck = "busy"

// stackFrame matches the innermost frame of a stack, as the adapter writes it.
var stackFrame = regexp.MustCompile(`(\w+) at (\S+?)\((\w+)\.java`)

func stopOf(err error) (s stop, ok bool) {
	frames := stackFrame.FindAllStringSubmatch(err.Error(), -1)
	if len(frames) == 0 {
		return s, false
	}
	frame := frames[0]
	if frame[1] == stuck {
		frame = frames[len(frames)-1] // Earlier steps may have been slow too.
	}
	return stop{kind: frame[1], class: frame[3], method: frame[2]}, true
}

var knownStops = map[stop]string{
	{stuck, "CapacityOverTimePolicy", "validate"}:                     "average-endless-loop",
	{"NullPointerException", "RLESparseResourceAllocation", "negate"}: "negate-end-marker",
	{"NullPointerException", "InMemoryPlan", "decrementAllocation"}:   "empty-reservation-delete",
}

// stoppedCause names an exception or a hang by the place where it happened.
func stoppedCause(run *rule.Run) string {
	s, ok := stopOf(run.Err)
	switch {
	case !ok:
		return ""
	case knownStops[s] != "":
		return knownStops[s]
	case s.kind == "IllegalArgumentException" && s.class == "RLESparseResourceAllocation" && overrunsRange(run):
		return "agent-range-overrun"
	}
	return s.kind + " in " + s.class + "." + s.method
}
