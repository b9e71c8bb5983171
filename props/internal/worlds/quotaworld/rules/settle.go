package rules

import (
	"slices"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
)

const (
	// shortPause, added to the delay, outlasts a scheduler's usual wait between two tries.
	shortPause = 60_000
	// longPause outlasts its timeouts. It is spent only before an ask is called stuck.
	longPause = 2 * 3_600_000
	// maxRounds bounds settling. A scenario that needs more is not judged at rest.
	maxRounds = 500
)

// A settling is what happened when a scenario's cluster was left alone: round after round of victims
// exiting and being asked for again, time passing, and a schedule step.
type settling struct {
	*audit
	// run is the scenario with those steps added, or nil if nothing waited.
	run    *rule.Run
	rounds int
	// asks counts those that the scenario left, and victims those that were preempted since.
	asks, victims int
	last          string // the latest preemption, in words
	nextID        int64

	unplaced, starved *rule.Violation
}

// Settled returns the run with its settling steps, if the named rule judges those, and otherwise the run itself.
func Settled(run *rule.Run, name string) *rule.Run {
	if name != preemptionStops.Name && name != fittingRequestIsPlaced.Name && name != starvedAreServed.Name {
		return run
	}
	s := rule.Shared(run, settle)
	if s.run == nil || s.run.Err != nil {
		return run
	}
	return s.run
}

func settle(run *rule.Run) *settling {
	s := &settling{audit: rule.Shared(run, auditRun)}
	if s.lost || len(s.Asks(books.Waiting)) == 0 || len(s.Nodes) == 0 || !world.Takes(run.Capabilities, "schedule") || !world.Takes(run.Capabilities, "advance") {
		return s
	}
	s.run = run.Continue()
	if s.run == nil {
		return s
	}
	s.audit = newAudit(run) // Continue may have played the scenario again, with other ties
	for i, step := range s.run.Scenario.Steps {
		s.follow(i, step, s.run.Replies[i].Report, nil)
		if step.Request != nil {
			s.nextID = max(s.nextID, step.Request.Ask+step.Request.Count)
		}
	}
	s.asks = len(s.Asks())
	for _, pause := range []int64{shortPause, longPause} {
		s.unplaced, s.starved = nil, nil
		if !s.comesToRest(pause) {
			break
		}
		s.index = len(run.Replies) - 1
		s.unplaced, s.starved = s.findUnplaced(), s.findStarved()
		if s.unplaced == nil && s.starved == nil {
			break
		}
	}
	return s
}

// churns reports whether preemption is taken to go on for ever. Any ask may have to make way a few times over.
func (s *settling) churns() bool { return s.victims > 4*s.asks+8 }

func (s *settling) comesToRest(pause int64) bool {
	for quiet := 0; quiet < 2 && len(s.Asks(books.Waiting)) > 0; s.rounds++ {
		changed, ok := s.round(pause)
		if !ok || s.churns() || s.rounds == maxRounds {
			return false
		}
		quiet++
		if changed {
			quiet = 0
		}
		if quiet > 0 {
			pause = shortPause
		}
	}
	return true
}

func (s *settling) round(pause int64) (changed, ok bool) {
	steps := []scenario.Step{{Advance: &scenario.Advance{By: s.Preemption.Delay + pause}}, {Schedule: &struct{}{}}}
	if len(s.Asks(books.Exiting)) > 0 {
		changed, steps = true, slices.Insert(steps, 0, scenario.Step{Exit: &struct{}{}})
	}
	for i := 0; i < len(steps); i++ {
		if !world.Takes(s.capabilities, steps[i].Kind()) {
			return false, false
		}
		reply, answered := s.run.Extend(steps[i])
		if !answered {
			return false, false
		}
		for _, d := range Decisions(reply.Report) {
			changed = changed || !takesNoRoom(d)
			steps = append(steps, s.askAgain(d)...)
		}
		s.follow(len(s.run.Replies)-1, steps[i], reply.Report, nil)
	}
	return changed, !s.lost
}

// Decisions returns those of a report that may be nil.
func Decisions(report *books.Report) []books.Decision {
	if report == nil {
		return nil
	}
	return report.Decisions
}

// askAgain returns the request that replaces the victim of a decision, if it has one that is in no gang.
func (s *settling) askAgain(d books.Decision) []scenario.Step {
	victim := s.Ask(d.Ask)
	if d.Action != books.Preempt || victim == nil || victim.Gang {
		return nil
	}
	s.victims, s.nextID, s.last = s.victims+1, s.nextID+1, taking(victim, s.Ask(d.For))
	return []scenario.Step{{Request: &scenario.Request{
		Ask: s.nextID - 1, Count: 1, App: victim.App, Queue: victim.Queue.Name, User: victim.User, Size: victim.Size, Priority: victim.Priority, Node: victim.PinnedTo,
	}}}
}

var preemptionStops = rule.Rule{
	Name: "preemption-stops",
	Doc:  "Under constant demand, preemption stops. While the cluster settles, each victim that is in no gang is asked for again.",
	Check: func(run *rule.Run) *rule.Violation {
		s := rule.Shared(run, settle)
		if !s.churns() {
			return nil
		}
		return rule.Broken(len(run.Replies)-1, "preemption never stops", "left alone under constant demand, the cluster went on preempting: %d victims among %d asks in %d rounds; most recently, %s",
			s.victims, s.asks, s.rounds, s.last).As(rule.Severe)
	},
}
