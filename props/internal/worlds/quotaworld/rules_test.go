package quotaworld_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// Asks 1 to 4 of root.a fill node 1, and asks 5 and 6 of root.b wait. The last step is answered by the test.
const contest = `
quota:
  preemption: {late_exit: true}
  queues: [{name: root.a, guaranteed: {memory: %d}}, {name: root.b, guaranteed: {memory: %d}}]
steps:
  - set_node: {node: 1, size: {memory: 8}}
  - request: {ask: 1, count: 4, app: 1, queue: root.a, size: {memory: 2}}
  - schedule: {}
  - request: {ask: 5, app: 2, queue: root.b, size: {memory: 2}}
  - request: {ask: 6, app: 2, queue: root.b, size: {memory: 4}}
  %s
  - schedule: {}
`

// scripted starts asks 1 to 4 at the first schedule step, gives a report at the second, and then does nothing.
type scripted struct {
	report    books.Report
	schedules int
}

func (s *scripted) Do(step scenario.Step) (reply target.Reply, _ error) {
	if step.Schedule == nil {
		return reply, nil
	}
	s.schedules++
	switch s.schedules {
	case 1:
		reply.Report = &books.Report{Decisions: []books.Decision{start(1, 1), start(2, 1), start(3, 1), start(4, 1)}}
	case 2:
		reply.Report = &s.report
	}
	return reply, nil
}

func start(ask, node int64) books.Decision {
	return books.Decision{Action: books.Start, Ask: ask, Node: node}
}

func preempt(victim, claimant int64) books.Decision {
	return books.Decision{Action: books.Preempt, Ask: victim, For: claimant}
}

func TestEachKindOfViolationIsNoticed(t *testing.T) {
	type decisions = []books.Decision
	const node2 = "- set_node: {node: 2, size: {memory: 2}"
	for _, c := range []struct {
		kind      string
		a, b      int // guarantees
		steps     string
		decisions decisions
		tally     books.Tally
	}{
		{kind: "start of an ask that is running", decisions: decisions{start(1, 1)}},
		{kind: "start of an ask that is not there", steps: "- withdraw: 5", decisions: decisions{start(5, 1)}},
		{kind: "start on a node that is not there", decisions: decisions{start(5, 2)}},
		{kind: "ask on a cordoned node", steps: node2 + ", cordoned: true}", decisions: decisions{start(5, 2)}},
		{kind: "ask rejected for no reason", decisions: decisions{{Action: books.Reject, Ask: 5}}},
		{kind: "node overcommitted", b: 8, decisions: decisions{preempt(1, 5), start(5, 1)}},
		{kind: "preemption for nobody", steps: "- stop: 2", decisions: decisions{preempt(1, 0)}},
		{kind: "preemption for an ask that does not wait", decisions: decisions{preempt(1, 2)}},
		{kind: "victim within its guarantee", a: 8, b: 8, decisions: decisions{preempt(1, 5)}},
		{kind: "victim within its guarantee", a: 6, b: 8, decisions: decisions{preempt(1, 0), preempt(2, 0)}},
		{kind: "victim left below its guarantee", a: 7, b: 8, decisions: decisions{preempt(1, 5)}},
		{kind: "preemption for a queue that is not owed", decisions: decisions{preempt(1, 5)}},
		{kind: "preempted for an ask that fits", b: 8, steps: node2 + "}", decisions: decisions{preempt(1, 5)}},
		{kind: "victims leave no node with room", b: 8, decisions: decisions{preempt(1, 6)}},
		{kind: "more victims than the claim needs", b: 8, decisions: decisions{preempt(1, 5), preempt(2, 5)}},
		{kind: "preempted again while victims exit", b: 8, decisions: decisions{preempt(1, 5), {Action: books.Reject, Ask: 6}, preempt(2, 5)}},
		{kind: "fitting request never placed", steps: node2 + "}"},
		{kind: "node kept for an ask that is too large for it", steps: node2 + "}", decisions: decisions{{Action: books.Reserve, Ask: 6, Node: 2}}},
		{kind: "starved queue never served", b: 8},
		{kind: "what a queue has waiting is off after schedule", tally: books.Tally{Queue: "root", Waiting: scenario.Amounts{}}},
		{kind: "what a node has free is off after schedule", tally: books.Tally{Node: 1, Free: scenario.Amounts{{Name: "gpu", Quantity: 1}}}},
		{kind: "", b: 4, steps: "- withdraw: 5", decisions: decisions{preempt(1, 6), {Action: books.Reserve, Ask: 6, Node: 1}, preempt(2, 6), {Action: books.Unreserve, Ask: 6}}},
		{kind: "", tally: books.Tally{Queue: "root", User: "u", Used: scenario.Amounts{{Name: "memory", Quantity: 8}}}},
	} {
		s, err := scenario.Parse("contest", strings.NewReader(fmt.Sprintf(contest, c.a, c.b, c.steps)))
		require.NoError(t, err)
		tgt := target.New(target.Capabilities{Supports: []string{"quota"}}, func(scenario.Setup) (target.Player, error) {
			return &scripted{report: books.Report{Decisions: c.decisions, Tallies: []books.Tally{c.tally}}}, nil
		})
		outcome, err := judgeOf(t, tgt).Examine(s)
		require.NoError(t, err)
		kinds := []string{}
		for _, v := range outcome.Violations {
			if c.kind != "" || v.Rule != "fitting-request-is-placed" { // the script does nothing at rest
				kinds = append(kinds, v.Kind)
			}
		}
		if c.kind == "" {
			assert.Empty(t, kinds)
		} else {
			assert.Contains(t, kinds, c.kind, "after %v", c.decisions)
		}
	}
}
