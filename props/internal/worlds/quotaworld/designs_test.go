package quotaworld_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/quotaworld"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A design is a correct scheduler that makes other choices than the reference.
type design func(*books.Books)

func (d design) Schedule(b *books.Books) { d(b) }

func startOnLastNode(b *books.Books, ask *books.Ask) bool {
	for _, n := range slices.Backward(b.Nodes) {
		if ask.Size.Fits(n.Free()) {
			b.Start(ask, n)
			return true
		}
	}
	return false
}

func strictlyInOrder(b *books.Books) {
	for _, ask := range b.Asks(books.Waiting) {
		if !startOnLastNode(b, ask) {
			return
		}
	}
}

func oneAtATimeToThePoorestQueue(b *books.Books) {
	waiting := b.Asks(books.Waiting)
	slices.SortStableFunc(waiting, func(x, y *books.Ask) int { return cmp.Compare(x.Queue.Used.Of("memory"), y.Queue.Used.Of("memory")) })
	_ = slices.ContainsFunc(waiting, func(ask *books.Ask) bool { return startOnLastNode(b, ask) })
}

// greedyVictims takes the less urgent asks of a node, the oldest first, until there is room. It names no claimant if anonymous.
func greedyVictims(anonymous bool) design {
	return func(b *books.Books) {
		waiting := b.Asks(books.Waiting)
		slices.SortStableFunc(waiting, func(x, y *books.Ask) int { return cmp.Compare(y.Priority, x.Priority) })
		for _, ask := range waiting {
			claimant := ask
			if anonymous {
				claimant = nil
			}
			for _, n := range b.Nodes {
				if ask.State != books.Waiting || startOnLastNode(b, ask) || !b.Preemption.Enabled {
					break
				}
				victims, room := slices.DeleteFunc(b.Asks(books.Running), func(v *books.Ask) bool { return v.Node != n || v.Priority >= ask.Priority }), n.Free()
				for _, victim := range victims {
					room = room.Add(victim.Size)
				}
				for i := 0; ask.Size.Fits(room) && ask.State == books.Waiting; i++ {
					b.Preempt(victims[i], claimant)
					startOnLastNode(b, ask)
				}
			}
		}
	}
}

// placeholders holds room for a gang's members as it comes free, and gives up on a gang that has lost one or waited a minute.
type placeholders map[int64]int64 // the size of each gang

func (p placeholders) Observe(step scenario.Step, _ *books.Books) {
	if step.Request != nil {
		p[step.Request.App] = step.Request.Count
	}
}

func (p placeholders) Schedule(b *books.Books) {
	members := func(ask *books.Ask, states ...books.State) int64 {
		return int64(len(slices.DeleteFunc(b.Asks(states...), func(other *books.Ask) bool { return other.App != ask.App })))
	}
	for _, ask := range b.Asks() {
		broken := ask.Gang && members(ask) < p[ask.App]
		switch {
		case broken && ask.State == books.Running:
			b.Preempt(ask, nil)
		case broken || ask.State == books.Held && b.Now-ask.Since > 60_000:
			b.Reject(ask)
		}
	}
	for _, ask := range b.Asks(books.Waiting) {
		at := slices.IndexFunc(b.Nodes, func(n *books.Node) bool { return ask.Size.Fits(n.Free()) })
		if at >= 0 && ask.Gang {
			b.Hold(ask, b.Nodes[at])
		} else if at >= 0 {
			b.Start(ask, b.Nodes[at])
		}
	}
	for _, ask := range b.Asks(books.Held) {
		if members(ask, books.Held, books.Running) == p[ask.App] {
			b.Start(ask, ask.Node)
		}
	}
}

func TestOtherDesignsRaiseNoAlarm(t *testing.T) {
	of := func(d design, features ...target.Feature) target.Target {
		return target.FromScheduler(func(scenario.Quota) design { return d }, features...)
	}
	byPriority := []target.Feature{target.Priorities, target.PriorityPreemption, target.Backfill, target.NamedResources}
	for name, tgt := range map[string]target.Target{
		"strictly in order":  of(strictlyInOrder, target.NamedResources, target.Resizing),
		"one at a time":      of(oneAtATimeToThePoorestQueue, target.Backfill, target.NestedQueues),
		"greedy victims":     of(greedyVictims(false), byPriority...),
		"victims for nobody": of(greedyVictims(true), byPriority...),
		"placeholders":       target.FromScheduler(func(scenario.Quota) placeholders { return placeholders{} }, target.Gangs, target.Backfill),
	} {
		result, err := check.Search{World: quotaworld.World, Subject: world.Subject{Target: tgt}, Seed: "designs", Cases: 200}.Run(t.Context())
		require.NoError(t, err, name)
		for _, f := range result.Findings {
			assert.Fail(t, name, "%s", f.Scenario())
		}
	}
}
