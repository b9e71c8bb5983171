package play

import (
	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/props/internal/edits"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// placements follows a scheduler's nodes, containers and reservations. It implements seam.Observer.
type placements struct {
	nodes                    *edits.List[target.Node]
	containers, reservations *edits.List[target.Container]
}

func (p *placements) Node(n cluster.NodeState, present bool) { p.nodes.Set(reportNode(&n), present) }

func (p *placements) Container(c cluster.Container, present bool) {
	p.containers.Set(reportContainer(&c), present)
}

func (p *placements) Reservation(c cluster.Container, present bool) {
	p.reservations.Set(reportContainer(&c), present)
}

// DoAsEdit implements edits.Editor.
func (p *player) DoAsEdit(step scenario.Step) (target.Reply, edits.Placements, error) {
	if p.placed == nil {
		state := report(p.scheduler.State())
		p.placed = &placements{
			nodes:        edits.NewList(state.Nodes, func(n *target.Node) int64 { return n.ID }),
			containers:   edits.NewList(state.Containers, func(c *target.Container) int64 { return c.ID }),
			reservations: edits.NewList(state.Reservations, func(c *target.Container) int64 { return c.Node }),
		}
		p.reporting.Observer = p.placed
	}
	reply, err := p.Do(step)
	return reply, edits.Placements{Nodes: p.placed.nodes.Flush(), Containers: p.placed.containers.Flush(), Reservations: p.placed.reservations.Flush()}, err
}
