// Package rule defines invariants as values, and the played scenario that they judge.
package rule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/snag/snag/props/scenario"
)

// A Rule is an invariant. It judges what a target answered, so it applies to any target.
type Rule struct {
	Name string
	// Doc is a paragraph. Its first sentence stands alone in `snag list rules`.
	Doc string
	// PartOf, if set, names the rule that this one was split from. That name selects and skips
	// this rule too, and its violations go by that name, as they do in stored findings.
	PartOf string
	// Costly marks a rule that replays the scenario or is slow for another reason.
	// A search applies one such rule to each case, in rotation, and all of them to a failure.
	Costly bool
	// Batch, if set, names work that costly rules share, so that they take their turn together.
	Batch string
	// OptIn marks a rule that is applied only when it is asked for by name.
	OptIn bool
	// Check returns the first violation, or nil. It must not change the run.
	Check func(*Run) *Violation
}

// ReportedAs is the name that the rule's violations carry.
func (r Rule) ReportedAs() string { return cmp.Or(r.PartOf, r.Name) }

// NamedIn reports whether a list of names has this rule, or the one that it is part of.
func (r Rule) NamedIn(names []string) bool {
	return slices.Contains(names, r.Name) || slices.Contains(names, r.ReportedAs())
}

// AgreesWithReference names the rule, in any world, under which a target must answer exactly as the reference does.
const AgreesWithReference = "agrees-with-reference"

// A Severity orders findings.
type Severity int

// The severities.
const (
	Minor    Severity = -1 // off by one unit or less
	Ordinary Severity = 0
	Severe   Severity = 1 // promises what is not there, loses something, hangs or crashes
)

func (s Severity) String() string {
	return map[Severity]string{Minor: "minor", Ordinary: "ordinary", Severe: "severe"}[s]
}

// A Violation is a broken rule.
type Violation struct {
	// Rule is filled in by the caller of Check.
	Rule string
	// Kind tells apart the ways in which one rule breaks, such as "accepted over capacity".
	// Shrinking keeps it and findings are grouped by it, so it holds no number or name.
	Kind     string
	Severity Severity
	// Step is the index of the step that went wrong; -1 is the setup.
	Step int
	// Message explains every number that it gives.
	Message string
	// Spot is what a drawing marks.
	Spot Spot
	// Witness is a scenario that the rule derived and that was answered oddly. If it
	// breaks a simpler rule, that is reported instead, so that one cause is one finding.
	Witness *scenario.Scenario
}

// A Spot is a stretch of time for a user, queue or other subject. The zero Spot is nowhere.
type Spot struct {
	Subject  string
	From, To int64
}

// Label is the rule and the kind together.
func (v Violation) Label() string { return v.Rule + ": " + v.Kind }

// Broken returns a violation of ordinary severity.
func Broken(step int, kind, format string, args ...any) *Violation {
	return &Violation{Step: step, Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// As sets the severity.
func (v *Violation) As(severity Severity) *Violation {
	v.Severity = severity
	return v
}
