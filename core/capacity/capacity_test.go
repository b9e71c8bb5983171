package capacity_test

import (
	"fmt"
	"testing"

	"github.com/snag/snag/core/capacity"
	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/internal/clustertest"
	"github.com/snag/snag/core/preempt"
	"github.com/snag/snag/core/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var gb = clustertest.GB

// elastic returns a queue that no limit on users or AMs holds back.
func elastic(name string, percent float64) capacity.Queue {
	q := capacity.DefaultQueue(name, percent)
	q.UserLimitFactor, q.AMLimit = -1, 100
	return q
}

func halves() capacity.Config {
	return capacity.DefaultConfig(elastic("root.a", 50), elastic("root.b", 50))
}

func start(t *testing.T, config capacity.Config, nodes ...int64) (*capacity.Scheduler, clustertest.Driver) {
	s, err := capacity.New(config)
	require.NoError(t, err)
	return s, clustertest.Drive(t, s, nodes...)
}

func app(id int64, queue string) cluster.App {
	return cluster.App{ID: id, Queue: queue, User: fmt.Sprint("u", id)}
}

func TestQueuesAreServedInProportionWithinTheirMaxima(t *testing.T) {
	config := capacity.DefaultConfig(elastic("root.a", 75), elastic("root.b", 25), elastic("root.c", 0))
	for most, want := range map[float64][]int64{100: {16, 0}, 25: {4, 12}} {
		config.Queues[2].Max = most
		_, d := start(t, config, 8, 8)
		for i, queue := range []string{"root.a", "root.b", "root.c"} {
			d.Run(app(int64(i+1), queue), 20, 1)
		}
		assert.Equal(t, []int64{12, 4, 0}, d.Fill())
		d.Stop(1)
		assert.Equal(t, want, d.Fill(), "with a gone and b at most %g%%", most)
	}
}

func TestUserLimits(t *testing.T) {
	_, d := start(t, capacity.DefaultConfig(capacity.DefaultQueue("root.a", 25), capacity.DefaultQueue("root.b", 75)), 16)
	d.Run(app(1, "root.a"), 20, 1)
	assert.Equal(t, []int64{5}, d.Fill(), "a guarantee of 4, and only a user above the limit is refused")

	config := capacity.DefaultConfig(elastic("root.a", 100))
	config.Queues[1].UserLimit = 25
	_, d = start(t, config, 16)
	d.Run(app(1, "root.a"), 20, 1)
	d.Run(app(2, "root.a"), 20, 1)
	assert.Equal(t, []int64{9, 7}, d.Fill(), "two users get half each, give or take a container")
}

func TestAppOrder(t *testing.T) {
	for fairOrder, want := range map[bool][]int64{false: {0, 8}, true: {4, 4}} {
		config := capacity.DefaultConfig(elastic("root.a", 100))
		config.Queues[1].FairOrder = fairOrder
		_, d := start(t, config, 8)
		d.Run(app(1, "root.a"), 20, 1)
		d.Run(cluster.App{ID: 2, Queue: "root.a", Priority: 1}, 20, 1)
		assert.Equal(t, want, d.Fill(), "fair order: %v", fairOrder)
	}
}

func TestOneMasterAlwaysRunsAndTheNextWaitsForIt(t *testing.T) {
	_, d := start(t, capacity.DefaultConfig(capacity.DefaultQueue("root.a", 100)), 16)
	for id := range int64(2) {
		d.Run(cluster.App{ID: id + 1, Queue: "root.a", Master: gb(3)}, 1, 1)
	}
	assert.Equal(t, []int64{4, 0}, d.Fill(), "10% of 16 GB is less than one AM")
	d.Stop(1)
	assert.Equal(t, []int64{4}, d.Fill())
	d.Leave(1)
	assert.Empty(t, d.State().Apps, "an app ends with its AM's node")
}

func TestHeartbeatCaps(t *testing.T) {
	for _, c := range []struct {
		rackLocal        bool
		assignments, off int64
		want             int
	}{{false, 100, 1, 1}, {false, 100, 3, 3}, {true, 100, 1, 8}, {true, 2, 1, 2}, {false, -1, -1, 8}} {
		config := halves()
		config.MaxAssignments, config.MaxOffSwitch = c.assignments, c.off
		_, d := start(t, config, 8)
		require.NoError(t, d.Submit(app(1, "root.a")))
		require.NoError(t, d.Ask(cluster.Ask{App: 1, Priority: 1, Count: 20, Size: resource.Vector{Memory: 1, Vcores: 1}, RackLocal: c.rackLocal}))
		d.Heartbeat(1)
		assert.Equal(t, gb(int64(c.want)), d.State().Nodes[0].Used, "%+v", c)
	}
}

func TestAReservationHoldsItsNodeUntilItFits(t *testing.T) {
	_, d := start(t, halves(), 4, 4)
	d.Run(app(1, "root.a"), 2, 2)
	d.Fill()
	d.Run(app(2, "root.b"), 1, 4)
	d.Heartbeat(1)
	require.Len(t, d.State().Reservations, 1)
	assert.Equal(t, gb(4), d.State().Queues[2].Used, "a reservation counts as used")
	d.Finish(1, 1)
	assert.Equal(t, []int64{2, 4}, d.Fill())
	assert.Empty(t, d.State().Reservations)
}

// The case of YARN-8771: a queue at its maximum trades its reservation for a container.
func TestContinueLookingTradesAReservation(t *testing.T) {
	for looking, want := range map[bool]int64{true: 4, false: 0} {
		config := halves()
		config.ContinueLooking, config.Queues[1].Max = looking, 50
		_, d := start(t, config, 4, 4)
		d.Run(app(1, "root.b"), 1, 1)
		d.Heartbeat(1)
		d.Run(app(2, "root.a"), 2, 4)
		d.Heartbeat(1)
		d.Heartbeat(2)
		assert.Equal(t, gb(want), d.State().Apps[1].Used, "continue looking: %v", looking)
		assert.Equal(t, gb(4), d.State().Queues[1].Used)
	}
}

func TestAStaleProposalIsRejectedAndChangesNothing(t *testing.T) {
	for name, disturb := range map[string]func(clustertest.Driver){
		"node left":       func(d clustertest.Driver) { d.Leave(1) },
		"app ended":       func(d clustertest.Driver) { d.Stop(1) },
		"demand gone":     func(d clustertest.Driver) { _ = d.Ask(cluster.Ask{App: 1, Priority: 1, Size: gb(3)}) },
		"node filled":     func(d clustertest.Driver) { d.Heartbeat(1) },
		"maximum reached": func(d clustertest.Driver) { d.Heartbeat(2) },
	} {
		config := halves()
		config.Queues[1].Max = 50
		s, d := start(t, config, 4, 4)
		d.Run(app(1, "root.a"), 2, 3)
		p, ok := s.Propose(1)
		require.True(t, ok)
		disturb(d)
		before := d.State()
		assert.False(t, s.Commit(p), name)
		assert.Equal(t, before, d.State(), name)
	}
}

func TestBadSettingsNameTheirQueue(t *testing.T) {
	for want, edit := range map[string]func(*capacity.Config){
		"queue root: it has children whose capacities total 90%": func(c *capacity.Config) { c.Queues[1].Capacity = 40 },
		"queue root.b: it has a maximum below its guarantee":     func(c *capacity.Config) { c.Queues[2].Max = 49 },
		"queue root.a: it is listed twice":                       func(c *capacity.Config) { c.Queues[2].Name = "root.a" },
		"queue b: no parent":                                     func(c *capacity.Config) { c.Queues[2].Name = "b" },
		"minimum allocation":                                     func(c *capacity.Config) { c.MinAllocation.Vcores = 0 },
	} {
		config := halves()
		edit(&config)
		_, err := capacity.New(config)
		assert.ErrorContains(t, err, want)
	}
}

func Example() {
	a, b := capacity.DefaultQueue("root.a", 50), capacity.DefaultQueue("root.b", 50)
	a.UserLimitFactor = 2
	config := capacity.DefaultConfig(a, b)
	config.MaxOffSwitch, config.Preemption = -1, &preempt.Config{Wait: 15000, PerRound: 100, Termination: 100}
	s, _ := capacity.New(config)

	size := resource.Vector{Memory: 1024, Vcores: 1}
	_ = s.Join(1, size.Times(8))
	for i, queue := range []string{"root.a", "root.b"} {
		_ = s.Submit(cluster.App{ID: int64(i), Queue: queue})
		_ = s.Ask(cluster.Ask{App: int64(i), Priority: 1, Count: 8, Size: size})
		s.Heartbeat(1)
	}
	fmt.Println("warned", s.Monitor().Warned)
	s.Advance(15000)
	fmt.Println("killed", s.Monitor().Killed)
	s.Heartbeat(1)
	fmt.Println("root.b uses", s.State().Queues[2].Used)
	// Output:
	// warned [9 8 7 6]
	// killed [9 8 7 6]
	// root.b uses 4096 MB/4 vcores
}

func BenchmarkThousandNodes(b *testing.B) {
	config := capacity.DefaultConfig()
	config.Calculator, config.MaxOffSwitch, config.Preemption = resource.Dominant, 4, new(preempt.DefaultConfig())
	parents, leaves := clustertest.Queues()
	for _, name := range parents {
		config.Queues = append(config.Queues, capacity.DefaultQueue(name, 10))
	}
	for _, name := range leaves {
		config.Queues = append(config.Queues, elastic(name, 10))
	}
	clustertest.Simulate(b, func() (cluster.Scheduler, error) { return capacity.New(config) })
}
