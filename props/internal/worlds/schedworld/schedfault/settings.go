package schedfault

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/schema"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/scenario"
)

const one = scenario.One

// always returns an edit that gives a setting one value, in the setup or in every queue.
func always[T any](key string, value T) func(*scenario.Setup) {
	return func(setup *scenario.Setup) {
		spellOut(setup)
		schema.Walk(setup, func(part schema.Part) {
			if part.Key == key && part.Value.Type() == reflect.TypeFor[T]() {
				part.Value.Set(reflect.ValueOf(value))
			}
		})
	}
}

// spellOut gives a setup root and every default, as the protocol sends it.
func spellOut(setup *scenario.Setup) {
	var spelled scenario.Setup
	text, err := json.Marshal(setup)
	if err := cmp.Or(err, json.Unmarshal(text, &spelled)); err != nil {
		panic(err) // a setup reads back what it writes
	}
	*setup = spelled
}

type ignoredSetting struct {
	name string
	edit func(*scenario.Setup)
}

// each ignores a setting once for each value: its default, and values that go past it and hold back below it.
func each[T any](key string, values ...T) (ignored []ignoredSetting) {
	for _, value := range values {
		text := fmt.Sprint(value)
		if amount, ok := any(value).(*scenario.Resource); ok {
			text = "none"
			if amount != nil {
				text = fmt.Sprintf("%dMB/%d", amount.Memory, amount.Vcores)
			}
		}
		ignored = append(ignored, ignoredSetting{key + "=" + text, always(key, value)})
	}
	return ignored
}

func ignoredInBoth() []ignoredSetting {
	return slices.Concat(
		each("min_allocation", &scenario.Resource{Memory: 1024, Vcores: 1}),
		each("max_allocation", &scenario.Resource{Memory: 8192, Vcores: 8}),
		each("protected", false, true),
		each("enabled", false, true),
		each[int64]("wait", 0, 15_000),
	)
}

func ignoredInCapacity() []ignoredSetting {
	return slices.Concat(
		each("calculator", "memory", "dominant"),
		each("continue_looking", false, true),
		each[int64]("max_assignments", 1, 100),
		each[int64]("max_offswitch", 1, -1),
		[]ignoredSetting{{"capacity=equal", equalCapacities}, {"max=capacity", func(setup *scenario.Setup) {
			for i := range setup.Capacity.Queues {
				setup.Capacity.Queues[i].Max = setup.Capacity.Queues[i].Capacity
			}
		}}},
		each("max", 100*one),
		each("user_limit", 25*one, 100*one),
		each("user_limit_factor", one, -one),
		each("am_limit", 0, 10*one, 100*one),
		each("ordering", "fifo", "fair"),
		each("per_round", 10*one, 100*one),
		each("dead_zone", 0, 10*one, 50*one),
		each("termination", 20*one, 100*one),
		each("observe_only", false, true),
		each("balance", false, true),
	)
}

func equalCapacities(setup *scenario.Setup) {
	queues, siblings := setup.Capacity.Queues, map[string]scenario.Decimal{}
	for _, q := range queues {
		siblings[queuetree.ParentOf(q.Name)]++
	}
	for i := range queues {
		queues[i].Capacity = 100 * one / siblings[queuetree.ParentOf(queues[i].Name)]
		queues[i].Max = max(queues[i].Max, queues[i].Capacity)
	}
}

func ignoredInFair() []ignoredSetting {
	return slices.Concat(
		each("increment", &scenario.Resource{Memory: 1024, Vcores: 1}),
		each("assign_multiple", false, true),
		each("dynamic_assign", false, true),
		each[int64]("max_assign", 1, -1),
		each("reservable_nodes", 0, 5*one, 100*one),
		each("policy", "fair", "drf"),
		each("weight", one),
		[]ignoredSetting{{"min=none", always("min", scenario.Resource{})}},
		each[*scenario.Resource]("max", nil),
		each[int64]("max_apps", 1, -1),
		each("am_share", 10*one, 50*one, -one),
		each("threshold", 50*one, 100*one),
		each[int64]("min_timeout", 0, 5000, -1),
		each[int64]("fair_timeout", 0, 5000, -1),
		each("utilization", 0, 80*one),
		each[int64]("recheck", 0, 10_000),
	)
}

// IgnoredSettings returns a fault for each setting and way of ignoring it, named like "fair.weight=1".
func IgnoredSettings() (faults []world.Fault) {
	add := func(worldName string, settings []ignoredSetting) {
		for _, s := range slices.Concat(ignoredInBoth(), settings) {
			faults = append(faults, world.Fault{
				Name: worldName + "." + s.name, World: worldName, Doc: "Whatever the setup says, the scheduler acts as if " + s.name + ".", Start: misreading(s.edit),
			})
		}
	}
	add("capacity", ignoredInCapacity())
	add("fair", ignoredInFair())
	return faults
}
