// Package check generates, plays, judges and shrinks scenarios, and groups the failures
// by cause. It is handed its worlds, and knows no world, rule or fault in particular.
package check

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A Judge plays scenarios on one session of a target and applies the rules. It serves one goroutine.
type Judge struct {
	worlds    world.List
	subject   world.Subject
	session   target.Session
	selection Selection
	checkers  map[string]*worldChecker
	// drawn is the last generated case, if it passed. The next one reuses its memory.
	drawn world.Case
}

// A worldChecker applies the selected rules of one world.
type worldChecker struct {
	*world.World
	bench rule.Bench
	rules []rule.Rule
	// Each turn has the cheap rules and one costly rule or batch.
	turns [][]rule.Rule
	// drawnTurns leave out the rule for wants, which a generated scenario does not have.
	drawnTurns [][]rule.Rule
}

// An Outcome is a judged scenario.
type Outcome struct {
	World *world.World
	// Run is the one that the violations are about. It is usually that of the
	// scenario given, but may be that of one which a rule derived from it.
	Run *rule.Run
	// Violations are ordered by step, then severity: the first is the one to fix first.
	Violations []rule.Violation
	// Skipped is why the target did not play the scenario, or nil.
	Skipped error
}

// Failed reports whether a rule was broken.
func (o Outcome) Failed() bool { return len(o.Violations) > 0 }

// NewJudge opens a session, which lasts until Close or the end of the context.
func NewJudge(ctx context.Context, worlds world.List, subject world.Subject, selection Selection) (*Judge, error) {
	if subject.Open == nil {
		return nil, errors.New("the target has no Open function")
	}
	session, err := subject.Open(ctx)
	if err != nil {
		return nil, err
	}
	return &Judge{worlds: worlds, subject: subject, session: session, selection: selection, checkers: map[string]*worldChecker{}}, nil
}

// Close ends the session.
func (j *Judge) Close() error { return j.session.Close() }

func (j *Judge) checker(s scenario.Scenario) *worldChecker {
	name := s.World()
	if known, ok := j.checkers[name]; ok {
		return known
	}
	w, err := j.worlds.Named(name)
	if err != nil {
		panic(err) // callers hand over the worlds of their scenarios
	}
	c := &worldChecker{World: w, rules: j.selection.of(w), bench: rule.Bench{
		Capabilities: j.subject.Capabilities,
		Session:      j.session,
		Reference:    w.Reference,
		Answers:      w.Answers,
		Admits:       func(s scenario.Scenario) error { return w.Suits(j.subject.Capabilities, s) },
	}}
	c.turns = turnsOf(c.rules)
	c.drawnTurns = turnsOf(slices.DeleteFunc(slices.Clone(c.rules), func(r rule.Rule) bool { return r.Name == wanted }))
	j.checkers[name] = c
	return c
}

func turnsOf(rules []rule.Rule) (turns [][]rule.Rule) {
	batchOf := func(r rule.Rule) string { return cmp.Or(r.Batch, r.Name) }
	only := func(batch string) []rule.Rule {
		return slices.DeleteFunc(slices.Clone(rules), func(r rule.Rule) bool { return r.Costly && batchOf(r) != batch })
	}
	for i, r := range rules {
		if r.Costly && !slices.ContainsFunc(rules[:i], func(earlier rule.Rule) bool { return batchOf(earlier) == batchOf(r) }) {
			turns = append(turns, only(batchOf(r)))
		}
	}
	if turns == nil {
		return [][]rule.Rule{rules}
	}
	return turns
}

// Examine applies every rule. An error means that the target is unusable.
func (j *Judge) Examine(s scenario.Scenario) (Outcome, error) {
	c := j.checker(s)
	outcome, err := c.try(s, c.rules)
	if err != nil || !outcome.Failed() || outcome.Violations[0].Witness == nil {
		return outcome, err
	}
	// The scenario that the rule derived is reported instead if it breaks a simpler rule.
	simpler, err := c.try(*outcome.Violations[0].Witness, c.rules)
	simpler.Violations = slices.DeleteFunc(simpler.Violations, func(v rule.Violation) bool { return v.Witness != nil || v.Rule == wanted })
	if err == nil && simpler.Failed() {
		return simpler, nil
	}
	return outcome, err
}

// Screen applies the cheap rules, and the costly ones whose turn it is.
func (j *Judge) Screen(s scenario.Scenario, turn int) (Outcome, error) {
	c := j.checker(s)
	return c.try(s, c.turns[turn%len(c.turns)])
}

// screenDrawn is Screen for the case that the draws give. Unless that fails, its run is good only until the next call.
func (j *Judge) screenDrawn(w *world.World, draws *gen.Rand, options world.Options, turn int) (Outcome, error) {
	if w.GenerateWithReplies == nil {
		s := w.Generate(draws, options)
		c := j.checker(s)
		return c.try(s, c.drawnTurns[turn%len(c.drawnTurns)])
	}
	j.drawn = w.GenerateWithReplies(draws, options, j.drawn)
	c := j.checker(j.drawn.Scenario)
	run := c.play(j.drawn.Scenario)
	run.Expect(j.drawn.Replies)
	outcome, err := c.judge(run, c.drawnTurns[turn%len(c.drawnTurns)])
	if outcome.Failed() {
		j.drawn = world.Case{}
	}
	return outcome, err
}

func (c *worldChecker) applies(name string) bool {
	return slices.ContainsFunc(c.rules, func(r rule.Rule) bool { return r.Name == name })
}

func (c *worldChecker) try(s scenario.Scenario, rules []rule.Rule) (Outcome, error) {
	return c.judge(c.play(s), rules)
}

// notAdmitted is why a scenario was not sent to a target.
type notAdmitted struct{ error }

func (notAdmitted) Unwrap() error { return errors.ErrUnsupported }

func (c *worldChecker) play(s scenario.Scenario) *rule.Run {
	if err := c.bench.Admits(s); err != nil {
		return &rule.Run{Scenario: s, Err: notAdmitted{err}, FailedStep: -1}
	}
	run := c.bench.Play(s)
	run.Confirm()
	return run
}

func (c *worldChecker) judge(run *rule.Run, rules []rule.Rule) (Outcome, error) {
	if errors.Is(run.Err, errors.ErrUnsupported) && run.FailedStep > 0 {
		// What was answered before the step that the target declined still counts.
		answered, err := c.judge(run.AnsweredPart(), rules)
		if err != nil || answered.Failed() {
			return answered, err
		}
	}
	if run.Err != nil {
		return c.judgeUnfinished(run)
	}
	outcome := Outcome{World: c.World, Run: run}
	for _, r := range rules {
		run.SaveMemory()
		violation := r.Check(run)
		if violation != nil {
			violation.Rule = r.ReportedAs()
			outcome.Violations = append(outcome.Violations, *violation)
		}
	}
	if run.Broken != nil {
		broken, err := c.judgeUnfinished(run.Broken)
		if err != nil || broken.Failed() && !outcome.Failed() {
			return broken, err
		}
	}
	slices.SortStableFunc(outcome.Violations, func(a, b rule.Violation) int {
		return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(b.Severity, a.Severity))
	})
	outcome.Violations = firstOfEachRule(outcome.Violations)
	return outcome, nil
}

// firstOfEachRule keeps one violation for a rule and its parts together.
func firstOfEachRule(all []rule.Violation) (kept []rule.Violation) {
	for _, v := range all {
		if !slices.ContainsFunc(kept, func(earlier rule.Violation) bool { return earlier.Rule == v.Rule }) {
			kept = append(kept, v)
		}
	}
	return kept
}

// judgeUnfinished judges a run that did not reach its end.
func (c *worldChecker) judgeUnfinished(run *rule.Run) (Outcome, error) {
	violation, err := unanswered(run)
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return Outcome{World: c.World, Skipped: err}, nil
	case err != nil:
		return Outcome{}, err
	case c.applies(responds):
		return Outcome{World: c.World, Run: run, Violations: []rule.Violation{violation}}, nil
	}
	return Outcome{World: c.World, Skipped: run.Err}, nil
}

// Describe gives a reply in a few words.
func Describe(reply target.Reply) string {
	reply.Reason, reply.Code, reply.Why = "", "", nil
	if reply.Verdict != "" && reflect.DeepEqual(reply, target.Reply{Verdict: reply.Verdict}) {
		return string(reply.Verdict)
	}
	text, _ := json.Marshal(reply)
	runes := []rune(string(text))
	if len(runes) > 300 {
		return string(runes[:300]) + "…"
	}
	return string(text)
}
