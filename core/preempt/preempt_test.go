package preempt_test

import (
	"testing"

	"github.com/snag/snag/core/preempt"
	"github.com/snag/snag/core/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func both(n int64) resource.Vector { return resource.Vector{Memory: n, Vcores: n} }

// leaf has one app of unit containers, numbered from firstID.
func leaf(name string, guaranteed, used, pending, firstID int64) preempt.Queue {
	q := preempt.Queue{Name: name, Guaranteed: both(guaranteed), Max: both(100), Used: both(used), Pending: both(pending), Apps: make([][]preempt.Container, 1)}
	for i := range used {
		q.Apps[0] = append(q.Apps[0], preempt.Container{ID: firstID + i, Priority: 1, Size: both(1)})
	}
	return q
}

func tree(children ...preempt.Queue) *preempt.Queue {
	root := &preempt.Queue{Name: "root", Guaranteed: both(100), Max: both(100), Children: children}
	for _, q := range children {
		root.Used = root.Used.Add(q.Used)
	}
	return root
}

// crowded has a at 90 of its 50, and b at 10 and wanting 40 more.
func crowded() *preempt.Queue { return tree(leaf("a", 50, 90, 0, 1), leaf("b", 50, 10, 40, 101)) }

var eager = preempt.Config{Wait: 1000, PerRound: 100, Termination: 100}

func start(t *testing.T, calculator resource.Calculator, config preempt.Config) *preempt.Policy {
	policy, err := preempt.New(calculator, config)
	require.NoError(t, err)
	return policy
}

func TestEachSettingBoundsTheRound(t *testing.T) {
	for _, c := range []struct {
		name string
		edit func(*preempt.Config, *preempt.Queue)
		want int
	}{
		{"the whole claim", func(*preempt.Config, *preempt.Queue) {}, 40},
		{"budget", func(c *preempt.Config, _ *preempt.Queue) { c.PerRound = 25 }, 25},
		{"termination factor", func(c *preempt.Config, _ *preempt.Queue) { c.Termination = 25 }, 10},
		{"budget, then factor", func(c *preempt.Config, _ *preempt.Queue) { c.PerRound, c.Termination = 10, 20 }, 2},
		{"at the dead zone's edge", func(c *preempt.Config, _ *preempt.Queue) { c.DeadZone = 80 }, 0},
		{"one past the dead zone", func(c *preempt.Config, _ *preempt.Queue) { c.DeadZone = 78 }, 40},
		{"claimant's reservations", func(_ *preempt.Config, q *preempt.Queue) { q.Children[1].Reserved = both(15) }, 25},
		{"claimant's maximum", func(_ *preempt.Config, q *preempt.Queue) { q.Children[1].Max = both(30) }, 20},
		{"victim's maximum, with nothing pending", func(_ *preempt.Config, q *preempt.Queue) {
			q.Children[0].Max, q.Children[1].Pending = both(70), both(0)
		}, 20},
		{"protection", func(_ *preempt.Config, q *preempt.Queue) { q.Children[0].Protected = true }, 0},
		{"observing", func(c *preempt.Config, _ *preempt.Queue) { c.ObserveOnly = true }, 0},
	} {
		for _, calculator := range []resource.Calculator{resource.MemoryOnly, resource.Dominant} {
			config, root := eager, crowded()
			c.edit(&config, root)
			assert.Len(t, start(t, calculator, config).Round(0, both(100), root).Warned, c.want, "%s, %v calculator", c.name, calculator)
		}
	}
}

func TestTheBudgetIsSharedByAllDonors(t *testing.T) {
	config := eager
	config.PerRound = 20
	result := start(t, resource.MemoryOnly, config).Round(0, both(100), tree(leaf("a", 20, 60, 0, 1), leaf("b", 20, 40, 0, 101), leaf("c", 60, 0, 60, 0)))
	fromA := 0
	for _, id := range result.Warned {
		if id <= 100 {
			fromA++
		}
	}
	assert.Equal(t, [2]int{13, 6}, [2]int{fromA, len(result.Warned) - fromA}, "a third of surpluses of 40 and 20, rounded down")
}

func TestIdealsAreDividedByGuarantee(t *testing.T) {
	capped := leaf("b", 20, 0, 90, 201)
	capped.Max = both(20)
	parent := func(guaranteed int64, child preempt.Queue) preempt.Queue {
		return preempt.Queue{Name: "parent", Guaranteed: both(guaranteed), Max: both(100), Used: child.Used, Children: []preempt.Queue{child}}
	}
	for name, c := range map[string]struct {
		root *preempt.Queue
		want []int64 // depth first, below root
	}{
		"nobody wants more":              {tree(leaf("a", 50, 100, 0, 1), leaf("b", 50, 0, 0, 201)), []int64{100, 0}},
		"a claim stops at the demand":    {tree(leaf("a", 50, 100, 0, 1), leaf("b", 50, 0, 30, 201)), []int64{70, 30}},
		"a leaf claims its guarantee":    {tree(leaf("a", 20, 100, 0, 1), leaf("b", 20, 0, 90, 201), leaf("c", 60, 0, 0, 301)), []int64{80, 20, 0}},
		"an idle guarantee is shared":    {tree(leaf("a", 10, 50, 0, 1), leaf("b", 30, 50, 0, 201), leaf("c", 60, 0, 40, 301)), []int64{15, 45, 40}},
		"a parent claims beyond its own": {tree(leaf("a", 20, 100, 0, 1), parent(20, leaf("b", 20, 0, 90, 201)), leaf("c", 60, 0, 0, 301)), []int64{50, 50, 20, 0}},
		"but not beyond a child's limit": {tree(leaf("a", 20, 100, 0, 1), parent(20, capped), leaf("c", 60, 0, 0, 301)), []int64{80, 20, 20, 0}},
		"no guarantee gets what is left": {tree(leaf("a", 0, 100, 0, 1), leaf("b", 100, 0, 30, 201)), []int64{70, 30}},
	} {
		queues := start(t, resource.MemoryOnly, eager).Round(0, both(100), c.root).Queues[1:]
		for i, want := range c.want {
			assert.InDelta(t, want, queues[i].Ideal.Memory, 1, "%s: the ideal of %s, to within a unit of rounding", name, queues[i].Name)
		}
	}
}

func TestVictimOrder(t *testing.T) {
	size := both(10)
	for amLimit, want := range map[float64][]int64{0: {7, 5, 6, 4, 2, 3, 1}, 100: {7, 5, 6, 4, 2, 3}, 200: {7, 5, 6, 4, 2}} {
		donor := preempt.Queue{Name: "a", Guaranteed: both(10), Max: both(100), Used: both(100), AMLimit: amLimit, Apps: [][]preempt.Container{
			{{ID: 1, Size: size, Master: true}, {ID: 2, Priority: 1, Size: size}},
			{{ID: 3, Size: size, Master: true}, {ID: 4, Priority: 1, Size: size}, {ID: 5, Priority: 2, Size: size}, {ID: 6, Priority: 1, Size: size}, {ID: 7, Priority: 1, Size: size, Reserved: true}},
		}}
		result := start(t, resource.MemoryOnly, eager).Round(0, both(100), tree(donor, leaf("b", 90, 0, 90, 0)))
		assert.Equal(t, want, result.Warned, "young app first: reservation, least urgent, newest; AMs last, down to %g%% of the guarantee", amLimit)
	}
}

func TestOnlyTheDominantCalculatorReclaimsVcores(t *testing.T) {
	hog := preempt.Queue{Name: "a", Guaranteed: both(50), Max: both(100), Used: resource.Vector{Memory: 10, Vcores: 100}, Apps: make([][]preempt.Container, 1)}
	for id := range int64(10) {
		hog.Apps[0] = append(hog.Apps[0], preempt.Container{ID: id, Size: resource.Vector{Memory: 1, Vcores: 10}})
	}
	// Not 5: once b has its guarantee in memory it ranks as served, and a gets the remaining vcores.
	for calculator, want := range map[resource.Calculator]int{resource.MemoryOnly: 0, resource.Dominant: 4} {
		assert.Len(t, start(t, calculator, eager).Round(0, both(100), tree(hog, leaf("b", 50, 0, 50, 0))).Warned, want, calculator.String())
	}
}

func TestBalancingEvensOutSatisfiedQueues(t *testing.T) {
	for balance, want := range map[bool]int{false: 0, true: 20} {
		config := eager
		config.Balance = balance
		root := tree(leaf("a", 25, 70, 0, 1), leaf("b", 25, 30, 70, 101), leaf("idle", 50, 0, 0, 0))
		assert.Len(t, start(t, resource.MemoryOnly, config).Round(0, both(100), root).Warned, want, "balance %v", balance)
	}
}

func TestWarnWaitKillForget(t *testing.T) {
	policy, content := start(t, resource.MemoryOnly, eager), tree(leaf("a", 50, 90, 0, 1), leaf("b", 50, 10, 0, 101))
	for _, c := range []struct {
		now            int64
		root           *preempt.Queue
		warned, killed int
	}{
		{0, crowded(), 40, 0}, {999, crowded(), 0, 0}, {1000, crowded(), 0, 40},
		{2000, crowded(), 40, 0}, {4000, content, 0, 0}, {4001, crowded(), 0, 40}, // twice the wait is not yet stale
		{5000, crowded(), 40, 0}, {7001, content, 0, 0}, {7002, crowded(), 40, 0},
	} {
		result := policy.Round(c.now, both(100), c.root)
		assert.Equal(t, [2]int{c.warned, c.killed}, [2]int{len(result.Warned), len(result.Killed)}, "warned and killed at %d ms", c.now)
	}
}

func TestImpossibleSnapshotsAndSettingsAreRefused(t *testing.T) {
	root := crowded()
	require.NoError(t, root.Check())
	root.Children[1].Max.Vcores = 0
	assert.EqualError(t, root.Check(), "queue b has a maximum below its guarantee in vcores: 0 < 50 vcores")
	for _, config := range []preempt.Config{{Wait: -1}, {PerRound: 101}, {Termination: -1}, {DeadZone: -1}} {
		_, err := preempt.New(resource.MemoryOnly, config)
		assert.Error(t, err, "%+v", config)
	}
}
