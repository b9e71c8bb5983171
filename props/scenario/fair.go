package scenario

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/snag/snag/core/fair"
	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/schema"
)

// A Fair is the setup of the fair world: a fair scheduler with no nodes. Its
// fields are described by fair.Config.
type Fair struct {
	Allocation
	// Increment is 1024 MB and 1 vcore if nil.
	Increment       *Resource `json:"increment"`
	AssignMultiple  bool      `json:"assign_multiple"`
	DynamicAssign   bool      `json:"dynamic_assign" snag:"default=true"`
	MaxAssign       int64     `json:"max_assign" snag:"min=-1,default=-1"`
	ReservableNodes Decimal   `json:"reservable_nodes" snag:"percent,default=5"`
	// Preemption is nil to leave it off.
	Preemption *FairPreemption `json:"preemption"`
	// Queues lists parents before their children. Root may be left out.
	Queues []FairQueue `json:"queues"`
}

// A FairPreemption is described by fair.Preemption.
type FairPreemption struct {
	Enabled     bool    `json:"enabled" snag:"default=true"`
	Utilization Decimal `json:"utilization" snag:"percent,default=80"`
	Wait        int64   `json:"wait" snag:"duration,min=0,max=8760h,default=15s"`
	Recheck     int64   `json:"recheck" snag:"duration,min=0,max=8760h,default=10s"`
}

// A FairQueue is described by fair.Queue, except that Protected also protects
// the queues below and that timeouts are whole seconds.
type FairQueue struct {
	Name        string    `json:"name"`
	Policy      string    `json:"policy" snag:"oneof=fair|drf|fifo,default=fair"`
	Weight      Decimal   `json:"weight" snag:"decimal,min=0,default=1"`
	Min         Resource  `json:"min" snag:"optional"`
	Max         *Resource `json:"max,omitempty"`
	MaxApps     int64     `json:"max_apps" snag:"min=-1,default=-1"`
	AMShare     Decimal   `json:"am_share" snag:"decimal,min=-1,max=100,default=50"`
	MinTimeout  int64     `json:"min_timeout" snag:"duration,min=-1,max=8760h,default=-1"`
	FairTimeout int64     `json:"fair_timeout" snag:"duration,min=-1,max=8760h,default=-1"`
	Threshold   Decimal   `json:"threshold" snag:"percent,default=50"`
	Protected   bool      `json:"protected"`
}

// NewFairQueue returns a queue with the defaults that a file would give it.
func NewFairQueue(name string) FairQueue {
	return FairQueue{Name: name, Policy: "fair", Weight: One, MaxApps: -1, AMShare: 50 * One, MinTimeout: -1, FairTimeout: -1, Threshold: 50 * One}
}

// filled returns the setup as the protocol sends it: nothing left out or inherited.
func (f Fair) filled() Fair {
	f.Allocation, f.Increment = f.Allocation.filled(), orDefault(f.Increment, 1024, 1)
	if f.Preemption == nil {
		f.Preemption = &FairPreemption{Utilization: 80 * One, Wait: 15000, Recheck: 10000}
	}
	f.Queues = slices.Clone(f.Queues)
	if len(f.Queues) == 0 {
		f.Queues = []FairQueue{NewFairQueue("root.default")}
	}
	if f.Queues[0].Name != "root" {
		f.Queues = slices.Insert(f.Queues, 0, NewFairQueue("root"))
	}
	protected := map[string]bool{}
	for i := range f.Queues {
		q := &f.Queues[i]
		q.Protected = q.Protected || protected[queuetree.ParentOf(q.Name)]
		if q.Protected {
			protected[q.Name] = true
		}
	}
	return f
}

// MarshalJSON fills in the defaults.
func (f Fair) MarshalJSON() ([]byte, error) {
	type plain Fair
	return json.Marshal(plain(f.filled()))
}

var fairPolicies = map[string]fair.Policy{"fair": fair.Fair, "drf": fair.DRF, "fifo": fair.FIFO}

// Config returns the settings of the reference scheduler.
func (f Fair) Config() fair.Config {
	f = f.filled()
	config := fair.Config{
		MinAllocation: resource.Vector(*f.MinAllocation), MaxAllocation: resource.Vector(*f.MaxAllocation), Increment: resource.Vector(*f.Increment),
		AssignMultiple: f.AssignMultiple, DynamicAssign: f.DynamicAssign, MaxAssign: f.MaxAssign, ReservableNodes: f.ReservableNodes.float(),
	}
	p := f.Preemption
	if p.Enabled {
		config.Preemption = &fair.Preemption{Utilization: p.Utilization.float(), Wait: p.Wait, Recheck: p.Recheck}
	}
	for _, q := range f.Queues {
		config.Queues = append(config.Queues, fair.Queue{
			Name: q.Name, Policy: fairPolicies[q.Policy], Weight: q.Weight.float(), Min: resource.Vector(q.Min), Max: (*resource.Vector)(q.Max),
			MaxApps: q.MaxApps, AMShare: q.AMShare.float(), MinTimeout: q.MinTimeout, FairTimeout: q.FairTimeout,
			Threshold: q.Threshold.float(), Protected: q.Protected,
		})
	}
	return config
}

// Validate refuses what the reference scheduler would, and a leaf's setting on a parent.
func (f Fair) Validate() error {
	names := make([]string, len(f.Queues))
	for i, q := range f.Queues {
		names[i] = q.Name
	}
	if _, err := fair.New(f.Config()); err != nil {
		return blameQueue(names, err)
	}
	plain := NewFairQueue("")
	for i, q := range f.Queues {
		var err error
		switch {
		case max(q.MinTimeout, 0)%1000 != 0 || max(q.FairTimeout, 0)%1000 != 0:
			err = fmt.Errorf("%s has a timeout that is not a whole number of seconds", q.Name)
		case (q.AMShare != plain.AMShare || q.Threshold != plain.Threshold || max(q.MinTimeout, q.FairTimeout) >= 0) && hasChildren(names, q.Name):
			err = fmt.Errorf("%s has children, and am_share, threshold and the timeouts are for leaves", q.Name)
		}
		if err != nil {
			return &schema.FieldError{Key: "queues", Item: i, Err: err}
		}
	}
	return nil
}
