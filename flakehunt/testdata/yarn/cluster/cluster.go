// Package cluster is a small cluster whose nodes register in the background.
package cluster

import (
	"fmt"
	"sync/atomic"
)

const (
	nodeMemory   = 4096
	queuePercent = 80
)

// Cluster gives a reservation queue its share of the registered nodes.
type Cluster struct{ memory atomic.Int64 }

// Start returns while the nodes are still registering.
func Start(nodes int) *Cluster {
	c := &Cluster{}
	for range nodes {
		go c.memory.Add(nodeMemory)
	}
	return c
}

// Capacity is the queue's memory in MB.
func (c *Cluster) Capacity() int64 { return c.memory.Load() * queuePercent / 100 }

// Reserve asks for containers that must all run at once.
func (c *Cluster) Reserve(containers, memory int64) error {
	if capacity := c.Capacity(); containers*memory > capacity {
		return fmt.Errorf("%d containers of %d MB do not fit a plan of %d MB", containers, memory, capacity)
	}
	return nil
}
