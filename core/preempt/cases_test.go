package preempt_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/snag/snag/core/preempt"
	"github.com/snag/snag/core/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hadoopCase is one set-up of Hadoop's TestProportionalCapacityPreemptionPolicy.
type hadoopCase struct {
	Name, Calculator string
	Cluster          resource.Vector
	Settings         struct {
		DeadZone    float64  `json:"dead_zone"`
		Termination float64  `json:"termination_factor"`
		PerRound    float64  `json:"per_round_cap"`
		Disabled    []string `json:"disabled_queues"`
		ObserveOnly bool     `json:"observe_only"`
		Wait        int64    `json:"wait_before_kill_ms"`
		Masters     bool     `json:"first_container_is_am"`
		AMPercent   float64  `json:"am_percent"`
	}
	Queues []struct {
		Name, Parent                             string
		Guaranteed, Max, Used, Pending, Reserved resource.Vector
		Apps                                     int64
		Size                                     resource.Vector `json:"container_size"`
	}
	Expect []struct {
		App   *int
		Count int
	}
	Rounds []struct {
		Time     int64 `json:"time_ms"`
		Warnings *int  `json:"warnings_so_far"`
		Events   *int  `json:"warnings_plus_kills_so_far"`
	}
	Internal []struct {
		Queue       string
		Preemptable *int64 `json:"preemptable_memory"`
		Untouchable *int64 `json:"untouchable_memory"`
	} `json:"expect_internal"`
	Before *struct {
		Max   resource.Vector `json:"max_of_every_queue"`
		Count int
	} `json:"before_yarn_10033"`

	appOf []int // by container id
	apps  int
}

func (c *hadoopCase) calculator() resource.Calculator {
	if c.Calculator == "dominant" {
		return resource.Dominant
	}
	return resource.MemoryOnly
}

func (c *hadoopCase) queue(i int, protected bool) preempt.Queue {
	row := c.Queues[i]
	q := preempt.Queue{
		Name: row.Name, Guaranteed: row.Guaranteed, Max: row.Max, Used: row.Used, Pending: row.Pending, Reserved: row.Reserved,
		Protected: protected || slices.Contains(c.Settings.Disabled, row.Name), AMLimit: 100 * c.Settings.AMPercent,
	}
	for j, child := range c.Queues {
		if child.Parent == row.Name {
			q.Children = append(q.Children, c.queue(j, q.Protected))
		}
	}
	for ; len(q.Children) == 0 && int64(len(q.Apps)) < row.Apps; c.apps++ {
		var app []preempt.Container
		for kind, amount := range []resource.Vector{row.Reserved, row.Used} {
			each := resource.Vector{Memory: (amount.Memory + row.Apps - 1) / row.Apps, Vcores: (amount.Vcores + row.Apps - 1) / row.Apps}
			for n := int64(0); c.calculator().Compare(c.Cluster, row.Size.Times(n), each) < 0; n++ {
				container := preempt.Container{ID: int64(len(c.appOf)), Priority: 1, Size: row.Size, Reserved: kind == 0}
				if kind == 1 && n == 0 && c.Settings.Masters {
					container.Master, container.Priority = true, 0
				}
				app, c.appOf = append(app, container), append(c.appOf, c.apps)
			}
		}
		q.Apps = append(q.Apps, app)
	}
	return q
}

func (c *hadoopCase) start(t *testing.T) (*preempt.Policy, *preempt.Queue) {
	s := c.Settings
	policy, err := preempt.New(c.calculator(), preempt.Config{
		Wait: s.Wait, PerRound: 100 * s.PerRound, DeadZone: 100 * s.DeadZone, Termination: 100 * s.Termination, ObserveOnly: s.ObserveOnly,
	})
	require.NoError(t, err)
	c.appOf, c.apps = nil, 0
	root := c.queue(0, false)
	return policy, &root
}

func TestHadoopsCases(t *testing.T) {
	data, err := os.ReadFile("../../../shared/cases/preemption-cases.json")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the cases taken from Hadoop's tests are not beside this checkout")
	}
	require.NoError(t, err)
	var file struct{ Cases []*hadoopCase }
	require.NoError(t, json.Unmarshal(data, &file))
	require.NotEmpty(t, file.Cases)
	for _, c := range file.Cases {
		t.Run(c.Name, func(t *testing.T) {
			c.checkOneRound(t)
			c.checkRounds(t)
			if c.Before != nil {
				for i := range c.Queues {
					c.Queues[i].Max = c.Before.Max
				}
				policy, root := c.start(t)
				assert.Len(t, policy.Round(0, c.Cluster, root).Warned, c.Before.Count, "with the maxima that YARN-10033 corrected")
				assert.ErrorContains(t, root.Check(), "below its guarantee in vcores")
			}
		})
	}
}

func (c *hadoopCase) checkOneRound(t *testing.T) {
	policy, root := c.start(t)
	result := policy.Round(0, c.Cluster, root)
	lost := map[int]int{}
	for _, id := range result.Warned {
		lost[c.appOf[id]]++
	}
	for _, want := range c.Expect {
		if want.App == nil {
			assert.Len(t, result.Warned, want.Count, "containers taken from all apps")
		} else {
			assert.Equal(t, want.Count, lost[*want.App], "containers taken from app %d; ideals %v", *want.App, result.Queues)
		}
	}
	for _, want := range c.Internal {
		got := result.Queues[slices.IndexFunc(result.Queues, func(q preempt.Assignment) bool { return q.Name == want.Queue })]
		if want.Preemptable != nil {
			assert.Equal(t, *want.Preemptable, got.Preemptable.Memory, "preemptable excess of %s", want.Queue)
		}
		if want.Untouchable != nil {
			assert.Equal(t, *want.Untouchable, got.Untouchable.Memory, "untouchable excess of %s", want.Queue)
		}
	}
}

func (c *hadoopCase) checkRounds(t *testing.T) {
	policy, root := c.start(t)
	var warnings, kills int
	for _, want := range c.Rounds {
		result := policy.Round(want.Time, c.Cluster, root)
		warnings, kills = warnings+len(result.Warned), kills+len(result.Killed)
		if want.Warnings != nil {
			assert.Equal(t, [2]int{*want.Warnings, 0}, [2]int{warnings, kills}, "warnings and kills by %d ms", want.Time)
		}
		if want.Events != nil {
			assert.Equal(t, [2]int{*want.Events / 2, *want.Events / 2}, [2]int{warnings, kills}, "warnings and kills by %d ms", want.Time)
		}
	}
}
