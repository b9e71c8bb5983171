package fair

import (
	"slices"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/scale"
)

// claimDelay is four node heartbeats, in ms: time for a claimant to be given
// what was killed for it.
const claimDelay = 4000

// Monitor implements cluster.Scheduler. It kills the containers whose wait is
// over, recomputes the shares, and warns victims for the apps that are starved.
func (s *Scheduler) Monitor() cluster.Preemption {
	p, root := s.config.Preemption, s.state.Queues[0]
	done := cluster.Preemption{Killed: s.killDue()}
	root.Own.entry.Share = s.state.Total
	s.divide(root)
	for _, a := range s.state.Apps {
		a.Own.fairOwed, a.Own.minOwed, a.Own.marked = resource.Vector{}, resource.Vector{}, resource.Vector{}
	}
	if p == nil || 100*scale.Largest(s.state.Total, root.Used) <= p.Utilization {
		return done
	}
	for _, w := range s.warnings {
		w.victim.Holder.Own.marked = w.victim.Holder.Own.marked.Add(w.victim.Size)
	}
	var starved []*app
	for _, leaf := range s.state.Queues {
		if len(leaf.Children) == 0 {
			starved = append(starved, s.starvedApps(leaf)...)
		}
	}
	earlier := len(s.warnings)
	for _, a := range starved {
		if s.state.Now >= a.Own.nextCheck {
			s.preemptFor(a)
			a.Own.nextCheck = s.state.Now + p.Wait + claimDelay + p.Recheck
		}
	}
	for _, w := range s.warnings[earlier:] {
		done.Warned = append(done.Warned, w.victim.ID)
	}
	return done
}

func (s *Scheduler) killDue() (killed []int64) {
	// List them all first: killing an AM takes its app's other containers along.
	var due []*container
	for _, w := range s.warnings {
		if !w.victim.Gone && s.state.Now-w.at >= s.config.Preemption.Wait {
			due, killed = append(due, w.victim), append(killed, w.victim.ID)
		}
	}
	for _, c := range due {
		s.state.Kill(c)
	}
	s.warnings = slices.DeleteFunc(s.warnings, func(w warning) bool { return w.victim.Gone })
	return killed
}

// starvedApps works out what each app of a leaf is owed, and returns those owed
// anything, in a buffer.
func (s *Scheduler) starvedApps(leaf *queue) []*app {
	now, config := s.state.Now, &leaf.Own
	remainder := scale.Positive(config.Min.Min(leaf.Used.Add(leaf.Pending)).Sub(leaf.Used))
	if remainder.IsZero() {
		config.lastAtMin = now
	}
	if !expired(now-config.lastAtMin, config.MinTimeout) {
		remainder = resource.Vector{}
	}
	for _, a := range leaf.Apps {
		due := scale.Down(a.Own.entry.Share, config.Threshold).Min(a.Used.Add(a.Pending))
		if !policyOf(leaf).Below(s.state.Total, a.Used, due) {
			a.Own.lastAtShare = now
		} else if expired(now-a.Own.lastAtShare, config.FairTimeout) {
			a.Own.fairOwed = scale.Positive(due.Sub(a.Used))
			remainder = scale.Positive(remainder.Sub(a.Own.fairOwed))
		}
	}
	apps := s.waitingApps(leaf, func(*app) bool { return true })
	slices.SortFunc(apps, s.appOrder)
	for _, a := range apps {
		if !remainder.IsZero() {
			want := scale.Positive(a.Pending.Sub(a.Own.fairOwed))
			a.Own.minOwed = s.with.Credit(want, remainder)
			remainder = scale.Positive(remainder.Sub(want))
		}
	}
	return slices.DeleteFunc(apps, func(a *app) bool { return a.Own.fairOwed.IsZero() && a.Own.minOwed.IsZero() })
}

func expired(elapsed, timeout int64) bool { return timeout >= 0 && elapsed >= timeout }
