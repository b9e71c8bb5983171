// Package check is the loop: generate, play, judge, shrink, and group what is
// left by its cause. It knows no world, rule or fault in particular.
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
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A Judge plays scenarios on one session of a target and applies the rules. It serves one goroutine.
type Judge struct {
	subject   world.Subject
	session   target.Session
	selection Selection
	courts    map[string]*court
}

// A court is a judge's equipment for one world.
type court struct {
	*world.World
	bench rule.Bench
	rules []rule.Rule
	// Each turn has the cheap rules and one costly rule or batch.
	turns [][]rule.Rule
}

// An Outcome is a judged scenario.
type Outcome struct {
	// Run is the one that the violations are about. It is usually that of the
	// scenario given, but may be that of one which a rule derived from it.
	Run *rule.Run
	// Violations are ordered by step, then severity: the first is the one to mend first.
	Violations []rule.Violation
	// Skipped is why the target did not play the scenario, or nil.
	Skipped error
}

// Failed reports whether a rule was broken.
func (o Outcome) Failed() bool { return len(o.Violations) > 0 }

// NewJudge opens a session, which lasts until Close or the end of the context.
func NewJudge(ctx context.Context, subject world.Subject, selection Selection) (*Judge, error) {
	if subject.Open == nil {
		return nil, errors.New("the target has no Open function")
	}
	session, err := subject.Open(ctx)
	if err != nil {
		return nil, err
	}
	return &Judge{subject, session, selection, map[string]*court{}}, nil
}

// Close ends the session.
func (j *Judge) Close() error { return j.session.Close() }

func (j *Judge) court(s scenario.Scenario) *court {
	name := s.World()
	if known := j.courts[name]; known != nil {
		return known
	}
	w, err := catalog.World(name)
	if err != nil {
		panic(err) // a scenario that was parsed or generated has a world
	}
	c := &court{World: w, rules: j.selection.of(w), bench: rule.Bench{
		Capabilities: j.subject.Capabilities,
		Session:      j.session,
		Reference:    w.Reference,
		Answers:      w.Answers,
		Admits:       func(s scenario.Scenario) error { return w.Suits(j.subject.Capabilities, s) },
	}}
	c.turns = turnsOf(c.rules)
	j.courts[name] = c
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
	c := j.court(s)
	return c.settle(c.try(s, nil, c.rules))
}

// Screen applies the cheap rules, and the costly ones whose turn it is.
func (j *Judge) Screen(s scenario.Scenario, turn int) (Outcome, error) { return j.screen(s, nil, turn) }

// screenDrawn is Screen for the case that the draws give.
func (j *Judge) screenDrawn(w *world.World, draws *gen.Rand, options world.Options, turn int) (Outcome, error) {
	if w.Rehearse == nil {
		return j.Screen(w.Generate(draws, options), turn)
	}
	s, expected := w.Rehearse(draws, options)
	return j.screen(s, expected, turn)
}

func (j *Judge) screen(s scenario.Scenario, expected []target.Reply, turn int) (Outcome, error) {
	c := j.court(s)
	return c.try(s, expected, c.turns[turn%len(c.turns)])
}

// settle follows the first violation to its witness, if a plainer rule condemns that.
func (c *court) settle(outcome Outcome, err error) (Outcome, error) {
	if err != nil || !outcome.Failed() || outcome.Violations[0].Witness == nil {
		return outcome, err
	}
	plainer, err := c.try(*outcome.Violations[0].Witness, nil, c.rules)
	plainer.Violations = slices.DeleteFunc(plainer.Violations, func(v rule.Violation) bool { return v.Witness != nil || v.Rule == wanted })
	if err == nil && plainer.Failed() {
		return plainer, nil
	}
	return outcome, err
}

// try plays and judges a scenario. Expected holds the reference's replies, if they are known.
func (c *court) try(s scenario.Scenario, expected []target.Reply, rules []rule.Rule) (Outcome, error) {
	if err := c.bench.Admits(s); err != nil {
		return Outcome{Skipped: err}, nil //nolint:nilerr // reported as a skip
	}
	run := c.bench.Play(s)
	if run.Confirm(); errors.Is(run.Err, errors.ErrUnsupported) && run.FailedStep > 0 {
		// What was answered before the step that the target declined still counts.
		s.Steps = s.Steps[:run.FailedStep]
		if answered, err := c.try(s, nil, rules); err != nil || answered.Failed() {
			return answered, err
		}
	}
	if run.Err != nil {
		return c.stopped(run)
	}
	if expected != nil {
		run.Expect(expected)
	}
	outcome := Outcome{Run: run}
	for _, r := range rules {
		if violation := r.Check(run); violation != nil {
			violation.Rule = r.Name
			outcome.Violations = append(outcome.Violations, *violation)
		}
	}
	if run.Broken != nil {
		if broken, err := c.stopped(run.Broken); err != nil || broken.Failed() && !outcome.Failed() {
			return broken, err
		}
	}
	slices.SortStableFunc(outcome.Violations, func(a, b rule.Violation) int {
		return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(b.Severity, a.Severity))
	})
	return outcome, nil
}

// stopped judges a run that did not reach its end.
func (c *court) stopped(run *rule.Run) (Outcome, error) {
	violation, err := unanswered(run)
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return Outcome{Skipped: err}, nil
	case err != nil:
		return Outcome{}, err
	case slices.ContainsFunc(c.rules, func(r rule.Rule) bool { return r.Name == responds }):
		return Outcome{Run: run, Violations: []rule.Violation{violation}}, nil
	}
	return Outcome{Skipped: run.Err}, nil
}

// Describe gives a reply in a few words.
func Describe(reply target.Reply) string {
	reply.Reason, reply.Why = "", nil
	if reply.Verdict != "" && reflect.DeepEqual(reply, target.Reply{Verdict: reply.Verdict}) {
		return string(reply.Verdict)
	}
	text, _ := json.Marshal(reply)
	if runes := []rune(string(text)); len(runes) > 300 {
		return string(runes[:300]) + "…"
	}
	return string(text)
}
