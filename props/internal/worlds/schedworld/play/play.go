// Package play answers a scenario's steps with the reference schedulers.
package play

import (
	"errors"
	"fmt"
	"slices"

	"github.com/snag/snag/core/capacity"
	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/fair"
	"github.com/snag/snag/core/preempt"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/seam"
	"github.com/snag/snag/internal/sched/share"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

type player struct {
	scheduler   cluster.Scheduler
	rank        func(o *scenario.Order, i, j int) int
	round       func(*scenario.Round) (*target.Cluster, error)
	reconfigure func(*scenario.Reconfigure) error
	reporting   *seam.Reporting
	placed      *placements // nil until DoAsEdit is called
}

// Capacity starts the capacity scheduler.
func Capacity(setup scenario.Setup, options ...func(*seam.Capacity)) (target.Player, error) {
	if setup.Capacity == nil {
		return nil, fmt.Errorf("the %s world: %w", setup.World(), errors.ErrUnsupported)
	}
	config := setup.Capacity.Config()
	var with *seam.Capacity
	s, err := capacity.New(config, append(options[:len(options):len(options)], func(w *seam.Capacity) { with, w.StateBuffer = w, &cluster.State{} })...)
	if err != nil {
		return nil, err
	}
	return &player{
		scheduler:   s,
		reporting:   &with.Reporting,
		reconfigure: func(r *scenario.Reconfigure) error { return s.Reconfigure(r.Apply(setup).Capacity.Config().Queues) },
		rank: func(o *scenario.Order, i, j int) int {
			return with.Rank(resource.Vector(o.Total), resource.Vector(o.Entries[i].Used), resource.Vector(o.Entries[j].Used))
		},
		round: func(r *scenario.Round) (*target.Cluster, error) {
			policy, err := preempt.New(config.Calculator, setup.Capacity.PreemptConfig(), with.Preempt...)
			if err != nil {
				return nil, err
			}
			return round(policy, r), nil
		},
	}, nil
}

var policies = map[string]share.Policy{"fair": share.Fair, "drf": share.DRF, "fifo": share.FIFO}

// Fair starts the fair scheduler.
func Fair(setup scenario.Setup, options ...func(*seam.Fair)) (target.Player, error) {
	if setup.Fair == nil {
		return nil, fmt.Errorf("the %s world: %w", setup.World(), errors.ErrUnsupported)
	}
	var with *seam.Fair
	s, err := fair.New(setup.Fair.Config(), append(options[:len(options):len(options)], func(w *seam.Fair) { with, w.StateBuffer = w, &cluster.State{} })...)
	if err != nil {
		return nil, err
	}
	reconfigure := func(r *scenario.Reconfigure) error { return s.Reconfigure(r.Apply(setup).Fair.Config().Queues) }
	return &player{scheduler: s, reporting: &with.Reporting, reconfigure: reconfigure, rank: func(o *scenario.Order, i, j int) int {
		entry := func(i int) *share.Entry {
			e := o.Entries[i]
			return &share.Entry{
				Used: resource.Vector(e.Used), Min: resource.Vector(e.Min), Demand: resource.Vector(e.Demand),
				Weight: float64(e.Weight) / float64(scenario.One), Age: int64(i),
			}
		}
		return with.Order(policies[o.Policy], resource.Vector(o.Total), entry(i), entry(j))
	}}, nil
}

func (p *player) Do(step scenario.Step) (target.Reply, error) {
	switch {
	case step.Order != nil:
		return target.Reply{Order: p.order(step.Order)}, nil
	case step.Round != nil && p.round != nil:
		state, err := p.round(step.Round)
		return target.Reply{Cluster: state}, err
	case step.Heartbeat != nil:
		beat := p.scheduler.Heartbeat(step.Heartbeat.Node)
		state := report(p.scheduler.State())
		state.Runaway = beat.Runaway
		for _, x := range beat.Proposals {
			state.Proposals = append(state.Proposals, target.Proposal{App: x.App, Priority: x.Priority, Size: target.Size(x.Size), Accepted: x.Accepted})
		}
		return target.Reply{Cluster: state}, nil
	case step.Monitor != nil:
		done := p.scheduler.Monitor()
		state := report(p.scheduler.State())
		state.Warned, state.Killed, state.Runaway = done.Warned, done.Killed, done.Runaway
		return target.Reply{Cluster: state}, nil
	}
	if err := p.apply(step); err != nil {
		return target.Reply{}, err
	}
	return target.Reply{Cluster: report(p.scheduler.State())}, nil
}

func (p *player) apply(step scenario.Step) (err error) {
	events := p.scheduler
	switch {
	case step.Reconfigure != nil:
		err = p.reconfigure(step.Reconfigure)
	case step.Join != nil:
		err = events.Join(step.Join.Node, resource.Vector(step.Join.Resource))
	case step.Leave != nil:
		events.Leave(step.Leave.Node)
	case step.Submit != nil:
		app := cluster.App{ID: step.Submit.App, Queue: step.Submit.Queue, User: step.Submit.User, Priority: step.Submit.Priority}
		if step.Submit.AM != nil {
			app.Master = resource.Vector(*step.Submit.AM)
		}
		err = events.Submit(app)
	case step.Ask != nil:
		a := step.Ask
		err = events.Ask(cluster.Ask{App: a.App, Priority: a.Priority, Count: a.Count, Size: resource.Vector(a.Resource), RackLocal: a.RackLocal})
	case step.Finish != nil:
		events.Finish(step.Finish.App, int(step.Finish.Count))
	case step.Stop != nil:
		events.Stop(step.Stop.App)
	case step.Advance != nil:
		events.Advance(step.Advance.By)
	case step.Schedule != nil:
		p.beatUntilQuiet()
	default:
		return fmt.Errorf("the %s step: %w", step.Kind(), errors.ErrUnsupported)
	}
	if err != nil {
		return &target.Failure{Kind: target.Errored, Detail: err.Error()}
	}
	return nil
}

// beatUntilQuiet gives the nodes heartbeats in turn, until a whole turn starts nothing.
func (p *player) beatUntilQuiet() {
	nodes := slices.Clone(p.scheduler.State().Nodes)
	for running := -1; running != len(p.scheduler.State().Containers); {
		running = len(p.scheduler.State().Containers)
		for _, n := range nodes {
			p.scheduler.Heartbeat(n.ID)
		}
	}
}

func (p *player) order(o *scenario.Order) [][]int {
	signs := make([][]int, len(o.Entries))
	for i := range signs {
		signs[i] = make([]int, len(signs))
		for j := range signs {
			signs[i][j] = p.rank(o, i, j)
		}
	}
	return signs
}

func convert[From, To any](list []From, to func(*From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i := range list {
		converted[i] = to(&list[i])
	}
	return converted
}

func reportNode(n *cluster.NodeState) target.Node { return target.Node{ID: n.ID, Used: n.Used} }

func reportContainer(c *cluster.Container) target.Container {
	return target.Container{ID: c.ID, App: c.App, Node: c.Node, Priority: c.Priority, AM: c.Master, Size: target.Size(c.Size)}
}

func report(s cluster.State) *target.Cluster {
	// One list holds every app's asks.
	n := 0
	for i := range s.Apps {
		n += len(s.Apps[i].Asks)
	}
	allAsks := make([]target.Ask, 0, n)
	return &target.Cluster{
		Nodes: convert(s.Nodes, reportNode),
		Queues: convert(s.Queues, func(q *cluster.QueueState) target.Queue {
			return target.Queue{Name: q.Name, Used: q.Used, Pending: q.Pending, Guaranteed: q.Guaranteed, Max: q.Max, Share: q.Share}
		}),
		Apps: convert(s.Apps, func(a *cluster.AppState) target.App {
			var asks []target.Ask
			for i, k := range a.Asks {
				allAsks = append(allAsks, target.Ask{Priority: k.Priority, Count: k.Count, Size: target.Size(k.Size)})
				asks = slices.Clip(allAsks[len(allAsks)-i-1:])
			}
			return target.App{ID: a.ID, Active: a.Active, Used: a.Used, Share: a.Share, Asks: asks}
		}),
		Containers:   convert(s.Containers, reportContainer),
		Reservations: convert(s.Reservations, reportContainer),
	}
}
