package schedworld_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/schedworld"
	"github.com/snag/snag/props/internal/worlds/schedworld/model"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// plain is a capacity scheduler of another design. It picks the nodes, serves the newest app first, and kills
// without warning, but only victims whose queues keep their guarantees. It has no AMs, user limits or reservations.
type plain struct {
	*model.Model
	// inOrder makes a request that does not fit hold up the rest, and greedy is a bug: preemption ignores guarantees.
	inOrder, greedy bool

	sizes      map[int64]resource.Vector
	nodes      []int64
	apps       []*plainApp
	containers []target.Container
	lastID     int64
}

type plainApp struct {
	id   int64
	leaf int
	asks []target.Ask
}

func (p *plain) app(id int64) *plainApp {
	at := slices.IndexFunc(p.apps, func(a *plainApp) bool { return a.id == id })
	if at < 0 {
		return &plainApp{}
	}
	return p.apps[at]
}

func (p *plain) sum(counts func(target.Container) bool) (sum resource.Vector) {
	for _, c := range p.containers {
		if counts(c) {
			sum = sum.Add(c.Vector())
		}
	}
	return sum
}

func (p *plain) onNode(id int64) resource.Vector {
	return p.sum(func(c target.Container) bool { return c.Node == id })
}

func (p *plain) queue(i int) target.Queue {
	var total resource.Vector
	for _, id := range p.nodes {
		total = total.Add(p.sizes[id])
	}
	return target.Queue{
		Name: p.Names[i], Used: p.sum(func(c target.Container) bool { return p.Within(p.app(c.App).leaf, i) }),
		Guaranteed: model.Down(total, p.Initial[i].GuaranteedPercent), Max: model.Down(total, p.Initial[i].MaxPercent),
	}
}

func (p *plain) nodeFor(a *plainApp, size resource.Vector) (int64, bool) {
	for q := a.leaf; q >= 0; q = p.Parents[q] {
		if !p.queue(q).Used.Add(size).Fits(p.queue(q).Max) {
			return 0, false
		}
	}
	at := slices.IndexFunc(p.nodes, func(id int64) bool { return p.onNode(id).Add(size).Fits(p.sizes[id]) })
	return p.nodes[max(at, 0)], at >= 0
}

func (p *plain) schedule() {
	for _, a := range slices.Backward(p.apps) {
		for i := range a.asks {
			for ask := &a.asks[i]; ask.Count > 0; ask.Count-- {
				node, ok := p.nodeFor(a, ask.Vector())
				if !ok && p.inOrder {
					return
				} else if !ok {
					break
				}
				p.lastID++
				p.containers = append(p.containers, target.Container{ID: p.lastID, App: a.id, Node: node, Priority: ask.Priority, Size: ask.Size})
			}
		}
	}
}

// preempt kills one container, if that makes room for a request within its guarantee. The claimant is served first from then on.
func (p *plain) preempt() (killed []int64) {
	for at, a := range p.apps {
		for i, ask := range a.asks {
			if _, fits := p.nodeFor(a, ask.Vector()); fits || ask.Count == 0 {
				continue
			}
			all := p.containers
			for j, c := range all {
				p.containers = slices.Delete(slices.Clone(all), j, j+1)
				if _, fits := p.nodeFor(a, ask.Vector()); fits && p.isFairTrade(a.leaf, p.app(c.App).leaf, ask.Vector()) {
					a.asks[0], a.asks[i] = a.asks[i], a.asks[0]
					p.apps = append(slices.Delete(p.apps, at, at+1), a)
					return []int64{c.ID}
				}
			}
			p.containers = all
		}
	}
	return nil
}

func (p *plain) isFairTrade(claimant, donor int, size resource.Vector) bool {
	fair := claimant != donor && !p.Initial[donor].Protected
	for q := claimant; !p.Within(donor, q); q = p.Parents[q] {
		fair = fair && (p.greedy || p.queue(q).Used.Add(size).Fits(p.queue(q).Guaranteed))
	}
	for q := donor; !p.Within(claimant, q) && !p.greedy; q = p.Parents[q] {
		fair = fair && p.queue(q).Guaranteed.Fits(p.queue(q).Used)
	}
	return fair
}

func (p *plain) end(ends func(target.Container) bool) {
	p.containers = slices.DeleteFunc(p.containers, ends)
}

func (p *plain) Do(step scenario.Step) (target.Reply, error) {
	state := &target.Cluster{}
	switch {
	case step.Join != nil:
		p.nodes, p.sizes[step.Join.Node] = append(p.nodes, step.Join.Node), resource.Vector(step.Join.Resource)
	case step.Leave != nil:
		p.nodes = slices.DeleteFunc(p.nodes, func(id int64) bool { return id == step.Leave.Node })
		p.end(func(c target.Container) bool { return c.Node == step.Leave.Node })
	case step.Submit != nil:
		p.apps = append(p.apps, &plainApp{id: step.Submit.App, leaf: slices.Index(p.Names, step.Submit.Queue)})
	case step.Ask != nil:
		a := p.app(step.Ask.App)
		a.asks = slices.DeleteFunc(a.asks, func(ask target.Ask) bool { return ask.Priority == step.Ask.Priority })
		a.asks = append(a.asks, target.Ask{Priority: step.Ask.Priority, Count: step.Ask.Count, Size: target.Size(step.Ask.Resource)})
	case step.Finish != nil:
		left := step.Finish.Count
		p.end(func(c target.Container) bool {
			if c.App == step.Finish.App {
				left--
			}
			return c.App == step.Finish.App && left >= 0
		})
	case step.Stop != nil:
		p.end(func(c target.Container) bool { return c.App == step.Stop.App })
		p.apps = slices.DeleteFunc(p.apps, func(a *plainApp) bool { return a.id == step.Stop.App })
	case len(p.nodes) == 0:
	case step.Schedule != nil || step.Heartbeat != nil:
		p.schedule()
	case step.Monitor != nil && p.Preemption.Enabled:
		state.Killed = p.preempt()
	}
	p.describe(state)
	return target.Reply{Cluster: state}, nil
}

func (p *plain) describe(state *target.Cluster) {
	state.Containers = slices.Clone(p.containers)
	for _, id := range p.nodes {
		state.Nodes = append(state.Nodes, target.Node{ID: id, Used: p.onNode(id)})
	}
	for i := range p.Names {
		state.Queues = append(state.Queues, p.queue(i))
	}
	for _, a := range p.apps {
		asks := slices.DeleteFunc(slices.Clone(a.asks), func(ask target.Ask) bool { return ask.Count == 0 })
		slices.SortFunc(asks, func(x, y target.Ask) int { return int(x.Priority - y.Priority) })
		state.Apps = append(state.Apps, target.App{ID: a.id, Active: true, Asks: asks, Used: p.sum(func(c target.Container) bool { return c.App == a.id })})
		for _, ask := range asks {
			for q := a.leaf; q >= 0; q = p.Parents[q] {
				state.Queues[q].Pending = state.Queues[q].Pending.Add(ask.Vector().Times(ask.Count))
			}
		}
	}
}

func searchPlain(t *testing.T, choices plain, steps []string, features ...target.Feature) []check.Finding {
	c := target.Capabilities{Name: "plain", Supports: []string{"capacity"}, Steps: steps, Features: features}
	tgt := target.New(c, func(setup scenario.Setup) (target.Player, error) {
		p := choices
		p.Model, p.sizes = model.Of(setup), map[int64]resource.Vector{}
		return &p, nil
	})
	result, err := check.Search{World: schedworld.Capacity, Subject: world.Subject{Target: tgt}, Seed: "plain", Cases: 300}.Run(t.Context())
	require.NoError(t, err)
	require.Zero(t, result.Skipped, result.WhySkipped)
	return result.Findings
}

func TestASchedulerOfAnotherDesignPassesWithItsFeatures(t *testing.T) {
	onHeartbeats := []string{"join", "leave", "submit", "ask", "heartbeat", "finish", "stop", "advance", "monitor"}
	for _, f := range slices.Concat(
		searchPlain(t, plain{}, nil, target.Preemption, target.Backfill),
		searchPlain(t, plain{}, onHeartbeats, target.Preemption, target.Backfill),
		searchPlain(t, plain{inOrder: true}, nil, target.Preemption),
	) {
		assert.Fail(t, "a false alarm", "%s", f.Scenario())
	}
}

func TestItsBugsAreStillFound(t *testing.T) {
	kinds := func(findings []check.Finding) (kinds []string) {
		for _, f := range findings {
			kinds = append(kinds, f.Kind)
		}
		return kinds
	}
	assert.Contains(t, kinds(searchPlain(t, plain{greedy: true}, nil, target.Preemption, target.Backfill)), "preempted within its guarantee")
	assert.Contains(t, kinds(searchPlain(t, plain{inOrder: true}, nil, target.Backfill)), "fitting request never placed")
}
