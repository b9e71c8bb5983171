package schedworld_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/core/resource"
	"github.com/snag/snag/internal/sched/seam"
	"github.com/snag/snag/internal/sched/share"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/fault"
	"github.com/snag/snag/props/internal/worlds/schedworld"
	"github.com/snag/snag/props/internal/worlds/schedworld/play"
	"github.com/snag/snag/props/internal/worlds/schedworld/schedfault"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A new setting must come with a way of ignoring it, and so with a rule that notices.
func TestEverySettingHasAWayOfBeingIgnored(t *testing.T) {
	for name, text := range examples {
		var setup scenario.Setup
		spelled, err := json.Marshal(parse(t, text).Setup)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(spelled, &setup))
		schema.Walk(&setup, func(part schema.Part) {
			// The model ignores unused_resource, which is what the rule of that name demands.
			notASetting := []string{name, "preemption", "queues", "name", "memory", "vcores", "unused_resource"}
			if !slices.Contains(notASetting, part.Key) {
				assert.True(t, slices.ContainsFunc(schedfault.IgnoredSettings(), func(f world.Fault) bool { return strings.HasPrefix(f.Name, name+"."+part.Key+"=") }),
					"nothing ignores %s in the %s world", part.Key, name)
			}
		})
	}
}

func TestAWantSpeaksOfOneQueueOrApp(t *testing.T) {
	for _, text := range examples {
		for want, wrong := range map[string]string{
			"{queue: root.a, running: 4, pending: 1, memory: 4GB}": "",
			"{app: 2, running: 4, reserved: 0, vcores: 4}":         "",
			"{queue: root, running: 8}":                            "",
			"{running: 8, pending: 1}":                             "",
			"{app: 2, running: 3}":                                 "heartbeat: want {app: 2, running: 3}, got {app: 2, running: 4, reserved: 0}",
		} {
			var got string
			for _, v := range (altered{}).examine(t, parse(t, text+"    want: "+want)).Violations {
				got += v.Message
			}
			assert.Equal(t, wrong, got, want)
		}
		victims := strings.Replace(text, "monitor: {}\n", "monitor: {}\n    want: {queue: root.a, warned: 4, killed: 0}\n", 1)
		assert.Empty(t, altered{}.examine(t, parse(t, victims)).Violations)
	}
}

func TestBadWantsAndChangesOfConfigurationAreRefused(t *testing.T) {
	for last, want := range map[string]string{
		"    want: {queue: root.c, running: 1}":                                 `"root.c" is not a queue`,
		"    want: {app: 3, running: 1}":                                        "no earlier step adds app 3",
		"    want: {app: 1}":                                                    "beside the queue or app",
		"    want: {app: 1, queue: root.a, running: 1}":                         "expected only one",
		"  - reconfigure: {fair: [{name: root.a}, {name: root.b}]}":             `expected only "capacity"`,
		"  - reconfigure: {capacity: [{name: root.a}]}":                         "expected those of the setup",
		"  - reconfigure: {capacity: [{name: root.a}, {name: root.b, max: 5}]}": "reconfigure: queues: queue root",
	} {
		_, err := scenario.Parse("example", strings.NewReader(examples["capacity"]+last))
		assert.ErrorContains(t, err, want)
	}
}

func TestAChangeOfConfigurationTakesEffect(t *testing.T) {
	for name, queues := range map[string]string{
		"capacity": "[{name: root.a, capacity: 75}, {name: root.b, capacity: 25}]",
		"fair":     "[{name: root.a, weight: 3, fair_timeout: 0, threshold: 100}, {name: root.b}]",
	} {
		example := parse(t, examples[name]+`  - ask: {app: 1, count: 4, memory: 1GB, vcores: 1}
  - reconfigure: {`+name+": "+queues+`}
  - monitor: {}
    want: {app: 2, warned: 2}`)
		assert.Empty(t, altered{}.examine(t, example).Violations, name)
	}
}

func TestAgreeingWithTheReferenceIsAskedForByName(t *testing.T) {
	// Of two queues that tie, this target serves the other first.
	example := parse(t, `{fair: {queues: [{name: root.a}, {name: root.b}]}, steps: [{join: {node: 1, memory: 1GB, vcores: 1}},
  {submit: {app: 1, queue: root.a}}, {ask: {app: 1, memory: 1GB, vcores: 1}}, {submit: {app: 2, queue: root.b}}, {ask: {app: 2, memory: 1GB, vcores: 1}},
  {monitor: {}}, {heartbeat: 1}]}`)
	subject := world.Subject{Target: otherTies()}
	for _, c := range []struct {
		also []string
		want []string
	}{{nil, nil}, {[]string{rule.AgreesWithReference}, []string{"agrees-with-reference: running containers differ from the reference's"}}} {
		judge, err := check.NewJudge(t.Context(), catalog.Worlds, subject, check.Selection{Also: c.also})
		require.NoError(t, err)
		outcome, err := judge.Examine(example)
		require.NoError(t, err)
		var got []string
		for _, v := range outcome.Violations {
			got = append(got, v.Label())
		}
		assert.Equal(t, c.want, got)
	}
}

// otherTies is a correct fair scheduler that serves the younger of two that tie.
func otherTies() target.Target {
	return target.New(world.Everything("other ties", "fair"), func(setup scenario.Setup) (target.Player, error) {
		return play.Fair(setup, func(with *seam.Fair) {
			with.Order = func(p share.Policy, total resource.Vector, a, b *share.Entry) int {
				first, second := *a, *b
				if p != share.FIFO {
					first.Age, second.Age = b.Age, a.Age
				}
				return share.Order(p, total, &first, &second)
			}
		})
	})
}

func TestTiesMayFallTheOtherWayAndAPinThenPasses(t *testing.T) {
	result, err := check.Search{World: schedworld.Fair, Subject: world.Subject{Target: otherTies()}, Seed: "ties", Cases: 300}.Run(t.Context())
	require.NoError(t, err)
	assert.Empty(t, result.Findings)

	planted, err := fault.Named("richest-queue-first")
	require.NoError(t, err)
	result, err = check.Search{World: schedworld.Fair, Subject: world.Subject{Target: fault.Target(planted)}, Seed: "ties", Cases: 10}.Run(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, result.Findings)
	for _, f := range result.Findings {
		assert.NotContains(t, f.Scenario().String(), "want:")
		fixed, err := judgeOf(t, otherTies()).Examine(f.Scenario())
		require.NoError(t, err)
		assert.Empty(t, fixed.Violations)
	}
}

func TestASearchInWhichNoContainerRanIsAnError(t *testing.T) {
	search := check.Search{World: schedworld.Fair, Subject: world.Subject{Target: catalog.Reference()}, Seed: "idle", Cases: 20}
	search.Subject.Steps = []string{"join", "submit", "ask", "monitor"}
	_, err := search.Run(t.Context())
	assert.ErrorContains(t, err, "no container ever ran")

	search.Subject.Steps = []string{"order"}
	_, err = search.Run(t.Context())
	assert.NoError(t, err, "a target that only ranks has no cluster")
}
