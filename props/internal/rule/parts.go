package rule

import (
	"iter"
	"slices"

	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// PartSize is about how many steps ReplayInParts holds at a time. Only tests change it.
var PartSize = 1000

// A Script is a scenario that is made a few steps at a time, so that a long one need never be in memory.
type Script struct {
	scenario.Setup
	// Groups counts the groups of steps.
	Groups int
	// Append adds the steps of one group to a list. It may be asked for a group more than once.
	Append func(steps []scenario.Step, group int) []scenario.Step
}

// Scenario returns the script's first groups as a scenario.
func (s Script) Scenario(groups int) scenario.Scenario {
	whole := scenario.Scenario{Setup: s.Setup, Steps: make([]scenario.Step, 0, groups)}
	for group := range groups {
		whole.Steps = s.Append(whole.Steps, group)
	}
	return whole
}

// ScriptOf returns a script with each step of a scenario as a group.
func ScriptOf(s scenario.Scenario) Script {
	return Script{s.Setup, len(s.Steps), func(steps []scenario.Step, i int) []scenario.Step { return append(steps, s.Steps[i]) }}
}

// A part is the stretch of a script that is being played. A bench reuses its memory.
type part struct {
	steps   []scenario.Step
	replies []target.Reply
	ends    []int // of the groups, among the steps
}

// ReplayInParts is Replay for a script without a cluster. It hands each group's steps and replies to judge, which must not
// keep the two lists, until that returns false. It reports false where Replay would return nil.
func (r *Run) ReplayInParts(script Script, judge func(group int, steps []scenario.Step, replies []target.Reply) bool) bool {
	bench, p := r.bench, r.bench.spare
	bench.spare = part{} // judge may replay too
	defer func() { bench.spare = p }()
	replay := &Run{Capabilities: r.Capabilities, FailedStep: -1, bench: bench, origin: r.origin}
	for first, played := 0, 0; first == 0 || first < script.Groups; first, played = first+max(1, len(p.ends)), played+len(p.steps) {
		p.steps, p.ends = p.steps[:0], p.ends[:0]
		for group := first; group < script.Groups && len(p.steps) < PartSize; group++ {
			p.steps = script.Append(p.steps, group)
			p.ends = append(p.ends, len(p.steps))
		}
		replay.Scenario, replay.Replies = scenario.Scenario{Setup: script.Setup, Steps: p.steps}, p.replies[:0]
		switch {
		case r.origin.Broken != nil || bench.Admits(replay.Scenario) != nil:
			return false
		case first == 0:
			replay.start()
		case bench.current != replay:
			return false // judge has played something else on the target
		default:
			replay.guarded(replay.playRest)
		}
		p.replies = replay.Replies
		if !replay.finished() {
			replay.Scenario, replay.FailedStep, replay.Replies = script.Scenario(first+len(p.ends)), played+replay.FailedStep, slices.Clone(p.replies)
			if played > 0 {
				replay.Replies = nil // the earlier ones are gone
			}
			return false
		}
		start := 0
		for i, end := range p.ends {
			if !judge(first+i, p.steps[start:end], p.replies[start:end]) {
				return true
			}
			start = end
		}
	}
	return true
}

// ReferenceReplies yields the replies of Reference, which stop early if it fails. Those to a long scenario are not kept.
func (r *Run) ReferenceReplies() iter.Seq2[int, target.Reply] {
	if r.reference != nil || len(r.Replies) <= PartSize {
		return slices.All(r.Reference().Replies)
	}
	return func(yield func(int, target.Reply) bool) {
		reference := PlayLocally(scenario.Scenario{Setup: r.Scenario.Setup}, r.bench.Reference)
		reference.ReplayInParts(ScriptOf(r.Scenario), func(i int, _ []scenario.Step, replies []target.Reply) bool { return yield(i, replies[0]) })
	}
}

// SaveMemory drops the state of a target in this process after a run of many steps, since a rule may build as large a one.
// A large cluster is kept: it is small beside its run, and Continue needs it.
func (r *Run) SaveMemory() {
	const manySteps = 50_000
	if len(r.Replies) < manySteps || r.Edits != nil {
		return
	}
	if _, local := r.bench.Session.(localSession); local {
		r.bench.Play(scenario.Scenario{Setup: r.Scenario.Setup})
	}
}
