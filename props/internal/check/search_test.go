package check_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/internal/cli"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/planworld"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// A twist changes what the reference answered.
type twist func(scenario.Step, target.Reply) (target.Reply, error)

type twisted struct {
	target.Player
	twist twist
}

func (p twisted) Do(step scenario.Step) (target.Reply, error) {
	reply, _ := p.Player.Do(step)
	return p.twist(step, reply)
}

// search returns a short search of the reference with a twist.
func search(change twist) check.Search {
	tgt := target.New(target.Capabilities{Name: "twisted", Supports: []string{"plan"}}, func(setup scenario.Setup) (target.Player, error) {
		player, err := planworld.World.Reference(setup)
		return twisted{player, change}, err
	})
	return check.Search{World: planworld.World, Subject: world.Subject{Target: tgt}, Seed: "test", Cases: 12, Parallel: 2}
}

func faithful(_ scenario.Step, reply target.Reply) (target.Reply, error) { return reply, nil }

func failingOn(kind string, err error) twist {
	return func(step scenario.Step, reply target.Reply) (target.Reply, error) {
		if step.Kind() == kind {
			return reply, err
		}
		return reply, nil
	}
}

func titles(result check.Result) (all []string) {
	for _, f := range result.Findings {
		all = append(all, f.Title())
	}
	return all
}

func TestTwoBugsAreTwoFindingsMostSevereFirstAtAnyParallelism(t *testing.T) {
	s := search(func(step scenario.Step, reply target.Reply) (target.Reply, error) {
		if step.Update != nil && reply.Verdict == scenario.Accepted {
			panic("no updating")
		}
		if step.Delete != nil && reply.Verdict == scenario.Invalid {
			reply.Verdict = scenario.Rejected
		}
		return reply, nil
	})
	s.Cases, s.Rules.Only = 40, []string{"agrees-with-reference"}
	var reports []string
	for _, s.Parallel = range []int{1, 3} {
		result, err := s.Run(t.Context())
		require.NoError(t, err)
		require.Equal(t, []string{"crash (on update)", "rejected instead of invalid (on delete)"}, titles(result))
		reports = append(reports, fmt.Sprint(result.Failed, result.Situations, result.Findings[0].Case, result.Findings[0].Scenario(), result.Findings[1].Scenario()))
	}
	assert.Equal(t, reports[0], reports[1])
}

func TestShardsDivideTheCases(t *testing.T) {
	s := search(faithful)
	whole, err := s.Run(t.Context())
	require.NoError(t, err)
	steps := 0
	for i := range 5 {
		s.Shard = cli.Shard{Index: i, Of: 5}
		part, err := s.Run(t.Context())
		require.NoError(t, err)
		steps += part.Steps
	}
	assert.Equal(t, whole.Steps, steps)
}

func TestKnownFindingsDoNotCountAndAreReportedOnceFixed(t *testing.T) {
	s := search(failingOn("delete", &target.Failure{Kind: target.Errored, Detail: "no"}))
	first, err := s.Run(t.Context())
	require.NoError(t, err)
	require.Equal(t, 1, first.New(), titles(first))

	s.Seed, s.Known = "another", []check.File{{Path: "pinned.yaml", Scenario: first.Findings[0].Scenario()}}
	second, err := s.Run(t.Context())
	require.NoError(t, err)
	require.Len(t, second.Findings, 1)
	assert.Equal(t, "pinned.yaml", second.Findings[0].Known)
	assert.Equal(t, first.Findings[0].ID(), second.Findings[0].ID())

	s.Subject = search(failingOn("delete", &target.Failure{Kind: target.Crash, Detail: "worse"})).Subject
	worse, err := s.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 1, worse.New(), "a file pinned for an error does not excuse a crash")
	assert.Contains(t, worse.Notes[0], "not what it was pinned for")

	s.Subject = search(faithful).Subject
	third, err := s.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"pinned.yaml"}, third.Fixed)
}

func TestATargetThatNamesCausesDecidesTheGrouping(t *testing.T) {
	s := search(func(step scenario.Step, reply target.Reply) (target.Reply, error) {
		if step.Add == nil && step.Load == nil {
			return reply, &target.Failure{Kind: target.Errored}
		}
		return reply, nil
	})
	s.Subject.Cause = func(*rule.Run, rule.Violation) (string, string) { return "read-only", "Nothing can change." }
	result, err := s.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"error (read-only)"}, titles(result))
}

func TestAFailureThatNeverComesBackIsStillAFinding(t *testing.T) {
	var lied atomic.Bool
	result, err := search(func(step scenario.Step, reply target.Reply) (target.Reply, error) {
		if step.Add != nil && reply.Verdict == scenario.Accepted && !lied.Swap(true) {
			reply.Verdict = scenario.Rejected
		}
		return reply, nil
	}).Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"answers in two ways"}, titles(result))
}

func TestAFailureThatComesBackOnlySometimesIsShrunkAndKeepsItsRule(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s := search(func(step scenario.Step, reply target.Reply) (target.Reply, error) {
		if step.Delete != nil && reply.Verdict == scenario.Invalid && random.IntN(2) == 0 {
			reply.Verdict = scenario.Rejected
		}
		return reply, nil
	})
	s.Cases, s.Parallel, s.Rules.Only = 100, 1, []string{"agrees-with-reference"}
	result, err := s.Run(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{"rejected instead of invalid (on delete)"}, titles(result))
	assert.Len(t, result.Findings[0].Run.Scenario.Steps, 1)
	assert.Contains(t, result.Findings[0].Message, "does not fail every time")
}

func TestAKnownFileThatBreaksAnotherRuleTooIsNotKnown(t *testing.T) {
	s := search(func(step scenario.Step, reply target.Reply) (target.Reply, error) {
		if step.Add != nil && reply.Verdict == scenario.Rejected {
			reply.Verdict = scenario.Accepted
		}
		return reply, nil
	})
	first, err := s.Run(t.Context())
	require.NoError(t, err)
	pinned := first.Findings[0].Scenario()
	require.NotEmpty(t, pinned.Breaks.Also)

	s.Known = []check.File{{Path: "pinned.yaml", Scenario: pinned}}
	same, err := s.Run(t.Context())
	require.NoError(t, err)
	assert.Empty(t, same.Notes)

	pinned.Breaks.Also = nil
	more, err := s.Run(t.Context())
	require.NoError(t, err)
	assert.Contains(t, strings.Join(more.Notes, "\n"), "not what it was pinned for")
}

func TestAFileOfTheFirstReleaseIsKnownByItsComment(t *testing.T) {
	s := search(failingOn("delete", &target.Failure{Kind: target.Errored}))
	for kind, wantNew := range map[string]int{"error": 0, "crash": 1} {
		text := "# Rule responds: " + kind + " (on delete).\n{plan: {capacity: {memory: 1, vcores: 1}, policy: no-overcommit}, steps: [{delete: {id: 1}}]}"
		file, err := scenario.Parse("old", strings.NewReader(text))
		require.NoError(t, err)
		s.Known = []check.File{{Path: "old.yaml", Scenario: file}}
		result, err := s.Run(t.Context())
		require.NoError(t, err)
		assert.Equal(t, wantNew, result.New(), "new findings of a target that errs, with a file pinned for %s", kind)
	}
}

func TestASearchThatSkippedNearlyEverythingIsAnError(t *testing.T) {
	s := search(faithful)
	s.Cases, s.Parallel = 40, 1
	played := 0
	s.Played = func() { played++ }
	s.Subject.Target = target.New(s.Subject.Capabilities, func(setup scenario.Setup) (target.Player, error) {
		if played >= 2 {
			return nil, errors.ErrUnsupported
		}
		return planworld.World.Reference(setup)
	})
	_, err := s.Run(t.Context())
	assert.ErrorContains(t, err, "skipped 38 of the 40 cases")
}

func TestAReplyWithoutAVerdictIsMalformed(t *testing.T) {
	result, err := search(func(scenario.Step, target.Reply) (target.Reply, error) { return target.Reply{}, nil }).Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"malformed-reply"}, titles(result))
}

func TestASearchOfTheDefaultLengthGivesUpOnHangs(t *testing.T) {
	s := search(failingOn("add", &target.Failure{Kind: target.Hang}))
	s.Cases = 0
	result, err := s.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"hang"}, titles(result))
	assert.Less(t, result.Cases, 20)
	assert.NotEmpty(t, result.Notes)

	s.Known = []check.File{{Path: "hang.yaml", Scenario: result.Findings[0].Scenario()}}
	_, err = s.Run(t.Context())
	assert.ErrorContains(t, err, "given up", "a search that was cut short is not a clean one")
}

func TestASearchThatCheckedNothingIsAnError(t *testing.T) {
	_, err := search(failingOn("add", errors.ErrUnsupported)).Run(t.Context())
	assert.ErrorContains(t, err, "played none of the 12 cases")

	_, err = search(failingOn("add", errors.New("disk full"))).Run(t.Context())
	assert.EqualError(t, err, "disk full")

	s := search(faithful)
	s.Subject.Steps = []string{}
	_, err = s.Run(t.Context())
	assert.ErrorContains(t, err, "no step was played")

	s = search(faithful)
	s.Rules.Only = []string{"want"}
	_, err = s.Run(t.Context())
	assert.ErrorContains(t, err, "no rule is left")
}

func TestAnswersBeforeADeclinedStepAreJudged(t *testing.T) {
	s := search(func(step scenario.Step, reply target.Reply) (target.Reply, error) {
		if step.Load != nil {
			return reply, errors.ErrUnsupported
		}
		return target.Reply{Verdict: scenario.Accepted}, nil
	})
	judge, err := check.NewJudge(t.Context(), catalog.Worlds, s.Subject, check.Selection{})
	require.NoError(t, err)
	file, err := scenario.Parse("test", strings.NewReader(`{plan: {capacity: {memory: 1, vcores: 1}, policy: no-overcommit}, steps: [{delete: {id: 1}}, {load: {at: 0}}]}`))
	require.NoError(t, err)
	outcome, err := judge.Examine(file)
	require.NoError(t, err)
	require.True(t, outcome.Failed(), "skipped: %v", outcome.Skipped)
	assert.Equal(t, "accepted instead of invalid", outcome.Violations[0].Kind)
}

func TestAnInterruptKeepsWhatWasFound(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s := search(failingOn("add", &target.Failure{Kind: target.Crash}))
	s.Cases, s.Played = 1_000_000, interrupt
	result, err := s.Run(ctx)
	assert.ErrorIs(t, err, context.Canceled)
	assert.NotEmpty(t, result.Findings)
}

func TestRulesAreWellDescribed(t *testing.T) {
	for _, w := range catalog.Worlds {
		seen := map[string]bool{}
		for _, r := range check.Rules(w) {
			assert.False(t, seen[r.Name], "%s has two rules called %s", w.Name, r.Name)
			assert.Regexp(t, `^[a-z]+(-[a-z]+)*$`, r.Name)
			assert.Regexp(t, `^[A-Z].*\.$`, r.Doc, r.Name)
			seen[r.Name] = true
		}
	}
}

func TestListPaths(t *testing.T) {
	assert.Equal(t, "capacity.memory, max_period; step 2: period, intervals.1.{from,to}; step 3: at", check.ListPaths([]string{
		"plan.capacity.memory", "plan.max_period", "steps.2.add.period", "steps.2.add.intervals.1.from", "steps.2.add.intervals.1.to", "steps.3.load.at",
	}))
}
