package check

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
)

// Scenario returns the finding as it is filed: headed by its story, and with a record of what it breaks.
// It has the reference's answers as wants only if a correct target must give them. Otherwise the
// file would go on failing after a fix that lets ties fall another way.
func (f Finding) Scenario() scenario.Scenario {
	s := requestsOnly(f.Run.Scenario)
	if f.keepsWants {
		s = WithWants(f.World, s)
	}
	s.Comment, s.Breaks = f.Story(), f.breach()
	return s
}

func (f Finding) breach() *scenario.Breach {
	return &scenario.Breach{Rule: f.Rule, Kind: f.Kind, Also: f.alsoBroken}
}

// PinCommand returns a shell command that pins the finding. It holds the whole
// scenario, so it works when pasted from the log of another machine.
// The flags name the target; without them the command carries the story as well.
func (f Finding) PinCommand(flags ...string) string {
	words := append([]string{"snag", "pin"}, flags...)
	s := requestsOnly(f.Run.Scenario)
	if len(flags) == 0 {
		said, _, _ := strings.Cut(f.Message, "\n")
		words = append(words, "-name", f.Stem(), "-story", cli.Printable(f.headline()+" At "+Where(f.Violation)+": "+said))
		s = f.Scenario()
	}
	return shellquote.Join(append(words, schema.Inline(&s))...)
}

// WithWants returns a copy in which every step wants what the reference answers.
// A want that speaks of one queue or app goes on doing so.
func WithWants(w *world.World, s scenario.Scenario) scenario.Scenario {
	run := rule.PlayLocally(s, w.Reference)
	s = requestsOnly(s)
	for i := range run.Replies {
		s.Steps[i].Want = w.Want(run, i)
	}
	return s
}

// FirstWrongWant returns the first want that the reference does not meet, or nil.
func FirstWrongWant(w *world.World, s scenario.Scenario) *rule.Violation {
	run := rule.PlayLocally(s, w.Reference)
	if run.Err != nil {
		return nil
	}
	return checkWants(w, run)
}

// requestsOnly returns a copy without wants, line numbers or the record of a failure, none of which survives an edit.
func requestsOnly(s scenario.Scenario) scenario.Scenario {
	s.Steps, s.Breaks = slices.Clone(s.Steps), nil
	for i := range s.Steps {
		s.Steps[i].Want, s.Steps[i].Line = scenario.Want{}, 0
	}
	return s
}

// Same reports whether two scenarios make the same requests.
func Same(a, b scenario.Scenario) bool {
	a, b = requestsOnly(a), requestsOnly(b)
	return len(a.Steps) == len(b.Steps) && schema.Inline(&a) == schema.Inline(&b)
}

// WantsAllOf reports whether a scenario states every want of another with the same requests.
func WantsAllOf(s, other scenario.Scenario) bool {
	return slices.EqualFunc(s.Steps, other.Steps, func(a, b scenario.Step) bool { return meets(a.Want, b.Want) })
}
