package check

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/scenario"
)

// ShrinkTime is how long one command may spend on shrinking.
const ShrinkTime = time.Minute

// triesForTies is how often a scenario is played before it is taken to pass, on a target whose ties fall at random.
const triesForTies = 12

// A shrinker looks for ever smaller scenarios that break a rule in the same way.
type shrinker struct {
	*Judge
	ctx       context.Context
	keepSetup bool
	err       error
}

// Minimize shrinks a failure until the context ends, and says which of its values matter.
func (j *Judge) Minimize(ctx context.Context, failure Outcome) (Finding, error) {
	s := shrinker{Judge: j, ctx: ctx}
	f := s.polish(s.minimize(j.newFinding(failure)))
	return f, s.err
}

func (s *shrinker) stopped() bool { return s.err != nil || s.ctx.Err() != nil }

// goal accepts the candidates that break the finding's rule in its way, and records the latest in it.
func (s *shrinker) goal(f *Finding) shrink.Goal {
	c, want := s.checker(f.Run.Scenario), f.Violation
	only := slices.DeleteFunc(slices.Clone(c.rules), func(r rule.Rule) bool { return r.ReportedAs() != want.Rule })
	failsOnce := func(candidate scenario.Scenario) bool {
		outcome, err := c.try(candidate, only)
		if err != nil {
			s.err = err
			return false
		}
		same := outcome.Failed() && outcome.Violations[0].Label() == want.Label()
		if same && f.Cause != "" && !f.hangs() {
			// A rare cause would otherwise turn into a common one that breaks the rule in the same way.
			cause, _ := s.subject.Cause(outcome.Run, outcome.Violations[0])
			same = cause == f.Cause
		}
		if same {
			f.Run, f.Violation = outcome.Run, outcome.Violations[0]
		}
		return same
	}
	return shrink.Goal{KeepSetup: s.keepSetup, Stop: s.stopped, Fails: func(candidate scenario.Scenario) bool {
		if want.Rule == wanted {
			candidate = WithWants(c.World, candidate)
		}
		fails := failsOnce(candidate)
		for try := 1; f.tiesVary && !fails && try < triesForTies && !s.stopped(); try++ {
			fails = failsOnce(candidate)
		}
		return fails
	}}
}

// reduce runs a shrinking method on the finding, starting with the steps up to the one that went wrong.
func (s *shrinker) reduce(f Finding, method func(shrink.Space, scenario.Scenario, shrink.Goal) scenario.Scenario) Finding {
	goal, start := s.goal(&f), requestsOnly(f.Run.Scenario)
	if f.Step+1 < len(start.Steps) && !s.stopped() {
		head := start
		head.Steps = head.Steps[:f.Step+1]
		if goal.Fails(head) {
			start = head
		}
	}
	method(f.World.Shrinking, start, goal)
	reduced := s.newFinding(Outcome{World: f.World, Run: f.Run, Violations: []rule.Violation{f.Violation}})
	reduced.Case, reduced.tiesVary, reduced.alsoBroken = f.Case, f.tiesVary, f.alsoBroken
	return reduced
}

// reconsider applies every rule, since an earlier violation is nearer to the cause.
// A failure that does not come back at once is tried again, since it may depend on a tie.
func (s *shrinker) reconsider(f Finding) Finding {
	if s.stopped() || f.hangs() || f.Rule == deterministic || f.Rule == wanted {
		return f
	}
	for try := 0; try < triesForTies && !s.stopped(); try++ {
		outcome, err := s.Examine(requestsOnly(f.Run.Scenario))
		if err != nil || outcome.Skipped != nil {
			s.err = err
			return f
		}
		if outcome.Failed() && outcome.Violations[outcome.mainViolation()].Rule != deterministic {
			next := s.newFinding(outcome)
			next.Case, next.tiesVary = f.Case, f.tiesVary || try > 0 || s.answersVary(next)
			return next
		}
	}
	switch {
	case s.stopped():
	case f.Rule == responds:
		f.Message = withRemark(f.Message, "This did not happen when the scenario was played again, so earlier scenarios may have a part in it.")
	case f.tiesVary || !s.checker(f.Run.Scenario).applies(deterministic):
		f.Message, f.tiesVary = withRemark(f.Message, "This seldom happens when the scenario is played again."), true
	default:
		f.Message = withRemark(f.Message, "This did not happen when the scenario was played again.")
		f.Rule, f.Kind, f.Traits, f.Severity = deterministic, twoAnswers, nil, rule.Ordinary
	}
	return f
}

func withRemark(message, remark string) string {
	return strings.TrimSuffix(message, "\n"+remark) + "\n" + remark
}

// answersVary plays a finding's scenario twice more, whether or not the rule deterministic is selected.
func (s *shrinker) answersVary(f Finding) bool {
	if f.Run.Err != nil {
		return false
	}
	run := f.Run.On(&s.checker(f.Run.Scenario).bench)
	for range 2 {
		if checkDeterministic(run) != nil {
			return true
		}
	}
	return false
}

// prune shrinks a little and quickly, so that failures can be grouped before they are minimized.
func (s *shrinker) prune(f Finding) Finding {
	f = s.reconsider(f)
	s.name(&f)
	if f.Cause == "" { // a named cause groups failures without any shrinking
		f = s.reduce(f, shrink.Space.Prune)
		s.name(&f)
	}
	return f
}

func (s *shrinker) minimize(f Finding) Finding {
	// A smaller scenario may show an earlier violation, which may shrink further.
	const rounds = 3
	f = s.reconsider(f)
	for range rounds {
		s.name(&f)
		shrunk := s.reduce(f, shrink.Space.Minimize)
		f = s.reconsider(shrunk)
		if f.Label() == shrunk.Label() {
			break
		}
	}
	f.Minimal = !s.stopped()
	s.name(&f)
	return f
}

// name asks a target that knows its own bugs which one this is.
func (s *shrinker) name(f *Finding) {
	if s.subject.Cause == nil || s.err != nil {
		return
	}
	// The run may have come from another goroutine's session, on which it must not replay.
	run := f.Run.On(&s.checker(f.Run.Scenario).bench)
	f.Cause, f.Explanation = s.subject.Cause(run, f.Violation)
}

// nameLate names a finding that shrinking did not reach.
func (s *shrinker) nameLate(f Finding) Finding {
	if f.Cause == "" && !f.Minimal {
		f = s.reconsider(f)
		s.name(&f)
	}
	return f
}

// listOtherRules completes the record of a finding whose shrinking was cut short.
func (s *shrinker) listOtherRules(f Finding) Finding {
	if f.hangs() {
		return f
	}
	outcome, err := s.Examine(requestsOnly(f.Run.Scenario))
	s.err, f.alsoBroken = err, outcome.otherRules(f.Rule)
	return f
}

// polish spends many tries on a finding that will be reported, and works out which of its values matter.
func (s *shrinker) polish(f Finding) Finding {
	if !f.Minimal || f.hangs() || f.Rule == deterministic {
		return f
	}
	// The last resorts change so much that they may hit another bug, so their result must look like the same one.
	polished := s.reconsider(s.reduce(f, shrink.Space.Polish))
	s.name(&polished)
	if !s.stopped() && polished.Cause == f.Cause && polished.Label() == f.Label() && polished.Severity == f.Severity {
		polished.Minimal, polished.Variants = true, f.Variants
		f = polished
	}
	scratch := f
	f.Matters = shrink.Matters(requestsOnly(f.Run.Scenario), s.goal(&scratch))
	if f.tiesVary {
		f.Message = withRemark(f.Message, "The target answers this scenario in more than one way, so it does not fail every time.")
	}
	return f
}
