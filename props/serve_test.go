package props_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props"
	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// counting starts everything on the first node, and keeps its own count of what was requested.
type counting struct{ requested scenario.Amounts }

func (*counting) Schedule(b *books.Books) {
	for _, ask := range b.Asks(books.Waiting) {
		b.Start(ask, b.Nodes[0])
	}
}

func (c *counting) Observe(step scenario.Step, _ *books.Books) {
	if step.Request != nil {
		c.requested = c.requested.Add(step.Request.Size)
	}
}

func (c *counting) Tallies() []books.Tally { return []books.Tally{{App: 1, Used: c.requested}} }

func TestServeAnswersForAScheduler(t *testing.T) {
	var given scenario.Quota
	tgt := target.FromScheduler(func(setup scenario.Quota) *counting {
		given = setup
		return &counting{}
	})
	var out strings.Builder
	require.NoError(t, props.Serve(t.Context(), tgt, strings.NewReader(`{"hello":{}}
{"quota":{}}
{"set_node":{"node":1,"size":{"gpu":1}}}
{"request":{"ask":1,"app":1,"queue":"root.default","size":{"gpu":1}}}
{"request":{"ask":1,"app":1,"queue":"root.default","size":{"gpu":1}}}
{"request":{"ask":2,"app":1,"queue":"root","size":{"gpu":1}}}
{"heartbeat":1}
{"schedule":{}}`), &out))
	assert.Equal(t, `{"name":"*props_test.counting","supports":["quota"],"features":[]}
{"ok":true}
{"tallies":[{"app":1}]}
{"tallies":[{"app":1,"used":{"gpu":1}}]}
{"error":"error: ask 1 was requested before"}
{"error":"error: \"root\" is not a leaf queue"}
{"unsupported":"the heartbeat step: unsupported operation"}
{"decisions":[{"action":"start","ask":1,"node":1}],"tallies":[{"app":1,"used":{"gpu":1}}]}
`, out.String())
	assert.Equal(t, scenario.Quota{Preemption: &scenario.QuotaPreemption{}, Queues: []scenario.QuotaQueue{{Name: "root"}, {Name: "root.default"}}}, given)
}

func TestServeFillsInTheSetupOfAnyTarget(t *testing.T) {
	var given scenario.Setup
	tgt := target.New(target.Capabilities{Supports: []string{"capacity"}}, func(setup scenario.Setup) (target.Player, error) {
		given = setup
		return nil, nil
	})
	require.NoError(t, props.Serve(t.Context(), tgt, strings.NewReader(`{"capacity":{"queues":[{"name":"root.a"}]}}`), new(strings.Builder)))
	assert.Equal(t, "root", given.Capacity.Queues[0].Name)
	assert.Equal(t, &scenario.Resource{Memory: 1024, Vcores: 1}, given.Capacity.MinAllocation)
}
