// Package cluster holds what the capacity and fair schedulers have in common:
// the events that drive them, on a virtual clock, and the state they report.
package cluster

import "github.com/snag/snag/core/resource"

// MaxAmount is the most of one resource that a node, a request or a queue's
// setting may name. It keeps sums and float64 products exact.
const MaxAmount = 1 << 40

// Scheduler is a cluster under one scheduler. It is not safe for concurrent use.
type Scheduler interface {
	Events
	// Heartbeat offers a node's free space to the apps.
	Heartbeat(node int64) Beat
	// Monitor does the scheduler's periodic work, preemption included.
	Monitor() Preemption
	// State returns a copy of the scheduler's state.
	State() State
}

// Events are the things that happen to a cluster. One that names a node or an
// app that is not there does nothing, since either may have just gone.
type Events interface {
	// Join adds a node with a positive id that no present node has.
	Join(node int64, capacity resource.Vector) error
	// Leave removes a node with its containers. An app whose application
	// master (AM) ran there ends.
	Leave(node int64)
	// Submit adds an app.
	Submit(App) error
	// Ask sets how many containers an app still wants at one priority. It takes
	// effect once the app's AM runs.
	Ask(Ask) error
	// Finish completes an app's oldest containers, other than its AM.
	Finish(app int64, count int)
	// Stop ends an app and releases all that it holds.
	Stop(app int64)
	// Advance moves the clock forward.
	Advance(ms int64)
}

// App is a submitted application.
type App struct {
	ID       int64
	Queue    string // the path of a leaf, such as root.a
	User     string
	Priority int64           // higher goes first; the fair scheduler ignores it
	Master   resource.Vector // the AM's size; zero if it runs outside the cluster
}

// Ask is an app's demand at one priority.
type Ask struct {
	App      int64
	Priority int64 // lower goes first; 0 belongs to the AM
	Count    int64
	Size     resource.Vector
	// RackLocal frees its containers from the cap on off-switch assignments.
	RackLocal bool
}

// Container is running on a node, or is a reservation of one.
type Container struct {
	ID, App, Node, Priority int64
	Size                    resource.Vector
	Master                  bool
}

// Proposal is a placement that the capacity scheduler has yet to commit.
type Proposal struct {
	App, Node, Priority int64
	Size                resource.Vector
	Reserve             bool  // the node lacks room, so reserve it
	Release             int64 // a node whose reservation is given up in exchange, or 0
	Accepted            bool  // set in a Beat
}

// Beat tells how a heartbeat went.
type Beat struct {
	Proposals []Proposal // of the capacity scheduler, in order
	Runaway   bool       // the heartbeat was cut off at its step bound
}

// Preemption lists the containers that one round of preemption touched.
type Preemption struct {
	Warned, Killed []int64
	Runaway        bool // the round was cut off at its step bound
}

// State is what a scheduler holds. Nodes and apps are in order of arrival.
type State struct {
	Nodes        []NodeState
	Queues       []QueueState
	Apps         []AppState
	Containers   []Container
	Reservations []Container
}

// NodeState is one node. Used leaves out its reservation.
type NodeState struct {
	ID             int64
	Capacity, Used resource.Vector
}

// QueueState is one queue. The capacity scheduler counts reservations as used
// and reports Guaranteed and Max; the fair scheduler reports Share.
type QueueState struct {
	Name                                  string
	Used, Pending, Guaranteed, Max, Share resource.Vector
}

// AppState is one app. Used leaves out its reservations.
type AppState struct {
	ID          int64
	Active      bool // past its queue's limit on AMs or running apps
	Used, Share resource.Vector
	Asks        []Ask // outstanding, with sizes rounded, by priority
}
