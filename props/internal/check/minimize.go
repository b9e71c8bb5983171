package check

import (
	"context"
	"slices"
	"time"

	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/shrink"
	"github.com/snag/snag/props/scenario"
)

// ShrinkTime is how long one command may spend on shrinking.
const ShrinkTime = time.Minute

// A shrinker keeps a violation alive through ever smaller scenarios.
type shrinker struct {
	*Judge
	ctx       context.Context
	keepSetup bool
	err       error
}

// Minimize shrinks a failure until the context ends, and says which of its values matter.
func (j *Judge) Minimize(ctx context.Context, failure Outcome) (Finding, error) {
	s := shrinker{Judge: j, ctx: ctx}
	f := s.polish(s.minimize(newFinding(failure)))
	return f, s.err
}

func (s *shrinker) stopped() bool { return s.err != nil || s.ctx.Err() != nil }

// goal accepts the candidates that break the finding's rule in its way, and records the latest in it.
func (s *shrinker) goal(f *Finding) shrink.Goal {
	c, want := s.court(f.Run.Scenario), f.Violation
	only := slices.DeleteFunc(slices.Clone(c.rules), func(r rule.Rule) bool { return r.Name != want.Rule })
	return shrink.Goal{KeepSetup: s.keepSetup, Stop: s.stopped, Fails: func(candidate scenario.Scenario) bool {
		if want.Rule == wanted {
			candidate = WithWants(candidate)
		}
		outcome, err := c.try(candidate, nil, only)
		if err != nil {
			s.err = err
			return false
		}
		same := outcome.Failed() && outcome.Violations[0].Rule == want.Rule && outcome.Violations[0].Kind == want.Kind
		if same && f.Cause != "" && !f.hangs() {
			// A rare cause would otherwise slip into a common one that breaks the rule in the same way.
			cause, _ := s.subject.Cause(outcome.Run, outcome.Violations[0])
			same = cause == f.Cause
		}
		if same {
			f.Run, f.Violation = outcome.Run, outcome.Violations[0]
		}
		return same
	}}
}

// reduce runs a shrinking method on the finding, starting with the steps up to the one that went wrong.
func (s *shrinker) reduce(f Finding, method func(shrink.Space, scenario.Scenario, shrink.Goal) scenario.Scenario) Finding {
	goal, start := s.goal(&f), bare(f.Run.Scenario)
	if head := start; f.Step+1 < len(start.Steps) && !s.stopped() {
		if head.Steps = head.Steps[:f.Step+1]; goal.Fails(head) {
			start = head
		}
	}
	method(s.court(start).Shrinking, start, goal)
	reduced := newFinding(Outcome{Run: f.Run, Violations: []rule.Violation{f.Violation}})
	reduced.Case = f.Case
	return reduced
}

// reconsider applies every rule, since an earlier violation is nearer to the cause.
// A failure that does not come back is a finding of its own kind.
func (s *shrinker) reconsider(f Finding) Finding {
	if s.stopped() || f.hangs() || f.Rule == deterministic || f.Rule == wanted {
		return f
	}
	outcome, err := s.Examine(bare(f.Run.Scenario))
	switch {
	case err != nil:
		s.err = err
	case outcome.Skipped != nil:
	case outcome.Failed():
		next := newFinding(outcome)
		next.Case = f.Case
		return next
	case f.Rule == responds:
		f.Message += "\nThis did not happen when the scenario was played again, so earlier scenarios may have a part in it."
	default:
		f.Message += "\nThis did not happen when the scenario was played again."
		f.Rule, f.Kind, f.Traits, f.Severity = deterministic, twoAnswers, nil, rule.Ordinary
	}
	return f
}

// prune is the quick first cut that sorts failures before they are minimized.
func (s *shrinker) prune(f Finding) Finding {
	f = s.reconsider(f)
	if s.name(&f); f.Cause == "" { // a cause sorts them better, and for less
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
		if f = s.reconsider(shrunk); f.Rule == shrunk.Rule && f.Kind == shrunk.Kind {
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
	run := f.Run.On(&s.court(f.Run.Scenario).bench)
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

// polish spends many tries on a finding that will be reported, and works out which of its values matter.
func (s *shrinker) polish(f Finding) Finding {
	if !f.Minimal || f.hangs() || f.Rule == deterministic {
		return f
	}
	// The last resorts leap far enough to land on another bug, so their result must pass for the same.
	polished := s.reconsider(s.reduce(f, shrink.Space.Polish))
	if s.name(&polished); !s.stopped() && polished.Cause == f.Cause && polished.Rule == f.Rule && polished.Kind == f.Kind && polished.Severity == f.Severity {
		polished.Minimal, polished.Variants = true, f.Variants
		f = polished
	}
	scratch := f
	f.Matters = shrink.Matters(bare(f.Run.Scenario), s.goal(&scratch))
	return f
}
