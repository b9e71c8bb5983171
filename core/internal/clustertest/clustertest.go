// Package clustertest drives either scheduler from tests and benchmarks.
package clustertest

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/resource"
	"github.com/stretchr/testify/require"
)

// GB returns n GB with n vcores.
func GB(n int64) resource.Vector { return resource.Vector{Memory: 1024 * n, Vcores: n} }

// A Driver fails its test on any error of the scheduler.
type Driver struct {
	cluster.Scheduler
	t testing.TB
}

// Drive joins nodes 1, 2… of these sizes in GB.
func Drive(t testing.TB, s cluster.Scheduler, nodes ...int64) Driver {
	for i, size := range nodes {
		require.NoError(t, s.Join(int64(i+1), GB(size)))
	}
	return Driver{s, t}
}

// Run submits an app that wants count containers of a size in GB.
func (d Driver) Run(app cluster.App, count, size int64) {
	require.NoError(d.t, d.Submit(app))
	require.NoError(d.t, d.Ask(cluster.Ask{App: app.ID, Priority: 1, Count: count, Size: GB(size)}))
}

// Fill sends heartbeats until they start nothing, and returns each app's memory in GB.
func (d Driver) Fill() []int64 {
	for running := -1; running != len(d.State().Containers); {
		running = len(d.State().Containers)
		for _, n := range d.State().Nodes {
			d.Heartbeat(n.ID)
		}
	}
	var used []int64
	for _, a := range d.State().Apps {
		used = append(used, a.Used.Memory/1024)
	}
	return used
}

// Queues returns the paths of 10 parents with 10 leaves each, parents first.
func Queues() (parents, leaves []string) {
	for p := range 10 {
		parents = append(parents, fmt.Sprint("root.p", p))
		for l := range 10 {
			leaves = append(leaves, fmt.Sprintf("root.p%d.l%d", p, l))
		}
	}
	return parents, leaves
}

// Simulate benchmarks 1,000 nodes, 100 leaves and 1,000 apps of 100 containers
// each, with a heartbeat from every node each second and a monitor step every
// third. Half the leaves fill the cluster, the rest arrive and preempt, and
// containers finish until every one has run.
func Simulate(b *testing.B, start func() (cluster.Scheduler, error)) {
	_, leaves := Queues()
	var killed int
	for b.Loop() {
		s, err := start()
		require.NoError(b, err)
		d := Drive(b, s)
		for node := range int64(1000) {
			require.NoError(b, d.Join(node+1, GB(64)))
		}
		killed = 0
		for second, pending := 0, true; pending; second++ {
			require.Less(b, second, 1000, "the cluster never drained")
			if second == 0 || second == 60 {
				for i := range 500 {
					half := second / 60
					d.Run(cluster.App{ID: int64(500*half + i + 1), Queue: leaves[50*half+i%50], User: fmt.Sprint("u", i%3)}, 100, int64(1+i%2))
				}
			}
			if second%3 == 0 {
				killed += len(d.Monitor().Killed)
			}
			for node := range int64(1000) {
				d.Heartbeat(node + 1)
			}
			for app := int64(1); second >= 90 && app <= 1000; app++ {
				d.Finish(app, 2)
			}
			d.Advance(1000)
			if second >= 90 && second%10 == 0 {
				pending = !d.State().Queues[0].Pending.IsZero()
			}
		}
	}
	require.Positive(b, killed, "nothing was preempted")
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(killed), "preempted")
	b.ReportMetric(float64(memory.Sys)/(1<<20), "MiB-from-OS")
}
