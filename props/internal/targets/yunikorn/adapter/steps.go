//go:build ignore

package snag

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing/synctest"
	"time"

	"github.com/apache/yunikorn-core/pkg/common/resources"
	"github.com/apache/yunikorn-core/pkg/rmproxy/rmevent"
	siCommon "github.com/apache/yunikorn-scheduler-interface/lib/go/common"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
)

// A request adds Count asks, with the ids from Ask on.
type request struct {
	Ask, Count, App int64
	Queue, User     string
	Size            amounts
	Priority        int32
	Gang            bool
	// Node, if not 0, is the only node that they may use.
	Node int64
}

func (c *cluster) updateNode(id int64, action si.NodeInfo_ActionFromRM, size amounts) {
	node := &si.NodeInfo{NodeID: name("node", id), Action: action, Attributes: map[string]string{siCommon.NodePartition: partition}}
	if size != nil {
		node.SchedulableResource = size.resource()
	}
	c.send(&rmevent.RMUpdateNodeEvent{Request: &si.NodeRequest{RmID: rmID, Nodes: []*si.NodeInfo{node}}})
}

// setNode adds a node, or changes one that is there.
func (c *cluster) setNode(id int64, size amounts, cordoned bool) {
	first, then := si.NodeInfo_CREATE_DRAIN, si.NodeInfo_DRAIN_TO_SCHEDULABLE
	if c.nodes[id] {
		first = si.NodeInfo_UPDATE
	}
	if cordoned {
		then = si.NodeInfo_DRAIN_NODE
	}
	c.nodes[id] = true
	c.updateNode(id, first, size)
	c.updateNode(id, then, nil)
}

// leave removes a node with its pods.
func (c *cluster) leave(id int64) {
	if !c.nodes[id] {
		return
	}
	delete(c.nodes, id)
	lost := c.podsWhere(func(p *pod) bool { return p.node == id })
	c.updateNode(id, si.NodeInfo_DECOMISSION, nil)
	for _, p := range lost {
		c.withdraw(p.id)
	}
}

// request adds the asks, and their app if the scheduler does not have it. Of a gang it adds the placeholders.
func (c *cluster) request(r request) {
	if c.partition().GetApplication(name("app", r.App)) == nil {
		app := &si.AddApplicationRequest{
			ApplicationID: name("app", r.App), QueueName: r.Queue, PartitionName: partition, GangSchedulingStyle: "Hard",
			Ugi: &si.UserGroupInformation{User: r.User, Groups: []string{"users"}},
		}
		if r.Gang {
			app.PlaceholderAsk = resources.Multiply(resources.NewResourceFromProto(r.Size.resource()), r.Count).ToProto()
		}
		c.send(&rmevent.RMUpdateApplicationEvent{Request: &si.ApplicationRequest{RmID: rmID, New: []*si.AddApplicationRequest{app}}})
	}
	c.users[r.User] = true
	var pods []*pod
	for id := r.Ask; id < r.Ask+r.Count; id++ {
		c.pods[id] = &pod{request: r, id: id, number: id, placeholder: r.Gang}
		pods = append(pods, c.pods[id])
	}
	c.sendAsks(pods, r.Gang)
}

func (p *pod) key(placeholder bool) string {
	if placeholder {
		return name("placeholder", p.id)
	}
	return name("ask", p.number)
}

func (c *cluster) sendAsks(pods []*pod, placeholders bool) {
	var asks []*si.Allocation
	for _, p := range pods {
		ask := &si.Allocation{
			AllocationKey: p.key(placeholders), ApplicationID: name("app", p.App), PartitionName: partition, ResourcePerAlloc: p.Size.resource(),
			Priority: p.Priority, Placeholder: placeholders, PreemptionPolicy: &si.PreemptionPolicy{AllowPreemptSelf: true, AllowPreemptOther: true},
		}
		if p.Gang {
			ask.TaskGroupName = "gang"
		} else if p.node != 0 {
			ask.NodeID = name("node", p.node)
		}
		if p.Node != 0 {
			ask.AllocationTags = map[string]string{siCommon.DomainYuniKorn + siCommon.KeyRequiredNode: name("node", p.Node)}
		}
		asks = append(asks, ask)
	}
	c.send(&rmevent.RMUpdateAllocationEvent{Request: &si.AllocationRequest{RmID: rmID, Allocations: asks}})
}

// withdraw deletes a pod, whether it waits, runs or is a victim.
func (c *cluster) withdraw(id int64) {
	p := c.pods[id]
	if p == nil {
		return
	}
	delete(c.pods, id)
	why := si.TerminationType_STOPPED_BY_RM
	if p.victim {
		why = si.TerminationType_PREEMPTED_BY_SCHEDULER
	}
	if p.replacing {
		c.release(name("app", p.App), p.key(false), si.TerminationType_STOPPED_BY_RM)
	}
	c.release(name("app", p.App), p.key(p.placeholder), why)
}

func (c *cluster) resize(id int64, size amounts) {
	p := c.pods[id]
	if p != nil && !p.victim {
		p.Size = size
		c.sendAsks([]*pod{p}, false)
	}
}

// exit confirms that every victim is gone.
func (c *cluster) exit() {
	for _, p := range c.podsWhere(func(p *pod) bool { return p.victim }) {
		c.withdraw(p.id)
	}
}

// stopApp removes an app with its pods.
func (c *cluster) stopApp(id int64) {
	maps.DeleteFunc(c.pods, func(_ int64, p *pod) bool { return p.App == id })
	remove := &si.RemoveApplicationRequest{ApplicationID: name("app", id), PartitionName: partition}
	c.send(&rmevent.RMUpdateApplicationEvent{Request: &si.ApplicationRequest{RmID: rmID, Remove: []*si.RemoveApplicationRequest{remove}}})
}

// advance moves the clock. It stops at each of the scheduler's events, so that the shim answers at once.
func (c *cluster) advance(by time.Duration) {
	end := time.After(by)
	for {
		select {
		case event := <-c.events:
			synctest.Wait()
			acknowledge(event)
			answers := c.note(event)
			c.settle()
			for _, answer := range answers {
				answer()
			}
		case <-end:
			c.settle()
			// Timers that run out together do so in any order.
			slices.SortStableFunc(c.decisions, func(a, b decision) int { return cmp.Compare(a.Ask, b.Ask) })
			return
		}
	}
}

var errEndless = fmt.Errorf("the scheduler was still busy after more than %d cycles", spareCycles)

// schedule runs cycles until they do nothing.
func (c *cluster) schedule() error {
	time.Sleep(time.Nanosecond) // The shortest delay that YuniKorn takes stands for none.
	idle := 0
	for range spareCycles + 4*len(c.pods) {
		c.replacePlaceholders()
		go c.scheduler.MultiStepSchedule(1) // Its sleep after the cycle must not move the clock.
		acted := c.settle()
		idle++
		if c.noteReservations() || acted {
			idle = 0
		}
		if idle*preemptionsPerCycle > len(c.podsWhere(func(p *pod) bool { return p.node == 0 })) {
			return nil
		}
	}
	return errEndless
}

// replacePlaceholders sends the real asks of each gang whose placeholders all have a node.
func (c *cluster) replacePlaceholders() {
	placeholders := c.podsWhere(func(p *pod) bool { return p.placeholder && !p.replacing && !p.victim })
	ready := slices.DeleteFunc(slices.Clone(placeholders), func(p *pod) bool {
		return slices.ContainsFunc(placeholders, func(other *pod) bool { return other.App == p.App && other.node == 0 })
	})
	for _, p := range ready {
		p.replacing = true
	}
	if len(ready) > 0 {
		c.sendAsks(ready, false)
	}
}

func (c *cluster) reconfigure(queues []queue) error {
	c.settings.Queues = queues
	result := make(chan *rmevent.Result, 1)
	c.send(&rmevent.RMConfigUpdateEvent{RmID: rmID, PolicyGroup: "queues", Config: c.settings.config(), ExtraConfig: noHealthChecks, Channel: result})
	return outcome(result)
}
