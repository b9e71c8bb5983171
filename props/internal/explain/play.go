package explain

import (
	"context"
	"fmt"
	"slices"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A play is a scenario that is written while it is played. After an error, its steps do nothing.
type play struct {
	ctx     context.Context
	session target.Session
	scenario.Scenario
	nodes []resource.Vector
	state *target.Cluster
	apps  int64
	now   int64
	err   error
}

// start joins the nodes to a fresh scheduler.
func (e *explainer) start(setup scenario.Setup) *play {
	p := &play{ctx: e.ctx, session: e.session, Scenario: scenario.Scenario{Setup: setup}, nodes: e.layout.nodes, state: &target.Cluster{}}
	p.err = p.session.Start(setup)
	for i, size := range p.nodes {
		p.do(scenario.Step{Join: &scenario.Node{Node: int64(i + 1), Resource: scenario.Resource(size)}})
	}
	return p
}

func (p *play) do(step scenario.Step) {
	if p.err == nil {
		p.err = p.ctx.Err()
	}
	if p.err != nil {
		return
	}
	reply, err := p.session.Do(step)
	p.Steps = append(p.Steps, step)
	switch {
	case err != nil:
		p.err = fmt.Errorf("step %d (%s): %w", len(p.Steps), step.Kind(), err)
	case reply.Cluster == nil || len(reply.Queues) == 0:
		p.err = fmt.Errorf("step %d (%s): the reply has no queues", len(p.Steps), step.Kind())
	default:
		p.state = reply.Cluster
	}
}

// submit adds an app of a new user. Without an AM, it takes none of the queue's room for one.
func (p *play) submit(queue string, am *resource.Vector) int64 {
	p.apps++
	p.do(scenario.Step{Submit: &scenario.App{App: p.apps, Queue: queue, User: fmt.Sprint("user", p.apps), AM: (*scenario.Resource)(am)}})
	return p.apps
}

// maxAsk is the most containers that one step may ask for.
const maxAsk = 100_000

func (p *play) ask(app int64, priority int, count int64, size resource.Vector) {
	p.do(scenario.Step{Ask: &scenario.Ask{App: app, Priority: int64(priority), Count: min(count, maxAsk), Resource: scenario.Resource(size)}})
}

func (p *play) monitor() { p.do(scenario.Step{Monitor: &struct{}{}}) }

// updateShares is for the fair scheduler, which computes shares and demand only in a monitor step.
func (p *play) updateShares() {
	if p.Fair != nil {
		p.monitor()
	}
}

func (p *play) advanceTo(time int64) {
	if time > p.now {
		p.do(scenario.Step{Advance: &scenario.Advance{By: time - p.now}})
		p.now = time
	}
}

// maxTurns ends the heartbeats of a target that never comes to rest.
const maxTurns = 5000

// place sends heartbeats from the nodes that have free memory, until a whole turn changes nothing.
func (p *play) place() {
	for range maxTurns {
		before := p.state
		for i, size := range p.nodes {
			id := int64(i + 1)
			at := slices.IndexFunc(p.state.Nodes, func(n target.Node) bool { return n.ID == id })
			isReserved := slices.ContainsFunc(p.state.Reservations, func(r target.Container) bool { return r.Node == id })
			if isReserved || p.isAnyoneWaiting() && (at < 0 || p.state.Nodes[at].Used.Memory < size.Memory) {
				p.do(scenario.Step{Heartbeat: &scenario.NodeRef{Node: id}})
			}
		}
		if len(before.Containers) == len(p.state.Containers) && len(before.Reservations) == len(p.state.Reservations) {
			return
		}
	}
	p.err = fmt.Errorf("containers were still being placed after %d heartbeats from each node", maxTurns)
}

// serve starts all that can start. An AM that has just started makes new requests, which the fair scheduler must take in first.
func (p *play) serve() {
	for running := -1; p.err == nil && len(p.state.Containers) > running; {
		running = len(p.state.Containers)
		p.updateShares()
		p.place()
	}
}

func (p *play) isAnyoneWaiting() bool {
	return slices.ContainsFunc(p.state.Apps, func(a target.App) bool { return len(a.Asks) > 0 })
}

// held returns the total and the number of an app's running containers.
func (p *play) held(app int64) (total resource.Vector, count int64) {
	for _, c := range p.state.Containers {
		if c.App == app {
			total, count = total.Add(c.Vector()), count+1
		}
	}
	return total, count
}

func (p *play) queue(name string) target.Queue {
	for _, q := range p.state.Queues {
		if q.Name == name {
			return q
		}
	}
	return target.Queue{}
}

// evidence returns the scenario under a heading. A last heartbeat states how many containers run, so that 'snag run' checks the answer.
func (p *play) evidence(heading string) *scenario.Scenario {
	p.do(scenario.Step{Heartbeat: &scenario.NodeRef{Node: 1}})
	if p.err == nil {
		p.Steps[len(p.Steps)-1].Want.Running = new(int64(len(p.state.Containers)))
	}
	s := p.Scenario
	s.Comment = heading
	return &s
}
