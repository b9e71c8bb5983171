package scenario

import (
	"encoding/json"
	"fmt"
	"slices"
)

// A Reconfigure replaces the settings of every queue while the cluster runs, as `yarn rmadmin -refreshQueues` does.
// The list of the scenario's world is set, and names the setup's queues in the same order.
type Reconfigure struct {
	Capacity []CapacityQueue `json:"capacity,omitempty"`
	Fair     []FairQueue     `json:"fair,omitempty"`
	Quota    []QuotaQueue    `json:"quota,omitempty"`
}

// Apply returns a scheduler's setup with the new queues.
func (r Reconfigure) Apply(setup Setup) Setup {
	if setup.Capacity != nil {
		setup.Capacity = new(*setup.Capacity)
		setup.Capacity.Queues = r.Capacity
	}
	if setup.Fair != nil {
		setup.Fair = new(*setup.Fair)
		setup.Fair.Queues = r.Fair
	}
	if setup.Quota != nil {
		setup.Quota = new(*setup.Quota)
		setup.Quota.Queues = r.Quota
	}
	return setup
}

func (r Reconfigure) filled() Reconfigure {
	if len(r.Capacity) > 0 {
		r.Capacity = Capacity{Queues: r.Capacity}.filled().Queues
	}
	if len(r.Fair) > 0 {
		r.Fair = Fair{Queues: r.Fair}.filled().Queues
	}
	if len(r.Quota) > 0 {
		r.Quota = Quota{Queues: r.Quota}.filled().Queues
	}
	return r
}

// MarshalJSON fills in root and what is inherited.
func (r Reconfigure) MarshalJSON() ([]byte, error) {
	type plain Reconfigure
	return json.Marshal(plain(r.filled()))
}

// check refuses what would be refused in the setup, and any change to the queue tree.
func (r Reconfigure) check(setup Setup) error {
	changed := r.Apply(setup)
	var err error
	switch {
	case setup.Capacity != nil && len(r.Capacity) > 0 && len(r.Fair)+len(r.Quota) == 0:
		err = changed.Capacity.Validate()
	case setup.Fair != nil && len(r.Fair) > 0 && len(r.Capacity)+len(r.Quota) == 0:
		err = changed.Fair.Validate()
	case setup.Quota != nil && len(r.Quota) > 0 && len(r.Capacity)+len(r.Fair) == 0:
		err = changed.Quota.Validate()
	default:
		return fmt.Errorf("reconfigure: expected only %q, with the list of queues", setup.World())
	}
	if err != nil {
		return fmt.Errorf("reconfigure: %w", err)
	}
	before, after := setup.queueNames(), changed.queueNames()
	if !slices.Equal(before, after) {
		return fmt.Errorf("reconfigure: got the queues %v; expected those of the setup, %v", after, before)
	}
	return nil
}

// queueNames lists a scheduler's queues, root first.
func (s Setup) queueNames() (names []string) {
	if s.Capacity != nil {
		for _, q := range s.Capacity.filled().Queues {
			names = append(names, q.Name)
		}
	}
	if s.Fair != nil {
		for _, q := range s.Fair.filled().Queues {
			names = append(names, q.Name)
		}
	}
	if s.Quota != nil {
		for _, q := range s.Quota.filled().Queues {
			names = append(names, q.Name)
		}
	}
	return names
}
