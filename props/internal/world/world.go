// Package world describes a kind of system to package check: how to generate,
// play, judge, shrink and draw its scenarios.
package world

import (
	"github.com/snag/snag/props/internal/chart"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A World is one kind of system. Its functions are pure, and are called from many goroutines.
type World struct {
	// Name is the key of the world's field in scenario.Setup.
	Name string
	// Reference starts the reference implementation.
	Reference func(scenario.Setup) (target.Player, error)
	// Generate draws a scenario that the options allow.
	Generate func(*gen.Rand, Options) scenario.Scenario
	// Situations names everything that Generate and Observe may report.
	// Our tests fail if one is never reached.
	Situations []string
	// Rules are tried in order; of two that break at one step, the more severe
	// or else the earlier is reported. Package check adds those that all worlds share.
	Rules []rule.Rule
	// Want returns the parts of the reply to a step that a file may state: those that the step's
	// own want speaks of, or if it has none, those that pinning records.
	Want func(run *rule.Run, step int) scenario.Want
	// Answers refuses a reply that lacks what its step asks for, saying what was expected.
	Answers func(scenario.Step, target.Reply) error
	// Draw plots a run. The violation may be nil.
	Draw func(*rule.Run, *rule.Violation) []chart.Panel

	// The rest is optional.

	// GenerateWithReplies is Generate together with the reference's replies, for a generator that has them anyway.
	// It overwrites the lists of a case that is no longer needed, since steps are large.
	GenerateWithReplies func(r *gen.Rand, o Options, spare Case) Case
	// Observe reports the situations that only a played scenario shows.
	Observe func(run *rule.Run, reach func(situation string))
	// Vacuous says why a search that reached only these situations shows nothing, or returns nil.
	Vacuous func(c target.Capabilities, reached map[string]int) error
	// Summary gives a reply in a line, where its JSON would be too long to read.
	Summary func(scenario.Step, target.Reply) string
	// Admits refuses a scenario that is outside those capabilities that concern this world alone.
	Admits func(target.Capabilities, scenario.Scenario) error
	// Shrinking adds to the passes that work on any scenario.
	Shrinking shrink.Space
	// Traits names the features that a failing scenario uses, such as "periodic".
	// They sort failures for shrinking, and with the rule and kind they make a shrunk one's symptom.
	Traits func(scenario.Scenario, rule.Violation) []string
	// Covers reports whether the other symptom is likely a variant of the simple one, and so no finding
	// of its own. By default it is if rule and kind are equal, and it has all the simple one's traits.
	Covers func(simple, other Symptom) bool
}

// A Case is a generated scenario and the reference's replies.
type Case struct {
	Scenario scenario.Scenario
	Replies  []target.Reply
}

// A Symptom is what is left of a shrunk failure without its numbers.
type Symptom struct {
	Rule, Kind string
	Traits     []string
}

// Options bound a generator.
type Options struct {
	target.Capabilities
	// Setup is the user's own configuration, to be kept as it is; or nil.
	Setup *scenario.Setup
}

// A Fault is a known bug, planted in the reference to measure the search.
type Fault struct {
	Name  string
	World string
	// Doc is a paragraph. Its first sentence stands alone in `snag list faults`.
	Doc   string
	Start func(scenario.Setup) (target.Player, error)
}

// A Subject is a target and what else a check may know of it. All but Target is optional.
type Subject struct {
	target.Target
	// Cause names the root cause of a shrunk failure, and may replay variations to tell.
	// Failures with one cause are one finding. An empty name leaves the grouping to traits.
	Cause func(*rule.Run, rule.Violation) (name, explanation string)
	// Attach returns files to write beside a finding's scenario, by name.
	// The stem is that scenario's file name without its extension.
	Attach func(stem string, run *rule.Run, violation rule.Violation) map[string][]byte
	// Close releases what the target holds apart from its sessions.
	Close func() error
}
