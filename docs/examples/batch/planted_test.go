package batch_test

import (
	"strings"
	"testing"

	"github.com/snag/snag/docs/examples/batch"
	"github.com/snag/snag/props"
	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// misled is the scheduler with a bug: it misreads the books.
type misled func(*books.Books)

func (misread misled) Schedule(b *books.Books) {
	misread(b)
	new(batch.Scheduler).Schedule(b)
}

func eachAsk(misread func(*books.Ask)) misled {
	return func(b *books.Books) {
		for _, ask := range b.Asks() {
			misread(ask)
		}
	}
}

func TestPlantedBugsAreFound(t *testing.T) {
	for _, bug := range []struct {
		name, rule string
		misled
	}{
		{"forgets that asks are a gang", "gang-starts-whole", eachAsk(func(ask *books.Ask) { ask.Gang = false })},
		{"takes later asks for the more urgent", "protected-lose-nothing", eachAsk(func(ask *books.Ask) { ask.Priority = ask.ID })},
		{"never preempts", "starved-are-served", func(b *books.Books) { b.Preemption.Enabled = false }},
		{"sees only the maxima of leaves", "queue-max", func(b *books.Books) {
			for _, queue := range b.Queues[1:] {
				queue.Parent.Max = nil
			}
		}},
		{"counts victims as gone", "node-capacity", func(b *books.Books) { b.Follow(scenario.Step{Exit: &struct{}{}}) }},
	} {
		t.Run(bug.name, func(t *testing.T) {
			planted := target.FromScheduler(func(scenario.Quota) misled { return bug.misled }, batch.Features...)
			scenarios, holds := props.Rapid(planted.Capabilities), props.Property(planted)
			const cases = 2000
			for seed := range cases {
				err := holds(scenarios.Example(seed))
				if err != nil && strings.Contains(err.Error(), "Rule "+bug.rule) {
					return
				}
			}
			t.Errorf("none of %d scenarios broke %s", cases, bug.rule)
		})
	}
}
