package quotaworld_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/books"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/quotaworld"
	"github.com/snag/snag/props/internal/worlds/quotaworld/reference"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

func judgeOf(t *testing.T, tgt target.Target) *check.Judge {
	judge, err := check.NewJudge(t.Context(), world.List{quotaworld.World}, world.Subject{Target: tgt}, check.Selection{})
	require.NoError(t, err)
	return judge
}

func TestTheReferenceIsCleanAndEverySituationIsReached(t *testing.T) {
	tgt := target.New(world.Everything("reference", "quota"), quotaworld.World.Reference)
	result, err := check.Search{World: quotaworld.World, Subject: world.Subject{Target: tgt}, Seed: "clean", Cases: 1000}.Run(t.Context())
	require.NoError(t, err)
	assert.Empty(t, result.Findings)
	assert.Zero(t, result.Skipped, result.WhySkipped)
	for name, cases := range result.Situations {
		assert.Positive(t, cases, "none of %d cases reached %q", result.Cases, name)
	}
}

func TestRoomUnderAMaximumMayBeKeptForAClaimant(t *testing.T) {
	// Ask 3 preempts ask 1. With the room that is kept for it, the urgent ask 4 is above the maximum, and ask 2 is not.
	s, err := scenario.Parse("kept", strings.NewReader(`
quota:
  preemption: {late_exit: true}
  queues: [{name: root.a, max: {vcores: 1}}]
steps:
  - set_node: {node: 1, size: {vcores: 2}}
  - set_node: {node: 2, size: {vcores: 2}}
  - request: {ask: 1, count: 2, app: 1, queue: root.a, size: {vcores: 1}, priority: -1}
  - schedule: {}
  - request: {ask: 3, app: 2, queue: root.a, size: {vcores: 2}, node: 1}
  - request: {ask: 4, app: 3, queue: root.a, size: {vcores: 2}}
  - reconfigure: {quota: [{name: root.a, max: {vcores: 4}}]}
  - schedule: {}
    want: {running: 2, pending: 2, killed: 1}
`))
	require.NoError(t, err)
	outcome, err := judgeOf(t, target.New(world.Everything("reference", "quota"), quotaworld.World.Reference)).Examine(s)
	require.NoError(t, err)
	assert.Empty(t, outcome.Violations)
}

func TestScenariosAreGoodFilesWithinAnyFeatures(t *testing.T) {
	for i := range 500 {
		r := gen.New(gen.Seeded("features", i))
		features := slices.DeleteFunc(target.AllFeatures(), func(target.Feature) bool { return r.OneIn(1 + i%4) })
		tgt := target.FromScheduler(reference.New, features...)
		s := quotaworld.World.Generate(r, world.Options{Capabilities: tgt.Capabilities})
		require.NoError(t, quotaworld.World.Suits(tgt.Capabilities, s), "with the features %v:\n%s", features, s)
		read, err := scenario.Parse("generated", strings.NewReader(s.String()))
		require.NoError(t, err, s)
		require.Equal(t, s.String(), read.String())
	}
}

// misreading is the reference with a bug: it changes its books before each schedule step.
type misreading func(*books.Books)

func (misread misreading) Schedule(b *books.Books) {
	misread(b)
	reference.Scheduler{}.Schedule(b)
}

func eachQueue(misread func(*books.Queue)) misreading {
	return func(b *books.Books) {
		for _, q := range b.Queues {
			misread(q)
		}
	}
}

func eachAsk(misread func(*books.Ask)) misreading {
	return func(b *books.Books) {
		for _, ask := range b.Asks() {
			misread(ask)
		}
	}
}

func TestEveryIgnoredSettingIsFoundAndShrunk(t *testing.T) {
	for name, bug := range map[string]struct {
		label string
		misreading
	}{
		"max":       {"queue past its maximum", eachQueue(func(q *books.Queue) { q.Max = nil })},
		"user_max":  {"user past the limit", eachQueue(func(q *books.Queue) { q.UserMax = nil })},
		"max_apps":  {"too many apps admitted", eachQueue(func(q *books.Queue) { q.MaxApps = 0 })},
		"protected": {"protected queue preempted", eachQueue(func(q *books.Queue) { q.Protected = false })},
		"fence":     {"victim outside the fence", eachQueue(func(q *books.Queue) { q.Fence = false })},
		"guarantee": {"starved queue never served", eachQueue(func(q *books.Queue) { q.Guaranteed = nil })},
		"gang":      {"gang started in part", eachAsk(func(ask *books.Ask) { ask.Gang = false })},
		"node":      {"pinned ask on another node", eachAsk(func(ask *books.Ask) { ask.PinnedTo = 0 })},
		"priority":  {"less urgent ask served first", eachAsk(func(ask *books.Ask) { ask.Priority = 0 })},
		"delay":     {"preemption before the delay", func(b *books.Books) { b.Preemption.Delay = 0 }},
		"late_exit": {"node overcommitted", func(b *books.Books) { b.Preemption.LateExit = false }},
	} {
		t.Run(name, func(t *testing.T) {
			tgt := target.FromScheduler(func(scenario.Quota) misreading { return bug.misreading })
			tgt.Features = nil
			judge := judgeOf(t, tgt)
			for i := range 5000 {
				outcome, err := judge.Examine(quotaworld.World.Generate(gen.New(gen.Seeded(name, i)), world.Options{Capabilities: tgt.Capabilities}))
				require.NoError(t, err)
				if !outcome.Failed() || outcome.Violations[0].Kind != bug.label {
					continue
				}
				finding, err := judge.Minimize(t.Context(), outcome)
				require.NoError(t, err)
				assert.LessOrEqual(t, len(finding.Run.Scenario.Steps), 8, "steps once shrunk:\n%s", finding.Scenario())
				assert.NotEmpty(t, quotaworld.World.Draw(finding.Run, &finding.Violation))
				return
			}
			t.Fatalf("no case showed %q", bug.label)
		})
	}
}
