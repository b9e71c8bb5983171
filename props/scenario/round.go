package scenario

import (
	"fmt"

	"github.com/snag/snag/core/preempt"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/schema"
)

// A Round runs a fresh preemption policy once on a snapshot of queues. The
// cluster is root's guarantee.
type Round struct {
	// Queues lists root first, and parents before their children.
	Queues []RoundQueue `json:"queues"`
}

// A RoundQueue is one queue of a snapshot. A parent has only a name, a
// guarantee and a maximum; the rest is the sum of its children.
type RoundQueue struct {
	Name       string   `json:"name"`
	Guaranteed Resource `json:"guaranteed" snag:"optional"`
	Max        Resource `json:"max"`
	// Pending includes what is reserved.
	Pending   Resource `json:"pending" snag:"optional"`
	Protected bool     `json:"protected"`
	AMLimit   Decimal  `json:"am_limit" snag:"percent,default=10"`
	// Containers get ids from 1, counting through the whole snapshot.
	Containers []Containers `json:"containers,omitempty"`
}

// Containers are some of one kind that an app holds. The higher app is the younger.
type Containers struct {
	App      int64 `json:"app" snag:"id,min=1,max=100000"`
	Count    int64 `json:"count" snag:"min=1,max=100000,default=1,keep"`
	Priority int64 `json:"priority" snag:"min=0,max=1000000,default=1"`
	Resource
	AM       bool `json:"am"`
	Reserved bool `json:"reserved"`
}

const maxRoundContainers = 100_000

// Validate refuses a snapshot that no scheduler could have produced.
func (r Round) Validate() error {
	names := make([]string, len(r.Queues))
	for i, q := range r.Queues {
		names[i] = q.Name
	}
	parents, err := queuetree.Parents(names)
	if err != nil {
		return blameQueue(names, err)
	}
	below := make([]resource.Vector, len(names))
	leafOf, containers := map[int64]string{}, int64(0)
	for i, q := range r.Queues {
		err := q.check(hasChildren(names, q.Name))
		if i > 0 && err == nil {
			parent := r.Queues[parents[i]]
			below[parents[i]] = below[parents[i]].Add(resource.Vector(q.Guaranteed))
			if !below[parents[i]].Fits(resource.Vector(parent.Guaranteed)) {
				err = fmt.Errorf("the guarantees below %s total more than its own, %v", parent.Name, resource.Vector(parent.Guaranteed))
			}
		}
		for _, c := range q.Containers {
			if other, ok := leafOf[c.App]; ok && other != q.Name {
				err = fmt.Errorf("app %d is in both %s and %s", c.App, other, q.Name)
			}
			leafOf[c.App], containers = q.Name, containers+c.Count
			if containers > maxRoundContainers {
				err = fmt.Errorf("the snapshot is past the limit of %d containers", maxRoundContainers)
			}
		}
		if err != nil {
			return &schema.FieldError{Key: "queues", Item: i, Err: err}
		}
	}
	return nil
}

func (q RoundQueue) check(parent bool) error {
	if err := (&preempt.Queue{Name: q.Name, Guaranteed: resource.Vector(q.Guaranteed), Max: resource.Vector(q.Max)}).Check(); err != nil {
		return err
	}
	switch {
	case q.Name == "root" && min(q.Guaranteed.Memory, q.Guaranteed.Vcores) < 1:
		return fmt.Errorf("root's guarantee is the cluster, and %v is none", resource.Vector(q.Guaranteed))
	case q.Max == Resource{}:
		return fmt.Errorf("queue %s has a maximum of zero, which YARN reads as none given", q.Name)
	case parent && (len(q.Containers) > 0 || q.Pending != Resource{} || q.Protected):
		return fmt.Errorf("%s has children, and containers, pending and protected are for leaves", q.Name)
	}
	for _, c := range q.Containers {
		if min(c.Memory, c.Vcores) < 1 || c.AM && (c.Reserved || c.Count > 1) {
			return fmt.Errorf("app %d: a container takes some of each resource, and an AM is one running container", c.App)
		}
		if err := checkAmounts(c.Resource); err != nil {
			return err
		}
	}
	return checkAmounts(q.Max, q.Pending)
}
