package fair_test

import (
	"testing"

	"github.com/snag/snag/core/cluster"
	"github.com/snag/snag/core/fair"
	"github.com/snag/snag/core/internal/clustertest"
	"github.com/snag/snag/core/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var gb = clustertest.GB

// pair has the leaves a and b, at indexes 1 and 2, which preempt at once up to their full share.
func pair() fair.Config {
	config := fair.DefaultConfig(fair.DefaultQueue("root.a"), fair.DefaultQueue("root.b"))
	config.Preemption = new(fair.DefaultPreemption())
	for i := 1; i <= 2; i++ {
		config.Queues[i].FairTimeout, config.Queues[i].Threshold = 0, 100
	}
	return config
}

func start(t *testing.T, config fair.Config, nodes ...int64) clustertest.Driver {
	s, err := fair.New(config)
	require.NoError(t, err)
	return clustertest.Drive(t, s, nodes...)
}

func TestSharesAndWhatHeartbeatsMakeOfThem(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(a, b *fair.Queue)
		want [2]int64
	}{
		"equal":       {func(_, _ *fair.Queue) {}, [2]int64{6, 6}},
		"weights":     {func(a, _ *fair.Queue) { a.Weight = 3 }, [2]int64{9, 3}},
		"minimum":     {func(_, b *fair.Queue) { b.Min = gb(8) }, [2]int64{4, 8}},
		"maximum":     {func(a, _ *fair.Queue) { a.Max = new(gb(2)) }, [2]int64{2, 10}},
		"zero weight": {func(a, _ *fair.Queue) { a.Weight, a.Min = 0, gb(1) }, [2]int64{1, 11}},
		"no apps":     {func(a, _ *fair.Queue) { a.MaxApps = 0 }, [2]int64{0, 12}},
	} {
		for _, policy := range []fair.Policy{fair.Fair, fair.DRF} {
			config := pair()
			config.Queues[0].Policy = policy
			c.edit(&config.Queues[1], &config.Queues[2])
			d := start(t, config, 12)
			d.Run(cluster.App{ID: 1, Queue: "root.a"}, 20, 1)
			d.Run(cluster.App{ID: 2, Queue: "root.b"}, 20, 1)
			d.Monitor()
			for i, n := range c.want {
				want := gb(n)
				if policy == fair.Fair {
					want.Vcores = 0
				}
				assert.Equal(t, want, d.State().Queues[i+1].Share, "%s, policy %d: share of leaf %d", name, policy, i)
			}
			assert.Equal(t, c.want[:], d.Fill(), "%s, policy %d: GB used", name, policy)
		}
	}
}

// The example of the paper that introduced DRF: both end with two thirds of their dominant resource.
func TestDominantResourceFairness(t *testing.T) {
	config := fair.DefaultConfig(fair.DefaultQueue("root.a"))
	config.Queues[0].Policy, config.Queues[1].Policy = fair.DRF, fair.DRF
	d := start(t, config)
	require.NoError(t, d.Join(1, resource.Vector{Memory: 18 * 1024, Vcores: 9}))
	for i, size := range []resource.Vector{{Memory: 4096, Vcores: 1}, {Memory: 1024, Vcores: 3}} {
		require.NoError(t, d.Submit(cluster.App{ID: int64(i), Queue: "root.a"}))
		require.NoError(t, d.Ask(cluster.Ask{App: int64(i), Priority: 1, Count: 10, Size: size}))
	}
	assert.Equal(t, []int64{12, 2}, d.Fill())
}

func TestFIFOGivesEverythingToTheOldest(t *testing.T) {
	config := pair()
	config.Queues[1].Policy = fair.FIFO
	d := start(t, config, 8)
	d.Run(cluster.App{ID: 1, Queue: "root.a"}, 6, 1)
	d.Run(cluster.App{ID: 2, Queue: "root.a"}, 6, 1)
	d.Monitor()
	assert.Equal(t, []int64{6, 2}, d.Fill())
	assert.Zero(t, d.State().Apps[1].Share)
}

func TestContainersPerHeartbeat(t *testing.T) {
	for _, c := range []struct {
		multiple, dynamic bool
		most, want        int64
	}{{false, true, -1, 1}, {true, true, -1, 5}, {true, false, 3, 3}, {true, false, -1, 8}} {
		config := pair()
		config.AssignMultiple, config.DynamicAssign, config.MaxAssign = c.multiple, c.dynamic, c.most
		d := start(t, config, 8)
		d.Run(cluster.App{ID: 1, Queue: "root.a"}, 20, 1)
		d.Heartbeat(1)
		assert.Equal(t, gb(c.want), d.State().Nodes[0].Used, "%+v", c)
	}
}

func TestLimitsOnAppsAndMasters(t *testing.T) {
	for name, edit := range map[string]func(*fair.Config){
		"apps under root": func(c *fair.Config) { c.Queues[0].MaxApps = 1 },
		"AM share":        func(c *fair.Config) { c.Queues[1].AMShare = 25 },
	} {
		config := pair()
		edit(&config)
		d := start(t, config, 8)
		for id := range int64(2) {
			d.Run(cluster.App{ID: id, Queue: "root.a", Master: gb(2)}, 1, 1)
		}
		d.Monitor()
		assert.Equal(t, []int64{3, 0}, d.Fill(), name)
		d.Stop(0)
		assert.Equal(t, []int64{3}, d.Fill(), name)
	}
}

// hogged has app 1 of queue a on all of an 8 GB node, and app 2 of queue b wanting it all.
func hogged(t *testing.T, config fair.Config) clustertest.Driver {
	d := start(t, config, 8)
	d.Run(cluster.App{ID: 1, Queue: "root.a"}, 20, 1)
	d.Fill()
	d.Run(cluster.App{ID: 2, Queue: "root.b"}, 8, 1)
	return d
}

func TestHowMuchIsPreempted(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*fair.Config)
		want int
	}{
		"full share":      {func(*fair.Config) {}, 4},
		"threshold":       {func(c *fair.Config) { c.Queues[2].Threshold = 50 }, 2},
		"timeout":         {func(c *fair.Config) { c.Queues[2].FairTimeout = 1 }, 0},
		"minimum":         {func(c *fair.Config) { b := &c.Queues[2]; b.FairTimeout, b.MinTimeout, b.Min = -1, 0, gb(3) }, 3},
		"protection":      {func(c *fair.Config) { c.Queues[1].Protected = true }, 0},
		"low utilization": {func(c *fair.Config) { c.Preemption.Utilization = 100 }, 0},
		"claimant's maximum": {func(c *fair.Config) {
			c.Queues[2].Max = &resource.Vector{Memory: 8192, Vcores: 1}
		}, 1},
	} {
		config := pair()
		c.edit(&config)
		assert.Len(t, hogged(t, config).Monitor().Warned, c.want, name)
	}
}

func TestVictimsDieAfterTheWaitAndTheClaimantGetsTheRoom(t *testing.T) {
	d := hogged(t, pair())
	warned := d.Monitor().Warned
	d.Advance(14999)
	assert.Zero(t, d.Monitor())
	d.Advance(1)
	assert.Equal(t, warned, d.Monitor().Killed)
	assert.Equal(t, []int64{4, 4}, d.Fill())
}

func TestBadSettingsNameTheirQueue(t *testing.T) {
	for want, edit := range map[string]func(*fair.Config){
		"queue root.a: drf cannot sit under fair": func(c *fair.Config) { c.Queues[1].Policy = fair.DRF },
		"queue root: fifo is only for leaves":     func(c *fair.Config) { c.Queues[0].Policy = fair.FIFO },
		"queue root.a: the weight is -1":          func(c *fair.Config) { c.Queues[1].Weight = -1 },
		"queue root.b: the maximum is below the guarantee in vcores": func(c *fair.Config) {
			c.Queues[2].Min, c.Queues[2].Max = gb(1), &resource.Vector{Memory: 1024}
		},
	} {
		config := pair()
		edit(&config)
		_, err := fair.New(config)
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkThousandNodes(b *testing.B) {
	config := fair.DefaultConfig()
	config.Queues[0].Policy, config.AssignMultiple, config.Preemption = fair.DRF, true, new(fair.DefaultPreemption())
	parents, leaves := clustertest.Queues()
	for _, name := range append(parents, leaves...) {
		q := fair.DefaultQueue(name)
		q.Policy, q.FairTimeout = fair.DRF, 5000
		config.Queues = append(config.Queues, q)
	}
	clustertest.Simulate(b, func() (cluster.Scheduler, error) { return fair.New(config) })
}
