//go:build e2e

package schedworld_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/snag/snag/props/internal/check"
	"github.com/snag/snag/props/internal/edits"
	"github.com/snag/snag/props/internal/gen"
	"github.com/snag/snag/props/internal/rule"
	"github.com/snag/snag/props/internal/world"
	"github.com/snag/snag/props/internal/worlds/schedworld"
	"github.com/snag/snag/props/internal/worlds/schedworld/schedfault"
	"github.com/snag/snag/props/scenario"
	"github.com/snag/snag/props/target"
)

// asEdits calls play with runs storing edits from a cluster of this size on. Its callers must not be parallel.
func asEdits[T any](size int, play func() T) T {
	defer func(usual int) { rule.LargeCluster = usual }(rule.LargeCluster)
	rule.LargeCluster = size
	return play()
}

func generated(w *world.World, i int) scenario.Scenario {
	return w.Generate(gen.New(gen.Seeded("edits", i)), world.Options{Capabilities: world.Everything("edits", w.Name)})
}

func inOrder(reply target.Reply) string {
	if reply.Cluster == nil {
		return fmt.Sprint(reply.Order)
	}
	state := edits.Clone(reply.Cluster)
	byID := func(a, b target.Container) int { return cmp.Compare(a.ID, b.ID) }
	slices.SortFunc(state.Nodes, func(a, b target.Node) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(state.Containers, byID)
	slices.SortFunc(state.Reservations, byID)
	return fmt.Sprint(*state)
}

func TestTheReferencesEditsGiveItsWholeStates(t *testing.T) {
	for _, w := range []*world.World{schedworld.Capacity, schedworld.Fair} {
		for i := range 150 {
			s := generated(w, i)
			whole := rule.PlayLocally(s, w.Reference)
			edited := asEdits(i%20, func() *rule.Run { return rule.PlayLocally(s, w.Reference) })
			require.Len(t, edited.Replies, len(whole.Replies))
			for step, reply := range edited.AllReplies() {
				require.Equal(t, inOrder(whole.Reply(step)), inOrder(reply), "step %d of\n%s", step+1, s)
			}
		}
	}
}

func brokenRules(outcome check.Outcome) (broken []string) {
	for _, v := range outcome.Violations {
		broken = append(broken, fmt.Sprintf("%s at step %d", v.Rule, v.Step+1))
	}
	return broken
}

// listsEverything hides that a player can answer with edits.
type listsEverything struct{ target.Player }

func TestRulesFindTheSameInEditsAsInWholeStates(t *testing.T) {
	failures := 0
	for n, f := range slices.Concat(schedfault.All(), schedfault.IgnoredSettings()) {
		w := map[string]*world.World{"capacity": schedworld.Capacity, "fair": schedworld.Fair}[f.World]
		if w == nil {
			continue
		}
		judge := judgeOf(t, target.New(world.Everything(f.Name, f.World), func(setup scenario.Setup) (target.Player, error) {
			player, err := f.Start(setup)
			return listsEverything{player}, err
		}))
		for i := range editCases {
			s := generated(w, n*editCases+i)
			examine := func() []string {
				outcome, err := judge.Examine(s)
				require.NoError(t, err)
				return brokenRules(outcome)
			}
			whole := examine()
			failures += len(whole)
			require.Equal(t, whole, asEdits(i%3*8, examine), "%s on\n%s", f.Name, s)
		}
	}
	assert.Greater(t, failures, 30, "too few violations to compare")
}

const editCases = 5

func TestTheReferenceBreaksNoRuleWhenItAnswersWithEdits(t *testing.T) {
	for _, w := range []*world.World{schedworld.Capacity, schedworld.Fair} {
		judge := judgeOf(t, target.New(world.Everything("reference", w.Name), w.Reference))
		for i := range 25 * editCases {
			outcome := asEdits(i%20, func() check.Outcome {
				outcome, err := judge.Examine(generated(w, i))
				require.NoError(t, err)
				return outcome
			})
			require.Empty(t, outcome.Violations, "case %d of the %s world", i, w.Name)
		}
	}
}

func TestAnEditKeepsEveryFieldOfAGarbledState(t *testing.T) {
	random, log := rand.New(rand.NewPCG(3, 4)), edits.NewLog(0)
	state := rule.PlayLocally(parse(t, examples["capacity"]), schedworld.Capacity.Reference).Reply(5).Cluster
	for range 2000 {
		garbled := edits.Clone(state)
		for i := range garbled.Apps {
			garbled.Apps[i].Asks = slices.Clone(garbled.Apps[i].Asks)
		}
		garble(random, reflect.ValueOf(garbled).Elem())
		stored := log.Record(target.Reply{Cluster: garbled}, nil)
		require.Equal(t, fmt.Sprint(*garbled), fmt.Sprint(*log.Latest(stored).Cluster))
	}
}
