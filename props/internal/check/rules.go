package check

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/snag/snag/props/internal/edits"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// The names of the rules that every world has.
const (
	responds      = "responds"
	wanted        = "want"
	deterministic = "deterministic"
)

// Rules returns a world's own rules, followed by those that every world has.
func Rules(w *world.World) []rule.Rule {
	return append(slices.Clip(w.Rules), rule.Rule{
		Name: deterministic,
		Doc: "The same scenario gets the same answers. It is played twice on one instance of the target, " +
			"so this also catches state that survives a fresh start.",
		Costly: true,
		Check:  checkDeterministic,
	}, rule.Rule{
		Name:  wanted,
		Doc:   "Every step gets the answer that its want states. Generated scenarios have no wants; pinned ones do.",
		Check: func(run *rule.Run) *rule.Violation { return checkWants(w, run) },
	}, rule.Rule{
		Name: responds,
		Doc: "Every request gets a proper reply in time. A hang, a crash, a malformed reply or an error " +
			"from the target breaks this rule; skipping it skips such scenarios.",
		// The judge applies this one itself, since no rule is shown an unfinished run.
		Check: func(*rule.Run) *rule.Violation { return nil },
	})
}

// A Selection narrows the rules. The zero Selection is all but the opt-in ones.
type Selection struct {
	// Only, if not empty, names the rules to apply besides responds and want.
	Only []string
	Skip []string
	// Also names opt-in rules to apply with the others.
	Also []string
}

// Check refuses a name that no world knows.
func (s Selection) Check(worlds world.List) error {
	var known []string
	for _, w := range worlds {
		for _, r := range Rules(w) {
			known = append(known, r.Name)
		}
	}
	for _, name := range slices.Concat(s.Only, s.Skip, s.Also) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown rule %q; 'snag list rules' names them", name)
		}
	}
	return nil
}

func (s Selection) of(w *world.World) []rule.Rule {
	return slices.DeleteFunc(Rules(w), func(r rule.Rule) bool {
		named := r.NamedIn(s.Only) || r.NamedIn(s.Also)
		chosen := named || len(s.Only) == 0 && !r.OptIn || r.Name == responds || r.Name == wanted
		return !chosen || r.NamedIn(s.Skip)
	})
}

// searches refuses a selection under which a search of the world could find nothing that was asked for.
func (s Selection) searches(w *world.World) error {
	for _, r := range s.of(w) {
		if r.Name != wanted && (len(s.Only) == 0 || r.NamedIn(s.Only)) {
			return nil
		}
	}
	return fmt.Errorf("no rule is left for a search of the %s world; 'snag list rules' gives each rule's world", w.Name)
}

func checkDeterministic(run *rule.Run) (v *rule.Violation) {
	var first, second target.Reply // outside same, since DeepEqual moves them to the heap
	same := func(i int, again target.Reply) bool {
		first, second = run.Replies[i], again
		first.Reason, first.Why, second.Reason, second.Why = "", nil, "", nil
		return sameReply(&first, &second)
	}
	differs := func(i int, again target.Reply) *rule.Violation {
		return rule.Broken(i, twoAnswers, "%s was answered %s, and %s when the scenario was played again",
			run.Scenario.Steps[i].Kind(), Describe(run.Reply(i)), Describe(again))
	}
	if len(run.Replies) > rule.PartSize && run.Replies[0].Cluster == nil {
		run.ReplayInParts(rule.ScriptOf(run.Scenario), func(i int, _ []scenario.Step, replies []target.Reply) bool {
			if !same(i, replies[0]) {
				v = differs(i, replies[0])
			}
			return v == nil
		})
		return v
	}
	again := run.Replay(run.Scenario)
	for i := 0; again != nil && i < len(run.Replies); i++ {
		if !same(i, again.Replies[i]) || !run.Edits.At(i).Equal(again.Edits.At(i)) {
			return differs(i, again.Reply(i))
		}
	}
	return nil
}

// sameReply compares a cluster's state without reflection, which would take a tenth of a search.
func sameReply(a, b *target.Reply) bool {
	first, second := a.Cluster, b.Cluster
	if first == nil || second == nil {
		return reflect.DeepEqual(a, b)
	}
	return first.Runaway == second.Runaway && slices.Equal(first.Nodes, second.Nodes) && slices.Equal(first.Queues, second.Queues) &&
		slices.Equal(first.Containers, second.Containers) && slices.Equal(first.Reservations, second.Reservations) &&
		slices.Equal(first.Warned, second.Warned) && slices.Equal(first.Killed, second.Killed) && slices.Equal(first.Proposals, second.Proposals) &&
		slices.EqualFunc(first.Apps, second.Apps, func(a, b target.App) bool { return edits.SameApp(&a, &b) }) && slices.EqualFunc(a.Order, b.Order, slices.Equal)
}

const twoAnswers = "answers in two ways"

func checkWants(w *world.World, run *rule.Run) *rule.Violation {
	for i := range run.Scenario.Steps {
		if reflect.ValueOf(&run.Scenario.Steps[i].Want).Elem().IsZero() {
			continue
		}
		step := run.Scenario.Steps[i]
		got := w.Want(run, i)
		if meets(got, step.Want) {
			continue
		}
		answer := schema.Inline(&got)
		if reflect.ValueOf(got).IsZero() {
			answer = "no such answer"
		}
		reason := run.Replies[i].Explain()
		if reason != "" {
			answer += " (" + reason + ")"
		}
		return rule.Broken(i, "not what the file wants", "%s: want %s, got %s", step.Kind(), schema.Inline(&step.Want), answer).As(rule.Minor)
	}
	return nil
}

// meets compares the fields that a want states.
func meets(got, want scenario.Want) bool {
	for field, stated := range reflect.ValueOf(want).Fields() {
		if !stated.IsZero() && !reflect.DeepEqual(stated.Interface(), reflect.ValueOf(got).FieldByIndex(field.Index).Interface()) {
			return false
		}
	}
	return true
}

// unanswered turns a run that stopped early into a violation, or returns the error if that is no finding.
func unanswered(run *rule.Run) (rule.Violation, error) {
	failure, ok := errors.AsType[*target.Failure](run.Err)
	if !ok {
		return rule.Violation{}, run.Err
	}
	request := run.Scenario.World()
	if run.FailedStep >= 0 {
		request = run.Scenario.Steps[run.FailedStep].Kind()
	}
	violation := rule.Broken(run.FailedStep, string(failure.Kind), "%s on %s: %s", failure.Kind, request, strings.TrimSpace(failure.Detail))
	violation.Rule = responds
	return *violation.As(rule.Severe), nil
}
