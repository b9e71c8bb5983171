package rules

import (
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/target"
)

// A heartbeat is what one node's heartbeat gave out.
type heartbeat struct {
	*history.Moment
	order
	node *target.Node // a copy, as it is after the heartbeat
	// given are the containers started, apart from one that the node was reserved for.
	given []target.Container
	// earlier is the node's reservation before the heartbeat, if any. It was fulfilled, kept or dropped.
	earlier         *target.Container
	fulfilled, kept bool
	// reserved is a reservation that the heartbeat made, if any.
	reserved *target.Container
	// released are the reservations of other nodes that it gave up.
	released []target.Container
	// waited says that a reservation of the request of reserved has been kept at an earlier heartbeat.
	waited bool
	// claimed says that room on the node may be held for the claimant of a preemption.
	claimed bool
	// offSwitch counts what was given or reserved for requests that are not rack-local.
	offSwitch int64
}

func heartbeats(run *rule.Run) []heartbeat {
	return rule.Shared(run, func(run *rule.Run) []heartbeat {
		h, claims := history.Of(run), claimsOf(run)
		all := make([]heartbeat, 0, len(h.Moments)/2)
		var monitored *target.Cluster
		hadVictims := map[int64]bool{}                                // by node
		rackLocal, waited := map[[2]int64]bool{}, map[[2]int64]bool{} // by app and priority
		for m := range h.All() {
			switch {
			case m.Monitor != nil:
				monitored = h.KeepQueuesAndApps(m)
				for _, c := range history.FindContainers(m.Before, m.After.Warned) {
					hadVictims[c.Node] = true
				}
			case m.Ask != nil && (m.Ask.RackLocal || len(rackLocal) > 0):
				rackLocal[[2]int64{m.Ask.App, m.Ask.Priority}] = m.Ask.RackLocal
			case m.Heartbeat != nil && history.FindNode(m.After, m.Heartbeat.Node) != nil:
				b := heartbeat{Moment: m, order: order{viewAfter(h, m), monitored, m.Started, hadVictims[m.Heartbeat.Node]}, claimed: claims.mayHoldRoom[m.Index]}
				b.read(rackLocal)
				if b.kept {
					waited[[2]int64{b.earlier.App, b.earlier.Priority}] = true
				}
				b.waited = b.reserved != nil && waited[[2]int64{b.reserved.App, b.reserved.Priority}]
				all = append(all, b)
			}
		}
		return all
	})
}

func sameRequest(a, b *target.Container) bool { return a.App == b.App && a.Priority == b.Priority }

// copyOf keeps an item of a state's list, or nil, beyond the visit of its moment.
func copyOf[T any](item *T) *T {
	if item == nil {
		return nil
	}
	return new(*item)
}

func (b *heartbeat) read(rackLocal map[[2]int64]bool) {
	id := b.Heartbeat.Node
	b.node, b.given = copyOf(history.FindNode(b.After, id)), b.Started
	b.earlier, b.reserved = copyOf(reservationOn(b.Before, id)), copyOf(reservationOn(b.After, id))
	if b.earlier != nil {
		at := slices.IndexFunc(b.given, func(c target.Container) bool { return sameRequest(&c, b.earlier) })
		b.fulfilled = at >= 0
		// A container of the same request may also have come from a claim, and then leaves the reservation standing.
		b.kept = (!b.fulfilled || b.claimed) && b.reserved != nil && sameRequest(b.reserved, b.earlier)
		if b.fulfilled {
			b.given = slices.Delete(slices.Clone(b.given), at, at+1)
		}
		if b.kept {
			b.reserved = nil
		}
	}
	b.released = slices.DeleteFunc(slices.Clone(b.Unreserved), func(c target.Container) bool { return c.Node == id })
	for _, c := range b.decisions() {
		if !rackLocal[[2]int64{c.App, c.Priority}] {
			b.offSwitch++
		}
	}
}

// decisions lists what was given, and then what was reserved.
func (b *heartbeat) decisions() []target.Container {
	if b.reserved == nil {
		return b.given
	}
	return append(slices.Clip(b.given), *b.reserved)
}

// freeAtStart is the room that the heartbeat had to give out.
func (b *heartbeat) freeAtStart() resource.Vector { return b.free(b.node).Add(total(b.given)) }

// eachHeartbeat makes a check of one that looks at a heartbeat.
func eachHeartbeat(check func(*heartbeat) *rule.Violation) func(*rule.Run) *rule.Violation {
	return func(run *rule.Run) *rule.Violation {
		return firstOf(heartbeats(run), func(b *heartbeat) *rule.Violation {
			b.Visit(b.Moment)
			return check(b)
		})
	}
}

var heartbeatLimits = rule.Rule{
	Name: "heartbeat-limits",
	Doc: "One heartbeat gives out no more than its settings allow. They are max_assignments and max_offswitch, or assign_multiple, " +
		"dynamic_assign and max_assign. A container for which the node was reserved or preempted does not count.",
	Check: eachHeartbeat(func(b *heartbeat) *rule.Violation {
		limits, decisions := b.PerHeartbeat, b.decisions()
		switch {
		case b.claimed || len(decisions) < 2:
		case limits.Containers != model.None && int64(len(decisions)) > limits.Containers:
			return rule.Broken(b.Index, "too many containers in one heartbeat", "node %d started or reserved %d containers in one heartbeat; the settings allow %d",
				b.node.ID, len(decisions), limits.Containers)
		case limits.OffSwitch != model.None && b.offSwitch > limits.OffSwitch:
			return rule.Broken(b.Index, "too many off-switch containers in one heartbeat", "node %d started or reserved %d containers that are not rack-local in one heartbeat; max_offswitch is %d",
				b.node.ID, b.offSwitch, limits.OffSwitch)
		case limits.HalfOfFree && !b.lastCameWithinHalf():
			return rule.Broken(b.Index, "heartbeat goes on past half of the free room", "node %d had %v free, and went on after more than half of that was given out, to %v in all; dynamic_assign is on",
				b.node.ID, b.freeAtStart(), total(b.given))
		}
		return nil
	}),
}

func (b *heartbeat) lastCameWithinHalf() bool {
	given, free := total(b.given), b.freeAtStart()
	if b.reserved != nil {
		return given.Times(2).Fits(free)
	}
	return slices.ContainsFunc(b.given, func(last target.Container) bool { return given.Sub(last.Vector()).Times(2).Fits(free) })
}

// mayStop reports whether the heartbeat has a reason to end other than having served everybody.
func (b *heartbeat) mayStop() bool {
	limits := b.PerHeartbeat
	return b.claimed || b.kept || b.reserved != nil || b.fulfilled ||
		limits.Containers != model.None && int64(len(b.given)) >= limits.Containers ||
		limits.OffSwitch != model.None && b.offSwitch >= limits.OffSwitch ||
		limits.HalfOfFree && !total(b.given).Times(2).Fits(b.freeAtStart())
}

var heartbeatPlacesWhatFits = rule.Rule{
	Name: "heartbeat-places-what-fits",
	Doc: "A heartbeat that is short of its limits leaves no request that it could place, or reserve the node for. " +
		"Excused are an app's later priorities and headroom withheld for a larger request, and in the fair world " +
		"a node on which room may be held for a claimant, reserving one that has had victims, and demand that no monitor step has seen yet.",
	Check: eachHeartbeat(func(b *heartbeat) *rule.Violation {
		if b.mayStop() {
			return nil
		}
		return firstOf(b.Apps, func(a *target.App) *rule.Violation {
			e, ok := b.entitled(a, b.node)
			if !ok {
				return nil
			}
			kind := "heartbeat leaves a request that fits"
			if e.reserve {
				kind = "heartbeat does not reserve the node"
			}
			return about(b.leafName(a.ID), rule.Broken(b.Index, kind, "the heartbeat of node %d ended after %d containers with %v free and no limit reached, though %s %v",
				b.node.ID, len(b.given), b.free(b.node), b.describe(a.ID), e))
		})
	}),
}
