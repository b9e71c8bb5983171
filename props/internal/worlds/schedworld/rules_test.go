package schedworld_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/schedworld"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// In both worlds, app 1 fills the node and loses half of it to app 2.
const takeover = `
steps:
  - join: {node: 1, memory: 8GB, vcores: 8}
  - submit: {app: 1, queue: root.a}
  - ask: {app: 1, count: 9, memory: 1GB, vcores: 1}
  - heartbeat: 1
  - submit: {app: 2, queue: root.b}
  - ask: {app: 2, count: 4, memory: 1GB, vcores: 1}
  - monitor: {}
  - advance: 15s
  - monitor: {}
  - heartbeat: 1
`

var examples = map[string]string{
	"capacity": `capacity: {max_offswitch: -1, preemption: {per_round: 50, termination: 100},
  queues: [{name: root.a, capacity: 50, user_limit_factor: 2}, {name: root.b, capacity: 50}]}` + takeover,
	"fair": `fair: {assign_multiple: true, dynamic_assign: false, preemption: {},
  queues: [{name: root.a}, {name: root.b, fair_timeout: 0, threshold: 100}]}` + takeover,
}

func parse(t *testing.T, text string) scenario.Scenario {
	s, err := scenario.Parse("example", strings.NewReader(text))
	require.NoError(t, err)
	return s
}

func worldOf(s scenario.Setup) *world.World {
	if s.Fair != nil {
		return schedworld.Fair
	}
	return schedworld.Capacity
}

func judgeOf(t *testing.T, tgt target.Target) *check.Judge {
	judge, err := check.NewJudge(t.Context(), catalog.Worlds, world.Subject{Target: tgt}, check.Selection{})
	require.NoError(t, err)
	return judge
}

// altered is the reference with other settings than it was given, or with its replies changed.
type altered struct {
	setup func(*scenario.Setup)
	reply func(setup scenario.Setup, step scenario.Step, state *target.Cluster)
}

type playerFunc func(scenario.Step) (target.Reply, error)

func (f playerFunc) Do(step scenario.Step) (target.Reply, error) { return f(step) }

func (l altered) examine(t *testing.T, s scenario.Scenario) check.Outcome {
	outcome, err := judgeOf(t, target.New(world.Everything("altered", "capacity", "fair"), func(given scenario.Setup) (target.Player, error) {
		setup := scenario.Scenario{Setup: given}.Clone().Setup
		if l.setup != nil {
			l.setup(&setup)
		}
		player, err := worldOf(setup).Reference(setup)
		return playerFunc(func(step scenario.Step) (target.Reply, error) {
			reply, err := player.Do(step)
			if l.reply != nil {
				l.reply(given, step, reply.Cluster)
			}
			return reply, err
		}), err
	})).Examine(s)
	require.NoError(t, err)
	return outcome
}

func says(change func(*target.Cluster)) altered {
	return altered{reply: func(_ scenario.Setup, _ scenario.Step, state *target.Cluster) {
		if len(state.Containers) > 0 {
			change(state)
		}
	}}
}

func reads(change func(*scenario.Setup)) altered { return altered{setup: change} }

// shares changes the fair share of the first leaf listed.
func shares(by func(scenario.FairQueue) int64) altered {
	return altered{reply: func(setup scenario.Setup, _ scenario.Step, state *target.Cluster) {
		q := &state.Queues[1]
		if !q.Share.IsZero() {
			q.Share.Memory -= by(setup.Fair.Queues[0])
		}
	}}
}

func ifSet(most *scenario.Resource, amount int64) int64 {
	if most == nil {
		return 0
	}
	return amount
}

var oneGB = resource.Vector{Memory: 1024, Vcores: 1}

// Each way of breaking a rule that no fault shows. The example may first be edited, as "old=>new".
func TestEveryKindOfViolationIsNoticed(t *testing.T) {
	for _, c := range []struct {
		worlds, edit, want string
		altered            altered
	}{
		{"capacity fair", "", "books-balance: node usage is off", says(func(s *target.Cluster) { s.Nodes[0].Used.Memory-- })},
		{"capacity fair", "", "books-balance: app usage is off", says(func(s *target.Cluster) { s.Apps[0].Used.Vcores++ })},
		{"capacity fair", "", "books-balance: queue demand is off", says(func(s *target.Cluster) { s.Queues[0].Pending.Memory++ })},
		{"capacity fair", "", "books-balance: books name what does not exist", says(func(s *target.Cluster) { s.Containers[0].App = 9 })},
		{"capacity fair", "", "books-balance: books name what does not exist", says(func(s *target.Cluster) { s.Queues = s.Queues[:1] })},
		{"capacity fair", "", "node-capacity: node overcommitted", says(func(s *target.Cluster) { s.Nodes[0].Used.Memory++ })},
		{"capacity fair", "", "only-what-was-asked: container of the wrong size", says(func(s *target.Cluster) { s.Containers[0].Memory++ })},
		{"capacity fair", "", "only-what-was-asked: container nobody asked for", says(func(s *target.Cluster) { s.Containers[0].Priority++ })},
		{"capacity fair", "", "only-what-was-asked: container came back", says(func(s *target.Cluster) { s.Containers[1].ID = s.Containers[0].ID })},
		{"capacity fair", "", "only-what-was-asked: container vanished", says(func(s *target.Cluster) { s.Killed = nil })},
		{"capacity fair", "", "only-what-was-asked: demand is off", says(func(s *target.Cluster) { s.Apps[0].Asks = nil })},
		{"capacity fair", "", "warn-before-kill: killed without warning", says(func(s *target.Cluster) { s.Warned = nil })},
		{"capacity fair", "", "terminates: heartbeat never ends", says(func(s *target.Cluster) { s.Runaway = true })},
		{"capacity fair", "", "one-reservation: two reservations", says(func(s *target.Cluster) { s.Reservations = s.Containers[:2] })},
		{"capacity", "", "one-reservation: rejected commit changed the books", says(func(s *target.Cluster) { s.Proposals = []target.Proposal{{App: 1}} })},
		{"capacity", "", "guarantee-within-max: guarantee above maximum", says(func(s *target.Cluster) { s.Queues[1].Max.Vcores = 0 })},
		{"capacity", "", "guarantee-within-max: guarantee or maximum is off", says(func(s *target.Cluster) { s.Queues[1].Guaranteed = oneGB })},
		{"capacity", "", "queue-max: queue past its maximum", says(func(s *target.Cluster) { s.Queues[1].Max = s.Queues[1].Guaranteed })},
		{"capacity", "per_round: 50=>per_round: 25", "victims-keep-share: round over budget", reads(func(s *scenario.Setup) { s.Capacity.Preemption.PerRound *= 2 })},
		{"capacity", "", "victims-keep-share: victim left below its guarantee", says(func(s *target.Cluster) { s.Queues[1].Guaranteed = oneGB.Times(6) })},
		{"capacity", "factor: 2=>factor: 2, protected: true", "protected-lose-nothing: protected queue preempted", reads(func(s *scenario.Setup) { s.Capacity.Queues[0].Protected = false })},
		{"fair", "root.a}, =>root.a, protected: true}, ", "protected-lose-nothing: protected queue preempted", reads(func(s *scenario.Setup) { s.Fair.Queues[0].Protected = false })},
		{"capacity", "", "starved-are-served: starved queue never served", reads(func(s *scenario.Setup) { s.Capacity.Preemption = nil })},
		{"capacity", "{max_off=>{calculator: dominant, max_off", "starved-are-served: starved queue never served", reads(func(s *scenario.Setup) { s.Capacity.Preemption = nil })},
		{"fair", "", "starved-are-served: app never given its fair share", reads(func(s *scenario.Setup) { s.Fair.Preemption = nil })},
		{"capacity", "count: 4=>count: 0", "fitting-request-is-placed: fitting request never placed", reads(func(s *scenario.Setup) { s.Capacity.Queues[0].UserLimitFactor /= 2 })},
		{"fair", "", "fitting-request-is-placed: app never admitted", reads(func(s *scenario.Setup) { s.Fair.Queues[1].MaxApps = 0 })},
		{"fair", "", "fitting-request-is-placed: fitting request never placed", reads(func(s *scenario.Setup) { s.Fair.Queues[0].Max = &scenario.Resource{} })},
		{"fair", "", "children-within-parent: shares exceed the parent's", shares(func(scenario.FairQueue) int64 { return -100 })},
		{"fair", "", "names-do-not-matter: names matter", shares(func(scenario.FairQueue) int64 { return 100 })},
		{"fair", "", "weight-never-hurts: more weight, less share", shares(func(q scenario.FairQueue) int64 { return int64(q.Weight-scenario.One) / 5 })},
		{"fair", "", "resources-are-alike: a maximum of the whole cluster matters", shares(func(q scenario.FairQueue) int64 { return ifSet(q.Max, 100) })},
		{"fair", "ask: {app: 2, count: 4=>ask: {app: 1, count: 0", "no-demand-no-preemption: preemption for nobody", says(func(s *target.Cluster) { s.Warned = []int64{s.Containers[0].ID} })},
	} {
		for name := range strings.FieldsSeq(c.worlds) {
			old, replacement, _ := strings.Cut(c.edit, "=>")
			require.Contains(t, examples[name], old)
			example := parse(t, strings.Replace(examples[name], old, replacement, 1))
			assert.Empty(t, altered{}.examine(t, example).Violations, "the reference, in the %s example for %q", name, c.want)

			outcome := c.altered.examine(t, example)
			var got []string
			for _, v := range outcome.Violations {
				got = append(got, v.Rule+": "+v.Kind)
				assert.NotContains(t, v.Message, "%!")
				assert.NotPanics(t, func() { worldOf(example.Setup).Draw(outcome.Run, &v) })
			}
			assert.Contains(t, got, c.want, "%s world", name)
		}
	}
}

func TestPreemptionThatHandsTheRoomBackNeverStops(t *testing.T) {
	// Heartbeats overlook the claimant, so its victim gets back whatever is freed.
	example := parse(t, examples["capacity"])
	outcome, err := judgeOf(t, target.New(world.Everything("churning", "capacity"), func(setup scenario.Setup) (target.Player, error) {
		player, err := schedworld.Capacity.Reference(setup)
		var waiting *scenario.Ask
		return playerFunc(func(step scenario.Step) (target.Reply, error) {
			if step.Ask != nil && step.Ask.App == 2 {
				waiting = step.Ask
			}
			if step.Heartbeat == nil || waiting == nil {
				return player.Do(step)
			}
			none := *waiting
			none.Count = 0
			_, _ = player.Do(scenario.Step{Ask: &none})
			_, _ = player.Do(step)
			return player.Do(scenario.Step{Ask: waiting})
		}), err
	})).Examine(scenario.Scenario{Setup: example.Setup, Steps: example.Steps[:6]})
	require.NoError(t, err)
	at := slices.IndexFunc(outcome.Violations, func(v rule.Violation) bool { return v.Rule == "preemption-stops" })
	require.GreaterOrEqual(t, at, 0, "%v", outcome.Violations)
	assert.Contains(t, outcome.Violations[at].Message, "app 1 of root.a is preempted, waiting for room: app 2 of root.b → app 1 of root.a gets the room → again")
}

func TestDrawingShowsUsageAgainstThePromiseWithPreemptionsMarked(t *testing.T) {
	for name, text := range examples {
		example := parse(t, text)
		panels := worldOf(example.Setup).Draw(altered{}.examine(t, example).Run, nil)
		require.Len(t, panels, 2, name)
		assert.Equal(t, "root.a: memory", panels[0].Title)
		assert.Equal(t, "[{0 8192} {15000 4096}] [{0 4096}]", fmt.Sprint(panels[0].Series[0].Points, panels[0].Series[2].Points), name)
		assert.Equal(t, "[{0 0 4 warned false} {15000 15000 4 killed false}]", fmt.Sprint(panels[0].Marks), name)
	}
}

func TestBadFilesAreRefusedWithTheirLine(t *testing.T) {
	for edit, want := range map[string]string{
		"queue: root.b=>queue: root.c":                        `example:8: steps: "root.c" is not a leaf queue`,
		"heartbeat: 1=>heartbeat: 2":                          "example:7: steps: no earlier step adds node 2",
		"submit: {app: 2=>submit: {app: 1":                    "ids must rise",
		"count: 4, memory: 1GB=>count: 4, memory: 9GB":        "sizes run from 1 to max_allocation",
		"app: 2, count: 4, memory: 1=>app: 1, memory: 2":      "another size needs another priority",
		"root.b, capacity: 50=>root.b, capacity: 50, max: 40": "example:2: capacity: queues: queue root.b: it has a maximum below its guarantee",
		"queues: [=>queues: [{name: root, am_limit: 50}, ":    "root has children",
		"monitor: {}=>round: {queues: [{name: root, guaranteed: {memory: 2, vcores: 2}, max: {memory: 2, vcores: 2}}, " +
			"{name: root.a, guaranteed: {memory: 1, vcores: 1}, max: {memory: 2, vcores: 0}}]}": "queue root.a has a maximum below its guarantee in vcores: 0 < 1",
	} {
		old, replacement, _ := strings.Cut(edit, "=>")
		_, err := scenario.Parse("example", strings.NewReader(strings.Replace(examples["capacity"], old, replacement, 1)))
		assert.ErrorContains(t, err, want)
	}
}
