package check

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A Finding is one way in which a target fails, shown by its smallest scenario.
type Finding struct {
	rule.Violation
	Run    *rule.Run
	Traits []string
	// Cause and Explanation are set by targets that can name their own bugs.
	Cause, Explanation string
	// Variants are the titles of the less simple failures that were taken to have the same cause.
	Variants []string
	// Matters lists the paths of the numbers that the failure hangs on.
	Matters []string
	// Minimal is false if shrinking was cut short.
	Minimal bool
	// Case is the number of the first generated case that led here.
	Case int
	// Known is the file among the known findings that has the same cause, if any.
	Known string
}

func newFinding(outcome Outcome) Finding {
	// A missed want says less than a broken rule: a scheduler's may be only a tie that fell the other way.
	first := max(0, slices.IndexFunc(outcome.Violations, func(v rule.Violation) bool { return v.Rule != wanted }))
	f := Finding{Violation: outcome.Violations[first], Run: outcome.Run}
	// Each try at shrinking a hang takes a whole timeout, so its traits would be those of a half-shrunk scenario.
	if w := worldOf(f.Run.Scenario); w.Traits != nil && !f.hangs() && f.Rule != deterministic {
		f.Traits = w.Traits(f.Run.Scenario, f.Violation)
	}
	return f
}

func (f Finding) hangs() bool { return f.Rule == responds && f.Kind == string(target.Hang) }

func worldOf(s scenario.Scenario) *world.World {
	w, _ := catalog.World(s.World())
	return w
}

// key is equal for findings with one named cause, or else with one symptom.
func (f Finding) key() string {
	if f.Cause != "" {
		return f.Run.Scenario.World() + "\n" + f.Cause
	}
	return strings.Join(append([]string{f.Run.Scenario.World(), f.Rule, f.Kind}, f.Traits...), "\n")
}

// covers reports whether another finding is taken for the same as this one, or for a variant of it.
func (f Finding) covers(other Finding) bool {
	w := worldOf(f.Run.Scenario)
	switch {
	case f.key() == other.key():
		return true
	case f.Cause != "" || other.Cause != "" || w != worldOf(other.Run.Scenario):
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

// Where names the step that went wrong.
func Where(v rule.Violation) string {
	if v.Step < 0 {
		return "the setup"
	}
	return fmt.Sprintf("step %d", v.Step+1)
}

func (f Finding) headline() string { return fmt.Sprintf("Rule %s: %s.", f.Rule, f.Title()) }

var headlineKind = regexp.MustCompile(`^Rule [a-z-]+: ([^(.]*[^ (.])`)

// differsFromPinned reports whether the file that gave this finding is headed by another kind of failure.
func (f Finding) differsFromPinned(file File) bool {
	pinned := headlineKind.FindStringSubmatch(file.Scenario.Comment)
	return pinned != nil && f.Rule != wanted && pinned[1] != f.Kind
}

// Story heads the finding's file: the rule, and how it was broken.
func (f Finding) Story() string {
	lines := []string{f.headline()}
	if f.Explanation != "" {
		lines = append(lines, Wrap(f.Explanation))
	}
	lines = append(lines, Wrap(fmt.Sprintf("At %s: %s", Where(f.Violation), f.Message)))
	if len(f.Matters) > 0 {
		lines = append(lines, Wrap("Values that matter: "+ListPaths(f.Matters)+"."))
	}
	return strings.Join(lines, "\n")
}

// ListPaths shortens the paths of Matters for a reader: "capacity.memory; step 2: period, intervals.1.{from,to}".
func ListPaths(paths []string) string {
	var groups []string
	for len(paths) > 0 {
		group, _, _ := splitPath(paths[0])
		var entries []string
		for len(paths) > 0 {
			nextGroup, parent, _ := splitPath(paths[0])
			if nextGroup != group {
				break
			}
			var keys []string
			for ; len(paths) > 0; paths = paths[1:] {
				g, p, key := splitPath(paths[0])
				if g != group || p != parent {
					break
				}
				keys = append(keys, key)
			}
			if len(keys) > 1 && parent != "" {
				keys = []string{"{" + strings.Join(keys, ",") + "}"}
			}
			entries = append(entries, parent+strings.Join(keys, ", "))
		}
		groups = append(groups, group+strings.Join(entries, ", "))
	}
	return strings.Join(groups, "; ")
}

// splitPath turns "steps.2.add.intervals.1.to" into "step 2: ", "intervals.1." and "to".
func splitPath(path string) (group, parent, key string) {
	names := strings.Split(path, ".")
	if names[0] == "steps" {
		group, names = "step "+names[1]+": ", names[2:]
	}
	key = names[len(names)-1]
	return group, strings.TrimSuffix(strings.Join(names[min(1, len(names)-1):], "."), key), key
}

// Wrap breaks long lines at spaces.
func Wrap(text string) string {
	const width = 108
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		for len(line) > width {
			cut := strings.LastIndexByte(line[:width], ' ')
			if cut <= 0 {
				break
			}
			lines, line = append(lines, line[:cut]), line[cut+1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// Scenario returns the finding as it is filed: headed by its story, with the reference's answers as wants.
func (f Finding) Scenario() scenario.Scenario {
	s := WithWants(f.Run.Scenario)
	s.Comment = f.Story()
	return s
}

// WithWants returns a copy in which every step wants what the reference answers.
func WithWants(s scenario.Scenario) scenario.Scenario {
	s = bare(s)
	w, run := worldOf(s), rule.PlayLocally(s, worldOf(s).Reference)
	for i, reply := range run.Replies {
		s.Steps[i].Want = w.Want(s.Steps[i], reply)
	}
	return s
}

// FirstWrongWant returns the first want that the reference does not meet, or nil.
func FirstWrongWant(s scenario.Scenario) *rule.Violation {
	run := rule.PlayLocally(s, worldOf(s).Reference)
	if run.Err != nil {
		return nil
	}
	return checkWants(worldOf(s), run)
}

// bare returns a copy without wants or line numbers, neither of which survives an edit.
func bare(s scenario.Scenario) scenario.Scenario {
	s.Steps = slices.Clone(s.Steps)
	for i := range s.Steps {
		s.Steps[i].Want, s.Steps[i].Line = scenario.Want{}, 0
	}
	return s
}

// Same reports whether two scenarios make the same requests.
func Same(a, b scenario.Scenario) bool {
	a, b = bare(a), bare(b)
	return len(a.Steps) == len(b.Steps) && schema.Inline(&a) == schema.Inline(&b)
}

// WantsAllOf reports whether a scenario states every want of another with the same requests.
func WantsAllOf(s, other scenario.Scenario) bool {
	return slices.EqualFunc(s.Steps, other.Steps, func(a, b scenario.Step) bool { return meets(a.Want, b.Want) })
}

// smaller orders findings so that the choice among equals does not depend on which came first.
func smaller(a, b Finding) int {
	if a.Minimal != b.Minimal {
		return map[bool]int{true: -1, false: 1}[a.Minimal]
	}
	return cmp.Or(worldOf(a.Run.Scenario).Shrinking.Compare(a.Run.Scenario, b.Run.Scenario), cmp.Compare(a.Case, b.Case))
}

// graver orders a report: new before known, then by severity, then simplest first.
func graver(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(min(len(a.Known), 1), min(len(b.Known), 1)),
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(len(a.Run.Scenario.Steps), len(b.Run.Scenario.Steps)),
		cmp.Compare(a.key(), b.key()))
}
