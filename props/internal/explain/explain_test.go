package explain

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/targets/hadoop/xmlconf"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/scenario"
)

// tenNodes have 160 GB and 40 vcores.
const tenNodes = "10x16GB/4"

func configOf(t *testing.T, setup string) xmlconf.Config {
	s, err := scenario.Parse("setup", strings.NewReader(setup))
	require.NoError(t, err)
	return xmlconf.Config{Setup: s.Setup}
}

func explainOn(ctx context.Context, t *testing.T, config xmlconf.Config, nodes string, options Options, done func()) (Report, error) {
	require.NoError(t, options.Nodes.Set(nodes))
	session, err := catalog.Reference().Open(ctx)
	require.NoError(t, err)
	return Explain(ctx, session, config, options, done)
}

// leafA explains root.a.
func leafA(t *testing.T, config xmlconf.Config, nodes string, options Options) (Report, Queue) {
	options.Queues = []string{"a"}
	report, err := explainOn(t.Context(), t, config, nodes, options, func() {})
	require.NoError(t, err)
	require.Len(t, report.Queues, 1)
	return report, report.Queues[0]
}

func row(r Report, q Queue) string {
	return strings.Join([]string{r.Amount(q.Guarantee), r.Amount(q.Most), r.Amount(q.OneUser), q.AppsText(), q.WaitText()}, " | ")
}

func capacity(settings, a string) string {
	return fmt.Sprintf("capacity: {%s queues: [{name: root.a, capacity: 25, %s}, {name: root.b, capacity: 75}]}", settings, a)
}

func fair(settings, a string) string {
	return fmt.Sprintf("fair: {%s queues: [{name: root.a, %s}, {name: root.b, weight: 3}]}", settings, a)
}

func TestAnswers(t *testing.T) {
	const atOnce = "preemption: {per_round: 100, termination: 100, dead_zone: 0, wait: 10s},"
	for _, c := range []struct {
		why, setup, nodes string
		options           Options
		want              string
	}{
		{"a user gets the guarantee and one more container; AMs get 10% of the maximum", capacity("", ""), tenNodes, Options{},
			"40 GB | 160 GB | 41 GB | 16 | until containers end"},
		{"the factor multiplies the guarantee, up to the maximum", capacity("", "max: 50, user_limit_factor: 1.5, am_limit: 50"), tenNodes, Options{},
			"40 GB | 80 GB | 61 GB | 40 | until containers end"},
		{"sizes are rounded up to 3 GB, of which a node holds 5", capacity("", ""), tenNodes, Options{AM: Size{2100, 1}, Container: Size{2100, 1}},
			"40 GB | 150 GB | 42 GB | 5 | until containers end"},
		{"under the dominant calculator, 10% of the vcores hold 4 AMs", capacity("calculator: dominant,", ""), tenNodes, Options{},
			"40 GB, 10 vcores | 160 GB, 40 vcores | 41 GB, 11 vcores | 4 | until containers end"},
		{"a wait of 10 s ends at the fourth round of 3 s", capacity(atOnce, ""), tenNodes, Options{},
			"40 GB | 160 GB | 41 GB | 16 | 12s"},
		{"b keeps up to 110% of 120 GB, which leaves 7 containers; each takes a round to warn and one to kill", capacity("preemption: {per_round: 2.5, wait: 0},", ""), tenNodes, Options{},
			"40 GB | 160 GB | 41 GB | 16 | 70% after 39s"},
		{"a lone queue finds the cluster empty, even if nodes are left with a part of a container", "capacity: {queues: [{name: root.a}]}", "3x11GB/2", Options{},
			"33 GB | 33 GB | 33 GB | 4 | none"},
		{"a large cluster is merged, and amounts stay exact", capacity(atOnce, "max: 50"), "4000x256GB/64", Options{},
			"256,000 GB | 512,000 GB | 256,001 GB | 500+ | 12s"},
		{"shares follow weights; AMs may take half of the vcores that are free", fair("", ""), tenNodes, Options{},
			"40 GB | 160 GB, 40 vcores | 160 GB, 40 vcores | 14 | until containers end"},
		{"each resource is filled to its own maximum", fair("", "max: {memory: 20GB, vcores: 16}, max_apps: 3"), tenNodes, Options{},
			"20 GB | 20 GB, 16 vcores | 20 GB, 16 vcores | 3 | until containers end"},
		{"the timeout and then the wait before a kill give the threshold's part", fair("preemption: {},", "fair_timeout: 60s"), tenNodes, Options{},
			"40 GB | 160 GB, 40 vcores | 160 GB, 40 vcores | 14 | 50% after 1m15s"},
		{"a minimum is a guarantee", fair("preemption: {},", "min: {memory: 80GB, vcores: 20}, min_timeout: 1h"), tenNodes, Options{},
			"80 GB | 160 GB, 40 vcores | 160 GB, 40 vcores | 14 | 1h15s"},
	} {
		report, a := leafA(t, configOf(t, c.setup), c.nodes, c.options)
		assert.Equal(t, c.want, row(report, a), "guarantee | most | one user | apps | wait: %s", c.why)
		assert.False(t, report.HasFindings(), c.why)
		assertScenariosReplay(t, a)
	}
}

// assertScenariosReplay plays each scenario from its text, and compares what runs at the end.
func assertScenariosReplay(t *testing.T, q Queue) {
	for _, evidence := range q.Scenarios {
		s, err := scenario.Parse(evidence.Question, strings.NewReader(evidence.String()))
		require.NoError(t, err)
		w, err := catalog.World(s.World())
		require.NoError(t, err)
		run, last := rule.PlayLocally(s, w.Reference), len(s.Steps)-1
		require.NoError(t, run.Err)
		if evidence.Question != "guarantee" {
			assert.Len(t, run.Reply(last).Containers, int(*s.Steps[last].Want.Running), evidence.Summary())
		}
	}
}

func TestQueuesWhereNoJobCanRun(t *testing.T) {
	for setup, want := range map[string]string{
		fair("", "max: {memory: 8GB, vcores: 1}"): "starts, and leaves no room for a container of 1 GB with 1 vcore; the maxResources of root.a is 8 GB, 1 vcore",
		fair("", "max: {memory: 8GB, vcores: 0}"): "never starts; the maxResources of root.a is 8 GB, 0 vcores",
		fair("", "am_share: 0"):                   "never starts; maxAMShare",
		fair("", "max_apps: 0"):                   "maxRunningApps is 0",
		"capacity: {queues: [{name: root.a, capacity: 1, max: 1}, {name: root.b, capacity: 99}]}": "no room for a container of 1 GB; the queue can get at most 1 GB",
	} {
		report, a := leafA(t, configOf(t, setup), tenNodes, Options{})
		assert.Contains(t, a.NoJob, want)
		assert.True(t, report.HasFindings(), setup)
	}
}

func TestLimitsThatTheModelLacksAreApplied(t *testing.T) {
	config := configOf(t, capacity("", ""))
	explainWith := func(leaf xmlconf.Leaf) Queue {
		config.Leaves = map[string]xmlconf.Leaf{"root.a": leaf}
		_, a := leafA(t, config, tenNodes, Options{})
		return a
	}
	limited := explainWith(xmlconf.Leaf{AppLimit: &xmlconf.AppLimit{Apps: 3, Setting: "max-parallel-apps"}})
	assert.EqualValues(t, 3, limited.Apps)
	assert.Equal(t, []string{"its number of apps is limited by max-parallel-apps"}, limited.Notes)
	assert.Contains(t, explainWith(xmlconf.Leaf{AppLimit: &xmlconf.AppLimit{Setting: "maximum-applications"}}).NoJob, "maximum-applications is 0")
	stopped := explainWith(xmlconf.Leaf{Stopped: true})
	assert.Empty(t, stopped.NoJob, "a queue is stopped on purpose")
	assert.Zero(t, stopped.Most)
}

func TestNotes(t *testing.T) {
	_, a := leafA(t, configOf(t, fair("", "am_share: -1")), tenNodes, Options{})
	assert.Equal(t, []string{"with 40 apps at once their AMs leave no room for a container, and none of them can finish"}, a.Notes)
	report, a := leafA(t, configOf(t, fair("", "min: {memory: 1TB, vcores: 1}")), tenNodes, Options{})
	assert.Contains(t, report.Notes[0], "minResources promise 1,024 GB")
	assert.Contains(t, a.Notes[0], "cannot get its guarantee")
}

func TestAnInterruptionKeepsTheFinishedQueues(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err := explainOn(ctx, t, configOf(t, capacity("", "")), tenNodes, Options{}, cancel)
	require.ErrorIs(t, err, context.Canceled)
	assert.Len(t, report.Queues, 1)
}

func TestNamesStayTextInThePage(t *testing.T) {
	config := configOf(t, `fair: {preemption: {}, queues: [{name: "root.<img src=x>", fair_timeout: 0}, {name: root.b}]}`)
	report, err := explainOn(t.Context(), t, config, tenNodes, Options{}, func() {})
	require.NoError(t, err)
	var page strings.Builder
	require.NoError(t, report.WritePage(&page))
	assert.Contains(t, page.String(), "root.&lt;img src=x&gt; after asking")
	assert.NotContains(t, page.String(), "<img")
}

func TestNodesAsPeopleTypeThem(t *testing.T) {
	for _, text := range []string{"20x64GB/16", "20X64g/16", " 20 × 64 GiB / 16 vcores", "10x65536/16, 9*64gb/16+64GB/16"} {
		var nodes Nodes
		require.NoError(t, nodes.Set(text))
		assert.Equal(t, resource.Vector{Memory: 1280 << 10, Vcores: 320}, nodes.Total(), text)
	}
	for text, want := range map[string]string{
		"20x64GB": "as in 20x64GB/16", "0x64GB/16": "from 1 to 1,000,000 nodes", "99999999999x1GB/1": "from 1 to 1,000,000 nodes",
		"20x64GB/0": "expected from 1", "20x64XB/16": "a size such as 4GB", "1000000x2TB/1": "past the limit",
	} {
		assert.ErrorContains(t, new(Nodes).Set(text), want, text)
	}
}
