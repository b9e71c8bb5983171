package target

import "github.com/snag/snag/core/resource"

// A Cluster is a scheduler's answer: its state after the step, and what the
// step did. A round step is answered with only Queues and Warned.
type Cluster struct {
	Nodes []Node `json:"nodes,omitempty"`
	// Queues are in the order of the setup, or of the round's snapshot.
	Queues       []Queue     `json:"queues"`
	Apps         []App       `json:"apps,omitempty"`
	Containers   []Container `json:"containers,omitempty"`
	Reservations []Container `json:"reservations,omitempty"`

	// Warned and Killed are the ids of the containers that this step preempted.
	Warned []int64 `json:"warned,omitempty"`
	Killed []int64 `json:"killed,omitempty"`
	// Proposals are those of one heartbeat of the capacity scheduler, in order.
	Proposals []Proposal `json:"proposals,omitempty"`
	// Runaway says that the step was cut off, since it would not have ended.
	Runaway bool `json:"runaway,omitempty"`
}

// A Node is one that has joined and not left. Used leaves out its reservation.
type Node struct {
	ID   int64           `json:"id"`
	Used resource.Vector `json:"used,omitzero"`
}

// A Queue is one queue's figures.
type Queue struct {
	Name string `json:"name"`
	// Used includes reservations in the capacity world, but not in the fair one.
	Used    resource.Vector `json:"used,omitzero"`
	Pending resource.Vector `json:"pending,omitzero"`
	// Guaranteed and Max belong to the capacity world.
	Guaranteed resource.Vector `json:"guaranteed,omitzero"`
	Max        resource.Vector `json:"max,omitzero"`
	// Share belongs to the fair world, and Ideal to a round step.
	Share resource.Vector `json:"share,omitzero"`
	Ideal resource.Vector `json:"ideal,omitzero"`
}

// An App is one that has been submitted and not ended.
type App struct {
	ID int64 `json:"id"`
	// Active says that it is past its queue's limit on AMs or running apps.
	Active bool `json:"active"`
	// Used leaves out its reservations.
	Used  resource.Vector `json:"used,omitzero"`
	Share resource.Vector `json:"share,omitzero"`
	// Asks are what it still wants, by priority, with sizes rounded.
	Asks []Ask `json:"asks,omitempty"`
}

// An Ask is what an app still wants at one priority. The AM's is 0.
type Ask struct {
	Priority int64 `json:"priority"`
	Count    int64 `json:"count"`
	Size
}

// A Size is that of one container.
type Size struct {
	Memory int64 `json:"memory"`
	Vcores int64 `json:"vcores"`
}

// Vector returns the size, for arithmetic.
func (s Size) Vector() resource.Vector { return resource.Vector(s) }

// A Container is running, or is a reservation and then needs no id. Ids are
// never reused, and rise within an app.
type Container struct {
	ID       int64 `json:"id,omitempty"`
	App      int64 `json:"app"`
	Node     int64 `json:"node"`
	Priority int64 `json:"priority"`
	AM       bool  `json:"am,omitempty"`
	Size
}

// A Proposal is a placement that the capacity scheduler tried to commit.
type Proposal struct {
	App      int64 `json:"app"`
	Priority int64 `json:"priority"`
	Size
	Accepted bool `json:"accepted"`
}
