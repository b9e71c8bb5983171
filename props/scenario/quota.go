package scenario

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/schema"
)

// A Quota is the setup of the quota world: a scheduler that picks the nodes itself, as those for
// Kubernetes do, with queues whose limits are absolute amounts. docs/quota.md describes it.
type Quota struct {
	// Preemption is nil to leave it off.
	Preemption *QuotaPreemption `json:"preemption"`
	// Queues lists parents before their children. Root may be left out.
	Queues []QuotaQueue `json:"queues"`
}

// QuotaPreemption holds the settings of preemption in the quota world.
type QuotaPreemption struct {
	Enabled bool `json:"enabled" snag:"default=true"`
	// Delay is how long an ask waits before anything is preempted for it.
	Delay int64 `json:"delay" snag:"duration,min=0,max=24h,optional"`
	// LateExit makes a victim keep its room until an exit step. Otherwise it is gone at once.
	LateExit bool `json:"late_exit"`
}

// A QuotaQueue has limits that cover the queues below it. Each bounds only the resources that it lists.
type QuotaQueue struct {
	Name string `json:"name"`
	// Guaranteed is what preemption leaves the queue, and wins back for it.
	Guaranteed Amounts `json:"guaranteed" snag:"amounts"`
	Max        Amounts `json:"max" snag:"amounts"`
	// UserMax bounds what each user holds.
	UserMax Amounts `json:"user_max" snag:"amounts"`
	// MaxApps bounds the apps that hold room at once; 0 is no bound.
	MaxApps int64 `json:"max_apps" snag:"min=0,max=100000,optional"`
	// Protected keeps preemption from taking anything here or below.
	Protected bool `json:"protected"`
	// Fence keeps the asks here and below from preempting outside this queue.
	Fence bool `json:"fence"`
}

func (q Quota) filled() Quota {
	if q.Preemption == nil {
		q.Preemption = &QuotaPreemption{}
	}
	q.Queues = slices.Clone(q.Queues)
	if len(q.Queues) == 0 {
		q.Queues = []QuotaQueue{{Name: "root.default"}}
	}
	if q.Queues[0].Name != "root" {
		q.Queues = slices.Insert(q.Queues, 0, QuotaQueue{Name: "root"})
	}
	protected := map[string]bool{}
	for i := range q.Queues {
		queue := &q.Queues[i]
		queue.Protected = queue.Protected || protected[queuetree.ParentOf(queue.Name)]
		if queue.Protected {
			protected[queue.Name] = true
		}
	}
	return q
}

// MarshalJSON fills in the defaults.
func (q Quota) MarshalJSON() ([]byte, error) {
	type plain Quota
	return json.Marshal(plain(q.filled()))
}

// Validate refuses a queue tree whose limits contradict each other.
func (q Quota) Validate() error {
	queues := q.filled().Queues
	names := make([]string, len(queues))
	for i, queue := range queues {
		names[i] = queue.Name
	}
	parents, err := queuetree.Parents(names)
	if err == nil {
		err = checkQuotas(queues, parents)
	}
	return blameQueue(names[max(0, len(names)-len(q.Queues)):], err)
}

func checkQuotas(queues []QuotaQueue, parents []int) error {
	promisedBelow := make([]Amounts, len(queues))
	for i, q := range slices.Backward(queues) {
		err := cmp.Or(q.Guaranteed.check(), q.Max.check(), q.UserMax.check())
		promised := slices.Clone(q.Guaranteed)
		for _, below := range promisedBelow[i] {
			if _, listed := promised.Lookup(below.Name); !listed {
				promised = append(promised, below)
			}
		}
		switch {
		case err != nil:
		case i == 0 && len(q.Guaranteed)+len(q.Max) > 0:
			err = errors.New("it is the whole cluster, and takes no guarantee or maximum")
		case !promisedBelow[i].FitsLimit(nil, q.Guaranteed):
			err = fmt.Errorf("the queues below it are guaranteed %v, which is more than its own %v", promisedBelow[i], q.Guaranteed)
		case !promised.FitsLimit(nil, q.Max):
			err = fmt.Errorf("%v is guaranteed in it, which is more than its maximum of %v", promised, q.Max)
		}
		for above := parents[i]; above >= 0 && err == nil; above = parents[above] {
			if !q.Max.FitsLimit(nil, queues[above].Max) {
				err = fmt.Errorf("its maximum of %v is more than the %v of %s", q.Max, queues[above].Max, queues[above].Name)
			}
		}
		if err != nil {
			return &queuetree.QueueError{Queue: q.Name, Err: err}
		}
		if i > 0 {
			promisedBelow[parents[i]] = promisedBelow[parents[i]].Add(promised)
		}
	}
	return nil
}

// A NodeSpec adds a node to the quota world, or replaces the size and state of one that is there.
// A node that shrinks keeps what runs on it.
type NodeSpec struct {
	Node int64   `json:"node" snag:"id,min=1"`
	Size Amounts `json:"size" snag:"amounts,keep"`
	// Cordoned keeps new asks off the node, except those that are pinned to it.
	Cordoned bool `json:"cordoned"`
}

// Validate refuses a size that is not one.
func (n NodeSpec) Validate() error { return blameSize(n.Size.checkSize()) }

// A Request adds Count equal asks, with the ids from Ask on. An id is never used again.
// The app begins with its first request, and all its requests name the same queue and user.
type Request struct {
	Ask   int64   `json:"ask" snag:"id,min=1,max=1000000000"`
	Count int64   `json:"count" snag:"min=1,max=10000,default=1"`
	App   int64   `json:"app" snag:"id,min=1"`
	Queue string  `json:"queue"`
	User  string  `json:"user" snag:"default=u"`
	Size  Amounts `json:"size" snag:"amounts,keep"`
	// Priority is higher for the more urgent.
	Priority int64 `json:"priority" snag:"min=-1000000000,max=1000000000,optional"`
	// Gang makes the asks start in one step or not at all. The app has no other request.
	Gang bool `json:"gang"`
	// Node, if not 0, pins the asks to that node.
	Node int64 `json:"node" snag:"id,min=0,optional"`
}

// Validate refuses a size that is not one, and a gang that is pinned.
func (r Request) Validate() error {
	switch {
	case r.User == "":
		return fmt.Errorf("app %d has an empty user", r.App)
	case r.Gang && r.Node != 0:
		return errors.New("gang and node are both here; a gang cannot be pinned")
	}
	return blameSize(r.Size.checkSize())
}

// An AskRef names an ask that was requested. If it has ended, the step does nothing.
type AskRef struct {
	Ask int64 `json:"ask" snag:"id,min=1,short"`
}

// A Resize changes the size of an ask that is in no gang. One that runs stays where it is, even if it no longer fits.
// If the ask has ended or is a victim, the step does nothing.
type Resize struct {
	Ask  int64   `json:"ask" snag:"id,min=1"`
	Size Amounts `json:"size" snag:"amounts,keep"`
}

// Validate refuses a size that is not one.
func (r Resize) Validate() error { return blameSize(r.Size.checkSize()) }

func blameSize(err error) error {
	if err == nil {
		return nil
	}
	return &schema.FieldError{Key: "size", Err: err}
}

// maxAsks bounds the asks of one scenario.
const maxAsks = 10_000

// followQuota is follow for the steps that only the quota world has.
func (c *script) followQuota(step Step) error {
	switch {
	case step.SetNode != nil:
		c.nodes[step.SetNode.Node] = true
	case step.Request != nil:
		return c.request(step.Request)
	case step.Withdraw != nil && c.asks[step.Withdraw.Ask] == nil:
		return known(nil, "ask", step.Withdraw.Ask)
	case step.Resize != nil && c.asks[step.Resize.Ask] == nil:
		return known(nil, "ask", step.Resize.Ask)
	case step.Resize != nil && c.asks[step.Resize.Ask].Gang:
		return fmt.Errorf("ask %d is in a gang, and cannot be resized", step.Resize.Ask)
	}
	return nil
}

func (c *script) request(r *Request) error {
	first := c.firstRequests[r.App]
	switch {
	case !c.leaves[r.Queue]:
		return fmt.Errorf("%q is not a leaf queue; names are paths such as root.a", r.Queue)
	case r.Node != 0 && !c.nodes[r.Node]:
		return known(c.nodes, "node", r.Node)
	case int64(len(c.asks))+r.Count > maxAsks:
		return fmt.Errorf("the scenario passes its limit of %d asks", maxAsks)
	case first == nil:
		c.firstRequests[r.App], c.apps[r.App] = r, true
	case first.Queue != r.Queue || first.User != r.User:
		return fmt.Errorf("app %d belongs to %s and user %q; another queue or user needs another app", r.App, first.Queue, first.User)
	case first.Gang || r.Gang:
		return fmt.Errorf("app %d has an earlier request; a gang needs an app of its own", r.App)
	}
	for id := r.Ask; id < r.Ask+r.Count; id++ {
		if c.asks[id] != nil {
			return fmt.Errorf("ask %d was requested before; a request takes as many ids as its count", id)
		}
		c.asks[id] = r
	}
	return nil
}
