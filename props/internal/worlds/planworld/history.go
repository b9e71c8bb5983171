package planworld

import (
	"math"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/core/timeline"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/scenario"
)

// A holding is a reservation that stands for a load. The zero holding is none.
type holding struct{ *scenario.Reservation }

// load is worked out each time, since keeping it for every step would take more memory than the plan.
func (h holding) load() timeline.Timeline {
	load, _ := h.fold()
	return load
}

func (h holding) fold() (timeline.Timeline, error) {
	if h.Reservation == nil {
		return timeline.Timeline{}, nil
	}
	var room [3]timeline.Interval
	return timeline.Fold(h.Period, appendIntervals(room[:0], h.Reservation)...)
}

// An event is what one step did to the plan, going by the target's own verdict.
type event struct {
	*scenario.Step
	accepted bool
	// Held is the reservation with the step's id before the step, and asked is what an add or update asked for.
	held, asked holding
	capacity    resource.Vector // after the step
}

// A history has one event for each step, up to the first whose effect is
// unknown: one that evicts or archives, or an accepted invalid request.
type history []event

func historyOf(run *rule.Run) history { return rule.Shared(run, buildHistory) }

func buildHistory(run *rule.Run) history {
	events := make(history, 0, len(run.Replies))
	live, capacity := map[int64]holding{}, vector(run.Scenario.Plan.Capacity)
	for i, reply := range run.Replies {
		step := &run.Scenario.Steps[i]
		e, plausible := event{Step: step, accepted: reply.Verdict == scenario.Accepted}, true
		switch r := reservationOf(step); {
		case r != nil:
			e.held, e.asked = live[r.ID], holdingOf(run.Scenario.Plan, r)
			plausible = e.asked.Reservation != nil && (e.held.Reservation == nil) == (step.Add != nil)
			if e.accepted {
				live[r.ID] = e.asked
			}
		case step.Delete != nil:
			e.held = live[step.Delete.ID]
			if e.accepted {
				delete(live, step.Delete.ID)
			}
		case step.SetCapacity != nil:
			plausible = !vector(*step.SetCapacity).HasNegative()
			if e.accepted {
				capacity = vector(*step.SetCapacity)
			}
		case definitionOf(step) != nil:
			plausible = e.placing(run.Scenario.Plan, live, reply)
		case !removesNothing(reply):
			return events
		}
		if e.accepted && !plausible {
			return events
		}
		e.capacity = capacity
		events = append(events, e)
	}
	return events
}

// holdingOf returns the zero holding for a request that stands for no load.
func holdingOf(p *scenario.Plan, r *scenario.Reservation) holding {
	if r.Period > 0 && p.MaxPeriod%r.Period != 0 {
		return holding{}
	}
	_, err := holding{r}.fold()
	if err != nil || len(r.Intervals) == 0 {
		return holding{}
	}
	return holding{r}
}

// A ledger sums holdings, in all and by user.
type ledger struct {
	total timeline.Load
	users map[string]*timeline.Load
}

func (l *ledger) of(user string) *timeline.Load {
	if l.users[user] == nil {
		if l.users == nil {
			l.users = map[string]*timeline.Load{}
		}
		l.users[user] = &timeline.Load{}
	}
	return l.users[user]
}

func (l *ledger) remove(h holding) {
	if h.Reservation != nil {
		load := h.load()
		l.total.Remove(load)
		l.of(h.User).Remove(load)
	}
}

func (l *ledger) add(h holding) {
	if h.Reservation != nil {
		l.addLoad(h.User, h.load())
	}
}

func (l *ledger) addLoad(user string, load timeline.Timeline) {
	l.total.Add(load)
	l.of(user).Add(load)
}

func (l *ledger) overflows(h holding) bool {
	_, over := l.total.Exceeds(h.load(), resource.Vector{Memory: math.MaxInt64, Vcores: math.MaxInt64})
	return over
}
