package scenario

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/internal/sched/scale"
	"github.com/snag/snag/props/internal/schema"
)

// A Node joins the cluster. Its id is never used again.
type Node struct {
	Node int64 `json:"node" snag:"id,min=1"`
	Resource
}

// A NodeRef names a node that has joined. If it has left, the step does nothing.
type NodeRef struct {
	Node int64 `json:"node" snag:"id,min=1,short"`
}

// An App is submitted to a leaf queue. Ids rise with each submission.
type App struct {
	App   int64  `json:"app" snag:"id,min=1,max=100000"`
	Queue string `json:"queue"`
	User  string `json:"user" snag:"default=u"`
	// Priority is higher for the more urgent. The fair scheduler ignores it.
	Priority int64 `json:"priority" snag:"optional,min=0,max=100"`
	// AM is the size of the application master, or nil if that runs elsewhere.
	AM *Resource `json:"am,omitempty"`
}

// An AppRef names an app that was submitted. If it has ended, the step does nothing.
type AppRef struct {
	App int64 `json:"app" snag:"id,min=1,short"`
}

// An Ask sets how many containers an app still wants at one priority, at which
// it always asks for one size. It takes effect once the app's AM runs.
type Ask struct {
	App int64 `json:"app" snag:"id,min=1"`
	// Priority is lower for the more urgent.
	Priority int64 `json:"priority" snag:"min=1,max=1000000,default=1"`
	Count    int64 `json:"count" snag:"min=0,max=100000,default=1,keep"`
	Resource
	// RackLocal frees the containers from the cap on off-switch assignments.
	RackLocal bool `json:"rack_local"`
}

// A Finish completes an app's oldest containers, other than its AM.
type Finish struct {
	App   int64 `json:"app" snag:"id,min=1"`
	Count int64 `json:"count" snag:"min=1,max=100000,default=1"`
}

// An Advance moves the clock.
type Advance struct {
	By int64 `json:"by" snag:"duration,min=0,short"`
}

// An Order asks how entries rank against each other.
type Order struct {
	Total Resource `json:"total"`
	// Policy applies in the fair world. The capacity world ranks Used by its calculator.
	Policy string `json:"policy" snag:"oneof=fair|drf|fifo,default=fair"`
	// Entries are queues or apps, oldest first.
	Entries []OrderEntry `json:"entries" snag:"keep"`
}

// An OrderEntry is a queue or an app among its siblings.
type OrderEntry struct {
	Used   Resource `json:"used" snag:"optional"`
	Min    Resource `json:"min" snag:"optional"`
	Demand Resource `json:"demand" snag:"optional"`
	Weight Decimal  `json:"weight" snag:"decimal,min=0,default=1"`
}

const maxOrderEntries = 100

// Validate refuses negative amounts, and more entries than can be checked in threes.
func (o Order) Validate() error {
	n := len(o.Entries)
	if n == 0 || n > maxOrderEntries {
		return &schema.FieldError{Key: "entries", Err: fmt.Errorf("got %d; expected from 1 to %d", n, maxOrderEntries)}
	}
	amounts := []Resource{o.Total}
	for _, e := range o.Entries {
		amounts = append(amounts, e.Used, e.Min, e.Demand)
	}
	return checkAmounts(amounts...)
}

func checkAmounts(amounts ...Resource) error {
	for _, amount := range amounts {
		if err := scale.CheckAmount("an amount", resource.Vector(amount)); err != nil {
			return err
		}
	}
	return nil
}

// maxClock keeps the schedulers' sums of times exact.
const maxClock = 1 << 53

// A script follows the steps of a scheduler's scenario, to refuse those that
// name something that never existed.
type script struct {
	setup           Setup
	leaves          map[string]bool
	most            resource.Vector
	nodes, apps     map[int64]bool
	sizes           map[[2]int64]Resource
	lastApp, now    int64
	live, snapshots bool
	// The requests of the quota world, by ask and by app.
	asks, firstRequests map[int64]*Request
}

// checkCluster refuses a step that makes no sense in a scheduler's scenario.
func (s Scenario) checkCluster() error {
	c := script{setup: s.Setup, leaves: map[string]bool{}, nodes: map[int64]bool{}, apps: map[int64]bool{}, sizes: map[[2]int64]Resource{}}
	switch {
	case s.Capacity != nil:
		c.most = resource.Vector(*s.Capacity.Allocation.filled().MaxAllocation)
	case s.Fair != nil:
		c.most = resource.Vector(*s.Fair.Allocation.filled().MaxAllocation)
	case s.Quota != nil:
		c.asks, c.firstRequests = map[int64]*Request{}, map[int64]*Request{}
	default:
		return nil
	}
	for _, queue := range s.queueNames() {
		c.leaves[queue], c.leaves[queuetree.ParentOf(queue)] = true, false
	}
	for i, step := range s.Steps {
		if err := cmp.Or(c.follow(step), c.checkWant(step.Want)); err != nil {
			return &schema.FieldError{Key: "steps", Item: i, Err: err}
		}
	}
	return nil
}

func (c *script) follow(step Step) error {
	snapshot := step.Round != nil || step.Order != nil
	c.live, c.snapshots = c.live || !snapshot, c.snapshots || snapshot
	if c.live && c.snapshots {
		return fmt.Errorf("round and order steps stand apart from a cluster, and cannot share a scenario with other steps")
	}
	switch {
	case step.Join != nil:
		if c.nodes[step.Join.Node] {
			return fmt.Errorf("node %d has joined before; give this one a new id", step.Join.Node)
		}
		c.nodes[step.Join.Node] = true
		return checkAmounts(step.Join.Resource)
	case step.Leave != nil:
		return known(c.nodes, "node", step.Leave.Node)
	case step.Heartbeat != nil:
		return known(c.nodes, "node", step.Heartbeat.Node)
	case step.Submit != nil:
		return c.submit(*step.Submit)
	case step.Ask != nil:
		return c.ask(*step.Ask)
	case step.Finish != nil:
		return known(c.apps, "app", step.Finish.App)
	case step.Stop != nil:
		return known(c.apps, "app", step.Stop.App)
	case step.Reconfigure != nil:
		return step.Reconfigure.check(c.setup)
	case step.Advance != nil:
		if step.Advance.By > maxClock-c.now {
			return fmt.Errorf("the clock would pass its limit of %d ms", int64(maxClock))
		}
		c.now += step.Advance.By
	}
	return c.followQuota(step)
}

func (c *script) checkWant(want Want) error {
	_, isQueue := c.leaves[want.Queue]
	switch {
	case want.Queue == "" && want.App == 0:
		return nil
	case want.Queue != "" && want.App != 0:
		return errors.New("want: queue and app are both here; expected only one")
	case c.snapshots:
		return errors.New("want: only a step on a cluster can speak of a queue or an app")
	case cmp.Or(want.Running, want.Reserved, want.Pending, want.Warned, want.Killed, want.Memory, want.Vcores) == nil:
		return errors.New("want: expected running, reserved, pending, warned, killed, memory or vcores beside the queue or app")
	case want.App != 0:
		return known(c.apps, "app", want.App)
	case !isQueue:
		return fmt.Errorf("want: %q is not a queue; names are paths such as root.a", want.Queue)
	}
	return nil
}

func known(ids map[int64]bool, kind string, id int64) error {
	if !ids[id] {
		return fmt.Errorf("no earlier step adds %s %d", kind, id)
	}
	return nil
}

func (c *script) submit(app App) error {
	switch {
	case app.App <= c.lastApp:
		return fmt.Errorf("app %d follows app %d; ids must rise", app.App, c.lastApp)
	case !c.leaves[app.Queue]:
		return fmt.Errorf("%q is not a leaf queue; names are paths such as root.a", app.Queue)
	case app.User == "":
		return fmt.Errorf("app %d has an empty user", app.App)
	}
	c.lastApp, c.apps[app.App] = app.App, true
	if app.AM == nil {
		return nil
	}
	return c.checkSize(*app.AM)
}

func (c *script) ask(ask Ask) error {
	key := [2]int64{ask.App, ask.Priority}
	if before, ok := c.sizes[key]; ok && before != ask.Resource {
		return fmt.Errorf("app %d asked for %v at priority %d before; another size needs another priority", ask.App, resource.Vector(before), ask.Priority)
	}
	c.sizes[key] = ask.Resource
	if err := known(c.apps, "app", ask.App); err != nil {
		return err
	}
	return c.checkSize(ask.Resource)
}

func (c *script) checkSize(size Resource) error {
	v := resource.Vector(size)
	if min(v.Memory, v.Vcores) < 1 || !v.Fits(c.most) {
		return fmt.Errorf("a container of %v; sizes run from 1 to max_allocation, which is %v", v, c.most)
	}
	return nil
}
