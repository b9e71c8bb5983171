package rules

import (
	"fmt"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// The rules here replay a changed scenario, its twin. Placements depend on ties,
// so they compare only what does not: ideals and fair shares.

var namesDoNotMatter = rule.Rule{
	Name:   "names-do-not-matter",
	Costly: true,
	Doc: "Renaming and reordering queues changes ideals and fair shares only by rounding. " +
		"A snapshot is not reordered if a queue has no guarantee, or under the dominant calculator, where the unit that a tie decides can change which whole vector is picked next.",
	Check: func(run *rule.Run) *rule.Violation {
		return compareTwin(run, twin{
			kind: "names matter", change: "with the queues renamed and, where that is judged, listed in reverse",
			editRound: reverseRound, editShares: reverseFairQueues, name: renamed,
		})
	},
}

var resourcesAreAlike = rule.Rule{
	Name:   "resources-are-alike",
	Costly: true,
	Doc: "A maximum that is the whole cluster behaves like none, and neither resource is special. " +
		"Under the dominant calculator, or drf throughout, swapping memory with vcores swaps the ideals and fair shares.",
	Check: either(
		func(run *rule.Run) *rule.Violation {
			return compareTwin(run, twin{
				kind: "swapping resources changes the result", change: "with memory and vcores swapped",
				editRound: swapRoundResources, editShares: swapFairResources, swapped: true,
			})
		},
		func(run *rule.Run) *rule.Violation {
			return compareTwin(run, twin{
				kind: "a maximum of the whole cluster matters", change: "with no maximum in place of the whole cluster, or the reverse",
				editRound: liftRoundMaxima, editShares: addFairMaxima,
			})
		}),
}

var weightNeverHurts = rule.Rule{
	Name:   "weight-never-hurts",
	Costly: true,
	Doc:    "Raising a queue's weight never lowers its fair share, beyond rounding.",
	Check: func(run *rule.Run) *rule.Violation {
		base := sharesOnly(run)
		if base == nil {
			return nil
		}
		for i, q := range base.Scenario.Fair.Queues {
			raised := base.Scenario.Clone()
			raised.Fair.Queues[i].Weight = 2*q.Weight + scenario.One
			was := figure(lastReply(base), q.Name)
			if was.IsZero() || raised.Check() != nil {
				continue
			}
			replay := run.Replay(raised)
			if replay == nil {
				return nil
			}
			now := figure(lastReply(replay), q.Name)
			if !was.Fits(now.Add(fairSlack(replay))) {
				return about(q.Name, rule.Broken(len(run.Replies)-1, "more weight, less share", "with a weight of %v, %s has a fair share of %v; with %v it has only %v",
					q.Weight, q.Name, was, raised.Fair.Queues[i].Weight, now))
			}
		}
		return nil
	},
}

var unusedResource = rule.Rule{
	Name:   "unused-resource",
	Costly: true,
	Doc:    "Declaring a resource type that no node has and no app wants changes no answer.",
	Check: func(run *rule.Run) *rule.Violation {
		if history.Of(run).Calculator != model.Dominant {
			return nil // YARN allows no third type under the memory calculator
		}
		toggled, declared := run.Scenario, false
		toggled.Setup = schema.Clone(toggled.Setup)
		schema.Walk(&toggled.Setup, func(part schema.Part) {
			if part.Key == "unused_resource" {
				declared = !part.Value.Bool()
				part.Value.SetBool(declared)
			}
		})
		replay := run.Replay(toggled)
		if replay == nil {
			return nil
		}
		replayed := replay.Reader()
		for i, reply := range run.AllReplies() {
			without, with := reply, replayed(i)
			if !declared {
				without, with = with, without
			}
			what := difference(without, with)
			if what != "" {
				return rule.Broken(i, "an unused resource type matters", "declaring a resource type that nobody has or wants changes %s", what)
			}
		}
		return nil
	},
}

func difference(a, b target.Reply) string {
	switch {
	case a.Cluster == nil || b.Cluster == nil:
		if !slices.EqualFunc(a.Order, b.Order, slices.Equal) {
			return fmt.Sprintf("the order from %v to %v", a.Order, b.Order)
		}
	case len(a.Warned) != len(b.Warned):
		return fmt.Sprintf("the number of containers warned from %d to %d", len(a.Warned), len(b.Warned))
	case len(a.Containers) != len(b.Containers):
		return fmt.Sprintf("the number of running containers from %d to %d", len(a.Containers), len(b.Containers))
	case len(a.Queues) == len(b.Queues):
		for i, q := range a.Queues {
			other := b.Queues[i]
			for _, field := range []struct {
				name     string
				was, now resource.Vector
			}{{"usage", q.Used, other.Used}, {"ideal", q.Ideal, other.Ideal}, {"fair share", q.Share, other.Share}} {
				if field.was != field.now {
					return fmt.Sprintf("the %s of %s from %v to %v", field.name, q.Name, field.was, field.now)
				}
			}
		}
	}
	return ""
}

// A twin is a change to a scenario that should leave ideals and shares as they were.
type twin struct {
	kind, change string
	// The edits change a scenario of one round, or one of fair shares, or report that the twin does not apply.
	editRound, editShares func(*scenario.Scenario) bool
	name                  func(string) string // of a queue in the twin, if it changes
	swapped               bool
}

func compareTwin(run *rule.Run, t twin) *rule.Violation {
	if history.Of(run).Has(model.FairShares) {
		base := sharesOnly(run)
		if base != nil {
			return t.compare(run, t.editShares, len(run.Replies)-1, base.Scenario, lastReply(base), fairSlack(base))
		}
		return nil
	}
	for i, step := range run.Scenario.Steps {
		if step.Round != nil {
			alone := scenario.Scenario{Setup: run.Scenario.Setup, Steps: []scenario.Step{step}}
			v := t.compare(run, t.editRound, i, alone, run.Replies[i].Cluster, idealSlack(history.Of(run).Calculator, step.Round))
			if v != nil {
				return v
			}
		}
	}
	return nil
}

func (t twin) compare(run *rule.Run, edit func(*scenario.Scenario) bool, step int, base scenario.Scenario, was *target.Cluster, slack resource.Vector) *rule.Violation {
	changed := base.Clone()
	if !edit(&changed) || changed.Check() != nil {
		return nil
	}
	replay := run.Replay(changed)
	if replay == nil {
		return nil
	}
	now := lastReply(replay)
	for _, q := range was.Queues {
		name := q.Name
		if t.name != nil {
			name = t.name(name)
		}
		before, after := figure(was, q.Name), figure(now, name)
		if t.swapped {
			after.Memory, after.Vcores = after.Vcores, after.Memory
		}
		if near(history.Of(run).Calculator, before, after, slack) {
			continue
		}
		if history.Of(run).Has(model.FairShares) {
			return about(q.Name, rule.Broken(step, t.kind, "%s has a fair share of %v, but %s it has the equal of %v", q.Name, before, t.change, after))
		}
		return about(q.Name, rule.Broken(step, t.kind, "%s has an ideal of %v and the round takes %d containers, but %s the ideal is the equal of %v and it takes %d",
			q.Name, before, len(was.Warned), t.change, after, len(now.Warned)))
	}
	return nil
}

func lastReply(run *rule.Run) *target.Cluster { return run.Reply(len(run.Replies) - 1).Cluster }

// figure returns a queue's ideal or share; a reply has only one of the two.
func figure(state *target.Cluster, queue string) resource.Vector {
	for _, q := range state.Queues {
		if q.Name == queue {
			return q.Ideal.Add(q.Share)
		}
	}
	return resource.Vector{}
}

type sharesRun struct{ *rule.Run }

// sharesOnly replays just the steps that fair shares depend on, and a monitor
// step. It returns nil if there is nothing to share, or nobody to share it.
func sharesOnly(run *rule.Run) *rule.Run {
	return rule.Shared(run, func(run *rule.Run) sharesRun {
		submits := slices.ContainsFunc(run.Scenario.Steps, func(step scenario.Step) bool { return step.Submit != nil })
		if !submits || len(history.Of(run).NodeSizes) == 0 {
			return sharesRun{}
		}
		s := scenario.Scenario{Setup: run.Scenario.Setup}
		for _, step := range run.Scenario.Steps {
			if step.Join != nil || step.Leave != nil || step.Submit != nil || step.Stop != nil {
				s.Steps = append(s.Steps, step)
			}
		}
		s.Steps = append(s.Steps, scenario.Step{Monitor: &struct{}{}})
		return sharesRun{run.Replay(s)}
	}).Run
}

func fairSlack(run *rule.Run) resource.Vector {
	h, weights := history.Of(run), 0.0
	for _, q := range h.Initial {
		weights += q.Weight
	}
	return shareSlack(len(h.Names), weights, h.Moments[len(h.Moments)-1].Total)
}

// idealSlack bounds what the order of tied queues can move: a unit for each
// queue, and under the memory calculator the pool at which its offer rounds to zero.
func idealSlack(calculator model.Calculator, round *scenario.Round) resource.Vector {
	slack, cluster := both(int64(len(round.Queues))), round.Queues[0].Guaranteed
	for _, q := range round.Queues[1:] {
		if calculator == model.MemoryOnly && q.Guaranteed.Memory > 0 {
			slack.Memory += cluster.Memory / q.Guaranteed.Memory / 2
		}
	}
	return slack.Add(model.Down(resource.Vector(cluster), 1e-4))
}
