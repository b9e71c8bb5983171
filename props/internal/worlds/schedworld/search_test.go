//go:build e2e

package schedworld_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/snag/snag/internal/sched/queuetree"
	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/targets/hadoop/xmlconf"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/catalog"
	"github.com/snag/snag/props/internal/worlds/fault"
	"github.com/snag/snag/props/internal/worlds/schedworld"
	"github.com/snag/snag/props/internal/worlds/schedworld/history"
	"github.com/snag/snag/props/internal/worlds/schedworld/schedfault"
	"github.com/snag/snag/props/scenario"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var worlds = []*world.World{schedworld.Capacity, schedworld.Fair}

func searchReference(t *testing.T, w *world.World, cases int, setup *scenario.Setup) check.Result {
	search := check.Search{World: w, Subject: world.Subject{Target: catalog.Reference()}, Seed: "clean", Cases: cases, Parallel: 2, Setup: setup}
	result, err := search.Run(t.Context())
	require.NoError(t, err)
	for _, f := range result.Findings {
		t.Errorf("%s\n%s", f.Title(), f.Scenario())
	}
	assert.Zero(t, result.Skipped, result.WhySkipped)
	return result
}

func TestTheReferenceIsCleanAndEverySituationIsReached(t *testing.T) {
	for _, w := range worlds {
		result := searchReference(t, w, 5000, nil)
		assert.Len(t, result.Situations, len(w.Situations), "a situation is reached but not declared")
		for name, cases := range result.Situations {
			assert.Positive(t, cases, "none of %d %s cases reached %q", result.Cases, w.Name, name)
		}
	}
}

func TestAnOperatorsQueuesAreFilledAndPreempted(t *testing.T) {
	for _, w := range worlds {
		path := "../../targets/hadoop/xmlconf/testdata/" + w.Name + "/" + w.Name + "-scheduler.xml"
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		config, err := xmlconf.Read(path, text, xmlconf.Options{})
		require.NoError(t, err)
		assert.Empty(t, config.Warnings)
		assert.Positive(t, searchReference(t, w, 1500, &config.Setup).Situations["container killed"], path)
	}
}

func TestGeneratedScenariosAreGoodFilesWithinTheTargetsSteps(t *testing.T) {
	for _, w := range worlds {
		for _, steps := range [][]string{nil, {"order"}, {"join", "submit", "ask", "heartbeat"}} {
			options := world.Options{Capabilities: world.Everything("narrow", w.Name)}
			options.Steps = steps
			for i := range 150 {
				s := w.Generate(gen.New(gen.Seeded("files", i)), options)
				require.NoError(t, w.Suits(options.Capabilities, s))
				require.Equal(t, s.String(), parse(t, s.String()).String())
			}
		}
	}
}

func firstFailure(t *testing.T, judge *check.Judge, f world.Fault, seed, cases int) (failure check.Outcome) {
	w, err := catalog.World(f.World)
	require.NoError(t, err)
	for i := 0; !failure.Failed(); i++ {
		require.Less(t, i, cases, "seed %d found nothing", seed)
		failure, err = judge.Screen(w.Generate(gen.New(gen.Seeded(strconv.Itoa(seed), i)), world.Options{Capabilities: fault.Target(f).Capabilities}), i)
		require.NoError(t, err)
	}
	return failure
}

// sizeOf counts a scenario's leaves, nodes and apps.
func sizeOf(outcome check.Outcome) (leaves, nodes, apps int) {
	h := history.Of(outcome.Run)
	names, held := h.Names, map[int64]bool{}
	round := outcome.Run.Scenario.Steps[0].Round
	if round != nil {
		names = nil
		for _, q := range round.Queues {
			names = append(names, q.Name)
			for _, c := range q.Containers {
				held[c.App] = true
			}
		}
	}
	for _, m := range h.Moments {
		if m.Submit != nil {
			apps++
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(names, func(other string) bool { return queuetree.ParentOf(other) == name }) {
			leaves++
		}
	}
	return leaves, len(h.NodeSizes), apps + len(held)
}

func TestEverySettingThatIsIgnoredIsCaughtWithin1500Cases(t *testing.T) {
	for _, f := range schedfault.IgnoredSettings() {
		t.Run(f.Name, func(t *testing.T) {
			failure := firstFailure(t, judgeOf(t, fault.Target(f)), f, 1, 1500)
			assert.NotEqual(t, "responds", failure.Violations[0].Rule, failure.Violations[0].Message)
			assert.NotContains(t, failure.Violations[0].Message, "%!")
		})
	}
}

func TestEveryFaultIsFoundAndShrunkToAFileThatOnlyItFails(t *testing.T) {
	reference := judgeOf(t, catalog.Reference())
	for _, f := range schedfault.All() {
		t.Run(f.Name, func(t *testing.T) {
			judge, named := judgeOf(t, fault.Target(f)), strings.HasPrefix(f.Name, "yarn-")
			seeds := 1
			if named {
				seeds = 5
			}
			for seed := range seeds {
				finding, err := judge.Minimize(t.Context(), firstFailure(t, judge, f, seed, check.DefaultCases))
				require.NoError(t, err)
				file := parse(t, finding.Scenario().String())
				onFault, err := judge.Examine(file)
				require.NoError(t, err)
				require.True(t, onFault.Failed(), "the fault passes\n%s", file)
				onReference, err := reference.Examine(file)
				require.NoError(t, err)
				assert.Empty(t, onReference.Violations, "\n%s", file)
				assert.NotPanics(t, func() { worldOf(file.Setup).Draw(onFault.Run, &onFault.Violations[0]) })
				leaves, nodes, apps := sizeOf(onFault)
				if named {
					assert.True(t, leaves <= 3 && nodes <= 2 && apps <= 3, "%d leaves, %d nodes and %d apps; want at most 3, 2 and 3\n%s", leaves, nodes, apps, file)
				}
			}
		})
	}
}
