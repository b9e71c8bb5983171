package check

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/target"
)

// A Finding is one way in which a target fails, shown by its smallest scenario.
type Finding struct {
	rule.Violation
	World  *world.World
	Run    *rule.Run
	Traits []string
	// Cause and Explanation are set by targets that can name their own bugs.
	Cause, Explanation string
	// Variants are the titles of the less simple failures that were taken to have the same cause.
	Variants []string
	// Matters lists the paths of the numbers that the failure depends on.
	Matters []string
	// Minimal is false if shrinking was cut short.
	Minimal bool
	// Case is the number of the first generated case that led here.
	Case int
	// Known is the file among the known findings that has the same cause, if any.
	Known string

	// alsoBroken names the other rules that the scenario breaks.
	alsoBroken []string
	// tiesVary says that the target answers the scenario in more than one way.
	tiesVary bool
	// keepsWants says that a correct target must answer as the reference does, so that its answers belong in the file.
	keepsWants bool
}

// mainViolation is the index of the violation that a failure is reported by. A missed want, or a
// second answer, says less than another broken rule: either may be only a tie that fell the other way.
func (o Outcome) mainViolation() int {
	for _, passedOver := range [][]string{{wanted, deterministic}, {wanted}} {
		at := slices.IndexFunc(o.Violations, func(v rule.Violation) bool { return !slices.Contains(passedOver, v.Rule) })
		if at >= 0 {
			return at
		}
	}
	return 0
}

// otherRules names the rules that were broken besides one, and besides want.
func (o Outcome) otherRules(besides string) (names []string) {
	for _, v := range o.Violations {
		if v.Rule != besides && v.Rule != wanted {
			names = append(names, v.Rule)
		}
	}
	return names
}

func (j *Judge) newFinding(outcome Outcome) Finding {
	f := Finding{Violation: outcome.Violations[outcome.mainViolation()], World: outcome.World, Run: outcome.Run}
	f.keepsWants = f.Rule == wanted || j.checker(f.Run.Scenario).applies(rule.AgreesWithReference)
	f.alsoBroken = outcome.otherRules(f.Rule)
	// Each try at shrinking a hang takes a whole timeout, so its traits would be those of a half-shrunk scenario.
	if f.World.Traits != nil && !f.hangs() && f.Rule != deterministic {
		f.Traits = f.World.Traits(f.Run.Scenario, f.Violation)
	}
	return f
}

func (f Finding) hangs() bool { return f.Rule == responds && f.Kind == string(target.Hang) }

// key is equal for findings with one named cause, or else with one symptom.
func (f Finding) key() string {
	if f.Cause != "" {
		return f.Run.Scenario.World() + "\n" + f.Cause
	}
	return strings.Join(append([]string{f.Run.Scenario.World(), f.Rule, f.Kind}, f.Traits...), "\n")
}

// covers reports whether another finding is taken for the same as this one, or for a variant of it.
func (f Finding) covers(other Finding) bool {
	w := f.World
	switch {
	case f.key() == other.key():
		return true
	case f.Cause != "" || other.Cause != "" || w != other.World:
		return false
	case w.Covers != nil:
		return w.Covers(world.Symptom{Rule: f.Rule, Kind: f.Kind, Traits: f.Traits}, world.Symptom{Rule: other.Rule, Kind: other.Kind, Traits: other.Traits})
	}
	return f.Rule == other.Rule && f.Kind == other.Kind &&
		!slices.ContainsFunc(f.Traits, func(trait string) bool { return !slices.Contains(other.Traits, trait) })
}

// ID names the finding in the same way in every search that reaches it.
func (f Finding) ID() string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(f.key()))) }

// Title says in a few words what goes wrong.
func (f Finding) Title() string {
	switch {
	case strings.HasPrefix(f.Cause, f.Kind+", "):
		return f.Cause
	case f.Cause != "":
		return f.Kind + " (" + f.Cause + ")"
	case len(f.Traits) > 0:
		return f.Kind + " (" + strings.Join(f.Traits, ", ") + ")"
	}
	return f.Kind
}

var notInFileNames = regexp.MustCompile(`[^a-z0-9]+`)

// Stem is the name for the finding's file, without an extension.
func (f Finding) Stem() string { return Slug(cmp.Or(f.Cause, f.Kind)) + "-" + f.ID() }

// Slug turns words into a short, safe file name.
func Slug(words string) string {
	slug := notInFileNames.ReplaceAllString(strings.ToLower(words), "-")
	return strings.Trim(slug[:min(len(slug), 60)], "-")
}

// smaller orders findings so that the choice among equals does not depend on which came first.
func smaller(a, b Finding) int {
	switch {
	case a.Minimal && !b.Minimal:
		return -1
	case b.Minimal && !a.Minimal:
		return 1
	}
	return cmp.Or(a.World.Shrinking.Compare(a.Run.Scenario, b.Run.Scenario), cmp.Compare(a.Case, b.Case))
}

// bySeverity orders a report: new before known, then by severity, then simplest first.
func bySeverity(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(min(len(a.Known), 1), min(len(b.Known), 1)),
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(len(a.Run.Scenario.Steps), len(b.Run.Scenario.Steps)),
		cmp.Compare(a.key(), b.key()))
}
